"""The new size of each factor, from the inputs' new sizes. What nothing moves keeps its old one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from math import isqrt, prod

from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, floordiv
from tosashape.ir.symbolic.substitution import Flattening
from tosashape.readings import InputAxis
from tosashape.resizing import families
from tosashape.resizing.factors import Factor, leaves_of
from tosashape.resizing.interpolation import resampled
from tosashape.resizing.ledger import Ledger, Obstacle
from tosashape.resizing.slices import kind_along, table_end
from tosashape.resizing.structure import Derivation, Structure
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.op import Known
from tosashape.solver.rule_run import run_rule

Cause = InputAxis | Derivation  # what gives a factor its size
_ONE = "it is 1 here, and a 1 fits anywhere, so the file does not show what would depend on it"


class Sizing:
    def __init__(self, structure: Structure, wanted: Mapping[InputAxis, Dim], frozen: set[Cause]) -> None:
        self.structure = structure
        self.ledger = Ledger()
        self.pinned: set[Cause] = set()  # freezing these takes the pins away
        self.misfits: list[Obstacle] = []  # where two numbers that must agree do not
        self.followers: dict[InputAxis, Dim] = {}  # input dims that others determine, with the size that those ask
        self.global_pools: dict[Operation, list[int]] = {}  # the axes that each pools whole
        self.inputs = {value: list[Dim](sizes) for value in structure.arguments if (sizes := structure.sizes(value))}
        self._frozen = frozen
        self._sizes: dict[Factor, Dim] = {}  # of the leaves that the inputs determine
        self._products: dict[tuple[Factor, ...], Dim] = {}  # of axes that are split: H, where the leaves give 2*(H//2)
        self._causes: dict[Factor, Cause] = {}
        self.moved: set[Factor] = set()  # leaves
        self.windows: dict[Factor, Factor] = {}  # the inner parts of changing axes, each with the outer one
        self._partners: dict[Cause, set[InputAxis]] = {}  # the input dims that change together with another
        self._origins: dict[Cause, frozenset[InputAxis]] = {}
        # These two are for when all sizes are settled.
        self.dim: Callable[[Factor], Dim] = cache(self._current)
        self.moves: Callable[[Factor], bool] = cache(lambda factor: not self.moved.isdisjoint(factor.leaves()))
        self._size_inputs(wanted)
        waiting = structure.derivations
        while len(left := [each for each in waiting if not self._derive(each)]) < len(waiting):
            waiting = left  # a constant may be sized only by a later op
        for each in waiting:
            self._check_unsized(each)

    def _current(self, factor: Factor) -> Dim:
        leaves = tuple(factor.leaves())
        return self._products.get(leaves) or prod([self._sizes.get(leaf, leaf.size) for leaf in leaves])

    def moving(self, factors: Iterable[Factor]) -> list[Factor]:
        """Those of their leaves that change."""
        return [leaf for leaf in leaves_of(factors) if leaf in self.moved]

    def is_determined(self, factor: Factor) -> bool:
        return any(leaf in self._sizes for leaf in factor.leaves())

    def origins(self, factors: Iterable[Factor]) -> frozenset[InputAxis]:
        """The input dims that these follow from."""
        causes = [self._causes[leaf] for leaf in leaves_of(factors) if leaf in self._causes]
        return frozenset().union(*[self._origins[cause] for cause in causes])

    def pin(self, site: Operation | Value, reason: str, factors: Iterable[Factor]) -> None:
        """Nothing happens unless one of them changes."""
        self._pin(site, reason, [self._causes[leaf] for leaf in self.moving(factors)])

    def _pin(self, site: Operation | Value, reason: str, causes: Sequence[Cause]) -> None:
        # Where several dims make one, as H*W + 1 tokens, another shape with as many is no more the same.
        found, waiting = set[Cause](), list(causes)
        while waiting:
            cause = waiting.pop()
            if cause not in found and isinstance(cause, Derivation) and len(self._origins[cause]) > 1:
                waiting += [self._causes[leaf] for leaf in self.moving(cause.sources)]
            found.update([cause, *self._partners.get(cause, ())])
        if found:
            self.pinned.update(found)
            self.ledger.pins.append(Obstacle(site, reason, frozenset().union(*map(self._origins.__getitem__, found))))

    def _size_inputs(self, wanted: Mapping[InputAxis, Dim]) -> None:
        """Those that change come first, so that one which should have changed with them is the one that is blamed."""
        arguments = self.structure.arguments
        inputs = [self.structure.axes[value] for value in arguments]
        factors = {(index, axis): factor for index, axes in enumerate(inputs) for axis, factor in enumerate(axes)}
        for place in sorted(factors, key=lambda place: place not in wanted):
            (index, axis), factor = place, factors[place]
            value, self._origins[place] = arguments[index], frozenset([place])
            dim = factor.size if place in self._frozen else wanted.get(place, factor.size)
            self.inputs[value][axis] = dim
            if moving := self.moving([factor]):
                if dim != self._current(factor):
                    self.followers[place] = self._current(factor)
                if dim != factor.size:
                    self._partners.setdefault(self._causes[moving[0]], set()).add(place)
            if dim == factor.size and place in self.followers:
                self.pin(value, f"its dim {axis} is the same size, so it has to change too", [factor])
            elif dim != factor.size and len(inputs[index]) == 3 and self._is_made_square(factor):
                self._pin(value, "it is reshaped into a square, whose sides may both change or not", [place])
            else:
                self._assign(value, place, factor, dim, dim != factor.size)

    def _is_made_square(self, factor: Factor) -> bool:
        """As tokens are, to give a map again."""
        leaves, side = factor.leaves(), isqrt(factor.size)
        if [leaf.size for leaf in leaves] != [side, side]:
            return False
        return any(axis.leaves() == leaves[1:] for axes in self.structure.axes.values() for axis in axes)

    def _assign(self, site: Operation | Value, cause: Cause, factor: Factor, dim: Dim, moves: bool) -> None:
        leaves = factor.leaves()
        fresh = [leaf for leaf in leaves if leaf not in self._sizes]
        if not leaves and moves:
            return self._pin(site, _ONE, [cause])
        self._sizes.update((leaf, leaf.size) for leaf in fresh)
        self._causes.update((leaf, cause) for leaf in fresh)
        if moves and fresh == leaves:
            if len(leaves) > 1 and len(self._origins[cause]) > 1:
                return self._pin(site, "several dims make this one, which a reshape then splits", [cause])
            if leaves[0] in leaves[1:]:
                return self._pin(site, "reshapes split it in ways that agree only at this size", [cause])
            self._sizes[leaves[0]] = floordiv(dim, factor.size // leaves[0].size)
            self.moved.add(leaves[0])
            self.windows.update(dict.fromkeys(leaves[1:], leaves[0]))
            if not isinstance(dim, int):
                self._products[tuple(leaves)] = dim
        if isinstance(dim, int) and isinstance(current := self._current(factor), int) and (current != dim or dim < 1):
            subject = "a dim of its result" if isinstance(site, Operation) else "it"
            reason = f"{subject} would be {dim}, where the rest of the model needs {current}"
            reason = reason if dim > 0 else f"nothing would be left of {subject}"
            self.misfits.append(Obstacle(site, reason, self._origins[cause] | self.origins(self.moving([factor]))))
        return None

    def _derive(self, derivation: Derivation) -> bool:
        """Whether the inputs determine any of its sources."""
        op, axis, sources = derivation
        if not any(map(self.is_determined, sources)):
            return False
        factor, moving = self.structure.axes[op.results[0]][axis], self.moving(sources)
        self._origins[derivation] = origins = self.origins(sources)
        dim: Dim = factor.size
        if moving and derivation not in self._frozen:
            if op.name != "tosa.concat" and moving != sources[0].leaves()[:1]:
                self.pin(op, "it works along an axis that several dims were merged into", sources)
            elif op.name == "tosa.slice":
                dim = self._sliced(derivation, factor.size)
            elif op.name == "tosa.resize" and (new := resampled(self.structure, op, axis, self._current(sources[0]))):
                dim = new.after
            elif not self._is_global_pool(derivation, factor.size):
                dim = self._by_rule(op, axis)
        # What several changing dims make may come out as before, and yet be laid out otherwise.
        is_mixed = bool(moving) and len(origins) > 1 and factor.size > 1
        self._assign(op, derivation, factor, dim, dim != factor.size or is_mixed)
        return True

    def _by_rule(self, op: Operation, axis: int) -> Dim:
        """Only along this axis do the operands have their new sizes, so that no other axis can break the rule."""
        structure, operands = self.structure, []
        for index, (value, axes) in enumerate(zip(op.operands, structure.operands[op])):
            dims = list(structure.result.dims(value) or ())
            if index == 0 or op.name == "tosa.concat":
                dims[axis] = self._current(axes[axis])
            operands.append(Known(tuple(dims), structure.result.contents(value)))
        (result,) = run_rule(BUILTIN_RULES[op.name], op, structure.result.options.spec, operands).results
        return Flattening()(result.dims[axis]) if result else 0

    def _sliced(self, derivation: Derivation, size: int) -> Dim:
        op, axis, (source,) = derivation
        match kind_along(self.structure, op, axis):
            case "crop":
                self.ledger.read("crop", op)
                return self._current(source) - (source.size - size)
            case None:
                self.pin(op, "it takes a part of that dim which is no crop, nor its first or last element", [source])
            case _:
                self.ledger.read("end", op)
        return size

    def _is_global_pool(self, derivation: Derivation, size: int) -> bool:
        op, axis, (source, *_) = derivation
        if op.name not in families.POOLS or size != 1:
            return False
        kernel, pad = self.structure.numbers(op, "kernel"), self.structure.numbers(op, "pad")
        is_whole = kernel[axis - 1] == source.size and not any(pad[2 * axis - 2 : 2 * axis])
        if not is_whole or op.results[0] not in self._needed_as_one:
            return False
        self.global_pools.setdefault(op, []).append(axis)
        self.ledger.read("global", op)
        return True

    @cached_property
    def _needed_as_one(self) -> set[Value]:
        """The values that are flattened or spread over a larger map, or lead to one that is."""
        structure, found = self.structure, set[Value]()
        for op in reversed(structure.operands):
            if op.name in ("tosa.reshape", "tosa.tile") or not found.isdisjoint(op.results):
                found.update(op.operands)
            elif op.results:
                ones = (structure.sizes(op.results[0]) or ()).count(1)
                found.update(value for value in op.operands if (structure.sizes(value) or ()).count(1) > ones)
        return found

    def _check_unsized(self, derivation: Derivation) -> None:
        """What is made of constants alone may be sized by its users only if it is one end of a table."""
        op, axis, _ = derivation
        factor = self.structure.axes[op.results[0]][axis]
        if op.name != "tosa.slice" or not table_end(self.structure, op, axis) or len(factor.leaves()) > 1:
            self.pin(op, "it computes that dim from constants", [factor])
        elif self.moves(factor):
            self.ledger.read("table", op)
