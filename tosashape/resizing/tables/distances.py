"""Tables that depend on the distance between two positions: bands, ALiBi, relative biases, masks of blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tosashape.evaluation.elements import Array
from tosashape.resizing.question import Odds, unless
from tosashape.resizing.tables.buckets import Side, bucketings
from tosashape.resizing.tables.curves import curve_of
from tosashape.resizing.tables.formulas import continued
from tosashape.resizing.tables.generator import Block, Generator, changes_along, rounding

_SHARES = (
    ("the same entry at the same (i - j) / n", "the same entry at the same (i - j) / (n - 1)"),
    ("a band over the same share of the length, as i - j < n // k", "a band over the same share, as i - j <= n // k"),
)


class _Plan(NamedTuple):
    """The table by row, column and channel is constant on squares of `cell`, and past `head` of them, on diagonals."""

    cells: Array
    cell: int
    head: int  # as the global tokens of Longformer, or the prefix of a prefix LM
    lead: int  # the columns of a cache, which come before the diagonal

    @property
    def sides(self) -> tuple[Array, Array]:
        """From the diagonal, towards the earlier columns and towards the later ones."""
        body = self.cells[self.head :, self.head :]
        return body[-1, : len(body) + self.lead][::-1], body[0, self.lead :]


def distances(block: Block) -> Iterator[Generator]:
    axes = block.positions[-2:]
    moved = np.moveaxis(block.array, axes, (0, 1)) if len(axes) == 2 else None
    if moved is None or not (plan := _plan(moved.reshape(*moved.shape[:2], -1), block.cache)):
        return
    count, make = moved.shape[1], partial(_made, block, plan)
    before, after = plan.sides
    for name, text, odds, sides in bucketings(before, after, block.rows) if plan.cell == 1 else ():
        yield Generator(name, text, odds, axes, partial(make, partial(_unscaled, sides, 1)))
    if not ((early := _side(before, block.rows)) and (late := _side(after, block.rows))):
        return
    text = "the same entry at the same distance between two positions"
    text += f", in blocks of {plan.cell}" * (plan.cell > 1) + f", past the first {plan.head * plan.cell}" * bool(
        plan.head
    )
    name = "extend:cache" if plan.lead else "extend:start"
    yield Generator(name, text, Odds.USUAL, axes, partial(make, partial(_unscaled, (early, late), plan.cell)))
    if plan.cell > 1 and count % plan.cell == 0:
        text = f"{count // plan.cell} blocks at any length"
        grown = partial(make, lambda new: (early, late, -(-new * plan.cell // count)))
        yield Generator("stretch:starts", text, Odds.USUAL, axes, grown)
    edges = [changes_along(side[1:], 0) + 1 if len(side) > 1 else np.zeros(0, int) for side in plan.sides]
    if plan.cell == 1 and not block.rows and (widths := {int(each[0]) for each in edges if len(each)}):
        is_band = max(map(len, edges)) == 1
        for name, within in ("stretch:starts", 0), ("stretch:ends", 1):
            scaled = partial(_scaled, (early, late), edges if is_band else None, count, within)
            text = _SHARES[is_band][within]
            is_share = is_band and all(each > within + 1 and count % (each - within) == 0 for each in widths)
            yield Generator(name, text, unless(is_share), axes, partial(make, scaled))


def _plan(table: Array, cache: int) -> _Plan | None:
    rows, columns, _ = table.shape
    lead = columns - rows
    if lead not in (0, cache) or rows < 2 or columns < 3:
        return None
    cell = 1 if lead else int(np.gcd.reduce([*changes_along(table, 0), *changes_along(table, 1), 0])) or 1
    cells = table[::cell, ::cell]
    later, earlier = cells[1:, 1:], cells[:-1, :-1]
    is_off = later != earlier
    if table.dtype.kind == "f":  # (i / n) - (j / n) is not rounded alike all along a diagonal
        is_off &= ~(np.abs(later - earlier) <= 1e-6 * np.abs(earlier))
    is_off = is_off.any(2)
    if not is_off.any():
        return _Plan(cells, cell, 0, lead)
    least = len(cells) if lead else int(np.flatnonzero(np.triu(is_off).any(1) | np.tril(is_off).any(0)).max()) + 1
    for head in range(least, min(least + 2, len(cells) - 2)):  # the last of a prefix may look like any other
        if (cells[head:, :head] == cells[head, :head]).all() and (
            cells[:head, head:] == cells[:head, head, None]
        ).all():
            return _Plan(cells, cell, head, lead)
    return None


def _side(entries: Array, rows: int) -> Side | None:
    """A band or a clipped bias stays at its last entry. So does an index, at the end of the table that it reads."""
    lines = entries[1:]
    if not len(lines):
        return None
    edges = changes_along(lines, 0)
    is_settled = len(edges) < 2 or np.array_equal(edges, np.arange(1, len(edges) + 1))
    if is_settled and len(lines) - edges.max(initial=0) > (len(edges) > 0):
        return lambda at: lines[np.minimum(at, len(lines)).astype(int) - 1]
    noise = rounding(lines)
    if lines.dtype == bool or not (curve := curve_of(lines, noise)):
        return (lambda at: lines[np.minimum(at, len(lines)).astype(int) - 1]) if len(edges) == 1 else None
    limits = (0, rows - 1) if rows else (-np.inf, np.inf)
    return lambda at: continued(curve, lines, at - 1.0, float(noise.max())).clip(*limits)


def _unscaled(sides: Sequence[Side], cell: int, new: int) -> tuple[Side, Side, int]:
    return sides[0], sides[1], cell


def _scaled(
    sides: Sequence[Side], edges: Sequence[Array] | None, old: int, within: int, new: int
) -> tuple[Side, Side, int]:
    """`edges` has the distance at which each side of a band ends, if it does."""

    def scaled(at: int) -> Side:
        if edges is None:
            return lambda far: sides[at](np.maximum(far * (old - within) / max(new - within, 1), 1e-9))
        edge = int(edges[at].max(initial=1))
        return lambda far: sides[at](np.where(far < (edge - within) * new // old + within, 1, edge))

    return scaled(0), scaled(1), 1


def _made(
    block: Block, plan: _Plan, parts: Callable[[int], tuple[Side, Side, int]], sizes: Sequence[int], growth: int
) -> Array:
    axes, head = block.positions[-2:], plan.head
    rows, columns = (sizes[axis] for axis in axes)
    early, late, cell = parts(columns)
    lead = columns - rows if plan.lead else 0
    side = max(-(-max(rows + lead, columns) // cell), head + 2)
    far = np.arange(1, side)
    entries = np.concatenate([early(far)[::-1], plan.sides[0][:1], late(far)])
    cells = np.moveaxis(sliding_window_view(entries, side, axis=0), 2, 1)[::-1]
    if head:
        nearest, cells = np.minimum(np.arange(side), head), cells.copy()
        cells[:head], cells[:, :head] = plan.cells[:head, nearest], plan.cells[nearest, :head]
    if cell > 1:
        cells = cells[np.ix_(np.arange(rows) // cell, np.arange(columns) // cell)]
    others = [size for axis, size in enumerate(sizes) if axis not in axes]
    return np.moveaxis(cells[lead : lead + rows, :columns].reshape(rows, columns, *others), (0, 1), axes)
