"""`solve`: from a model and facts to a solution."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from tosashape.conflict import explain
from tosashape.givens import DimLike, GivenReader, ShapeFacts, assumptions, settings
from tosashape.ir.conditions import Condition
from tosashape.ir.eras import version_of
from tosashape.ir.errors import Location, UsageError, shorten
from tosashape.ir.program import Function, Module
from tosashape.model import Model
from tosashape.rules.spec import LEVELS, SPECS, Spec
from tosashape.solution import Solution
from tosashape.solver.analysis import analyze
from tosashape.solver.facts import Contradiction
from tosashape.solver.oracle import DEFAULT_BUDGET
from tosashape.solver.state import Engine, Given, Options


def solve(
    model: Model,
    inputs: ShapeFacts = (),
    *,
    results: ShapeFacts = (),
    assume: str | Condition | Iterable[str | Condition] = (),
    set: Mapping[str, DimLike] | None = None,
    function: str | None = None,
    spec: str | None = None,
    level: str | None = None,
    floor_division: bool = False,
    equalize_ranks: bool = False,
    engine: Engine = "propagate",
    budget: int = DEFAULT_BUDGET,
) -> Solution:
    """Find the most refined shapes that hold in every valid run.

    Raises `ShapeConflict` if there is no such run, `Undecided` if Z3 cannot tell within the budget, and
    `UsageError` for a malformed fact.
    """
    if not isinstance(model, Model):
        raise TypeError("solve takes a Model, from tosashape.load(path) or tosashape.parse(text)")
    if engine not in ("propagate", "z3"):
        raise UsageError(f"the engine is 'propagate' or 'z3', not '{shorten(str(engine))}'")
    if not 0 < budget < 2**32:
        raise UsageError("the budget must lie between 1 and 2**32 - 1")
    module = model.module
    options = Options(_spec(module, spec, level, floor_division, equalize_ranks), engine=engine, budget=budget)
    conditions = assumptions(assume) + settings((set or {}).items())
    analyses = []
    for entry in _entry_functions(module, function):
        reader = GivenReader(module, entry)
        givens: list[Given] = [*reader.inputs(inputs), *reader.results(results), *conditions]
        try:
            analyses.append(analyze(module, entry, givens, options))
        except Contradiction as contradiction:
            raise explain(module, entry, givens, options, contradiction.fact) from None
    return Solution(model, analyses)


def _spec(module: Module, version: str | None, level: str | None, floor_division: bool, equalize_ranks: bool) -> Spec:
    spec = SPECS.get(version_of(module) if version is None else {"0.8": "0.80"}.get(str(version), str(version)))
    if spec is None:
        raise UsageError(f"the spec is one of {', '.join(SPECS)}, not '{shorten(str(version))}'")
    if level is not None and level.lower() not in LEVELS:
        raise UsageError(f"the level is one of {', '.join(LEVELS)}, not '{shorten(level)}'")
    exact = spec.exact_division and not floor_division
    return spec._replace(
        exact_division=exact,
        equal_ranks=spec.equal_ranks and not equalize_ranks,
        level=None if level is None else LEVELS[level.lower()],
    )


def _entry_functions(module: Module, name: str | None) -> list[Function]:
    """The one asked for; else main; else every public function."""
    defined = [function for function in module.functions if function.has_body]
    if not defined:
        raise UsageError("there is no function to solve", Location(module.source.name))
    chosen = [function for function in defined if function.name == (name or "main").removeprefix("@")]
    if name is not None and not chosen:
        listed = shorten(", ".join(map(repr, defined)), 300)
        raise UsageError(f"there is no function '{shorten(name)}', only {listed}", Location(module.source.name))
    return chosen or [function for function in defined if function.public] or defined
