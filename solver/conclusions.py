"""What a store comes to once the second stage has run, put in the inputs' terms on demand."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING

from tosashape.ir.errors import TooComplex, Undecided
from tosashape.ir.symbolic.conditions import AtMost, Condition
from tosashape.ir.symbolic.dims import Dim, Poly, Symbol, scaled_symbol
from tosashape.solver.problem import Options, Stage
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.propagation.store import Store
from tosashape.solver.propagation.symbols import Tier
from tosashape.solver.search.oracle import Oracle

if TYPE_CHECKING:  # a run on numbers alone needs neither
    from tosashape.solver.presentation import Presentation
    from tosashape.solver.search.refinement import Refinement


@contextmanager
def _within_limits() -> Iterator[None]:
    """It is the model's arithmetic that grew too large here, which is no fault of the user's."""
    try:
        yield
    except TooComplex as error:
        raise Undecided(error.message) from None


class Conclusions:
    """Each of `dims` that has one value in every valid run is found to have it. Raises `Contradiction`."""

    def __init__(
        self,
        store: Store,
        dims: Collection[Dim],
        inputs: Sequence[Dim],
        options: Options,
        outer: Conclusions | None = None,
    ) -> None:
        self.store = store
        self._dims = dims
        # All regions share one oracle, or each of hundreds could use up a budget of its own.
        self.oracle = outer._regions_oracle if outer else Oracle(options.budget)
        self._regions_oracle: Oracle = self.oracle if outer else Oracle(options.budget)
        self._is_cut_off = store.is_cut_off or self.oracle.is_spent
        self._inputs = inputs
        self._options = options._replace(stage=min(options.stage, Stage.RESIDUES)) if self._is_cut_off else options
        self._outer = outer
        self._public: dict[Dim, Dim] = {}
        started = perf_counter()
        store.finish()
        self.is_open = bool(store.open) or Poly in map(type, map(store.resolve, dims))
        self._constants = self.refinement.constants if self.is_open else {}
        self.seconds = perf_counter() - started

    def inside(self, store: Store, dims: Collection[Dim]) -> Conclusions:
        """For a region, whose store is a part of this one that has taken what the region requires."""
        return Conclusions(store, dims, self._inputs, self._options, self)

    @cached_property
    def refinement(self) -> Refinement:
        from tosashape.solver.search.refinement import Refinement

        with _within_limits():
            return Refinement(self.store, self._dims, self.oracle, self._options.engine != "z3", self._options.stage)

    @cached_property
    def _presentation(self) -> Presentation:
        from tosashape.solver.presentation import Presentation

        outer = self._outer._presentation if self._outer and self.store.symbols.on_demand else None
        return Presentation(self.store, self.refinement.members, outer)

    def simplify(self, dim: Dim) -> Dim:
        dim = self.store.resolve(dim)
        return self._constants.get(dim, dim)

    def public(self, dim: Dim) -> Dim:
        dim = self.simplify(dim)
        if isinstance(dim, int):
            return dim
        if dim not in self._public:
            with _within_limits():
                self._public[dim] = self._presentation(dim)
        return self._public[dim]

    @cached_property
    def _at_inputs(self) -> dict[Symbol, Dim]:
        return {symbol: dim for dim in self._inputs if (symbol := scaled_symbol(self.public(dim)))}

    @cached_property
    def _may_be_zero(self) -> list[Symbol]:
        """Of the symbols at input dims."""
        low = [symbol for symbol in self._at_inputs if self._presentation.least(symbol) < 1]
        return [each for each in low if not self.always(AtMost(1, self._at_inputs[each]))]

    def always(self, claim: Condition) -> bool:
        if self._options.stage < Stage.Z3:
            return self.store.implies(claim)
        try:
            return self.refinement.space.counterexample(claim.map(self.simplify)) is None
        except Undecided:
            return False

    @cached_property
    def implied_ranges(self) -> dict[Symbol, Range]:
        """The public symbols, each with the range that is no news: an input's dim is at least 1, or may be empty."""
        ranges: dict[Symbol, Range] = {}
        positive = self._at_inputs.keys() - self._may_be_zero
        for symbol, _, _ in self._presentation.quotients.values():
            info, low = self.store.symbols[symbol], self._presentation.least(symbol)
            ranges[symbol] = (1 if symbol in positive or (info.tier == Tier.INNER and low == 1) else info.low, inf)
        return ranges

    @cached_property
    def conditions(self) -> list[Condition]:
        """A symbol at an input dim is taken to be at least 1, so one that may be 0 is said to."""
        if not self.is_open:
            return []
        return [*[AtMost(0, symbol.dim) for symbol in self._may_be_zero], *self._restrictions()]

    def _restrictions(self) -> list[Condition]:
        from tosashape.solver.search.redundancy import without_redundant

        shown = self._presentation
        with _within_limits():
            stated = shown.range_conditions(self.implied_ranges) + [shown.condition(each) for each in self.store.open]
        if self._options.stage < Stage.Z3:
            return stated
        space = self.refinement.space
        resolved = {symbol: self.store.resolve(symbol.dim) for symbol in self.implied_ranges}
        points = list(space.samples()) if self.store.open else space.points
        examples = [{symbol: point.number(dim) for symbol, dim in resolved.items()} for point in points[:8]]
        self.oracle.renew_patience()
        self.oracle.renew_allowance()
        return without_redundant(stated, self.implied_ranges, examples, self.oracle)

    def doubts(self) -> Iterator[str]:
        """What the second stage left undone."""
        if self._is_cut_off:
            yield "too many conditions bear on the regions to search each, so dims in them may be simpler than shown"
        elif self._options.stage < Stage.Z3 and self.store.open:
            yield "the Z3 stage was left out, so no input may be valid at all"
        if self.is_open and self.refinement.undecided:
            yield "Z3 ran out of budget, so some dims may be simpler than shown"
