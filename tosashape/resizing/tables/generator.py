"""What every family of tables is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.elements import Array, is_floating
from tosashape.resizing.question import Odds

SINGLE = 2.0**-23  # frameworks compute tables in f32, whatever they store them in
_HALF_STEPS = {"float16": 2.0**-11, "bfloat16": 2.0**-8}


class Block(NamedTuple):
    """A table, or its part for one piece of a concatenation."""

    array: Array
    positions: tuple[int, ...]  # the axes that may change
    cache: int = 0  # the length of a cache that the positions may follow
    rows: int = 0  # of the table that it indexes, if it does


class Generator(NamedTuple):
    name: str
    text: str
    odds: Odds
    axes: Collection[int]  # those that it can change
    make: Callable[[Sequence[int], int], Array]  # from the new sizes, and how much the cache has grown
    is_certain: bool = False  # no ordinary source gives this table and means anything else


def rounding(lines: Array) -> Array:
    """How far the element type may have moved the entries of each column. Narrow integers may be quantised."""
    if not is_floating(lines.dtype):
        return np.full(lines.shape[1:], 0.5 if lines.itemsize <= 2 else 1e-6)
    largest = np.abs(lines.astype(float)).max(0)
    tiniest = 2.0**-25 if lines.dtype.name == "float16" else 1e-38
    return np.asarray(largest * _HALF_STEPS.get(lines.dtype.name, SINGLE / 2) + tiniest)


def lines_along(array: Array, axis: int) -> Array:
    """One column for each place on the other axes."""
    return np.moveaxis(array, axis, 0).reshape(array.shape[axis], -1)


def changes_along(array: Array, axis: int) -> Array:
    """The indices whose slice differs from the one before."""
    lines = lines_along(array, axis)
    return np.flatnonzero((lines[1:] != lines[:-1]).any(1)) + 1
