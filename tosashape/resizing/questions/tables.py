"""`table`: any other constant along a changing axis."""

from __future__ import annotations

from collections.abc import Iterator

from tosashape.ir.program import Operation
from tosashape.resizing.constants import Constants, give_range, new_dims
from tosashape.resizing.grids import Grid
from tosashape.resizing.question import OWN_TABLE, Meaning, Misfit, Option, Site, Sizes, unwritable
from tosashape.resizing.questions.gathers import Gathers
from tosashape.resizing.questions.masks import mask_site
from tosashape.resizing.writer import Writer


def sites(constants: Constants, gathers: Gathers) -> Iterator[Site]:
    for op, index in constants.uses:
        if op not in gathers.idle and constants.is_held(op, index):
            grid = constants.grid(op, index)
            if constants.reach.changing(grid.varying()):
                yield _range(constants, gathers, op, index) or mask_site(op, index, grid) or _table(op, index, grid)


def _range(constants: Constants, gathers: Gathers, op: Operation, index: int) -> Site | None:
    if (start := constants.start_of_range(op, index)) is None:
        return None
    grid, text = constants.grid(op, index), "a constant that counts along a dim goes on counting"
    counted = Meaning(write=lambda writer: give_range(writer, index, grid, start, gathers.longest(grid.varying())))
    return Site(
        "",
        op,
        grid.varying(),
        text,
        [Option("only", text, lambda sizes: counted, reading="range")],
        "range",
        operand=index,
    )


def _table(op: Operation, index: int, grid: Grid) -> Site:
    def options() -> Iterator[Option]:
        yield Option("cut", "its first entries", lambda sizes: _cut(sizes, index, grid))
        yield unwritable(OWN_TABLE, "a table of your own: give it as file:T.npy", "it needs the table's file")

    text = f"{op.operands[index].name} is a table that was made for the old size, and the file does not say how"
    return Site("table", op, grid.varying(), text, options, op.operands[index], operand=index)


def _cut(sizes: Sizes, index: int, grid: Grid) -> Meaning:
    for leaf in grid.varying():
        if isinstance(length := sizes.of(leaf), int) and length > leaf.size:
            raise Misfit(f"it has a table of {leaf.size} positions, which can be cut but not grown")

    def write(writer: Writer) -> None:
        dims, cut = new_dims(writer, grid), grid
        for leaf, dim in zip(grid.leaves, dims):
            cut = cut.cut(leaf, dim) if isinstance(dim, int) and leaf in grid.varying() else cut
        is_done = list(cut.sizes) == dims
        writer.give_by_leaves(
            index, cut.contents if is_done else writer.run_time.cut(writer.new.constant(cut.contents), dims), dims
        )

    return Meaning(detail="cut", write=write)
