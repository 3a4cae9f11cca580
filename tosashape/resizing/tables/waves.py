"""Columns that are sines of affine angles, perhaps with a bias added: sinusoidal positions, RoPE, windows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.resizing.tables.curves import SAMPLE, Curve, some_columns
from tosashape.resizing.tables.generator import SINGLE

_ORIGINS = (0, 1, 0.5, 2)  # where sources start to count
_MOST_STEPS = 8
_FEW = 8  # rows, which show that a series is far off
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
    few = some_columns(lines)
    if len(lines) < 4 or not _may_be_waves(lines[:, few].astype(float), rounding[few]):
        return None
    if not np.isfinite(values := lines.astype(float)).all():
        return None
    if found := _series(values, rounding, width, cache):
        return found
    for is_biased in (False, True)[: len(lines) - 3]:
        is_likely = _each_alone(values[:, few], rounding[few] + SINGLE * np.abs(values).max(), is_biased)
        if is_likely and (found := _each_alone(values, rounding, is_biased)):
            return found
    return None


def _may_be_waves(values: Array, rounding: Array) -> bool:
    """The sum of an entry's neighbours is affine in it."""
    middle, around = (each - each.mean(0) for each in (values[1:-1], values[:-2] + values[2:]))
    errors = around - middle * np.nan_to_num((middle * around).sum(0) / (middle**2).sum(0))
    return bool((np.abs(errors) <= 16 * rounding + (1e-3 + 4 * SINGLE * len(values)) * np.abs(values).max()).all())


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

    def fitted(self, index: Array, values: Array, noise: Array) -> Callable[[Array], Array]:
        """A run has one amplitude and phase, and each column its own bias."""
        frequencies, split = self.frequencies, self.layout.split

        def basis(positions: Array) -> Array:
            angles = (positions[:, None] + self.origin) * frequencies
            return np.stack([np.sin(angles), np.cos(angles)], 2)

        terms, bias, weights = basis(index), values.mean(0), split(noise**-2)
        mean = terms.mean(0)
        terms = terms - mean
        gram = np.einsum("gkr,kab->grab", weights, np.einsum("tka,tkb->kab", terms, terms))
        sums = np.einsum("gkr,gkra->gra", weights, np.einsum("tgkr,tka->gkra", split(values - bias), terms))
        amplitudes = (np.linalg.pinv(gram, hermitian=True) @ sums[..., None])[..., 0]
        return lambda at: np.einsum("tka,gra->tgkr", basis(at) - mean, amplitudes).reshape(len(at), -1) + bias

    def errors(self, index: Array, values: Array, noise: Array) -> Array:
        return np.asarray((self.fitted(index, values, noise)(index) - values) / noise)

    def polished(self, *sample: Array) -> _Series:
        """By Gauss-Newton, for as long as that helps."""
        series, errors = self, self.errors(*sample)
        for _ in range(_MOST_STEPS):
            nudged = [series._replace(logs=series.logs + 1e-7 * unit).errors(*sample) for unit in np.eye(2)]
            slopes = np.stack([(each - errors).ravel() / 1e-7 for each in nudged], 1)
            change = np.linalg.lstsq(slopes, -errors.ravel(), rcond=None)[0]
            series = series._replace(logs=series.logs + change.clip(-0.5, 0.5))
            before, errors = errors, series.errors(*sample)
            if not np.square(errors).sum() < 0.8 * np.square(before).sum():
                break
        return series


def _series(values: Array, rounding: Array, width: int, cache: int) -> Curve | None:
    """The longest runs come first, since the slow end of one may look like a run that does not move."""
    noise, index = rounding + SINGLE * np.abs(values).max(), np.arange(len(values))
    first, spread = (
        (index[rows], values[rows, :width], noise[:width])
        for rows in (slice(SAMPLE), slice(None, None, len(values) // (4 * SAMPLE) | 1))
    )
    for layout, logs in sorted(_guesses(first[1]), key=lambda guess: -guess[0].length):
        guesses = [_Series(layout, origin, logs) for origin in dict.fromkeys([*_ORIGINS, cache])]
        start = index[:_FEW], first[1][:_FEW], np.ones(width)
        if all(np.abs(each.errors(*start)).max() > np.ptp(first[1]) / 8 for each in guesses):
            continue
        series = min(guesses, key=lambda each: np.square(each.errors(*first) * first[2]).sum()).polished(*first)
        if np.abs(series.errors(*first)).max() > 4 * (SAMPLE + series.origin):
            continue
        series = series.polished(*spread) if len(values) > SAMPLE else series
        frequencies = (np.zeros_like(layout.split(noise)) + series.frequencies[:, None]).ravel()
        at, degree = series.fitted(index, values, noise), 1 + 2 * (frequencies[0] * len(values) < _SLOW)
        curve = Curve("wave", at, float(rounding.max()), int(degree), series.origin, frequencies[0])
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
