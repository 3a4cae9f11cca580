"""Tables that follow a formula along each axis. The options differ in where the new positions lie among the old."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from math import pi, prod, sqrt

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.resizing.question import unless
from tosashape.resizing.tables.curves import SAMPLE, Curve, curve_of
from tosashape.resizing.tables.generator import Block, Generator, rounding
from tosashape.resizing.tables.waves import waves_of
from tosashape.resizing.writer import Unwritable

_ROUND = np.array([0, 0.5, 1, pi, 2 * pi])  # what a range is written to begin or end at
_MOST_DOUBT = 1e-3  # of a table's largest entry, unless its type is coarser than that

# How far the range reaches before the first position and after the last, in steps.
_RANGES = {
    "stretch:corners": (0, 0, "the same first and last entry, as linspace(a, b, n)"),
    "stretch:centres": (0.5, 0.5, "the same range, at (i + 0.5) / n"),
    "stretch:starts": (0, 1, "the same range, at i / n"),
    "stretch:ends": (1, 0, "the same range, at (i + 1) / n"),
}
# Which share of the growth comes before the old positions.
_ANCHORS = {
    "extend:start": (0, "the same formula, with the same step from the same start"),
    "extend:end": (1, "the same formula, counted back from the last entry"),
    "extend:centre": (0.5, "the same formula, counted from the middle"),
    "extend:cache": (0, "the same formula, counted on from the cache's length"),
}


def formulas(block: Block) -> Iterator[Generator]:
    curves = {axis: curve for axis in block.positions if (curve := _curve(block, block.array, axis))}
    telling = [axis for axis in curves if block.array.shape[axis] > 2] or curves
    counting = _counting(block, list(curves))
    usual = {name for axis in telling for name in _usual(curves[axis], block.array.shape[axis], block.cache)}
    usual = {"extend:start"} if counting else usual
    for name, (*_, text) in (_ANCHORS | _RANGES).items() if curves or not block.positions else ():
        if block.cache or name != "extend:cache":
            is_certain = bool(counting) and name == "extend:start"
            axes, make = counting if is_certain else list(curves), partial(_made, block, curves, name)
            yield Generator(name, text, unless(name in usual), axes, make, is_certain)


def _positions(name: str, old: int, new: int, growth: int) -> Array:
    index: Array = np.arange(new, dtype=float)
    if name in _ANCHORS:
        return index - float(_ANCHORS[name][0] * (new - old) - growth * (name == "extend:cache"))
    before, after, _ = _RANGES[name]
    return np.asarray((index + before) * (old - 1 + before + after) / max(new - 1 + before + after, 1) - before)


def _order(block: Block, axis: int) -> list[int]:
    """The axis, the other positions, and then the channels."""
    return sorted(range(block.array.ndim), key=lambda at: (at != axis, at not in block.positions))


def _curve(block: Block, array: Array, axis: int) -> Curve | None:
    if array.dtype == bool or array.shape[axis] < 2:
        return None
    moved = array.transpose(_order(block, axis))
    width = prod(moved.shape[len(block.positions) :]) if array.ndim > len(block.positions) else moved[0].shape[-1:]
    lines = moved.reshape(len(moved), -1)
    noise = rounding(lines.astype(block.array.dtype, copy=False))
    return curve_of(lines, noise) or waves_of(lines, noise, int(np.prod(width)), block.cache)


def _counting(block: Block, axes: Sequence[int]) -> list[int]:
    """The axes of a grid of cells: each channel counts along one of them, from the first cell's corner or centre."""
    if not axes or block.cache or block.array.itemsize == 1:
        return []
    values = block.array.astype(float)
    steps = {axis: np.diff(values, axis=axis) for axis in axes}
    units = [axis for axis, step in steps.items() if np.isin(step, (0, 1)).all()]
    first = tuple([slice(1) if axis in units else slice(None) for axis in range(values.ndim)])
    is_grid = np.all(sum(steps[axis][first] for axis in units) == 1) and np.isin(values[first], (-0.5, 0, 0.5, 1)).all()
    return units if is_grid else []


def _usual(curve: Curve, count: int, cache: int) -> Iterator[str]:
    if cache and curve.origin in (None, cache):
        yield "extend:cache"
    if not cache or curve.origin != cache:
        yield "extend:start"
    if curve.kind == "wave":
        turns = curve.fastest * (count - 1) / pi
        by_origin = {1.0: "stretch:ends", 0.5: "stretch:centres"}.get(curve.origin or 0, "stretch:starts")
        yield "stretch:corners" if abs(turns - round(turns)) < 1e-4 else by_origin
        return
    ends = curve.at(np.array([0, count - 1]))
    moving = np.flatnonzero(ends[0] != ends[1])[:SAMPLE]

    def is_round(*positions: float, numbers: Array = _ROUND) -> bool:
        values = np.abs(curve.at(np.array(positions))[:, moving, None])
        return bool(len(moving) and (np.abs(values - numbers) <= 1e-5 + 2 * curve.noise).any(2).all())

    yield from [name for name, (before, after, _) in _RANGES.items() if is_round(-before, count - 1 + after)]
    if not is_round(0):
        yield from ["extend:end"] * is_round(count - 1, numbers=np.array([curve.kind == "decay"]))
        yield from ["extend:centre"] * is_round((count - 1) / 2, numbers=np.zeros(1))


def _made(block: Block, curves: dict[int, Curve], name: str, sizes: Sequence[int], growth: int) -> Array:
    array = block.array
    for axis, first in curves.items():
        old, order = array.shape[axis], _order(block, axis)
        positions = _positions(name, old, sizes[axis], growth)
        if np.array_equal(positions, np.arange(old)):
            continue
        curve = first if array is block.array else _curve(block, array, axis)
        if curve is None:
            raise Unwritable("its formula does not hold along two axes at once: give the table as file:T.npy")
        moved = array.transpose(order)
        made = continued(curve, moved.reshape(old, -1), positions, float(rounding(block.array.reshape(-1, 1))[0]))
        array = made.reshape(-1, *moved.shape[1:]).transpose(np.argsort(order))
    return array


def continued(curve: Curve, lines: Array, positions: Array, coarseness: float) -> Array:
    """The old entries stay as they are. Raises `Unwritable` where they do not tell the new ones closely enough."""
    count, made = len(lines), curve.at(positions)
    is_old = (positions % 1 == 0) & (positions >= 0) & (positions < count)
    made[is_old] = lines[positions[is_old].astype(int)]
    # The error of a least-squares polynomial grows beyond its data as the Legendre polynomial of its degree.
    legendre = np.polynomial.Legendre.basis(curve.degree)
    reach = float(np.abs(positions[~is_old] / (count - 1) * 2 - 1).max(initial=0))
    doubt = curve.noise * sqrt((2 * curve.degree + 1) / count) * legendre(reach) if reach > 1 else 0
    largest = np.abs(made[np.isfinite(made)]).max(initial=0)
    if doubt > max(_MOST_DOUBT * largest, 4 * coarseness):
        raise Unwritable(f"its {count} positions are too few to tell its formula that far: give it as file:T.npy")
    return made
