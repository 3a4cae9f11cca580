"""Columns that are affine in their index, or a simple function of that: ramps, decays, one over a count."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.resizing.tables.generator import SINGLE

SAMPLE = 32  # rows or columns that are tried first, so that another kind of table is passed over quickly


class Curve(NamedTuple):
    """Gives each column at any position, where the old ones are 0, 1, ..."""

    kind: str
    at: Callable[[Array], Array]
    noise: float  # of the entries that it was fitted to
    degree: int = 1  # that noise grows as this power of the distance from them
    origin: float | None = None  # of sines: the position that the first row stands for, if they show it
    fastest: float = 0  # of sines: the highest frequency


# Each with what makes it affine, and the way back.
_KINDS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "ramp": (np.positive, np.positive),
    "decay": (np.log, np.exp),
    "reciprocal": (np.reciprocal, np.reciprocal),
    "root": (np.square, np.sqrt),
    "inverse root": (lambda values: values**-2, lambda values: values**-0.5),
    "logarithm": (np.exp, np.log),
}


def some_columns(lines: Array) -> Array:
    """Spread over those that move."""
    moving = np.flatnonzero((lines[0] != lines[1 % len(lines)]) | (lines[0] != lines[-1]))
    return moving[:: len(moving) // SAMPLE | 1] if len(moving) else np.zeros(1, int)


def curve_of(lines: Array, rounding: Array) -> Curve | None:
    """Any two entries make a ramp. The other kinds need four."""
    few, start = some_columns(lines), slice(SAMPLE)
    for kind in list(_KINDS)[: len(lines) // 2 if len(lines) < 4 else None]:
        is_likely = all(_fitted(kind, lines[rows, few], rounding[few]) for rows in (start, slice(None)))
        if is_likely and (curve := _fitted(kind, lines, rounding)):
            return curve
    return None


def _fitted(kind: str, lines: Array, rounding: Array) -> Curve | None:
    (straighten, bend), values = _KINDS[kind], lines.astype(float)
    is_flat = (values == values[0]).all(0)
    sign = np.where((values.max(0) <= 0) & (kind != "ramp"), -1, 1)
    straight, index = straighten(sign * values), np.arange(len(values))[:, None]
    weights = np.ones((len(values), 1))
    if kind != "ramp":  # an entry counts by how well it tells the line, and one that has decayed to nothing does not
        steps = (np.abs(straight) + 1) * 1e-6
        weights = np.nan_to_num((bend(straight + steps) - sign * values) / steps, posinf=0, neginf=0) ** 2
        straight = np.nan_to_num(straight, posinf=0, neginf=0)
    weights = weights / weights.sum(0)
    centre, mean = (weights * index).sum(0), (weights * straight).sum(0)
    slope = (weights * (index - centre) * (straight - mean)).sum(0) / (weights * (index - centre) ** 2).sum(0)

    def at(positions: Array) -> Array:
        return np.where(is_flat, values[0], sign * bend(mean + slope * (positions[:, None] - centre)))

    errors = np.where(is_flat, 0, np.abs(at(index[:, 0]) - values)).max(0)
    fits = is_flat | (errors <= 2 * rounding + 2 * SINGLE * np.abs(values).max(0)) & np.isfinite(errors)
    return Curve(kind, at, float(errors.max())) if fits.all() else None
