"""The store of a region that may not run."""

from __future__ import annotations

from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim, Symbol
from tosashape.ir.symbolic.substitution import Flattening, Substitution, symbols_in
from tosashape.solver.facts import Fact
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.propagation.store import PlainStore, Store


class GuardedStore(PlainStore):
    """It gathers what the region requires and makes no symbol of its own, so its dims can leave the region."""

    def __init__(self, outer: Store) -> None:
        super().__init__(outer.symbols)
        self.outer = outer

    def resolve(self, dim: Dim) -> Dim:
        dim = self.outer.resolve(dim)
        return self.outer.resolve(self._substitute(dim)) if self._bindings else dim

    def learn(self) -> None:
        """From now on, resolve by the equations among its requirements too. Raises `Contradiction`."""
        inside = self.fork()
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
        return assuming(self.outer, self.open)


def assuming(store: Store, conditions: dict[Condition, Fact]) -> Store:
    """A copy of the store in which a region runs. Raises `Contradiction` if it cannot."""
    copy = store.fork()
    for condition, fact in conditions.items():
        copy.add(condition, fact)
    return copy
