"""What a shape rule, run on symbols, says of an op that resizing knows nothing else about."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import UsageError
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import Equal
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.resizing.factors import Axes
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.op import Blocked, Known
from tosashape.solver.result import Result
from tosashape.solver.rule_run import run_rule

Place = tuple[int, int]  # an operand, and one of its axes
# Other dialects' ops hold sizes in attributes and bodies, which a new type would leave stale.
_RETYPED = ("tfl.", "quant.", "tosa.custom", "tosa.fft2d", "tosa.rfft2d")


class Ties(NamedTuple):
    results: list[list[tuple[list[Place], bool]]]  # for each dim, what it follows from, and whether it is just that
    equal: list[list[Place]]
    fixed: list[Place]
    unread: list[Place]  # no result follows them, though an operand's contents may


def ties_of(result: Result, op: Operation, axes: Sequence[Axes], dependent: Container[Value]) -> Ties | None:
    """None if the op has no rule that says everything, or if its types cannot change."""
    rule = result.options.rule_for(op.form)
    is_known = op.name.startswith(_RETYPED) or rule not in BUILTIN_RULES.values()
    if not (rule and rule.retypes and is_known and op.results) or op.regions or op.form.guessed:
        return None
    places: dict[Dim, Place] = {}
    operands = []
    for index, value in enumerate(op.operands):
        dims = list(result.dims(value) or ())
        for axis in [axis for axis, each in enumerate(axes[index]) if each.leaves() and value in dependent]:
            dims[axis] = symbol(f"operand {index} {axis}")
            places[dims[axis]] = index, axis
        operands.append(Known(tuple(dims), result.contents(value)))
    try:
        answer = run_rule(rule, op, result.options.spec, operands)
    except (Blocked, BadAttribute, UsageError):
        return None
    if not answer.exact or None in answer.results:
        return None
    shapes = [each.dims for each in answer.results if each]
    results = [[([places[each.dim] for each in symbols_in([dim])], dim in places) for dim in dims] for dims in shapes]
    pairs = [each.claim.dims for each in answer.requirements if isinstance(each.claim, Equal)]
    equal = [[places[dim] for dim in pair] for pair in pairs if all(dim in places for dim in pair)]
    fixed = [places[dim] for pair in pairs for dim in pair if dim in places and int in map(type, pair)]
    read = {place for dims in results for sources, _ in dims for place in sources}.union(fixed, *equal)
    has_lists = any(each.entries is not None for each in operands)
    return Ties(results, equal, fixed, [place for place in places.values() if has_lists and place not in read])
