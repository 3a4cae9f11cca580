"""Calls. Each site gets its own walk of the callee; where that would cost too much, its own copy of a summary."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from math import inf
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import shorten
from tosashape.ir.limits import MAX_NESTING
from tosashape.ir.program import Function, Module, Operation
from tosashape.ir.symbolic.conditions import AtMost, Condition, as_condition
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.facts import Contradiction, Fact, Gap
from tosashape.solver.propagation.guarded import GuardedStore
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.symbols import Tier
from tosashape.solver.scope import Callees, Reason, State, Summary
from tosashape.solver.walk import Walker

REQUIREMENT = "a call's operands and results are its callee's"
_SMALL = 300  # ops, with those of all that it calls
_MOST_CONDITIONS = 200  # of a summary, and as many gaps
_MOST_STACKED = MAX_NESTING // 2  # callers, past which a summary is not begun inside another
_States = list[State | None]


class _Request(NamedTuple):
    """For a callee's summary."""

    walker: Walker
    op: Operation
    callee: Function
    arguments: _States

    @property
    def key(self) -> tuple[object, ...]:
        kinds = [state and (len(state.dims), *[e is None for e in state.entries or ()]) for state in self.arguments]
        return self.callee, *kinds


def _reason(op: Operation) -> Reason:
    return Reason("requirement", op, "call.signature", REQUIREMENT)


class _Deeper(Exception):
    """A summary needs another, for which the stack has no room."""

    def __init__(self, request: _Request) -> None:
        self.request = request


def _survey(callees: Callees, module: Module) -> None:
    for caller in module.functions:
        called = [module.callee(caller, op) for op in caller.body.walk() if op.name == "func.call"]
        callees.called[caller] = list(filter(None, called))
        callees.sites.update(callees.called[caller])
    heights, work = callees.heights, [(each, False) for each in module.functions]
    while work:
        function, is_surveyed = work.pop()
        if is_surveyed:
            heights[function] = 1 + max([heights[each] for each in callees.called[function]], default=0)
        elif function not in heights:
            heights[function] = 0  # for a call that leads back here
            work += [(function, True), *[(each, False) for each in callees.called[function]]]


def _is_cheap_to_walk(walker: Walker, function: Function) -> bool:
    callees = walker.shared.callees
    if not callees.called:
        _survey(callees, walker.module)
    if callees.heights[function] > min(walker.shared.most_walked, MAX_NESTING + 1 - len(walker.callers)):
        return False
    if callees.sites[function] == 1 or not callees.called[function]:
        return True
    work, size = [function], 0
    while work and size <= _SMALL:
        size += len((each := work.pop()).body.ops) + len(callees.called[each]) + 1
        work += callees.called[each]
    return size <= _SMALL


def call(walker: Walker, op: Operation) -> None:
    shared, callee = walker.shared, walker.module.callee(walker.function, op)
    name = shorten(op.form.attributes.symbol("callee") or "")
    if callee and (len(op.operands), len(op.results)) != (len(callee.input_types), len(callee.result_types)):
        raise BadAttribute(f"@{name} takes {len(callee.input_types)} operands and gives {len(callee.result_types)}")
    if callee is None or not callee.has_body or callee.body.terminator is None:
        return walker.step_over(op, f"@{name} has no body that we can follow")
    if callee in walker.callers or callee in shared.summarizing:
        return walker.step_over(op, f"@{name} calls itself")
    reason = _reason(op)
    values = op.operands + op.results
    given = [walker.states.get(value) for value in values]
    key = (callee, *given)
    if key in walker.memory.calls:
        found, gaps = walker.memory.calls[key]
    elif _is_cheap_to_walk(walker, callee):
        count, inner = shared.unknowns, walker.nested(op, callee, walker.store)
        found, gaps = _walk_callee(inner, given, reason)
        if inner.unsettled:
            walker.unsettle(op)
        elif shared.unknowns == count:
            walker.memory.calls[key] = found, gaps
    else:
        summary = _summary(_Request(walker, op, callee, given[: len(op.operands)]))
        found, gaps = _instance(walker, summary, given)
    walker.gaps[op] = list(gaps)
    for value, state, before in zip(values, found, given):
        if state and state is not before:
            walker.give(value, state.dims, reason, state.entries)
    return walker.await_ranks(op, values)


def _walk_callee(inner: Walker, given: _States, reason: Reason) -> tuple[_States, list[Gap]]:
    """`given` and what comes back both list the arguments, then the results."""
    callee = inner.function
    arguments = callee.body.arguments
    for value, state in zip(arguments, given):
        if state:
            inner.give(value, state.dims, reason, state.entries)
        inner.hold_to(value, value.type, value)
    inner.walk(callee.body.ops)
    for value, type, state in zip(callee.results, callee.result_types, given[len(arguments) :]):
        inner.hold_to(value, type, callee)
        if state:
            inner.give(value, state.dims, reason)
    inner.resume()
    inner.revisit()
    return [inner.states.get(value) for value in (*arguments, *callee.results)], inner.all_gaps()


def _numbers(state: State | None) -> tuple[Dim | None, ...]:
    return state.dims + (state.entries or ()) if state else ()


def _mapped(walker: Walker, state: State | None, change: Callable[[Dim], Dim]) -> State | None:
    if state is None:
        return None
    entries = state.entries and tuple([None if entry is None else change(entry) for entry in state.entries])
    return walker.shared.interned[tuple(map(change, state.dims)), entries]


def _summary(request: _Request) -> Summary:
    """The outermost summary makes those that lie too deep, deepest first, and then starts again."""
    shared, callers = request.walker.shared, request.walker.callers
    summaries, is_outermost = shared.callees.summaries, not shared.summarizing
    if request.key not in summaries and not is_outermost and len(callers) > _MOST_STACKED:
        raise _Deeper(request)
    work = [] if request.key in summaries else [request]
    try:
        while work:
            shared.summarizing.add(work[-1].callee)
            try:
                summaries[work[-1].key] = _summarize(work[-1], callers)
                shared.summarizing.remove(work.pop().callee)
            except _Deeper as deeper:
                if not is_outermost:
                    raise
                work.append(deeper.request)
    finally:
        shared.summarizing.difference_update(each.callee for each in work)
    return summaries[request.key]


def _summarize(request: _Request, callers: tuple[Function, ...]) -> Summary:
    walker, op, callee, arguments = request
    symbols = walker.store.symbols
    store = GuardedStore(Propagator(symbols))
    parameters = [_parameter(walker, state) for state in arguments]
    inner = walker.nested(op, callee, store)
    inner.callers = (*callers, callee)
    try:
        found, gaps = _walk_callee(inner, parameters, _reason(op))
    except Contradiction as contradiction:
        return Summary(parameters, [], {as_condition(False): contradiction.fact}, [], symbols)
    conditions, gaps = _strongest(store.open), gaps[:_MOST_CONDITIONS]
    if len(conditions) > _MOST_CONDITIONS:
        conditions = dict(islice(conditions.items(), _MOST_CONDITIONS))
        gaps.append(Gap(callee, "it requires too much to follow through all its calls"))
    return Summary(parameters, found, conditions, gaps, symbols)


def _parameter(walker: Walker, state: State | None) -> State | None:
    return _mapped(walker, state, lambda _: walker.store.symbols.new("parameter", Tier.INPUT, -inf).dim)


def _strongest(conditions: dict[Condition, Fact]) -> dict[Condition, Fact]:
    """Of inequalities that differ only in a number, one implies the rest. Kept, they would double at each call."""
    kept: dict[object, tuple[int, Condition]] = {}
    for condition in conditions:
        gap = condition.dims[1] - condition.dims[0] if isinstance(condition, AtMost) else None
        kind, slack = (gap.terms, gap.constant) if isinstance(gap, Poly) else (condition, 0)
        if kind not in kept or slack < kept[kind][0]:
            kept[kind] = slack, condition
    return {condition: conditions[condition] for _, condition in kept.values()}


def _instance(walker: Walker, summary: Summary, given: _States) -> tuple[_States, list[Gap]]:
    """The summary at one site, with new symbols for what the callee leaves unknown."""
    actual = Substitution()
    for parameter, state in zip(summary.parameters, given):
        actual.update(zip(symbols_in(filter(None, _numbers(parameter))), [d for d in _numbers(state) if d is not None]))
    lasting = {dim for dims in (walker.shared.variables or {}).values() for dim in dims}
    used = [dim for state in summary.states for dim in _numbers(state) if dim is not None]
    for symbol in symbols_in(used + [dim for condition in summary.conditions for dim in condition.dims]):
        info = summary.symbols[symbol]
        if info.gap and symbol.dim not in lasting:
            actual[symbol] = walker.unknown("callee", info.gap, None if info.low == -inf else int(info.low))
    for condition, fact in summary.conditions.items():
        instance = fact._replace(condition=condition).map(actual)
        walker.restate(instance.condition, instance)
    return [_mapped(walker, state, actual) for state in summary.states], summary.gaps
