"""The constraint vocabulary, and one module of shape rules for each family of ops."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from tosashape.ir.program import Form, Operation
from tosashape.rules import (
    block_scaled,
    casts,
    elementwise,
    indexing,
    layout,
    matrices,
    mediapipe,
    reductions,
    shape_values,
    windows,
)
from tosashape.rules.registry import Rule, by_name, rules_in

BUILTIN_RULES = by_name(
    rules_in(block_scaled, casts, elementwise, indexing, layout, matrices, mediapipe, reductions, shape_values, windows)
)

# The module for each dialect's remaining ops, which is loaded when the first of them is met.
_MODULES = {
    **dict.fromkeys(["arith", "index", "math", "affine", "cf"], "arith"),
    **{name: name for name in ("tensor", "linalg", "quant", "shapex")},
    "tfl": "tflite",
    "tosa": "before_1_0",
}


@cache
def _rules_of(module: str) -> dict[str, Rule]:
    return by_name(rules_in(import_module(f"{__name__}.{module}")))


def fallback_rule(form: Form) -> Rule | None:
    """The rule of an op outside today's TOSA: its own, else its dialect's, else that of any op with `outs`."""
    dialect = form.name.partition(".")[0]
    rules = _rules_of(_MODULES[dialect]) if dialect in _MODULES else {}
    found = rules.get(form.name) or rules.get(f"{dialect}.*")
    return found or (_rules_of("linalg")["linalg.*"] if form.outs else None)


def operand_index(op: Operation, name: str) -> int | None:
    """Where a TOSA op has the parameter of this name. None if it is no operand, as where an attribute holds it."""
    return BUILTIN_RULES[op.name].positions(len(op.operands)).get(name)
