"""A run of a rule within a walk."""

from __future__ import annotations

from collections.abc import Container, Sequence

from tosashape.ir.limits import MAX_DIM
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import Claim
from tosashape.ir.symbolic.dims import Dim, Symbol
from tosashape.rules.op import Detail, Dims, Entries
from tosashape.rules.registry import Rule
from tosashape.solver.facts import Gap
from tosashape.solver.problem import inner_name
from tosashape.solver.rule_run import RuleRun, limited_rank
from tosashape.solver.scope import Reason, Scope, requirement

_SAYS_NOTHING = Rule(lambda op: None, (), "operands*", {}, None)
_WITH_LISTS = ("tosa.custom", "tosa.cond_if", "tosa.while_loop")


class Application(RuleRun):
    __slots__ = ("repeatable", "scope")

    def __init__(self, scope: Scope, operation: Operation, rule: Rule = _SAYS_NOTHING) -> None:
        super().__init__(operation, rule, scope.options.spec, scope.positive)
        self.scope = scope
        self.repeatable = True  # whether another op of this form, on the same states, would get the same outcome

    def run(self) -> None:
        op, scope = self.operation, self.scope
        self.begin()
        for value, result in zip(op.results, self.results()):
            if result is None:
                self.repeatable &= value.type.is_static
                scope.hold_to(value, value.type, value, "the op's rule does not say what it is")
            elif value in scope.states or value in scope.invented:
                scope.give(value, result.dims, self.reason("result"), result.entries)
            else:
                scope.define(value, result.dims, result.entries)
        self.touch_all(op.results)
        for value in () if self.form.name.startswith("tosa.") else op.results:
            for dim in scope.dims(value) or ():
                self.require("fits", not isinstance(dim, int) or dim <= MAX_DIM, ("a dim is {}", dim))

    def begin(self) -> None:
        """What TOSA asks of the op before its rule does."""
        op = self.operation
        if self.spec.level and op.name in _WITH_LISTS:
            self.limit("tensor_list", [max(len(op.operands) - (op.name == "tosa.cond_if"), len(op.results))])
            self.limit("nesting", [self.scope.nesting + 1] if op.regions else [])
        self.touch_all(op.operands)

    def touch_all(self, values: Sequence[Value]) -> None:
        states, positive, level = self.scope.states, self.positive, self.spec.level
        for value in values if self.form.name.startswith("tosa.") else ():
            state = states.get(value)
            # Most tensors have nothing new to be checked.
            if state and (level or not positive.issuperset(state.dims) or "!" in value.type.element):
                self.touch(value, state.dims)

    def reason(self, name: str) -> Reason:
        return requirement(self.operation, name, self.rule.describe(name))

    @property
    def symbols(self) -> Container[Symbol]:
        return self.scope.store.symbols

    def _rank(self, value: Value) -> int | None:
        return len(state.dims) if (state := self.scope.states.get(value)) else super()._rank(value)

    def known_rank(self, index: int) -> int | None:
        return self._rank(self.operation.operands[index])

    def _ranked(self, index: int, rank: int | None) -> Dims | None:
        value = self.operation.operands[index]
        state = self.scope.states.get(value)
        if state is None:
            if rank is None:
                return None
            state = self.scope.give(value, [None] * limited_rank(rank), self.reason("rank"))
            self.touch_all([value])
        return state.numbers or tuple(map(self.scope.store.resolve, state.dims))

    def known_entries(self, index: int) -> Entries | None:
        state = self.scope.states.get(self.operation.operands[index])
        if state is None or state.entries is None:
            return None
        return tuple([None if entry is None else self.scope.store.resolve(entry) for entry in state.entries])

    def listed(self, attribute: str) -> Dims:
        tried = self.scope.shared.attributes
        if tried and (self.operation, attribute) in tried:
            return tuple(map(self.scope.store.resolve, tried[self.operation, attribute]))
        return self.form.attributes.integers(attribute)

    def axis(self, attribute: str = "axis") -> int:
        tried = self.scope.shared.attributes
        if tried and isinstance(axis := tried.get((self.operation, attribute), (None,))[0], int):
            return axis
        return self.form.attributes.integer(attribute)

    def _invented(self, index: int, count: int) -> Entries:
        self.repeatable = False
        return tuple(map(self.scope.store.resolve, self.scope.invent(self.operation.operands[index], count)))

    def require(self, name: str, claim: Claim, detail: Detail | None = None) -> None:
        if claim is not True:
            self.scope.state(claim, self.reason(name), detail)

    def unknown(self, reason: str, low: int | None = 0) -> Dim:
        self.repeatable = False
        results = self.operation.results
        return self.scope.unknown(inner_name(results[0], 0) + "u" if results else "u", Gap(self.operation, reason), low)

    def inexact(self, reason: str) -> None:
        self.repeatable = False
        self.scope.inexact(self.operation, reason)
