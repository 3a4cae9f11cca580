"""Where a model fails on the sizes that its inputs declare: whether other input types would do."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from tosashape.ir.errors import Error
from tosashape.ir.program import Value
from tosashape.ir.types import DeclaredDims
from tosashape.solver.explanation.nearest import Wish, nearest
from tosashape.solver.explanation.records import Conflict
from tosashape.solver.explanation.rerun import KnownFaults, Rerun
from tosashape.solver.explanation.wording import would_fit
from tosashape.solver.problem import GivenShape, Problem
from tosashape.solver.search.runs import Runs


def refit_inputs(problem: Problem, conflicts: Sequence[Conflict]) -> list[Conflict]:
    """Conflicts of the program, with the input types that would end them all.

    An input's type takes the blame for a size that a sliding window cannot take. Two inputs that disagree, or an
    input and a weight, stay faults of the program, since either side may be the wrong one.
    """
    blamed = [each.sites_among(problem.function.body.arguments) for each in conflicts]
    choices = _fitting_types(problem, {value for values in blamed for value in values}) if all(blamed) else []
    if not choices:
        return list(conflicts)
    refitted, shown = [], problem.module.source.shown
    told: set[Value] = set()
    for conflict, inputs in zip(conflicts, blamed):
        changed = [value for value in inputs if choices[0][value] != value.type.dims]
        new = [value for value in changed if value not in told]
        if changed and not new:  # one type is one cause, however many ops it breaks
            continue
        told.update(new)
        if new and len(inputs) == 1 and conflict.breaks("stride", "window"):
            advice = shown(would_fit(inputs[0], [choice[inputs[0]] for choice in choices]))
            refitted.append(conflict._replace(blame="annotation", advice=[*conflict.advice[:-1], advice]))
        else:
            fits = [shown(would_fit(value, [choices[0][value]])) for value in new]
            refitted.append(conflict._replace(advice=conflict.advice + fits))
    return refitted


def _fitting_types(problem: Problem, inputs: set[Value]) -> list[dict[Value, DeclaredDims]]:
    """Dims for these inputs with which the model solves, closest to the declared ones first."""
    faults = KnownFaults(loose=inputs)
    choices = []
    with suppress(Error):
        if answer := Rerun(problem._replace(givens=[]), faults).answer:
            ordered = [value for value in problem.function.body.arguments if value in inputs]
            pairs = {value: list(zip(answer.simplified_dims(value) or (), value.type.dims or ())) for value in ordered}
            wishes = [Wish(dim, size) for each in pairs.values() for dim, size in each if size is not None]
            for runs in nearest(Runs.of(answer), wishes):
                types = {
                    value: tuple([None if size is None else runs.number(dim) for dim, size in each])
                    for value, each in pairs.items()
                }
                givens = [GivenShape(value, dims, "--input", value.name) for value, dims in types.items()]
                if not Rerun(problem._replace(givens=givens), faults).failure:
                    choices.append(types)
    return choices
