"""Which factors may change at all, and with which of the inputs' dims. No new size has a say in that."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from tosashape.idioms.means import scalar
from tosashape.ir.constants import is_constant
from tosashape.ir.program import Operation
from tosashape.readings import InputAxis
from tosashape.resizing import families
from tosashape.resizing.factors import Factor, leaves_of
from tosashape.resizing.structure import Derivation, Fixed, Structure

_LEAST_TELLING = 9  # a smaller size is too common for its equal to say anything
_NOWHERE = frozenset[InputAxis]()


class Reach:
    def __init__(self, structure: Structure) -> None:
        self.structure, self.module = structure, structure.module
        arguments = enumerate(map(structure.axes.__getitem__, structure.arguments))
        self.inputs = {(index, axis): factor for index, axes in arguments for axis, factor in enumerate(axes)}
        self.firm: dict[Factor, list[Fixed]] = defaultdict(list)  # by leaf
        for fixed in structure.fixed:
            for leaf in leaves_of(fixed.factors) if fixed.is_firm else ():
                self.firm[leaf].append(fixed)
        self._of_inputs = {tuple(factor.leaves()) for factor in self.inputs.values()}
        self._origins: dict[Factor, frozenset[InputAxis]] = {}
        self.derivations = [each for derivation in structure.derivations for each in self._with_filling(derivation)]
        self._spread()
        if loose := self._loose():
            order = {op: at for at, op in enumerate(structure.operands)}
            merged = {each.factor: each for each in [*self.derivations, *loose]}
            self.derivations = sorted(merged.values(), key=lambda each: order[each.op])
            self._spread()

    def origins(self, factors: Iterable[Factor]) -> frozenset[InputAxis]:
        """The input dims that these may change with."""
        return _NOWHERE.union(*[self._origins.get(leaf, _NOWHERE) for leaf in leaves_of(factors)])

    def may_change(self, factor: Factor) -> bool:
        return any(leaf in self._origins for leaf in factor.leaves())

    def changing(self, factors: Iterable[Factor]) -> list[Factor]:
        """Those of their leaves that may change."""
        return [leaf for leaf in leaves_of(factors) if leaf in self._origins]

    def derivations_of(self, op: Operation) -> list[Derivation]:
        return self._by_op.get(op, [])

    def is_made(self, factor: Factor) -> bool:
        """Whether an input or one op gives it whole, however reshapes split it."""
        return tuple(factor.leaves()) in self._wholes

    def is_input(self, factor: Factor) -> bool:
        return tuple(factor.leaves()) in self._of_inputs

    def is_made_twice(self, leaf: Factor) -> bool:
        return self._makers[leaf] > 1

    def is_joined(self, derivation: Derivation) -> bool:
        """Whether something else gives its factor a size too."""
        leaves, own = self.changing([derivation.factor]), any(map(self.may_change, derivation.sources))
        return bool(leaves) and all(self._makers[leaf] > own for leaf in leaves)

    def matches(self, derivation: Derivation) -> list[Factor]:
        """What the source may have told the op to be as large as: the map that it joins, or an earlier one."""
        own, size = self.origins(derivation.sources), derivation.factor.size
        found = [derivation.factor] * self.is_joined(derivation)
        axes = {axis for _, axis in own}  # which are also those of another input that it may be made to fit
        for origins, (factor, position) in self.lengths.get(size, {}).items():
            if position < self._positions[derivation.factor] and (not own or any(at in axes for _, at in origins)):
                found += [factor] * (not self._is_like(derivation, position))
        return found

    def _is_like(self, derivation: Derivation, position: int) -> bool:
        """Whether the factor there comes from the same op in another layer, which would get the same answer."""
        other = self.derivations[position - len(self.inputs)] if position >= len(self.inputs) else None
        return bool(other and other.op is not derivation.op and other.op.form is derivation.op.form)

    def of_size(self, size: int) -> list[Factor]:
        return [factor for factor, _ in self.lengths.get(size, {}).values()]

    def named(self, factors: Iterable[Factor]) -> str:
        index, axis = min(self.origins(factors), default=(0, 0))
        return f"arg{index}[{axis}]"

    def _spread(self) -> None:
        made = [*self.inputs.values(), *[each.factor for each in self.derivations]]
        self._positions = {factor: position for position, factor in enumerate(made)}
        self._by_op: dict[Operation, list[Derivation]] = {}
        for each in self.derivations:
            self._by_op.setdefault(each.op, []).append(each)
        self._wholes = {tuple(factor.leaves()) for factor in made}
        for place, factor in self.inputs.items():
            self._grow(factor, frozenset([place]))
        while sum([self._grow(each.factor, self.origins(each.sources)) for each in self.derivations]):
            pass  # a constant may be sized only by a later op
        makers = [each.factor for each in self.derivations if any(map(self.may_change, each.sources))]
        self._makers = Counter(leaves_of([*self.inputs.values(), *makers]))
        # By their old size and their origins: the first of the factors that may change, with its position.
        self.lengths: dict[int, dict[frozenset[InputAxis], tuple[Factor, int]]] = {}
        for factor, position in self._positions.items():
            for part in [factor, *factor.leaves()]:
                if part.size > 1 and (origins := self.origins([part])):
                    self.lengths.setdefault(part.size, {}).setdefault(origins, (part, position))

    def _grow(self, factor: Factor, origins: frozenset[InputAxis]) -> bool:
        leaves = [leaf for leaf in factor.leaves() if leaf not in self.firm]
        grown = [leaf for leaf in leaves if not origins <= self._origins.get(leaf, _NOWHERE)]
        self._origins.update((leaf, origins | self._origins.get(leaf, _NOWHERE)) for leaf in grown)
        return bool(grown)

    def _with_filling(self, derivation: Derivation) -> list[Derivation]:
        """A uniform constant at one end of a concatenation pads it, and its length may follow from the rest."""
        op, axis, pieces, _ = derivation
        for end in (-1, 0) if op.name == "tosa.concat" and len(pieces) == 2 else ():
            filling, rest = op.operands[end], op.operands[~end]
            is_padding = pieces[end].size > 1 and is_constant(filling) and rest in self.structure.dependent
            if is_padding and scalar(self.module, filling) is not None:
                return [Derivation(op, axis, (pieces[~end],), pieces[end]), derivation]
        return [derivation]

    def _loose(self) -> list[Derivation]:
        """Tiles and parts of tables that nothing ties to the inputs, but that have one of their sizes."""
        structure = self.structure
        made = [
            Derivation(op, at, (), each) for op, axes in structure.multiples.items() for at, each in enumerate(axes)
        ]
        made += [
            each for each in self.derivations if each.op.name == "tosa.slice" or each.op in structure.gathered_axes
        ]
        made = [each for each in made if each.factor.size in self.lengths and not self.may_change(each.factor)]
        made = [each for each in made if not each.sources or each.op.results[0] not in structure.dependent]
        if not made:
            return []
        anchored = set(self.firm)
        for op, operands in structure.operands.items():
            anchored.update(*[leaves_of(axes) for value, axes in zip(op.operands, operands) if is_constant(value)])
            anchored.update(structure.along(op).leaves() if op.name in families.MATMULS else ())
        returned = [
            axis.leaves() for value in structure.result.function.results for axis in structure.axes.get(value, ())
        ]
        return [
            each._replace(sources=(*each.sources, *self.of_size(each.factor.size)))
            for each in made
            if anchored.isdisjoint(each.factor.leaves())
            and (each.factor.size >= _LEAST_TELLING or each.factor.leaves() in returned)
        ]
