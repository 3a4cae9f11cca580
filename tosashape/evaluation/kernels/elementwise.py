"""Ops that work on each element alone, or on the elements that broadcasting pairs."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from tosashape.evaluation.constants import attribute_array
from tosashape.evaluation.elements import Array, as_unsigned, integer_range, widened
from tosashape.evaluation.kernels.scaling import rounded_shift
from tosashape.evaluation.step import Step, kernel, require, require_within

_ERF_GRID, _ERF_END = 4096, 4  # points per unit, up to where a float32's erf is 1


@cache
def _erf_table() -> tuple[Array, Array]:
    points = np.arange(_ERF_GRID * _ERF_END + 1) / _ERF_GRID
    slopes = 2 / math.sqrt(math.pi) * np.exp(-points * points)
    return np.array(list(map(math.erf, points)), np.float32), slopes.astype(np.float32)


def erf(x: Array) -> Array:
    """NumPy has none. For float32, two Taylor terms around the nearest point of a table leave about one ulp."""
    if x.dtype != np.float32:
        return np.asarray(np.frompyfunc(math.erf, 1, 1)(x), np.float64)
    values, slopes = _erf_table()
    size = np.minimum(np.abs(x), _ERF_END)
    steps = np.rint(size * _ERF_GRID)
    index, point = steps.astype(np.intp), steps / _ERF_GRID
    offset = size - point
    change = slopes.take(index, mode="clip") * offset * (1 - point * offset)
    return np.asarray(np.copysign(values.take(index, mode="clip") + change, x))


def _sigmoid(x: Array) -> Array:
    small = np.exp(-np.abs(x))  # which cannot overflow
    return np.asarray(np.where(x < 0, small, 1) / (1 + small))


def _leading_zeros(x: Array) -> Array:
    bits = as_unsigned(x)
    leading = bits & ~(bits >> 1)  # without neighbouring ones, no rounding to a float can carry
    return np.asarray(8 * x.itemsize - np.frexp(leading.astype(np.float64))[1])


def truncated_quotient(a: Array, b: Array) -> Array:
    require(b.all(), "it divides by 0")
    return np.asarray((a - np.fmod(a, b)) // b)


UNARY: dict[str, Callable[[Array], Array]] = {
    **{name: getattr(np, name) for name in ("abs", "ceil", "cos", "exp", "floor", "log", "sin", "tanh")},
    "bitwise_not": np.invert,
    "logical_not": np.logical_not,
    "reciprocal": np.reciprocal,
    "rsqrt": lambda x: np.reciprocal(np.sqrt(x)),
    "clz": _leading_zeros,
    "erf": erf,
    "sigmoid": _sigmoid,
}
_OF_INTEGERS = ("abs", "bitwise_not", "logical_not", "clz", "ceil", "floor")
_BINARY: dict[str, Callable[[Array, Array], Array]] = {
    **{
        f"{kind}_{name}": getattr(np, f"{kind}_{name}")
        for kind in ("bitwise", "logical")
        for name in ("and", "or", "xor")
    },
    **{name: getattr(np, name) for name in ("add", "equal", "greater", "greater_equal")},
    "sub": np.subtract,
    "pow": np.power,
    "intdiv": truncated_quotient,
}


@kernel(*[f"tosa.{name}" for name in UNARY])
def unary(step: Step, x: Array) -> Array:
    name = step.name.removeprefix("tosa.")
    require(
        x.dtype.kind == "f" or name in _OF_INTEGERS, f"it takes floats, and is given {step.op.operands[0].type.element}"
    )
    return UNARY[name](x)


@kernel(*[f"tosa.{name}" for name in _BINARY])
def binary(step: Step, a: Array, b: Array) -> Array:
    return _BINARY[step.name.removeprefix("tosa.")](a, b)


def greatest(step: Step) -> np.ufunc:
    return np.fmax if step.ignores_nan else np.maximum


def least(step: Step) -> np.ufunc:
    return np.fmin if step.ignores_nan else np.minimum


@kernel("tosa.maximum", "tosa.minimum")
def extreme(step: Step, a: Array, b: Array) -> Array:
    return np.asarray((greatest if step.name == "tosa.maximum" else least)(step)(a, b))


@kernel("tosa.clamp")
def clamp(step: Step, x: Array) -> Array:
    low, high = (widened(attribute_array(step.module, step.op, name)) for name in ("min_val", "max_val"))
    require(low <= high, f"its bounds are {low} and {high}")
    return np.asarray(np.fmin(np.fmax(x, low), high) if step.ignores_nan else np.clip(x, low, high))


@kernel("tosa.mul")
def mul(step: Step, a: Array, b: Array, shift: Array) -> Array:
    if a.dtype.kind == "f":
        require(not shift.any(), "only a product of integers may be shifted")
        return np.asarray(a * b)
    require_within("the shift", shift, 0, 63)
    if not shift.any():
        return np.asarray(np.multiply(a, b, dtype=step.dtype))
    return rounded_shift(np.multiply(a, b, dtype=np.int64), shift.item())


@kernel("tosa.negate")
def negate(step: Step, x: Array, input_zp: Array, output_zp: Array) -> Array:
    if x.dtype.kind == "f":
        return -x
    return np.asarray(np.clip(input_zp.item() + output_zp.item() - x.astype(np.int64), *integer_range(step.type)))


@kernel("tosa.select", "arith.select")
def select(step: Step, condition: Array, on_true: Array, on_false: Array) -> Array:
    return np.where(condition, on_true, on_false)


@kernel("tosa.logical_left_shift", "tosa.logical_right_shift", "tosa.arithmetic_right_shift")
def shift(step: Step, x: Array, amount: Array) -> Array:
    require_within("a shift", amount, 0, 8 * x.itemsize - 1)
    if step.name == "tosa.logical_left_shift":
        return x << amount
    if step.name == "tosa.logical_right_shift":
        return as_unsigned(x) >> as_unsigned(amount)
    return rounded_shift(x, amount) if step.attributes.flag("round") else x >> amount


@kernel("tosa.table")
def table(step: Step, x: Array, entries: Array) -> Array:
    if x.itemsize == 1:
        return np.asarray(np.roll(entries, 128)[as_unsigned(x)])
    index, fraction = np.divmod(x.astype(np.int32) + 2**15, 128)
    wide = entries.astype(np.int32)
    return np.asarray(wide[index] * (128 - fraction) + wide[index + 1] * fraction)
