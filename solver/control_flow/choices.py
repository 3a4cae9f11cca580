"""Joins two branches between which the sizes choose, so that the answer can say when each runs."""

from __future__ import annotations

from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import Condition, any_of, equal
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.symbolic.substitution import Flattening
from tosashape.rules.integers import choose
from tosashape.rules.op import as_entries, as_values
from tosashape.solver.control_flow import regions
from tosashape.solver.control_flow.regions import Region, reason
from tosashape.solver.facts import BRANCH_DECIDES, UNKNOWN_RANK
from tosashape.solver.problem import inner_name
from tosashape.solver.propagation.guarded import GuardedStore, assuming
from tosashape.solver.propagation.symbols import Tier
from tosashape.solver.walk import Walker


def join_by_sizes(walker: Walker, op: Operation, choice: Dim, taken: Condition, first: Region, second: Region) -> None:
    """`choice` is 1 where `taken` holds and the first branch runs, and otherwise 0."""
    _require(walker, op, taken, first, second)
    _require(walker, op, taken.negated(), second, first)
    for index, result in enumerate(op.results):
        yes, no = [each.walker.states.get(each.yielded[index]) for each in (first, second)]
        if yes is None or no is None or len(yes.dims) != len(no.dims):
            walker.inexact(op, UNKNOWN_RANK)
            continue
        common = [regions.common_dim(first, one, second, other) for one, other in zip(yes.dims, no.dims)]
        picker = choice if common.count(None) <= regions.MOST_FORMULAS else None
        dims = [
            _chosen(walker, op, result, axis, picker, taken, one, other) if dim is None else dim
            for axis, (dim, one, other) in enumerate(zip(common, yes.dims, no.dims))
        ]
        entries = None
        if yes.entries is not None and no.entries is not None and len(yes.entries) == len(no.entries):
            pairs = zip(as_values(yes.entries), as_values(no.entries))
            entries = as_entries(Flattening()(choose(choice, one, other)) for one, other in pairs)
        walker.give(result, dims, reason(op, "branch"), entries)


def _require(walker: Walker, op: Operation, guard: Condition, branch: Region, other: Region) -> None:
    needs = {need: fact for need, fact in branch.walker.needs.items() if need != guard}
    dims = [dim for need in needs for dim in need.dims]
    inside = assuming(walker.store, {guard: reason(op, "branch").fact(guard, None)}, dims) if needs else walker.store
    for need, fact in needs.items():
        if need in other.walker.needs:
            walker.add(need, fact)
        elif not inside.implies(need):
            regions.require_where(walker, guard, fact._replace(condition=need))


def _chosen(
    walker: Walker, op: Operation, result: Value, axis: int, choice: Dim | None, taken: Condition, one: Dim, other: Dim
) -> Dim:
    """Where the op is sure to run this is a symbol, in the hope that its users say what it is.

    Without a `choice` it gets no formula.
    """
    one, other, why = Flattening()(one), Flattening()(other), reason(op, "branch")
    if choice is not None and isinstance(walker.store, GuardedStore):
        if walker.is_plain_choice(formula := choose(choice, one, other)):
            return formula
        choice = None
    if (known := walker.dims(result)) and axis < len(known):
        dim = known[axis]
    elif choice is None:
        dim = walker.unknown_dim(result, axis, BRANCH_DECIDES)
    else:
        dim = walker.store.symbols.new(inner_name(result, axis), Tier.INNER, 0).dim
        walker.choices.append((dim, choose(choice, one, other), why))
    for role, skipped, given in (("then", taken.negated(), one), ("else", taken, other)):
        detail = f"dim {axis} of {result.name} is {{}}, but the {role} branch gives {{}}", dim, given
        walker.state(any_of([skipped, equal(dim, given)]), why, detail)
    return dim
