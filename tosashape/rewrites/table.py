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
    narrow: bool = False

    @property
    def spec(self) -> Spec:
        return self.answer.options.spec

    @property
    def divides_exactly(self) -> bool:
        return self.spec.exact_division and not self.spec.padding

    def lacks(self, rule_held: bool) -> bool:
        """Whether the solve left out a rule that the file's own version has, so that the file must be repaired."""
        return not rule_held and version_of(self.answer.module, self.spec.version) != "0.80"


class Rewrite(NamedTuple):
    module: str
    # The functions that were solved; those and all that they call; or every function that has a body.
    covers: Literal["solved", "called", "all"]
    is_wanted: Callable[[Asked], object]
    # Whether it would do the same in this patch of write-back's as after it, which spares a reading and a solve.
    can_join: Callable[[Patch, Sequence[Result]], bool] = lambda patch, answers: False


def _only_retypes(patch: Patch, answers: Sequence[Result]) -> bool:
    return not (patch.new_operands or patch.removed or patch.attributes or patch.entries or patch.sizes)


def _keeps_wording(patch: Patch, answers: Sequence[Result]) -> bool:
    """New types of inputs may rename symbols, and any new type may change the form of what was left open."""
    inputs = [value for answer in answers for value in answer.function.body.arguments]
    is_settled = not any(answer.gaps or answer.statistics.open_conditions for answer in answers)
    return _only_retypes(patch, answers) and is_settled and all(patch.type(value) == value.type for value in inputs)


_TFLITE = Rewrite("tflite", "called", lambda asked: asked.fold and has_tflite_ops(asked.answer.module))
BEFORE_TYPES = (Rewrite("means", "called", lambda asked: has_broken_means(asked.answer.module)),)
BEFORE_FOLDING = (
    Rewrite("padding.remainders", "called", lambda asked: asked.lacks(asked.divides_exactly), can_join=_only_retypes),
    _TFLITE,
)
AFTER_FOLDING = (
    Rewrite("ranks", "all", lambda asked: asked.equalize_ranks or asked.lacks(asked.spec.equal_ranks)),
    Rewrite("reshapes.reassociating", "called", lambda asked: asked.reassociate),
    Rewrite("narrowing", "solved", lambda asked: asked.narrow),
    Rewrite("annotation", "solved", lambda asked: asked.annotate, can_join=_keeps_wording),
)
_MOST_ROUNDS = 4  # of write-back


def apply(model: Model, answers: Sequence[Result], asked: Asked) -> Model:
    """Write these answers into their model, with each rewrite that is asked for or needed."""
    if asked.keep_signature and asked.answer.options.forgotten:
        raise UsageError("--forget drops the result types that --keep-signature would keep: give only one of them")
    if asked.keep_signature and asked.narrow:
        raise UsageError("--narrow changes the types that --keep-signature would keep: give only one of them")
    if supposed := any(each.supposes_contents for each in answers):
        warnings.warn("the output holds only for the supposed contents; nothing was folded", stacklevel=3)
    asked = asked._replace(fold=asked.fold and not supposed)
    draft = _Draft(model, answers, model.early_changes)
    last = _wanted(AFTER_FOLDING, asked)
    draft.refine(asked, BEFORE_FOLDING, then=last.pop(0) if last and not asked.static else None)
    if asked.static:
        from tosashape.rewrites.static import require_static

        require_static(draft.model, draft.answers, asked.fold)
    for rewrite in last:
        draft.run(rewrite)
    model = draft.model
    if asked.stamp:
        from tosashape.rewrites.versions import stamped

        model = stamped(model, asked.spec, keep_places=True)
    if asked.generic and model.suffix != ".tosa":  # a flatbuffer becomes text in no other form
        from tosashape.ir.formats.text.generic_form import generic_form

        if version_of(model.module) == "0.80":
            warnings.warn("the ops are from before TOSA 1.0, and later tools read them in no form", stacklevel=3)
        model = Model(generic_form(model.module, keep_places=True))
    return _with_own_places(model, draft.changes)


def apply_alone(name: str, model: Model, answers: Sequence[Result]) -> Model:
    """One row's change, with no write-back."""
    (rewrite,) = [each for each in BEFORE_FOLDING + AFTER_FOLDING if each.module == name]
    draft = _Draft(model, answers)
    draft.run(rewrite)
    return _with_own_places(draft.model, draft.changes)


def as_if_static(model: Model, answer: Result, lower: bool) -> tuple[Model, list[Reading]]:
    """What a static export at the answer's sizes would be, and the changes. Diagnostics still point into `model`."""
    draft = _Draft(model, [answer])
    draft.refine(Asked(answer, keep_signature=False, fold=True), [_TFLITE] if lower else [])
    return draft.model, draft.changes


class _Draft:
    """The model as the last step left it, and the answers that went into that step."""

    def __init__(self, model: Model, answers: Sequence[Result], changes: Sequence[Reading] = ()) -> None:
        model.require_finished()
        self.model, self.answers, self.changes = model, answers, list(changes)

    def refine(self, asked: Asked, before_folding: Sequence[Rewrite], then: Rewrite | None = None) -> None:
        for rewrite in _wanted(BEFORE_TYPES, asked):
            self.run(rewrite)
        for position, rewrite in enumerate(_wanted(before_folding, asked)):
            self._write_back(asked.keep_signature, asked.fold and position > 0, then=rewrite)
        self._write_back(asked.keep_signature, asked.fold, then)

    def run(self, rewrite: Rewrite, patch: Patch | None = None) -> None:
        from tosashape.rewrites.building.coverage import covered

        patch = patch or Patch(self.model.module)
        module = import_module(f"tosashape.rewrites.{rewrite.module}")
        for result in covered(self._solved(), rewrite.covers):
            self.changes += module.rewrite(result, patch) or ()
        self.model = self.model.patched(patch, keep_places=True)

    def _write_back(self, keep_signature: bool, fold: bool, then: Rewrite | None) -> None:
        for _ in range(_MOST_ROUNDS):
            patch, old = Patch(self.model.module), self.model.source.text
            write_back(self._solved(), patch, keep_signature, fold)
            is_last = not _may_teach_the_solver(self.answers)
            if is_last and then and then.can_join(patch, self.answers):
                self.run(then, patch)
                return
            self.model = self.model.patched(patch, keep_places=True)
            if is_last or self.model.source.text == old:
                break
        if then:
            self.run(then)

    def _solved(self) -> Sequence[Result]:
        if self.answers[0].module is not self.model.module:
            from tosashape.rewrites.building.solving_again import solve_again

            self.answers = solve_again(self.answers, self.model.module)
        return self.answers


def _wanted(rewrites: Sequence[Rewrite], asked: Asked) -> list[Rewrite]:
    return [each for each in rewrites if each.is_wanted(asked)]


def _may_teach_the_solver(answers: Sequence[Result]) -> bool:
    """A type that is written on a branch or a loop may rule out a region, which a second run must not then find."""
    names = answers[0].module.forms_by_name.keys()
    if "scf.if" in names:
        return True  # the new types may settle a condition, and a branch that is not taken is then refined too
    return not names.isdisjoint(WITH_REGIONS) and any(answer.gaps for answer in answers)


def _with_own_places(model: Model, changes: Sequence[Reading]) -> Model:
    source = model.source
    if source.edited_from or model.changes:
        return Model(source.with_text(source.text), placed=source, changes=changes)
    return model
