"""A constant's bytes, seen with one axis for each leaf of its factors."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from tosashape.ir.constants import Dense
from tosashape.resizing.factors import Factor


class Grid(NamedTuple):
    contents: Dense  # in full. An axis along which it repeats may have been cut to 1
    leaves: Sequence[Factor]

    @classmethod
    def of(cls, contents: Dense, leaves: Sequence[Factor]) -> Grid:
        if contents.is_splat:
            return cls(Dense(contents.type.with_dims((1,) * len(leaves)), contents.data[: contents.width]), leaves)
        return cls(Dense(contents.type.with_dims(tuple([leaf.size for leaf in leaves])), contents.data), leaves)

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.contents.sizes

    def varying(self) -> list[Factor]:
        return [leaf for leaf, size in zip(self.leaves, self.sizes) if size > 1]

    def _blocks(self, axis: int) -> tuple[list[bytes], int]:
        """Each run of the axis, and the bytes of one step along it."""
        data, step = self.contents.data, prod(self.sizes[axis + 1 :]) * self.contents.width
        length = step * self.sizes[axis]
        return [data[at : at + length] for at in range(0, len(data), length)], step

    def _with(self, axis: int, size: int, blocks: Sequence[bytes]) -> Grid:
        sizes = (*self.sizes[:axis], size, *self.sizes[axis + 1 :])
        return Grid(Dense(self.contents.type.with_dims(sizes), b"".join(blocks)), self.leaves)

    def without_repeats(self) -> Grid:
        grid = self
        for axis in range(len(self.leaves)):
            blocks, step = grid._blocks(axis)
            if all(block[step:] == block[:-step] for block in blocks):
                grid = grid._with(axis, 1, [block[:step] for block in blocks])
        return grid

    def repeated(self, sizes: Sequence[int]) -> bytes:
        """With each axis of 1 repeated to its size."""
        grid = self
        for axis, size in reversed(list(enumerate(sizes))):
            if grid.sizes[axis] == 1:
                grid = grid._with(axis, size, [block * size for block in grid._blocks(axis)[0]])
        return grid.contents.data

    def cut(self, leaf: Factor, size: int) -> Grid:
        grid = self
        for axis, each in enumerate(self.leaves):
            if each is leaf and self.sizes[axis] > 1:
                blocks, step = grid._blocks(axis)
                grid = grid._with(axis, size, [block[: size * step] for block in blocks])
        return grid

    def progression(self) -> tuple[int, int] | None:
        """The first entry and the step, if they are whole numbers that give all the others. It must not be uniform."""
        contents, width = self.contents, self.contents.width
        first, second = contents.first(), Dense(contents.type, contents.data[width : 2 * width]).first()
        if contents.type.element == "i1" or not -(2**24) < first < second < 2**24 or first % 1 or second % 1:
            return None
        start, step = int(first), int(second - first)
        stop = start + step * prod(self.sizes)
        is_even = Dense(contents.type, contents.data[-width:]).first() == stop - step
        is_even = is_even and contents.numbers() == list(range(start, stop, step))
        return (start, step) if is_even else None

    def triangle(self) -> list[Dense] | None:
        """Of a square: its entry below the diagonal, on it and above it, if those are all that it has."""
        data, width, side = self.contents.data, self.contents.width, max(self.sizes)
        below, on, above = (data[at * width : (at + 1) * width] for at in (side, 0, 1))
        if side < 3 or data != b"".join([below * row + on + above * (side - row - 1) for row in range(side)]):
            return None
        type = self.contents.type.with_dims((1,) * len(self.leaves))
        return [Dense(type, entry) for entry in (below, on, above)] if below != above else None
