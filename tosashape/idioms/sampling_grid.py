"""Where the frameworks' resizes sample an axis, in the terms of `tosa.resize`."""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction
from math import floor, gcd
from struct import pack, unpack
from typing import NamedTuple

_MOST_PICKS = 512  # that are compared at each end
_KEYS = -0.75


class SamplingGrid(NamedTuple):
    """Element `i` of the result lies at `(i*d + offset) / n` in the input."""

    n: int
    d: int
    offset: int
    border: int

    def reaching(self, old: int, new: int) -> SamplingGrid:
        """With the border that gives `new` samples of `old` elements."""
        return self._replace(border=(new - 1) * self.d + self.offset - (old - 1) * self.n)

    def pick(self, index: int, old: int) -> int:
        """The nearest element."""
        return min(max((2 * (index * self.d + self.offset) + self.n) // (2 * self.n), 0), old - 1)

    @property
    def is_in_range(self) -> bool:
        """Of what `tosa.resize` takes, at level 8K."""
        n, d, offset, border = self
        return n <= min(2048, 256 * d) and d < 16 * n and -n <= offset < 16 * n and -16 * n <= border < n

    def taps(self, old: int, new: int, count: int) -> list[tuple[list[int], list[float]]]:
        """Indices and weights, whose products add up to the samples: 1 for the nearest, 2 for linear, 4 for cubic."""
        if count == 1:
            return [([self.pick(index, old) for index in range(new)], [1.0] * new)]
        places = [divmod(index * self.d + self.offset, self.n) for index in range(new)]
        weight = _linear if count == 2 else _cubic
        return [
            (
                [min(max(whole + tap, 0), old - 1) for whole, _ in places],
                [weight(abs(rest / self.n - tap)) for _, rest in places],
            )
            for tap in range(1 - count // 2, 1 + count // 2)
        ]

    def samples(self, old: int, new: int, is_nearest: bool) -> Hashable:
        """Equal for two grids that compute the same. Picks repeat, so the first and the last say it all."""
        if not is_nearest:
            return Fraction(self.d * (new > 1), self.n), Fraction(self.offset, self.n)
        first, last = range(min(new, _MOST_PICKS)), range(max(new - _MOST_PICKS, _MOST_PICKS), new)
        return tuple([self.pick(index, old) for index in (*first, *last)])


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
        return SamplingGrid(n, d, offset, 0).reaching(old, new)

    def stepping(self, factor: Fraction) -> SamplingGrid:
        """By one over the factor, whatever the lengths."""
        return self.grid(2 * factor.denominator, 2 * factor.numerator)

    def _step(self, old: int, new: int) -> tuple[int, int]:
        """From one sample to the next, as a fraction."""
        return (old - 1, new - 1) if self.aligns_corners and min(old, new) > 1 else (old, new)

    def picks_alike(self, old: int, new: int) -> bool:
        """TFLite finds the nearest element in f32, which at a tie may fall on the other side than TOSA's integers."""
        grid, (above, below) = self.grid(old, new), self._step(old, new)
        step = _as_f32(above / below)
        for index in range(new):
            place = _as_f32((index + self.has_half_pixels / 2) * step) + self.aligns_corners / 2
            if min(floor(place), old - 1) != grid.pick(index, old):
                return False
        return True

    @property
    def text(self) -> str:
        if self.aligns_corners:
            return "with aligned corners"
        if self.has_half_pixels:
            return "between pixel centres" + ", as TensorFlow 2 and PyTorch's nearest-exact" * self.is_nearest
        return "from the first corner, as " + "PyTorch's nearest and " * self.is_nearest + "TensorFlow 1"


SAMPLERS = {
    "centres": Sampler(False, False, True),
    "corner": Sampler(False, False, False),
    "aligned": Sampler(False, True, False),
    "floor": Sampler(True, False, False),
    "exact": Sampler(True, False, True),
    "rounded": Sampler(True, True, False),
}


def _linear(distance: float) -> float:
    return 1 - distance


def _cubic(distance: float) -> float:
    """Keys' kernel, with PyTorch's parameter."""
    if distance <= 1:
        return ((_KEYS + 2) * distance - (_KEYS + 3)) * distance**2 + 1
    return _KEYS * (((distance - 5) * distance + 8) * distance - 4)


def _as_f32(number: float) -> float:
    rounded: float = unpack("f", pack("f", number))[0]
    return rounded
