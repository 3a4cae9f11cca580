"""The interpreter's strided ops. Each takes the op, its operands, and whether a stride must divide exactly."""

import numpy as np
from interpreter_ops import element_type, need, need_rank, padded, single, widened


def _count(span, stride, exact):
    need(span >= 0 and stride >= 1, "there must be room for one output")
    need(span % stride == 0 or not exact, "the stride must divide exactly")
    return span // stride + 1


def _taps(x, kernel, stride, pad, dilation, exact, fill=0):
    """For each place in the kernel, that place and the elements that it meets."""
    need(min(pad) >= 0, "padding must be at least 0")
    x = padded(x, [(0, 0), *zip(pad[::2], pad[1::2]), (0, 0)], fill)
    axes = zip(x.shape[1:-1], kernel, stride, dilation, strict=True)
    counts = [_count(size - 1 - (taps - 1) * gap, step, exact) for size, taps, step, gap in axes]
    for place in np.ndindex(*kernel):
        axes = zip(place, dilation, counts, stride)
        yield place, x[:, *(slice(tap * gap, tap * gap + count * step, step) for tap, gap, count, step in axes)]


def _convolution_taps(op, x, kernel, exact):
    return _taps(x, kernel, op.integers("stride"), op.integers("pad"), op.integers("dilation"), exact)


def _biased(result, bias):
    need(bias.shape in ((1,), result.shape[-1:]), "the bias must have one entry, or one for each channel")
    return result + bias


def convolution(op, x, weight, bias, x_zero, weight_zero, exact):
    need_rank(len(op.integers("stride")) + 2, x, weight)
    need(x.shape[-1] == weight.shape[-1], "the channels must agree")
    weight = widened(weight, weight_zero)
    taps = _convolution_taps(op, widened(x, x_zero), weight.shape[1:-1], exact)
    return _biased(sum(met @ weight[:, *place].T for place, met in taps), bias)


def depthwise(op, x, weight, bias, x_zero, weight_zero, exact):
    need_rank(4, x, weight)
    need(x.shape[3] == weight.shape[2], "the channels must agree")
    weight = widened(weight, weight_zero)
    taps = _convolution_taps(op, widened(x, x_zero), weight.shape[:2], exact)
    result = sum(met[..., None] * weight[place] for place, met in taps)
    return _biased(result.reshape(*result.shape[:3], -1), bias)


def transposed(op, x, weight, bias, x_zero, weight_zero, exact):
    need_rank(4, x, weight)
    need(x.shape[3] == weight.shape[3], "the channels must agree")
    x, weight = widened(x, x_zero), widened(weight, weight_zero)
    pad, stride = op.integers("out_pad"), op.integers("stride")
    axes = list(zip(x.shape[1:3], weight.shape[1:3], stride, pad[::2], pad[1::2]))
    need(all(min(before, after) > -taps for _, taps, _, before, after in axes), "out_pad must be above -kernel")
    sizes = [(size - 1) * step + taps + before + after for size, taps, step, before, after in axes]
    need(min(sizes) >= 1, "there must be room for one output")
    result = np.zeros((len(x), *sizes, len(weight)), x.dtype)
    for place in np.ndindex(*weight.shape[1:3]):
        rows, columns = (np.arange(size) * step + before + tap for tap, (size, _, step, before, _) in zip(place, axes))
        kept_rows, kept_columns = (rows >= 0) & (rows < sizes[0]), (columns >= 0) & (columns < sizes[1])
        kept = x[:, kept_rows][:, :, kept_columns]
        result[:, rows[kept_rows, None], columns[kept_columns]] += kept @ weight[:, *place].T
    return _biased(result, bias)


def _pooled(op, x, window, exact, fill=0):
    """The elements of each window, along a new first axis. An adaptive pool has its window as operands."""
    need_rank(4, x)
    kernel, stride, pad = [each.tolist() for each in window] or map(op.integers, ("kernel", "stride", "pad"))
    need(all(amount < kernel[index // 2] for index, amount in enumerate(pad)), "padding must be below the kernel")
    return np.stack([met for _, met in _taps(x, kernel, stride, pad, (1, 1), exact, fill)])


def max_pool(op, x, *window, exact):
    return _pooled(op, x.astype("float64"), window, exact, -np.inf).max(0)


def average_pool(op, x, x_zero, result_zero, *window, exact):
    total = _pooled(op, widened(x, x_zero), window, exact).sum(0)
    count = _pooled(op, np.ones_like(x, "int64"), window, exact).sum(0)
    if x.dtype.kind == "f":
        return total / count
    return np.sign(total) * ((2 * np.abs(total) + count) // (2 * count)) + single(result_zero)


def resize(op, x, scale, offset, border, exact):
    need_rank(4, x)
    result = widened(x)
    for axis, (up, down), start, end in zip((1, 2), scale.reshape(2, 2).tolist(), offset.tolist(), border.tolist()):
        need(0 < up <= 2048 and 0 < down < 16 * up, "the scale is out of range")
        need(-up <= start < 16 * up and -16 * up <= end < up, "the offset or the border is out of range")
        size = x.shape[axis]
        count = _count((size - 1) * up - start + end, down, exact)
        need(max(size, count) < 16384, "the image is too large")
        # The weight of each input row in each output row, in units of 1/up.
        weights = np.zeros((count, size), "int64")
        for row in range(count):
            below, share = divmod(row * down + start, up)
            if op.word("mode") != "BILINEAR":
                share = up * (2 * share >= up)
            weights[row, min(max(below, 0), size - 1)] += up - share
            weights[row, min(below + 1, size - 1)] += share
        result = np.moveaxis(np.tensordot(weights, result, (1, axis)), 0, axis)
    stays_scaled = op.word("mode") == "BILINEAR" and element_type(op).kind != "f"
    return result if stays_scaled else result / (scale[0] * scale[2])


STRIDED = {
    "tosa.conv2d": convolution,
    "tosa.conv3d": convolution,
    "tosa.depthwise_conv2d": depthwise,
    "tosa.transpose_conv2d": transposed,
    "tosa.max_pool2d": max_pool,
    "tosa.max_pool2d_adaptive": max_pool,
    "tosa.avg_pool2d": average_pool,
    "tosa.avg_pool2d_adaptive": average_pool,
    "tosa.resize": resize,
}
