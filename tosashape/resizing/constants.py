"""The constants that lie along an axis which may change, each read once."""

from __future__ import annotations

from functools import cache

from tosashape.ir.constants import Dense, is_constant, read_constant
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.resizing.factors import Factor, leaves_of
from tosashape.resizing.grids import Grid
from tosashape.resizing.reach import Reach
from tosashape.resizing.writer import MOST_WRITTEN, Unwritable, Writer
from tosashape.rules.op import declared

Use = tuple[Operation, int]  # an op, and one of its operands
_MOST_IN_ANY_TYPE = 127


class Constants:
    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        self._contents = cache(self._without_repeats)
        self._progression = cache(lambda contents: Grid(contents, ()).progression())
        structure = reach.structure
        self.uses: list[Use] = [
            (op, index)
            for op, operands in structure.operands.items()
            if op not in structure.opaque
            for index, value in enumerate(op.operands)
            if value not in structure.dependent and is_constant(value) and any(map(reach.may_change, operands[index]))
        ]
        self.ranges: dict[Use, int] = {}  # those that count along such an axis, with their first number
        for op, index in self.uses:
            if (grid := self._grid(op, index)) and reach.changing(grid.varying()):
                start, step = self._progression(grid.contents) or (
                    0,
                    0,
                )
                self.ranges.update({(op, index): start} if step == 1 else {})

    def start_of_range(self, op: Operation, index: int) -> int | None:
        return self.ranges.get((op, index))

    def is_held(self, op: Operation, index: int) -> bool:
        """False where the exporter has elided it."""
        return self._grid(op, index) is not None

    def grid(self, op: Operation, index: int) -> Grid:
        """With a 1 along each leaf where it repeats."""
        if (grid := self._grid(op, index)) is None:
            raise Unwritable(f"the file does not hold the contents of {op.operands[index].name}")
        return grid

    def _grid(self, op: Operation, index: int) -> Grid | None:
        leaves = leaves_of(self.reach.structure.operands[op][index])
        contents = self._contents(op.operands[index], tuple([leaf.size for leaf in leaves]))
        return contents and Grid(contents, leaves)

    def _without_repeats(self, value: Value, sizes: tuple[int, ...]) -> Dense | None:
        contents = read_constant(self.reach.module, value)
        return contents and Grid.of(contents, list(map(Factor, sizes))).without_repeats().contents


def new_dims(writer: Writer, grid: Grid) -> list[Dim]:
    """With a 1 along each leaf where it repeats."""
    return [writer.dim(leaf) if size > 1 else 1 for leaf, size in zip(grid.leaves, grid.sizes)]


def give_repeated(writer: Writer, index: int, grid: Grid) -> None:
    """A constant that is the same all along the axes that change."""
    if new_dims(writer, grid) != list(grid.sizes):
        raise Unwritable(f"{writer.op.operands[index].name} is a table that was made for that size")
    writer.give_by_leaves(index, grid.contents, grid.sizes)


def give_range(writer: Writer, index: int, grid: Grid, start: Dim, longest: int | None) -> None:
    """`longest` is how far it may count."""
    dims, run_time, name = new_dims(writer, grid), writer.run_time, writer.op.operands[index].name
    length, type, most = product(dims), grid.contents.type, min(longest or MOST_WRITTEN, MOST_WRITTEN)
    if isinstance(length, int) and length > most:
        raise Unwritable(f"{name} counts positions, of which there can be at most {most}")
    is_narrow = (type.integer_bits or 32) < 32 or type.element in ("f16", "bf16") or "!" in type.element
    if is_narrow and not (isinstance(stop := start + length, int) and stop <= _MOST_IN_ANY_TYPE):
        raise Unwritable(f"{name} counts positions in {type.element}, which holds too few")
    if isinstance(length, int) and isinstance(start, int):
        return writer.give_by_leaves(
            index, Dense.of(type.with_dims(declared(dims)), range(start, start + length)), dims
        )
    counted = run_time.range(length, start if isinstance(start, int) else 0, longest)
    if not isinstance(start, int):
        counted = writer.new.like("tosa.add", [counted, run_time.count(start, 1)], declared([length]))
    return writer.give_by_leaves(index, run_time.reshape(run_time.cast(counted, type.element), dims), dims)
