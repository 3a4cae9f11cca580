"""Turns the reshapes that only merge or split axes into `tensor.collapse_shape` and `tensor.expand_shape`."""

from __future__ import annotations

from collections import ChainMap
from math import prod
from typing import NamedTuple

from tosashape.ir.formats.text import printing
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.types import Type
from tosashape.rewrites.building import Builder, Tensor, typed, with_sizes
from tosashape.rewrites.draft import Shapes
from tosashape.rewrites.groups import Groups, find_groups
from tosashape.rewrites.ties import tying_reshapes
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.op import Dims

_RESHAPES = ("tosa.reshape", "tensor.collapse_shape", "tensor.expand_shape")
_LONGEST_CHAIN = 8  # of the values that a reshape is compared with

Holder = tuple[Value, int]  # a tensor and one of its axes


class _Plan(NamedTuple):
    source: Value
    groups: Groups | None  # None where the shapes are the same
    holders: dict[int, Holder]  # where an expansion reads the sizes that no division gives


def regroup(editor: Editor, shapes: Shapes) -> None:
    _Reassociating(Builder(editor, shapes)).run()


class _Reassociating:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.editor = builder.editor
        self.shapes = builder.shapes
        self.ties = tying_reshapes(self.shapes.answer)  # without them the model would accept more inputs
        self.plans: dict[Operation, _Plan] = {}
        self.undone: dict[Value, Value] = {}  # a result that is an earlier value again
        self.chains: dict[Value, list[Value]] = {}  # the values with the same elements, earliest first

    def run(self) -> None:
        body = self.shapes.function.body
        self._plan_block(body, ChainMap())
        dead = self._dead(list(body.walk()))
        for block in self.builder.blocks():
            for op in block.ops:
                if op in dead:
                    self.editor.remove(op)
                elif op in self.plans:
                    self.editor.replace_op(op, self._text(op, self.plans[op]))
                else:
                    for index, value in enumerate(op.operands):
                        if value in self.undone:
                            self.editor.set_operand(op, index, self.undone[value].name)

    def _dims(self, value: Value) -> Dims:
        return self.shapes.dims(value) or ()

    def _plan_block(self, block: Block, holders: ChainMap[Dim, Holder]) -> None:
        self.shapes.enter(block)
        self._hold(block.arguments, holders)
        for op in block.ops:
            for region in op.regions:
                self._plan_block(region, holders.new_child())
                self.shapes.enter(block)
            if (
                op.name in _RESHAPES
                and len(op.results) == 1
                and self.shapes.originals.get(op.results[0]) not in self.ties
            ):
                self._plan(op, holders)
            self._hold([value for value in op.results if value not in self.undone], holders)

    def _hold(self, values: list[Value], holders: ChainMap[Dim, Holder]) -> None:
        for value in values:
            if value.type.kind == "tensor" and not value.type.is_static:
                for axis, dim in enumerate(self._dims(value)):
                    holders.setdefault(dim, (value, axis))

    def _plan(self, op: Operation, holders: ChainMap[Dim, Holder]) -> None:
        operand, result = self.undone.get(op.operands[0], op.operands[0]), op.results[0]
        if self.shapes.dims(operand) is None or self.shapes.dims(result) is None:
            return
        if operand.type.with_dims(None) != result.type.with_dims(None):
            return
        if result.type.encoding and not self.builder.era.has_output_shape:
            return  # those releases' collapses and expansions drop an encoding
        chain = [value for value in [*self.chains.get(operand, []), operand] if self.shapes.dims(value) is not None]
        self.chains[result] = chain = chain[:1] + chain[1:][-_LONGEST_CHAIN:]
        dims = self._dims(result)
        for source in chain[:-1]:
            if len(self._dims(source)) == len(dims) and all(map(self.shapes.equal, self._dims(source), dims)):
                self.plans[op] = _Plan(source, None, {})
                if source.type == result.type:
                    self.undone[result] = source
                return
        for source in chain if op.name == "tosa.reshape" else chain[:-1]:
            groups = find_groups(self._dims(source), dims, self.shapes.equal)
            expands = len(dims) > len(self._dims(source))
            if groups is not None and (found := self._holders(dims, groups if expands else [], holders)) is not None:
                self.plans[op] = _Plan(source, groups, found)
                return

    def _holders(self, dims: Dims, groups: Groups, holders: ChainMap[Dim, Holder]) -> dict[int, Holder] | None:
        """Division gives one `?` of each group. The others must be read from tensors that are at hand."""
        found: dict[int, Holder] = {}
        for group in groups:
            dynamic = [axis for axis in group if not isinstance(dims[axis], int)]
            if len(dynamic) > 1:
                held = {axis: holders[dims[axis]] for axis in dynamic if dims[axis] in holders}
                if len(held) < len(dynamic) - 1 or not self.builder.era.has_output_shape:
                    return None
                found |= held
        return found

    def _dead(self, ops: list[Operation]) -> set[Operation]:
        """The reshapes and the shape arithmetic whose last users go."""
        used = {value for op in ops for value in op.operands}
        needed: set[Value] = set()
        dead = set()
        for op in reversed(ops):
            if _is_removable(op) and op.results[0] in used and op.results[0] not in needed:
                dead.add(op)
            elif plan := self.plans.get(op):
                needed.update([plan.source, *[value for value, _ in plan.holders.values()]])
            else:
                needed.update([self.undone.get(value, value) for value in op.operands])
        return dead

    def _text(self, op: Operation, plan: _Plan) -> str:
        builder, source, result = self.builder, typed(plan.source), typed(op.results[0])
        if plan.groups is None:
            return printing.tensor_cast(source, result, builder.generic)
        before, after = self._dims(plan.source), self._dims(op.results[0])
        expands = len(after) > len(before)
        # MLIR wants a collapsed dim to be `?` just where one of its group is, whatever we know of their product.
        high = with_sizes(result[1], after if expands else before)
        low = high.with_dims(tuple([_static_product(high, group) for group in plan.groups]))
        source, type = builder.cast(op, source, low if expands else high), high if expands else low
        name = "tensor.expand_shape" if expands else "tensor.collapse_shape"
        sizes = self._output_shape(op, plan, source, after) if expands and builder.era.has_output_shape else None

        def text(value: str) -> str:
            return printing.regrouping(name, source, plan.groups or [], sizes, (value, type), builder.generic)

        if type == result[1]:
            return text(result[0])
        regrouped = builder.add(op, "regrouped", text)
        self.shapes.added[regrouped] = after
        return printing.tensor_cast((regrouped, type), result, builder.generic)

    def _output_shape(self, op: Operation, plan: _Plan, source: Tensor, dims: Dims) -> list[int | str]:
        builder = self.builder
        sizes: dict[int, int | str] = {axis: dim for axis, dim in enumerate(dims) if isinstance(dim, int)}
        sizes |= {axis: builder.tensor_dim(op, typed(value), at) for axis, (value, at) in plan.holders.items()}
        for position, group in enumerate(plan.groups or []):
            for axis in [axis for axis in group if axis not in sizes]:
                others = [sizes[other] for other in group if other != axis]
                size = builder.tensor_dim(op, source, position)
                size = builder.quotient(op, size, prod(other for other in others if isinstance(other, int)))
                for name in [other for other in others if isinstance(other, str)]:
                    size = builder.quotient(op, size, name)
                sizes[axis] = size
        return [sizes[axis] for axis in range(len(dims))]


def _static_product(type: Type, group: list[int]) -> int | None:
    sizes = [(type.dims or ())[axis] for axis in group]
    return None if None in sizes else prod(size for size in sizes if size is not None)


def _is_removable(op: Operation) -> bool:
    kinds = [value.type.kind for value in op.results]
    return (kinds == ["tensor"] and op.name in _RESHAPES) or (kinds == ["shape"] and op.name in BUILTIN_RULES)
