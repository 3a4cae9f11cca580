"""An op's rule, run on a symbol for each dim and entry of its operands. That shows what depends on what."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import Error
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import Claim
from tosashape.ir.symbolic.dims import Atom, Dim, Poly
from tosashape.ir.types import Type
from tosashape.rules.op import Blocked, Detail, Entries
from tosashape.solver.application import Application
from tosashape.solver.facts import Contradiction, Fact, Site
from tosashape.solver.propagation.store import PlainStore
from tosashape.solver.propagation.symbols import Symbols, Tier
from tosashape.solver.scope import Reason, Shared, State
from tosashape.solver.walk import Walker


class Slot(NamedTuple):
    """A dim of a value, or an entry of its contents."""

    position: int
    is_entry: bool = False

    def of(self, state: State | None) -> Dim | None:
        """None for a -1 that is yet to be computed, and for what the state does not have."""
        items = state and (state.entries if self.is_entry else state.dims)
        return items[self.position] if items and 0 <= self.position < len(items) else None


class Template(NamedTuple):
    parameters: dict[Atom, tuple[int, Slot]]  # the operand and the slot that each symbol stands for
    results: list[State | None]
    facts: list[Fact]


def is_constant(value: Value) -> bool:
    return isinstance(op := value.owner, Operation) and op.name.endswith((".const", ".const_shape", ".constant"))


def template_of(walker: Walker, op: Operation) -> Template | None:
    """None if the op has no rule. A rule that needs numbers, as a transpose does, gets those of the constants."""
    for keep_constants in (False, True):
        probe = _Probe(walker, op, keep_constants)
        if rule := walker.options.rule_for(op.form):
            try:
                Application(probe, op, rule).run()
            except (Blocked, BadAttribute, Error):
                continue
            except Contradiction:
                pass
            return Template(probe.parameters, [probe.states.get(value) for value in op.results], probe.facts)
    return None


def template_key(walker: Walker, op: Operation) -> tuple[object, ...]:
    """Ops with one key have the same results in their templates."""
    key: list[object] = [op.form]
    for value in op.operands:
        if state := walker.states.get(value):
            entries = state.entries and (state.entries if is_constant(value) else [e is None for e in state.entries])
            key.append((op.operands.index(value), len(state.dims), entries and tuple(entries)))
        else:
            key.append(None)
    return tuple(key)


class _Probe(Walker):
    """Takes down what a rule says, and leaves the declared types out of it."""

    def __init__(self, walker: Walker, op: Operation, keep_constants: bool) -> None:
        super().__init__(walker.module, walker.function, walker.options, PlainStore(Symbols()), Shared())
        self.facts: list[Fact] = []
        self.parameters: dict[Atom, tuple[int, Slot]] = {}
        for index, value in enumerate(op.operands):
            if value not in self.states and (state := walker.states.get(value)):
                dims = tuple([self._parameter(index, Slot(axis)) for axis in range(len(state.dims))])
                entries = state.entries
                if entries and not (keep_constants and is_constant(value)):
                    slots = enumerate(entries)
                    entries = tuple([None if e is None else self._parameter(index, Slot(at, True)) for at, e in slots])
                self.set(value, dims, entries)

    def _parameter(self, operand: int, slot: Slot) -> Poly:
        symbol = self.store.symbols.new(f"#{len(self.parameters)}", Tier.INPUT, 0)
        self.parameters[symbol] = operand, slot
        return symbol.dim

    def state(self, claim: Claim, reason: Reason, detail: Detail | None = None) -> None:
        if claim is not True:
            self.facts.append(fact := reason.fact(claim, detail))
            if Poly not in map(type, fact.condition.dims) and not fact.condition.holds(self.store.resolve):
                raise Contradiction(fact)

    def give(
        self, value: Value, dims: Sequence[Dim | None], reason: Reason, entries: Entries | None = None, why: str = ""
    ) -> State:
        whole = [self.unknown_dim(value, axis, why) if dim is None else dim for axis, dim in enumerate(dims)]
        return self.set(value, tuple(whole), entries)

    def hold_to(self, value: Value, type: Type, site: Site, why: str = "") -> None:
        pass
