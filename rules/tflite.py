"""The ops that TensorFlow Lite's converter leaves: those whose padding or scale needs a size, and those it lacks."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.attributes import Attributes
from tosashape.ir.symbolic.conditions import at_least, equal, multiple_of
from tosashape.ir.symbolic.dims import Dim, ceildiv, product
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
LSTM_GATES = ("input", "forget", "cell", "output")


def strides_of(attributes: Attributes) -> tuple[int, int]:
    return attributes.integer("stride_h"), attributes.integer("stride_w")


def dilations_of(attributes: Attributes) -> tuple[int, int]:
    return attributes.integer("dilation_h_factor"), attributes.integer("dilation_w_factor")


def filter_of(attributes: Attributes) -> tuple[int, int]:
    return attributes.integer("filter_height"), attributes.integer("filter_width")


def batch_axis(attributes: Attributes) -> int:
    return int(attributes.flag("time_major"))


def _is_given(op: Op, name: str) -> bool:
    """An absent operand has the type `none`."""
    index = op.operand_index(name)
    return index is not None and op.form.operand_types[index].kind == "tensor"


def _named(op: Op, name: str, rank: int | None = None) -> Dims:
    return op.operand(op.operand_index(name) or 0, rank)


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
    if _is_given(op, "bias"):
        (BC,) = _named(op, "bias", rank=1)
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


def _of_gates(pattern: str, gates: Sequence[str] = LSTM_GATES) -> list[str]:
    return [pattern.format(gate) for gate in gates]


_INPUT_WEIGHTS, _RECURRENT_WEIGHTS = _of_gates("input_to_{}"), _of_gates("recurrent_to_{}")
_PEEPHOLES = _of_gates("cell_to_{}", ("input", "forget", "output"))
_BIASES, _NORMS = _of_gates("{}_bias"), _of_gates("{}_norm")
_STATES = ["output_state", "cell_state"]
_LSTM_OPERANDS = [*_INPUT_WEIGHTS, *_RECURRENT_WEIGHTS, *_PEEPHOLES, *_BIASES, "projection", "projection_bias"]


@rule(
    "tfl.unidirectional_sequence_lstm",
    operands=" ".join(["input", *_LSTM_OPERANDS, *_STATES, *_NORMS]),
    requires={
        "parts": "the input gate, the peepholes and the normalisation must each have all their operands or none",
        "weights": "each weight and bias must fit the numbers of features, cells and units",
        "state": "a state must have an entry for each unit or cell of each sample",
    },
)
def lstm(op: Op) -> Dims:
    """The batch and the length pass through. A state of a static type stands for a variable, and holds neither."""
    *leading, features = op.operand(0, rank=3)
    op.require_range("positive", "dim", leading, 1)
    _require_lstm_parts(op)
    cells, units = _named(op, "input_to_output", rank=2)[0], (_named(op, "recurrent_to_output") or (0,))[-1]
    shapes: dict[str, Dims] = {"projection": (units, cells), "projection_bias": (units,)}
    shapes |= dict.fromkeys(_INPUT_WEIGHTS, (cells, features)) | dict.fromkeys(_RECURRENT_WEIGHTS, (cells, units))
    shapes |= dict.fromkeys([*_PEEPHOLES, *_BIASES, *_NORMS], (cells,))
    for name, wanted in shapes.items():
        if _is_given(op, name):
            is_diagonal = name in _RECURRENT_WEIGHTS and len(_named(op, name)) == 1
            for found, size in zip(_named(op, name) * 2 if is_diagonal else _named(op, name, len(wanted)), wanted):
                op.require("weights", equal(found, size), (f"'{name}' has a dim of {{}}, not {{}}", found, size))
    if not _is_given(op, "projection"):
        op.require("weights", equal(units, cells), ("{} cells give {} units only by a projection", cells, units))
    op.require_range("positive", "dim", (features, cells, units), 1)
    for name, size in zip(_STATES, (units, cells)):
        count, batch = product(_named(op, name)), leading[batch_axis(op.attributes)]
        is_static = op.form.operand_types[op.operand_index(name) or 0].is_static
        detail = f"'{name}' has {{}} entries, and each sample takes {{}}", count, size
        op.require("state", multiple_of(count, size) if is_static else equal(count, batch * size), detail)
    return *leading, units


def _require_lstm_parts(op: Op) -> None:
    """Each group's first operand belongs to the input gate, in whose place an LSTM may take 1 - forget."""
    wanted = dict.fromkeys(_STATES, True)
    for group in (_INPUT_WEIGHTS, _RECURRENT_WEIGHTS, _BIASES, _PEEPHOLES, _NORMS):
        is_used = group not in (_PEEPHOLES, _NORMS) or _is_given(op, group[1])
        wanted |= dict.fromkeys(group, is_used) | {group[0]: is_used and _is_given(op, "input_to_input")}
    if _is_given(op, "projection_bias"):
        wanted["projection"] = True
    for name, is_wanted in wanted.items():
        op.require("parts", _is_given(op, name) == is_wanted, (f"'{name}' is {'absent' if is_wanted else 'given'}",))


@rule("tfl.pseudo_sparse_const", "tfl.pseudo_sparse_qconst", operands="")
def sparse_constant(op: Op) -> None:
    return None


@rule("tfl.densify", operands="input")
def densify(op: Op) -> Dims:
    return op.ranked()


@rule("tfl.shape", operands="input")
def shape(op: Op) -> Known:
    dims = op.operand(0)
    return Known((len(dims),), dims)


@rule("tfl.no_value", operands="")
def no_value(op: Op) -> None:
    return None
