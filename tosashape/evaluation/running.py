"""From a model and its inputs to its outputs: it is solved for their shapes, repaired if need be, and run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from tosashape.conflict import ShapeConflict
from tosashape.evaluation.elements import Array
from tosashape.evaluation.outputs import outputs_of
from tosashape.evaluation.ports import arguments_of, function_to_run, layout_advice
from tosashape.ir.errors import UsageError
from tosashape.ir.program import Function
from tosashape.model import Model
from tosashape.rewrites.table import BEFORE_FOLDING, BEFORE_TYPES, Asked
from tosashape.solution import Solution
from tosashape.solver.problem import format_shape
from tosashape.solving import solve


def run(model: Model, inputs: Sequence[ArrayLike], named: Mapping[str, ArrayLike], **options: Any) -> list[Array]:
    """`options` are those of `solve`."""
    function = function_to_run(model.module, options.get("function"))
    arguments = arguments_of(model.module, function, inputs, named)
    return outputs_of(runnable(model, arguments, **options), arguments)


def runnable(model: Model, arguments: Sequence[Array], **options: Any) -> Solution:
    """The solution at the arguments' shapes, of the model as `infer` would write it where that computes otherwise."""
    function = function_to_run(model.module, options.get("function"))
    shapes = _shapes(function, arguments)
    try:
        solution = solve(model.replaced(shapes={}), shapes, **options)
    except ShapeConflict as conflict:
        for index, (array, type) in enumerate(zip(arguments, function.input_types)):
            if type.dims is not None and (advice := layout_advice(array.shape, type.dims)):
                conflict.conflicts[0].advice.insert(0, f"for in{index}, {advice}")
        raise _about_the_data(conflict) from None
    asked = Asked(solution.answer, keep_signature=False, fold=True)
    if not any(repair.is_wanted(asked) for repair in BEFORE_TYPES + BEFORE_FOLDING):
        return solution
    repaired = solution.apply()
    kept = {name: options[name] for name in ("function", "spec", "equalize_ranks", "rules") if name in options}
    return solve(Model(repaired.placed), shapes, **kept)


def _about_the_data(conflict: ShapeConflict) -> ShapeConflict:
    """The solver was given the arrays' shapes as `--input` gives them, but the user typed no such flag."""

    def reworded(text: str) -> str:
        return text.replace("(from --input)", "(from the data)")

    conflicts = [
        each._replace(
            message=reworded(each.message), steps=[step._replace(text=reworded(step.text)) for step in each.steps]
        )
        for each in conflict.conflicts
    ]
    return ShapeConflict(conflicts, conflict.problems)


def _shapes(function: Function, arguments: Sequence[Array]) -> list[tuple[int, ...] | None]:
    shapes: list[tuple[int, ...] | None] = []
    for index, (array, type) in enumerate(zip(arguments, function.input_types)):
        if not type.refinable and array.shape != type.dims:
            raise UsageError(f"in{index} is {format_shape(array.shape)}, and the model has {type}")
        shapes.append(array.shape if type.refinable else None)
    return shapes
