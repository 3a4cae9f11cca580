"""Reads and writes of a variable, which all have its one shape."""

from __future__ import annotations

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import shorten
from tosashape.ir.program import Operation, Value
from tosashape.ir.types import Type
from tosashape.ir.variables import declarations, variable_dims, variable_name
from tosashape.solver.application import Application
from tosashape.solver.facts import Gap
from tosashape.solver.scope import requirement
from tosashape.solver.walk import Walker

REQUIREMENT = "a variable is read and written at the shape that it was declared with"


def declare(walker: Walker, op: Operation) -> None:
    """The level's limits hold even if nothing reads or writes it."""
    if walker.options.spec.level and (dims := variable_dims(op.form)) is not None:
        type = Type("tensor", dims, op.form.attributes.type("type").element)
        least = tuple([1 if size is None else size for size in dims])
        Application(walker, op).touch(Value(f"@{variable_name(op.form)}", type, op), least)


def access(walker: Walker, op: Operation) -> None:
    if len(values := op.operands + op.results) != 1:
        raise BadAttribute("expected one value to read or write")
    shared, name = walker.shared, variable_name(op.form)
    if shared.variables is None:
        shared.variables = {}
        for each, (declaration, dims) in declarations(walker.module).items():
            gap = Gap(declaration, f"the variable '{shorten(each)}' has a dim that nothing fixes")
            if dims is not None:
                shared.variables[each] = tuple(
                    walker.unknown(f"var{len(shared.variables)}_{axis}", gap, low=1) if size is None else size
                    for axis, size in enumerate(dims)
                )
    if name in shared.variables:
        walker.give(values[0], shared.variables[name], requirement(op, "shape", REQUIREMENT))
    else:
        walker.step_over(op, f"the variable '{shorten(name)}' has no declared rank")
