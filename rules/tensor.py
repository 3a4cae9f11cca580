"""Ops of the tensor dialect. Outside TOSA a dim may be 0."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.limits import MAX_FOLLOWED
from tosashape.ir.symbolic.conditions import all_of, any_of, at_least, between, equal, same_product
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.ir.types import DeclaredDims
from tosashape.rules.common import AXIS, require_axis
from tosashape.rules.layout import CONCAT, joined
from tosashape.rules.mixed_lists import (
    as_sizes,
    declared_dims,
    filled,
    known_scalar,
    reassociation,
    scalar,
    segment_sizes,
    static_list,
)
from tosashape.rules.op import UNRANKED, Blocked, Detail, Dims, Entries, Known, Op, as_values
from tosashape.rules.registry import rule

INDEX = {"index": "an index must lie inside the tensor"}
SLICE = {"bounds": "the slice must lie inside the tensor"}
GROUPS = {"group": "a group of dims must hold as many elements as the dim that it stands for"}


@rule("tensor.empty", "tensor.generate", retypes=False)
def empty(op: Op) -> Dims:
    return as_sizes(op, filled(op, declared_dims(op), count()))


@rule("tensor.splat", operands="value sizes*", retypes=False)
def splat(op: Op) -> Known:
    shape = as_sizes(op, filled(op, declared_dims(op), count(1)))
    length, value = product(shape), op.known_entries(0)
    return Known(shape, value * length if value and isinstance(length, int) and length <= MAX_FOLLOWED else None)


@rule("tensor.bitcast", operands="source", retypes=False)
def bitcast(op: Op) -> Dims:
    return op.ranked()


@rule("tensor.rank", operands="source")
def rank(op: Op) -> Known:
    return Known((), (len(op.operand(0)),))


@rule("tensor.dim", operands="source index", requires=AXIS)
def dim(op: Op) -> Known:
    shape, axis = op.operand(0), scalar(op, 1)
    require_axis(op, axis, len(shape))
    if not isinstance(axis, int):
        raise Blocked("the axis is not constant")
    return Known((), (shape[axis],))


@rule("tensor.from_elements")
def from_elements(op: Op) -> Known:
    shape = tuple([size for size in declared_dims(op) if size is not None])
    if product(shape) != op.operand_count:
        raise BadAttribute(f"expected {product(shape)} elements, found {op.operand_count}")
    if op.operand_count > MAX_FOLLOWED or not any(map(op.known_entries, range(op.operand_count))):
        return Known(shape, None)
    return Known(shape, tuple([op.operand_entries(index, 1)[0] for index in range(op.operand_count)]))


def _position(op: Op, shape: Dims, first: int) -> int | None:
    """Where the indices from this operand on point in the flat contents, if that is one number."""
    position: Dim | None = 0
    for operand, size in enumerate(shape, first):
        if (index := known_scalar(op, operand)) is None:
            op.require("index", at_least(size, 1), ("a dim is {}", size))
            position = None
        else:
            op.require("index", between(0, index, size - 1), ("index {} in a dim of {}", index, size))
            position = None if position is None else position * size + index
    return position if isinstance(position, int) else None


@rule("tensor.extract", operands="source indices*", requires=INDEX)
def extract(op: Op) -> Known:
    position, entries = _position(op, op.operand(0, rank=op.operand_count - 1), 1), op.known_entries(0)
    return Known((), None if position is None or entries is None else entries[position : position + 1] or None)


@rule("tensor.insert", operands="value destination indices*", requires=INDEX, retypes=False)
def insert(op: Op) -> Known:
    shape = op.operand(1, rank=op.operand_count - 2)
    position, value, entries = _position(op, shape, 2), op.known_entries(0), op.known_entries(1)
    if position is None or value is None or entries is None:
        return Known(shape, None)
    return Known(shape, entries[:position] + value + entries[position + 1 :])


@rule(
    "tensor.reshape",
    operands="source shape",
    requires={"count": "the source and the result must have as many elements"},
    retypes=False,
)
def reshape(op: Op) -> Known:
    shape = as_sizes(op, as_values(op.operand_entries(1, op.result_rank())))
    if op.known_rank(0) is None:
        raise Blocked(UNRANKED, shape)
    op.require("count", same_product(op.operand(0), shape))
    return Known(shape, op.known_entries(0))


@rule("tensor.collapse_shape", operands="source", requires=GROUPS, retypes=False)
def collapse_shape(op: Op) -> Known:
    groups = reassociation(op.form)
    shape = op.operand(0, rank=groups[-1].stop if groups else None)
    if not groups:
        op.require_same("group", shape, [1] * len(shape))
    return Known(tuple([product(shape[group]) for group in groups]), op.known_entries(0))


@rule("tensor.expand_shape", operands="source sizes*", requires=GROUPS, retypes=False)
def expand_shape(op: Op) -> Known:
    groups = reassociation(op.form)
    source = op.operand(0, rank=len(groups))
    declared = declared_dims(op)
    if "static_output_shape" in op.attributes:
        listed = static_list(op.form, "static_output_shape", len(declared))
        # Where the list and the type give two numbers, LLVM goes by the type.
        static = tuple([number if None in (number, size) else size for number, size in zip(listed, declared)])
        shape = as_sizes(op, filled(op, static, count(1)))
    else:
        parts = [_old_expansion(op, size, declared[group]) for size, group in zip(source, groups)]
        shape = tuple([size for part in parts for size in part]) if groups else (1,) * len(declared)
    if groups and groups[-1].stop != len(shape):
        raise BadAttribute(f"the groups must cover all {len(shape)} dims of the result")
    for size, group in zip(source, groups):
        op.require("group", same_product([size], shape[group]))
    return Known(shape, op.known_entries(0))


def _old_expansion(op: Op, size: Dim, group: DeclaredDims) -> list[Dim]:
    """Before LLVM 19 the result type alone told the sizes, and a group had at most one `?`."""
    static = product([each for each in group if each is not None])
    if group.count(None) == 1 and static != 0:
        return [op.divide("group", size, static) if each is None else each for each in group]
    return [op.unknown("the op does not say how the dim splits") if each is None else each for each in group]


@rule("tensor.concat", operands="first others*", requires=CONCAT)
def concat(op: Op) -> Known:
    shape = joined(op, "dim")
    parts = [part for part in map(op.known_entries, range(op.operand_count)) if part is not None]
    is_small = len(parts) == op.operand_count and sum(map(len, parts)) <= MAX_FOLLOWED
    followed = is_small and op.attributes.integer("dim") == 0
    return Known(shape, sum(parts, ()) if followed else None)


@rule("tensor.pad", operands="source amounts*", retypes=False)
def pad(op: Op) -> Dims:
    operands = count(1)
    lows = filled(op, static_list(op.form, "static_low"), operands)
    highs = filled(op, static_list(op.form, "static_high", len(lows)), operands)
    return as_sizes(op, [size + (low + high) for size, low, high in zip(op.operand(0, len(lows)), lows, highs)])


def _followed(op: Op, static: DeclaredDims, operands: Iterator[int]) -> list[Dim | None]:
    """Offsets and strides, which decide no shape. One that only a run can tell is None."""
    return [known_scalar(op, next(operands)) if number is None else number for number in static]


def _slice(op: Op, whole: int) -> tuple[Dims, Entries | None]:
    """The dims of a slice of operand `whole`, and its contents."""
    static_sizes, operands = static_list(op.form, "static_sizes"), count(whole + 1)
    shape = op.operand(whole, rank=len(static_sizes))
    segment_sizes(op.form, whole + 4)  # write-back counts on them
    offsets = _followed(op, static_list(op.form, "static_offsets", len(shape)), operands)
    sizes = as_sizes(op, filled(op, static_sizes, operands))
    strides = _followed(op, static_list(op.form, "static_strides", len(shape)), operands)
    for length, offset, size, stride in zip(shape, offsets, sizes, strides):
        reach = 0 if stride is None else (size - 1) * stride
        if offset is None:
            inside = between(1 - length, reach, length - 1)
            detail: Detail = "it spans {} in a dim of {}", reach + 1, length
        else:
            inside = all_of([between(0, end, length - 1) for end in (offset, offset + reach)])
            detail = "it runs from index {} to {} in a dim of {}", offset, offset + reach, length
        op.require("bounds", any_of([inside, size == 0 if isinstance(size, int) else equal(size, 0)]), detail)
    entries = op.known_entries(whole)
    match entries, offsets, sizes, strides:
        case tuple(), [int(offset)], [int(size)], [int(stride)] if entries and stride > 0:
            return sizes, entries[offset::stride][:size]
    return sizes, None


def _without_unit_dims(op: Op, sizes: Dims, declared: DeclaredDims | None) -> Dims:
    """A slice of lower rank leaves out sizes that are written as 1."""
    if declared is None:
        raise BadAttribute("a slice must have a rank")
    kept: list[Dim] = []
    spare = len(sizes) - len(declared)
    for size, written in zip(sizes, static_list(op.form, "static_sizes")):
        if spare > 0 and written == 1 and declared[len(kept) : len(kept) + 1] != (1,):
            spare -= 1
        else:
            kept.append(size)
    return tuple(kept)


@rule("tensor.extract_slice", operands="source places*", requires=SLICE, retypes=False)
def extract_slice(op: Op) -> Known:
    sizes, entries = _slice(op, 0)
    return Known(_without_unit_dims(op, sizes, declared_dims(op)), entries)


@rule(
    "tensor.insert_slice",
    operands="source destination places*",
    requires=SLICE | {"source": "the source must have the slice's sizes"},
    retypes=False,
)
def insert_slice(op: Op) -> Dims:
    sizes = _without_unit_dims(op, _slice(op, 1)[0], op.form.operand_types[0].dims)
    op.require_same("source", op.operand(0, rank=len(sizes)), sizes)
    return op.operand(1)
