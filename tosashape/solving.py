"""`solve`: from a model and facts to a solution."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import TYPE_CHECKING

from tosashape.facts import GivenReader, ShapeFacts, assumptions, entry_functions, exponent_limits, figures_in, settings
from tosashape.ir.eras import version_of
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.program import Function, Module
from tosashape.ir.symbolic.conditions import Condition
from tosashape.job import Job, Resizing
from tosashape.model import Model
from tosashape.rules.registry import RuleSource
from tosashape.rules.spec import LEVELS, SPECS, Padding, Spec
from tosashape.shape_syntax import ContentsLike, DimLike, ShapeLike, split_settings
from tosashape.solution import Solution
from tosashape.solver.problem import DEFAULT_BUDGET, Engine, Given, Options

if TYPE_CHECKING:
    from tosashape.evaluation.data import Data

INTERPOLATIONS = ("factor", "size")
PADDINGS: dict[str, Padding | None] = {"symmetric": "symmetric", "same": "same", "as-written": None}
_SPEC_SPELLINGS = {"0.8": "0.80", "1.0.0": "1.0", "1.1.0": "1.1", "1.1.draft": "1.1"}


def solve(
    model: Model,
    inputs: ShapeFacts = (),
    *,
    results: ShapeFacts = (),
    shapes: Mapping[str, ShapeLike] | str = "",
    values: Mapping[str, ContentsLike] | str = "",
    assume: str | Condition | Iterable[str | Condition] = (),
    set: Mapping[str, DimLike] | str = "",
    function: str | None = None,
    resize: bool = False,
    choose: Mapping[str, str] | str | Iterable[str] = (),
    check: Data | None = None,
    tolerance: float | None = None,
    strict: bool = False,
    progress: Callable[[str], None] | None = None,
    interpolation: str | None = None,
    forget: bool = False,
    rules: RuleSource | Iterable[RuleSource] = (),
    spec: str | None = None,
    level: str | None = None,
    padding: str | None = None,
    floor_division: bool = False,
    equalize_ranks: bool = False,
    engine: Engine = "propagate",
    budget: int = DEFAULT_BUDGET,
) -> Solution:
    """Find the most refined shapes that hold in every valid run.

    `shapes` supposes the shape of any value, and `values` the contents of integer tensors and shapes. `forget` ignores
    the declared types of all but inputs and constants. `rules` are the user's own, for this solve only.
    `padding` says how the source framework pads, so that strided ops take any size. With `resize`, `inputs` replace
    the declared dims that they contradict or name, and the solution is that of the model rewritten for them.
    Where the file leaves open what the source does at that size, `choose` answers, by a question's id or kind. So does
    `check`, the source's inputs and outputs, to within `tolerance`; `progress` is told of each run. `strict` asks about
    coincidences too. `interpolation` is an answer for the kind "resize".

    Raises `ShapeConflict` if there is no such run, `Undecided` if Z3 cannot tell within the budget, and
    `UsageError` for a malformed fact.
    """
    if not isinstance(model, Model):
        raise TypeError("solve takes a Model, from tosashape.load(path) or tosashape.parse(text)")
    if engine not in ("propagate", "z3"):
        raise UsageError(f"the engine is 'propagate' or 'z3', not '{shorten(str(engine))}'")
    if not 0 < budget < 2**32:
        raise UsageError("the budget must lie between 1 and 2**32 - 1")
    options = options_for(model.module, spec, level, floor_division, equalize_ranks, padding)
    options = options._replace(engine=engine, budget=budget)
    if rules:
        from tosashape.user_rules import with_builtin

        options = options._replace(rules=with_builtin(rules))
    if interpolation not in (None, *INTERPOLATIONS):
        raise UsageError("--interpolation is 'factor' or 'size'")
    for flag, is_given in ("interpolation", interpolation), ("choose", choose), ("check", check is not None):
        if is_given and not resize:
            raise UsageError(f"--{flag} says how to resize: give --resize too")
    if tolerance is not None and (check is None or not 0 <= tolerance < inf):
        raise UsageError("--tolerance is for --check, and must be a number from 0")
    if forget and resize:
        raise UsageError("--resize reads the old sizes from the types that --forget would drop: give only one of them")
    model_shapes, declared = model.shapes, model.module if forget else None
    if forget:
        from tosashape.ir.patch import Patch
        from tosashape.rewrites.forgetting.type_erasure import forget_types

        patch = Patch(model.module)
        options = forget_types(entry_functions(model.module, function), options, patch)
        model = model.patched(patch, keep_places=True)
    named = split_settings(set) if set and isinstance(set, str) else set or {}
    conditions = assumptions(assume) + settings(named.items())

    def facts_for(module: Module, entry: Function) -> list[Given]:
        reader = GivenReader(module, entry)
        givens: list[Given] = [*reader.inputs(model_shapes), *reader.inputs(inputs), *reader.results(results)]
        givens += [*reader.shapes(shapes), *reader.values(values)]
        givens += [given for given in conditions if not figures_in(given.condition.dims, givens)]
        return givens + exponent_limits(dict.fromkeys([*givens, *conditions]))

    resizing = Resizing(choose, interpolation, padding, strict, check, tolerance, progress) if resize else None
    solution = Job(model, function, facts_for, options, resizing, declared).run()
    if declared:
        from tosashape.rewrites.forgetting.type_erasure import changed_types

        changes = [*solution.model.early_changes, *changed_types(declared, solution.answers)]
        solution = Solution(solution.model.replaced(early_changes=changes), solution.answers)
    # A cost is known only once the shapes are, so conditions on it come last.
    if late := [given for given in conditions if figures_in(given.condition.dims, solution.answer.givens)]:
        from tosashape.analyses.cost.asking import assuming

        return Solution(solution.model, [assuming(each, late) for each in solution.functions])
    return solution


def options_for(
    module: Module,
    version: str | None = None,
    level: str | None = None,
    floor_division: bool = False,
    equalize_ranks: bool = False,
    padding: str | None = None,
) -> Options:
    spec = SPECS.get(version_of(module) if version is None else _SPEC_SPELLINGS.get(str(version), str(version)))
    if spec is None:
        raise UsageError(f"the spec is one of {', '.join(SPECS)}, not '{shorten(str(version))}'")
    if level is not None and level.lower() not in LEVELS:
        raise UsageError(f"the level is one of {', '.join(LEVELS)}, not '{shorten(level)}'")
    spec = _padded(spec, module, padding, floor_division)._replace(
        equal_ranks=spec.equal_ranks and not equalize_ranks,
        level=None if level is None else LEVELS[level.lower()],
    )
    return Options(spec)


def _padded(spec: Spec, module: Module, padding: str | None, floor_division: bool) -> Spec:
    if padding is None and not floor_division:
        return spec
    if padding is not None and padding not in PADDINGS:
        raise UsageError(f"the padding is one of {', '.join(PADDINGS)}, not '{shorten(str(padding))}'")
    if padding is not None and floor_division:
        raise UsageError("--floor-division is a kind of --padding: give only one of them")
    mode = "equal" if padding is None else PADDINGS[padding]
    is_old = version_of(module, spec.version) == "0.80"
    if is_old and mode in ("symmetric", "same"):
        from tosashape.rewrites.padding.restoring import refuse_other_padding

        refuse_other_padding(module, mode)
    if mode is None or is_old:
        return spec._replace(exact_division=False)
    return spec._replace(exact_division=True, padding=mode)
