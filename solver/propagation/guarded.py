"""The store of a region that may not run."""

from __future__ import annotations

from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim, Symbol
from tosashape.solver.facts import Fact
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.propagation.store import PlainStore, Store


class GuardedStore(PlainStore):
    """It gathers what the region requires and learns nothing, so its dims mean the same outside the region."""

    def __init__(self, outer: Store) -> None:
        super().__init__(outer.symbols)
        self.outer = outer

    def resolve(self, dim: Dim) -> Dim:
        return self.outer.resolve(dim)

    def range(self, symbol: Symbol) -> Range:
        return self.outer.range(symbol)

    def implies(self, condition: Condition) -> bool:
        return super().implies(condition) or self.outer.implies(condition)

    def fork(self) -> Store:  # type: ignore[override]
        return assuming(self.outer, self.open)


def assuming(store: Store, conditions: dict[Condition, Fact]) -> Store:
    """A copy of the store in which a region runs. Raises `Contradiction` if it cannot."""
    copy = store.fork()
    for condition, fact in conditions.items():
        copy.add(condition, fact)
    return copy
