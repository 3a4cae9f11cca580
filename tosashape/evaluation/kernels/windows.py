"""The windows that a convolution or a pool slides over its input."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tosashape.evaluation.elements import Array, DType

Place = tuple[slice, slice]  # some samples, and some of their rows


class Window(NamedTuple):
    """Each has an entry for each spatial axis."""

    kernel: Sequence[int]
    stride: Sequence[int]
    before: Sequence[int]  # the padding; how much follows is up to the result's size
    dilation: Sequence[int]

    def bands(
        self, x: Array, shape: tuple[int, ...], rows: int, dtype: DType, zero_point: Array | int = 0, fill: float = 0
    ) -> Iterator[tuple[Place, Array]]:
        """Parts of a result of this shape, each of about so many rows, with their windows.

        The windows are a view with the axes: samples, the result's own, the kernel's, and channels.
        """
        samples, height = shape[:2]
        count = max(rows // height, 1)
        for sample in range(0, samples, count):
            for row in range(0, height, rows):
                sizes = (min(rows, height - row), *shape[2:-1])
                starts = (row * self.stride[0] - self.before[0], *[-amount for amount in self.before[1:]])
                band = self._padded(x[sample : sample + count], starts, sizes, dtype, zero_point, fill)
                steps = [
                    size * factor
                    for factors in (self.stride, self.dilation)
                    for size, factor in zip(band.strides[1:-1], factors)
                ]
                layout = (len(band), *sizes, *self.kernel, x.shape[-1]), (band.strides[0], *steps, band.strides[-1])
                yield (slice(sample, sample + count), slice(row, row + rows)), as_strided(band, *layout)

    def _padded(
        self, x: Array, starts: Sequence[int], sizes: Sequence[int], dtype: DType, zero_point: Array | int, fill: float
    ) -> Array:
        """What the windows of so many results cover, from these places on, less the zero point."""
        axes = zip(sizes, self.stride, self.kernel, self.dilation)
        spans = [(size - 1) * stride + (taps - 1) * gap + 1 for size, stride, taps, gap in axes]
        inside = x[:, *[slice(max(start, 0), max(start + span, 0)) for start, span in zip(starts, spans)]]
        if list(inside.shape[1:-1]) == spans and x.dtype == dtype and not zero_point and inside.flags.c_contiguous:
            return inside
        band = np.full((len(x), *spans, x.shape[-1]), fill, dtype)
        box = [slice(max(-start, 0), max(-start, 0) + size) for start, size in zip(starts, inside.shape[1:-1])]
        if zero_point:
            np.subtract(inside, zero_point, out=band[:, *box], dtype=dtype)
        else:
            band[:, *box] = inside
        return band

    def taps(self, windows: Array) -> Iterator[tuple[tuple[int, ...], Array]]:
        """Each place in the kernel, with the elements that it meets."""
        return ((place, windows[..., *place, :]) for place in np.ndindex(*self.kernel))


def rows_within(elements: int, shape: tuple[int, ...], depth: int) -> int:
    """How many rows of a result take that many elements, at `depth` for each place."""
    return max(elements // (prod(shape[2:-1]) * depth), 1)
