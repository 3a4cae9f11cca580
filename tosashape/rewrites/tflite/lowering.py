"""What all lowerings share: the op that is lowered, the ops that most of them write, and the ways to give up."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.constants import Dense
from tosashape.ir.errors import shorten
from tosashape.ir.patch import Attribute
from tosashape.ir.program import Operation, Value
from tosashape.ir.types import DeclaredDims, Type, scalar_type
from tosashape.rewrites.building.new_ops import NewOps
from tosashape.rewrites.building.sites import NotKnown
from tosashape.rules import BUILTIN_RULES

_LARGEST_F32 = float.fromhex("0x1.fffffep127")
_RANGES = {"RELU": (0, _LARGEST_F32), "RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1)}
_SCALES_LOST = "it is quantised, and the exporter dropped its scales and zero points"
_REMOVABLE = {*BUILTIN_RULES, "arith.constant", "tfl.shape", "tfl.no_value", "tfl.slice"}


class CannotLower(Exception):
    """No fact about the sizes would change this. Where one would, `NotKnown` is raised."""


class Lowering:
    """A lowering is a function from this to the op's result. It raises before it has written an op."""

    def __init__(self, new: NewOps, op: Operation) -> None:
        self.new, self.op, self.attributes = new, op, op.form.attributes
        self.operands = op.operands
        self.type = op.results[0].type
        self.activation = self.attributes.string("fused_activation_function") or "NONE"
        if self.activation != "NONE" and self.type.integer_bits:
            raise CannotLower(_SCALES_LOST)
        if self.activation not in ("NONE", "TANH", *_RANGES):
            raise CannotLower(f"TOSA has no activation {shorten(self.activation)}")

    def element(self, *allowed: str) -> str:
        for type in (self.operands[0].type, self.type):
            if type.element not in allowed or type.element != self.type.element:
                raise CannotLower(f"that is not done for elements of type {shorten(type.element)}")
        return self.type.element

    def require_floats(self, *values: Value) -> None:
        for type in [value.type for value in values if value.type.kind == "tensor"] + [self.type]:
            if type.element != "f32":
                other = f"that is not done for elements of type {shorten(type.element)}"
                raise CannotLower(_SCALES_LOST if type.integer_bits else other)

    def single(self, number: float, element: str = "f32", rank: int = 1) -> Value:
        return self.new.constant(Dense.of(Type("tensor", (1,) * rank, element), [number]))

    def activated(self, value: Value) -> Value:
        if self.activation == "TANH":
            return self.new.op("tosa.tanh", [value], value.type)
        return self.clamped(value, *_RANGES[self.activation]) if self.activation in _RANGES else value

    def clamped(self, value: Value, *bounds: float) -> Value:
        low, high = (Dense.of(scalar_type("f32"), [bound]) for bound in bounds)
        return self.new.op("tosa.clamp", [value], value.type, min_val=low, max_val=high)

    def convolution(self, name: str, operands: Sequence[Value], dims: DeclaredDims, **window: Attribute) -> Value:
        zero = self.single(0)
        return self.new.like(name, [*operands, zero, zero], dims, **window, acc_type=scalar_type("f32"))

    def slice(self, source: Value, start: list[int], dims: DeclaredDims) -> Value:
        return self.new.with_lists("tosa.slice", source, dims, start=start, size=[dim or -1 for dim in dims])

    def part(self, whole: Value, axis: int, index: int, count: int) -> Value:
        """One of `count` equal parts."""
        if count == 1:
            return whole
        dims = list(whole.type.dims or ())
        dims[axis] = length = (dims[axis] or 0) // count
        return self.slice(whole, [index * length * (at == axis) for at in range(len(dims))], tuple(dims))

    def release(self, operand: Value) -> None:
        """Let all that computes it go, unless something else uses that. The types now hold what it said."""
        work, released = [operand], self.new.released
        while work:
            value = work.pop()
            op = value.owner
            if value not in released and isinstance(op, Operation) and op.name in _REMOVABLE:
                released.add(value)
                work += op.operands if op.name != "tfl.shape" else ()


def known_sizes(type: Type, axes: slice = slice(None)) -> list[int]:
    if type.dims is None or None in type.dims[axes]:
        raise NotKnown
    return [size or 0 for size in type.dims[axes]]


def height_and_width(type: Type) -> list[int]:
    return known_sizes(type, slice(1, 3))
