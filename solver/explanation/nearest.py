"""The valid runs that come nearest to the numbers that the user asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import heapify, heappop
from itertools import islice
from math import inf
from typing import NamedTuple

from tosashape.ir.errors import TooComplex, Undecided
from tosashape.ir.symbolic.conditions import AtMost, Condition, Equal
from tosashape.ir.symbolic.dims import Dim, maximum, total
from tosashape.solver.explanation.shrinking import shrunk
from tosashape.solver.search.components import components
from tosashape.solver.search.runs import Runs

_MOST_OPTIONS = 4  # equally cheap sets of wishes to give up
_MOST_BRANCHES = 200


class Wish(NamedTuple):
    dim: Dim
    size: int


class _Change(NamedTuple):
    """New numbers for some dims. They sort by how many numbers they change, then by how far."""

    numbers: int
    distance: int
    sizes: list[Condition]


def nearest(runs: Runs, wishes: Sequence[Wish]) -> list[Runs]:
    """Closest first, each with every wished dim fixed: the closest of all, the closest below and the closest above."""
    counts = Counter(Wish(runs.store.resolve(dim), size) for dim, size in wishes)
    kept: list[Condition] = []
    choices: list[list[_Change | None]] = []
    found: list[Runs] = []
    with suppress(Undecided, TooComplex):
        for group in _independent(runs, counts):
            granted = [Equal(*wish) for wish in group]
            if runs.where(*granted):
                kept += granted
            else:
                choices.append(_changes(runs, group))
        if not all(each[0] for each in choices):
            return []
        offers: dict[tuple[Condition, ...], tuple[int, int]] = {}
        for kind in range(3):
            changes = [change for each in choices if (change := each[kind] or each[0])]
            sizes = tuple([size for change in changes for size in change.sizes])
            offers[sizes] = sum(change.numbers for change in changes), sum(change.distance for change in changes)
        found += filter(None, (runs.where(*kept, *sizes) for sizes in sorted(offers, key=offers.__getitem__)))
    return found


def _independent(runs: Runs, counts: Counter[Wish]) -> Iterator[dict[Wish, int]]:
    """Wishes that have no bearing on each other are served apart. One for a fixed dim cannot be served at all."""
    wishes: dict[Condition, Wish] = {Equal(*wish): wish for wish in counts if not isinstance(wish.dim, int)}
    for component in components([*wishes, *runs.store.open]):
        if group := {wishes[each]: counts[wishes[each]] for each in component.conditions if each in wishes}:
            yield group


def _changes(runs: Runs, group: dict[Wish, int]) -> list[_Change | None]:
    """The closest, below and above, of those that change as few numbers as any."""
    options = list(islice(_cheapest_to_give_up(runs, group), _MOST_OPTIONS))
    signs = (-1, 1, 0) if any(len(spared) > 1 for spared, _ in options) else (-1, 1)
    changes = [_best(_closest(rest, group, spared, sign) for spared, rest in options) for sign in signs]
    return [_best(changes), *changes[:2]]


def _best(changes: Iterable[_Change | None]) -> _Change | None:
    return min(filter(None, changes), key=lambda change: change[:2], default=None)


def _cheapest_to_give_up(runs: Runs, group: dict[Wish, int]) -> Iterator[tuple[list[Wish], Runs]]:
    """Wishes, and the runs that grant all others. One wish of each conflict must go: this is Reiter's hitting set tree.

    Where that tree grows too large, the search follows one branch to its end.
    """
    wishes = list(group)

    def granting(chosen: list[int]) -> Runs | None:
        return runs.where(*[Equal(*wishes[index]) for index in chosen])

    queue: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    conflicts: list[list[int]] = []
    seen, least = set(queue), inf
    while queue and queue[0][0] <= least:
        cost, spared = heappop(queue)
        conflict = next((each for each in conflicts if set(spared).isdisjoint(each)), None)
        if conflict is None:
            others = [index for index in range(len(wishes)) if index not in spared]
            if rest := granting(others):
                least = cost
                yield [wishes[index] for index in spared], rest
                continue
            conflicts.append(conflict := shrunk(others, lambda chosen: granting(chosen) is not None))
        branches = {(cost + group[wishes[index]], tuple(sorted([*spared, index]))) for index in conflict}
        if len(seen) > _MOST_BRANCHES:
            queue = [min(branches)]
        else:
            queue += branches - seen
            seen |= branches
            heapify(queue)


def _closest(runs: Runs, group: dict[Wish, int], spared: list[Wish], sign: int) -> _Change | None:
    """With every change in the direction of `sign`; with any, if that is 0."""
    gaps = {wish: wish.dim - wish.size for wish in spared}
    gaps = {wish: gap * sign if sign else maximum(gap, -gap, 0) for wish, gap in gaps.items()}
    side = None
    with suppress(Undecided):
        side = runs.where(*[AtMost(0, gap) for gap in gaps.values()])
    if side is None:
        return None
    best = side.least(total(gap * group[wish] for wish, gap in gaps.items())).runs
    distance = sum(group[wish] * abs(best.number(wish.dim) - wish.size) for wish in spared)
    numbers = sum(group[wish] for wish in spared)
    return _Change(numbers, distance, [Equal(wish.dim, best.number(wish.dim)) for wish in group])
