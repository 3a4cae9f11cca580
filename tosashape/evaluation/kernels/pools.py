"""The greatest or the mean element of each window."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array, DType, integer_range
from tosashape.evaluation.kernels.elementwise import greatest
from tosashape.evaluation.kernels.scaling import Scale
from tosashape.evaluation.kernels.windows import Window, rows_within
from tosashape.evaluation.step import Step, kernel

_BAND = 1 << 16  # elements of the result that are made at a time
_MOST_TAPS = 16  # of a window that is quicker folded one tap at a time


def _window(step: Step) -> Window:
    return Window(step.integers("kernel"), step.integers("stride"), step.integers("pad")[::2], (1, 1))


def _folded(step: Step, x: Array, fold: np.ufunc, dtype: DType, zero_point: int = 0, fill: float = 0) -> Array:
    window, result = _window(step), np.empty(step.shape, dtype)
    rows = rows_within(_BAND, step.shape, x.shape[-1] * window.stride[0] * window.stride[1])
    for place, windows in window.bands(x, step.shape, rows, dtype, zero_point, fill):
        if window.kernel[0] * window.kernel[1] > _MOST_TAPS:
            fold.reduce(windows, (3, 4), out=result[place])
            continue
        taps = (met for _, met in window.taps(windows))
        result[place] = next(taps)
        for met in taps:
            fold(result[place], met, out=result[place])
    return result


@kernel("tosa.max_pool2d", "tosa.max_pool2d_adaptive")
def max_pool2d(step: Step, x: Array, *window: Array) -> Array:
    lowest = integer_range(step.type)[0] if x.dtype.kind != "f" else np.nan if step.ignores_nan else -np.inf
    return _folded(step, x, greatest(step), x.dtype, fill=lowest)


@kernel("tosa.avg_pool2d", "tosa.avg_pool2d_adaptive")
def avg_pool2d(step: Step, x: Array, input_zp: Array, output_zp: Array, *window: Array) -> Array:
    """Padding does not count."""
    counts = _counts(_window(step), x.shape, step.shape)
    if x.dtype.kind == "f":
        sums = _folded(step, x, np.add, np.dtype(np.float64))
        return np.asarray(np.divide(sums, counts, out=sums))
    sums = _folded(step, x, np.add, np.dtype(np.int64), input_zp.item())
    bits = np.frexp(counts - 1)[1].astype(np.int64)  # so that 2**bits is the first power that reaches the count
    means = Scale(((2**30 + 1) << bits) // counts, 30 + bits).apply(sums)
    return np.asarray(np.clip(means + output_zp.item(), *integer_range(step.type)))


def _counts(window: Window, shape: tuple[int, ...], result: tuple[int, ...]) -> Array:
    """Of the elements that each window has inside the input."""
    lengths = []
    for size, count, taps, stride, before in zip(shape[1:], result[1:], window.kernel, window.stride, window.before):
        starts = np.arange(count, dtype=np.int64) * stride - before
        lengths.append(np.minimum(starts + taps, size) - np.maximum(starts, 0))
    return np.outer(lengths[0], lengths[1])[..., None]
