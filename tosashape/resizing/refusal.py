"""A size that cannot be reached, as a conflict: the open questions, or each op that pins it."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from tosashape.conflict import ShapeConflict, solved
from tosashape.ir.errors import Error
from tosashape.ir.symbolic.dims import symbol
from tosashape.readings import Pin
from tosashape.resizing.asking import as_conflicts
from tosashape.resizing.attempt import TIE, Attempt
from tosashape.resizing.request import Request, Sizes
from tosashape.solver.explanation.explain import Conflict, InputShapes, Step, input_flag
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import GivenShape, Problem, input_name
from tosashape.solver.result import Result

_MOST_NAMED = 3  # dims in one message


def refusal(failed: Attempt) -> ShapeConflict:
    """With a symbol for each dim that changes, the solver can tell the story and find the nearest sizes."""
    request, name = failed.request, failed.request.own.function.name
    if failed.unsettled and not failed.refusals:
        return _asking(failed)
    dynamic = _with_symbols(request)
    problem = dynamic.problem()
    conflicts = _conflicts(problem) if dynamic.is_whole else []
    is_told = any(each.breaks("stride", "count") for each in conflicts) and not dynamic.pins
    if not failed.refusals and (own := _conflicts(failed.problem())) and (dynamic.pins or not conflicts):
        problem, conflicts = failed.problem(), own
    elif not conflicts or (failed.refusals and not is_told):
        way_out = next((each for each in conflicts if each.nearest), None)
        conflicts = [_pinned(name, failed.refusals or dynamic.pins, request.sizes, way_out)]
        conflicts[0].advice.extend(_cut_advice(failed))
    _suggest(conflicts, failed, dynamic)
    return ShapeConflict(list(map(_without_shape_ops, conflicts)), [problem])


def unfinished(attempt: Attempt) -> ShapeConflict | None:
    """Why a model whose shapes are known cannot be written yet."""
    if attempt.unsettled:
        return _asking(attempt)
    if attempt.stand_ins:
        conflict = _pinned(attempt.function.name, attempt.stand_ins, attempt.request.sizes, None)
        return ShapeConflict(
            [conflict._replace(advice=["give the sizes as numbers, with -i or --set"])], [attempt.problem()]
        )
    return None


def _asking(attempt: Attempt) -> ShapeConflict:
    """Where a stride leaves another remainder, the sizes that keep the old one are a way out too."""
    own, questions = attempt.request.own, attempt.unsettled
    conflicts, problem = as_conflicts(own.function.name, questions, attempt.request.answers.are_checked), own.problem
    if strided := [at for at, each in enumerate(questions) if each.kind == "padding"]:
        dynamic = _with_symbols(attempt.request)
        told = [each for each in (_conflicts(dynamic.problem()) if dynamic.is_whole else ()) if each.breaks("stride")]
        _suggest(told[:1] and told, attempt, dynamic)
        for story in map(_without_shape_ops, told[:1]):
            asked = conflicts[strided[0]]
            conflicts[strided[0]] = story._replace(
                steps=[*story.steps, *asked.steps], advice=[*asked.advice, *story.advice]
            )
            problem = dynamic.problem()
    return ShapeConflict(conflicts, [problem], questions)


def _cut_advice(failed: Attempt) -> list[str]:
    """If all that holds the dims is near the end."""
    from tosashape.cutting.advice import cut_before

    own, places = failed.request.own, {pin.location for pin in failed.refusals}
    names = {pin.op for pin in failed.refusals}
    ops = [op for op in own.function.body.ops if op.form.written_name in names and own.module.locate(op) in places]
    values = cut_before(own, ops) if len(ops) == len(places) and all(op.name != "func.return" for op in ops) else None
    return (
        [f"--to {shlex.quote(','.join(values))} cuts off the end of the model, which holds that size"] if values else []
    )


def _with_symbols(request: Request) -> Attempt:
    numbers = [place for place, dim in request.sizes.items() if isinstance(dim, int)]
    return Attempt(request.at({place: symbol(input_name(*place)) for place in numbers})._replace(results={}))


def _suggest(conflicts: list[Conflict], failed: Attempt, dynamic: Attempt) -> None:
    for index, conflict in enumerate(conflicts):
        if conflict.blame == "override":
            working = [inputs for inputs in conflict.suggestions if _works(failed.request, inputs)]
            working = working or _fallback(failed, dynamic)
            if dynamic.ties or working != conflict.suggestions:  # no user could paste the ties
                conflicts[index] = conflict.suggesting(working, list(map(_flags, working)))


def _conflicts(problem: Problem) -> list[Conflict]:
    try:
        solved(problem)
    except ShapeConflict as error:
        # A size that one input cannot take need not be told again of those that are tied to it.
        untied = [each for each in error.conflicts if all(step.rule != TIE for step in each.steps)]
        return untied or error.conflicts
    return []


def _fallback(failed: Attempt, dynamic: Attempt) -> list[InputShapes]:
    """The sizes asked for, without what is pinned; or the old ones."""
    request = failed.request
    pinned = {place for pin in failed.refusals or dynamic.pins for place in pin.axes}
    for sizes in ({place: dim for place, dim in request.sizes.items() if place not in pinned}, {}):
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
    sizes: Sizes = {(index, axis): size for index, shape in shapes.items() for axis, size in enumerate(shape)}
    attempt = Attempt(request._replace(given=sizes, results={}))
    if not attempt.is_whole:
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
