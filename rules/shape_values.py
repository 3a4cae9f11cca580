"""Constants, and the ops that compute with shapes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from math import prod

from tosashape.ir.dialect import values_attribute
from tosashape.ir.limits import MAX_FOLLOWED
from tosashape.ir.symbolic import dims
from tosashape.ir.symbolic.conditions import Equal, OneOf, any_of, equal
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules.common import AXIS, axis_of
from tosashape.rules.op import Known, Op, Outcomes, as_entries
from tosashape.rules.registry import rule

_ARITHMETIC: dict[str, Callable[[Dim, Dim], Dim]] = {
    "tosa.add_shape": operator.add,
    "tosa.sub_shape": operator.sub,
    "tosa.mul_shape": operator.mul,
    "tosa.max_shape": dims.maximum,
    "tosa.min_shape": dims.minimum,
}
_DIVISIONS = {"tosa.div_floor_shape": dims.floordiv, "tosa.div_ceil_shape": dims.ceildiv, "tosa.mod_shape": dims.mod}
_LOGARITHMS = {"tosa.log2_floor_shape": dims.log2_floor, "tosa.log2_ceil_shape": dims.log2_ceil}


def _shape(entries: Sequence[Dim | None]) -> Known:
    return Known((len(entries),), tuple(entries))


def _pairs(op: Op) -> list[tuple[Dim, Dim]]:
    left = op.values("input1")
    return list(zip(left, op.values("input2", len(left))))


def constant_entries(op: Op) -> Known | None:
    """Those of a small integer tensor."""
    op.expect_results(1)
    type = op.form.result_types[0]
    if not (bits := type.integer_bits) or not type.is_static or (count := prod(type.sizes)) > MAX_FOLLOWED:
        return None
    values = op.attributes.elements(values_attribute(op.form), count, bits, signed=not type.element.startswith("u"))
    return Known(type.sizes, as_entries(values) if values and len(values) == count else None)


@rule("tosa.const", operands="")
def const(op: Op) -> Known | None:
    return constant_entries(op)


@rule("tosa.const_shape", operands="")
def const_shape(op: Op) -> Known:
    op.expect_results(1)
    name = values_attribute(op.form)
    return _shape(as_entries(op.attributes.dense_list(name, op.attributes.element_count(name))))


@rule("tosa.dim", operands="input", requires=AXIS)
def dim(op: Op) -> Known:
    shape = op.operand(0)
    return _shape([shape[axis_of(op, len(shape))]])


@rule("tosa.concat_shape", operands="first others*", requires={"empty": "no input may be empty"})
def concat_shape(op: Op) -> Known:
    parts = [op.operand_entries(index) for index in range(op.operand_count)]
    op.require("empty", all(parts), ("one has {} entries", 0))
    op.limit("tensor_list", [op.operand_count])
    return _shape([entry for part in parts for entry in part])


@rule("tosa.slice_shape", operands="input start size", requires={"bounds": "the slice must lie inside the shape"})
def slice_shape(op: Op) -> Known:
    entries = op.entries("input")
    length = op.result_length()
    (start,), (size,) = op.values("start", 1), op.values("size", 1)
    op.require_range("bounds", "size", [size], 1, len(entries))
    op.require_range("bounds", "start", [start], 0, len(entries) - size)
    if not isinstance(size, int):
        op.require("length", equal(size, length))
    (first,) = op.numbers("start")
    return _shape(entries[first : first + (size if isinstance(size, int) else length)])


@rule(*_ARITHMETIC, operands="input1 input2")
def arithmetic(op: Op) -> Known:
    return _shape([_ARITHMETIC[op.form.name](left, right) for left, right in _pairs(op)])


@rule(
    *_DIVISIONS,
    operands="input1 input2",
    requires={"dividend": "what is divided must not be negative", "divisor": "a divisor must be at least 1"},
)
def division(op: Op) -> Known:
    pairs = _pairs(op)
    for left, right in pairs:
        op.require_range("dividend", "dividend", [left], 0)
        op.require_range("divisor", "divisor", [right], 1)
    return _shape([_DIVISIONS[op.form.name](left, right) for left, right in pairs])


@rule(*_LOGARITHMS, operands="input", requires={"argument": "a logarithm needs an argument of at least 1"})
def logarithm(op: Op) -> Known:
    values = op.values("input")
    op.require_range("argument", "argument", values, 1)
    return _shape([_LOGARITHMS[op.form.name](value) for value in values])


@rule("tosa.exp2_shape", operands="input", requires={"exponent": "an exponent must lie between 0 and 62"})
def exp2_shape(op: Op) -> Known:
    values = op.values("input")
    op.require_range("exponent", "exponent", values, 0, 62)
    op.limit("log2_size", [value + 1 for value in values])
    return _shape([dims.exp2(value) for value in values])


@rule(
    "tosa.assert_equal_shape",
    operands="input1 input2",
    requires={"equal": "the shapes must be equal, but for a 1 on either side if allow_broadcast"},
)
def assert_equal_shape(op: Op) -> Outcomes:
    for left, right in _pairs(op):
        if op.attributes.flag("allow_broadcast"):
            op.require("equal", any_of([OneOf(left, 1, right), Equal(right, 1)]))
        else:
            op.require("equal", equal(left, right))
    return []
