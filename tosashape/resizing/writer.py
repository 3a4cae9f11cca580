"""What an option has at hand to write its meaning into the op that is visited."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import prod

from tosashape.idioms.picks import Reading
from tosashape.ir.constants import Dense, is_constant
from tosashape.ir.program import Operation, Value, producer
from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing.factors import Axes, Factor, leaves_of
from tosashape.resizing.grids import Grid
from tosashape.resizing.structure import Structure
from tosashape.rewrites.building.run_time import RunTime
from tosashape.rules.op import declared
from tosashape.rules.spec import Padding
from tosashape.rules.windows import MARK

MOST_WRITTEN = 2**20  # elements of a new constant. A larger one that repeats is tiled at run time


class Unwritable(Exception):
    """With the reason."""


class Writer:
    def __init__(self, structure: Structure, dim: Callable[[Factor], Dim], run_time: RunTime) -> None:
        self.structure, self.dim, self.run_time = structure, dim, run_time
        self.new, self.patch = run_time.new, run_time.new.patch
        self.op: Operation
        self.given: set[int] = set()  # the op's operands that were written anew
        self.gathered: dict[int, Reading] = {}  # what an op that stands for some gathers now does along each axis
        self.has_marks = False  # of the modes of padding
        self.stand_ins: list[tuple[Operation, str]] = []  # ops that only have the right shapes, each with what it is
        self.postponed: dict[Operation, list[Callable[[Writer], None]]] = {}
        self._lists: dict[str, dict[int, Dim]] = {}
        self._last: dict[Hashable, Callable[[Writer], None]] = {}

    def visit(self, op: Operation) -> None:
        self.op, self.given, self._lists, self._last = op, set(), {}, {}
        self.gathered = {}
        self.new.at(op)

    def dims(self, axes: Iterable[Factor]) -> list[Dim]:
        return list(map(self.dim, axes))

    @property
    def source_dims(self) -> list[Dim]:
        return self.dims(self.structure.operands[self.op][0])

    @property
    def result_dims(self) -> list[Dim]:
        return self.dims(self.structure.axes[self.op.results[0]])

    def edit(self, name: str, entries: Mapping[int, Dim]) -> None:
        """Change these entries of one of the op's lists."""
        self._lists.setdefault(name, {}).update(entries)

    def edited(self, name: str) -> list[Dim]:
        changes = self._lists.get(name, {})
        return [changes.get(at, old) for at, old in enumerate(self.structure.numbers(self.op, name))]

    def at_last(self, step: Callable[[Writer], None]) -> None:
        """Once for the op, when each of its axes has had its say."""
        self._last[step] = step

    def later(self, op: Operation, step: Callable[[Writer], None]) -> None:
        self.postponed.setdefault(op, []).append(step)

    def mark(self, mode: Padding) -> None:
        """The solver then pads and floors as the source does, and write-back fits the padding to the new remainder."""
        self.has_marks = True
        self.patch.set_attribute(self.op, MARK, mode)

    def stand_in(self, name: str, operands: Sequence[Value], what: str) -> None:
        """An op that answers questions about shapes, where only a number could be written."""
        self._lists = {}
        self.stand_ins.append((self.op, what))
        self.patch.replace(self.op, name, operands)

    def finish(self) -> None:
        for step in [*self._last.values(), *self.postponed.pop(self.op, ())]:
            step(self)
        for name in self._lists:
            if (entries := self.edited(name)) != list(self.structure.numbers(self.op, name)):
                self.new.set_list(name, self.run_time.entries(entries))

    def replace(self, value: Value) -> None:
        """The op gives this value instead."""
        self._lists = {}
        self.patch.replace(self.op, "tosa.identity", [value])
        self.given.update(range(1, len(self.op.operands)))
        self.new.released.update(filter(is_constant, self.op.operands))

    def give(self, index: int, value: Dense | Value) -> None:
        """A new operand, in place of one that does not depend on the inputs."""
        self.given.add(index)
        old = self.op.operands[index]
        while not is_constant(old) and isinstance(old.owner, Operation) and old.owner.operands:
            self.new.released.add(old)
            old = old.owner.operands[0]
        if isinstance(value, Dense) and producer(self.op.operands[index], "tosa.const"):
            return self.new.set_constant(index, value)
        return self.new.set_operand(index, self.new.constant(value) if isinstance(value, Dense) else value)

    def give_uniform(self, index: int, value: Dense | Value) -> None:
        """One element, of any rank. It is repeated only if the op does not broadcast it."""
        axes = self.structure.operands[self.op][index]
        others = [each for at, each in enumerate(self.structure.operands[self.op][:2]) if at != index]
        result = self.structure.axes[self.op.results[0]]
        if self.op.name in _BROADCASTS and [[axis.size for axis in each] for each in others] == [
            [a.size for a in result]
        ]:
            return self.give(index, self._shaped(value, [1] * len(axes)))
        return self.give_by_leaves(index, value, [1] * len(leaves_of(axes)))

    def give_by_leaves(self, index: int, value: Dense | Value, dims: Sequence[Dim]) -> None:
        """`dims` are the value's, one for each leaf of the operand. It is repeated along those where it has a 1."""
        axes = self.structure.operands[self.op][index]
        sizes, wanted = self.dims(leaves_of(axes)), self.dims(axes)
        numbers = [size for size in sizes if isinstance(size, int)]
        if isinstance(value, Dense) and len(numbers) == len(sizes) and prod(numbers) <= MOST_WRITTEN:
            grid = Grid(Dense(value.type.with_dims(declared(dims)), value.data), leaves_of(axes))
            data = value.data[: value.width] if value.is_splat else grid.repeated(numbers)
            return self.give(index, Dense(value.type.with_dims(declared(wanted)), data))
        multiples = [size if dim == 1 else 1 for size, dim in zip(sizes, dims)]
        if all(len(axis.leaves()) < 2 for axis in axes):
            dims, multiples = (_placed(each, axes) for each in (dims, multiples))
        if all(multiple == 1 for multiple in multiples):
            return self.give(index, self._shaped(value, wanted))
        value = self._shaped(value, dims)
        value = self.run_time.tile(self.new.constant(value) if isinstance(value, Dense) else value, dims, multiples)
        return self.give(
            index,
            self._shaped(value, wanted)
            if len(dims) != len(wanted) or any(len(axis.leaves()) > 1 for axis in axes)
            else value,
        )

    def _shaped(self, value: Dense | Value, dims: Sequence[Dim]) -> Dense | Value:
        if isinstance(value, Dense):
            return Dense(value.type.with_dims(declared(dims)), value.data)
        return value if self.patch.type(value).dims == declared(dims) else self.run_time.reshape(value, dims)


_BROADCASTS = ("tosa.add", "tosa.sub", "tosa.mul", "tosa.intdiv")


def _placed(dims: Sequence[Dim], axes: Axes) -> list[Dim]:
    """One dim for each leaf, with a 1 for each axis that has none."""
    remaining = iter(dims)
    return [next(remaining) if axis.leaves() else 1 for axis in axes]
