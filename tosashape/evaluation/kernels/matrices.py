"""Matrix products and Fourier transforms."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array, DType
from tosashape.evaluation.step import Step, kernel

_CONVERTED = 1 << 18  # elements of a weight that are widened at a time
_LEAST_CHANNELS = 32  # that keep BLAS busy


def accumulator(a: Array, a_zp: Array, b: Array, b_zp: Array, count: int) -> DType:
    """The type in which to sum `count` products. BLAS has no integers, so they go as floats where that is exact."""
    if a.dtype.kind == "f" or b.dtype.kind == "f":
        return np.result_type(a, b)
    largest = count * _reach(a, a_zp) * _reach(b, b_zp)
    return np.dtype(np.float32 if largest <= 2**24 else np.float64 if largest <= 2**53 else np.int64)


def _reach(x: Array, zero_point: Array) -> int:
    """Also no less than an element or the zero point, which must be exact too."""
    low, high, zero = int(x.min()), int(x.max()), int(zero_point.item())
    return max(high - zero, zero - low, abs(low), abs(high), abs(zero), 1)


def centred(x: Array, zero_point: Array, dtype: DType) -> Array:
    if zero_point.any():
        return np.asarray(np.subtract(x, zero_point.reshape(()), dtype=dtype))
    return x.astype(dtype, copy=False)


def channel_groups(weight: Array, channels: int, dtype: DType) -> list[slice]:
    """Of a result. A weight that must be widened is taken in parts, since it would grow up to eight times."""
    count = channels if weight.dtype == dtype else max(_CONVERTED * channels // weight.size, _LEAST_CHANNELS)
    return [slice(start, start + count) for start in range(0, channels, count)]


def as_result(sums: Array, step: Step) -> Array:
    """A sum of integers becomes one again. Where it overflows the result it wraps, as an integer would."""
    return sums.astype(np.int64) if step.dtype.kind in "iu" and sums.dtype == np.float64 else sums


def _for_blas(x: Array) -> Array:
    """NumPy falls back on a plain loop for matrices that are neither rows nor columns in memory."""
    return x if x.itemsize in x.strides[-2:] and min(x.strides[-2:]) > 0 else np.ascontiguousarray(x)


@kernel("tosa.matmul", "tosa.matmul_t")
def matmul(step: Step, a: Array, b: Array, a_zp: Array, b_zp: Array) -> Array:
    dtype = accumulator(a, a_zp, b, b_zp, a.shape[-1])
    a, b = _for_blas(centred(a, a_zp, dtype)), b.swapaxes(-1, -2) if step.name == "tosa.matmul_t" else b
    parts = [
        as_result(a @ _for_blas(centred(b[..., group], b_zp, dtype)), step).astype(step.dtype, copy=False)
        for group in channel_groups(b, b.shape[-1], dtype)
    ]
    return np.concatenate(parts, -1) if parts[1:] else parts[0]


@kernel("tosa.fft2d")
def fft2d(step: Step, real: Array, imaginary: Array) -> list[Array]:
    """Neither direction is scaled."""
    signal = real.astype(np.complex128)
    signal.imag = imaginary
    spectrum = np.fft.ifft2(signal, norm="forward") if step.attributes.flag("inverse") else np.fft.fft2(signal)
    return [spectrum.real, spectrum.imag]


@kernel("tosa.rfft2d")
def rfft2d(step: Step, x: Array) -> list[Array]:
    spectrum = np.fft.rfft2(x.astype(np.float64))
    return [spectrum.real, spectrum.imag]
