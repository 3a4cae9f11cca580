"""Pools over a whole map, and the two ways in which exporters write a pool without that op."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.idioms.means import is_near, scalar
from tosashape.idioms.windows import Axis
from tosashape.ir.program import Module, Operation, producer
from tosashape.rewrites.building.sites import Users


def is_whole(axis: Axis) -> bool:
    """One window covers it all. That is a global pool, or a kernel that was chosen to fit."""
    return axis.extent == axis.size and axis.before == 0


def is_lowered_pool(module: Module, op: Operation, users: Users) -> bool:
    """Whether this is one of the two sums that torch-mlir makes of a whole pool. A mean sums the height first."""
    axis = op.form.attributes.integer("axis") if op.name == "tosa.reduce_sum" else None
    if axis not in (2, 3) or len(op.results[0].type.dims or ()) != 4:
        return False
    later = users[op.results[0]]
    first, second = (op, later[0] if later else None) if axis == 3 else (producer(op.operands[0], op.name), op)
    if not (first and second and second.name == "tosa.reduce_sum" and first.operands[0].type.is_static):
        return False
    if [each.form.attributes.integer("axis") for each in (first, second)] != [3, 2]:
        return False
    *_, height, width = first.operands[0].type.sizes
    scales = [scalar(module, user.operands[1]) or 0 for user in users[second.results[0]] if user.name == "tosa.mul"]
    return any(is_near(scale * height * width, 1, op.results[0].type.element) for scale in scales)


def adaptive_cells(length: int, count: int) -> Sequence[tuple[int, int]]:
    """The start and the size of each window of a pool down to `count` cells, as PyTorch places them."""
    return [(at * length // count, -(-(at + 1) * length // count) - at * length // count) for at in range(count)]
