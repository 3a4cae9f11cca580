"""The indices of a gather as a sum of positions, the way exporters compute them from ranges and strides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tosashape.idioms.means import scalar
from tosashape.ir.constants import is_constant, read_constant
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Module, Operation, Value, producer
from tosashape.resizing.factors import Factor, leaves_of, strides
from tosashape.resizing.grids import Grid
from tosashape.resizing.reach import Reach

_MOST_VISITED = 1000
_MOST_LANES = 8
_Lane = tuple[Factor, int] | None  # one position along the axis on which an index's coordinates are stacked


class Affine(NamedTuple):
    """The sum of each leaf's position times its step, and an offset."""

    steps: dict[Factor, int]
    offset: int | None  # None for one that varies, but not by counting along a changing axis


_OTHER = Affine({}, None)


def wrapping(module: Module, select: Operation) -> Operation | None:
    """The addition, if this is `index + length if 0 > index else index`."""
    test, turn = producer(select.operands[0], "tosa.greater"), producer(select.operands[1], "tosa.add")
    if test and turn and turn.operands[0] is test.operands[1] is select.operands[2]:
        return turn if scalar(module, test.operands[0]) == 0 else None
    return None


class Indices:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._structure, self._module = reach, reach.structure, reach.module
        self.visited: list[Operation] = []  # for the last answer

    def of(self, op: Operation, index: int) -> Affine | None:
        """None if the operand depends on positions along a changing axis in any other way."""
        self.visited = []
        return self._operand(op, index, None)

    def _operand(self, user: Operation, index: int, lane: _Lane) -> Affine | None:
        value, leaves = user.operands[index], leaves_of(self._structure.operands[user][index])
        op = value.owner
        moving = self._reach.changing(leaves)
        if len(set(moving)) < len(moving) or len(self.visited) > _MOST_VISITED:
            return None
        if is_constant(value):
            found = self._constant(value, leaves, lane)
        else:
            found = self._computed(op, lane) if isinstance(op, Operation) and op not in self._structure.opaque else None
        return found or (_OTHER if value in self._structure.dependent or not moving else None)

    def _constant(self, value: Value, leaves: Sequence[Factor], lane: _Lane) -> Affine | None:
        contents = read_constant(self._module, value)
        if contents is None or contents.type.integer_bits is None:
            return None
        grid = Grid.of(contents, leaves).without_repeats()
        varying = grid.varying()
        if not varying:
            return Affine({}, int(contents.first()))
        if lane and varying == lane[0].leaves():
            return Affine({}, int(grid.contents.numbers()[lane[1]]))
        if progression := grid.progression():
            start, step = progression
            return Affine({leaf: step * stride for leaf, stride in strides(varying).items()}, start)
        return None if self._reach.changing(varying) else _OTHER

    def _computed(self, op: Operation, lane: _Lane) -> Affine | None:
        self.visited.append(op)
        if op.name in (*MOVES, "tosa.tile"):
            return self._operand(op, 0, lane) if op.operands[0].type.integer_bits else None
        match op.name:
            case "tosa.select" if wrapping(self._module, op):
                index = self._operand(op, 2, lane)
                is_never_negative = index and min([index.offset or 0, *index.steps.values()]) >= 0
                return index if is_never_negative else None
            case "tosa.argmax" | "tosa.argmin":
                leaves = self._structure.along(op).leaves()
                return Affine({leaves[0]: 1}, None) if len(leaves) == 1 else None
            case "tosa.add":
                return _sum([self._operand(op, index, lane) for index in (0, 1)])
            case "tosa.mul" if scalar(self._module, op.operands[-1]) == 0:
                return _product(self._operand(op, 0, lane), self._operand(op, 1, lane))
            case "tosa.reduce_sum" if lane is None:
                axis = self._structure.along(op)
                if axis.size <= _MOST_LANES and not self._reach.may_change(axis):
                    return _sum([self._operand(op, 0, (axis, at)) for at in range(axis.size)])
            case "tosa.concat" if lane and len(op.operands) == lane[0].size:
                if self._structure.axes[op.results[0]][op.form.attributes.integer("axis")].leaves() == lane[0].leaves():
                    return self._operand(op, lane[1], None)
        return None


def _sum(terms: Sequence[Affine | None]) -> Affine | None:
    steps: dict[Factor, int] = {}
    offset: int | None = 0
    for term in terms:
        if term is None:
            return None
        steps.update({leaf: steps.get(leaf, 0) + step for leaf, step in term.steps.items()})
        offset = None if offset is None or term.offset is None else offset + term.offset
    return Affine(steps, offset)


def _product(one: Affine | None, other: Affine | None) -> Affine | None:
    if one is None or other is None:
        return None
    one, other = (one, other) if other.offset is not None and not other.steps else (other, one)
    if other.offset is None or other.steps:
        return None
    scale = other.offset
    return Affine({leaf: step * scale for leaf, step in one.steps.items() if scale}, one.offset and one.offset * scale)
