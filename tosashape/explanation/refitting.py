"""Where a model fails on the sizes that its inputs declare: whether other input types would do."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from tosashape.explanation.nearest import Wish, nearest
from tosashape.explanation.records import Conflict
from tosashape.explanation.rerun import Excuses, Problem, Rerun
from tosashape.explanation.wording import would_fit
from tosashape.ir.errors import Error
from tosashape.ir.program import Value
from tosashape.solver.queries import Runs
from tosashape.solver.state import GivenShape

_Dims = tuple[int | None, ...]


def refit_inputs(problem: Problem, conflicts: Sequence[Conflict]) -> list[Conflict]:
    """Conflicts of the program, with the input types that would end them all.

    An input's type takes the blame for a size that a sliding window cannot take. Two inputs that disagree, or an
    input and a weight, stay faults of the program, since either side may be the wrong one.
    """
    arguments = problem.function.body.arguments
    blamed = [[value for value in arguments if any(fact.site is value for fact in each.core)] for each in conflicts]
    excuses = Excuses()
    excuses.loose = {value for values in blamed for value in values}
    choices: list[dict[Value, _Dims]] = []
    with suppress(Error):
        if all(blamed) and (analysis := Rerun(problem._replace(givens=[]), excuses).analysis):
            loose = {value: analysis.walker.states[value].dims for value in arguments if value in excuses.loose}
            pairs = {value: list(zip(dims, value.type.dims or ())) for value, dims in loose.items()}
            wishes = [Wish(dim, size) for each in pairs.values() for dim, size in each if size is not None]
            for runs in nearest(Runs.of(analysis), wishes):
                types = {
                    value: tuple([None if size is None else runs.number(dim) for dim, size in each])
                    for value, each in pairs.items()
                }
                givens = [GivenShape(value, dims, "--input", value.name) for value, dims in types.items()]
                if not Rerun(problem._replace(givens=givens), excuses).failure:
                    choices.append(types)
    return [_refitted(problem, conflict, values, choices) for conflict, values in zip(conflicts, blamed)]


def _refitted(problem: Problem, conflict: Conflict, inputs: list[Value], choices: list[dict[Value, _Dims]]) -> Conflict:
    changed = [value for value in inputs if choices and choices[0][value] != value.type.dims]
    if not changed:
        return conflict
    shown = problem.module.source.shown
    if len(inputs) > 1 or not any(fact.name.endswith((".stride", ".window")) for fact in conflict.core):
        return conflict._replace(advice=conflict.advice + [shown(would_fit(v, [choices[0][v]])) for v in changed])
    advice = [shown(would_fit(inputs[0], [choice[inputs[0]] for choice in choices]))]
    return conflict._replace(blame="annotation", advice=conflict.advice[:-1] + advice)
