"""Ops that change a value's type."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array, CannotCompute, as_unsigned, dtype_of, integer_range, quantisation_of
from tosashape.evaluation.step import Step, kernel, require


@kernel("tosa.cast")
def cast(step: Step, x: Array) -> Array:
    if step.attributes.flag("input_unsigned"):
        return as_unsigned(x)
    if x.dtype.kind != "f" or step.dtype.kind not in "iu":
        return x
    low, high = integer_range(step.type)
    rounded = np.nan_to_num(np.rint(x))
    # The greatest integer may be no float, but the one above it is.
    return np.where(rounded >= high + 1, high, np.maximum(rounded, low).astype(step.dtype))


@kernel("tosa.identity", "tensor.cast", "quant.scast")
def identity(step: Step, x: Array) -> Array:
    return x


@kernel("builtin.unrealized_conversion_cast")
def conversion(step: Step, *operands: Array) -> list[Array]:
    """Exporters use it to give integers a sign or a quantised type. Any other can mean anything."""
    for source, target, x in zip(step.op.operands, step.op.results, operands):
        is_as_wide = source.type.storage_bits == target.type.storage_bits or target.type.element in ("index", "i64")
        keeps_bits = is_as_wide and x.dtype.kind in "iu" and dtype_of(target.type.element).kind in "iu"
        require(keeps_bits or source.type.element == target.type.element, "the file does not say how it converts")
    return list(operands)


@kernel("quant.qcast", "quant.dcast")
def quantise(step: Step, x: Array) -> Array:
    is_to_real = step.name == "quant.dcast"
    quantisation = quantisation_of(step.op.operands[0].type if is_to_real else step.type, x.ndim)
    if quantisation is None:
        raise CannotCompute("only a uniform quantisation is supported, of a whole tensor or along one axis")
    return quantisation.real(x) if is_to_real else quantisation.stored(x, step.type)
