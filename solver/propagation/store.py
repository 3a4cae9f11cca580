"""What every store of constraints offers, and the one that leaves all reasoning to Z3."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import inf

from tosashape.ir.symbolic.conditions import AtMost, Condition, Equal
from tosashape.ir.symbolic.dims import Atom, Dim, Poly, Symbol
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.solver.facts import Contradiction, Fact, Gap
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.propagation.symbols import Symbols


class Store(ABC):
    """The valid runs are those that keep each remaining symbol in its range and satisfy the open conditions."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.open: dict[Condition, Fact] = {}
        self.gaps: list[Gap] = []  # where something too complex was left out
        self.constraints = 0
        self.is_cut_off = False  # a part that lacks the conditions on its dims, which were too many

    @abstractmethod
    def add(self, condition: Condition, fact: Fact) -> None:
        """Raises `Contradiction` if the store can tell that nothing is valid any more."""

    @abstractmethod
    def resolve(self, dim: Dim) -> Dim:
        """The dim in terms of the symbols that remain."""

    @abstractmethod
    def fork(self) -> Store:
        """A copy that can take more facts."""

    def part(self, dims: Sequence[Dim], most: int) -> Store:
        """As `fork`, for questions about these dims alone, at the cost of `most` conditions however many there are."""
        return self.fork()

    def state(self, condition: Condition, fact: Fact) -> None:
        self.constraints += 1
        self.add(condition, fact)

    def eliminate(self, symbol: Symbol, value: Dim, fact: Fact) -> None:
        """Use an equation that Z3 has shown to follow."""
        self.add(Equal(symbol.dim, value), fact)

    def range(self, symbol: Symbol) -> Range:
        return self.symbols[symbol].low, inf

    def implies(self, condition: Condition) -> bool:
        """Whether the store plainly knows it already."""
        return condition in self.open

    def finish(self) -> None:  # noqa: B027 - only a store that reasons has anything left to do
        """Derive all that can be derived."""


class PlainStore(Store):
    """Keeps the rules' constraints as they were stated. This is `engine="z3"`."""

    def __init__(self, symbols: Symbols) -> None:
        super().__init__(symbols)
        self._bindings: dict[Atom, Dim] = {}
        self._substitute = Substitution()

    def add(self, condition: Condition, fact: Fact) -> None:
        condition = condition.map(self.resolve)
        if any(isinstance(dim, Poly) for dim in condition.dims):
            self.open.setdefault(condition, fact)
        elif not condition.holds(self.resolve):
            raise Contradiction(fact)

    def resolve(self, dim: Dim) -> Dim:
        return self._substitute(dim) if self._bindings else dim

    def eliminate(self, symbol: Symbol, value: Dim, fact: Fact) -> None:
        self._bindings = {atom: Substitution({symbol: value})(old) for atom, old in self._bindings.items()}
        self._bindings[symbol] = value
        self._substitute = Substitution(self._bindings)
        if (low := self.symbols[symbol].low) > -inf:
            self.add(AtMost(int(low), value), fact)

    def finish(self) -> None:
        stated, self.open = self.open, {}
        for condition, fact in stated.items():
            self.add(condition, fact)

    def fork(self) -> PlainStore:
        copy = PlainStore(Symbols(self.symbols))
        copy.open, copy._bindings = dict(self.open), dict(self._bindings)
        copy._substitute = Substitution(self._bindings)
        return copy
