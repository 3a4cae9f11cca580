"""Runs the rules over a block's ops, in order, and again on each op that has since come to know more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import ReadError, TooComplex, UsageError, shorten
from tosashape.ir.program import TERMINATORS, Function, Operation, Value
from tosashape.ir.symbolic.conditions import equal
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.rules.op import Blocked
from tosashape.solver.application import Application
from tosashape.solver.facts import BRANCH_DECIDES, UNKNOWN_RANK, Gap
from tosashape.solver.propagation.store import Store
from tosashape.solver.propagation.symbols import Tier
from tosashape.solver.scope import Scope, Shared

_MOST_REVISITED = 6  # regions and calls inside each other; each of them may double the work
_MOST_OPERATIONS = 24  # divisions, minima and maxima in the formula for a choice
_ENDS_A_BLOCK = (*TERMINATORS, "cf.br", "cf.cond_br", "cf.switch")
# Ops that have a rule, and a region that runs for each element.
WITH_BODIES = ("linalg.generic", "linalg.map", "linalg.reduce", "tensor.generate", "tensor.pad")
_SEVERAL_BLOCKS = "the function has several blocks, and only the first is followed"


class Walker(Scope):
    """`follow` walks an op that needs more than a rule can say, such as a loop, and tells whether it was one."""

    def __init__(
        self, function: Function, store: Store, shared: Shared, follow: Callable[[Walker, Operation], bool]
    ) -> None:
        super().__init__(function, store, shared)
        self._follow = follow

    def nested(self, op: Operation, function: Function, store: Store) -> Walker:
        """The walker of a region or a callee. Under one store, what was required and remembered holds there too."""
        inner = Walker(function, store, self.shared, self._follow)
        inner.caller, inner.callers = (self, op), (*self.callers, function)
        if store is self.store:
            inner.positive, inner.memory = self.positive, self.memory
        self.shared.observer.entered(inner)
        return inner

    def walk(self, ops: Iterable[Operation]) -> None:
        states, state_of, outcomes = self.states, self.states.get, self.memory.outcomes
        for op in ops:
            key = (op.form, *map(state_of, op.operands))
            if state := outcomes.get(key):
                states[op.results[0]] = state
            elif self.apply(op) and len(op.results) == 1 and None not in key:
                outcomes[key] = states[op.results[0]]
        self.resume()

    def resume(self) -> None:
        while self.ready:
            if (op := self.ready.pop()) in self.blocked:
                self.apply(op)

    def outdated(self, store: Store) -> list[Operation]:
        """The unsettled ops of whose values the store knows more than they did."""
        return [op for op, known in self.unsettled.items() if known != self._known_of(op, store)]

    @property
    def may_revisit(self) -> bool:
        return bool(self.unsettled) and len(self.callers) <= _MOST_REVISITED

    def revisit(self) -> bool:
        """Give the unsettled ops what was learned after them, so that order does not matter. Whether there were any."""
        rounds = 0
        most = len(self.unsettled) + 1 if self.may_revisit else 0
        while rounds < most and (ops := self.outdated(self.store)):
            rounds += 1
            for op in ops:
                self.shared.changing.pop(op, None)
                self.apply(op)
                self.resume()
        self._define_choices()
        return rounds > 0

    def _define_choices(self) -> None:
        """The formula for a dim that a branch picks is not linear, so it is the last resort: most get a plainer one."""
        choices, self.choices = self.choices, []
        symbols, resolve = self.store.symbols, self.store.resolve
        for dim, formula, reason in choices:
            inner = [each for each in symbols_in([resolve(dim)]) if symbols[each].tier == Tier.INNER]
            if inner and self.is_plain_choice(resolve(formula)):
                self.state(equal(dim, formula), reason)
                continue
            for each in inner:
                symbols[each] = symbols[each]._replace(gap=symbols[each].gap or Gap(reason.site, BRANCH_DECIDES))

    def is_plain_choice(self, formula: Dim) -> bool:
        """A choice that rests on earlier ones repeats their formulas, so a chain of them doubles at each step."""
        if any(
            (gap := self.store.symbols[each].gap) and gap.reason == BRANCH_DECIDES for each in symbols_in([formula])
        ):
            return False
        terms = formula.terms if isinstance(formula, Poly) else ()
        return sum(atom.operations for monomial, _ in terms for atom in monomial) <= _MOST_OPERATIONS

    def _known_of(self, op: Operation, store: Store) -> list[object]:
        captured = [value for block in op.regions if block in self.regions for value in self.regions[block].captured]
        known: list[object] = []
        for value in (*op.operands, *op.results, *captured):
            dims = state.dims if (state := self.states.get(value)) else (None,)
            known.append([dim and store.resolve(dim) for dim in dims + (self.contents(value) or ())])
        return known

    def apply(self, op: Operation) -> bool:
        """Whether the outcome can be reused."""
        if op in self.unsettled:
            del self.unsettled[op]
            self.gaps.pop(op, None)
            self.blocked.discard(op)
        repeatable = self.shared.observer.applies(self, op, self._apply)
        if op in self.unsettled:
            self.unsettled[op] = self._known_of(op, self.store)
        return repeatable

    def _apply(self, op: Operation) -> bool:
        for value, type in zip(op.operands, op.form.operand_types):
            if type is not value.type:
                self.hold_to(value, type, op)
        try:
            if rule := self.options.rule_for(op.form):
                repeatable = self._run(Application(self, op, rule))
                return not (op.name in WITH_BODIES and self._follow(self, op)) and repeatable
            if op.name not in _ENDS_A_BLOCK:
                self._without_rule(op)
        except BadAttribute as malformed:
            raise ReadError(f"'{op.form.written_name}': {malformed}", self.module.locate(op)) from None
        except TooComplex as excess:
            self.step_over(op, excess.message)
        except UsageError as error:  # from a user's rule
            error.location = error.location or self.module.locate(op)
            raise
        return False

    def _run(self, application: Application) -> bool:
        op = application.operation
        try:
            application.run()
        except Blocked as blocked:
            if blocked.partial is not None and op.results:
                self.give(op.results[0], blocked.partial, application.reason("result"), why=blocked.reason)
            self._wait(op, op.operands + op.results, blocked.reason)
            return False
        if application.settled:
            self.memory.settled[self.settled_key(op)] = application.settled
        return application.repeatable

    def _without_rule(self, op: Operation) -> None:
        application = Application(self, op)
        application.begin()
        if op.name.startswith("^"):
            self.step_over(op, _SEVERAL_BLOCKS)
            for value in self.function.results:
                if value.owner is op:
                    self.hold_to(value, value.type, value, _SEVERAL_BLOCKS)
        elif not self._follow(self, op):
            self.step_over(op, f"there is no rule for '{shorten(op.form.written_name)}'")
        application.touch_all(op.operands + op.results)

    def step_over(self, op: Operation, reason: str) -> None:
        if self._may_bear_on_shapes(op):
            self.gaps.setdefault(op, []).append(Gap(op, reason))
        for value in op.results:
            self.hold_to(value, value.type, value, reason)

    def _may_bear_on_shapes(self, op: Operation) -> bool:
        """A clock or a print does not. Where a scalar that it gives becomes a size, the symbol for that says so."""
        if op.regions or op.name.startswith("^") or any(map(self._is_size, op.operands)):
            return True
        if not op.form.is_typed and any(word in op.form.text for word in ("tensor", "!")):
            return True
        return any(value.type.kind not in ("scalar", "other") for value in op.operands + op.results)

    def _is_size(self, value: Value) -> bool:
        is_constant = isinstance(value.owner, Operation) and not value.owner.operands
        return self.contents(value) is not None and not is_constant

    def await_ranks(self, op: Operation, values: Sequence[Value]) -> None:
        """After a region or a call: a result with no shape keeps its declared one, and a late rank walks it again."""
        if unranked := [value for value in values if value not in self.states]:
            self._wait(op, unranked, UNKNOWN_RANK)

    def _wait(self, op: Operation, values: Sequence[Value], reason: str) -> None:
        self.blocked.add(op)
        self.inexact(op, reason)
        for value in values:
            if value.owner is op:
                self.hold_to(value, value.type, value, reason)
            if value not in self.states:
                self.waiting.setdefault(value, []).append(op)
