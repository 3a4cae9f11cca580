"""Every generator that gives back a table, over the blocks of the view that suits it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.constants import array_of, dense_of
from tosashape.evaluation.elements import Array, CannotCompute, dtype_of, integer_range, is_floating
from tosashape.ir.constants import Dense
from tosashape.ir.types import Type
from tosashape.resizing.question import Odds
from tosashape.resizing.tables.distances import distances
from tosashape.resizing.tables.edges import edges
from tosashape.resizing.tables.formulas import formulas
from tosashape.resizing.tables.generator import Block, Generator
from tosashape.resizing.tables.interpolation import interpolations
from tosashape.resizing.tables.views import Outline
from tosashape.resizing.writer import Unwritable

Shapes = tuple[tuple[int, ...], ...]  # of each block
_LEAST_EMBEDDING = 16  # channels. Sources interpolate a map of sines this wide, as if it had been learned


class Recipe(NamedTuple):
    """One generator for each block of a view."""

    view: int
    outline: Outline
    parts: Sequence[Generator]
    text: str
    odds: Odds
    is_certain: bool
    type: Type
    rows: int

    @property
    def name(self) -> str:
        return self.parts[0].name

    @property
    def covers(self) -> list[int]:
        """How many positions of each block it accounts for."""
        sizes = [[sizes[axis] for axis in part.axes] for part, sizes in zip(self.parts, self.outline.sizes)]
        return [prod(each) if each else 0 for each in sizes]

    def made(self, shapes: Shapes, growth: int) -> Dense:
        """Its entries, in one row. Raises `Unwritable`."""
        outer = prod(shapes[0][: self.outline.outer])
        with np.errstate(all="ignore"):
            blocks = [part.make(sizes, growth) for part, sizes in zip(self.parts, shapes)]
            return dense_of(self._stored(np.concatenate([each.reshape(outer, -1) for each in blocks], 1)), self.type)

    def _stored(self, array: Array) -> Array:
        old = dtype_of(self.type.element)
        if array.dtype == old and not self.rows:
            return array
        if is_floating(old):
            stored = array.astype(old)
            if np.isnan(array).any() or (np.isinf(stored) & np.isfinite(array)).any():
                raise Unwritable(f"its table would have entries that {self.type.element} cannot hold")
            return stored
        array, (low, high) = np.rint(array), (0, self.rows - 1) if self.rows else integer_range(self.type)
        slack = 0 if self.rows or old.itemsize > 2 else 1  # a quantised range was itself rounded
        if not ((low - slack <= array) & (array <= high + slack)).all():
            raise Unwritable(f"its table would have entries beyond {low} to {high}, which is all that it can hold")
        return np.asarray(array.clip(low, high), old)


def recipes_for(contents: Dense, outlines: Sequence[Outline], cache: int, rows: int) -> list[Recipe]:
    """`cache` and `rows` are as in `Block`."""
    try:
        array = array_of(contents)
    except CannotCompute:
        return []
    views = [list(_blocks(array, outline, cache, rows)) for outline in outlines]

    def joined(family: Callable[[Block], Iterable[Generator]], view: int) -> list[Recipe]:
        blocks = views[view]
        found = [{each.name: each for each in family(block)} if block.positions else None for block in blocks]
        named = [each for each in found if each is not None]
        recipes = []
        for name in [name for name in named[0] if all(name in each for each in named)]:
            own = [each[name] for each in named]
            parts = [each[name] if each else _kept(name, block) for each, block in zip(found, blocks)]
            odds, is_certain = min(each.odds for each in own), all(each.is_certain for each in own)
            recipes.append(Recipe(view, outlines[view], parts, own[0].text, odds, is_certain, contents.type, rows))
        return recipes

    def best(family: Callable[[Block], Iterable[Generator]]) -> list[Recipe]:
        found: list[Recipe] = []
        for view, blocks in enumerate(views):
            found = max(found, joined(family, view), key=_cover)
            if _cover(found) >= sum(map(_count, blocks)):
                break
        return found

    with np.errstate(all="ignore"):
        if found := best(distances):
            return found
        found = max(best(formulas), best(edges), key=_cover)
    is_telling = bool(found) and max(found[0].covers) > 2  # any two entries lie on a line
    if found and len(blocks := views[found[0].view]) > 1 and all(map(_is_flat, blocks)):
        text = "the same entry all over each level"
        return [found[0]._replace(text=text, odds=Odds.USUAL, is_certain=_are_strides(blocks))]
    if is_telling and any(each.is_certain for each in found):
        return found
    largest = max(views[-1], key=lambda block: block.array.size)
    is_embedding = len(largest.positions) > 1 and largest.array.size >= _LEAST_EMBEDDING * _count(largest)
    resampled = joined(interpolations, len(views) - 1)
    if is_telling and not is_embedding:
        resampled = [each._replace(odds=Odds.COINCIDENCE) for each in resampled]
    return [each._replace(is_certain=False) for each in found] + resampled


def _count(block: Block) -> int:
    """Of its positions."""
    return prod(block.array.shape[axis] for axis in block.positions) if block.positions else 0


def _cover(recipes: Sequence[Recipe]) -> int:
    return max([sum(each.covers) for each in recipes], default=0)


def _blocks(array: Array, outline: Outline, cache: int, rows: int) -> Iterator[Block]:
    flat = array.reshape(prod(outline.sizes[0][: outline.outer]), -1)
    bounds = pairwise(accumulate([prod(sizes[outline.outer :]) for sizes in outline.sizes], initial=0))
    for (start, stop), sizes, positions in zip(bounds, outline.sizes, outline.positions):
        yield Block(flat[:, start:stop].reshape(sizes), positions, cache, rows)


def _kept(name: str, block: Block) -> Generator:
    """A piece of a fixed size, as a class token is."""
    return Generator(name, "", Odds.USUAL, (), lambda sizes, growth: block.array)


def _is_flat(block: Block) -> bool:
    first = tuple([slice(1) if axis in block.positions else slice(None) for axis in range(block.array.ndim)])
    return bool((block.array == block.array[first]).all())


def _are_strides(blocks: Sequence[Block]) -> bool:
    """Whole numbers that grow as the levels shrink. One that came from a size would be a fraction, or shrink too."""
    levels = [block.array for block in sorted(blocks, key=lambda block: -block.array.size) if block.positions]
    steps = [float(level.max()) for level in levels if level.min() == level.max() and level.itemsize > 1]
    is_rising = all(later >= 2 * earlier and later % earlier == 0 for earlier, later in pairwise(steps) if earlier)
    return len(steps) == len(blocks) and is_rising and steps[0] >= 1 and steps[0] % 1 == 0
