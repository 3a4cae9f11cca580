"""`position`: an integer that equals a length, as where a decode step's token comes after its cache.

This also follows the values that count positions, since any number that meets them may be a length too.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import cos, hypot, prod, sin

from tosashape.idioms.means import behind, origin, passed
from tosashape.ir.constants import Dense, is_constant, is_float, read_constant
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing import families
from tosashape.resizing.constants import Constants, give_range
from tosashape.resizing.factors import Axes, Factor
from tosashape.resizing.question import NEEDS_NUMBER, Meaning, Option, Site, Sizes
from tosashape.resizing.questions.common import as_variants
from tosashape.resizing.questions.counts import LENGTHS, Reckoning, reckonings
from tosashape.resizing.questions.gathers import Gathers
from tosashape.resizing.scans import scan_at

_COMPARISONS = ("tosa.greater", "tosa.greater_equal", "tosa.equal")
_SINES = ("tosa.sin", "tosa.cos")
_CARRIERS = (*families.ELEMENTWISE, *MOVES, "tosa.concat", "tosa.tile", "tosa.slice", *families.MATMULS)
_ENDS = ("tosa.gather", *_SINES, *families.CONVOLUTIONS)  # what these give says nothing more of a position
_NUMBER = r"[-+0-9.e]+(?![\w.])"
_MOST_OPTIONS = 6
_MOST_FOLDED = 2**16  # elements of a step's own rows of a table
_MOST_COMPARED = 32  # entries of two such rows
_ROUNDED = 2**-7  # how far bf16 may have moved them
_FOLDED = Meaning(
    detail="length", obstacle="the exporter has folded the position into this constant: export it as an input"
)


class Positions:
    def __init__(self, constants: Constants, gathers: Gathers) -> None:
        self._constants, self._gathers = constants, gathers
        self._reach, self._structure = reach, _ = constants.reach, constants.reach.structure
        self.accounted = gathers.accounted  # ops whose numbers are right at any size
        self.lengths: dict[int, list[Axes]] = {size: list(zip(reach.of_size(size))) for size in reach.lengths}
        for factor in [each.factor for each in reach.derivations if each.factor.size in self.lengths]:
            alike = self.lengths[factor.size]  # two maps of one old size may differ at the new one
            if len(alike) < _MOST_OPTIONS and all(factor.leaves() != each.leaves() for (each,) in alike):
                alike += [(factor,)] * reach.may_change(factor)
        self._counting: set[Value] = set()
        for op in self._structure.operands:
            self._follow(op)

    def counts(self, op: Operation, index: int) -> bool:
        """Whether this operand holds positions along an axis that may change, or arithmetic on them."""
        return op.operands[index] in self._counting or self._constants.start_of_range(op, index) is not None

    def _follow(self, op: Operation) -> None:
        structure = self._structure
        if not op.results or op in structure.opaque or op.name in _ENDS or op.results[0].type.element == "i1":
            return
        result = op.results[0]
        is_data = result in structure.dependent and result.type.integer_bits is None
        if op.name in ("tosa.argmax", "tosa.argmin"):
            counts = self._reach.may_change(structure.along(op))
        elif op.name == "tosa.slice" and (
            (result not in structure.dependent and result.type.integer_bits) or scan_at(structure, op)
        ):
            counts = any(map(self._reach.may_change, structure.axes[result]))
        else:
            counts = not is_data and any(self.counts(op, index) for index in range(len(op.operands)))
        self._counting.update(op.results * counts)

    def sites(self) -> Iterator[Site]:
        found = [site for op, index in self._uses() for site in self._number(op, index)]
        for op, axis, sources, _ in self._structure.derivations:
            if op.name == "tosa.slice" and op.results[0] not in self._structure.dependent and self._structure.caches:
                found += self._start(op, axis) if not self._reach.may_change(sources[0]) else ()
        yield from found
        yield from self._folded() if self._structure.caches else ()

    def _uses(self) -> list[tuple[Operation, int]]:
        """The constant operands that reach a gather's indices, a sine or a comparison."""
        structure, feeding, found = self._structure, set[Value](), []
        for op in reversed(structure.operands):
            is_carried = op.name in _CARRIERS and op.results[0] in feeding
            if op in structure.opaque or not (is_carried or op.name in ("tosa.gather", *_SINES, *_COMPARISONS)):
                continue
            count = len(op.operands) if op.name == "tosa.concat" else families.ELEMENTWISE.get(op.name, 2)
            indices = [1] if op.name == "tosa.gather" else range(min(count, len(op.operands)))
            values = [op.operands[index] for index in indices]
            if any(value in structure.dependent and is_float(value.type.element) for value in values):
                continue
            feeding.update(values)
            if op not in self.accounted and op not in self._gathers.idle:
                found += [
                    (op, index)
                    for index, value in zip(indices, values)
                    if is_constant(value) and value.type.kind == "tensor"
                ]
        found += [use for use in self._constants.ranges if use not in found and use[0] not in self._gathers.idle]
        return found[::-1]

    def _number(self, op: Operation, index: int) -> Iterator[Site]:
        value, start = op.operands[index], self._constants.start_of_range(op, index)
        is_small = prod(self._structure.sizes(value) or (0,)) <= _MOST_FOLDED
        contents = read_constant(self._reach.module, value) if is_small and start is None else None
        number = contents.first() if contents and contents.is_splat else start
        if number is None or number % 1 or abs(number) < 2:
            return

        def meaning(reckoning: Reckoning | None) -> Callable[[Sizes], Meaning]:
            if start is None:
                return reckoning.meaning(index, number, value.type) if reckoning else lambda sizes: Meaning()

            def counted(sizes: Sizes) -> Meaning:
                first = start + (reckoning.new(sizes) - reckoning.old if reckoning else 0)
                return Meaning(
                    detail=first,
                    write=lambda writer: give_range(writer, index, self._constants.grid(op, index), first, None),
                )

            return counted

        own = self._structure.operands[op][index] if start is not None else ()
        yield from self._site(op, int(number), meaning, own, index)

    def _start(self, op: Operation, axis: int) -> Iterator[Site]:
        start = self._structure.numbers(op, "start")[axis]

        def meaning(reckoning: Reckoning | None) -> Callable[[Sizes], Meaning]:
            def moved(sizes: Sizes) -> Meaning:
                first: Dim = start + (reckoning.new(sizes) - reckoning.old if reckoning else 0)
                return Meaning(detail=first, write=lambda writer: writer.edit("start", {axis: first}))

            return moved

        yield from self._site(op, start, meaning, (), None) if start > 1 else ()

    def _site(
        self,
        op: Operation,
        number: int,
        meaning: Callable[[Reckoning | None], Callable[[Sizes], Meaning]],
        own: Axes,
        operand: int | None,
    ) -> Iterator[Site]:
        found = list(reckonings(number, "f32", LENGTHS, self.lengths))[:_MOST_OPTIONS]
        options = [
            Option(
                "",
                f"{each.formula.code}, where n is the {each.old} that follows {self._reach.named(each.axes)}",
                meaning(each),
            )
            for each in found
        ]
        options = [*as_variants("length", options), Option("fixed", f"{number} at any length", meaning(None))]
        text = f"this '{op.name}' uses the position {number}, which may be a length that changes, as in a decode step"
        if found:
            yield Site(
                "position", op, [*[each.axes[0] for each in found], *own], text, options, number, operand=operand
            )

    def _is_bias(self, value: Value) -> bool:
        """Whether a constant that is added to it belongs to a dense layer or a norm."""
        scaled = behind(value, "tosa.mul")
        embedded = [
            each
            for each in (scaled.operands[:2] if scaled else ())
            if behind(each, "tosa.gather") or origin(each) in self._structure.arguments
        ]
        return bool(behind(value, *families.MATMULS, *families.CONVOLUTIONS) or (scaled and not embedded))

    def _folded(self) -> Iterator[Site]:
        """ExecuTorch folds a decode step's position into the rows that it selects: RoPE's sines, or a learned one."""
        structure, wholes = self._structure, set(self._structure.caches)
        caches = [each.sources[0] for each in structure.derivations if each.factor in wholes]
        lengths = list({self._reach.origins([each]): each for each in caches if self._reach.may_change(each)}.values())
        rows = dict(self._rows() if lengths else ())
        distinct = list(dict.fromkeys(rows.values()))
        near = {row: distinct[max(at - 1, 0) : at + 2] for at, row in enumerate(distinct)}
        partners = {row: [each for each in others if _are_partners(row, each)] for row, others in near.items()}
        turned, seen = cache(lambda row: _turning(row, partners[row], lengths[0].size)), set()
        for (op, index), row in rows.items():
            length = lengths[0]
            is_wave = partners[row] or any(abs(row.first() - wave(length.size)) < 1e-5 for wave in (cos, sin))
            path = passed(op.operands[index])
            use = (path[-1], 0) if path else (op, index)
            if use in seen or not (is_wave or (op.name == "tosa.add" and not self._is_bias(op.operands[1 - index]))):
                continue
            seen.add(use)
            moved = _moved(use[1], length, partial(turned, row)) if is_wave else lambda sizes: _FOLDED
            options = [
                Option("fixed", "the same at any length", lambda sizes: Meaning()),
                Option("length", "that of the new position", moved),
            ]
            text = f"this '{use[0].name}' uses a constant that may stand for the position {length.size}"
            yield Site("position", use[0], lengths, text, options, ("folded", bool(is_wave)))

    def _rows(self) -> Iterator[tuple[tuple[Operation, int], Dense]]:
        """The small constants of floats that are added to the data or multiply it."""
        structure, read = self._structure, cache(partial(read_constant, self._reach.module))
        for op in structure.operands:
            for index in (0, 1) if op.name in ("tosa.add", "tosa.mul") and op not in structure.opaque else ():
                value, other = origin(op.operands[index]), origin(op.operands[1 - index])
                is_small = is_constant(value) and prod(structure.sizes(value) or ()) <= _MOST_FOLDED
                is_fixed = not any(map(self._reach.may_change, structure.operands[op][index][:-1]))  # else a table
                is_row = is_small and is_fixed and other in structure.dependent and is_float(value.type.element)
                if (contents := read(value) if is_row else None) and not contents.is_splat:
                    yield (op, index), contents


def _are_partners(row: Dense, other: Dense) -> bool:
    """Whether they start as the cosines and the sines of the same angles would, at any amplitude."""
    if row == other or row.type != other.type:
        return False
    count = min(len(row.data) // row.width, _MOST_COMPARED)
    starts = [Dense(each.type.with_dims((count,)), each.data[: count * each.width]).numbers() for each in (row, other)]
    radii = list(map(hypot, *starts))
    is_turning = all(max(each) - min(each) > _ROUNDED * radii[0] * 8 for each in starts)
    return is_turning and max(radii) - min(radii) <= _ROUNDED * radii[0]


def _turning(row: Dense, partners: Sequence[Dense], position: int) -> Callable[[int], Dense] | None:
    from tosashape.resizing.tables.steps import turning

    return turning(row, partners, position)


def _moved(
    index: int, length: Factor, turned: Callable[[], Callable[[int], Dense] | None]
) -> Callable[[Sizes], Meaning]:
    def meaning(sizes: Sizes) -> Meaning:
        if (at := turned()) is None:
            return _FOLDED
        if not isinstance(position := sizes.of(length), int):
            return Meaning(detail="length", obstacle=NEEDS_NUMBER)
        if position == length.size:
            return Meaning()
        return Meaning(detail=position, write=lambda writer: writer.give(index, at(position)))

    return meaning


def limits_of(clamp: Operation) -> dict[str, float]:
    matches = {
        name: re.match(_NUMBER, clamp.form.attributes[name])
        for name in ("min_val", "max_val")
        if name in clamp.form.attributes
    }
    return {name: float(match[0]) for name, match in matches.items() if match}
