"""TOSA ops for a patch, by today's names. A list becomes an operand or an attribute, as the file's era has it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby

from tosashape.ir.constants import Dense, shape_constant
from tosashape.ir.dialect import OLD_ATTRIBUTES
from tosashape.ir.eras import Version, has_output_shape, version_of
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.patch import Attribute, Patch
from tosashape.ir.program import Block, Function, Operation, Value, producer
from tosashape.ir.types import DeclaredDims, Type, shape_type
from tosashape.rewrites.building.sites import NotKnown, Users, users_in
from tosashape.rules import operand_index

ListEntry = int | Value  # of a list: a number, or a shape of length 1


@contextmanager
def new_ops(patch: Patch, function: Function, assumed: Version = "1.0") -> Iterator[NewOps]:
    """At the end, the constants that lost their last user go. `assumed` is for a file that shows no version."""
    ops = NewOps(patch, function, assumed)
    yield ops
    ops.finish()


class NewOps:
    """Visit a block's ops in order with `at`. New ops go before the one visited, and an equal one serves again."""

    def __init__(self, patch: Patch, function: Function, assumed: Version) -> None:
        self.patch = patch
        self.released: set[Value] = set()
        self._function, self._assumed = function, assumed
        self._place: Operation
        self._block = function.body
        self._wanted: dict[Value, dict[Dense, list[tuple[Operation, int]]]] = {}  # in place of each old constant
        self._made: dict[tuple[object, ...], Value] = {}

    @cached_property
    def version(self) -> Version:
        return version_of(self.patch.module, default=self._assumed)

    @cached_property
    def has_output_shape(self) -> bool:
        return has_output_shape(self.patch.module)

    @cached_property
    def users(self) -> Users:
        """As they were before the patch."""
        return users_in(self._function)

    def at(self, op: Operation, block: Block | None = None) -> NewOps:
        """`block` is the region that holds the op, if one does."""
        self._place, self._block = op, block or self._function.body
        return self

    def op(self, name: str, operands: Sequence[Value], type: Type, **attributes: Attribute) -> Value:
        hashable = [tuple(each) if isinstance(each, list) else each for each in attributes.values()]
        key = self._block, name, type, *hashable, *operands
        if key not in self._made:
            self._made[key] = self.patch.insert(self._place, name, operands, type, attributes, _HINTS.get(name))
        return self._made[key]

    def like(self, name: str, operands: Sequence[Value], dims: DeclaredDims, **attributes: Attribute) -> Value:
        """An op whose result has its first operand's element type."""
        return self.op(name, operands, self.patch.type(operands[0]).with_dims(dims), **attributes)

    def constant(self, contents: Dense) -> Value:
        return self.op(_constant_op(contents), [], contents.type, values=contents)

    def shape(self, entries: Sequence[ListEntry]) -> Value:
        parts: list[Value] = []
        for is_number, run in groupby(entries, lambda entry: isinstance(entry, int)):
            listed = list(run)
            parts += [self.constant(_numbers(listed))] if is_number else [e for e in listed if isinstance(e, Value)]
        if len(parts) > 1:
            return self.op("tosa.concat_shape", parts, shape_type(len(entries)))
        return parts[0] if parts else self.constant(_numbers([]))

    def dim(self, source: Value, axis: int) -> Value:
        return self.op("tosa.dim", [source], shape_type(1), axis=axis)

    def with_lists(self, name: str, source: Value, dims: DeclaredDims, **lists: Sequence[ListEntry]) -> Value:
        """A reshape, slice or tile."""
        if self.version != "0.80" or (name == "tosa.tile" and self._has_shape_constants):
            return self.like(name, [source, *map(self.shape, lists.values())], dims)
        attributes = {OLD_ATTRIBUTES.get(key, key): self._only_numbers(entries) for key, entries in lists.items()}
        return self.like(name, [source], dims, **attributes)

    @cached_property
    def _has_shape_constants(self) -> bool:
        """LLVM 20 has them, for tile and pad only."""
        return "tosa.const_shape" in self.patch.module.forms_by_name

    def reshape(self, source: Value, shape: Sequence[ListEntry]) -> Value:
        return self.with_lists("tosa.reshape", source, sizes_of(shape), shape=shape)

    def set_list(self, name: str, entries: Sequence[ListEntry]) -> None:
        """Change a list of the op that is visited."""
        op, patch = self._place, self.patch
        index = None if op in patch.rewritten else operand_index(op, name)
        if index is None:
            patch.set_attribute(op, OLD_ATTRIBUTES.get(name, name), self._only_numbers(entries))
        elif op.operands[index].type.kind == "tensor":
            self.set_constant(index, Dense.of(op.operands[index].type, self._only_numbers(entries)))
        elif all(isinstance(entry, int) for entry in entries):
            self.set_constant(index, _numbers(entries))
        else:
            self.set_operand(index, self.shape(entries))

    def set_constant(self, index: int, contents: Dense) -> None:
        """Give the op that is visited this constant as an operand."""
        if _is_constant(old := self._place.operands[index]):
            self._wanted.setdefault(old, {}).setdefault(contents, []).append((self._place, index))
        else:
            self.set_operand(index, self.constant(contents))

    def release(self, value: Value) -> None:
        """Let its op go if nothing uses it in the end, and so the shape arithmetic behind that op."""
        work = [value]
        while work:
            if (value := work.pop()) not in self.released and isinstance(value.owner, Operation):
                self.released.add(value)
                work += [each for each in value.owner.operands if each.type.kind == "shape"]

    def finish(self) -> None:
        """A constant that all its users want changed is changed in place. What they want besides follows it."""
        patch = self.patch
        for old, wanted in self._wanted.items():
            is_free = len(self.users[old]) == sum(map(len, wanted.values()))
            for contents, uses in wanted.items():
                if is_free:
                    patch.set_constant(old, contents)
                    is_free = False
                    continue
                name = _constant_op(contents)
                new = patch.insert(old, name, [], contents.type, {"values": contents}, _HINTS.get(name))
                self.released.update([old, new])
                for op, index in uses:
                    patch.set_operand(op, index, new)
        if self.released:
            patch.remove_unused(self._function.body, self.released)

    def set_operand(self, index: int, value: Value) -> None:
        if _is_constant(old := self._place.operands[index]):
            self.released.add(old)
        self.patch.set_operand(self._place, index, value)

    def _only_numbers(self, entries: Sequence[ListEntry]) -> list[int]:
        numbers = [entry for entry in entries if isinstance(entry, int)]
        if len(numbers) < len(entries):
            raise self.patch.refusal(self._place, "a size is known only at run time, which this op's form cannot say")
        return numbers


_HINTS = {
    "tosa.const_shape": "shape",
    "tosa.concat_shape": "shape",
    "tensor.dim": "size",
    "arith.divsi": "size",
    "tensor.expand_shape": "expanded",
    "arith.constant": "index",
}


def sizes_of(entries: Sequence[ListEntry]) -> DeclaredDims:
    return tuple([entry if isinstance(entry, int) and entry >= 0 else None for entry in entries])


def _numbers(entries: Sequence[ListEntry]) -> Dense:
    numbers = tuple([entry for entry in entries if isinstance(entry, int)])
    if (largest := max(map(abs, numbers), default=0)) > MAX_DIM:
        raise NotKnown(f"a size here would be {largest}, which does not fit a signed 64-bit integer")
    return shape_constant(numbers)


def _constant_op(contents: Dense) -> str:
    return "tosa.const_shape" if contents.type.kind == "shape" else "tosa.const"


def _is_constant(value: Value) -> bool:
    return producer(value, "tosa.const", "tosa.const_shape") is not None
