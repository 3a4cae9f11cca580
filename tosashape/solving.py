"""`solve`: from a model and facts to a solution."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import TypeAlias

from tosashape.conflict import explain
from tosashape.givens import GivenReader, ShapeFacts, assumptions, entry_functions, exponent_limits, settings
from tosashape.ir.conditions import Condition
from tosashape.ir.eras import version_of
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.program import Function, Module
from tosashape.model import Model
from tosashape.rules.registry import Rule
from tosashape.rules.spec import LEVELS, SPECS
from tosashape.solution import Solution
from tosashape.solver.analysis import Analysis, analyze
from tosashape.solver.facts import Contradiction
from tosashape.solver.oracle import DEFAULT_BUDGET
from tosashape.solver.state import Engine, Given, Options
from tosashape.spelling import ContentsLike, DimLike, ShapeLike

RuleSource: TypeAlias = "Rule | ModuleType | str | os.PathLike[str]"


def solve(
    model: Model,
    inputs: ShapeFacts = (),
    *,
    results: ShapeFacts = (),
    shapes: Mapping[str, ShapeLike] | str = "",
    values: Mapping[str, ContentsLike] | str = "",
    assume: str | Condition | Iterable[str | Condition] = (),
    set: Mapping[str, DimLike] | None = None,
    function: str | None = None,
    forget: bool = False,
    rules: RuleSource | Iterable[RuleSource] = (),
    spec: str | None = None,
    level: str | None = None,
    floor_division: bool = False,
    equalize_ranks: bool = False,
    engine: Engine = "propagate",
    budget: int = DEFAULT_BUDGET,
) -> Solution:
    """Find the most refined shapes that hold in every valid run.

    `shapes` supposes the shape of any value, and `values` the contents of integer tensors and shapes. `forget` ignores
    the declared types of all but inputs and constants. `rules` are the user's own, for this solve only.

    Raises `ShapeConflict` if there is no such run, `Undecided` if Z3 cannot tell within the budget, and
    `UsageError` for a malformed fact.
    """
    if not isinstance(model, Model):
        raise TypeError("solve takes a Model, from tosashape.load(path) or tosashape.parse(text)")
    if engine not in ("propagate", "z3"):
        raise UsageError(f"the engine is 'propagate' or 'z3', not '{shorten(str(engine))}'")
    if not 0 < budget < 2**32:
        raise UsageError("the budget must lie between 1 and 2**32 - 1")
    options = options_for(model.module, spec, level, floor_division, equalize_ranks)._replace(
        engine=engine, budget=budget
    )
    if rules:
        from tosashape.user_rules import with_builtin

        options = options._replace(rules=with_builtin(rules))
    model_shapes = model.shapes
    if forget:
        from tosashape.forgetting import forget_types

        model = model.with_source(forget_types(model.module, entry_functions(model.module, function), options))
    conditions = assumptions(assume) + settings((set or {}).items())
    analyses = []
    for entry in entry_functions(model.module, function):
        reader = GivenReader(model.module, entry)
        givens: list[Given] = [
            *reader.inputs(model_shapes),
            *reader.inputs(inputs or ()),
            *reader.results(results or ()),
        ]
        givens += [*reader.shapes(shapes or ""), *reader.values(values or ""), *conditions]
        analyses.append(solve_function(model.module, entry, givens + exponent_limits(givens), options))
    return Solution(model, analyses)


def solve_function(module: Module, function: Function, givens: Sequence[Given], options: Options) -> Analysis:
    try:
        return analyze(module, function, givens, options)
    except Contradiction as contradiction:
        raise explain(module, function, givens, options, contradiction.fact) from None


def options_for(
    module: Module,
    version: str | None = None,
    level: str | None = None,
    floor_division: bool = False,
    equalize_ranks: bool = False,
) -> Options:
    spec = SPECS.get(version_of(module) if version is None else {"0.8": "0.80"}.get(str(version), str(version)))
    if spec is None:
        raise UsageError(f"the spec is one of {', '.join(SPECS)}, not '{shorten(str(version))}'")
    if level is not None and level.lower() not in LEVELS:
        raise UsageError(f"the level is one of {', '.join(LEVELS)}, not '{shorten(level)}'")
    exact = spec.exact_division and not floor_division
    spec = spec._replace(
        exact_division=exact,
        equal_ranks=spec.equal_ranks and not equalize_ranks,
        level=None if level is None else LEVELS[level.lower()],
    )
    return Options(spec)
