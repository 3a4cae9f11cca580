"""The answer for one function: both stages run, and their result put in the inputs' terms on demand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING

from tosashape.ir.collector import collector_paused
from tosashape.ir.errors import TooComplex, Undecided
from tosashape.ir.program import Block, Function, Module, Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim, Poly, Symbol, scaled_symbol
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.ir.types import DeclaredDims
from tosashape.solver.entry import EntryWalker, new_store
from tosashape.solver.facts import Contradiction, Fact, Gap
from tosashape.solver.problem import Given, GivenCondition, Options, State
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.propagation.store import Stage, Store
from tosashape.solver.propagation.symbols import Tier
from tosashape.solver.search.oracle import Oracle

if TYPE_CHECKING:
    from tosashape.solver.presentation import Presentation
    from tosashape.solver.regions import Region
    from tosashape.solver.search.refinement import Refinement
    from tosashape.solver.walk import Walker

# A region that requires nothing, and has no dim of its own, shares all but these with the scope around it.
_OF_ONE_SCOPE = ("_states", "_symbolic", "_owners", "regions", "warnings", "gaps")


@contextmanager
def _within_limits() -> Iterator[None]:
    """It is the model's arithmetic that grew too large here, which is no fault of the user's."""
    try:
        yield
    except TooComplex as error:
        raise Undecided(error.message) from None


@collector_paused()
def analyze(module: Module, function: Function, givens: Sequence[Given], options: Options) -> Analysis:
    """Raises `Contradiction` or `Undecided`."""
    started = perf_counter()
    walker = EntryWalker(module, function, options, new_store(options))
    walker.run(givens)
    return Analysis(walker, walker.store, givens, perf_counter() - started)


class Analysis:
    """Each region that can run has one of its own, in which the region's requirements hold too."""

    def __init__(
        self,
        walker: EntryWalker,
        store: Store,
        givens: Sequence[Given],
        walk_seconds: float,
        scope: Walker | None = None,
    ) -> None:
        self.walker = walker
        self.scope = scope or walker
        self.module, self.function, self.options = walker.module, walker.function, walker.options
        self.store = store
        self.givens = givens
        self.oracle = Oracle(self.options.budget)
        self._dims: dict[State, tuple[Dim, ...]] = {}
        started = perf_counter()
        self._is_open = bool(store.symbols) and self._anything_open()
        self._constants = self.refinement.constants if self._is_open else {}
        self.seconds = {"propagation": walk_seconds, "z3": perf_counter() - started}

    def _anything_open(self) -> bool:
        self.store.finish()
        return bool(self.store.open) or Poly in map(type, map(self.store.resolve, self._symbolic))

    def narrowed(self, givens: Sequence[GivenCondition]) -> Analysis:
        """The answer under more conditions, without running the rules again."""
        started = perf_counter()
        store = self.store.fork()
        for given in givens:
            self.walker.assume(given, store)
        return Analysis(self.walker, store, [*self.givens, *givens], perf_counter() - started)

    @cached_property
    def _states(self) -> list[State]:
        return list(dict.fromkeys(self.scope.states.values()))

    @cached_property
    def regions(self) -> dict[Block, Analysis | Fact]:
        """For each region directly in this scope, its answer, or the fact that keeps it from running."""
        found: dict[Block, Analysis | Fact] = {}
        for block, region in self.scope.regions.items():
            try:
                found[block] = region.failure or self._inside(region)
            except Contradiction as contradiction:
                found[block] = contradiction.fact
        return found

    def _inside(self, region: Region) -> Analysis:
        from copy import copy

        from tosashape.solver.propagation.guarded import assuming

        if not region.needs:
            inner = copy(self)
            inner.scope = region.walker
            for name in _OF_ONE_SCOPE:
                vars(inner).pop(name, None)
            if self._symbolic.keys() >= inner._symbolic.keys():
                return inner
        try:
            return Analysis(self.walker, assuming(self.store, region.needs), self.givens, 0, region.walker)
        except Undecided:
            return Analysis(self.walker, self.store.fork(), self.givens, 0, region.walker)

    def region(self, block: Block) -> Analysis | None:
        found = self.regions.get(block)
        return found if isinstance(found, Analysis) else None

    @cached_property
    def _owners(self) -> dict[Value, Analysis]:
        owners: dict[Value, Analysis] = {}
        for block, region in self.scope.regions.items():
            if inner := self.region(block):
                owners |= inner._owners | dict.fromkeys(inner.scope.states, inner)
                # An outer value may have a rank only inside the region, which says nothing of it outside.
                for value in region.captured:
                    owners.pop(value, None)
        return owners

    def owner(self, value: Value) -> Analysis:
        """The answer for the region that defines the value."""
        return self if value in self.scope.states or not self.scope.regions else self._owners.get(value, self)

    @cached_property
    def warnings(self) -> list[Gap]:
        """The regions that cannot run at these shapes."""
        found: list[Gap] = []
        for block, inner in self.regions.items():
            if isinstance(inner, Analysis):
                found += inner.warnings
            else:
                op = self.scope.regions[block].op
                part = ("then branch", "else branch") if op.name == "tosa.cond_if" else ("test", "body")
                text = f"the {part[op.regions.index(block)]} of this '{op.name}' cannot run at these shapes"
                line = self.module.source.line(self.module.place(inner.site))
                found.append(Gap(op, f"{text}: {f'on line {line}, ' if line else ''}{inner.text} [{inner.name}]"))
        return found

    @cached_property
    def _symbolic(self) -> dict[Dim, None]:
        stated = [dim for state in self._states for dim in state.dims + (state.entries or ())]
        return dict.fromkeys(dim for dim in stated + self.scope.settled_dims() if isinstance(dim, Poly))

    @cached_property
    def refinement(self) -> Refinement:
        from tosashape.solver.search.refinement import Refinement  # a concrete run never gets here

        with _within_limits():
            return Refinement(self.store, self._symbolic, self.oracle, self.options.engine != "z3", self.options.stage)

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
        if isinstance(dim, int):
            return dim
        with _within_limits():
            return self.presentation(dim)

    def number(self, dim: Dim) -> int | None:
        dim = self.resolve(dim)
        return dim if isinstance(dim, int) else None

    def static_dims(self, state: State) -> DeclaredDims:
        return state.numbers or tuple(map(self.number, state.dims))

    def dims(self, value: Value) -> tuple[Dim, ...] | None:
        """None if even the rank is unknown. In a region that cannot run, only a static type says anything."""
        state = self.scope.states.get(value)
        if state is None:
            if (owner := self.owner(value)) is not self:
                return owner.dims(value)
            return tuple([dim or 0 for dim in value.type.dims or ()]) if value.type.is_static else None
        if state not in self._dims:
            self._dims[state] = tuple(map(self.public, state.dims))
        return self._dims[state]

    @cached_property
    def implied_ranges(self) -> dict[Symbol, Range]:
        """The public symbols, each with the range that goes without saying: every dim is at least 1."""
        ranges: dict[Symbol, Range] = {}
        inputs = [dim for value in self.function.body.arguments for dim in self.dims(value) or ()]
        positive = set(filter(None, map(scaled_symbol, inputs)))
        for symbol, _, _ in self.presentation.quotients.values():
            origin, low = self.store.symbols[symbol], self.presentation.least(symbol)
            ranges[symbol] = (1 if symbol in positive or (origin.tier == Tier.INNER and low == 1) else origin.low, inf)
        return ranges

    @cached_property
    def conditions(self) -> list[Condition]:
        """Exactly the valid inputs, none implied by the others."""
        if not self._is_open:
            return []
        from tosashape.solver.search.redundancy import without_redundant

        shown = self.presentation
        with _within_limits():
            stated = shown.range_conditions(self.implied_ranges) + [shown.condition(each) for each in self.store.open]
        if self.options.stage < Stage.Z3:
            return stated
        space = self.refinement.space
        resolved = {symbol: self.store.resolve(symbol.dim) for symbol in self.implied_ranges}
        points = list(space.samples()) if self.store.open else space.points
        examples = [{symbol: point.number(dim) for symbol, dim in resolved.items()} for point in points[:8]]
        self.oracle.renew_patience()
        return without_redundant(stated, self.implied_ranges, examples, self.oracle)

    @cached_property
    def gaps(self) -> list[Gap]:
        """Why the answer is inexact, in the order of the file."""
        gaps = self.scope.all_gaps() + self.store.gaps
        explained = {gap.reason for gap in gaps}
        if self._is_open:
            shown = [dim for state in self._states for dim in state.dims]
            shown += [dim for condition in self.store.open for dim in condition.dims]
            origins = [self.store.symbols[symbol] for symbol in symbols_in(map(self.resolve, shown))]
            gaps += [origin.gap for origin in origins if origin.gap and origin.gap.reason not in explained]
            if self.options.stage < Stage.Z3 and self.store.open:
                gaps.append(Gap(self.function, "the Z3 stage was left out, so no input may be valid at all"))
            if self.refinement.undecided:
                gaps.append(Gap(self.function, "Z3 ran out of budget, so some dims may be simpler than shown"))
        inside = [gap for inner in filter(None, map(self.region, self.regions)) for gap in inner.gaps]
        gaps += [gap for gap in inside if gap.reason not in explained]
        return sorted(dict.fromkeys(gaps), key=lambda gap: self.module.place(gap.site))
