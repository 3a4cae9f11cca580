"""The limits that a level puts on the ops that have no rule: branches, loops and custom ops."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tosashape.ir.program import Operation
from tosashape.solver.scope import Reason

if TYPE_CHECKING:
    from tosashape.solver.walk import Walker

_REQUIREMENT = "lists of tensors, and regions inside each other, must stay within the level's limits"


def require_level(walker: Walker, op: Operation) -> None:
    if (level := walker.options.spec.level) is None:
        return
    reason = Reason("requirement", op, f"{op.name.removeprefix('tosa.')}.level", _REQUIREMENT)
    length = max(len(op.operands) - (op.name == "tosa.cond_if"), len(op.results))
    # A call adds a new function to the callers, and a region the same one again.
    depth = len(walker.callers) - len(set(walker.callers)) + 1 if op.regions else 0
    for what, found, most in (("tensor list", length, level.tensor_list), ("nesting", depth, level.nesting)):
        walker.state(found <= most, reason, (f"level {level.name} limits a {what} of {{}} to {{}}", found, most))
