"""Searches among the valid runs: for one that meets more conditions, and for the least value of a dim.

Dims and conditions are in the solver's own symbols. Each step is put to propagation first, then to guesses, and
only then to Z3.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from tosashape.ir.errors import Undecided
from tosashape.ir.symbolic.conditions import AtMost, Condition, Equal
from tosashape.ir.symbolic.dims import Dim, Symbol
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.solver.facts import Contradiction, Fact
from tosashape.solver.propagation import intervals
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.store import Store
from tosashape.solver.propagation.symbols import Symbols, Tier
from tosashape.solver.result import Result
from tosashape.solver.search.oracle import GLANCE, Oracle
from tosashape.solver.search.space import Empty, Space

# No search goes further from 0 than this. No product of three int64 does.
BEYOND = 2**192


class Least(NamedTuple):
    runs: Runs  # their example has the least value that was found
    limit: float  # nothing lies below it; it is that value too, unless Z3 gave up or the value passes BEYOND


class Runs:
    """Some valid runs, and one of them as an example. There is always one."""

    def __init__(self, store: Store, oracle: Oracle, fact: Fact) -> None:
        self.store = store
        self.space = Space(store.open, store.range, oracle)
        self._fact = fact
        self._atom_range = intervals.atom_ranges(store.range)

    @classmethod
    def of(cls, answer: Result) -> Runs:
        """All of them. The oracle is a new one, so that no question depends on those before it."""
        fact = Fact(Equal(0, 0), "user", answer.function, "question", "the question")
        return cls(answer.fork_store(), Oracle(answer.options.budget, thorough=True), fact)

    def afresh(self, symbols: Iterable[Symbol], low: int) -> Runs:
        """All the points where these symbols are at least `low`, whatever the model says."""
        known = Symbols()
        for each in symbols:
            known.new(each.name, Tier.INPUT, low)
        return Runs(Propagator(known), self.space.oracle, self._fact)

    def number(self, dim: Dim) -> int:
        """The dim in the example."""
        return self.space.points[0].number(self.store.resolve(dim))

    def hull(self, dim: Dim) -> Range:
        """A range that holds every value of the dim, and maybe more."""
        return intervals.of_poly(self.store.resolve(dim), self._atom_range)

    def where(self, *conditions: Condition) -> Runs | None:
        """Those that also meet these conditions, or None if none does. Raises `Undecided`."""
        store = self.store.fork()
        try:
            for condition in conditions:
                store.add(condition, self._fact)
            store.finish()
            return Runs(store, self.space.oracle, self._fact)
        except (Contradiction, Empty):
            return None

    def least(self, dim: Dim) -> Least:
        """Steps down ever further from the example, then halves what is left. For the greatest, negate the dim."""
        best, limit = self, self.hull(dim)[0]
        if limit == -inf:
            try:
                if far := self.where(AtMost(dim, -BEYOND)):
                    return Least(far, limit)
                limit = -BEYOND
            except Undecided:
                pass
        hope, step, misses = max(limit, -BEYOND), 1, 0  # no search goes below `hope`
        while (value := best.number(dim)) > hope:
            # A miss costs far more than a hit, so a value that has outlasted two is tried as the least.
            target = value - 1 if misses == 2 else max(value - step, (int(hope) + value) // 2)
            misses += 1
            try:
                if better := self.where(AtMost(dim, target)):
                    best, step, misses = better, step * 4, 0
                else:
                    hope = limit = target + 1
            except Undecided:
                hope = target + 1
        return Least(best, self._plain_limit(dim, limit, value) if -BEYOND < value != limit else limit)

    def _plain_limit(self, dim: Dim, limit: float, value: int) -> float:
        """The closest limit that shows with no search, as one does that the user has assumed."""
        from tosashape.solver.search.boxes import Boxes

        dim = self.store.resolve(dim)
        known = self.space.constraints_on(symbols_in([dim]))
        while value > (low := int(max(limit, -BEYOND))):
            boxes = Boxes([*known, AtMost(dim, middle := (low + value) // 2)])
            if boxes.search(GLANCE) is None and boxes.is_empty:
                limit = middle + 1
            else:
                value = middle
        return limit

    def first(self, dims: Iterable[Dim]) -> tuple[Runs, bool]:
        """Runs whose example makes each dim in turn as small as it can be, and whether that is certain.

        Most dims can sit at the low end of their range, so that is tried for many at once.
        """
        runs, rest, certain = self, list(dims), True
        span = len(rest)
        try:
            while any(runs.number(dim) > runs.hull(dim)[0] for dim in rest):
                lows = [AtMost(dim, int(max(runs.hull(dim)[0], -BEYOND))) for dim in rest[:span]]
                if lowest := runs.where(*lows):
                    runs, rest = lowest, rest[span:]
                elif span > 1:
                    span //= 2
                else:
                    runs, limit = runs.least(dim := rest.pop(0))
                    certain &= runs.number(dim) == limit
                    runs, span = runs.where(Equal(dim, runs.number(dim))) or runs, len(rest)
        except Undecided:
            return runs, False
        return runs, certain
