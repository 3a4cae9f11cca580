"""Ops whose result has their operand's shape, or the shape that their operands broadcast to."""

from __future__ import annotations

from tosashape.ir.symbolic.conditions import equal
from tosashape.rules.common import (
    AXIS,
    SAME,
    SINGLE,
    aligned_operands,
    axis_of,
    broadcast_shapes,
    is_old_scalar,
    require_single,
    same_shape,
)
from tosashape.rules.op import Dims, Known, Op
from tosashape.rules.registry import rule, tosa

BROADCAST = {"broadcast": "along each axis, the operands' dims must be equal or 1"}
_TABLE_SIZES = {8: 256, 16: 513}


def _broadcast(op: Op, count: int) -> Dims | Known:
    if op.spec.equal_ranks:
        rank = op.shared_rank(range(count))
        shapes = [op.operand(index, rank) for index in range(count)]
    else:
        shapes = aligned_operands(op, count)
    return _with_contents(op, count, broadcast_shapes(op, "broadcast", shapes))


def _with_contents(op: Op, count: int, shape: Dims) -> Dims | Known:
    if not all(map(op.known_entries, range(count))):
        return shape
    from tosashape.rules.contents import entrywise

    return Known(shape, entrywise(op, count, shape))


@rule(
    *tosa("abs bitwise_not ceil clz cos exp floor log logical_not reciprocal rsqrt sin clamp erf sigmoid tanh cast"),
    operands="input",
)
def unary(op: Op) -> Dims | Known:
    return _with_contents(op, 1, op.ranked())


@rule("tosa.identity", operands="input")
def identity(op: Op) -> Known:
    return Known(op.ranked(), op.known_entries(0))


@rule("tosa.negate", operands="input input_zp? output_zp?", requires=SINGLE)
def negate(op: Op) -> Dims:
    require_single(op, "input_zp", "output_zp")
    return op.ranked()


@rule("tosa.reverse", operands="input", requires=AXIS)
def reverse(op: Op) -> Dims:
    shape = op.ranked()
    if not is_old_scalar(op, shape):
        axis_of(op, len(shape))
    return shape


@rule("tosa.table", operands="input table", requires={"table": "a table's size follows from the input's type"})
def table(op: Op) -> Dims:
    (size,) = op.operand(1, rank=1)
    type = op.form.operand_types[0]
    bits = type.storage_bits if type.element.startswith("!quant") else type.integer_bits
    if needed := _TABLE_SIZES.get(bits or 0):
        op.require("table", equal(size, needed), (f"the table has {{}} entries and i{bits} needs {{}}", size, needed))
    return op.ranked()


@rule(
    "tosa.rescale",
    operands="input multiplier? shift? input_zp? output_zp?",
    requires=SINGLE | {"channels": "multiplier and shift have one entry for each channel if per_channel, else one"},
)
def rescale(op: Op) -> Dims:
    require_single(op, "input_zp", "output_zp")
    shape = op.ranked()
    per_channel = op.attributes.flag("per_channel")
    op.require("rank", len(shape) >= per_channel, ("a rescale per channel of a tensor of rank {}", 0))
    for name in ("multiplier", "shift"):
        index = op.operand_index(name)
        (count,) = (len(op.entries(name)),) if index is None else op.operand(index, rank=1)
        needed = shape[-1] if per_channel else 1
        op.require("channels", equal(count, needed), (f"the {name} has {{}} entries, not {{}}", count, needed))
    return shape


@rule("tosa.apply_scale", operands="value multiplier shift", requires=SAME)
def apply_scale(op: Op) -> Dims:
    return same_shape(op)


@rule(
    *tosa("add sub intdiv pow maximum minimum arithmetic_right_shift equal greater greater_equal"),
    *tosa("bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor"),
    *tosa("logical_left_shift logical_right_shift"),
    operands="input1 input2",
    requires=BROADCAST,
)
def binary(op: Op) -> Dims | Known:
    return _broadcast(op, 2)


@rule("tosa.mul", operands="input1 input2 shift?", requires=BROADCAST | SINGLE)
def mul(op: Op) -> Dims | Known:
    require_single(op, "shift")
    return _broadcast(op, 2)


@rule("tosa.select", operands="condition on_true on_false", requires=BROADCAST)
def select(op: Op) -> Dims | Known:
    return _broadcast(op, 3)
