"""How NumPy holds each element type, and what a quantised one stands for."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tosashape.ir.constants import storage
from tosashape.ir.errors import Error, shorten
from tosashape.ir.types import Type

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]

_NATIVE = {"i1": "bool", "index": "int64", "f16": "float16", "f32": "float32", "f64": "float64"} | {
    f"{sign}i{bits}": f"{'u' * (sign == 'u')}int{held}"
    for sign in ("", "s", "u")
    for bits, held in ((4, 8), (8, 8), (16, 16), (32, 32), (48, 64), (64, 64))
}
_IN_ML_DTYPES = {
    "bf16": "bfloat16",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E5M2": "float8_e5m2",
}
_UNIFORM = re.compile(
    r"!quant\.uniform<[^:<]*+(?:<[^>]*+>)?\s*+:\s*+\w++\s*+(?::\s*+([0-9]++)\s*+)?,\s*+\{?([^{}]*?)\}?\s*+>"
)
_STORED_RANGE = re.compile(r"!quant\.uniform<[^:<]*+<\s*+(-?[0-9]{1,20})\s*+:\s*+(-?[0-9]{1,20})\s*+>")


class CannotCompute(Error):
    """An op, a constant or a type that has no value here. Whoever knows the op adds the place."""


@cache
def dtype_of(element: str) -> DType:
    """A quantised type is held as its storage, and an i4 or an i48 in the next wider integer."""
    stored = storage(element)
    if stored in _NATIVE:
        return np.dtype(_NATIVE[stored])
    if stored not in _IN_ML_DTYPES:
        raise CannotCompute(f"elements of type {shorten(element)} are not supported")
    try:
        import ml_dtypes
    except ModuleNotFoundError:
        raise CannotCompute(f"computing in {stored} takes the ml_dtypes package: pip install ml_dtypes") from None
    scalar: type[np.generic] = getattr(ml_dtypes, _IN_ML_DTYPES[stored])
    return np.dtype(scalar)


def is_floating(dtype: DType) -> bool:
    """NumPy's own test does not know the types of ml_dtypes."""
    return "float" in dtype.name


def widened(array: Array) -> Array:
    """Floats of fewer than 32 bits become float32, which holds them exactly."""
    return array.astype(np.float32) if array.itemsize < 4 and array.dtype.kind in "fV" else array


def as_unsigned(array: Array) -> Array:
    """The same bits."""
    return array.view(f"u{array.itemsize}") if array.dtype.kind == "i" else array


def integer_range(type: Type) -> tuple[int, int]:
    """The least and the greatest element."""
    count = 1 << type.storage_bits
    low = -count // 2 if dtype_of(type.element).kind == "i" else 0
    return low, low + count - 1


class Quantisation(NamedTuple):
    """Both broadcast against the tensor."""

    scale: Array
    zero_point: Array

    def real(self, stored: Array) -> Array:
        return np.asarray((stored - self.zero_point) * self.scale)

    def stored(self, real: Array, type: Type) -> Array:
        steps = np.rint(real / self.scale) + self.zero_point
        narrowed = _STORED_RANGE.match(type.element)  # as in `i8<-127:127>`
        low, high = map(int, narrowed.groups()) if narrowed else integer_range(type)
        return np.asarray(np.clip(steps, low, high), dtype_of(type.element))


def quantisation_of(type: Type, rank: int) -> Quantisation | None:
    """None unless the elements are `!quant.uniform`, for the whole tensor or along one axis."""
    match = _UNIFORM.fullmatch(type.element)
    if match is None or int(match[1] or -1) >= rank:
        return None
    pairs = [pair.partition(":") for pair in match[2].split(",")]
    shape = [-1 if axis == int(match[1] or -1) else 1 for axis in range(rank)]
    try:
        scales, zero_points = np.array([(float(scale), int(zero or 0)) for scale, _, zero in pairs]).T
        return Quantisation(scales.reshape(shape), zero_points.reshape(shape))
    except ValueError:
        return None
