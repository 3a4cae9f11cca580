"""Gathers along a changing axis, whose indices an exporter has computed for the old size."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from tosashape.idioms.means import origin
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import product
from tosashape.resizing.factors import Factor, leaves_of, strides
from tosashape.resizing.indices import Affine, Indices, wrapping
from tosashape.resizing.question import Meaning, Option, Site, Sizes
from tosashape.resizing.reach import Reach
from tosashape.resizing.writer import Writer

_COMPUTED = Meaning(obstacle="its indices were computed for that size")


class Gathers:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._structure = reach, reach.structure
        self._indices = Indices(reach)
        self._longest: dict[Factor, int] = {}
        self._replaced: set[Operation] = set()  # these need no indices any more
        self.accounted: set[Operation] = set()  # ops whose numbers are right at any size
        self.sites: list[Site] = []
        for op in self._structure.operands:
            if op.name == "tosa.gather" and op not in self._structure.opaque:
                self.sites += self._gather(op)
            elif op.name == "tosa.select" and (turn := wrapping(reach.module, op)):
                self.accounted.add(turn)  # `_gather` sees to the length that it adds
        self.idle = self._unused_ops() if self._replaced else set()  # only those gathers needed them
        self.accounted |= self.idle

    def longest(self, leaves: Sequence[Factor]) -> int | None:
        """How far a range may count before a gather would read past its table."""
        return self._longest.get(leaves[0]) if len(leaves) == 1 else None

    def _gather(self, op: Operation) -> Iterator[Site]:
        reach, operands = self._reach, self._structure.operands[op]
        (_, rows, _), (_, count) = operands
        if op.operands[1] not in self._structure.dependent and (lengths := self._lengths_like(count, rows)):
            text = "a gather at constant indices was made for that size"
            yield Site("", op, lengths, text, [Option("only", text, lambda sizes: _COMPUTED)], "loose gather")
        if not reach.may_change(rows) and not reach.may_change(count):
            return
        indices = self._indices.of(op, 1)
        over: Sequence[Factor] = [rows]
        if not reach.may_change(rows):
            if indices and list(indices.steps.values()) == [1] and indices.offset is not None:
                (leaf,) = indices.steps
                self._longest[leaf] = min(rows.size - indices.offset, self._longest.get(leaf, rows.size))
            return
        if indices and _is_strided(indices, rows, count):
            self._replaced.add(op)
            over, meaning = [*operands[0], count], _strided(indices.offset or 0, rows, count)
        elif origin(op.operands[1]) in self._structure.arguments and len(rows.leaves()) == 1:
            meaning = lambda sizes: Meaning()  # noqa: E731  Indices that are an input mean the same at any length
        elif indices:
            self.accounted.update(self._indices.visited)
            meaning = lambda sizes: Meaning() if _keeps_strides(sizes, indices, rows) else _COMPUTED  # noqa: E731
        else:
            meaning = lambda sizes: _COMPUTED  # noqa: E731
        text = "a gather at counted positions goes on reading those"
        options = [Option("only", text, meaning, reading="gather")]
        yield Site("", op, over, text, options, "gather", operand=1 if op in self._replaced else None)

    def _lengths_like(self, count: Factor, rows: Factor) -> list[Factor]:
        """Where it gives more than it reads and nothing ties that to the inputs: the lengths that it may stand for."""
        reach = self._reach
        loose = [leaf for leaf in count.leaves() if not reach.may_change(leaf) and leaf not in reach.firm]
        return [each for leaf in loose if count.size > rows.size for each in reach.of_size(leaf.size)]

    def _unused_ops(self) -> set[Operation]:
        ops = list(self._structure.operands)
        inputs = self._structure.gathering.inputs
        used_before, used, idle = {value for op in ops for value in op.operands}, set[Value](), set()
        for op in reversed(ops):
            is_pure = op not in self._structure.opaque and op.results
            if is_pure and op.results[0] in used_before and op.results[0] not in used:
                idle.add(op)
            else:
                used.update(op.operands[:1] if op in self._replaced else inputs(op))
        return idle


def _is_strided(indices: Affine, rows: Factor, count: Factor) -> bool:
    """The positions are the rows' outer factors, and each reads the same one of the rest."""
    outer, steps = count.leaves(), strides(rows.leaves())
    if not outer or len(steps) < len(rows.leaves()) or rows.leaves()[: len(outer)] != outer:
        return False
    return indices.offset in range(rows.size // count.size) and indices.steps == {leaf: steps[leaf] for leaf in outer}


def _strided(start: int, rows: Factor, count: Factor) -> Callable[[Sizes], Meaning]:
    """Every n-th row needs no indices. Its reshape also checks that n divides the rows."""
    rest = rows.leaves()[len(count.leaves()) :]

    def write(writer: Writer) -> None:
        value, (batch, length, width) = writer.patch.operands(writer.op)[0], writer.result_dims
        if rest:
            value = writer.run_time.reshape(value, [batch, length, product(writer.dims(rest)) * width])
            value = writer.run_time.slice(value, [0, 0, start * width], [batch, length, width])
        writer.replace(value)

    return lambda sizes: _COMPUTED if start and any(map(sizes.moves, rest)) else Meaning(write=write)


def _keeps_strides(sizes: Sizes, indices: Affine, rows: Factor) -> bool:
    """Only the outermost factor of the rows changes, and the positions along one like it step through it."""
    outermost, counted = rows.leaves()[0], list(filter(sizes.moves, indices.steps))
    if list(filter(sizes.moves, leaves_of([rows]))) != [outermost] or len(counted) != 1:
        return False
    is_alike = (counted[0].size, sizes.of(counted[0])) == (outermost.size, sizes.of(outermost))
    return is_alike and indices.steps[counted[0]] == rows.size // outermost.size
