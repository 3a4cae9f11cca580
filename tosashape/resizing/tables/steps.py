"""The sines and cosines of one position, as an exporter folds them into a decode step, and those of another."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import tau

import numpy as np

from tosashape.evaluation.constants import array_of, dense_of
from tosashape.evaluation.elements import Array
from tosashape.ir.constants import Dense
from tosashape.resizing.tables.generator import SINGLE, rounding
from tosashape.resizing.tables.waves import layouts
from tosashape.resizing.writer import Unwritable

_MOST_DOUBT = 2e-3  # radians, unless the type is coarser than that
_MOST_MISSED = 0.05  # radians, by which most angles may differ from what the slower ones foretell


def turning(row: Dense, partners: Sequence[Dense], position: int) -> Callable[[int], Dense] | None:
    """The row at any position. Each channel's angle takes its other half too, which is in the row or in a partner."""
    stored = array_of(row)
    values, noise = stored.astype(float).ravel(), float(rounding(stored.reshape(-1, 1))[0])
    with np.errstate(all="ignore"):
        for others in _halves(values, partners):
            radius = np.hypot(values, others)
            blur = 2 * noise / radius[0] + SINGLE * position
            if np.ptp(radius) <= 4 * noise + 4 * SINGLE and (found := _angles(values, others, position, blur)):
                break
        else:
            return None
    angles, is_cosine, amplitudes = found

    def at(new: int) -> Dense:
        if blur * new / position > max(_MOST_DOUBT, 8 * noise):
            raise Unwritable(f"the sines of position {position} do not tell those of {new} closely enough")
        turned = angles * new / position
        return dense_of((amplitudes * np.where(is_cosine, np.cos(turned), np.sin(turned))).reshape(row.sizes), row.type)

    return at


def _halves(values: Array, partners: Sequence[Dense]) -> Iterator[Array]:
    yield from (array_of(each).astype(float).ravel() for each in partners)
    if len(values) % 2 == 0:
        yield np.roll(values, len(values) // 2)
        yield values.reshape(-1, 2)[:, ::-1].ravel()


def _angles(values: Array, others: Array, position: int, blur: float) -> tuple[Array, Array, Array] | None:
    """Unwrapped from the slowest channel on. They are right if the fastest comes to the position, or a whole part."""
    for layout in [each for each in layouts(len(values)) if each.length > 2]:  # two would fit any number of turns
        own, other = (np.moveaxis(layout.split(each), 1, 0) for each in (values, others))
        for is_slow in True, False:  # whether the slowest has turned by less than an eighth
            is_cosine = (np.abs(own[-1]) > np.abs(other[-1])) == is_slow
            cosines, sines = np.where(is_cosine, own, other), np.where(is_cosine, other, own)
            sign = np.sign(sines[-1])  # RoPE's minus may have been folded in
            angles = np.arctan2(sines * sign, cosines) % tau
            misses = []
            for at in range(layout.length - 2, -1, -1):
                # Before two are known: the ratio that leads from the slowest to the position.
                is_first = at == layout.length - 2
                ratio = (position / angles[-1]) ** (1 / (at + 1)) if is_first else angles[at + 1] / angles[at + 2]
                angles[at] += tau * np.rint((angles[at + 1] * ratio - angles[at]) / tau)
                misses.append(np.abs(angles[at + 1] * ratio - angles[at]).max())
            parts = position / angles[0]
            is_whole = (np.abs(position / np.rint(parts) - angles[0]) <= 2 * blur + 1e-6).all()
            is_series = np.median(misses) < _MOST_MISSED and (np.diff(angles, axis=0) < 0).all()
            if is_whole and is_series and np.ptp(np.rint(parts)) == 0:
                angles[0] = position / np.rint(parts)
                amplitudes = np.hypot(own, other).mean() * np.where(is_cosine, 1, sign)
                arrays = [
                    np.moveaxis(np.broadcast_to(each, own.shape), 0, 1) for each in (angles, is_cosine, amplitudes)
                ]
                return arrays[0].ravel(), arrays[1].ravel(), arrays[2].ravel()
    return None
