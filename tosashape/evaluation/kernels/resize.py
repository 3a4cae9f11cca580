"""Resampling an image: some rows of the result at a time, and one axis after the other."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.evaluation.kernels.windows import rows_within
from tosashape.evaluation.step import Step, kernel

_BAND = 1 << 17  # elements of the result that are made at a time


@kernel("tosa.resize")
def resize(step: Step, x: Array, scale: Array, offset: Array, border: Array) -> Array:
    """Interpolated integers stay scaled by both numerators."""
    N, OH, OW, C = step.shape
    rows, columns = np.arange(OH) * scale[1] + offset[0], np.arange(OW) * scale[3] + offset[1]
    result, count = np.empty(step.shape, step.dtype), rows_within(_BAND, step.shape, N * C)
    for start in range(0, OH, count):
        band = _sampled(step, x, 1, rows[start : start + count], scale[0])
        result[:, start : start + count] = _sampled(step, band, 2, columns, scale[2])
    return result


def _sampled(step: Step, x: Array, axis: int, places: Array, unit: int) -> Array:
    """At these places along one axis, of which `unit` make one element."""
    below, share = np.divmod(places, unit)

    def at(indices: Array) -> Array:
        return x[(slice(None),) * axis + (indices.clip(0, x.shape[axis] - 1),)]

    if step.attributes.word("mode") != "BILINEAR":
        return at(below + (2 * share >= unit))
    weights = np.stack([unit - share, share]).reshape(2, -1, *[1] * (3 - axis))
    weights = (weights / unit).astype(x.dtype) if x.dtype.kind == "f" else weights.astype(step.dtype)
    return np.asarray(at(below) * weights[0] + at(below + 1) * weights[1])
