"""The custom op of MediaPipe's models, which TensorFlow Lite's converter passes on as a `tosa.custom`."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from tosashape.ir.attributes import Attributes, BadAttribute
from tosashape.ir.dialect import MEDIAPIPE_CONVOLUTION
from tosashape.ir.symbolic.conditions import equal
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules.op import Blocked, Dims, Op
from tosashape.rules.registry import rule

GAPS = "its kernel is smaller than its stride, where runtimes disagree on the result's size"


def window_of(attributes: Attributes) -> tuple[bool, tuple[int, int]]:
    """Whether the padding is SAME, and the strides. The op holds the bytes of a C struct, with the width's first."""
    data = (attributes.string("implementation_attrs") or "").encode()
    padding, stride_w, stride_h = struct.unpack_from("<3i", data) if len(data) >= 12 else (0, 0, 0)
    if padding not in (1, 2) or not all(1 <= stride < 128 for stride in (stride_h, stride_w)):
        raise BadAttribute("'implementation_attrs' must hold a padding of 1 or 2, and two strides from 1 to 127")
    return padding == 1, (stride_h, stride_w)


def leaves_gaps(kernel: Sequence[Dim], strides: Sequence[int]) -> bool:
    return any(not isinstance(size, int) or size < stride for size, stride in zip(kernel, strides))


@rule(
    MEDIAPIPE_CONVOLUTION,
    operands="input weights bias",
    requires={
        "channels": "the input and the weights must have the same number of channels",
        "bias": "the bias must have one entry for each output channel",
    },
)
def transpose_conv_with_bias(op: Op) -> Dims:
    N, IH, IW, IC = op.operand(0, rank=4)
    OC, KH, KW, weight_IC = op.operand(1, rank=4)
    (BC,) = op.operand(2, rank=1)
    op.require("channels", equal(IC, weight_IC), ("the input has {} and the weights have {}", IC, weight_IC))
    op.require("bias", equal(BC, OC), ("the bias has length {}, for {} output channels", BC, OC))
    is_same, (SH, SW) = window_of(op.attributes)
    if leaves_gaps((KH, KW), (SH, SW)):
        raise Blocked(GAPS, (N, None, None, OC))
    return (N, IH * SH, IW * SW, OC) if is_same else (N, (IH - 1) * SH + KH, (IW - 1) * SW + KW, OC)
