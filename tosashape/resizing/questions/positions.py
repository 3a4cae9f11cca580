"""`position`: an integer that equals a length, as where a decode step's token comes after its cache.

This also follows the values that count positions, since any number that meets them may be a length too.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from math import cos, prod, sin

from tosashape.idioms.means import behind, origin
from tosashape.ir.constants import is_constant, is_float, read_constant
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing import families
from tosashape.resizing.constants import Constants, give_range
from tosashape.resizing.factors import Axes
from tosashape.resizing.question import Meaning, Option, Site, Sizes, unwritable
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


class Positions:
    def __init__(self, constants: Constants, gathers: Gathers) -> None:
        self._constants, self._gathers = constants, gathers
        self._reach, self._structure = reach, _ = constants.reach, constants.reach.structure
        self.accounted = gathers.accounted  # ops whose numbers are right at any size
        self.lengths: dict[int, list[Axes]] = {size: list(zip(reach.of_size(size))) for size in reach.lengths}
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
        structure = self._structure
        caches = [
            each.sources[0]
            for each in structure.derivations
            if each.op.name == "tosa.concat" and each.factor in set(structure.caches)
        ]
        lengths = list({self._reach.origins([each]): each for each in caches if self._reach.may_change(each)}.values())
        waves = [wave(each.size) for each in lengths[:1] for wave in (cos, sin)]
        for op in structure.operands if lengths else ():
            for index in (0, 1) if op.name in ("tosa.add", "tosa.mul") and op not in structure.opaque else ():
                value, other = origin(op.operands[index]), origin(op.operands[1 - index])
                is_small = is_constant(value) and prod(structure.sizes(value) or ()) <= _MOST_FOLDED
                contents = (
                    read_constant(self._reach.module, value) if is_small and other in structure.dependent else None
                )
                if contents is None or contents.is_splat or not is_float(value.type.element):
                    continue
                is_wave = any(abs(contents.first() - each) < 1e-5 for each in waves)
                if is_wave or (op.name == "tosa.add" and not self._is_bias(other)):
                    reason = "the exporter has folded the position into this constant: export it as an input"
                    options = [
                        Option("fixed", "the same at any length", lambda sizes: Meaning()),
                        unwritable("length", "that of the new position", reason),
                    ]
                    text = f"this '{op.name}' uses a constant that may stand for the position {lengths[0].size}"
                    yield Site("position", op, lengths, text, options, "folded")


def limits_of(clamp: Operation) -> dict[str, float]:
    matches = {
        name: re.match(_NUMBER, clamp.form.attributes[name])
        for name in ("min_val", "max_val")
        if name in clamp.form.attributes
    }
    return {name: float(match[0]) for name, match in matches.items() if match}
