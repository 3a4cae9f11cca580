"""Values that count positions along a changing axis, and the arithmetic and the gathers that use them.

Such arithmetic often holds the old length as a plain number, which nothing tells from one that is meant to stay.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from tosashape.idioms.means import origin
from tosashape.ir.program import Operation, Value
from tosashape.resizing import families
from tosashape.resizing.factors import Factor, leaves_of, strides
from tosashape.resizing.indices import Affine, Indices, wrapping
from tosashape.resizing.scalars import may_come_from, numbers_behind
from tosashape.resizing.scans import scan_at
from tosashape.resizing.sizing import Sizing

# What these give says nothing more of a position.
_ENDS = ("tosa.gather", "tosa.sin", "tosa.cos", *families.CONVOLUTIONS)
_NUMBER = r"[-+0-9.e]+(?![\w.])"


class Positions:
    def __init__(self, sizing: Sizing) -> None:
        self._sizing, self._structure, self._module = sizing, sizing.structure, sizing.structure.module
        self.counting: set[Value] = set()
        self.counting_operands: set[tuple[Operation, int]] = set()  # constants that count, by their use
        self.strided: dict[Operation, tuple[int, int]] = {}  # gathers of every n-th row: the first row, and n
        self._longest: dict[Factor, int] = {}
        self._indices = Indices(sizing)
        self._accounted: set[Operation] = set()  # ops whose numbers are known to be right at any size
        for op in self._structure.operands:
            if op.name == "tosa.gather" and op not in self._structure.opaque:
                self._gather(op)
            elif op.name == "tosa.select" and (turn := wrapping(self._module, op)):
                self._accounted.add(turn)  # `_gather` sees to the length that it adds
        self.idle = self._unused_ops() if self.strided else set()  # only those gathers needed them

    def longest(self, leaves: Sequence[Factor]) -> int | None:
        """How far a range may count before a gather would read past its table."""
        return self._longest.get(leaves[0]) if len(leaves) == 1 else None

    def _gather(self, op: Operation) -> None:
        sizing, ((_, rows, _), (_, count)) = self._sizing, self._structure.operands[op]
        if not sizing.moves(rows) and not sizing.moves(count):
            return
        indices = self._indices.of(op, 1)
        if not sizing.moves(rows):
            if indices and list(indices.steps.values()) == [1] and indices.offset is not None:
                (leaf,) = indices.steps
                self._longest[leaf] = min(rows.size - indices.offset, self._longest.get(leaf, rows.size))
        elif indices and self._is_strided(indices, rows, count):
            self.strided[op] = indices.offset or 0, rows.size // count.size
        elif (indices and self._keeps_strides(indices, rows)) or self._is_given(op.operands[1], rows):
            sizing.ledger.read("gather", op)
            self._accounted.update(self._indices.visited)
        else:
            sizing.pin(op, "its indices were computed for that size", [rows])

    def _is_strided(self, indices: Affine, rows: Factor, count: Factor) -> bool:
        """The positions are the rows' outer factors, and each reads the same one of the rest, which stay."""
        outer, steps = count.leaves(), strides(rows.leaves())
        if len(steps) < len(rows.leaves()) or rows.leaves()[: len(outer)] != outer:
            return False
        if self._sizing.moving(rows.leaves()[len(outer) :]) or indices.offset not in range(rows.size // count.size):
            return False
        return indices.steps == {leaf: steps[leaf] for leaf in outer}

    def _keeps_strides(self, indices: Affine, rows: Factor) -> bool:
        """Only the outermost factor of the rows changes, and the positions along one like it step through it."""
        sizing, outermost = self._sizing, rows.leaves()[0]
        counted = sizing.moving(indices.steps)
        if sizing.moving([rows]) != [outermost] or len(counted) != 1:
            return False
        is_alike = (counted[0].size, sizing.dim(counted[0])) == (outermost.size, sizing.dim(outermost))
        return is_alike and indices.steps[counted[0]] == rows.size // outermost.size

    def _is_given(self, indices: Value, rows: Factor) -> bool:
        """Indices that are an input mean the same at any length."""
        return origin(indices) in self._structure.arguments and len(rows.leaves()) == 1

    def _unused_ops(self) -> set[Operation]:
        ops = list(self._structure.operands)
        used_before, used, idle = {value for op in ops for value in op.operands}, set[Value](), set()
        for op in reversed(ops):
            is_pure = op not in self._structure.opaque and op.results
            if is_pure and op.results[0] in used_before and op.results[0] not in used:
                idle.add(op)
            else:
                used.update(op.operands[:1] if op in self.strided else op.inputs() if op.regions else op.operands)
        return idle

    def follow(self, op: Operation) -> None:
        """Pin each dim whose old size this op may be using on positions."""
        structure, counting = self._structure, self.counting
        if op.name in ("tosa.argmax", "tosa.argmin", "tosa.slice") and self._starts_counting(op):
            counting.update(op.results)
        if not counting and not self.counting_operands:
            return
        counts = [value in counting or (op, index) in self.counting_operands for index, value in enumerate(op.operands)]
        if not any(counts) or not op.results:
            return
        result = op.results[0]
        if op not in self._accounted:
            others = [
                value for value, count in zip(op.operands, counts) if not count and value not in structure.dependent
            ]
            numbers = set().union(*[numbers_behind(self._module, value) for value in others]) | _limits(op)
            for number in numbers if op.name not in _ENDS else ():
                reason = f"it uses {number:g} on positions, which may have been computed from that size"
                self._sizing.pin(op, reason, self.sizes_like([number], op.operands[0].type.element))
        is_data = result in structure.dependent and result.type.integer_bits is None
        if op.name not in _ENDS and result.type.element != "i1" and not is_data:
            counting.add(result)

    def _starts_counting(self, op: Operation) -> bool:
        if op.name != "tosa.slice":
            return self._sizing.moves(self._structure.along(op))
        result = op.results[0]
        is_table = result not in self._structure.dependent and result.type.integer_bits is not None
        is_count = is_table or scan_at(self._structure, op) is not None
        return is_count and any(map(self._sizing.moves, self._structure.axes[result]))

    @cached_property
    def _lengths(self) -> dict[int, list[Factor]]:
        """The changing leaves and inputs' axes, by their old sizes."""
        inputs = [axis for value in self._structure.arguments for axis in self._structure.axes[value]]
        found: dict[int, list[Factor]] = {}
        for factor in [*self._sizing.moved - self._padded_to_shift(), *filter(self._sizing.moves, inputs)]:
            found.setdefault(factor.size, []).append(factor)
        return found

    def _padded_to_shift(self) -> set[Factor]:
        """The lengths between a pad and the crop that undoes it, which no source computes with."""
        structure, found = self._structure, set[Factor]()
        for op, axis, _ in structure.derivations:
            if op.name == "tosa.pad" and {user.name for user in structure.users[op.results[0]]} == {"tosa.slice"}:
                found.update(structure.axes[op.results[0]][axis].leaves())
        return found

    def sizes_like(self, numbers: Iterable[float], element: str = "f32") -> list[Factor]:
        """The changing factors whose old size one of these numbers may have been computed from."""
        alike = [size for size in self._lengths if any(may_come_from(number, [size], element) for number in numbers)]
        return leaves_of(factor for size in alike for factor in self._lengths[size])


def _limits(op: Operation) -> set[float]:
    texts = [op.form.attributes[name] for name in ("min_val", "max_val")] if op.name == "tosa.clamp" else []
    return {float(match[0]) for text in texts if (match := re.match(_NUMBER, text))}
