"""The answer for one function: both stages run, and their result put in the inputs' terms on demand."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING

from tosashape.ir.conditions import Condition
from tosashape.ir.dims import Dim, Poly, Symbol, symbols_in
from tosashape.ir.program import Function, Module, Value
from tosashape.ir.types import DeclaredDims
from tosashape.solver.entry import EntryWalker, new_store
from tosashape.solver.facts import Gap
from tosashape.solver.intervals import Range
from tosashape.solver.oracle import Oracle
from tosashape.solver.state import Given, GivenCondition, Options, State
from tosashape.solver.store import Store
from tosashape.solver.symbols import Tier

if TYPE_CHECKING:
    from tosashape.solver.presentation import Presentation
    from tosashape.solver.refinement import Refinement


def analyze(module: Module, function: Function, givens: Sequence[Given], options: Options) -> Analysis:
    """Raises `Contradiction` or `Undecided`."""
    started = perf_counter()
    walker = EntryWalker(module, function, options, new_store(options))
    walker.run(givens)
    return Analysis(walker, walker.store, givens, perf_counter() - started)


class Analysis:
    def __init__(self, walker: EntryWalker, store: Store, givens: Sequence[Given], walk_seconds: float) -> None:
        self.walker = walker
        self.module, self.function, self.options = walker.module, walker.function, walker.options
        self.store = store
        self.givens = givens
        self.oracle = Oracle(self.options.budget)
        self._dims: dict[State, tuple[Dim, ...]] = {}
        started = perf_counter()
        self._constants = self.refinement.constants if store.symbols else {}
        self.seconds = {"propagation": walk_seconds, "z3": perf_counter() - started}

    def narrowed(self, givens: Sequence[GivenCondition]) -> Analysis:
        """The answer under more conditions, without running the rules again."""
        started = perf_counter()
        store = self.store.fork()
        for given in givens:
            self.walker.assume(given, store)
        return Analysis(self.walker, store, [*self.givens, *givens], perf_counter() - started)

    @cached_property
    def _symbolic(self) -> list[Dim]:
        stated = [dim for dims, entries in self.walker.interned for dim in dims + (entries or ())]
        return [dim for dim in dict.fromkeys(stated + self.walker.settled_dims()) if isinstance(dim, Poly)]

    @cached_property
    def refinement(self) -> Refinement:
        from tosashape.solver.refinement import Refinement  # a concrete run never gets here

        return Refinement(self.store, self._symbolic, self.oracle, guess=self.options.engine != "z3")

    @cached_property
    def presentation(self) -> Presentation:
        from tosashape.solver.presentation import Presentation

        return Presentation(self.store, self.refinement.members)

    def resolve(self, dim: Dim) -> Dim:
        """In the solver's own symbols; a number if it is one in every valid run."""
        dim = self.store.resolve(dim)
        return self._constants.get(dim, dim)

    def public(self, dim: Dim) -> Dim:
        dim = self.resolve(dim)
        return dim if isinstance(dim, int) else self.presentation(dim)

    def number(self, dim: Dim) -> int | None:
        dim = self.resolve(dim)
        return dim if isinstance(dim, int) else None

    def static_dims(self, state: State) -> DeclaredDims:
        return tuple(map(self.number, state.dims))

    def dims(self, value: Value) -> tuple[Dim, ...] | None:
        """None if even the rank is unknown."""
        state = self.walker.states.get(value)
        if state is None:
            return None
        if state not in self._dims:
            self._dims[state] = tuple(map(self.public, state.dims))
        return self._dims[state]

    @cached_property
    def implied_ranges(self) -> dict[Symbol, Range]:
        """The public symbols, each with the range that goes without saying: every dim is at least 1."""
        ranges: dict[Symbol, Range] = {}
        for symbol, _, _ in self.presentation.quotients.values():
            origin, low = self.store.symbols[symbol], self.presentation.least(symbol)
            ranges[symbol] = (1 if origin.tier != Tier.INPUT and low == 1 else origin.low, inf)
        return ranges

    @cached_property
    def conditions(self) -> list[Condition]:
        """Exactly the valid inputs, none implied by the others."""
        if not self.store.symbols:
            return []
        from tosashape.solver.redundancy import without_redundant

        shown, space = self.presentation, self.refinement.space
        stated = shown.range_conditions(self.implied_ranges) + [shown.condition(each) for each in self.store.open]
        resolved = {symbol: self.store.resolve(symbol.dim) for symbol in self.implied_ranges}
        points = list(space.samples()) if self.store.open else space.points
        examples = [{symbol: point.number(dim) for symbol, dim in resolved.items()} for point in points[:8]]
        self.oracle.renew_patience()
        return without_redundant(stated, self.implied_ranges, examples, self.oracle)

    @cached_property
    def gaps(self) -> list[Gap]:
        """Why the answer is inexact, in the order of the file."""
        gaps = self.walker.gaps + [Gap(op, reason) for op, reason in self.walker.blocked.items()]
        if self.store.symbols:
            shown = [dim for dims, _ in self.walker.interned for dim in dims]
            shown += [dim for condition in self.store.open for dim in condition.dims]
            origins = [self.store.symbols[symbol] for symbol in symbols_in(map(self.resolve, shown))]
            explained = {gap.reason for gap in gaps}
            gaps += [origin.gap for origin in origins if origin.gap and origin.gap.reason not in explained]
            if self.refinement.undecided:
                gaps.append(Gap(self.function, "Z3 ran out of budget, so some dims may be simpler than shown"))
        return sorted(dict.fromkeys(gaps), key=lambda gap: self.module.place(gap.site))
