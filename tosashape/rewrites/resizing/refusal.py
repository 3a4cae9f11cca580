"""A size that cannot be reached, as a conflict that lists every op which pins it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tosashape.conflict import ShapeConflict
from tosashape.ir.symbolic.dims import Dim
from tosashape.readings import InputAxis, Pin
from tosashape.solver.explanation.explain import Conflict, Step
from tosashape.solver.problem import Problem

_MOST_NAMED = 3  # dims in one message


def refusal(
    solved: ShapeConflict | None, problem: Problem, pins: Sequence[Pin], new: Mapping[InputAxis, Dim]
) -> ShapeConflict:
    """`solved` is what the solver made of the facts, on the model with all that is pinned left as it was."""
    first = pins[0]
    wanted = " and ".join(
        f"arg{index}[{axis}] = {new[index, axis]}" for index, axis in first.axes[:_MOST_NAMED] if (index, axis) in new
    )
    steps = [Step(pin.location, None, pin.op, "resize.pinned", pin.message, None, (), ()) for pin in pins]
    message = f"the model cannot be resized to {wanted}: {first.message}"
    conflict = Conflict(message, "override", first.location, problem.function.name, steps, [], None, [], [])
    if way_out := next((each for each in solved.conflicts if each.suggestions), None) if solved else None:
        conflict = conflict._replace(accepted=way_out.accepted, suggestions=way_out.suggestions, advice=way_out.advice)
    return ShapeConflict([conflict], [problem])
