"""Ops that move elements about."""

from __future__ import annotations

from tosashape.ir.symbolic.conditions import at_least, at_most, multiple_of, same_product
from tosashape.ir.symbolic.dims import Dim, product, shared_total
from tosashape.ir.symbolic.factors import cancel
from tosashape.rules.common import AXIS, SINGLE, axis_of, require_single
from tosashape.rules.op import UNRANKED, Blocked, Dims, Entries, Known, Op
from tosashape.rules.registry import rule

CONCAT = AXIS | {"same": "the inputs must agree on every other axis"}
RESHAPE = {
    "count": "the input and the result must have as many elements",
    "inferred": "at most one entry of the new shape may be -1",
}


def _ranked_by(op: Op, name: str, per_axis: int = 1) -> tuple[Dims, Entries]:
    """The input, and a list with entries for each of its axes. Either can show the rank."""
    rank = op.known_rank(0)
    entries = op.entries(name, None if rank is None else rank * per_axis)
    if rank is None:
        rank = len(entries) // per_axis
        op.entries(name, rank * per_axis)
    op.require("rank", rank > 0 or op.spec.version == "0.80", ("the input has rank {}", 0))
    return op.operand(0, rank), entries


def new_shape(op: Op) -> Dims:
    """What the `shape` operand makes of the first operand, its -1 computed."""
    entries = op.entries("shape")
    given = [entry for entry in entries if entry is not None]
    op.require("inferred", len(entries) - len(given) <= 1, ("{} of them are", len(entries) - len(given)))
    for entry in given:
        op.require("positive", at_least(entry, 1), ("the new shape holds {}", entry))
    if op.known_rank(0) is None:
        raise Blocked(UNRANKED, entries)
    shape = op.operand(0)
    if len(given) == len(entries):
        op.require("count", same_product(shape, given))
        return tuple(given)
    count, divisor = map(product, cancel(shape, given))
    inferred = op.divide("count", count, divisor, ("the -1 stands for {} / {}", count, divisor))
    result = tuple([inferred if entry is None else entry for entry in entries])
    op.settle("shape", result)
    return result


@rule("tosa.reshape", operands="input shape?", requires=RESHAPE)
def reshape(op: Op) -> Known:
    return Known(new_shape(op), op.known_entries(0))


def joined(op: Op, attribute: str) -> Dims:
    """The operands, end to end along the axis that the attribute names."""
    rank = op.shared_rank(range(op.operand_count))
    axis = axis_of(op, rank, attribute)
    first, *others = shapes = [op.operand(index, rank) for index in range(op.operand_count)]
    for other in others:
        op.require_same("same", first[:axis] + first[axis + 1 :], other[:axis] + other[axis + 1 :])
    return (*first[:axis], shared_total(shape[axis] for shape in shapes), *first[axis + 1 :])


@rule("tosa.concat", operands="first others*", requires=CONCAT)
def concat(op: Op) -> Dims | Known:
    op.limit("tensor_list", [op.operand_count])
    shape = joined(op, "axis")
    if not op.known_entries(0):
        return shape
    from tosashape.rules.contents import concatenated

    return Known(shape, concatenated(op, op.axis(), shape))


@rule("tosa.pad", operands="input padding pad_const?", requires=SINGLE | {"amount": "padding must not be negative"})
def pad(op: Op) -> Dims:
    require_single(op, "pad_const")
    shape, entries = _ranked_by(op, "padding", per_axis=2)
    amounts = [op.unknown("a padding of -1 is unknown") if entry is None else entry for entry in entries]
    op.require_range("amount", "padding", amounts, 0)
    op.settle("padding", amounts)
    return tuple([size + (before + after) for size, before, after in zip(shape, amounts[::2], amounts[1::2])])


@rule(
    "tosa.slice",
    operands="input start? size?",
    requires={
        "start": "a slice must not start before its input does",
        "bounds": "a slice must end inside its input",
        "blocks": "a slice of a block-scaled tensor must start where a block does",
    },
)
def slice_(op: Op) -> Dims | Known:
    shape, entries = _ranked_by(op, "size")
    starts = op.values("start", len(shape))
    sizes: list[Dim] = []
    for dim, start, entry in zip(shape, starts, entries):
        sizes.append(size := dim - start if entry is None else entry)
        op.require_range("start", "start", [start], 0)
        op.require("bounds", at_most(start + size, dim), ("start {} + size {} in a dim of {}", start, size, dim))
    if starts and (block := op.form.operand_types[0].block_size) > 1:
        op.require("blocks", multiple_of(starts[-1], block), ("it starts at {}, in blocks of {}", starts[-1], block))
    op.settle("size", sizes)
    if not op.known_entries(0):
        return tuple(sizes)
    from tosashape.rules.contents import sliced

    return Known(tuple(sizes), sliced(op, starts, tuple(sizes)))


@rule("tosa.tile", operands="input multiples?", requires={"multiple": "a multiple must be at least 1"})
def tile(op: Op) -> Dims:
    shape, entries = _ranked_by(op, "multiples")
    multiples = [op.unknown("a multiple of -1 is unknown", low=1) if entry is None else entry for entry in entries]
    op.require_range("multiple", "multiple", multiples, 1)
    op.settle("multiples", multiples)
    return tuple([size * multiple for size, multiple in zip(shape, multiples)])


@rule(
    "tosa.transpose",
    operands="input perms?",
    requires={
        "perms": "perms must name each axis once",
        "blocks": "the last axis of a block-scaled tensor must stay last",
    },
)
def transpose(op: Op) -> Dims:
    shape, _ = _ranked_by(op, "perms")
    perms = op.numbers("perms")
    detail = (f"perms is {list(perms)}",)
    op.require("perms", sorted(perms) == list(range(len(shape))), detail)
    op.require("blocks", op.form.operand_types[0].block_size == 1 or perms[-1:] == (len(shape) - 1,), detail)
    return tuple([shape[axis] for axis in perms])
