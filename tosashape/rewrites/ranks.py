"""Rank equalisation: the lower-rank operands of a broadcasting op are reshaped with leading 1s."""

from __future__ import annotations

from tosashape.ir.formats.text import printing
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Operation, Value
from tosashape.ir.types import Type
from tosashape.rewrites.building import Builder, Tensor, typed, with_sizes
from tosashape.rewrites.draft import Shapes
from tosashape.rules.elementwise import binary, mul, select

# How many of the op's operands broadcast. The shift of a `mul` does not.
_BROADCASTING = dict.fromkeys(binary.names + mul.names, 2) | dict.fromkeys(select.names, 3)


def equalize(editor: Editor, shapes: Shapes) -> None:
    builder = Builder(editor, shapes)
    for block in builder.blocks():
        for op in block.ops:
            if op.name in _BROADCASTING:
                _equalize(builder, op)


def _solved_type(shapes: Shapes, value: Value) -> Type:
    dims = shapes.dims(value)
    return value.type if dims is None else with_sizes(value.type, dims)


def _equalize(builder: Builder, op: Operation) -> None:
    shapes, operands = builder.shapes, op.operands[: _BROADCASTING[op.name]]
    ranks = [None if (dims := _solved_type(shapes, each).dims) is None else len(dims) for each in operands + op.results]
    highest = max(rank or 0 for rank in ranks)
    for index, (value, rank) in enumerate(zip(operands, ranks)):
        if rank is not None and rank < highest:
            raised = _with_leading_ones(builder, op, value, highest - rank)
            if solved := shapes.dims(value):
                shapes.added[raised[0]] = (1,) * (highest - rank) + solved
            builder.set_operand(op, index, raised)


def _with_leading_ones(builder: Builder, op: Operation, value: Value, count: int) -> Tensor:
    source, solved = typed(value), _solved_type(builder.shapes, value)
    sizes = (1,) * count + (solved.dims or ())
    type = solved.with_dims(sizes)
    numbers = [-1 if size is None else size for size in sizes]
    several = sizes.count(None) > 1
    if builder.era.version != "0.80":
        entries = [
            builder.dim(op, source, axis) if several and size == -1 else size
            for axis, size in enumerate(numbers, -count)
        ]
        return builder.tosa(op, "reshape", [source, builder.shape(op, entries)], type)
    if several:
        return _expanded(builder, op, builder.cast(op, source, solved), count)
    new_shape = str(numbers) if builder.era.has_bracket_lists else numbers
    return builder.tosa(op, "reshape", [source], type, {"new_shape": new_shape})


def _expanded(builder: Builder, op: Operation, source: Tensor, count: int) -> Tensor:
    """Before 1.0 a reshape takes one -1 at most, and there is no `tosa.dim`."""
    dims = (1,) * count + (source[1].dims or ())
    groups = [list(range(count + 1)), *[[axis] for axis in range(count + 1, len(dims))]]
    sizes = None
    if builder.era.has_output_shape:
        sizes = [builder.tensor_dim(op, source, axis) if dim is None else dim for axis, dim in enumerate(dims, -count)]
    type = source[1].with_dims(dims)

    def text(name: str) -> str:
        return printing.regrouping("tensor.expand_shape", source, groups, sizes, (name, type), builder.generic)

    return builder.add(op, "expanded", text), type
