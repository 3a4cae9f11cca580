"""Ops that multiply integers by a fixed-point scale."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array, as_unsigned
from tosashape.evaluation.step import Step, kernel, require, require_within

_PIECE = 1 << 15  # elements that are held in 64 bits at a time, so that they stay in the cache


def rounded_shift(x: Array, shift: Array | int) -> Array:
    """A half rounds up. Nothing is added before the shift, so nothing overflows."""
    return np.asarray((x >> shift) + ((x >> np.maximum(shift - 1, 0)) & (np.asarray(shift) > 0)))


def apply_scale(x: Array, multiplier: Array, shift: Array, rounds_twice: bool = False) -> Array:
    """All three are int64."""
    product = x * multiplier
    rounding = 1 << (shift - 1)
    if rounds_twice and (extra := (shift > 31) << 30).any():
        product -= (x >> 63) & (2 * extra)
        rounding = rounding + extra
    product += rounding
    product >>= shift
    return np.asarray(product)


def _scaled_as_floats(x: Array, multiplier: Array, shift: Array, zero_point: Array) -> Array:
    """TOSA leaves the last bits of an inexact rescale open. These are those of Arm's reference model."""
    scale = np.ldexp(multiplier.astype(np.float32), -shift.astype(np.int32))
    return np.asarray(np.rint(x.astype(np.float32) * scale + zero_point.astype(np.float32)), np.float64)


def _checked(multiplier: Array, shift: Array) -> tuple[Array, Array]:
    require_within("a multiplier", multiplier, 0, 2**31 - 1)
    require_within("a shift", shift, 2, 62)
    return multiplier.astype(np.int64), shift.astype(np.int64)


@kernel("tosa.apply_scale")
def scale(step: Step, x: Array, multiplier: Array, shift: Array) -> Array:
    return apply_scale(x.astype(np.int64), *_checked(multiplier, shift), step.has_case("rounding_mode", "DOUBLE_ROUND"))


@kernel("tosa.rescale")
def rescale(step: Step, x: Array, multiplier: Array, shift: Array, input_zp: Array, output_zp: Array) -> Array:
    require(x.dtype.kind in "iu" and step.dtype.kind in "iu", "it takes and gives integers")
    multiplier, shift = _checked(multiplier, shift)
    rounds_twice, is_inexact = (step.has_case("rounding_mode", case) for case in ("DOUBLE_ROUND", "INEXACT_ROUND"))
    rows, result = x.reshape(-1, len(shift)), np.empty((x.size // len(shift), len(shift)), step.dtype)
    if step.attributes.flag("input_unsigned") or x.dtype.kind == "u":
        rows, input_zp = as_unsigned(rows), as_unsigned(input_zp)
    if step.attributes.flag("output_unsigned") or step.dtype.kind == "u":
        result, output_zp = as_unsigned(result), as_unsigned(output_zp)
    limits, count = np.iinfo(result.dtype), max(_PIECE // len(shift), 1)
    for start in range(0, len(rows), count):
        piece = np.subtract(rows[start : start + count], input_zp, dtype=np.int64)
        if is_inexact:
            piece = _scaled_as_floats(piece, multiplier, shift, output_zp)
        else:
            piece = apply_scale(piece, multiplier, shift, rounds_twice)
            piece += output_zp.item()
        result[start : start + count] = np.clip(piece, limits.min, limits.max, out=piece)
    return result.view(step.dtype).reshape(x.shape)
