"""The casts that let an op see an operand at another type than write-back gave it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from tosashape.ir.patch import Patch
from tosashape.ir.program import Block, Function, Operation, Value
from tosashape.ir.types import DeclaredDims, Type


class Signature(NamedTuple):
    inputs: Sequence[Type]
    results: Sequence[Type]


def refined(type: Type, sizes: DeclaredDims | None) -> Type:
    return type if sizes is None or sizes == type.dims or not type.refinable else type.with_dims(sizes)


def loosened(type: Type, other: Type) -> Type:
    """The type without those of its dims, or the rank, that the other one contradicts."""
    if type.dims is None or other.dims is None:
        return type
    agreed = tuple([size if their in (None, size) else None for size, their in zip(type.dims, other.dims)])
    return type.with_dims(agreed if len(type.dims) == len(other.dims) else None)


def agreed(shapes: Sequence[DeclaredDims | None]) -> DeclaredDims | None:
    ranked = [shape for shape in shapes if shape is not None]
    if len(ranked) < len(shapes) or len(set(map(len, ranked))) > 1:
        return None
    return tuple([sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*ranked)])


class Casts:
    def __init__(self, patch: Patch, function: Function, signatures: Mapping[Function, Signature]) -> None:
        self.patch = patch
        self.function = function
        self.signatures = signatures
        self.sources: dict[Value, Value] = {}  # what is used in a value's place
        self.wanted_as_declared: set[Value] = set()  # values that some use needs at their old type
        self.depth = 0  # of the regions around the op that is being retyped
        self._casts: dict[tuple[Value, Type, Operation | None], Value] = {}

    def source(self, value: Value) -> Value:
        return self.sources.get(value, value)

    def type(self, value: Value) -> Type:
        return self.patch.type(self.source(value))

    def refine_by_cast(self, value: Value, type: Type) -> None:
        """From here on the value is used through a cast, except where its old type is wanted."""
        refined = self.sources[value] = self._seen_as(value, type)
        self._casts[refined, self.patch.type(value), None] = value

    def write(self, op: Operation, operands: Sequence[Type], results: Sequence[Type]) -> None:
        """Give an op these types, casting the operands that have others."""
        for index, (value, type) in enumerate(zip(op.operands, operands)):
            if (seen := self._seen_as(value, type, op)) is not value:
                self.patch.set_operand(op, index, seen)
        self.retype_all(op.results, results)

    def retype_all(self, values: Sequence[Value], types: Sequence[Type]) -> None:
        for value, type in zip(values, types):
            if type.refinable:
                self.patch.retype(value, type)

    def required_by(self, op: Operation) -> Signature:
        """The types that an op's operands and results must have, if it takes no others."""
        if op.name == "func.return" and self.function in self.signatures:
            return Signature(self.signatures[self.function].results, [])
        callee = self.patch.module.callee(self.function, op) if op.name == "func.call" else None
        if callee and callee.has_body:  # one that no run calls has no new types, but `--forget` may have erased its old
            return self.signatures.get(callee) or Signature(callee.input_types, callee.result_types)
        return Signature(op.form.operand_types, [value.type for value in op.results])

    def keep(self, op: Operation) -> None:
        """The op stays as it is, with all that is in its regions, unless it is a call of a function that changed."""
        self.write(op, *self.required_by(op))
        self.depth += 1
        for region in op.regions:
            self.keep_block(region)
        self.depth -= 1

    def keep_block(self, block: Block) -> None:
        for op in block.ops:
            self.keep(op)

    def _seen_as(self, value: Value, type: Type, user: Operation | None = None) -> Value:
        """There is one cast for each value and type, right after the definition.

        But a cast that adds a dim or a rank claims something. Inside a region, which may not run, it stays by its user.
        """
        source, own = self.source(value), self.type(value)
        if own == type or not own.refinable:
            return source
        if type == value.type:
            self.wanted_as_declared.add(value)
        user = user if self.depth and not own.implies(type) else None
        if (source, type, user) not in self._casts:
            # Only code that cannot run asks for a type that contradicts the value's, but it must still verify.
            operand = source if loosened(type, own) == type else self._seen_as(source, own.with_dims(None))
            name = "tensor.cast" if own.kind == "tensor" else "builtin.unrealized_conversion_cast"
            cast = self.patch.insert(user or self._place_of(operand), name, [operand], type, hint=f"cast_{source}")
            self._casts[source, type, user] = cast
        return self._casts[source, type, user]

    def _place_of(self, value: Value) -> Value:
        """tosa-opt reads a cast only once it has met TOSA. In bytecode, only a leading constant can see to that."""
        if value.owner is not self.function.body or self.patch.module.source.has_lines:
            return value
        leading = takewhile(lambda op: not op.operands and not op.regions, self.function.body.ops)
        return next((op.results[0] for op in leading if op.name == "tosa.const"), value)
