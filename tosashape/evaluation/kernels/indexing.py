"""Ops that read or write rows by index."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.evaluation.step import Step, kernel, require, require_within


def _rows(values: Array, indices: Array) -> tuple[Array, Array]:
    require_within("an index", indices, 0, values.shape[1] - 1)
    return np.arange(len(values))[:, None], indices


@kernel("tosa.gather")
def gather(step: Step, values: Array, indices: Array) -> Array:
    return values[_rows(values, indices)]


@kernel("tosa.row_gather")
def row_gather(step: Step, values: Array, indices: Array, row_count: Array) -> Array:
    runs = indices[..., None] + np.arange(row_count.item())
    return values[_rows(values, runs.reshape(len(values), -1))]


@kernel("tosa.scatter")
def scatter(step: Step, values: Array, indices: Array, updates: Array) -> Array:
    require(np.diff(np.sort(indices)).all(), "it writes a row twice")
    result = values.copy()
    result[_rows(values, indices)] = updates
    return result
