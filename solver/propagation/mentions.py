"""Finds the open conditions that bear on some dims, at a cost that does not grow with all the others."""

from __future__ import annotations

from collections.abc import Iterable

from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim, Symbol
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.solver.facts import Fact


class Mentions:
    """The conditions that mention each symbol. Most solves never ask, so they are sorted in only when one does."""

    def __init__(self) -> None:
        self.unsorted: list[Condition] = []
        self._users: dict[Symbol, dict[Condition, list[Symbol]]] = {}

    def connected(self, dims: Iterable[Dim], kept: dict[Condition, Fact], most: int) -> dict[Condition, Fact] | None:
        """Those of `kept` that share symbols with the dims, directly or through each other. None if over `most`."""
        for condition in filter(kept.__contains__, self.unsorted):
            symbols = symbols_in(condition.dims)
            for symbol in symbols:
                self._users.setdefault(symbol, {})[condition] = symbols
        self.unsorted.clear()
        found: dict[Condition, Fact] = {}
        work = symbols_in(dims)
        seen = set(work)
        while work:
            users = self._users.get(work.pop(), {})
            if len(users) > 4 * most:  # some may be kept no more
                return None
            for condition, symbols in users.items():
                if condition in kept:
                    found[condition] = kept[condition]
                    work += [symbol for symbol in symbols if symbol not in seen]
                    seen.update(symbols)
            if len(found) > most:
                return None
        return found
