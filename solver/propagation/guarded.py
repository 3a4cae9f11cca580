"""The store of a region that may not run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim, Symbol
from tosashape.ir.symbolic.substitution import Flattening, Substitution, symbols_in
from tosashape.solver.facts import Fact
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.propagation.mentions import Mentions
from tosashape.solver.propagation.store import PlainStore, Store

_MOST_CONSULTED = 64  # of the conditions outside a region, as it is walked


class GuardedStore(PlainStore):
    """It gathers what the region requires and makes no symbol of its own, so its dims can leave the region."""

    def __init__(self, outer: Store) -> None:
        super().__init__(outer.symbols)
        self.outer = outer
        # Regions may be nested a hundred deep, and few of them learn anything.
        self._resolve_outside: Callable[[Dim], Dim] = outer.resolve
        if isinstance(outer, GuardedStore) and not outer._bindings:
            self._resolve_outside = outer._resolve_outside
        self._mentions = Mentions()

    def add(self, condition: Condition, fact: Fact) -> None:
        count = len(self.open)
        super().add(condition, fact)
        if len(self.open) > count:
            self._mentions.unsorted.append(next(reversed(self.open)))

    def resolve(self, dim: Dim) -> Dim:
        dim = self._resolve_outside(dim)
        return self._resolve_outside(self._substitute(dim)) if self._bindings else dim

    def learn(self) -> None:
        """From now on, resolve by the equations among its requirements too. Raises `Contradiction`."""
        inside = assuming(self.outer, self.open)
        inside.finish()
        for symbol in symbols_in(self.outer.resolve(dim) for condition in self.open for dim in condition.dims):
            value = inside.resolve(symbol.dim)
            if value is not symbol.dim and all(each in self.symbols for each in symbols_in([value])):
                self._bindings[symbol] = Flattening()(value)
        self._substitute = Substitution(self._bindings)

    def range(self, symbol: Symbol) -> Range:
        return self.outer.range(symbol)

    def implies(self, condition: Condition) -> bool:
        return super().implies(condition) or self.outer.implies(condition)

    def fork(self) -> Store:  # type: ignore[override]
        return assuming(self.outer, self.open).fork()

    def part(self, dims: Sequence[Dim], most: int) -> Store:
        own = self.open
        # Or each of many nested regions would take over all that those around it require.
        if len(own) > most or isinstance(self.outer, GuardedStore):
            own = self._mentions.connected(map(self.resolve, dims), own, most) or {}
        return assuming(self.outer, own, dims, most)


def assuming(
    store: Store, conditions: dict[Condition, Fact], dims: Iterable[Dim] = (), most: int = _MOST_CONSULTED
) -> Store:
    """The part of the store that bears on a region and its dims, where it runs. Raises `Contradiction` if it cannot."""
    copy = store.part([*dims, *[dim for condition in conditions for dim in condition.dims]], most)
    for condition, fact in conditions.items():
        copy.add(condition, fact)
    return copy
