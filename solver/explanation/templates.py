"""An op's rule, run on a symbol for each dim and entry of its operands. That shows what depends on what."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import Error
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Atom, Dim, Poly, Symbol
from tosashape.rules.op import Blocked, Known
from tosashape.solver.facts import Fact
from tosashape.solver.problem import GivenShape
from tosashape.solver.rule_run import run_rule
from tosashape.solver.scope import Scope, State, requirement


class Slot(NamedTuple):
    """A dim of a value, or an entry of its contents, or `RANK`."""

    position: int
    is_entry: bool = False

    def of(self, state: State | Known | GivenShape | None) -> Dim | None:
        """None for a -1 that is yet to be computed, and for what the state does not have."""
        if state and self == RANK:
            return len(state.dims)
        items = state and (state.entries if self.is_entry else state.dims)
        return items[self.position] if items and 0 <= self.position < len(items) else None


RANK = Slot(-1)


class Template(NamedTuple):
    parameters: dict[Atom, tuple[int, Slot]]  # the operand and the slot that each symbol stands for
    results: Sequence[Known | None]
    facts: list[Fact]


def is_literal(value: Value) -> bool:
    """A constant of any dialect, whether or not we can read or change its data."""
    return isinstance(op := value.owner, Operation) and op.name.endswith((".const", ".const_shape", ".constant"))


def template_of(scope: Scope, op: Operation) -> Template | None:
    """None if the op has no rule. A rule that needs numbers, as a transpose does, gets those of the constants."""
    if rule := scope.options.rule_for(op.form):
        for keep_constants in (False, True):
            parameters, operands = _parameters(scope, op, keep_constants)
            with suppress(Blocked, BadAttribute, Error):
                answer = run_rule(rule, op, scope.options.spec, operands, common=True)
                facts = [
                    requirement(op, name, rule.describe(name)).fact(claim, detail)
                    for name, claim, detail in answer.requirements
                ]
                return Template(parameters, answer.results, facts)
    return None


def template_key(scope: Scope, op: Operation) -> tuple[object, ...]:
    """Ops with one key have the same results in their templates."""
    key: list[object] = [op.form]
    for value in op.operands:
        if state := scope.states.get(value):
            entries = state.entries and (state.entries if is_literal(value) else [e is None for e in state.entries])
            key.append((op.operands.index(value), len(state.dims), entries and tuple(entries)))
        else:
            key.append(None)
    return tuple(key)


def _parameters(
    scope: Scope, op: Operation, keep_constants: bool
) -> tuple[dict[Atom, tuple[int, Slot]], list[Known | None]]:
    parameters: dict[Atom, tuple[int, Slot]] = {}

    def parameter(operand: int, slot: Slot) -> Poly:
        symbol = Symbol.named(f"#p{len(parameters)}")
        parameters[symbol] = operand, slot
        return symbol.dim

    shapes: dict[Value, Known] = {}
    for index, value in enumerate(op.operands):
        if value not in shapes and (state := scope.states.get(value)):
            dims = tuple([parameter(index, Slot(axis)) for axis in range(len(state.dims))])
            entries = state.entries
            if entries and not (keep_constants and is_literal(value)):
                slots = enumerate(entries)
                entries = tuple([None if entry is None else parameter(index, Slot(at, True)) for at, entry in slots])
            shapes[value] = Known(dims, entries)
    return parameters, list(map(shapes.get, op.operands))
