"""A size that cannot be reached, as a conflict that lists every op which pins it, and the sizes that can."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.conflict import ShapeConflict, solved
from tosashape.ir.errors import Error
from tosashape.ir.symbolic.dims import symbol
from tosashape.readings import Pin
from tosashape.resizing.attempt import TIE, Attempt
from tosashape.resizing.request import Request, Sizes
from tosashape.solver.explanation.explain import Conflict, InputShapes, Step, input_flag
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import GivenShape, Problem, input_name
from tosashape.solver.result import Result

_MOST_NAMED = 3  # dims in one message


def refusal(request: Request, failed: Attempt) -> ShapeConflict:
    """With a symbol for each dim that changes, the solver can tell the story and find the nearest sizes."""
    numbers = [*[place for place, dim in request.sizes.items() if isinstance(dim, int)], *failed.left_out]
    dynamic = request.attempt(request.sizes | {place: symbol(input_name(*place)) for place in numbers})
    problem = request.problem(dynamic)
    conflicts = _conflicts(problem)
    # Numbers that do not fit each other lead no further, so only the symbols have met every pin.
    pins = request.violated(dynamic if failed.misfits else failed)
    if not pins and not conflicts and not failed.misfits:
        problem = request.problem(failed)
        conflicts = _conflicts(problem)
    inputs_disagree = failed.misfits and failed.followers
    if pins or inputs_disagree or not conflicts:
        way_out = next((each for each in conflicts if each.nearest), None)
        conflicts = [_pinned(problem.function.name, pins or failed.misfits or failed.pins, request.sizes, way_out)]
    for index, conflict in enumerate(conflicts):
        if conflict.blame == "override":
            working = [inputs for inputs in conflict.suggestions if _works(request, inputs)]
            working = working or _fallback(request, failed, dynamic)
            if dynamic.ties or working != conflict.suggestions:  # no user could paste the ties
                conflicts[index] = conflict.suggesting(working, list(map(_flags, working)))
    return ShapeConflict(list(map(_without_shape_ops, conflicts)), [problem])


def _conflicts(problem: Problem) -> list[Conflict]:
    try:
        solved(problem)
    except ShapeConflict as error:
        # A size that one input cannot take need not be told again of those that are tied to it.
        untied = [each for each in error.conflicts if all(step.rule != TIE for step in each.steps)]
        return untied or error.conflicts
    return []


def _fallback(request: Request, failed: Attempt, dynamic: Attempt) -> list[InputShapes]:
    """The sizes asked for, with the inputs that must follow them; or else without what is pinned; or the old ones."""
    asked = request.sizes | failed.left_out
    pinned = {place for pin in dynamic.pins + failed.misfits for place in pin.axes}
    for sizes in (asked, {place: dim for place, dim in asked.items() if place not in pinned}, {}):
        if _works(request, inputs := _inputs(request.own, sizes)):
            return [inputs] if inputs else []
    return []


def _inputs(own: Result, sizes: Sizes) -> InputShapes:
    """Each input at its old shape, but for the numbers among these. One that stays dynamic is left out."""
    numbers = {place: dim for place, dim in sizes.items() if isinstance(dim, int)}
    found = {}
    for index, value in enumerate(own.function.body.arguments):
        shape = tuple([numbers.get((index, axis), size or 0) for axis, size in enumerate(own.sizes(value) or ())])
        if own.sizes(value) is not None and all(shape):
            found[f"arg{index}"] = shape
    return found


def _works(request: Request, inputs: InputShapes) -> bool:
    shapes = {int(name.removeprefix("arg")): shape for name, shape in inputs.items()}
    sizes = {(index, axis): size for index, shape in shapes.items() for axis, size in enumerate(shape)}
    attempt = request.attempt(sizes)
    if attempt.pins or not attempt.is_whole:
        return False
    arguments = attempt.function.body.arguments
    try:
        Result.of(attempt.problem([GivenShape(arguments[at], shape, "--input", "") for at, shape in shapes.items()]))
    except (Contradiction, Error):
        return False
    return True


def _pinned(function: str, pins: Sequence[Pin], new: Sizes, way_out: Conflict | None) -> Conflict:
    """`way_out` is what the solver made of the facts, on the model with all that is pinned left as it was."""
    first = pins[0]
    numbers = {place: new[place] for place in first.axes if isinstance(new.get(place), int)}
    wanted = [f"arg{index}[{axis}] = {size}" for (index, axis), size in numbers.items()]
    target = " and ".join(wanted[:_MOST_NAMED]) or "these sizes"
    message = f"the model cannot be resized to {target}: {first.message}"
    steps = [Step(pin.location, None, pin.op, "resize.pinned", pin.message) for pin in pins]
    if way_out is None or way_out.nearest is None:
        return Conflict(message, "override", first.location, function, steps, [], None, [], [])
    # The options that it goes on to name would only lift what the solver met, and never a pin.
    advice = way_out.advice[: way_out.advice.index(way_out.nearest) + 1]
    return way_out._replace(message=message, location=first.location, steps=steps, core=[], advice=advice)


def _flags(inputs: InputShapes) -> str:
    return " ".join(input_flag(name, shape) for name, shape in inputs.items() if shape)


def _without_shape_ops(conflict: Conflict) -> Conflict:
    """The story is told of a dynamic twin, whose arithmetic on shapes is not in the user's file."""
    steps = [step for step in conflict.steps if step.rule or all(value.type.kind != "shape" for value in step.values)]
    return conflict._replace(steps=steps)
