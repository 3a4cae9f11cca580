"""The valid runs that come nearest to the numbers that the user asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tosashape.ir.conditions import AtMost, Condition, Equal
from tosashape.ir.dims import Dim, maximum, minimum, total
from tosashape.ir.errors import TooComplex, Undecided
from tosashape.solver.queries import Runs
from tosashape.solver.space import components

_FEW = 16  # wishes that bear on each other


class Wish(NamedTuple):
    dim: Dim
    size: int


class _Move(NamedTuple):
    """New numbers for some dims. Moves sort by how many numbers they change, then by how far."""

    changes: int
    distance: int
    sizes: list[Condition]


def nearest(runs: Runs, wishes: Sequence[Wish]) -> list[Runs]:
    """Closest first, each with every wished dim fixed: the closest of all, the closest below and the closest above."""
    counts = Counter(Wish(runs.store.resolve(dim), size) for dim, size in wishes)
    kept: list[Condition] = []
    choices: list[list[_Move | None]] = []
    found: list[Runs] = []
    with suppress(Undecided, TooComplex):
        for group in _independent(runs, counts):
            granted = [Equal(*wish) for wish in group]
            if runs.where(*granted):
                kept += granted
            else:
                choices.append(_moves(runs, group))
        offers: dict[tuple[Condition, ...], tuple[int, int]] = {}
        for kind in range(3):
            moves = [move for each in choices if (move := each[kind] or each[0])]
            sizes = tuple([size for move in moves for size in move.sizes])
            offers[sizes] = sum(move.changes for move in moves), sum(move.distance for move in moves)
        found += filter(None, (runs.where(*kept, *sizes) for sizes in sorted(offers, key=offers.__getitem__)))
    return found


def _independent(runs: Runs, counts: Counter[Wish]) -> Iterator[dict[Wish, int]]:
    """Wishes that have no bearing on each other are served apart. One for a fixed dim cannot be served at all."""
    wishes: dict[Condition, Wish] = {Equal(*wish): wish for wish in counts if not isinstance(wish.dim, int)}
    for component in components([*wishes, *runs.store.open]):
        if group := {wishes[each]: counts[wishes[each]] for each in component.conditions if each in wishes}:
            yield group


def _moves(runs: Runs, group: dict[Wish, int]) -> list[_Move | None]:
    """The closest, below and above, of those that change as few numbers as any."""
    options = _giving_up_one(runs, group) if len(group) <= _FEW else []
    signs = (-1, 1) if options else (-1, 1, 0)
    options = options or [_fewest_changes(runs, group)]
    moves = [_best(_closest(option, group, sign) for option in options) for sign in signs]
    return [_best(moves), *moves[:2]]


def _best(moves: Iterable[_Move | None]) -> _Move | None:
    return min(filter(None, moves), key=lambda move: move[:2], default=None)


def _giving_up_one(runs: Runs, group: dict[Wish, int]) -> list[Runs]:
    """The usual case, which needs no Z3: the runs that grant all wishes but one, if no two would cost less."""
    counts = sorted(group.values())
    for count in dict.fromkeys(count for count in counts if count <= sum(counts[:2])):
        spared = [wish for wish in group if group[wish] == count]
        found = [runs.where(*[Equal(*other) for other in group if other != wish]) for wish in spared]
        if any(found):
            return list(filter(None, found))
    return []


def _fewest_changes(runs: Runs, group: dict[Wish, int]) -> Runs:
    changes = total(minimum(1, _distance(wish)) * count for wish, count in group.items())
    return next(filter(None, (runs.where(AtMost(changes, limit)) for limit in _sums(group))))


def _sums(group: dict[Wish, int]) -> list[int]:
    """How many numbers a move can change, as a dim that several inputs share changes in all of them."""
    sums = {0}
    for count in group.values():
        sums |= {each + count for each in sums}
    return sorted(sums - {0})


def _distance(wish: Wish) -> Dim:
    return maximum(wish.dim - wish.size, wish.size - wish.dim, 0)


def _closest(runs: Runs, group: dict[Wish, int], sign: int) -> _Move | None:
    """With every change in the direction of `sign`; with any, if that is 0."""
    gaps = {wish: (wish.dim - wish.size) * sign if sign else _distance(wish) for wish in group}
    if (side := runs.where(*[AtMost(0, gap) for gap in gaps.values()])) is None:
        return None
    best = side.least(total(gap * group[wish] for wish, gap in gaps.items())).runs
    moved = {wish: abs(best.number(wish.dim) - wish.size) for wish in group}
    changes = sum(count for wish, count in group.items() if moved[wish])
    distance = sum(count * moved[wish] for wish, count in group.items())
    return _Move(changes, distance, [Equal(wish.dim, best.number(wish.dim)) for wish in group])
