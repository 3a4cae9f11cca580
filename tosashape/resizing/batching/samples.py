"""Where the samples lie in each value, and the ops that bring them into the shape that an op needs.

N is outermost in every tensor that depends on a batched input, so any two of its shapes differ by a reshape. Mostly N
is merged into the first dim. A reshape is added only where an op needs another shape than is at hand.
"""

from __future__ import annotations

from typing import NamedTuple

from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.ir.types import Type
from tosashape.rewrites.building.new_ops import NewOps
from tosashape.rewrites.building.run_time import RunTime
from tosashape.rules.op import Dims, declared
from tosashape.rules.quant import PER_AXIS
from tosashape.solver.result import Result

_SHARED_SCALES = "{} has a scale for each index of an axis that the batch would change"


class Refused(Exception):
    """With the reason."""


class Held(NamedTuple):
    """A value of the new function with all the samples' elements, in some shape."""

    value: Value
    dims: Dims


class Samples:
    def __init__(self, result: Result, new: NewOps, size: Dim) -> None:
        self.result, self.new, self.patch, self.size = result, new, new.patch, size
        self.held: dict[Value, Held] = {}
        self.reshaped: dict[Value, Held] = {}  # the source of each reshape
        self.run_time: RunTime
        self.op: Operation  # the one that is visited

    def dims(self, value: Value) -> Dims:
        """For one sample."""
        if (dims := self.result.dims(value)) is None:
            raise Refused(f"the rank of {value.name} is unknown")
        return dims

    def merged(self, dims: Dims) -> Dims:
        return (self.size * dims[0], *dims[1:]) if dims else (self.size,)

    def hold(self, value: Value, dims: Dims) -> None:
        self.held[value] = Held(value, dims)
        self.patch.retype(value, self._type(value, dims))

    def give(self, raised: bool = False) -> None:
        """The op's results have the samples on an axis of their own if it is `raised`, and else merged."""
        for value in self.op.results:
            self.hold(value, (self.size, *self.dims(value)) if raised else self.merged(self.dims(value)))

    def view(self, value: Value, dims: Dims) -> Value:
        """The same elements in this shape."""
        held = self.held.get(value) or Held(value, self.dims(value))
        if held.dims != dims and value in self.reshaped:
            self.new.released.add(value)
            held = self.reshaped[value]
        if held.dims == dims:
            return held.value
        old, new = self.patch.type(held.value), self._type(value, dims)
        if old.element == new.element:
            return self.run_time.reshape(held.value, dims)
        # MLIR lets no reshape rename the axis that has the scales, so the stored integers are reshaped.
        stored = self.new.op("quant.scast", [held.value], old._replace(element=f"i{old.storage_bits}"))
        return self.new.op("quant.scast", [self.run_time.reshape(stored, dims)], new)

    def take(self, index: int, dims: Dims) -> None:
        value = self.op.operands[index]
        if (view := self.view(value, dims)) is not value:
            self.new.set_operand(index, view)

    def take_each(self, count: int, raised: bool = False) -> None:
        """The first operands, with all the samples."""
        for index in range(count):
            self.take_all(index, raised)
        self.require_shared(count)

    def take_all(self, index: int, raised: bool = False) -> None:
        dims = self.dims(self.op.operands[index])
        self.take_all_as(index, (1, *dims) if raised or not dims else dims)

    def take_all_as(self, index: int, dims: Dims) -> None:
        """`dims` is some shape of one sample, into which all are merged. An operand that they share is tiled."""
        value, whole = self.op.operands[index], self.merged(dims)
        if value in self.held:
            return self.take(index, whole)
        tiled = self.run_time.tile(self.view(value, dims), dims, [self.size, *[1] * (len(dims) - 1)])
        self.require_element(tiled, self._type(value, whole))
        return self.new.set_operand(index, tiled)

    def require_shared(self, first: int) -> None:
        for value in self.op.operands[first:]:
            if value in self.held:
                raise Refused(f"{value.name} differs from sample to sample, and must be the same for all")

    def receive(self, value: Value, axis: int) -> None:
        """An input, which has the samples on this axis."""
        before, after = self._around(value, axis)
        dims = (*before, self.size, *after)
        self.held[value] = Held(value, dims)
        self.patch.retype(value, value.type.with_dims(declared(dims)))
        if product(before) != 1:
            front, perms = (self.size, *before, *after), [axis, *range(axis), *range(axis + 1, len(dims))]
            self.held[value] = Held(self._transposed(value, self._type(value, front), perms), front)
            self.new.released.add(self.held[value].value)

    def hand_over(self, index: int, axis: int) -> None:
        """A result, which is to have the samples on this axis."""
        value = self.op.operands[index]
        before, after = self._around(value, axis)
        dims = (*before, self.size, *after)
        if product(before) == 1:
            return self.take(index, dims)
        source = self.view(value, (self.size, *before, *after))
        type, perms = value.type.with_dims(declared(dims)), [*range(1, axis + 1), 0, *range(axis + 1, len(dims))]
        return self.new.set_operand(index, self._transposed(source, type, perms))

    def _around(self, value: Value, axis: int) -> tuple[Dims, Dims]:
        if (per_axis := PER_AXIS.fullmatch(value.type.element)) and int(per_axis[1]) == axis:
            raise Refused(_SHARED_SCALES.format(value.name))
        return self.dims(value)[:axis], self.dims(value)[axis + 1 :]

    def _transposed(self, source: Value, type: Type, perms: list[int]) -> Value:
        self.require_element(source, type)
        return self.new.op("tosa.transpose", [source], type, perms=perms)

    def require_element(self, source: Value, type: Type) -> None:
        """For an op that keeps its operand's element type, with the number of the axis that has the scales."""
        if self.patch.type(source).element != type.element:
            raise Refused(_SHARED_SCALES.format(source.name))

    def _type(self, value: Value, dims: Dims) -> Type:
        """A type that is quantised along an axis names the one where that lies now."""
        element = value.type.element
        if element.startswith("!quant") and "{" in element:
            per_axis = PER_AXIS.fullmatch(element)
            own = self.dims(value)[int(per_axis[1]) :] if per_axis else ()
            axes = [at for at, dim in enumerate(dims) if (dim,) == own[:1] and product(dims[at:]) == product(own)]
            if not per_axis or not axes:
                raise Refused(_SHARED_SCALES.format(value.name))
            element = f"{element[: per_axis.start(1)]}{axes[-1]}{element[per_axis.end(1) :]}"
        return value.type.with_dims(declared(dims))._replace(element=element)
