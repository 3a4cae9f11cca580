"""Convolutions and pools, whose padding depends on the size."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.constants import Dense
from tosashape.ir.patch import Attribute
from tosashape.ir.program import Value
from tosashape.ir.types import DeclaredDims, Type, scalar_type
from tosashape.rewrites.tflite.lowering import CannotLower, Lowering, height_and_width, known_sizes
from tosashape.rules import mediapipe, tflite
from tosashape.rules.windows import same_start

_MOST_GROUPS = 4096
_CHANNELS = slice(3, 4)


def conv_2d(at: Lowering) -> Value:
    at.require_floats(*at.operands)
    image, weight = at.operands[:2]
    OC, KH, KW, group_IC = known_sizes(weight.type)
    (IC,) = known_sizes(image.type, _CHANNELS)
    if (groups := IC // group_IC) > _MOST_GROUPS:
        raise CannotLower(f"it has more than {_MOST_GROUPS} groups, and each takes a convolution of its own")
    image, window = _dilated_window(at, image, (KH, KW))
    bias, parts = _bias(at, 2, OC), []
    for group in range(groups):
        operands = [at.part(*each, group, groups) for each in ((image, 3), (weight, 0), (bias, 0))]
        parts.append(at.convolution("tosa.conv2d", operands, _with_channels(at, OC // groups), **window))
    return at.activated(at.new.op("tosa.concat", parts, at.type, axis=3) if groups > 1 else parts[0])


def depthwise_conv_2d(at: Lowering) -> Value:
    at.require_floats(*at.operands)
    image, weight = at.operands[:2]
    _, KH, KW, OC = known_sizes(weight.type)
    (C,) = known_sizes(image.type, _CHANNELS)
    image, window = _dilated_window(at, image, (KH, KW))
    operands = [image, at.new.reshape(weight, [KH, KW, C, OC // C]), _bias(at, 2, OC)]
    return at.activated(at.convolution("tosa.depthwise_conv2d", operands, _with_channels(at, OC), **window))


def transpose_conv(at: Lowering) -> Value:
    output_shape, weight, image = at.operands[:3]
    at.require_floats(*at.operands[1:])
    OC, KH, KW, _ = known_sizes(weight.type)
    strides = tflite.strides_of(at.attributes)
    margins = _margins(height_and_width(at.type), height_and_width(image.type), (KH, KW), strides)
    at.release(output_shape)
    return at.activated(_transposed(at, [image, weight, _bias(at, 3, OC)], margins, strides))


def transpose_conv_with_bias(at: Lowering) -> Value:
    """Its margins are the same at every size, so they are those of a single cell, and the size may stay open."""
    at.require_floats(*at.operands)
    kernel, (is_same, strides) = height_and_width(at.operands[1].type), mediapipe.window_of(at.attributes)
    if mediapipe.leaves_gaps(kernel, strides):
        raise CannotLower(mediapipe.GAPS)
    return _transposed(at, at.operands, _margins(strides if is_same else kernel, (1, 1), kernel, strides), strides)


def pool_2d(at: Lowering) -> Value:
    element = at.element("f32", "i8", "i16")
    kernel = tflite.filter_of(at.attributes)
    image, pad = _fitted(at, at.operands[0], kernel)
    window: dict[str, Attribute] = {"kernel": kernel, "stride": tflite.strides_of(at.attributes), "pad": pad}
    if at.op.name == "tfl.max_pool_2d":
        return at.activated(at.new.op("tosa.max_pool2d", [image], at.type, **window))
    # TFLite averages the stored integers, whatever their zero point.
    zero, acc_type = at.single(0, element), scalar_type("f32" if element == "f32" else "i32")
    return at.activated(at.new.op("tosa.avg_pool2d", [image, zero, zero], at.type, **window, acc_type=acc_type))


def _transposed(at: Lowering, operands: Sequence[Value], margins: Sequence[int], strides: Sequence[int]) -> Value:
    out_pad = [-margin for margin in margins]
    return at.convolution("tosa.transpose_conv2d", operands, at.type.dims or (), out_pad=out_pad, stride=strides)


def _with_channels(at: Lowering, channels: int) -> DeclaredDims:
    return *(at.type.dims or ())[:3], channels


def _bias(at: Lowering, index: int, channels: int) -> Value:
    for bias in at.operands[index:]:
        if bias.type.kind == "tensor":
            return bias
        at.release(bias)
    return at.new.constant(Dense.of(Type("tensor", (channels,), "f32"), [0]))


def _dilated_window(at: Lowering, image: Value, kernel: Sequence[int]) -> tuple[Value, dict[str, Attribute]]:
    dilations = tflite.dilations_of(at.attributes)
    image, pad = _fitted(at, image, [(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations)])
    return image, {"pad": pad, "stride": tflite.strides_of(at.attributes), "dilation": dilations}


def _fitted(at: Lowering, image: Value, extents: Sequence[int]) -> tuple[Value, list[int]]:
    """The image without the rows that no window reads, and its padding."""
    sizes = height_and_width(image.type)
    margins = _margins(sizes, height_and_width(at.type), extents, tflite.strides_of(at.attributes))
    if min(margins) < 0:
        N, _, _, C = image.type.dims or ()
        kept = [size + min(after, 0) for size, after in zip(sizes, margins[1::2])]
        image = at.slice(image, [0] * 4, (N, *kept, C))
    return image, [max(margin, 0) for margin in margins]


def _margins(sizes: Sequence[int], steps: Sequence[int], extents: Sequence[int], strides: Sequence[int]) -> list[int]:
    """How far the windows reach before and after each axis. Under VALID, that is at most 0."""
    margins = []
    for size, count, extent, stride in zip(sizes, steps, extents, strides):
        total = (count - 1) * stride + extent - size
        margins += [same_start(total), total - same_start(total)]
    return margins
