"""Puts new ops into a block, in the syntax and the era of the file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from tosashape.ir.formats.text import printing
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.types import Type, shape_type
from tosashape.rewrites.draft import Shapes
from tosashape.rules.op import Dims

Tensor = tuple[str, Type]  # a value's name and type


def typed(value: Value) -> Tensor:
    return value.name, value.type


def with_sizes(type: Type, dims: Dims) -> Type:
    return type.with_dims(tuple([dim if isinstance(dim, int) else None for dim in dims]))


class Builder:
    """Works through a block from first op to last, so that an op that it has made can serve again."""

    def __init__(self, editor: Editor, shapes: Shapes) -> None:
        self.editor = editor
        self.shapes = shapes
        self.era = shapes.era
        self.generic = shapes.function.generic
        self._made: dict[str, str] = {}

    def blocks(self) -> Iterator[Block]:
        for block in self.shapes.blocks():
            self._made.clear()
            yield block

    def add(self, before: Operation, hint: str, text: Callable[[str], str]) -> str:
        """The name of a new value. `text` gives its op, from that name."""
        key = text("")
        if key not in self._made:
            self._made[key] = self.editor.new_name(hint)
            self.editor.insert_before(before, text(self._made[key]))
        return self._made[key]

    def tosa(
        self,
        before: Operation,
        name: str,
        operands: Sequence[Tensor],
        type: Type,
        attributes: Mapping[str, printing.AttributeValue] | None = None,
    ) -> Tensor:
        def text(result: str) -> str:
            return printing.tosa_op(self.editor.style, f"tosa.{name}", operands, (result, type), attributes or {})

        return self.add(before, name, text), type

    def shape(self, before: Operation, entries: Sequence[int | Tensor]) -> Tensor:
        """A shape made of numbers and of shapes of length 1."""
        parts: list[Tensor] = []
        for is_constant, run in groupby(entries, lambda entry: isinstance(entry, int)):
            if is_constant:
                parts.append(self._constant(before, [entry for entry in run if isinstance(entry, int)]))
            else:
                parts += [entry for entry in run if not isinstance(entry, int)]
        return parts[0] if len(parts) == 1 else self.tosa(before, "concat_shape", parts, shape_type(len(entries)))

    def _constant(self, before: Operation, numbers: Sequence[int]) -> Tensor:
        style, attribute = self.editor.style, self.editor.constant_attribute
        name = self.add(before, "shape", lambda name: printing.const_shape(style, name, numbers, attribute))
        return name, shape_type(len(numbers))

    def dim(self, before: Operation, source: Tensor, axis: int) -> Tensor:
        return self.tosa(before, "dim", [source], shape_type(1), {"axis": axis})

    def less(self, before: Operation, shape: Tensor, numbers: Sequence[int]) -> Tensor:
        if not any(numbers):
            return shape
        return self.tosa(before, "sub_shape", [shape, self._constant(before, numbers)], shape[1])

    def cast(self, before: Operation, source: Tensor, type: Type) -> Tensor:
        if source[1] == type:
            return source
        return self.add(before, "cast", lambda name: printing.tensor_cast(source, (name, type), self.generic)), type

    def index(self, before: Operation, size: int | str) -> str:
        """A value of type `index`, from a number or from its name."""
        if isinstance(size, str):
            return size
        return self.add(before, f"c{size}", lambda name: printing.index_constant(size, name, self.generic))

    def tensor_dim(self, before: Operation, source: Tensor, axis: int) -> str:
        index = self.index(before, axis)
        return self.add(before, "size", lambda name: printing.tensor_dim(source, index, name, self.generic))

    def quotient(self, before: Operation, size: str, divisor: int | str) -> str:
        if divisor == 1:
            return size
        index = self.index(before, divisor)
        return self.add(
            before, "size", lambda name: printing.index_arithmetic("arith.divsi", size, index, name, self.generic)
        )

    def set_operand(self, op: Operation, index: int, new: Tensor) -> None:
        self.editor.set_operand(op, index, new[0])
        self.editor.set_type(op, index, new[1])
