"""T5's relative positions: near distances have a bucket each, and far ones share them on a logarithmic scale."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.resizing.question import Odds, unless
from tosashape.resizing.tables.generator import changes_along
from tosashape.resizing.writer import Unwritable

Side = Callable[[Array], Array]  # the entries at these distances from the diagonal, all 1 or more
_COUNTS = (16, 32, 8, 64, 160)  # of buckets on one side
_REACHES = (128, 32, 64, 256, 512, 800, 1024)  # the distance from which all share the last


def bucketings(before: Array, after: Array, rows: int) -> Iterator[tuple[str, str, Odds, tuple[Side, Side]]]:
    """From the entries at each distance on either side. They are the buckets' numbers if they index `rows`."""
    for count, reach in product(_COUNTS, _REACHES):
        if reach > count and (rows in (count, 2 * count) or (not rows and len(before) > count // 2 + 2)):
            early, late = (_side(entries, count, reach, bool(rows)) for entries in (before, after))
            if early and late and max(len(changes_along(entries, 0)) for entries in (before, after)) > 1:
                text = f"buckets of distances as in T5, {count} on a side, the last from {reach} on"
                yield f"extend:buckets{count}to{reach}", text, unless(reach == 128), (early, late)


def _buckets(distances: Array, count: int, reach: int) -> Array:
    exact = count // 2
    # In f32, as the sources have it, since some distances fall right on an edge.
    scaled = np.log(np.maximum(distances, 1).astype("f4") / exact) / np.float32(np.log(reach / exact)) * (count - exact)
    return np.where(distances < exact, distances, np.minimum(exact + scaled.astype(int), count - 1))


def _side(entries: Array, count: int, reach: int, is_index: bool) -> Side | None:
    lines = entries[1:]
    if not len(lines):
        return None
    if not len(edges := changes_along(lines, 0)):  # a decoder sees nothing there
        return lambda at: lines[np.zeros(len(at), int)]
    old = _buckets(np.arange(1, len(entries)), count, reach)
    if is_index:
        first = lines[:1] - 1
        is_same = np.array_equal(lines, old[:, None] + first)
        return (lambda at: _buckets(at, count, reach)[:, None] + first) if is_same else None

    def looked_up(at: Array) -> Array:
        wanted = _buckets(at, count, reach)
        if wanted.max() > old[-1]:
            raise Unwritable("the file does not hold the bias of the farther buckets: give the table as file:T.npy")
        return lines[np.searchsorted(old, wanted)]

    return looked_up if np.array_equal(edges, changes_along(old, 0)) else None
