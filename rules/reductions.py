"""Ops that reduce one axis."""

from __future__ import annotations

from tosashape.rules.common import AXIS, axis_of, is_old_scalar
from tosashape.rules.op import Dims, Op
from tosashape.rules.registry import rule, tosa


@rule(*tosa("reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum"), operands="input", requires=AXIS)
def reduce(op: Op) -> Dims:
    shape = op.ranked()
    if is_old_scalar(op, shape):
        return ()
    axis = axis_of(op, len(shape))
    return (*shape[:axis], 1, *shape[axis + 1 :])


@rule(*tosa("argmax argmin"), operands="input", requires=AXIS)
def arg_extreme(op: Op) -> Dims:
    shape = op.operand(0, rank=op.shared_rank([0], result_offset=-1))
    axis = axis_of(op, len(shape))
    return shape[:axis] + shape[axis + 1 :]
