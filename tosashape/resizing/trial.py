"""Writes the model that some answers give, runs it on a case, and says how far it is from the source's outputs."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.comparison import Comparison, compare
from tosashape.evaluation.data import Case
from tosashape.evaluation.elements import Array, is_floating
from tosashape.evaluation.outputs import outputs_of
from tosashape.evaluation.ports import result_types
from tosashape.model import Model
from tosashape.resizing.attempt import Attempt
from tosashape.solution import Solution
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result

_FARTHEST = 1e30


class Errors(NamedTuple):
    worst: Comparison  # of the outputs
    distance: float  # by all the elements, which shows better than the largest error whether an option helped


def written(attempt: Attempt) -> Solution | None:
    """The model as `infer` would write it. None if it is refused."""
    if attempt.is_whole and not attempt.unsettled:
        with suppress(Contradiction):
            own, model = attempt.request.own, Solution(attempt.model, [Result.of(attempt.problem())]).apply()
            module = (model := Model(model.placed)).module
            function = module.functions[own.module.functions.index(own.function)]
            problem = Problem(module, function, attempt.request.facts(module, function), own.options)
            return Solution(model, [Result.of(problem)])
    return None


def errors_of(solution: Solution, case: Case, tolerance: float | None) -> Errors:
    """Raises `CannotCompute`."""
    outputs = zip(outputs_of(solution, case.inputs), case.outputs or (), result_types(solution.answer.function))
    comparisons, distance = [], 0.0
    for index, (got, wanted, type) in enumerate(outputs):
        comparisons.append(compare(got, wanted, type, tolerance, f"out{index}"))
        distance += _distance(comparisons[-1], got, wanted)
    return Errors(max(comparisons, key=lambda each: (not each.matches, each.relative_error)), distance)


def _distance(comparison: Comparison, got: Array, wanted: Array) -> float:
    if comparison.fault or is_floating(got.dtype) != is_floating(wanted.dtype) or not got.size:
        return min(comparison.relative_error, _FARTHEST)
    with np.errstate(all="ignore"):
        differences = np.nan_to_num(np.abs(got.astype("f8") - wanted.astype("f8")), posinf=0)
    return float(differences.mean() / (comparison.scale or 1))
