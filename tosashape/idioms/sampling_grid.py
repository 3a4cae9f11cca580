"""Where TensorFlow Lite's resizes sample an axis, in the terms of `tosa.resize`."""

from __future__ import annotations

from math import floor, gcd
from struct import pack, unpack
from typing import NamedTuple


class SamplingGrid(NamedTuple):
    """Element `i` of the result lies at `(i*d + offset) / n` in the input."""

    n: int
    d: int
    offset: int
    border: int


class Sampler(NamedTuple):
    is_nearest: bool
    aligns_corners: bool
    has_half_pixels: bool

    def grid(self, old: int, new: int) -> SamplingGrid:
        d, n = self._step(old, new)
        # In halves of 1/n. TOSA rounds to the nearest element, where TFLite floors unless it aligns the corners.
        is_moved_back = not self.aligns_corners if self.is_nearest else self.has_half_pixels
        offset = d * self.has_half_pixels - n * is_moved_back if old > 1 else 0
        common = gcd(2 * n, 2 * d, offset)
        n, d, offset = 2 * n // common, 2 * d // common, offset // common
        return SamplingGrid(n, d, offset, border=(new - 1) * d + offset - (old - 1) * n)

    def _step(self, old: int, new: int) -> tuple[int, int]:
        """From one sample to the next, as a fraction."""
        return (old - 1, new - 1) if self.aligns_corners and min(old, new) > 1 else (old, new)

    def picks_alike(self, old: int, new: int) -> bool:
        """TFLite finds the nearest element in f32, which at a tie may fall on the other side than TOSA's integers."""
        (n, d, offset, _), (above, below) = self.grid(old, new), self._step(old, new)
        step = _as_f32(above / below)
        for index in range(new):
            place = _as_f32((index + self.has_half_pixels / 2) * step) + self.aligns_corners / 2
            if min(floor(place), old - 1) != min((2 * (index * d + offset) + n) // (2 * n), old - 1):
                return False
        return True


def _as_f32(number: float) -> float:
    rounded: float = unpack("f", pack("f", number))[0]
    return rounded
