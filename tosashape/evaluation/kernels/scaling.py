"""Ops that multiply integers by a fixed-point scale."""

from __future__ import annotations

from math import gcd

import numpy as np

from tosashape.evaluation.elements import Array, as_unsigned
from tosashape.evaluation.step import Step, kernel, require, require_within

_PIECE = 1 << 15  # elements that are held in 64 bits at a time, so that they stay in the cache
_ROW = 1 << 12


def rounded_shift(x: Array, shift: Array | int) -> Array:
    """A half rounds up. Nothing is added before the shift, so nothing overflows."""
    return np.asarray((x >> shift) + ((x >> np.maximum(shift - 1, 0)) & (np.asarray(shift) > 0)))


class Scale:
    """A multiplier and a shift, both int64, with what rounding needs worked out once."""

    def __init__(self, multiplier: Array, shift: Array, rounds_twice: bool = False) -> None:
        self._multiplier, self._shift = multiplier, shift
        away = (shift > 31) * (rounds_twice << 30)  # from zero, before the rounding that the shift does
        self._rounding = (1 << (shift - 1)) + away
        self._if_negative, self._needs_signs = 2 * away, away.any()

    def apply(self, x: Array) -> Array:
        """`x` is int64, and is overwritten."""
        signs = x >> 63 if self._needs_signs else None
        x *= self._multiplier
        x += self._rounding
        if signs is not None:
            signs &= self._if_negative
            x -= signs
        x >>= self._shift
        return x


def _scaled_as_floats(x: Array, multiplier: Array, shift: Array, zero_point: Array) -> Array:
    """TOSA leaves the last bits of an inexact rescale open. These are those of Arm's reference model."""
    scale = np.ldexp(multiplier.astype(np.float32), -shift.astype(np.int32))
    return np.asarray(np.rint(x.astype(np.float32) * scale + zero_point.astype(np.float32)), np.float64)


def _checked(multiplier: Array, shift: Array) -> tuple[Array, Array]:
    require_within("a multiplier", multiplier, 0, 2**31 - 1)
    require_within("a shift", shift, 2, 62)
    return multiplier.astype(np.int64), shift.astype(np.int64)


@kernel("tosa.apply_scale")
def apply_scale(step: Step, x: Array, multiplier: Array, shift: Array) -> Array:
    rounds_twice = step.attributes.word("rounding_mode") == "DOUBLE_ROUND"
    return Scale(*_checked(multiplier, shift), rounds_twice).apply(x.astype(np.int64))


@kernel("tosa.rescale")
def rescale(step: Step, x: Array, multiplier: Array, shift: Array, input_zp: Array, output_zp: Array) -> Array:
    require(x.dtype.kind in "iu" and step.dtype.kind in "iu", "it takes and gives integers")
    # NumPy is quick along a long last axis, so the channels' numbers are repeated over several rows.
    repeats = gcd(x.size // len(shift), 2 ** (_ROW // len(shift)).bit_length()) if len(shift) > 1 else 1
    multiplier, shift = (np.tile(each, repeats) for each in _checked(multiplier, shift))
    scale = Scale(multiplier, shift, step.has_case("rounding_mode", "DOUBLE_ROUND"))
    is_inexact = step.has_case("rounding_mode", "INEXACT_ROUND")
    rows, result = x.reshape(-1, len(shift)), np.empty((x.size // len(shift), len(shift)), step.dtype)
    if step.attributes.flag("input_unsigned") or x.dtype.kind == "u":
        rows, input_zp = as_unsigned(rows), as_unsigned(input_zp)
    if step.attributes.flag("output_unsigned") or step.dtype.kind == "u":
        result, output_zp = as_unsigned(result), as_unsigned(output_zp)
    limits, count = np.iinfo(result.dtype), max(_PIECE // len(shift), 1)
    low, high = np.int64(limits.min), np.int64(limits.max)
    for start in range(0, len(rows), count):
        piece = rows[start : start + count].astype(np.int64)
        if input_zp.item():
            piece -= input_zp.item()
        if is_inexact:
            piece = _scaled_as_floats(piece, multiplier, shift, output_zp)
        else:
            piece = scale.apply(piece)
            piece += output_zp.item()
        result[start : start + count] = piece.clip(low, high, out=piece)
    return result.view(step.dtype).reshape(x.shape)
