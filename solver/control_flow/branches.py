"""Branches. A result is what the branch that runs yields."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import Claim, Condition, Equal, all_of, any_of, equal
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules.integers import different, is_true, less
from tosashape.rules.op import Detail
from tosashape.solver.control_flow import regions
from tosashape.solver.control_flow.choices import join_by_sizes
from tosashape.solver.control_flow.regions import CONDITIONAL, Region, as_detail, reason
from tosashape.solver.facts import BRANCH_DECIDES, UNKNOWN_RANK
from tosashape.solver.walk import Walker

_ROLES = ("then branch", "else branch")


def cond_if(walker: Walker, op: Operation) -> None:
    if not op.operands:
        raise BadAttribute("the condition is missing")
    condition, *inputs = op.operands
    regions.check_regions(walker, op, inputs, [len(op.results)] * 2)
    regions.require_one_element(walker, op, condition)
    state = walker.states.get(condition)
    truth = state.entries[0] if state and state.entries else None
    branch(walker, op, inputs, truth and walker.store.resolve(truth))


def branch(walker: Walker, op: Operation, inputs: Sequence[Value], truth: Dim | None) -> None:
    """Walk the op's two regions, which both take `inputs`. The first runs unless `truth` is 0."""
    for block in op.regions:
        regions.check_passed(walker, op, block.yielded, op.results)
    choice = (
        None
        if truth is None
        else walker.store.resolve(different(truth, 0) if isinstance(truth, int) else less(0, truth))
    )
    taken = None if choice is None else regions.decided(walker.store, is_true(choice))
    guards: Sequence[Claim] = (taken, taken.negated()) if isinstance(taken, Condition) else (True, True)
    arguments = [walker.states.get(value) for value in inputs]
    branches = [
        Region(walker, op, block, role, arguments, partial(_leave, walker, op, guard))
        for block, role, guard in zip(op.regions, _ROLES, guards)
    ]
    possible = [branches[not taken]] if isinstance(taken, bool) else branches
    match [each for each in possible if each.can_run] or possible[:1]:
        case [only]:
            only.runs_for_sure(inputs)
            for result, value in zip(op.results, only.yielded):
                if state := only.walker.states.get(value):
                    walker.give(result, state.dims, reason(op, "branch"), state.entries)
        case [first, second] if choice is not None and isinstance(taken, Condition):
            join_by_sizes(walker, op, choice, taken, first, second)
        case [first, second]:
            _join(walker, op, first, second)
    for each in branches:
        each.walker.is_decided = taken is not None
        _gives_the_results(walker, op, each)
    regions.finish(walker, op, branches)


def _leave(outer: Walker, op: Operation, guard: Claim, inner: Walker, yielded: Sequence[Value]) -> None:
    inner.state(guard, reason(op, "branch"), ("the condition picks the other branch",))
    for value, result in zip(yielded, op.results):
        inner.hold_to(value, result.type, result)
        if value not in inner.states and (dims := outer.dims(result)) is not None:
            inner.give(value, [None] * len(dims), reason(op, "carried"))


def _join(walker: Walker, op: Operation, first: Region, second: Region) -> None:
    outcomes: list[list[Claim]] = [list(first.walker.needs), list(second.walker.needs)]
    differences: list[Detail] = []
    if first.walker.needs.keys() != second.walker.needs.keys():
        walker.inexact(op, CONDITIONAL)
    for index, result in enumerate(op.results):
        one, other = first.dims(index), second.dims(index)
        if one is None or other is None or len(one) != len(other):
            walker.inexact(op, UNKNOWN_RANK)
            continue
        dims: list[Dim] = []
        for axis, (a, b) in enumerate(zip(one, other)):
            if (common := regions.common_dim(first, a, second, b)) is not None:
                dims.append(common)
            else:
                dims.append(walker.unknown_dim(result, axis, BRANCH_DECIDES))
                walker.unsettle(op)
                outcomes[0].append(Equal(dims[-1], a))
                outcomes[1].append(Equal(dims[-1], b))
                text = f"dim {axis} of {result.name} is {{}}, where one branch gives {{}} and the other {{}}"
                differences.append((text, dims[-1], a, b))
        states = [each.walker.states[each.yielded[index]] for each in (first, second)]
        walker.give(result, dims, reason(op, "branch"), states[0].entries if states[0] is states[1] else None)
    walker.state(any_of(map(all_of, outcomes)), reason(op, "branch"), _in_words(differences, [first, second]))
    for need in first.walker.needs.keys() & second.walker.needs.keys():  # which now holds outside too
        del first.walker.needs[need], second.walker.needs[need]


def _in_words(differences: Sequence[Detail], branches: Sequence[Region]) -> Detail:
    """What stands between the branches and the results."""
    clauses = [text for text, *_ in differences]
    for each in branches:
        if texts := dict.fromkeys(fact.text for fact in each.walker.needs.values()):
            clauses.append(as_detail(f"in the {each.walker.role}, {' and '.join(texts)}"))
    return "; ".join(clauses), *[dim for difference in differences for dim in difference[1:]]


def _gives_the_results(walker: Walker, op: Operation, region: Region) -> None:
    """Where a branch runs, what becomes known of the op's results holds for the values that it yields."""
    for index, result in enumerate(op.results if region.can_run else ()):
        own, dims = region.dims(index), walker.dims(result)
        if own is not None and dims is not None:
            for claim in [len(own) == len(dims), *map(equal, dims, own)]:
                if claim is not True:
                    fact = reason(op, "branch").fact(claim, None)
                    region.walker.needs.setdefault(fact.condition, fact)
