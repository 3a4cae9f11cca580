"""IREE's shape dialect. The dims of a `!shapex.ranked_shape` value are those of the shape that it holds."""

from __future__ import annotations

from itertools import count

from tosashape.ir.attributes import BadAttribute
from tosashape.rules.mixed_lists import as_sizes, declared_dims, filled
from tosashape.rules.op import Dims, Known, Op, Outcomes
from tosashape.rules.registry import rule


def _held(op: Op, index: int) -> Dims:
    if op.form.operand_types[index].kind != "ranked_shape":
        raise BadAttribute(f"expected a !shapex.ranked_shape as operand {index}")
    return op.operand(index)


@rule("shapex.get_ranked_shape", operands="operand", retypes=False)
def get_ranked_shape(op: Op) -> Dims:
    return op.operand(0, rank=len(declared_dims(op)))


@rule("shapex.tie_shape", operands="operand shape", requires={"same": "the tensor must have the shape"}, retypes=False)
def tie_shape(op: Op) -> Dims | None:
    shape = _held(op, 1)
    if op.form.operand_types[0].kind != "tensor":
        op.inexact("only the shapes of tensors are followed")
        return None
    op.require_same("same", op.operand(0, rank=len(shape)), shape)
    return shape


@rule("shapex.make_ranked_shape", "shapex.const_ranked_shape", retypes=False)
def make_ranked_shape(op: Op) -> Dims:
    declared = declared_dims(op)
    if declared.count(None) != op.operand_count:
        raise BadAttribute(f"expected {declared.count(None)} operands, one for each '?', found {op.operand_count}")
    return as_sizes(op, filled(op, declared, count()))


@rule("shapex.ranked_dim", operands="shape", requires={"index": "the index must be one of the shape's"}, retypes=False)
def ranked_dim(op: Op) -> Known:
    shape, index = _held(op, 0), op.attributes.integer("index")
    op.require("index", 0 <= index < len(shape), ("index {} in a shape of rank {}", index, len(shape)))
    return Known((), (shape[index],))


@rule("shapex.ranked_dims", operands="shape", retypes=False)
def ranked_dims(op: Op) -> Outcomes:
    return [Known((), (size,)) for size in _held(op, 0)]
