"""Goes through a function's ops in the order of the file, adding up their work and following the memory in use."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple, cast

from tosashape.analyses.cost import static_twin
from tosashape.analyses.cost.lifetimes import Lifetimes
from tosashape.analyses.cost.units import CONSTANTS, bytes_of, macs_of
from tosashape.ir.dialect import BRANCHES
from tosashape.ir.errors import Undecided, UsageError, shorten
from tosashape.ir.program import Block, Function, Operation, Value
from tosashape.ir.stack import one_level_deeper
from tosashape.ir.symbolic.dims import Dim, Symbol, maximum, minimum, symbol, total
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.rules.op import Dims
from tosashape.solver.facts import Contradiction, Site
from tosashape.solver.problem import GivenShape, Problem
from tosashape.solver.result import Result

_DEEPEST_CALL = 50
_MOST_TERMS = 200  # each layer has such a sum, so more would take quadratic time for a formula that no one can read


class CountedLayer(NamedTuple):
    """An op with those that are fused to it. Its dims are simplified ones."""

    ops: list[Operation]
    macs: Dim
    alive: Dim  # bytes


class Omission(NamedTuple):
    site: Site
    figures: tuple[str, ...]  # those that are too low for it
    reason: str


class _Work(NamedTuple):
    """What goes on inside an op."""

    macs: Dim
    peak: Dim


class Tally:
    """What the counts of a function and of all that it calls share."""

    def __init__(self) -> None:
        self.omissions: dict[Omission, None] = {}
        self.weights: dict[Function, Dim] = {}
        self.work: dict[Hashable, _Work | None] = {}
        self.stack: list[Function] = []


class Count:
    def __init__(self, answer: Result, tally: Tally, original: Function | None = None) -> None:
        """`original` is the function before `--resize`."""
        self._answer, self._tally, self._original = answer, tally, original
        self._bytes = cache(bytes_of)
        self._macs: dict[Hashable, Dim | None] = {}
        remainders = static_twin.Remainders(answer)
        self._cuts, self._dims = remainders.cuts, dict[Value, Dims | None](remainders.shortened)
        stand_ins, self._tiles = static_twin.new_ops(answer.function, original) if original else (set(), set())
        self._lifetimes = Lifetimes(answer.function, stand_ins)

    def steps(self, with_inputs: bool) -> list[CountedLayer]:
        function = self._answer.function
        if function.body.terminator is None:
            self._omit(function, "only its first block is counted", "macs", "weight_bytes", "peak_bytes")
        self._tally.weights[function] = self._weight_bytes()
        self._tally.stack.append(function)
        steps = self._steps(function.body, self._answer, function.body.arguments if with_inputs else [])
        self._tally.stack.pop()
        return steps

    def _omit(self, site: Site, reason: str, *figures: str) -> None:
        self._tally.omissions[Omission(site, figures, reason)] = None

    def _dims_of(self, value: Value) -> Dims | None:
        if value not in self._dims:
            answer = self._answer
            dims = cast(Dims, value.type.dims) if value.type.is_static else answer.simplified_dims(value)
            if dims is None and (public := answer.dims(value)) is not None:  # it lies in a region
                with suppress(UsageError):
                    dims = tuple(map(answer.simplify, map(answer.meanings(public), public)))
            self._dims[value] = dims
        return self._dims[value]

    def _size(self, value: Value, figure: str = "peak_bytes") -> Dim:
        if (dims := self._dims_of(value)) is None:
            self._omit(value, f"the shape of {value.name} is unknown, so it is left out of {figure}", figure)
            return 0
        return self._bytes(value.type, dims)

    def _weight_bytes(self) -> Dim:
        ops = (self._original or self._answer.function).body.walk()
        held = [value for op in ops if op.name in CONSTANTS for value in op.results if value.type.kind == "tensor"]
        sizes: dict[Value, set[Dim]] = defaultdict(set)
        if self._original:
            for old, new in static_twin.constants(self._answer, self._original):
                sizes[old].add(self._size(new, "weight_bytes") if new else 0)
        return total(size for value in held for size in sizes.get(value) or [self._size(value, "weight_bytes")])

    def _steps(self, block: Block, view: Result, inputs: Iterable[Value]) -> list[CountedLayer]:
        lifetimes, ends = self._lifetimes, self._lifetimes.ends(block)
        freed: dict[int, list[Dim]] = defaultdict(list)

        def allocate(values: Iterable[Value]) -> Dim:
            sizes = {value: self._size(value) for value in values if lifetimes.has_buffer(value)}
            for value, size in sizes.items():
                freed[ends[value]].append(size)
            return total(sizes.values())

        alive = allocate(inputs)
        steps: list[CountedLayer] = []
        waiting: dict[Operation | None, CountedLayer] = {}  # those that a rescale or a clamp is still to join
        for place, op in enumerate(block.ops):
            work = self._work(op, view)
            before = waiting.pop(lifetimes.fused.get(op), None)
            ops, macs = ([*before.ops, op], before.macs + work.macs) if before else ([op], work.macs)
            if not lifetimes.is_step(op):
                waiting[op] = CountedLayer(ops, macs, 0)
            elif macs or (op in lifetimes.active and (op is not block.terminator or not steps)):
                made = allocate(op.results)
                if op in self._tiles:  # for a batch of 1 there is no copy, so two buffers are one while both live
                    shared = self._size(op.operands[0]) * (1 - minimum(1, made - self._size(op.operands[0])))
                    last = ends[op.results[0]]
                    freed[min(last, ends.get(lifetimes.buffer_of(op.operands[0]), last))].append(-shared)
                    made -= shared
                copied: Dim = 0
                if cut := self._cuts.get(ops[0]):
                    source = ops[0].operands[0]
                    kept = self._bytes(source.type, cut.kept)
                    steps.append(CountedLayer(ops[:1], 0, alive + kept * cut.is_made))
                    is_replaced = ends.get(lifetimes.buffer_of(source)) == place
                    copied = kept - self._size(source) if is_replaced else kept * cut.is_made
                most = _largest(self._answer, [made, work.peak]) if work.peak else made
                steps.append(CountedLayer(ops, macs, alive + copied + most))
                alive += made
                if not isinstance(alive, int) and len(alive.terms) > _MOST_TERMS:
                    message = f"tensors of over {_MOST_TERMS} unrelated sizes are alive here: give more facts"
                    raise Undecided(message, view.module.locate(op))
            if place in freed:
                alive -= total(freed.pop(place))
        return steps

    def _work(self, op: Operation, view: Result) -> _Work:
        if op.name == "func.call":
            work = self._call(op)
            if work is None:
                self._omit(op, "what this calls is not counted", "macs", "weight_bytes", "peak_bytes")
            return work or _Work(0, 0)
        if view.follows(op):
            with one_level_deeper():
                return self._regions(op, view)
        key = op.form, *map(self._dims_of, op.operands + op.results)
        if key not in self._macs:
            self._macs[key] = macs_of(op, self._dims_of)
        if (macs := self._macs[key]) is None:
            self._omit(op, f"the MACs of '{shorten(op.form.written_name)}' are not counted", "macs")
        return _Work(macs or 0, 0)

    def _regions(self, op: Operation, view: Result) -> _Work:
        """The dearer branch, or one pass of a loop."""
        works = [self._summed(self._steps(block, inner, [])) for block in op.regions if (inner := view.region(block))]
        macs, peak = [work.macs for work in works], _largest(self._answer, [work.peak for work in works])
        if op.name in BRANCHES:
            return _Work(_largest(self._answer, macs), peak)
        if any(macs):
            self._omit(op, "macs holds one pass of this loop, however often it runs", "macs")
        return _Work(total(macs), peak)

    def _call(self, op: Operation) -> _Work | None:
        """The callee is solved with a symbol for each open dim, so that calls which are alike share the count."""
        answer, tally = self._answer, self._tally
        callee = answer.module.callee(answer.function, op)
        if callee is None or not callee.has_body or callee in tally.stack or len(tally.stack) > _DEEPEST_CALL:
            return None
        names: dict[Dim, Dim] = {}

        def named(dims: Iterable[Dim | None]) -> tuple[Dim | None, ...]:
            return tuple(
                dim if dim is None or isinstance(dim, int) else names.setdefault(dim, symbol(f"size{len(names)}"))
                for dim in dims
            )

        givens = []
        for operand, argument in zip(op.operands, callee.body.arguments):
            if (dims := self._dims_of(operand)) is not None:
                entries = answer.contents(operand)
                givens.append(GivenShape(argument, named(dims), "--input", "from a call", entries and named(entries)))
        key = callee, *givens
        if key not in tally.work:
            tally.work[key] = None
            with suppress(Contradiction):
                inner = Result.of(Problem(answer.module, callee, givens, answer.options))
                count = Count(inner, tally)
                tally.work[key] = _Work(*map(inner.public, count._summed(count.steps(with_inputs=False))))
        actual = Substitution({Symbol.named(str(name)): dim for dim, name in names.items()})
        work = tally.work[key]
        return _Work(*map(actual, work)) if work and actual.keys() >= set(symbols_in(work)) else None

    def _summed(self, steps: list[CountedLayer]) -> _Work:
        return _Work(total(step.macs for step in steps), _largest(self._answer, [step.alive for step in steps]))


def _largest(answer: Result, dims: list[Dim]) -> Dim:
    return maximum(*answer.winners([0, *dims]))
