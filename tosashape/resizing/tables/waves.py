"""Columns that are sines of affine angles, perhaps with a bias added: sinusoidal positions, RoPE, windows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.resizing.tables.curves import SAMPLE, Curve
from tosashape.resizing.tables.generator import SINGLE

_ORIGINS = (0, 1, 0.5, 2)  # where sources start to count
_MOST_POLISHED = 3  # of the series that are tried
_SLOW = 2  # radians. A column that turns less than this over the table shows little of its frequency


class Layout(NamedTuple):
    """How a table's channels hold a series of frequencies: in runs of `length`, each entry `repeats` times."""

    length: int
    repeats: int

    def split(self, lines: Array) -> Array:
        return lines.reshape(*lines.shape[:-1], -1, self.length, self.repeats)


def layouts(width: int) -> Iterator[Layout]:
    """Sines and cosines lie in halves or take turns, for each of up to three axes."""
    for runs in (1, 2, 3, 4, 6):
        for repeats in (1, 2):
            if width % (runs * repeats) == 0 and width > runs * repeats:
                yield Layout(width // (runs * repeats), repeats)


def waves_of(lines: Array, rounding: Array, width: int, cache: int) -> Curve | None:
    """Each `width` columns are one vector of channels."""
    few = slice(None, None, lines.shape[1] // SAMPLE | 1)
    is_biased = len(lines) > 4
    if len(lines) < 4 or not _each_alone(lines[:SAMPLE, few].astype(float), rounding[few], is_biased):
        return None
    values = lines.astype(float)
    found = _series(values, rounding, width, cache) or _each_alone(values, rounding, False)
    return found or (_each_alone(values, rounding, True) if is_biased else None)


def _reproduces(curve: Curve, values: Array, rounding: Array, frequencies: Array) -> bool:
    """A framework rounds each angle too, and so by more the further it has turned."""
    angles = frequencies * (len(values) + (curve.origin or 2))
    allowed = 2.5 * rounding + SINGLE * np.abs(values).max() * (2 + 2 * angles)
    return bool((np.abs(curve.at(np.arange(len(values))) - values) <= allowed).all())


def _frequencies(values: Array, is_biased: bool) -> Array:
    """By y[t - h] + y[t + h] = 2 cos(w h) y[t], at the longest lag h that cannot have wrapped."""
    found, lag = np.zeros(values.shape[1]), 1
    while lag == 1 or 4 * lag <= len(values):
        middle, around = values[lag:-lag], values[: -2 * lag] + values[2 * lag :]
        if is_biased:
            middle, around = middle - middle.mean(0), around - around.mean(0)
        cosine = np.nan_to_num((middle * around).sum(0) / (2 * (middle**2).sum(0)), nan=1)
        found = np.where(found * lag < 2, np.arccos(cosine.clip(-1, 1)) / lag, found)
        lag *= 2
    return found


def _least_squares(basis: Array, values: Array) -> Array:
    """For each column on its own. `basis` is by column, row and term."""
    across = basis.transpose(0, 2, 1)
    norms = np.linalg.norm(across, axis=2, keepdims=True) + 1e-300
    across = across / norms
    inverse = np.linalg.pinv(across @ across.transpose(0, 2, 1), rcond=1e-13, hermitian=True)
    return np.asarray(inverse @ (across @ values.T[..., None]) / norms)


def _each_alone(values: Array, rounding: Array, is_biased: bool) -> Curve | None:
    """Any frequency for each column."""
    if not np.isfinite(values).all():
        return None
    count, half = len(values), (len(values) - 1) / 2

    def basis(squares: Array, positions: Array) -> Array:
        """It stays well conditioned as a wave slows down to a polynomial."""
        turn, place = np.sqrt(squares)[:, None], positions / half - 1
        even = [np.ones((len(turn), len(place))), (np.sin(turn * place / 2) / turn) ** 2]
        return np.stack([np.sin(turn * place) / turn, *(even if is_biased else [np.cos(turn * place)])], 2)

    index, squares = np.arange(count), np.maximum((_frequencies(values, is_biased) * half) ** 2, 1e-12)
    for _ in range(3):  # Gauss-Newton, on the squares of the frequencies
        terms, step = basis(squares, index), 1e-6 * (1 + np.sqrt(squares))
        slope = (basis(squares + step, index) - terms) @ _least_squares(terms, values) / step[:, None, None]
        change = _least_squares(np.concatenate([terms, slope], 2), values)[:, -1, 0]
        squares = np.maximum(squares + change.clip(-1 - np.sqrt(squares), 1 + np.sqrt(squares)), 1e-12)
    weights, frequencies = _least_squares(basis(squares, index), values), np.sqrt(squares) / half
    is_flat = np.ptp(values, axis=0) <= 4 * rounding
    degree = 2 + is_biased if (is_flat | (frequencies * count < _SLOW)).any() else 1

    def at(positions: Array) -> Array:
        return np.where(is_flat, values.mean(0), (basis(squares, positions) @ weights)[..., 0].T)

    curve = Curve("wave", at, float(rounding.max()), degree, None, float((frequencies * ~is_flat).max()))
    return curve if _reproduces(curve, values, rounding, frequencies * ~is_flat) else None


class _Series(NamedTuple):
    """Frequencies that fall by one ratio, as nearly all sources have them. The fast ones then tell the slow ones."""

    layout: Layout
    origin: float
    logs: Array  # of the first frequency and of the last

    @property
    def frequencies(self) -> Array:
        return np.asarray(np.exp(np.linspace(self.logs[0], self.logs[1], self.layout.length)))

    def fitted(self, values: Array, noise: Array) -> Callable[[Array], Array]:
        """A run has one amplitude and phase, and each column its own bias."""
        frequencies, split = self.frequencies, self.layout.split

        def basis(positions: Array) -> Array:
            angles = (positions[:, None] + self.origin) * frequencies
            return np.stack([np.sin(angles), np.cos(angles)], 2)

        terms, bias, weights = basis(np.arange(len(values))), values.mean(0), split(noise**-2)
        mean = terms.mean(0)
        terms = terms - mean
        gram = np.einsum("gkr,kab->grab", weights, np.einsum("tka,tkb->kab", terms, terms))
        sums = np.einsum("gkr,gkra->gra", weights, np.einsum("tgkr,tka->gkra", split(values - bias), terms))
        amplitudes = (np.linalg.pinv(gram, hermitian=True) @ sums[..., None])[..., 0]
        return lambda at: np.einsum("tka,gra->tgkr", basis(at) - mean, amplitudes).reshape(len(at), -1) + bias

    def errors(self, values: Array, noise: Array) -> Array:
        return np.asarray((self.fitted(values, noise)(np.arange(len(values))) - values) / noise).ravel()

    def polished(self, values: Array, noise: Array, steps: int) -> _Series:
        """By Gauss-Newton."""
        series = self
        for _ in range(steps):
            errors = series.errors(values, noise)
            nudged = [series._replace(logs=series.logs + 1e-7 * unit).errors(values, noise) for unit in np.eye(2)]
            change = np.linalg.lstsq((np.stack(nudged, 1) - errors[:, None]) / 1e-7, -errors, rcond=None)[0]
            series = series._replace(logs=series.logs + change.clip(-0.5, 0.5))
        return series


def _series(values: Array, rounding: Array, width: int, cache: int) -> Curve | None:
    if not np.isfinite(values).all():
        return None
    noise = rounding + SINGLE * np.abs(values).max()
    few = values[:SAMPLE, :width], noise[:width]
    guesses = [
        _Series(layout, origin, logs)
        for layout, logs in _guesses(few[0])
        for origin in dict.fromkeys([*_ORIGINS, cache])
    ]
    guesses.sort(key=lambda each: float(np.square(each.errors(*few) * np.tile(few[1], len(few[0]))).sum()))
    for series in guesses[:_MOST_POLISHED]:
        series = series.polished(*few, 5)
        if np.abs(series.errors(*few)).max() > 8 * (1 + SAMPLE + series.origin):
            continue
        if len(values) > SAMPLE:
            series = series.polished(values[:, :width], noise[:width], 2)
        frequencies = (np.zeros_like(series.layout.split(noise)) + series.frequencies[:, None]).ravel()
        curve = Curve("wave", series.fitted(values, noise), float(rounding.max()), 1, series.origin, frequencies[0])
        if _reproduces(curve, values, rounding, frequencies):
            return curve
    return None


def _guesses(values: Array) -> Iterator[tuple[Layout, Array]]:
    """From the fast columns of the run that moves most."""
    found, swing = _frequencies(values, len(values) > 4), np.ptp(values, axis=0)
    for layout in layouts(values.shape[1]):
        starts = layout.split(swing)[:, :2].min(1)
        run, repeat = np.unravel_index(starts.argmax(), starts.shape)
        frequencies = layout.split(found)[run, :, repeat]
        is_fast = (frequencies * len(values) > _SLOW) & (frequencies <= np.minimum.accumulate(frequencies))
        fast = frequencies[: max(2, int(np.cumprod(is_fast).sum()))]
        if fast.all() and fast[1] < fast[0]:
            line = np.polyfit(np.arange(len(fast)), np.log(fast), 1, w=fast)
            yield layout, np.polyval(line, [0, layout.length - 1]).clip(-40, 2)
