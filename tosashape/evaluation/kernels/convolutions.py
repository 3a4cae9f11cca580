"""Convolutions, as matrix products over a band of the result at a time."""

from __future__ import annotations

from math import prod

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.evaluation.kernels.matrices import accumulator, as_result, centred, channel_groups
from tosashape.evaluation.kernels.windows import Window, rows_within
from tosashape.evaluation.step import Step, kernel

_PATCHES = 1 << 18  # elements that one product takes: enough for BLAS, and no burden on memory
_CACHED = 1 << 16  # elements that stay in the cache from one tap to the next


def _window(step: Step, kernel: tuple[int, ...]) -> Window:
    return Window(kernel, step.integers("stride"), step.integers("pad")[::2], step.integers("dilation"))


def _store(sums: Array, bias: Array, result: Array, step: Step) -> None:
    if step.dtype.kind in "iu":
        result[...] = as_result(sums, step)
        result += bias.astype(result.dtype)
    else:
        np.add(sums, bias, out=result, casting="unsafe")


@kernel("tosa.conv2d", "tosa.conv3d")
def convolution(step: Step, x: Array, weight: Array, bias: Array, input_zp: Array, weight_zp: Array) -> Array:
    depth = prod(weight.shape[1:])
    dtype = accumulator(x, input_zp, weight, weight_zp, depth)
    window, result = _window(step, weight.shape[1:-1]), np.empty(step.shape, step.dtype)
    for group in channel_groups(weight, len(weight), dtype):
        filters = np.ascontiguousarray(centred(weight[group], weight_zp, dtype)).reshape(-1, depth).T
        rows = rows_within(max(_PATCHES, filters.size // 2), step.shape, max(filters.shape))
        for place, windows in window.bands(x, step.shape, rows, dtype, input_zp.item()):
            sums, part = np.ascontiguousarray(windows).reshape(-1, depth) @ filters, result[*place, ..., group]
            _store(sums.reshape(part.shape), bias[group] if len(bias) > 1 else bias, part, step)
            del sums  # or it would lie beside the next band's
    return result


@kernel("tosa.depthwise_conv2d")
def depthwise_conv2d(step: Step, x: Array, weight: Array, bias: Array, input_zp: Array, weight_zp: Array) -> Array:
    KH, KW, C, M = weight.shape
    dtype = accumulator(x, input_zp, weight, weight_zp, KH * KW)
    filters, result = centred(weight, weight_zp, dtype), np.empty(step.shape, step.dtype)
    rows = rows_within(_CACHED, step.shape, C * M)
    for place, windows in _window(step, (KH, KW)).bands(x, step.shape, rows, dtype, input_zp.item()):
        sums = np.stack([np.einsum("nhwyxc,yxc->nhwc", windows, filters[..., each]) for each in range(M)], -1)
        _store(sums.reshape(result[place].shape), bias, result[place], step)
    return result


@kernel("tosa.transpose_conv2d")
def transpose_conv2d(step: Step, x: Array, weight: Array, bias: Array, input_zp: Array, weight_zp: Array) -> Array:
    """Each tap adds its product to the places that it reaches."""
    OC, KH, KW, IC = weight.shape
    dtype = accumulator(x, input_zp, weight, weight_zp, KH * KW * IC)
    x, filters = centred(x, input_zp, dtype), centred(weight, weight_zp, dtype)
    axes = list(zip(x.shape[1:3], step.shape[1:3], step.integers("stride"), step.integers("out_pad")[::2]))
    sums = np.zeros(step.shape, dtype)
    for place in np.ndindex(KH, KW):
        sources, targets = zip(*[_reached(tap, *axis) for tap, axis in zip(place, axes)])
        met = np.ascontiguousarray(x[:, *sources])
        products = met.reshape(-1, IC) @ np.ascontiguousarray(filters[:, *place]).T
        sums[:, *targets] += products.reshape(*met.shape[:3], OC)
    result = sums if dtype == step.dtype else np.empty(step.shape, step.dtype)
    _store(sums, bias, result, step)
    return result


def _reached(tap: int, size: int, result_size: int, stride: int, before: int) -> tuple[slice, slice]:
    """Along one axis: the inputs whose tap lands inside the result, and where."""
    offset = before + tap
    first = max(-(offset // stride), 0)
    count = max(min(size, -((offset - result_size) // stride)) - first, 0)
    start = offset + first * stride
    return slice(first, first + count), slice(start, start + count * stride, stride)
