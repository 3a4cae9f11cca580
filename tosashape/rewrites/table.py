"""The table of rewrites, and the driver that runs them around write-back.

A rewrite is a module of this package with a function `rewrite(result: Result, patch: Patch) -> None`, and one row
below. It is called for each function that it covers, and is imported only when it is wanted. It may return a list of
`Reading`s, which tell the user what it changed.

Rewrites compose through the model. Each gets a fresh patch of the model as the last one left it, which was read and
solved again under the same facts and options, so it never sees another's edits or a stale shape. Places in
diagnostics stay those of the user's file. Only the rows of `BEFORE_TYPES` see the types that the exporter wrote. The
solved ones are written next, so that they hold what the model requires before any op goes. Write-back runs again after
each row of `BEFORE_FOLDING`, and only then folds. The rows of `AFTER_FOLDING` see its last output.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from tosashape.analyses.warnings import has_broken_means
from tosashape.ir.dialect import WITH_REGIONS, has_tflite_ops
from tosashape.ir.eras import version_of
from tosashape.ir.errors import UsageError
from tosashape.ir.patch import Patch
from tosashape.model import Model
from tosashape.rewrites.writeback import write_back
from tosashape.rules.spec import Spec
from tosashape.solver.result import Result

if TYPE_CHECKING:
    from tosashape.readings import Reading


class Asked(NamedTuple):
    """The options of `Solution.apply`, and the answer for the first function, which shows how the model was solved."""

    answer: Result
    keep_signature: bool
    fold: bool
    equalize_ranks: bool = False
    reassociate: bool = False
    annotate: bool = False
    static: bool = False
    stamp: bool = False
    generic: bool = False

    @property
    def spec(self) -> Spec:
        return self.answer.options.spec

    def lacks(self, rule_held: bool) -> bool:
        """Whether the solve left out a rule that the file's own version has, so that the file must be repaired."""
        return not rule_held and version_of(self.answer.module, self.spec.version) != "0.80"


class Row(NamedTuple):
    module: str
    # The functions that were solved; those and all that they call; or every function that has a body.
    covers: Literal["solved", "called", "all"]
    is_wanted: Callable[[Asked], object]


_MEANS = Row("means", "called", lambda asked: has_broken_means(asked.answer.module))
_TFLITE = Row("tflite", "called", lambda asked: asked.fold and has_tflite_ops(asked.answer.module))
BEFORE_TYPES = (_MEANS,)
BEFORE_FOLDING = (
    Row(
        "padding.remainders", "called", lambda asked: asked.lacks(asked.spec.exact_division and not asked.spec.padding)
    ),
    _TFLITE,
)
AFTER_FOLDING = (
    Row("ranks", "all", lambda asked: asked.equalize_ranks or asked.lacks(asked.spec.equal_ranks)),
    Row("reshapes", "called", lambda asked: asked.reassociate),
    Row("annotation", "solved", lambda asked: asked.annotate),
)
_MOST_ROUNDS = 4  # of write-back


def apply(model: Model, answers: Sequence[Result], asked: Asked) -> Model:
    """Write these answers into their model, with each rewrite that is asked for or needed."""
    if asked.keep_signature and asked.answer.options.forgotten:
        raise UsageError("--forget drops the result types that --keep-signature would keep: give only one of them")
    if supposed := any(each.supposes_contents for each in answers):
        warnings.warn("the output holds only for the supposed contents; nothing was folded", stacklevel=3)
    asked = asked._replace(fold=asked.fold and not supposed)
    stages = BEFORE_TYPES + BEFORE_FOLDING, AFTER_FOLDING
    before, after = ([row for row in rows if row.is_wanted(asked)] for rows in stages)
    changes = list(model.early_changes)
    model, answers = _refined(model, answers, asked, before, changes)
    if asked.static:
        from tosashape.rewrites.static import require_static

        require_static(model, answers, asked.fold)
    for row in after:
        answers = _for_model(model, answers)
        model = _run(row, model, answers, changes)
    if asked.stamp:
        from tosashape.rewrites.versions import stamped

        model = stamped(model, asked.spec, keep_places=True)
    if asked.generic and model.suffix != ".tosa":  # a flatbuffer becomes text in no other form
        from tosashape.ir.formats.text.generic_form import generic_form

        if version_of(model.module) == "0.80":
            warnings.warn("the ops are from before TOSA 1.0, and later tools read them in no form", stacklevel=3)
        model = Model(generic_form(model.module, keep_places=True))
    return _with_own_places(model, changes)


def apply_alone(name: str, model: Model, answers: Sequence[Result]) -> Model:
    """One row's change, with no write-back."""
    (row,) = [row for row in BEFORE_FOLDING + AFTER_FOLDING if row.module == name]
    changes: list[Reading] = []
    return _with_own_places(_run(row, model, answers, changes), changes)


def as_if_static(model: Model, answer: Result, lower: bool) -> tuple[Model, list[Reading]]:
    """What a static export at the answer's sizes would be, and the changes. Diagnostics still point into `model`."""
    asked = Asked(answer, keep_signature=False, fold=True)
    rows = [row for row in [_MEANS] + [_TFLITE] * lower if row.is_wanted(asked)]
    changes: list[Reading] = []
    return _refined(model, [answer], asked, rows, changes)[0], changes


def _refined(
    model: Model, answers: Sequence[Result], asked: Asked, rows: Sequence[Row], changes: list[Reading]
) -> tuple[Model, Sequence[Result]]:
    """Write-back, with the rows that come before its last run."""
    later = [row for row in rows if row not in BEFORE_TYPES]
    for row in [row for row in rows if row in BEFORE_TYPES]:
        answers = _for_model(model, answers)
        model = _run(row, model, answers, changes)
    model, answers = _written_back(model, answers, asked.keep_signature, asked.fold and not later)
    for row in later:
        answers = _for_model(model, answers)
        model = _run(row, model, answers, changes)
        model, answers = _written_back(model, answers, asked.keep_signature, asked.fold)
    return model, answers


def _written_back(
    model: Model, answers: Sequence[Result], keep_signature: bool, fold: bool
) -> tuple[Model, Sequence[Result]]:
    """The refined model, and the last answers that went into it."""
    for _ in range(_MOST_ROUNDS):
        answers = _for_model(model, answers)
        patch, old = Patch(model.module), model.source.text
        write_back(answers, patch, keep_signature, fold)
        model = model.patched(patch, keep_places=True)
        if not _may_teach_the_solver(answers) or model.source.text == old:
            break
    return model, answers


def _run(row: Row, model: Model, answers: Sequence[Result], changes: list[Reading]) -> Model:
    from tosashape.rewrites.coverage import covered

    module = import_module(f"tosashape.rewrites.{row.module}")
    patch = Patch(model.module)
    for result in covered(answers, row.covers):
        changes += module.rewrite(result, patch) or ()
    return model.patched(patch, keep_places=True)


def _may_teach_the_solver(answers: Sequence[Result]) -> bool:
    """A type that is written on a branch or a loop may rule out a region, which a second run must not then find."""
    names = {form.name for form in answers[0].module.forms}
    if "scf.if" in names:
        return True  # the new types may settle a condition, and a branch that is not taken is then refined too
    return not names.isdisjoint(WITH_REGIONS) and any(answer.gaps for answer in answers)


def _for_model(model: Model, answers: Sequence[Result]) -> Sequence[Result]:
    if answers[0].module is model.module:
        return answers
    from tosashape.rewrites.solving_again import solve_again

    return solve_again(answers, model.module)


def _with_own_places(model: Model, changes: Sequence[Reading]) -> Model:
    source = model.source
    if source.edited_from or model.changes:
        return Model(source.with_text(source.text), placed=source, changes=changes)
    return model
