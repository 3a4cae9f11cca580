"""Runs the rules over a block's ops, in order, and again on each op that was waiting for a rank."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import ReadError, TooComplex, shorten
from tosashape.ir.program import Block, Function, Module, Operation, Value
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.rules.op import Blocked, Dims
from tosashape.solver.application import Application
from tosashape.solver.facts import UNKNOWN_RANK, Gap
from tosashape.solver.problem import Options
from tosashape.solver.propagation.store import Store
from tosashape.solver.scope import Scope, Shared, State

if TYPE_CHECKING:
    from tosashape.solver.regions import Region

# Ops that need more than a rule can say, with the module and the function that walk each. Most models have none.
_STRUCTURE = {
    "tosa.cond_if": ("regions", "cond_if"),
    "tosa.while_loop": ("regions", "while_loop"),
    "func.call": ("calls", "call"),
    **dict.fromkeys(["tosa.variable", "tosa.variable_read", "tosa.variable_write"], ("variables", "access")),
}
_MOST_NESTED = 100  # regions and calls together; Python's stack sets this


class Walker(Scope):
    def __init__(self, module: Module, function: Function, options: Options, store: Store, shared: Shared) -> None:
        super().__init__(function, store, shared)
        self.module = module
        self.options = options
        self.positive: set[Dim] = set()  # dims already required to be at least 1
        self.blocked: dict[Operation, str] = {}
        # Deep models repeat themselves. An op's form and its operands' states give its result's.
        self._outcomes: dict[tuple[object, ...], State] = {}
        self._settled: dict[tuple[object, ...], dict[int, Dims]] = {}
        self.callers: tuple[Function, ...] = (function,)  # one for each enclosing region and call
        self.called: dict[tuple[object, ...], tuple[list[State | None], list[Gap]]] = {}
        self.regions: dict[Block, Region] = {}
        self.inherited: dict[Operation, list[Gap]] = {}  # from regions and callees

    def new_walker(self, function: Function, store: Store) -> Walker:
        return Walker(self.module, function, self.options, store, self.shared)

    def nested(self, function: Function, store: Store) -> Walker:
        """The walker of a region or a callee. Under one store, what was required and remembered holds there too."""
        inner = self.new_walker(function, store)
        inner.callers = (*self.callers, function)
        if store is self.store:
            inner.positive, inner.called, inner._outcomes = self.positive, self.called, self._outcomes
            inner._settled = self._settled
        return inner

    def adopt(self, op: Operation, regions: Sequence[Region]) -> None:
        self.regions.update((region.block, region) for region in regions)
        self.inherited[op] = [gap for region in regions if region.can_run for gap in region.walker.all_gaps()]

    def all_gaps(self) -> list[Gap]:
        blocked = [Gap(op, reason) for op, reason in self.blocked.items()]
        return list(dict.fromkeys(self.gaps + blocked + [gap for gaps in self.inherited.values() for gap in gaps]))

    def walk(self, ops: Iterable[Operation]) -> None:
        states, state_of, outcomes = self.states, self.states.get, self._outcomes
        for op in ops:
            key = (op.form, *map(state_of, op.operands))
            if state := outcomes.get(key):
                states[op.results[0]] = state
            elif self.apply(op) and len(op.results) == 1 and None not in key:
                outcomes[key] = states[op.results[0]]
        self.resume()

    def resume(self) -> None:
        while self.ready:
            op = self.ready.pop()
            if self.blocked.pop(op, None):
                self.apply(op)

    def retry(self) -> None:
        """An op may also be waiting for a number that later facts have fixed."""
        while count := len(self.blocked):
            self.ready += reversed(self.blocked)
            self.resume()
            if len(self.blocked) == count:
                break

    def apply(self, op: Operation) -> bool:
        """Whether the outcome can be reused."""
        for value, type in zip(op.operands, op.form.operand_types):
            if type is not value.type:
                self.hold_to(value, type, op)
        try:
            return self.dispatch(op)
        except BadAttribute as error:
            raise ReadError(f"'{op.form.written_name}': {error}", self.module.locate(op)) from None
        except TooComplex as error:
            self.step_over(op, error.message)
            return False

    def dispatch(self, op: Operation) -> bool:
        if self.options.spec.level and op.name == "tosa.custom":
            from tosashape.solver.levels import require_level

            require_level(self, op)
        rule = self.options.rule_for(op.form)
        if rule is None:
            if op.name in _STRUCTURE and len(self.callers) > _MOST_NESTED:
                self.step_over(op, f"regions and calls are followed only {_MOST_NESTED} deep")
            elif op.name in _STRUCTURE:
                module, function = _STRUCTURE[op.name]
                getattr(import_module(f"tosashape.solver.{module}"), function)(self, op)
            elif op.name not in ("func.return", "tosa.yield"):
                self.step_over(op, f"there is no rule for '{shorten(op.form.written_name)}'")
            return False
        application = Application(self, op, rule)
        try:
            application.run()
        except Blocked as blocked:
            self._wait(application, blocked)
            return False
        if application.settled:
            self._settled[self._settled_key(op)] = application.settled
        return application.repeatable

    def step_over(self, op: Operation, reason: str) -> None:
        self.gaps.append(Gap(op, reason))
        for value in op.results:
            self.hold_to(value, value.type, value, reason)

    def _wait(self, application: Application, blocked: Blocked) -> None:
        op = application.op
        self.blocked[op] = blocked.reason
        for value in op.results:
            if blocked.partial is not None and value is op.results[0]:
                self.give(value, blocked.partial, application.reason("result"), why=blocked.reason)
            self.hold_to(value, value.type, value, blocked.reason)
        for value in (*op.operands, *op.results):
            if value not in self.states:
                self.waiting.setdefault(value, []).append(op)

    def await_ranks(self, op: Operation, values: Sequence[Value]) -> None:
        """After a region or a call: a result with no shape keeps its declared one, and a late rank walks it again."""
        unranked = [value for value in values if value not in self.states]
        if unranked:
            self.blocked[op] = UNKNOWN_RANK
        for value in unranked:
            if value.owner is op:
                self.hold_to(value, value.type, value, UNKNOWN_RANK)
            if value not in self.states:
                self.waiting.setdefault(value, []).append(op)

    def _settled_key(self, op: Operation) -> tuple[object, ...]:
        return op.form, *map(self.states.get, op.operands + op.results)

    def settled(self, op: Operation) -> dict[int, Dims]:
        """What the shape operands of an op stand for, where they may hold a -1."""
        return self._settled.get(self._settled_key(op), {})

    def symbolic_dims(self) -> dict[Dim, None]:
        """Every dim and entry that is no number."""
        if not self.store.symbols:
            return {}
        stated = [dim for state in dict.fromkeys(self.states.values()) for dim in state.dims + (state.entries or ())]
        stated += [dim for operands in self._settled.values() for dims in operands.values() for dim in dims]
        return dict.fromkeys(dim for dim in stated if isinstance(dim, Poly))
