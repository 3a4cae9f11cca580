"""Ops on data that comes with a tensor of scales, one for each block of its last axis."""

from __future__ import annotations

from tosashape.rules.common import BLOCKS, block_size, require_scale, scale_shape
from tosashape.rules.indexing import ROWS, gather_rows
from tosashape.rules.layout import RESHAPE, new_shape
from tosashape.rules.op import Dims, Op, Outcomes
from tosashape.rules.registry import rule


def _with_scales(op: Op, result: Dims, has_scales: bool) -> Outcomes:
    block_size(op, has_scales)
    if not has_scales:
        return [result]
    require_scale(op, 1, op.operand(0))
    return [result, scale_shape(op, result)]


@rule("tosa.cast_to_block_scaled", operands="input", requires={key: BLOCKS[key] for key in ("block_size", "blocks")})
def cast_to_block_scaled(op: Op) -> Outcomes:
    op.expect_results(2)
    scales = op.result_rank(1) if op.known_rank(0) is None else None
    shape = op.operand(0, rank=op.shared_rank([0]) if scales is None else scales)
    return [shape, scale_shape(op, shape)]


@rule("tosa.cast_from_block_scaled", operands="data scale", requires=BLOCKS)
def cast_from_block_scaled(op: Op) -> Dims:
    shape = op.operand(0, rank=op.shared_rank([0, 1]))
    require_scale(op, 1, shape)
    return shape


@rule("tosa.reshape_block_scaled", operands="data scale? shape", requires=BLOCKS | RESHAPE)
def reshape_block_scaled(op: Op) -> Outcomes:
    has_scales = op.operand_index("scale") is not None
    if has_scales and (rank := op.known_rank(1)) is not None:
        op.operand(0, rank)
    return _with_scales(op, new_shape(op), has_scales)


@rule("tosa.row_gather_block_scaled", operands="data scale? indices row_count", requires=BLOCKS | ROWS)
def row_gather_block_scaled(op: Op) -> Outcomes:
    has_scales = op.operand_index("scale") is not None
    return _with_scales(op, gather_rows(op, indices=1 + has_scales), has_scales)
