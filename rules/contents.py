"""Follows the contents of small integer tensors through TOSA's ops, since exporters compute sizes in them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from math import prod

from tosashape.ir.errors import TooComplex
from tosashape.ir.limits import MAX_FOLLOWED
from tosashape.ir.symbolic.dims import Dim, maximum, minimum
from tosashape.rules import integers
from tosashape.rules.op import Dims, Entries, Op, as_values

_Position = tuple[int, ...]
_Table = dict[_Position, "Dim | None"]

_BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}
_LARGEST_FACTOR = 2**16  # what smaller ones make of a size is taken to fit 32 bits
_ENTRYWISE: dict[str, Callable[..., Dim | None]] = {
    "tosa.add": operator.add,
    "tosa.sub": integers.difference,
    "tosa.mul": operator.mul,
    "tosa.intdiv": lambda left, right: (
        integers.truncated_quotient(left, right) if isinstance(right, int) and right else None
    ),
    "tosa.maximum": integers.larger,
    "tosa.minimum": integers.smaller,
    "tosa.abs": lambda value: maximum(value, -value),
    "tosa.cast": lambda value: value,
    "tosa.equal": integers.same,
    "tosa.greater": integers.more,
    "tosa.greater_equal": integers.no_less,
    "tosa.logical_not": lambda value: 1 - value,
    "tosa.logical_and": minimum,
    "tosa.logical_or": maximum,
    "tosa.logical_xor": integers.either,
    "tosa.select": integers.choose,
}


def entrywise(op: Op, count: int, shape: Dims) -> Entries | None:
    """What the op makes of its first `count` operands, which broadcast to `shape`."""
    types = op.form.operand_types[:count] + op.form.result_types
    if op.form.name not in _ENTRYWISE or not all(type.element in _BITS for type in types) or not _is_plain(op):
        return None
    compute, bits = _ENTRYWISE[op.form.name], _BITS[types[-1].element]
    if op.form.name == "tosa.cast" and bits == 1:
        compute = partial(integers.different, right=0)
    columns = [_broadcast(op, index, shape) for index in range(count)]
    try:
        results = [_held(compute(*values), bits) for values in zip(*columns)]
    except TooComplex:
        return None
    return tuple(results) if results and None not in results else None


def sliced(op: Op, starts: Dims, sizes: Dims) -> Entries | None:
    table = _table(op, 0)
    return _picked(table, [tuple(map(operator.add, starts, position)) for position in _positions(sizes)])


def concatenated(op: Op, axis: int, shape: Dims) -> Entries | None:
    joined: _Table = {}
    offset = 0
    for index in range(op.operand_count):
        if not (table := _table(op, index)):
            return None
        joined |= {(*at[:axis], at[axis] + offset, *at[axis + 1 :]): entry for at, entry in table.items()}
        offset += max(table)[axis] + 1
    return _picked(joined, _positions(shape))


def _is_plain(op: Op) -> bool:
    """Whether it neither shifts its product nor reads its operand as unsigned."""
    if (shift := op.operand_index("shift")) is not None:
        return op.known_entries(shift) == (0,)
    return not (op.attributes.flag("shift") or op.attributes.flag("input_unsigned"))


def _held(value: Dim | None, bits: int) -> Dim | None:
    """As the result's type holds it. None if that cannot be told."""
    if isinstance(value, int):
        return integers.wrap(value, bits)
    if value is None or bits == 1:
        return value
    return value if bits >= 32 and integers.is_ordinary(value, _LARGEST_FACTOR) else None


def _positions(shape: Dims) -> list[_Position]:
    """In the order of a flat list. There are none in a shape that is open or too large to follow."""
    sizes = [size for size in shape if isinstance(size, int) and size > 0]
    return list(product(*map(range, sizes))) if len(sizes) == len(shape) and prod(sizes) <= MAX_FOLLOWED else []


def _table(op: Op, index: int) -> _Table:
    entries = op.known_entries(index)
    return dict(zip(_positions(op.operand(index)), entries)) if entries else {}


def _picked(table: _Table, positions: Sequence[_Position]) -> Entries | None:
    is_inside = positions and all(position in table for position in positions)
    return tuple([table[position] for position in positions]) if is_inside else None


def _broadcast(op: Op, index: int, shape: Dims) -> Dims:
    """Empty if the operand's contents are not known."""
    own = op.operand(index)
    aligned = [position[len(shape) - len(own) :] for position in _positions(shape)]
    positions = [tuple([0 if size == 1 else at for size, at in zip(own, position)]) for position in aligned]
    return as_values(_picked(_table(op, index), positions) or ())
