"""The answer to a problem, which is all that code outside the solver sees of it."""

from __future__ import annotations

from _thread import RLock  # threading's, without the time that it takes to import
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from time import perf_counter
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, TypeVar

from tosashape.ir.errors import Undecided, UsageError
from tosashape.ir.program import Block, Function, Operation, Value
from tosashape.ir.symbolic.conditions import Claim, Condition, equal
from tosashape.ir.symbolic.dims import Dim, Symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.ir.types import DeclaredDims
from tosashape.rules.op import Dims, Entries, declared
from tosashape.solver.conclusions import Conclusions
from tosashape.solver.entry import Entry
from tosashape.solver.facts import Contradiction, Fact, Gap
from tosashape.solver.problem import GivenCondition, GivenShape, Problem
from tosashape.solver.propagation.store import Store
from tosashape.solver.scope import Scope, State

if TYPE_CHECKING:
    from tosashape.solver.checker import Checker

# Each region is searched with the outer conditions that bear on it. The regions of one block share this many.
_ALL_CONSULTED, _LEAST_CONSULTED = 4096, 16
_MOST_WALKED_AGAIN = 16  # calls in a chain, when each of its functions is solved in turn

_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


def _locked(
    method: Callable[Concatenate[Result, _Arguments], _Returned],
) -> Callable[Concatenate[Result, _Arguments], _Returned]:
    @wraps(method)
    def locked(self: Result, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Returned:
        with self._lock:
            return method(self, *arguments, **named)

    return locked


class Statistics(NamedTuple):
    """The work that went into an answer."""

    constraints: int  # those that were not plainly true when stated
    symbols: int
    symbols_eliminated: int
    open_conditions: int  # left over from propagation
    z3_calls: int
    seconds: dict[str, float]  # by stage


class Result:
    """What holds in every valid run of a function; or, for the view that `region` gives, in each that gets there.

    Dims come in two forms. Public ones are over the symbols that users see, as `(H + 1) // 2`. Simplified ones are
    over the solver's own, as `16*H_k + 1`: every method that takes a dim or a claim takes those. Any thread may ask.
    """

    def __init__(
        self,
        problem: Problem,
        entry: Entry,
        scope: Scope,
        conclusions: Conclusions,
        walk_seconds: float = 0,
        lock: RLock | None = None,
    ) -> None:
        self.problem = problem
        self.module, self.function, self.givens, self.options = problem
        self._entry, self._scope, self._conclusions = entry, scope, conclusions
        self._walk_seconds = walk_seconds
        # Answers are filled in on demand, from state that views and narrowed results share.
        self._lock = lock or RLock()
        self._dims: dict[State, Dims] = {}
        self._sizes: dict[State, DeclaredDims] = {}
        # Values with one key have the same dims and contents, so work on them can be remembered by it.
        self.shape_key: Callable[[Value], Hashable] = scope.states.get

    @classmethod
    def of(cls, problem: Problem) -> Result:
        """Solve it. Raises `Contradiction` or `Undecided`."""
        started, entry = perf_counter(), Entry(problem)
        entry.run()
        return cls.after(entry, perf_counter() - started)

    @_locked
    def of_callee(self, callee: Function, givens: Sequence[GivenShape]) -> Result:
        """As `of`, for another function of the module. It starts from what this solve found out about calls."""
        entry, shared = Entry(self.problem._replace(function=callee, givens=givens)), self._entry.walker.shared
        # A variable's open dim is a symbol of one solve, and a summary may hold it.
        if not symbols_in(dim for dims in (shared.variables or {}).values() for dim in dims):
            entry.walker.shared.callees, entry.walker.shared.most_walked = shared.callees, _MOST_WALKED_AGAIN
        entry.run()
        return Result.after(entry)

    @classmethod
    def after(cls, entry: Entry, seconds: float = 0) -> Result:
        """Finish a solve whose walk is done. What Z3 finds may let an op say more, and that in turn Z3."""
        walker = entry.walker
        conclusions = _conclude(entry, walker.store)
        for _ in range(len(walker.unsettled)):
            if not walker.revisit():
                break
            conclusions = _conclude(entry, walker.store)
        return cls(entry.problem, entry, walker, conclusions, seconds)

    @_locked
    def narrowed(self, givens: Sequence[GivenCondition]) -> Result:
        """The answer under more conditions. The rules run again only if an op can say more. Raises as `of` does."""
        started, entry = perf_counter(), self._entry
        store = self.fork_store()
        for given in givens:
            store.state(*entry.assumption(given))
        problem, seconds = self.problem._replace(givens=[*self.givens, *givens]), perf_counter() - started
        conclusions = _conclude(entry, store)
        if entry.walker.outdated(store):
            with suppress(UsageError):  # a condition may name an unknown that a new walk has no need of
                return Result.of(problem)
        return Result(problem, entry, entry.walker, conclusions, seconds, self._lock)

    # Values

    @_locked
    def dims(self, value: Value) -> Dims | None:
        """Public, as seen where it is defined. None if even the rank is unknown.

        In a region that cannot run, only a static type says anything.
        """
        state = self._scope.states.get(value)
        if state is None:
            if (owner := self.owner(value)) is not self:
                return owner.dims(value)
            return value.type.sizes if value.type.is_static else None
        if state not in self._dims:
            self._dims[state] = tuple(map(self._conclusions.public, state.dims))
        return self._dims[state]

    @_locked
    def simplified_dims(self, value: Value) -> Dims | None:
        """None if the rank is unknown, or if this view does not see the value: ask its `owner` then."""
        state = self._scope.states.get(value)
        return None if state is None else tuple(map(self._conclusions.simplify, state.dims))

    def sizes(self, value: Value) -> DeclaredDims | None:
        """As `simplified_dims`, with None for each that is no number: what the value's type can say."""
        state = self._scope.states.get(value)
        return None if state is None else state.numbers or self._sizes.get(state) or self._sizes_of(state)

    @_locked
    def _sizes_of(self, state: State) -> DeclaredDims:
        return self._sizes.setdefault(state, declared(map(self._conclusions.simplify, state.dims)))

    @_locked
    def contents(self, value: Value) -> Entries | None:
        """The simplified entries of a shape or a small integer tensor, if they were followed. A -1 is None."""
        entries = self._scope.contents(value)
        simplify = self._conclusions.simplify
        return entries and tuple([None if entry is None else simplify(entry) for entry in entries])

    @_locked
    def settled(self, op: Operation, operand: int) -> Dims | None:
        """The simplified entries of a shape operand that may hold a -1, with what the op takes that for."""
        dims = self._scope.memory.settled.get(self._scope.settled_key(op), {}).get(operand)
        return dims and tuple(map(self._conclusions.simplify, dims))

    def is_waiting(self, op: Operation) -> bool:
        """Whether its rule never got the rank or the number that it needs."""
        return op in self._scope.blocked

    # Dims and claims

    @_locked
    def simplify(self, dim: Dim) -> Dim:
        return self._conclusions.simplify(dim)

    @_locked
    def public(self, dim: Dim) -> Dim:
        return self._conclusions.public(dim)

    @_locked
    def example(self, dim: Dim) -> int:
        """Its value in one valid run, which is the same run for every dim."""
        dim = self.simplify(dim)
        return dim if isinstance(dim, int) else self._conclusions.refinement.space.points[0].number(dim)

    @_locked
    def always(self, claim: Claim) -> bool:
        """Whether it is proved for every valid run."""
        return claim if isinstance(claim, bool) else self._conclusions.always(claim)

    def number(self, dim: Dim) -> int | None:
        """The one value that it has in every valid run. The dims of values are numbers already, where they can be."""
        example = self.example(dim)
        return example if self.always(equal(self.simplify(dim), example)) else None

    @_locked
    def meanings(self, dims: Sequence[Dim]) -> Substitution:
        """Takes the users' names in these dims, such as `H` or `%42[1]`, to the solver's dims. Raises `UsageError`."""
        return self._entry.meanings(dims)

    def place(self, name: str) -> tuple[Value, int] | None:
        """The value and the axis, or the entry, that a name such as `arg0_1`, `H` or `%42[1]` stands for."""
        return self._entry.place(name)

    def gap_of(self, symbol: Symbol) -> Gap | None:
        """Why the inputs' shapes do not fix it, unless they do."""
        return self._conclusions.store.symbols[symbol].gap

    def stem_of(self, symbol: Symbol) -> str:
        """Its name, less the number that a symbol gets when its op is walked again."""
        return self._conclusions.store.symbols[symbol].stem

    @_locked
    def fewest(self, symbols: list[Symbol]) -> list[Symbol]:
        """Those of the public symbols that fix all the others."""
        from tosashape.solver.search.fewest import fewest

        return fewest(symbols, self.conditions, self._conclusions.implied_ranges, self._conclusions.oracle)

    @_locked
    def winners(self, dims: Sequence[Dim]) -> list[Dim]:
        """These simplified dims, less some that never exceed all the others."""
        from tosashape.solver.search.maxima import winners

        return winners(dims, self._conclusions.store, self.options.budget)

    @_locked
    def checker(self, names: Sequence[str]) -> Checker:
        """What judges numbers for these names by arithmetic alone."""
        from tosashape.solver.checker import Checker

        named = [Symbol.named(str(name)).dim for name in names]
        return Checker(self._conclusions.store, list(map(self.meanings(named), named)))

    @_locked
    def fork_store(self) -> Store:
        """For a search, which then works on a copy of its own."""
        try:
            return self._conclusions.store.fork()
        except Contradiction as contradiction:  # which only the whole store shows
            raise Undecided(f"no valid run gets into this region: {contradiction.fact.text}") from None

    # The answer as a whole

    @property
    @_locked
    def conditions(self) -> list[Condition]:
        """Exactly the valid inputs, in public symbols, none implied by the others."""
        return self._conclusions.conditions

    @property
    @_locked
    def gaps(self) -> list[Gap]:
        """Why the answer is inexact, in the order of the file."""
        return self._gaps

    @cached_property
    def _gaps(self) -> list[Gap]:
        conclusions, store = self._conclusions, self._conclusions.store
        gaps = self._scope.all_gaps() + store.gaps
        explained = {gap.reason for gap in gaps}
        if conclusions.is_open:
            shown = [dim for state in dict.fromkeys(self._scope.states.values()) for dim in state.dims]
            # What a region requires is its op's to account for.
            shown += [dim for condition in store.open if not self._scope.caller for dim in condition.dims]
            unknowns = filter(None, map(self.gap_of, symbols_in(map(conclusions.simplify, shown))))
            gaps += [gap for gap in unknowns if gap.reason not in explained]
        gaps += [Gap(self.function, doubt) for doubt in conclusions.doubts()]
        inside = [gap for view in self._views.values() if isinstance(view, Result) for gap in view.gaps]
        gaps += [gap for gap in inside if gap.reason not in explained]
        return sorted(dict.fromkeys(gaps), key=lambda gap: self.module.place(gap.site))

    @property
    @_locked
    def supposes_contents(self) -> bool:
        """Whether a fact speaks of contents that only a run can tell."""
        return any(
            given.entries is not None
            if isinstance(given, GivenShape)
            else self._entry.walker.rests_on_data(self.meanings(given.condition.dims).values())
            for given in self.givens
        )

    @property
    @_locked
    def statistics(self) -> Statistics:
        conclusions, store = self._conclusions, self._conclusions.store
        stated = [symbol.dim for symbol, record in store.symbols.items() if not record.root]
        eliminated = len(stated) - len(symbols_in(map(store.resolve, stated)))
        seconds = {"propagation": self._walk_seconds, "z3": conclusions.seconds}
        calls = conclusions.oracle.calls
        return Statistics(store.constraints, len(stated), eliminated, len(store.open), calls, seconds)

    # Regions

    def follows(self, op: Operation) -> bool:
        """Whether the op is a branch or a loop of this view's block, whose regions were walked."""
        return bool(op.regions) and op.regions[0] in self._scope.regions

    @_locked
    def region(self, block: Block) -> Result | None:
        """The view inside a region of this view's block, where what it requires holds too. None if it cannot run."""
        view = self._views.get(block)
        return view if isinstance(view, Result) else None

    def sizes_on_entry(self, block: Block) -> list[DeclaredDims | None]:
        """Of a region's arguments, whenever it is entered: what it then goes on to require is left out."""
        states = self._scope.regions[block].states if self.region(block) else {}
        return [self._sizes_of(states[value]) if value in states else None for value in block.arguments]

    @_locked
    def owner(self, value: Value) -> Result:
        """The view inside the region that defines the value."""
        return self if value in self._scope.states or not self._scope.regions else self._owners.get(value, self)

    @property
    @_locked
    def dead_regions(self) -> list[Gap]:
        """Those that cannot run at these shapes, at any depth."""
        found: list[Gap] = []
        for block, view in self._views.items():
            if isinstance(view, Result):
                found += view.dead_regions
            elif not (region := self._scope.regions[block]).is_decided:
                assert region.caller
                op = region.caller[1]
                text = f"the {region.role} of this '{op.name}' cannot run at these shapes"
                line = self.module.source.line(self.module.place(view.site))
                text += f": {f'on line {line}, ' if line else ''}{view.text} [{view.name}]"
                found.append(Gap(op, text, view.name))
        return found

    @cached_property
    def _views(self) -> dict[Block, Result | Fact]:
        """For each region directly in this block, the view inside, or the fact that keeps it from running."""
        found: dict[Block, Result | Fact] = {}
        for block, region in self._scope.regions.items():
            try:
                found[block] = region.failure or self._view(region)
            except Contradiction as contradiction:
                found[block] = contradiction.fact
        return found

    def _view(self, region: Scope) -> Result:
        conclusions = outer = self._conclusions
        if region.needs:
            from tosashape.solver.propagation.guarded import assuming  # most models have no regions

            dims, most = _dims_of(region), max(_ALL_CONSULTED // len(self._scope.regions), _LEAST_CONSULTED)
            try:
                conclusions = outer.inside(assuming(outer.store, region.needs, dims, most), dims)
            except Undecided:
                conclusions = outer.inside(assuming(outer.store, {}, dims, most), dims)
        return Result(self.problem, self._entry, region, conclusions, lock=self._lock)

    @cached_property
    def _owners(self) -> dict[Value, Result]:
        owners: dict[Value, Result] = {}
        for block, region in self._scope.regions.items():
            if view := self.region(block):
                owners |= view._owners | dict.fromkeys(region.states, view)
                # An outer value may have a rank only inside the region, which says nothing of it outside.
                for value in region.captured:
                    owners.pop(value, None)
        return owners


def _dims_of(scope: Scope) -> dict[Dim, None]:
    """With those of the regions that require nothing more, and so need no conclusions of their own."""
    dims = scope.symbolic_dims()
    for region in scope.regions.values():
        if not region.needs and not region.failure:
            dims |= _dims_of(region)
    return dims


def _conclude(entry: Entry, store: Store) -> Conclusions:
    inputs = [dim for value in entry.function.body.arguments for dim in entry.walker.dims(value) or ()]
    return Conclusions(store, _dims_of(entry.walker), inputs, entry.problem.options)
