"""Tables that are the same all along an axis but near its ends, as the masks of Swin's shifted windows are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.resizing.question import Odds
from tosashape.resizing.tables.generator import Block, Generator, changes_along
from tosashape.resizing.writer import Unwritable


def edges(block: Block) -> Iterator[Generator]:
    margins: dict[int, tuple[int, int]] = {}
    for axis in block.positions:
        count = block.array.shape[axis]
        bounds = np.concatenate([[0], changes_along(block.array, axis), [count]])
        longest = int(np.diff(bounds).argmax())
        start, stop = map(int, bounds[longest : longest + 2])
        if stop - start > 1 and 3 * (stop - start) >= count:
            margins[axis] = start, count - stop

    def make(sizes: Sequence[int], growth: int) -> Array:
        array = block.array
        for axis, (first, last) in margins.items():
            old, new = array.shape[axis], sizes[axis]
            if new < first + last:
                raise Unwritable(f"the ends of its table take {first + last} positions, which is more than there are")
            array = array.take(np.r_[:first, [first] * (new - first - last), old - last : old].astype(int), axis)
        return array

    if margins:
        kept = " by ".join(dict.fromkeys(f"the first {first} and the last {last}" for first, last in margins.values()))
        yield Generator("extend:edges", f"{kept} stay, and the entry between them repeats", Odds.USUAL, margins, make)
