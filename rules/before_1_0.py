"""Ops, and forms of ops, that TOSA 1.0 dropped. The specification changed often then, so these follow LLVM."""

from __future__ import annotations

from array import array
from math import floor, isfinite

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.symbolic.conditions import at_least, equal
from tosashape.ir.symbolic.dims import Dim, floordiv
from tosashape.rules.op import Blocked, Dims, Op
from tosashape.rules.registry import rule
from tosashape.rules.windows import DILATION, FILTER, STEP, dilate, require_filter

_LARGEST_SHIFT = 31
# With no finer fractions than these, a float32 quotient of image sizes cannot round up to a whole number.
_FINEST_FRACTION = 1024


@rule("tosa.fully_connected", operands="input weight bias", requires=FILTER)
def fully_connected(op: Op) -> Dims:
    N, IC = op.operand(0, rank=2)
    OC, weight_IC = op.operand(1, rank=2)
    require_filter(op, IC, weight_IC, OC)
    return N, OC


def _is_dilated(op: Op) -> bool:
    """The attribute was gone before lists were written as arrays."""
    return "dilation" in op.attributes and op.attributes["stride"].startswith("[")


def _added_padding(op: Op) -> Dims:
    """For the height and the width. Up to LLVM 15, which wrote lists in square brackets, `out_pad` was taken off."""
    if _is_dilated(op) and len(op.values("out_pad")) == 2:
        return tuple([-amount for amount in op.values("out_pad")])
    top, bottom, left, right = op.values("out_pad", 4)
    sign = -1 if op.attributes["out_pad"].startswith("[") else 1
    return sign * (top + bottom), sign * (left + right)


@rule(
    "tosa.sized_transpose_conv2d",
    operands="input weight bias",
    requires=STEP | FILTER | DILATION | {"out_shape": "out_shape must keep the batch and the channels"},
)
def sized_transpose_conv2d(op: Op) -> Dims:
    N, IH, IW, IC = op.operand(0, rank=4)
    OC, KH, KW, weight_IC = op.operand(1, rank=4)
    require_filter(op, IC, weight_IC, OC)
    given_N, given_H, given_W, given_OC = op.entries("out_shape", 4)
    for given, dim in ((given_N, N), (given_OC, OC)):
        if given is not None:
            op.require("out_shape", equal(dim, given), ("it holds {} for a dim of {}", given, dim))
    kernel = dilate(op, (KH, KW)) if _is_dilated(op) else (KH, KW)
    strides = op.values("stride", 2)
    op.require_range("step", "stride", strides, 1)
    sizes = []
    for size, given, extent, stride, padding in zip((IH, IW), (given_H, given_W), kernel, strides, _added_padding(op)):
        sizes.append((size - 1) * stride + (padding + extent) if given is None else given)
    return N, *sizes, OC


def _fixed_point_size(op: Op, size: Dim, axis: int) -> Dim:
    shift = op.attributes.integer("shift")
    op.require("shift", 0 <= shift <= _LARGEST_SHIFT, ("it is {}", shift))
    return _count_samples(op, (size - 1) * 2**shift - op.values("offset", 2)[axis], op.values("stride", 2)[axis])


def _float32(number: float) -> float:
    return array("f", [number])[0]


def _floats(op: Op, name: str) -> list[float]:
    try:
        found = [_float32(float(item.partition(":")[0])) for item in op.attributes.items(name)]
    except ValueError:
        found = []
    if len(found) != 2 or not all(map(isfinite, found)):
        raise BadAttribute(f"'{name}' must be a list of two finite numbers")
    return found


def _float_size(op: Op, size: Dim, axis: int) -> Dim | None:
    """None where it hangs on how a quotient that is not known yet rounds."""
    offset, stride = (_floats(op, name)[axis] for name in ("offset_fp", "stride_fp"))
    op.require("step", stride > 0, (f"the stride is {stride}",))
    if isinstance(size, int):
        op.require("window", size - 1 >= offset, (f"it is {offset}, in a dim of {{}}", size))
        return floor(min(_float32((size - offset - 1) / stride), MAX_DIM)) + 1
    scale = max(offset.as_integer_ratio()[1], stride.as_integer_ratio()[1])
    if scale > _FINEST_FRACTION:
        return None
    return _count_samples(op, (size - 1) * scale - int(offset * scale), int(stride * scale))


def _count_samples(op: Op, span: Dim, stride: Dim) -> Dim:
    op.require_range("step", "stride", [stride], 1)
    op.require("window", at_least(span, 0), ("it lies {} past the last sample", -span))
    return floordiv(span, stride) + 1


@rule(
    "tosa.sized_resize",
    operands="input",
    requires={
        "step": "a stride must be above 0",
        "window": "the offset must lie inside the input",
        "shift": f"the shift must lie between 0 and {_LARGEST_SHIFT}",
    },
)
def sized_resize(op: Op) -> Dims:
    N, IH, IW, C = op.operand(0, rank=4)
    computed = _float_size if op.numbers("stride", 2)[0] == 0 else _fixed_point_size
    OH, OW = (
        computed(op, size, axis) if given is None else given
        for axis, (size, given) in enumerate(zip((IH, IW), op.entries("output_size", 2)))
    )
    if OH is None or OW is None:
        raise Blocked("the size hangs on how a float stride rounds", (N, OH, OW, C))
    return N, OH, OW, C
