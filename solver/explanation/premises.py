"""Restates the walk's facts in the trace's symbols, and finds a minimal set of them that cannot hold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from tosashape.ir.errors import TooComplex, Undecided
from tosashape.ir.program import Operation
from tosashape.ir.symbolic.conditions import Condition, Equal, Unequal
from tosashape.ir.symbolic.dims import Atom, Dim
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.explanation.rerun import Stated
from tosashape.solver.explanation.shrinking import shrunk
from tosashape.solver.explanation.templates import RANK, Slot, template_of
from tosashape.solver.explanation.trace import Place, Premise, Trace, ancestry
from tosashape.solver.facts import Fact
from tosashape.solver.problem import GivenCondition
from tosashape.solver.propagation.intervals import range_conditions
from tosashape.solver.scope import DIM_DIFFERS
from tosashape.solver.search.components import components
from tosashape.solver.search.oracle import Oracle, Unsatisfiable
from tosashape.solver.search.runs import Runs

_FEW = 12  # premises that are quicker to shrink than to put to Z3
_BUDGET = 300_000  # for each of the many questions that shrinking asks
_CORE_BUDGET = 50_000  # Z3's core is only a head start, so it gets little time


def is_structural(fact: Fact) -> bool:
    """Whether it is about a rank, a length or an order, which no size can mend."""
    return not fact.condition.dims


class Premises:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.walker = trace.rerun.walker
        oracle = Oracle(min(self.walker.options.budget, _BUDGET))
        self._runs = Runs(trace.ranges, oracle, Fact(Equal(0, 0), "user", self.walker.function, "", ""))
        self._template_of = cache(template_of)
        self._restated: dict[object, list[Premise]] = {}

    def restate(self, stated: Stated) -> list[Premise]:
        """A requirement gives each condition that its op states under its id. What cannot be traced stays as it is."""
        fact, scope, _ = stated
        key = (scope, fact.site, fact.name) if fact.kind == "requirement" else id(fact)
        if key not in self._restated:
            try:
                found = self._requirement(stated) if fact.kind == "requirement" else self._supposition(stated)
            except TooComplex:
                found = None
            if found is None:
                return [Premise(*stated)]
            self._restated[key] = found
        return self._restated[key]

    def _requirement(self, stated: Stated) -> list[Premise] | None:
        scope, op = stated.scope, stated.fact.site
        if not isinstance(op, Operation) or (template := self._template_of(scope, op)) is None:
            return None
        if not (facts := [fact for fact in template.facts if fact.name == stated.fact.name]):
            return None
        premises = []
        for fact in facts:
            places = self.trace.places(scope, op, template, list(fact.condition.dims))
            if places is None:
                return None
            found = {symbol: place.found for symbol, place in places.items()}
            numbers = Substitution({symbol: dim for symbol, dim in found.items() if isinstance(dim, int)})
            if len(numbers) < len(found) or not fact.condition.holds(numbers):
                told = self.trace.places(scope, op, template, list(fact.detail[1:])) if fact.detail else {}
                if (premise := self._instance(Stated(fact, scope, None), places, told or {})) is None:
                    return None
                premises.append(premise)
        return premises

    def _instance(self, stated: Stated, places: dict[Atom, Place], told: dict[Atom, Place]) -> Premise | None:
        """The fact with a traced dim for each symbol of `places`, and of `told` in its detail."""
        fact = stated.fact
        nodes = {symbol: node for symbol, place in (told | places).items() if (node := self.trace.node(place))}
        if len(nodes) < len(told | places):
            return None
        traced = Substitution({symbol: node.dim for symbol, node in nodes.items()})
        alone = tuple([nodes[symbol] for symbol in places if symbol.dim in fact.condition.dims])
        return Premise(
            fact.map(traced), stated.scope, stated.subject, tuple([nodes[symbol] for symbol in places]), alone
        )

    def _supposition(self, stated: Stated) -> list[Premise] | None:
        fact, scope, subject = stated
        if subject is None:
            return self._assumption(stated)
        match fact.detail:
            case (str(text), int(axis), _, size) if text == DIM_DIFFERS:
                node = self.trace.node(Place(scope, subject, Slot(axis)))
                if node is None or (node.role == "untraced" and not node.sources):
                    return None
                if node.premises and fact.site is subject:
                    return node.premises
                traced = fact._replace(condition=Equal(node.dim, size), detail=(text, axis, node.dim, size))
                return [Premise(traced, scope, subject, (node,), (node,))]
        return None

    def _assumption(self, stated: Stated) -> list[Premise] | None:
        fact = stated.fact
        for given in self.trace.rerun.problem.givens:
            if isinstance(given, GivenCondition) and (given.flag, given.text) == (fact.name, fact.text):
                named = {symbol: self.place(symbol.name) for symbol in symbols_in(given.condition.dims)}
                places: dict[Atom, Place] = {symbol: place for symbol, place in named.items() if place}
                premise = self._instance(stated._replace(fact=fact._replace(condition=given.condition)), places, {})
                return premise and [premise]
        return None

    def place(self, name: str) -> Place | None:
        """Where the dim that users call `name` lies. None for a name of their own."""
        walker, entry = self.walker, self.trace.rerun.entry
        if name in entry.names:
            arguments = [(value, walker.states.get(value)) for value in walker.function.body.arguments]
            holders = [(value, state.dims) for value, state in arguments if state and entry.names[name] in state.dims]
            return next((Place(walker, value, Slot(dims.index(entry.names[name]))) for value, dims in holders), None)
        if (found := entry.place(name)) is None:
            return None
        value, axis = found
        regions = [inner for walks in self.trace.rerun.inner.values() for inner in reversed(walks)]
        for scope in (walker, *regions):
            if state := scope.states.get(value):
                is_entry = value.type.kind == "shape"
                count = len(state.entries or () if is_entry else state.dims)
                return Place(scope, value, Slot(axis % count, is_entry)) if count else None
        return None

    def structural(self, stated: Stated) -> list[Premise]:
        """The fact, after those that give the ranks and lists that it speaks of."""
        fact, scope, subject = stated
        values = [subject] if subject else []
        if fact.kind == "requirement" and isinstance(op := fact.site, Operation):
            named = fact.detail[0].split() if fact.detail else []
            lists = [v for v in op.operands[1:] if (state := scope.states.get(v)) and len(state.entries or ()) > 1]
            values = [*op.operands[:1], *([value for value in op.operands if value.name in named] or lists)]
        nodes = tuple([node for value in dict.fromkeys(values) if (node := self.trace.node(Place(scope, value, RANK)))])
        inputs = [node for node in ancestry(nodes) if node.premises]
        if subject and self.trace.is_input(scope, subject) and fact.site is subject:
            return [premise for node in inputs for premise in node.premises]
        return [*[node.premises[0] for node in inputs], Premise(fact, scope, subject, nodes, nodes)]

    def core(self, failing: Sequence[Premise], in_force: Sequence[Stated]) -> list[Premise] | None:
        """A minimal set of premises that cannot hold. Most failures need no others than those of the inputs."""
        for premise in failing:
            if not self.can_hold(direct := self._with_inputs([premise])):
                return shrunk(direct, self.can_hold)
        restated = [premise for stated in in_force for premise in self.restate(stated)]
        candidates = self._connected(self._with_inputs([*restated, *failing]), failing)
        if len(candidates) > _FEW and (smaller := self._z3_core(candidates)):
            return shrunk(smaller, self.can_hold)
        return None if self.can_hold(candidates) else shrunk(candidates, self.can_hold)

    def core_as_stated(self, stated: Sequence[Stated]) -> list[Premise] | None:
        """The last resort, where tracing has lost the conflict: the facts as the walk had them."""
        premises = [Premise(*each) for each in stated]
        candidates = self._connected(premises, premises[-1:])
        return None if self.can_hold(candidates) else shrunk(candidates, self.can_hold)

    @staticmethod
    def _with_inputs(premises: Sequence[Premise]) -> list[Premise]:
        nodes = ancestry([node for premise in premises for node in premise.nodes])
        return [*[premise for node in nodes for premise in node.premises], *premises]

    @staticmethod
    def _connected(premises: Sequence[Premise], failing: Sequence[Premise]) -> list[Premise]:
        """One premise for each condition that bears on the failing ones."""
        last = {premise.fact.condition: premise for premise in reversed(failing)}
        first: dict[Condition, Premise] = {}
        for premise in premises:
            first.setdefault(premise.fact.condition, last.get(premise.fact.condition, premise))
        groups = [group.conditions for group in components(first) if any(each in group.conditions for each in last)]
        return [premise for condition, premise in first.items() if any(condition in group for group in groups)]

    def _z3_core(self, premises: list[Premise]) -> list[Premise] | None:
        conditions = [premise.fact.condition for premise in premises]
        symbols = symbols_in(dim for condition in conditions for dim in condition.dims)
        ranges = [bound for symbol in symbols for bound in range_conditions(symbol, self._runs.store.range(symbol))]
        answer = Oracle(min(self.walker.options.budget, _CORE_BUDGET)).check(ranges, conditions)
        return [premises[index] for index in answer.core] if isinstance(answer, Unsatisfiable) else None

    def _where(self, premises: Iterable[Premise]) -> Runs | None:
        return self._runs.where(*[premise.fact.condition for premise in premises])

    def can_hold(self, premises: Iterable[Premise]) -> bool:
        """Also where that is undecided, so that a core may be too large, but never too small."""
        with suppress(Undecided, TooComplex):
            return self._where(premises) is not None
        return True

    def only_value(self, dim: Dim, premises: Iterable[Premise]) -> int | None:
        """The dim's number, if the premises leave it just one."""
        with suppress(Undecided, TooComplex):
            if (runs := self._where(premises)) and not runs.where(Unequal(dim, runs.number(dim))):
                return runs.number(dim)
        return None
