"""The ops that need more than a rule can say: branches, loops, calls and variables."""

from __future__ import annotations

from tosashape.ir.program import Operation
from tosashape.solver.control_flow import branches, calls, loops, variables
from tosashape.solver.walk import Walker

_WALKS = {
    "tosa.cond_if": branches.cond_if,
    "tosa.while_loop": loops.while_loop,
    "func.call": calls.call,
    "tosa.variable": variables.declare,
    "tosa.variable_read": variables.access,
    "tosa.variable_write": variables.access,
}
_MOST_NESTED = 100  # regions and calls together; Python's stack sets this


def follow(walker: Walker, op: Operation) -> bool:
    """Whether it is one of these ops."""
    if op.name not in _WALKS:
        return False
    if len(walker.callers) > _MOST_NESTED:
        walker.step_over(op, f"regions and calls are followed only {_MOST_NESTED} deep")
    else:
        _WALKS[op.name](walker, op)
    return True
