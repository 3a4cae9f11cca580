"""An op with what was solved where it stands."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from tosashape.ir.constants import read_constant
from tosashape.ir.program import Block, Form, Function, Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules import operand_index
from tosashape.rules.op import Dims, as_values
from tosashape.solver.result import Result

Users = Mapping[Value, Sequence[Operation]]


class NotKnown(Exception):
    """A shape or a list was not solved, or is not one number."""


def users_in(function: Function) -> Users:
    users: dict[Value, list[Operation]] = {}
    for op in function.body.walk():
        for value in op.operands:
            users.setdefault(value, []).append(op)
    return users


class OpSite:
    """An op, with what was solved where it stands. In a region that cannot run, only static types say anything."""

    def __init__(self, op: Operation, block: Block, view: Result, runs: bool) -> None:
        self.op, self.block, self.view, self.runs = op, block, view, runs

    def dims(self, value: Value) -> Dims:
        if value.type.is_static:
            return tuple([size or 0 for size in value.type.dims or ()])
        if not self.runs or (dims := self.view.simplified_dims(value)) is None:
            raise NotKnown(f"the shape of {value.name} is not known")
        return dims

    def contents(self, value: Value) -> Dims:
        if self.runs and (entries := self.view.contents(value)) is not None:
            return as_values(entries)
        if constant := read_constant(self.view.module, value):
            return tuple(map(int, constant.numbers()))
        raise NotKnown(f"the contents of {value.name} are not known")

    def parameter(self, name: str) -> Dims:
        index = operand_index(self.op, name)
        return self.op.form.attributes.integers(name) if index is None else self.contents(self.op.operands[index])

    def number(self, dim: Dim, what: str = "a size") -> int:
        number = dim if isinstance(dim, int) else self.view.number(dim)
        if number is None:
            raise NotKnown(f"{what}, {self.view.public(dim)}, is not one number")
        return number


def sites(result: Result, wanted: Callable[[Form], object] = bool) -> Iterator[OpSite]:
    """The ops of a function, in order: all of them, or those whose form is wanted."""
    wanted = cache(wanted)

    def within(block: Block, view: Result, runs: bool) -> Iterator[OpSite]:
        for op in block.ops:
            if wanted(op.form):
                yield OpSite(op, block, view, runs)
            for region in op.regions:
                inner = view.region(region) if runs else None
                yield from within(region, inner or view, inner is not None)

    return within(result.function.body, result, True)
