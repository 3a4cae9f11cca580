"""A guard in Python."""

from __future__ import annotations

from tosashape.analyses.guards.plan import GuardPlan, Language
from tosashape.findings import Findings
from tosashape.ir.symbolic.dims import MAX_EXPONENT

_OPERATIONS = {
    "add": "({} + {})",
    "mul": "({} * {})",
    "div": "{} // {}",
    "div_or_zero": "{0} // {1} if {1} else 0",
    "max": "max({}, {})",
    "min": "min({}, {})",
    "exp2": f"2 ** min(max({{}}, 0), {MAX_EXPONENT})",
    "log2": f"min(max({{}}, 1).bit_length() - 1, {MAX_EXPONENT})",
    "and": "({} and {})",
    "or": "({} or {})",
    "true": "True",
    "false": "False",
}
# Python takes an encoding from a comment on the first two lines, so those hold nothing from the model.
_HEAD = """# Written by tosashape. check_shapes takes the shape of each input, and gives a list of the results' shapes,
# or None if the model does not accept them. Every dim must fit a signed 64-bit integer."""


def in_python(solution: Findings) -> str:
    plan = GuardPlan(solution, Language(_OPERATIONS, str, "{} = {}", "if not ({}): return None  # {}"))
    body = []
    for name, dims in plan.inputs.items():
        body += [f"{name} = [size.__index__() for size in {name}]  # NumPy's integers would overflow"]
        body += [f"if len({name}) != {len(dims)} or not all(0 <= size < 2**63 for size in {name}): return None"]
    shapes = [f"({', '.join(dims)}{',' * (len(dims) == 1)})" for dims in plan.results.values()]
    body += [*plan.statements, f"results = [{', '.join(shapes)}]"]
    body += ["return results if all(size < 2**63 for shape in results for size in shape) else None"]
    lines = [_HEAD, *[f"# {line}" for line in plan.description], "", ""]
    return "\n".join([*lines, f"def check_shapes({', '.join(plan.inputs)}):", *[f"    {line}" for line in body], ""])
