"""How a Keras loop stores a step's output: `concat(rows[:i], row, rows[i + 1:])`. TOSA has no such slices."""

from __future__ import annotations

from typing import NamedTuple

from tosashape.ir.constants import Dense, read_constant
from tosashape.ir.program import Module, Operation, Value, producer
from tosashape.ir.types import Type
from tosashape.rewrites.tflite.lowering import CannotLower, Lowering, known_sizes

_MOST_ROWS = 2**20


class Store(NamedTuple):
    rows: Value
    row: Value
    place: Value


def store_at(module: Module, op: Operation) -> Store | None:
    if op.name != "tosa.concat" or len(op.operands) != 3 or op.form.attributes.integer("axis"):
        return None
    head, tail = (producer(op.operands[at], "tfl.slice") for at in (0, 2))
    if not (head and tail and len(head.operands) == len(tail.operands) == 3 and head.operands[0] is tail.operands[0]):
        return None
    (rows, start, size), (_, next_start, rest), row = head.operands, tail.operands, op.operands[1]
    index, following = _first_entry(module, size, -1), _first_entry(module, next_start, 0)
    step = following and producer(following, "tosa.add")
    if not (index and step and step.operands[0] is index and _is_all(module, step.operands[1], 1)):
        return None
    is_one_row = (row.type.dims or ())[:1] == (1,) and len(row.type.sizes) == len(rows.type.sizes)
    return Store(rows, row, index) if is_one_row and _is_all(module, start, 0) and _is_all(module, rest, -1) else None


def store(at: Lowering) -> Value:
    new, found = at.new, store_at(at.new.patch.module, at.op)
    assert found
    count, *others = known_sizes(found.rows.type)
    if known_sizes(found.row.type)[1:] != others or not 0 < count <= _MOST_ROWS:
        raise CannotLower(f"it must store one whole row, of at most {_MOST_ROWS}")
    column = (count, *[1] * len(others))
    numbers = new.constant(Dense.of(Type("tensor", column, found.place.type.element), range(count)))
    is_chosen = new.op(
        "tosa.equal", [numbers, new.reshape(found.place, [1] * len(column))], Type("tensor", column, "i1")
    )
    for operand in at.operands[::2]:
        at.release(operand)
    return new.op("tosa.select", [is_chosen, found.row, found.rows], at.type)


def _first_entry(module: Module, entries: Value, others: int) -> Value | None:
    """The number that a list begins with, if all its other entries are `others`."""
    joined = producer(entries, "tosa.concat")
    first = joined and producer(joined.operands[0], "tosa.reshape")
    if joined and first and first.results[0].type.dims == (1,):
        return first.operands[0] if all(_is_all(module, each, others) for each in joined.operands[1:]) else None
    return None


def _is_all(module: Module, value: Value, number: int) -> bool:
    constant = read_constant(module, value)
    return bool(constant and constant.is_splat and constant.first() == number)
