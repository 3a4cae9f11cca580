"""What the body of an op such as `linalg.generic` requires: that it reads inside tensors, and its assertions.

The rules run on the body once, with a symbol for each loop's index. A tensor of indices that an earlier body made is
followed too, which is how torch-mlir writes `x[arange(n)]`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.dialect import MOVES
from tosashape.ir.errors import TooComplex
from tosashape.ir.formats.text.bodies import looks_at_sizes, read_body
from tosashape.ir.program import Block, Function, Operation, Value, producer
from tosashape.ir.symbolic.conditions import AllOf, AtMost, Claim, Condition, Equal, all_of, any_of, as_condition, equal
from tosashape.ir.symbolic.dims import Atom, Dim, Symbol, atom_of
from tosashape.ir.symbolic.substitution import Flattening, Substitution, symbols_in
from tosashape.rules.indexing_maps import indexing_maps
from tosashape.rules.linalg import destinations
from tosashape.rules.op import Blocked, Known, as_entries, as_values
from tosashape.solver.control_flow.regions import decided
from tosashape.solver.facts import Fact
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.symbols import Symbols, Tier
from tosashape.solver.rule_run import run_rule
from tosashape.solver.scope import Reason, Scope
from tosashape.solver.walk import WITH_BODIES

_UNCHECKED = "what this op's body requires of the sizes could not be followed"
_LONGEST_CHAIN = 16  # of bodies that each make indices for the next
_SAME_ELEMENTS = (*MOVES, "tosa.tile", "tensor.reshape", "tensor.collapse_shape", "tensor.expand_shape")
_SHAPE_READERS = ("tensor.dim", "tosa.dim", "shape.shape_of")


class _Origin(IntEnum):
    """What a value's contents depend on. As for `tosa.gather`, an index that is data is taken to be valid."""

    CONSTANTS = 0
    SIZES = 1
    DATA = 2


class _Elements(NamedTuple):
    """A tensor holds `formula` at every point of some loops, and nothing else."""

    formula: Dim
    loops: frozenset[Atom]


def check(scope: Scope, op: Operation) -> bool:
    """State what the op's body requires. Whether it has one that may require anything."""
    if not looks_at_sizes(scope.module, op):
        return False
    body = _Bodies(scope).run(op)
    for claim, fact in body.needs if body else ():
        scope.restate(claim, fact)
    if not (body and body.is_exact):
        scope.inexact(op, _UNCHECKED)
    return True


def _origins(scope: Scope, function: Function) -> dict[Value, int]:
    if function not in scope.shared.origins:
        origins = scope.shared.origins[function] = dict.fromkeys(function.body.arguments, int(_Origin.DATA))
        for op in function.body.walk():
            origin = _Origin.DATA if op.regions else _origin_of(op, origins)
            origins.update(dict.fromkeys(op.results, origin))
            origins.update((value, _Origin.SIZES) for region in op.regions for value in region.arguments)
    return scope.shared.origins[function]


def _origin_of(op: Operation, origins: dict[Value, int]) -> int:
    if op.name in _SHAPE_READERS and op.operands:
        return _Origin.CONSTANTS if op.operands[0].type.is_static else _Origin.SIZES
    return max([origins.get(value, _Origin.SIZES) for value in op.operands], default=_Origin.CONSTANTS)


class _Bodies:
    """One op's body, and those that make its indices. Their loops' symbols never reach the solve's own store."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.ranges = Propagator(Symbols(scope.store.symbols, on_demand=True))
        self.lengths: dict[Atom, Dim] = {}
        self._bodies: dict[Operation, _Body | None] = {}

    def run(self, op: Operation) -> _Body | None:
        if op not in self._bodies and len(self._bodies) < _LONGEST_CHAIN:
            self._bodies[op] = None
            if op.name in WITH_BODIES and (block := read_body(self.scope.module, op)):
                with suppress(Blocked, BadAttribute, TooComplex):
                    self._bodies[op] = _Body(self, op, block)
        return self._bodies.get(op)

    def loop(self, length: Dim) -> Symbol:
        index = self.ranges.symbols.new(f"#index{len(self.lengths)}", Tier.INNER, 0)
        self.lengths[index] = length
        return index

    def known(self, value: Value) -> Known | None:
        if (dims := self.scope.dims(value)) is None:
            return None
        entries = self.scope.states[value].entries
        return Known(tuple(map(self._plain, dims)), entries and as_entries(map(self._plain, as_values(entries))))

    def _plain(self, dim: Dim) -> Dim:
        return Flattening()(self.scope.store.resolve(dim))

    def elements(self, value: Value) -> _Elements | None:
        """As for TOSA's integer ops, a size is taken to fit 32 bits."""
        while _is_wide_integer(value) and (move := producer(value, *_SAME_ELEMENTS)) and move.operands:
            value = move.operands[0]
        if not (_is_wide_integer(value) and isinstance(op := value.owner, Operation) and (body := self.run(op))):
            return None
        return body.result(op.results.index(value))


def _is_wide_integer(value: Value) -> bool:
    return value.type.element in ("index", "i64", "i32")


class _Body:
    def __init__(self, bodies: _Bodies, op: Operation, block: Block) -> None:
        self._bodies, self._op, self._block = bodies, op, block
        self._outer = _origins(bodies.scope, bodies.scope.function)
        self._origins = {value: self._outer.get(value, _Origin.SIZES) for value in op.operands}
        self._known = {value: bodies.known(value) for value in op.operands}
        self._loops: dict[Atom, Symbol] = {}  # the index for each of `d0`, `d1` and so on
        self._sources: list[frozenset[Atom]] = []  # loops that run independently of one another
        self._fills_results = True
        self.needs: list[tuple[Claim, Fact]] = []
        self.is_exact = True
        self._idle: list[Claim] = []  # under any of these the body does not run
        if op.name.startswith("linalg."):
            self._enter_structured()
        elif op.name == "tensor.pad":
            self._enter_pad()
        else:
            self._enter_generate()
        self._idle += map(_is_zero, [bodies.lengths[index] for index in self._loops.values()])
        self._sources.append(frozenset(self._loops.values()))
        for inner in block.ops[:-1]:
            self._apply(inner)

    def _dims(self, value: Value) -> Sequence[Dim]:
        if (known := self._bodies.known(value)) is None:
            raise Blocked(_UNCHECKED)
        return known.dims

    def _enter_generate(self) -> None:
        for argument, length in zip(self._block.arguments, self._dims(self._op.results[0])):
            self._loops[Symbol.named(f"d{len(self._loops)}")] = index = self._bodies.loop(length)
            self._set_index(argument, index)

    def _enter_pad(self) -> None:
        """Its indices skip the source, so they are not followed."""
        source, padded = self._dims(self._op.operands[0]), self._dims(self._op.results[0])
        self._idle += [*map(_is_zero, padded), all_of([_is_zero(new - old) for old, new in zip(source, padded)])]
        self._known.update(dict.fromkeys(self._block.arguments, Known((), None)))
        self._fills_results = False

    def _enter_structured(self) -> None:
        op, outs = self._op, destinations(self._op.form)
        maps = indexing_maps(op.form, outs) or []
        for indices, value in zip(maps, op.operands):
            for index, length in zip(indices, self._dims(value)):
                if isinstance(loop := atom_of(index), Symbol) and loop not in self._loops:
                    self._loops[loop] = self._bodies.loop(length)
        if not maps or not self._loops.keys() >= set(symbols_in([index for each in maps for index in each])):
            raise Blocked(_UNCHECKED)
        for position, (indices, value, argument) in enumerate(zip(maps, op.operands, self._block.arguments)):
            self._origins[argument], self._known[argument] = self._origins[value], Known((), None)
            loops = [atom_of(index) for index, size in zip(indices, self._dims(value)) if (index, size) != (0, 1)]
            reaches_all = len(self._loops.keys() & loops) == len(loops)
            if position in outs:
                self._fills_results &= reaches_all and len(loops) == len(self._loops)
            elif reaches_all and (elements := self._bodies.elements(value)):
                self._know(argument, elements)

    def _know(self, argument: Value, elements: _Elements) -> None:
        """Each operand gets loops of its own, since two may read one tensor at different places."""
        bodies = self._bodies
        copies = {loop: bodies.loop(bodies.lengths[loop]) for loop in sorted(elements.loops, key=str)}
        self._sources.append(frozenset(copies.values()))
        renamed = Substitution({old: new.dim for old, new in copies.items()})
        self._known[argument] = Known((), as_entries([renamed(elements.formula)]))

    def _set_index(self, value: Value, index: Symbol) -> None:
        self._known[value] = Known((), (index.dim,))
        self._origins[value] = _Origin.CONSTANTS if isinstance(self._bodies.lengths[index], int) else _Origin.SIZES

    def _apply(self, op: Operation) -> None:
        if op.name == "linalg.index" and op.results:
            axis = op.form.attributes.integer("dim") if op.form.generic else op.form.text.partition(":")[0].strip()
            if (index := self._loops.get(Symbol.named(f"d{axis}"))) is None:
                raise Blocked(_UNCHECKED)
            return self._set_index(op.results[0], index)
        self._origins.update(dict.fromkeys(op.results, _origin_of(op, self._origins)))
        self._known.update((value, Known((), None) if value.type.kind == "scalar" else None) for value in op.results)
        scope = self._bodies.scope
        if (rule := scope.options.rule_for(op.form)) is None or op.regions:
            takes_tensors = any(value.type.kind == "tensor" for value in op.operands)
            self.is_exact &= not (takes_tensors or looks_at_sizes(scope.module, op))
            return None
        operands = list(map(self._known.get, op.operands))
        answer = run_rule(rule, op, scope.options.spec, operands)
        for value, known in zip(op.results, answer.results if answer.exact else ()):
            if known and known.entries:
                known = known._replace(entries=as_entries(map(self._bodies.ranges.resolve, as_values(known.entries))))
            self._known[value] = known or self._known[value]
        for name, claim, detail in answer.requirements:
            reason = Reason("requirement", self._op, f"{op.name}.{name}", rule.describe(name))
            for part in claim.parts if isinstance(claim, AllOf) else [claim]:
                self._require(reason.fact(part, detail))
        self.is_exact &= not self._hides_a_bound(op, operands, answer.exact)
        return None

    def _hides_a_bound(self, op: Operation, operands: Sequence[Known | None], is_exact: bool) -> bool:
        """Whether an index or a condition that was not followed may hold at some sizes and not at others."""
        origins = [self._origins.get(value, _Origin.SIZES) for value in op.operands]
        if op.name != "tensor.extract":
            is_check = op.name.startswith("tensor.") or (op.name == "cf.assert" and _Origin.SIZES in origins)
            return is_check and not is_exact
        indices = zip(origins[1:], operands[1:], operands[0].dims if operands[0] else ())
        return not is_exact or any(
            origin == _Origin.SIZES or (origin == _Origin.CONSTANTS and not isinstance(size, int))
            for origin, known, size in indices
            if not (known and known.entries)
        )

    def _require(self, fact: Fact) -> None:
        lengths, condition = self._bodies.lengths, fact.condition
        if not all(map(self._bodies.ranges.symbols.has, symbols_in(condition.dims))):
            return  # it speaks of a value that was not followed
        if any(each is True for each in self._idle) or decided(self._bodies.ranges, condition) is True:
            return
        loops = [each for each in symbols_in(condition.dims) if each in lengths]
        corners = list(_hardest(condition, {loop: lengths[loop] for loop in loops})) if self._is_box(loops) else []
        for corner in corners:
            ends = Substitution({**dict.fromkeys(lengths, 0), **corner})
            self.needs.append((any_of([_at(condition, ends), *self._idle]), fact.map(ends)))
        if not corners:
            sizes = [*[lengths[loop] for loop in loops], *condition.dims]
            self.is_exact &= lengths.keys() >= set(symbols_in(sizes))

    def _is_box(self, loops: Sequence[Atom]) -> bool:
        """Whether the body meets every combination of these indices."""
        return any(source.issuperset(loops) for source in self._sources)

    def result(self, position: int) -> _Elements | None:
        yielded = self._block.ops[-1].operands[position : position + 1] if self._block.ops else ()
        known = self._known.get(yielded[0]) if yielded and self._fills_results else None
        if not (known and known.entries):
            return None
        formula = as_values(known.entries)[0]
        loops = [each for each in symbols_in([formula]) if each in self._bodies.lengths]
        return _Elements(formula, frozenset(loops)) if self._is_box(loops) else None


def _is_zero(dim: Dim) -> Claim:
    return dim == 0 if isinstance(dim, int) else equal(dim, 0)


def _at(condition: Condition, point: Substitution) -> Claim:
    claim = as_condition(condition.map(point))
    return claim if symbols_in(claim.dims) else claim.holds(Substitution())


def _hardest(condition: Condition, lengths: dict[Atom, Dim]) -> Iterator[dict[Atom, Dim]]:
    """The corners of the loops that stand for all their points. There are none unless the condition is linear."""
    if not lengths:
        yield {}
    elif isinstance(condition, AtMost | Equal):
        gap = condition.dims[1] - condition.dims[0]
        first = Substitution(dict.fromkeys(lengths, 0))(gap)
        slopes = {loop: Substitution({each: int(each is loop) for each in lengths})(gap) - first for loop in lengths}
        numbers = {loop: slope for loop, slope in slopes.items() if isinstance(slope, int)}
        if gap == first + sum(slope * loop.dim for loop, slope in numbers.items()):
            for sign in (-1, 1) if isinstance(condition, Equal) else (-1,):
                yield {loop: lengths[loop] - 1 for loop, slope in numbers.items() if slope * sign > 0}
