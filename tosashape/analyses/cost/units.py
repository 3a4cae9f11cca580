"""What one tensor takes, and what one op computes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tosashape.ir.program import Form, Operation, Value
from tosashape.ir.symbolic.dims import Dim, ceildiv, product
from tosashape.ir.types import Type
from tosashape.rules import BUILTIN_RULES, fallback_rule

CONSTANTS = ("tosa.const", "arith.constant", "tfl.pseudo_const", "tfl.pseudo_qconst")
_ACCUMULATING = "conv|mat|mmt|dot|contract|lstm|rnn|svdf|custom|while|\\.if"


class _Product(NamedTuple):
    """Each element of one tensor meets some axes of another."""

    elements: int | None  # an operand, or None for the result
    other: int
    axes: slice


_CONVOLUTION = _Product(None, 1, slice(1, None))
_TRANSPOSED = _Product(0, 1, slice(0, 3))
_MATMUL = _Product(None, 0, slice(-1, None))
_PRODUCTS = {
    "tosa.conv2d": _CONVOLUTION,
    "tosa.conv3d": _CONVOLUTION,
    "tosa.conv2d_block_scaled": _CONVOLUTION._replace(other=2),
    "tosa.depthwise_conv2d": _CONVOLUTION._replace(axes=slice(0, 2)),
    "tosa.transpose_conv2d": _TRANSPOSED,
    "tosa.fully_connected": _CONVOLUTION,
    "tosa.matmul": _MATMUL,
    "tosa.matmul_t": _MATMUL,
    "tosa.matmul_t_block_scaled": _MATMUL,
    "tfl.conv_2d": _CONVOLUTION,
    "tfl.depthwise_conv_2d": _CONVOLUTION._replace(axes=slice(1, 3)),
    "tfl.transpose_conv": _TRANSPOSED._replace(elements=2),
    "tfl.fully_connected": _CONVOLUTION,
}


def bytes_of(type: Type, dims: Sequence[Dim]) -> Dim:
    """Elements below a byte are packed, but for booleans. Each block of a block-scaled type adds a byte of scale."""
    count, bits = product(dims), type.storage_bits
    packed = ceildiv(count * bits, 8) if 1 < bits < 8 else count * type.element_bytes
    return packed + count // type.block_size if type.block_size > 1 else packed


def macs_of(op: Operation, dims_of: Callable[[Value], Sequence[Dim] | None]) -> Dim | None:
    """None if it may multiply and accumulate, but there is no telling how often."""
    how = _PRODUCTS.get(op.name)
    if how is None:
        return None if _may_accumulate(op.form) else 0
    if not op.results or len(op.operands) <= max(how.other, how.elements or 0):
        return None
    elements = dims_of(op.results[0] if how.elements is None else op.operands[how.elements])
    other = dims_of(op.operands[how.other])
    return None if elements is None or other is None else product([*elements, *other[how.axes]])


def _may_accumulate(form: Form) -> bool:
    if form.name.startswith(("linalg.", "tfl.")):
        return "reduction" in form.text or bool(re.search(_ACCUMULATING, form.name))
    is_known = form.name in BUILTIN_RULES or fallback_rule(form) is not None
    return not is_known and any(type.kind == "tensor" for type in form.result_types)
