"""Ops of the `tensor` and `arith` dialects for a patch, for what TOSA's own cannot say."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.constants import Dense
from tosashape.ir.patch import Attribute
from tosashape.ir.program import Value
from tosashape.ir.types import DYNAMIC, Type, scalar_type
from tosashape.rewrites.building.new_ops import NewOps

Size = int | Value  # a number, or a value of type `index`

_INDEX = scalar_type("index")


def cast(new: NewOps, source: Value, type: Type) -> Value:
    return source if source.type == type else new.op("tensor.cast", [source], type)


def size_of(new: NewOps, source: Value, axis: int) -> Value:
    return new.op("tensor.dim", [source, _index(new, axis)], _INDEX)


def quotient(new: NewOps, size: Value, divisor: Size) -> Value:
    return size if divisor == 1 else new.op("arith.divsi", [size, _index(new, divisor)], _INDEX)


def _index(new: NewOps, size: Size) -> Value:
    return new.op("arith.constant", [], _INDEX, value=Dense.of(_INDEX, [size])) if isinstance(size, int) else size


def expansion(
    source: Value, groups: Sequence[Sequence[int]], sizes: Sequence[Size] | None
) -> tuple[list[Value], dict[str, Attribute]]:
    """The operands and attributes of a `tensor.expand_shape`. It has no `sizes` before LLVM 19."""
    attributes: dict[str, Attribute] = {"reassociation": tuple(map(tuple, groups))}
    if sizes is not None:
        attributes["static_output_shape"] = [size if isinstance(size, int) else DYNAMIC for size in sizes]
    return [source, *[size for size in sizes or () if isinstance(size, Value)]], attributes
