"""Distinct valid runs, in order or drawn from a seed. Two runs are distinct if they differ in one of the given dims."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf, prod
from random import Random

from tosashape.ir.errors import Undecided
from tosashape.ir.symbolic.conditions import AtMost, Equal
from tosashape.ir.symbolic.dims import Dim, Poly, content
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.solver.search.runs import Runs

_WINDOW = 1024  # how far a dim with no upper bound is drawn from its least value
_REPEATS = 20  # draws in a row that bring nothing new, after which the rest are taken in order


def in_order(runs: Runs, dims: Sequence[Dim]) -> Iterator[Runs]:
    """Every one, as an odometer counts: the last dim moves fastest. Raises `Undecided`."""
    rest: Runs | None = runs
    while rest:
        rest, certain = rest.first(dims)
        if not certain:
            raise Undecided("Z3 could not find the next valid input within its budget")
        yield rest
        numbers = list(map(rest.number, dims))
        for moved in reversed(range(len(dims))):
            if rest := runs.where(*map(Equal, dims[:moved], numbers), AtMost(numbers[moved] + 1, dims[moved])):
                break
        else:
            return


def at_random(runs: Runs, dims: Sequence[Dim], count: int, seed: int) -> Iterator[Runs]:
    """Every one too, though only some `count` are spread out. Raises `Undecided`."""
    seen: set[tuple[int, ...]] = set()

    def is_new(found: Runs) -> bool:
        before = len(seen)
        seen.add(tuple(map(found.number, dims)))
        return len(seen) > before

    draws, repeats = _Draws(runs, dims, count, Random(seed)), 0
    while repeats < _REPEATS:
        repeats += 1
        if is_new(drawn := draws.next()):
            repeats = 0
            yield drawn
    yield from filter(is_new, in_order(runs, dims))


class _Draws:
    """Draws a lower end for each dim, and takes a run that lies just above as many of them as can hold together."""

    def __init__(self, runs: Runs, dims: Sequence[Dim], count: int, random: Random) -> None:
        self.random = random
        self.sizes = {dim: _sizes(runs, dim, 1) for dim in dims}
        if prod((sizes.stop - sizes.start) // sizes.step for sizes in self.sizes.values()) < 2 * count:
            self.sizes = {dim: _sizes(runs, dim, 2 * count) for dim in dims}
        self.runs = runs.where(*[AtMost(dim, sizes[-1]) for dim, sizes in self.sizes.items()]) or runs
        choices = [each for each in runs.store.open if not isinstance(each, AtMost)]
        chosen = set(symbols_in(dim for each in choices for dim in each.dims))
        # A dim that broadcasts is either 1 or as large as the others, and both cases should turn up.
        self.tied = {dim for dim in dims if chosen.intersection(symbols_in([runs.store.resolve(dim)]))}

    def next(self) -> Runs:
        ends = [
            (dim, self.random.randrange(sizes.start, sizes.stop, sizes.step))
            for dim, sizes in self.sizes.items()
            if dim not in self.tied or self.random.random() < 0.6
        ]
        self.random.shuffle(ends)
        return self._above(self.runs, ends)

    def _above(self, runs: Runs, ends: list[tuple[Dim, int]]) -> Runs:
        while not (found := runs.where(*[AtMost(end, dim) for dim, end in ends])):
            if len(ends) > 1:
                half = len(ends) // 2
                return self._above(self._above(runs, ends[:half]), ends[half:])
            ((dim, end),) = ends
            ends = [(dim, (runs.number(dim) + end) // 2)]
        return found


def _sizes(runs: Runs, dim: Dim, count: int) -> range:
    """All that the dim may be; or, if there is no end to that, at least `count` of them."""
    resolved, (low, high) = runs.store.resolve(dim), runs.hull(dim)
    step = content(resolved) if isinstance(resolved, Poly) else 1
    start = runs.number(dim) if low == -inf else int(low)
    return range(start, 1 + (runs.number(dim) + max(_WINDOW, count * step) if high == inf else int(high)), step)
