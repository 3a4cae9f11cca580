"""`table`: any other constant along a changing axis."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from math import prod
from typing import TYPE_CHECKING

from tosashape.ir.constants import Dense
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Operation
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.resizing.constants import Constants, give_range, new_dims
from tosashape.resizing.factors import Factor
from tosashape.resizing.grids import Grid
from tosashape.resizing.question import NEEDS_NUMBER, OWN_TABLE, Meaning, Misfit, Option, Site, Sizes
from tosashape.resizing.questions.gathers import Gathers
from tosashape.resizing.questions.masks import mask_site
from tosashape.resizing.reach import Reach
from tosashape.resizing.tables.views import View, pieces_by_leaf, views_of
from tosashape.resizing.writer import Writer
from tosashape.solver.problem import format_shape

if TYPE_CHECKING:
    from tosashape.resizing.tables.recognition import Recipe

MOST_GENERATED = 2**27  # entries of a table
_TOO_LARGE = f"its table would have more than {MOST_GENERATED} entries"


def sites(constants: Constants, gathers: Gathers) -> Iterator[Site]:
    tables = _Tables(constants.reach)
    for op, index in constants.uses:
        if op not in gathers.idle and constants.is_held(op, index):
            grid = constants.grid(op, index)
            if constants.reach.changing(grid.varying()):
                yield (
                    _range(constants, gathers, op, index) or mask_site(op, index, grid) or tables.site(op, index, grid)
                )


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


class _Tables:
    """Tables that are alike share their question, and the work of recognising and making them."""

    def __init__(self, reach: Reach) -> None:
        self._reach, self._pieces = reach, pieces_by_leaf(reach)
        self._recipes: dict[Hashable, list[tuple[Recipe, Callable[..., Dense]]]] = {}
        self._caches: dict[Factor, Factor] = {}  # by the leaf of what is appended to each
        for whole in reach.structure.caches:
            past, *appended = self._pieces.get(whole.root(), (whole,))
            for leaf in reach.changing(appended) if reach.may_change(past) else ():
                self._caches.setdefault(leaf, past)

    def site(self, op: Operation, index: int, grid: Grid) -> Site:
        reach, value = self._reach, op.operands[index]
        # A map of one cell does not show that the table is the same along it.
        is_kept = iter([size > 1 or leaf.is_cell for leaf, size in zip(grid.leaves, grid.sizes)])
        axes = [[leaf for leaf in axis.leaves() if next(is_kept)] for axis in reach.structure.operands[op][index]]
        leaves, views = [leaf for axis in axes for leaf in axis], views_of(reach, axes, self._pieces)
        past = next((self._caches[leaf] for leaf in leaves if leaf in self._caches), None)
        key = grid.contents, tuple([view.outline for view in views]), past.size if past else 0, self._rows(op, index)
        table = _Table(reach, op, index, grid, leaves, views, past)

        def options() -> Iterator[Option]:
            from tosashape.resizing.tables.recognition import recipes_for

            if key not in self._recipes:
                self._recipes[key] = [(each, cache(each.made)) for each in recipes_for(*key)]
            return table.options(self._recipes[key])

        shape = format_shape(reach.structure.sizes(value) or ())
        text = f"{value.name} is a table of {shape} that was made for the old size, and the file does not say how"
        likeness = key, tuple([reach.origins([leaf]) for leaf in leaves])
        over = [*leaves, past] if past else leaves
        return Site("table", op, over, text, options, likeness, operand=index, by_name=table.from_file)

    def _rows(self, op: Operation, index: int) -> int:
        """Of the fixed table that this one's entries index, if they do."""
        structure, through = self._reach.structure, (*MOVES, "tosa.cast", "tosa.tile")
        if not op.operands[index].type.integer_bits:
            return 0
        users = structure.reached(op.results[0], through) if op.name in through else [op] * (index == 1)
        read = [structure.operands[each][0][1] for each in users if each.name == "tosa.gather"]
        is_index = op.operands[index].type.element in ("i32", "i64")
        return min([rows.size for rows in read if is_index and not self._reach.may_change(rows)], default=0)


class _Table:
    """One use of a constant. `leaves` are those that it varies along, and `past` a cache that it may count on from."""

    def __init__(
        self,
        reach: Reach,
        op: Operation,
        index: int,
        grid: Grid,
        leaves: Sequence[Factor],
        views: Sequence[View],
        past: Factor | None,
    ) -> None:
        self._index, self._grid, self._leaves, self._views, self._past = index, grid, leaves, views, past
        self._axes, self._type = reach.structure.operands[op][index], op.operands[index].type

    def options(self, recipes: Sequence[tuple[Recipe, Callable[..., Dense]]]) -> Iterator[Option]:
        certain = [recipe for recipe, _ in recipes if recipe.is_certain]

        def own(sizes: Sizes) -> Meaning:
            if any(self._can_change(recipe, sizes) for recipe in certain):
                raise Misfit("a table of your own is given as file:T.npy")
            return Meaning(detail=OWN_TABLE, obstacle="it needs the table's file")

        if all(self._has_leaves(self._views[recipe.view]) for recipe in certain):
            yield Option("cut", "its first entries", lambda sizes: _cut(sizes, self._index, self._grid, self._leaves))
        for recipe, made in recipes:
            yield Option(recipe.name, recipe.text, partial(self._generated, recipe, made), recipe.odds)
        yield Option(OWN_TABLE, "a table of your own: give it as file:T.npy", own)

    def from_file(self, name: str) -> Option | None:
        family, _, path = name.partition(":")
        if family != OWN_TABLE or not path:
            return None
        from tosashape.resizing.tables.files import as_constant, load_table

        array = load_table(path)

        def meaning(sizes: Sizes) -> Meaning:
            if (numbers := _numbers(list(map(sizes.of, self._axes)))) is None:
                return Meaning(detail=name, obstacle=NEEDS_NUMBER)
            contents = as_constant(array, path, self._type, numbers)
            return Meaning(detail=name, write=lambda writer: writer.give(self._index, contents))

        return Option(name, f"the table in {path}", meaning)

    def _has_leaves(self, view: View) -> bool:
        return view.blocks == (tuple(zip(self._leaves)),)

    def _can_change(self, recipe: Recipe, sizes: Sizes) -> bool:
        return all(
            at in part.axes or product(map(sizes.of, axis)) == prod(leaf.size for leaf in axis)
            for part, block in zip(recipe.parts, self._views[recipe.view].blocks)
            for at, axis in enumerate(block)
        )

    def _generated(self, recipe: Recipe, made: Callable[..., Dense], sizes: Sizes) -> Meaning:
        if not self._can_change(recipe, sizes):
            raise Misfit("its table follows no formula along that dim: give it as file:T.npy")
        view, follows = self._views[recipe.view], self._past if recipe.name == "extend:cache" else None
        found = [_numbers([product(map(sizes.of, axis)) for axis in block]) for block in view.blocks]
        growth = sizes.of(follows) - follows.size if follows else 0
        if None in found or not isinstance(growth, int):
            return Meaning(detail=recipe.name, obstacle=NEEDS_NUMBER)
        shapes = tuple([each for each in found if each is not None])
        if sum(map(prod, shapes)) > MOST_GENERATED:
            return Meaning(detail=recipe.name, obstacle=_TOO_LARGE)
        is_within = all(new <= old for new, old in zip(shapes[0], view.outline.sizes[0]))
        is_cut = recipe.name == "extend:start" and self._has_leaves(view) and is_within

        def write(writer: Writer) -> None:
            is_varied = [size > 1 or leaf.is_cell for leaf, size in zip(self._grid.leaves, self._grid.sizes)]
            dims = [writer.dim(leaf) if varies else 1 for leaf, varies in zip(self._grid.leaves, is_varied)]
            writer.give_by_leaves(self._index, made(shapes, growth), dims)

        is_same = shapes == view.outline.sizes and not growth
        return Meaning(detail="cut" if is_cut or is_same else recipe.name, write=write)


def _numbers(dims: Sequence[Dim]) -> tuple[int, ...] | None:
    numbers = tuple([dim for dim in dims if isinstance(dim, int)])
    return numbers if len(numbers) == len(dims) else None


def _cut(sizes: Sizes, index: int, grid: Grid, leaves: Sequence[Factor]) -> Meaning:
    for leaf in leaves:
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
