"""The ops that TensorFlow Lite's converter leaves in a dynamic model, since their padding or scale needs a size."""

from __future__ import annotations

from tosashape.ir.attributes import Attributes
from tosashape.ir.symbolic.conditions import at_least, equal, multiple_of
from tosashape.ir.symbolic.dims import Dim, ceildiv
from tosashape.rules.op import Dims, Known, Op
from tosashape.rules.registry import rule
from tosashape.rules.windows import DILATION, KERNEL, STEP, extents_of

_WINDOW = STEP | {
    "padding": "the padding must be SAME or VALID",
    **KERNEL,
    "window": "without padding, the kernel must fit inside the input",
}
_BIAS = {"bias": "the bias must have one entry for each output channel"}
_CONVOLUTION = _WINDOW | _BIAS | DILATION


def strides_of(attributes: Attributes) -> tuple[int, int]:
    return attributes.integer("stride_h"), attributes.integer("stride_w")


def dilations_of(attributes: Attributes) -> tuple[int, int]:
    return attributes.integer("dilation_h_factor"), attributes.integer("dilation_w_factor")


def filter_of(attributes: Attributes) -> tuple[int, int]:
    return attributes.integer("filter_height"), attributes.integer("filter_width")


def _image(op: Op, index: int = 0) -> Dims:
    """It is not empty, as in the TOSA that the op is to become."""
    dims = op.operand(index, rank=4)
    op.require_range("positive", "dim", dims, 1)
    return dims


def _slide_window(op: Op, sizes: Dims, kernel: Dims, dilations: Dims = (1, 1)) -> Dims:
    padding, strides = op.attributes.word("padding"), strides_of(op.attributes)
    op.require("padding", padding in ("SAME", "VALID"), (f"it is {padding}",))
    op.require_range("step", "stride", strides, 1)
    op.require_range("kernel", "kernel", kernel, 1)
    op.require_range("dilation", "dilation", dilations, 1)
    result = []
    for size, extent, stride in zip(sizes, extents_of(kernel, dilations), strides):
        starts = size if padding == "SAME" else size - extent + 1
        op.require("window", at_least(starts, 1), ("a kernel of {} on a size of {}", extent, size))
        result.append(ceildiv(starts, stride))
    return tuple(result)


def _require_bias(op: Op, OC: Dim) -> None:
    """An absent one has the type `none`."""
    index = op.operand_index("bias")
    if index is not None and op.form.operand_types[index].kind == "tensor":
        (BC,) = op.operand(index, rank=1)
        op.require("bias", equal(BC, OC), ("the bias has length {}, for {} output channels", BC, OC))


@rule(
    "tfl.conv_2d",
    operands="input filter bias",
    requires=_CONVOLUTION | {"groups": "the channels of the input and of the result must split into equal groups"},
)
def conv_2d(op: Op) -> Dims:
    N, IH, IW, IC = _image(op)
    OC, KH, KW, group_IC = op.operand(1, rank=4)
    op.require_range("groups", "filter's channel count", [group_IC], 1, IC)
    groups = op.divide("groups", IC, group_IC, ("the input has {} channels and the filter has {}", IC, group_IC))
    op.require("groups", multiple_of(OC, groups), ("{} output channels in {} groups", OC, groups))
    _require_bias(op, OC)
    OH, OW = _slide_window(op, (IH, IW), (KH, KW), dilations_of(op.attributes))
    return N, OH, OW, OC


@rule(
    "tfl.depthwise_conv_2d",
    operands="input filter bias",
    requires=_CONVOLUTION | {"filter": "the filter must be [1, KH, KW, a multiple of the input's channels]"},
)
def depthwise_conv_2d(op: Op) -> Dims:
    """TFLite takes the depth multiplier from the shapes, whatever the attribute says."""
    N, IH, IW, C = _image(op)
    first, KH, KW, OC = op.operand(1, rank=4)
    op.require("filter", equal(first, 1), ("its first dim is {}", first))
    op.require("filter", multiple_of(OC, C), ("it has {} channels and the input has {}", OC, C))
    _require_bias(op, OC)
    OH, OW = _slide_window(op, (IH, IW), (KH, KW), dilations_of(op.attributes))
    return N, OH, OW, OC


@rule("tfl.max_pool_2d", "tfl.average_pool_2d", operands="input", requires=_WINDOW)
def pool_2d(op: Op) -> Dims:
    N, IH, IW, C = _image(op)
    OH, OW = _slide_window(op, (IH, IW), filter_of(op.attributes))
    return N, OH, OW, C


@rule(
    "tfl.transpose_conv",
    operands="output_shape weights input bias?",
    requires=_WINDOW | _BIAS | {"inverse": "a convolution of the result must have the input's shape"},
)
def transpose_conv(op: Op) -> Dims:
    N, OH, OW, channels = op.values("output_shape", 4)
    OC, KH, KW, IC = op.operand(1, rank=4)
    _require_bias(op, OC)
    op.require("inverse", equal(channels, OC), ("the result has {} channels and the weights have {}", channels, OC))
    for found, size in zip((N, *_slide_window(op, (OH, OW), (KH, KW)), IC), _image(op, 2)):
        op.require("inverse", equal(found, size), ("it has {} where the input has {}", found, size))
    return N, OH, OW, OC


@rule("tfl.resize_bilinear", "tfl.resize_nearest_neighbor", operands="input size")
def resize(op: Op) -> Dims:
    N, _, _, C = _image(op)
    OH, OW = op.values("size", 2)
    op.require_range("positive", "size", (OH, OW), 1)
    return N, OH, OW, C


@rule("tfl.shape", operands="input")
def shape(op: Op) -> Known:
    dims = op.operand(0)
    return Known((len(dims),), dims)


@rule("tfl.no_value", operands="")
def no_value(op: Op) -> None:
    return None
