"""Resampling an image, one axis after the other."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.evaluation.step import Step, kernel


@kernel("tosa.resize")
def resize(step: Step, x: Array, scale: Array, offset: Array, border: Array) -> Array:
    """Interpolated integers stay scaled by both numerators."""
    is_bilinear = step.attributes.word("mode") == "BILINEAR"
    for axis in (2, 1):
        numerator, denominator = scale[2 * axis - 2 : 2 * axis]
        below, share = np.divmod(np.arange(step.shape[axis]) * denominator + offset[axis - 1], numerator)
        if not is_bilinear:
            x = x.take(below + (2 * share >= numerator), axis, mode="clip")
            continue
        weights = np.stack([numerator - share, share]).reshape(2, -1, *[1] * (3 - axis))
        weights = (weights / numerator).astype(x.dtype) if x.dtype.kind == "f" else weights.astype(step.dtype)
        blend = x.take(below, axis, mode="clip") * weights[0]
        blend += x.take(below + 1, axis, mode="clip") * weights[1]
        x = blend
    return x
