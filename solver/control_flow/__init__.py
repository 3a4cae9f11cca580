"""The ops that need more than a rule can say: branches, loops, calls and variables."""

from __future__ import annotations

from tosashape.ir.limits import MAX_NESTING
from tosashape.ir.program import Operation
from tosashape.ir.stack import one_level_deeper
from tosashape.solver.control_flow import bodies, branches, calls, loops, scf, variables
from tosashape.solver.walk import WITH_BODIES, Walker

_WALKS = {
    "tosa.cond_if": branches.cond_if,
    "tosa.while_loop": loops.while_loop,
    "scf.if": scf.if_,
    "scf.for": scf.for_,
    "scf.while": scf.while_,
    "func.call": calls.call,
    "tosa.variable": variables.declare,
    "tosa.variable_read": variables.access,
    "tosa.variable_write": variables.access,
}


def follow(walker: Walker, op: Operation) -> bool:
    """Whether it is one of these ops."""
    if op.name in WITH_BODIES:
        return bodies.check(walker, op)
    if op.name not in _WALKS:
        return False
    if len(walker.callers) > MAX_NESTING:
        walker.step_over(op, f"regions and calls are followed only {MAX_NESTING} deep")
    else:
        with one_level_deeper():
            _WALKS[op.name](walker, op)
    return True
