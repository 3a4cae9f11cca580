"""A guard in C99. No step of its arithmetic can overflow unnoticed."""

from __future__ import annotations

from tosashape.analyses.guards.plan import GuardPlan, Language
from tosashape.findings import Findings
from tosashape.ir.errors import UsageError
from tosashape.ir.limits import MAX_DIM

# Sums and products stay within -INT64_MAX and INT64_MAX, so that any of them can be negated.
_HELPERS = {
    "add": """static int64_t shape_add(int64_t a, int64_t b, bool *fits) {
  if (b > 0 ? a <= INT64_MAX - b : a >= -INT64_MAX - b) return a + b;
  *fits = false;
  return 0;
}""",
    "mul": """static int64_t shape_mul(int64_t a, int64_t b, bool *fits) {
  if (a == 0 || (b < 0 ? -b : b) <= INT64_MAX / (a < 0 ? -a : a)) return a * b;
  *fits = false;
  return 0;
}""",
    "div": """static int64_t shape_div(int64_t a, int64_t b) {
  return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
}""",
    "max": "static int64_t shape_max(int64_t a, int64_t b) { return a > b ? a : b; }",
    "min": "static int64_t shape_min(int64_t a, int64_t b) { return a < b ? a : b; }",
    "exp2": """static int64_t shape_exp2(int64_t a, bool *fits) {
  if (a < 63) return INT64_C(1) << (a < 0 ? 0 : a);
  *fits = false;
  return 0;
}""",
    "log2": "static int64_t shape_log2(int64_t a) { return a > 1 ? 1 + shape_log2(a / 2) : 0; }",
}
_OPERATIONS = {
    "add": "shape_add({}, {}, &fits)",
    "mul": "shape_mul({}, {}, &fits)",
    "div": "shape_div({}, {})",
    "div_or_zero": "shape_div({}, {})",
    "max": "shape_max({}, {})",
    "min": "shape_min({}, {})",
    "exp2": "shape_exp2({}, &fits)",
    "log2": "shape_log2({})",
    "and": "({} && {})",
    "or": "({} || {})",
    "true": "true",
    "false": "false",
}
_LET, _CHECK = "const int64_t {} = {};", "if (!({})) return false;  // {}"
_HEAD = """// Written by tosashape. check_shapes says whether the model accepts these input shapes, and if so fills in
// the results'. It refuses sizes at which its own arithmetic would overflow. A tensor of rank 0 has no parameter."""


def _number(number: int) -> str:
    if abs(number) > MAX_DIM:
        raise UsageError(f"a guard in C cannot hold {number}, which does not fit 64 bits")
    return str(number)


def in_c(solution: Findings) -> str:
    plan = GuardPlan(solution, Language(_OPERATIONS, _number, _LET, _CHECK))
    ranks = {name: len(dims) for name, dims in plan.inputs.items() if dims}
    parameters = [f"const int64_t {name}[{rank}]" for name, rank in ranks.items()]
    parameters += [f"int64_t {name}[{len(dims)}]" for name, dims in plan.results.items() if dims]
    sizes = [(name, axis, dim) for name, dims in plan.results.items() for axis, dim in enumerate(dims)]
    body = ["bool fits = true;"]
    body += [f"for (int i = 0; i < {rank}; i++) if ({name}[i] < 0) return false;" for name, rank in ranks.items()]
    body += plan.statements
    body += [f"const int64_t {name}_{axis} = {dim};" for name, axis, dim in sizes]
    body += ["if (!fits) return false;", *[f"{name}[{axis}] = {name}_{axis};" for name, axis, _ in sizes]]
    lines = [_HEAD, *[f"// {line}" for line in plan.description], "#include <stdbool.h>", "#include <stdint.h>", ""]
    lines += [f"{text}\n" for name, text in _HELPERS.items() if any(f"shape_{name}(" in line for line in body)]
    lines += [f"bool check_shapes({', '.join(parameters) or 'void'}) {{", *[f"  {line}" for line in body]]
    return "\n".join([*lines, "  return true;", "}", ""])
