"""What is wrong with a model although its shapes are right."""

from __future__ import annotations

import re
from functools import cache, partial

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import Error, shorten
from tosashape.ir.program import Form, Module, Operation
from tosashape.ir.symbolic.conditions import at_least, equal
from tosashape.solver.facts import Contradiction, Gap
from tosashape.solver.leaks import has_open_batch, leaks, suspects
from tosashape.solver.problem import Stage
from tosashape.solver.result import Result

_HUGE = 2**61
_BAKED = "if that is a mean, its values are right for one size at most"
_BROKEN = "the exporter broke this mean, which is right at no size; `tosashape infer` repairs it, or says why it cannot"


def warnings(answer: Result) -> list[Gap]:
    return answer.dead_regions + _baked_means(answer) + _leaks(answer) + list(filter(None, [impossible_size(answer)]))


def _leaks(answer: Result) -> list[Gap]:
    is_suspect = any(has_open_batch(answer, op) for op in suspects(answer.module, answer.function))
    found = []
    for op, _ in leaks(free) if is_suspect and (free := _without_facts(answer)) else ():
        (before, *_), (after, *_) = (answer.simplified_dims(value) or () for value in (op.operands[0], op.results[0]))
        if not answer.always(equal(before, after)):
            text = f"this -1 lets a height or a length leak into the batch, which goes from {answer.public(before)} to "
            found.append(
                Gap(op, f"{text}{answer.public(after)}: the other sizes here were traced, and --resize frees them")
            )
    return found


def impossible_size(answer: Result) -> Gap | None:
    """An exporter that computes with MLIR's mark for a `?`, -2**63, writes sizes that no input can meet."""
    place = _huge_input_dim(answer)
    if place is None or not ((free := _without_facts(answer)) and _huge_input_dim(free)):
        return None
    (index, axis), body = place, answer.function.body
    holder = next((op for op in body.walk() if re.search(r"\b[0-9]{19}\b", op.form.text)), body.arguments[index])
    return Gap(
        holder,
        f"this is a broken export: dim {axis} of arg{index} would have to exceed 2**61, since the exporter "
        "computed with a `?` as if it were a number; export the model at a fixed size",
    )


def _huge_input_dim(answer: Result) -> tuple[int, int] | None:
    for index, value in enumerate(answer.function.body.arguments):
        for axis, dim in enumerate(() if value.type.is_static else answer.simplified_dims(value) or ()):
            if answer.example(dim) > _HUGE and answer.always(at_least(dim, _HUGE + 1)):
                return index, axis
    return None


def dynamic_sums(module: Module) -> dict[Form, int]:
    """The forms that sum over a `?`, with its axis. Most models have none, which clears them."""
    sums = module.forms_by_name.get("tosa.reduce_sum", ())
    return {form: axis for form in sums if (axis := _dynamic_axis(form)) is not None}


def has_broken_means(module: Module) -> bool:
    if not (axes := dynamic_sums(module)):
        return False
    from tosashape.idioms.means import scalings

    return any(each.is_broken for function in module.functions for each in scalings(module, function, axes))


def _baked_means(answer: Result) -> list[Gap]:
    """One for each constant that scales a sum over a dynamic axis."""
    module = answer.module
    if not (axes := dynamic_sums(module)):
        return []
    from tosashape.idioms.means import scalings

    found: dict[Operation, Gap] = {}
    without_facts = cache(partial(_without_facts, answer))
    for scaling in scalings(module, answer.function, axes):
        if scaling.constant not in found and scaling.number != 1:
            axis = axes[scaling.total.form]
            sizes = free.sizes(scaling.total.operands[0]) if (free := without_facts()) else None
            if scaling.is_broken or sizes is None or sizes[axis] is None:
                text = _text(module, scaling.total, axis, scaling.op)
                found[scaling.constant] = Gap(scaling.constant, f"{text}: {_BROKEN if scaling.is_broken else _BAKED}")
    return list(found.values())


def _dynamic_axis(form: Form) -> int | None:
    if not form.operand_types or form.operand_types[0].is_static:
        return None
    try:
        axis, dims = form.attributes.integer("axis"), form.operand_types[0].dims
    except BadAttribute:  # in a function that was not solved
        return None
    return axis if dims is None or dims[axis : axis + 1] == (None,) else None


def _without_facts(answer: Result) -> Result | None:
    """A `?` that the model itself fixes is not dynamic. One that only the user's facts fix is."""
    if not answer.givens:
        return answer
    try:
        return Result.of(answer.problem._replace(givens=[], options=answer.options._replace(stage=Stage.RESIDUES)))
    except (Error, Contradiction):  # a user's rule may need numbers
        return None


def _text(module: Module, total: Operation, axis: int, scaling: Operation) -> str:
    def place(op: Operation) -> str:
        line = module.source.line(module.place(op))
        return module.source.shown(shorten(op.results[0].name)) + (f", line {line}" if line else "")

    return f"this constant scales a sum over the dynamic axis {axis} ({place(total)}; scaled in {place(scaling)})"
