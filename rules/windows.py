"""Convolutions, pools and resize: ops that step a window over an image."""

from __future__ import annotations

import operator
from typing import get_args

from tosashape.ir.attributes import Attributes
from tosashape.ir.symbolic.conditions import at_least, at_most, equal, multiple_of, one_of
from tosashape.ir.symbolic.dims import Dim, floordiv, minimum
from tosashape.rules.common import BLOCKS, SINGLE, require_scale, require_single
from tosashape.rules.op import Detail, Dims, Op
from tosashape.rules.registry import rule, tosa
from tosashape.rules.spec import Padding, Spec

STEP = {"step": "a stride must be at least 1"}
WINDOW = STEP | {
    "pad": "padding must not be negative",
    "window": "the kernel must fit inside the padded input",
    "stride": "the stride must divide what the kernel leaves of the padded input",
}
FILTER = {
    "channels": "the input and the weight must have the same number of input channels",
    "bias": "the bias must have length 1, or one entry for each output channel",
}
DILATION = {"dilation": "a dilation must be at least 1"}
KERNEL = {"kernel": "a kernel must be at least 1"}
CONVOLUTION = WINDOW | FILTER | DILATION
POOL = WINDOW | KERNEL | {"overhang": "padding must be smaller than the kernel"}
_CONV_OPERANDS = "input weight bias input_zp? weight_zp?"

# While a model is solved for a mode of padding, this attribute names the mode at each op that fits it.
MARK = "tosashape.padding"
PINNED = "pinned"  # the op fits, but must keep its remainder
_MODES: dict[str | None, Padding] = {mode: mode for mode in get_args(Padding)}


def mode_at(spec: Spec, attributes: Attributes) -> Padding | None:
    """How the source pads this op. None where the op must divide exactly."""
    if not spec.exact_division:
        return spec.padding or "as-written"
    return spec.padding and _MODES.get(attributes.string(MARK))


def extents_of(kernel: Dims, dilations: Dims) -> Dims:
    return tuple([(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations)])


def span_of(size: Dim, extent: Dim, before: Dim, after: Dim) -> Dim:
    """How far a window can move."""
    return size + (before + after - extent)


def resize_span(size: Dim, n: Dim, offset: Dim, border: Dim) -> Dim:
    return (size - 1) * n + (border - offset)


def same_start(total: int) -> int:
    """How much of its padding TensorFlow's SAME puts first. A total below 0 is rows that no window reads."""
    return max(total, 0) // 2


def source_end(mode: Padding | None, extent: Dim, stride: Dim, before: Dim, after: Dim) -> Dim:
    """The trailing padding under which a window that floors takes as many positions as in the source framework."""
    if stride == 1 or mode not in ("symmetric", "same", "ceil"):
        return after
    if mode == "ceil":  # a last window counts if it starts before the trailing padding
        return minimum(before + stride - 1, extent - 1)
    return before if mode == "symmetric" else extent - 1 - before  # which gives ceil(size / stride)


def _why_exact(op: Op) -> str:
    if op.spec.padding in (None, "marked"):
        return ""
    if op.attributes.string(MARK) == PINNED:
        return "; the sizes that this model computes are right only where that divides"
    if op.form.name == "tosa.resize":
        return "; only --padding as-written floors a resize"
    if op.spec.padding == "equal":
        return "; --floor-division is refused here, since this op's padding may have been fitted to one size"
    return f"; this op's padding is not that of --padding {op.spec.padding}"


def count_steps(op: Op, span: Dim, stride: Dim, detail: Detail) -> Dim:
    """How many positions a window takes when it can move by `span`."""
    op.require("window", at_least(span, 0), detail)
    if (divides := multiple_of(span, stride)) is not True and not mode_at(op.spec, op.attributes):
        op.require("stride", divides, (detail[0] + _why_exact(op), *detail[1:]))
    return floordiv(span, stride) + 1


def slide_window(op: Op, sizes: Dims, kernel: Dims) -> Dims:
    pad, strides = op.values("pad", 2 * len(sizes)), op.values("stride", len(sizes))
    op.limit("kernel", kernel + pad)
    op.limit("stride", strides)
    op.require_range("pad", "padding", pad, 0)
    op.require_range("step", "stride", strides, 1)
    mode = mode_at(op.spec, op.attributes)
    result = []
    for size, extent, before, after, stride in zip(sizes, kernel, pad[::2], pad[1::2], strides):
        after = source_end(mode, extent, stride, before, after)
        span = span_of(size, extent, before, after)
        detail = "{} + {} + {} padding - {} kernel = {}, with stride {}", size, before, after, extent, span, stride
        result.append(count_steps(op, span, stride, detail))
    return tuple(result)


def dilate(op: Op, kernel: Dims) -> Dims:
    dilations = op.values("dilation", len(kernel))
    op.require_range("dilation", "dilation", dilations, 1)
    op.limit("kernel", map(operator.mul, kernel, dilations))
    return extents_of(kernel, dilations) if dilations.count(1) < len(dilations) else kernel


def require_filter(op: Op, IC: Dim, weight_IC: Dim, OC: Dim, bias: int = 2) -> None:
    (BC,) = op.operand(bias, rank=1)
    op.require("channels", equal(IC, weight_IC), ("the input has {} channels and the weight has {}", IC, weight_IC))
    op.require("bias", one_of(BC, 1, OC), ("the bias has length {}, for {} output channels", BC, OC))
    require_single(op, "input_zp", "weight_zp")


@rule("tosa.conv2d", operands=_CONV_OPERANDS, requires=CONVOLUTION | SINGLE)
def conv2d(op: Op) -> Dims:
    N, IH, IW, IC = op.operand(0, rank=4)
    OC, KH, KW, weight_IC = op.operand(1, rank=4)
    require_filter(op, IC, weight_IC, OC)
    OH, OW = slide_window(op, (IH, IW), dilate(op, (KH, KW)))
    return N, OH, OW, OC


@rule("tosa.conv3d", operands=_CONV_OPERANDS, requires=CONVOLUTION | SINGLE)
def conv3d(op: Op) -> Dims:
    N, ID, IH, IW, IC = op.operand(0, rank=5)
    OC, KD, KH, KW, weight_IC = op.operand(1, rank=5)
    require_filter(op, IC, weight_IC, OC)
    OD, OH, OW = slide_window(op, (ID, IH, IW), dilate(op, (KD, KH, KW)))
    return N, OD, OH, OW, OC


@rule("tosa.depthwise_conv2d", operands=_CONV_OPERANDS, requires=CONVOLUTION | SINGLE)
def depthwise_conv2d(op: Op) -> Dims:
    N, IH, IW, C = op.operand(0, rank=4)
    KH, KW, weight_C, M = op.operand(1, rank=4)
    require_filter(op, C, weight_C, weight_C * M)
    OH, OW = slide_window(op, (IH, IW), dilate(op, (KH, KW)))
    return N, OH, OW, weight_C * M


@rule(
    "tosa.conv2d_block_scaled",
    operands="input input_scale weight weight_scale bias pad stride dilation",
    requires=CONVOLUTION | BLOCKS,
)
def conv2d_block_scaled(op: Op) -> Dims:
    N, IH, IW, IC = data = op.operand(0, rank=4)
    OC, KH, KW, weight_IC = weight = op.operand(2, rank=4)
    require_filter(op, IC, weight_IC, OC, bias=4)
    require_scale(op, 1, data)
    require_scale(op, 3, weight)
    OH, OW = slide_window(op, (IH, IW), dilate(op, (KH, KW)))
    return N, OH, OW, OC


@rule(
    "tosa.transpose_conv2d",
    operands=_CONV_OPERANDS,
    requires=STEP | FILTER | SINGLE | {"out_pad": "negative padding must take off less than the kernel"},
)
def transpose_conv2d(op: Op) -> Dims:
    N, IH, IW, IC = op.operand(0, rank=4)
    OC, KH, KW, weight_IC = op.operand(1, rank=4)
    require_filter(op, IC, weight_IC, OC)
    top, bottom, left, right = pad = op.values("out_pad", 4)
    stride_y, stride_x = strides = op.values("stride", 2)
    for amount, kernel in zip(pad, (KH, KH, KW, KW)):
        op.require("out_pad", at_least(amount, 1 - kernel), ("padding {} with a kernel of {}", amount, kernel))
    op.require_range("step", "stride", strides, 1)
    op.limit("kernel", (KH, KW, *pad))
    op.limit("stride", strides)
    return N, (IH - 1) * stride_y + (top + bottom + KH), (IW - 1) * stride_x + (left + right + KW), OC


def pool(op: Op) -> Dims:
    N, IH, IW, C = op.operand(0, rank=4)
    KH, KW = op.values("kernel", 2)
    op.require_range("kernel", "kernel", (KH, KW), 1)
    for amount, kernel in zip(op.values("pad", 4), (KH, KH, KW, KW)):
        op.require("overhang", at_most(amount, kernel - 1), ("padding {} with a kernel of {}", amount, kernel))
    OH, OW = slide_window(op, (IH, IW), (KH, KW))
    return N, OH, OW, C


@rule(*tosa("max_pool2d max_pool2d_adaptive"), operands="input kernel? stride? pad?", requires=POOL)
def max_pool2d(op: Op) -> Dims:
    return pool(op)


@rule(
    *tosa("avg_pool2d avg_pool2d_adaptive"),
    operands="input input_zp? output_zp? kernel? stride? pad?",
    requires=POOL | SINGLE,
)
def avg_pool2d(op: Op) -> Dims:
    require_single(op, "input_zp", "output_zp")
    return pool(op)


POOLS = max_pool2d.names + avg_pool2d.names


@rule(
    "tosa.resize",
    operands="input scale? offset? border?",
    requires={
        "scale": "a scale n/d needs 0 < n <= 2048 and 0 < d < 16*n",
        "offset": "an offset must be at least -n and below 16*n, for a scale n/d",
        "border": "a border must be at least -16*n and below n, for a scale n/d",
        "window": "the offset and the border must leave something of the input",
        "stride": "the scale's denominator must divide the scaled input",
        "size": "heights and widths must stay below 16384",
    },
)
def resize(op: Op) -> Dims:
    N, IH, IW, C = op.operand(0, rank=4)
    scale, offsets, borders = op.values("scale", 4), op.values("offset", 2), op.values("border", 2)
    sizes = []
    for size, n, d, offset, border in zip((IH, IW), scale[::2], scale[1::2], offsets, borders):
        op.require_range("scale", "numerator", [n], 1, 2048)
        op.require_range("scale", "denominator", [d], 1, 16 * n - 1)
        op.require_range("offset", "offset", [offset], -n, 16 * n - 1)
        op.require_range("border", "border", [border], -16 * n, n - 1)
        op.limit("scale", [floordiv(n, d)])
        span = resize_span(size, n, offset, border)
        detail = "({} - 1)*{} - {} offset + {} border = {}, with denominator {}", size, n, offset, border, span, d
        sizes.append(count_steps(op, span, d, detail))
        op.require("size", at_most(size, 16383), ("the input has one of {}", size))
        op.require("size", at_most(sizes[-1], 16383), ("the result has one of {}", sizes[-1]))
    return N, *sizes, C
