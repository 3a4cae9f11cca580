"""Ops that reduce one axis."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.evaluation.kernels.elementwise import greatest, least
from tosashape.evaluation.step import Step, kernel

_FOLDS: dict[str, np.ufunc] = {
    "tosa.reduce_all": np.logical_and,
    "tosa.reduce_any": np.logical_or,
    "tosa.reduce_product": np.multiply,
}


@kernel(*_FOLDS, "tosa.reduce_max", "tosa.reduce_min")
def reduce(step: Step, x: Array) -> Array:
    fold = _FOLDS.get(step.name) or (greatest if step.name == "tosa.reduce_max" else least)(step)
    return np.asarray(fold.reduce(x, step.attributes.integer("axis"), keepdims=True))


@kernel("tosa.reduce_sum")
def reduce_sum(step: Step, x: Array) -> Array:
    """Across the rows of an array NumPy adds in order, so a long sum in float32 would drift."""
    wide = np.float64 if x.dtype.kind == "f" else np.int64
    return np.asarray(x.sum(step.attributes.integer("axis"), wide, keepdims=True))


@kernel("tosa.argmax", "tosa.argmin")
def arg_extreme(step: Step, x: Array) -> Array:
    """The first of equals. As in NumPy a NaN wins, unless it is ignored."""
    axis, is_max = step.attributes.integer("axis"), step.name == "tosa.argmax"
    if step.ignores_nan:
        best = (greatest if is_max else least)(step).reduce(x, axis, keepdims=True)
        return np.asarray((x == best).argmax(axis))
    return np.asarray(x.argmax(axis) if is_max else x.argmin(axis))
