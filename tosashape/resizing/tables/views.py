"""The ways to see a table's axes: as they lie, as the leaves behind them, or as the pieces of a concatenation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from math import prod
from typing import NamedTuple

from tosashape.resizing.factors import Axes, Factor, leaves_of
from tosashape.resizing.reach import Reach

_MOST_PIECES = 64


class Outline(NamedTuple):
    """A view in numbers, which tables that are alike have in common."""

    sizes: tuple[tuple[int, ...], ...]  # of each block
    positions: tuple[tuple[int, ...], ...]  # each block's axes that may change
    outer: int  # the number of axes before the one along which the blocks lie


class View(NamedTuple):
    blocks: tuple[tuple[Axes, ...], ...]  # each axis of each block is a product of leaves
    outline: Outline


def pieces_by_leaf(reach: Reach) -> dict[Factor, Axes]:
    """Of each leaf that a concatenation makes."""
    found: dict[Factor, Axes] = {}
    for op, axis, pieces, whole in reach.derivations:
        if op.name == "tosa.concat" and whole is reach.structure.axes[op.results[0]][axis] and len(whole.leaves()) == 1:
            found.setdefault(whole.leaves()[0], pieces)
    return found


def views_of(reach: Reach, axes: Sequence[Sequence[Factor]], pieces: Mapping[Factor, Axes]) -> list[View]:
    """`axes` has the leaves of each of the table's axes. The coarsest view comes first, and the finest last."""

    def merged(leaves: Iterable[Factor]) -> list[Axes]:
        found: list[Axes] = []
        for leaf in leaves:
            is_continued = bool(found) and reach.may_change(leaf) and reach.may_change(found[-1][-1])
            found.append((*found.pop(), leaf) if is_continued else (leaf,))
        return found

    def view(outer: Sequence[Axes], middles: Iterable[Iterable[Axes]], inner: Sequence[Axes]) -> View:
        blocks = tuple([(*outer, *middle, *inner) for middle in middles])
        sizes = [tuple([prod(leaf.size for leaf in axis) for axis in block]) for block in blocks]
        positions = [tuple([at for at, axis in enumerate(block) if reach.may_change(axis[0])]) for block in blocks]
        return View(blocks, Outline(tuple(sizes), tuple(positions), len(outer)))

    leaves = [(leaf,) for leaf in chain(*axes)]
    found = [view((), [chain(*map(merged, axes))], ()), view((), [leaves], ())]
    joined = [at for at, (leaf,) in enumerate(leaves) if leaf in pieces and reach.may_change(leaf)]
    if len(joined) == 1 and (parts := _parts(leaves[joined[0]][0], pieces)):
        outer, inner = leaves[: joined[0]], leaves[joined[0] + 1 :]
        found += [view(outer, map(merged, parts), inner), view(outer, map(zip, parts), inner)]
    return list(dict.fromkeys(found))


def _parts(leaf: Factor, pieces: Mapping[Factor, Axes]) -> list[list[Factor]]:
    """The leaves of each piece, through concatenations of concatenations."""
    found: list[list[Factor]] = []
    waiting = [[leaf]]
    while waiting and len(found) + len(waiting) <= _MOST_PIECES:
        leaves = waiting.pop()
        if len(leaves) == 1 and leaves[0] in pieces:
            waiting += [leaves_of([piece]) for piece in reversed(pieces[leaves[0]])]
        else:
            found.append(leaves)
    return [] if waiting else found
