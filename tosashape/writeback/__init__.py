"""Writes a solution into the model's text: its types first, then each rewrite that is asked for or needed."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from tosashape.ir.dialect import version_of
from tosashape.ir.errors import UsageError
from tosashape.ir.formats.text.editor import Editor
from tosashape.model import Model
from tosashape.solver.result import Result
from tosashape.writeback.retyping import write_types


def write_back(
    model: Model,
    answers: Sequence[Result],
    *,
    keep_signature: bool,
    fold: bool,
    equalize_ranks: bool,
    reassociate: bool,
    annotate: bool,
    static: bool,
    stamp: bool,
) -> Model:
    if keep_signature and answers[0].options.forgotten:
        raise UsageError("--forget drops the result types that --keep-signature would keep: give only one of them")
    if supposed := any(each.supposes_contents for each in answers):
        warnings.warn("the output holds only for the supposed contents; nothing was folded", stacklevel=3)
    editor = Editor(model.module)
    write_types(editor, answers, keep_signature, fold and not supposed)
    refined = model.with_source(editor.finish())
    # What was solved under laxer rules than the file's own must be repaired, whether or not that was asked for.
    spec = answers[0].options.spec
    repair = not (spec.exact_division and spec.equal_ranks) and version_of(model.module, spec.version) != "0.80"
    if not (repair or equalize_ranks or reassociate or annotate or static or stamp):
        return refined
    from tosashape.rewrites import annotation, draft, ranks, remainders, reshapes, versions
    from tosashape.rewrites.static import require_static

    if static:
        require_static(refined, answers)
    rewriting = draft.Draft(refined, answers)
    if equalize_ranks or (repair and not spec.equal_ranks):
        rewriting.apply(ranks.equalize, everywhere=True)  # unequal ranks in any function keep the file from verifying
    for is_wanted, rewrite in (
        (repair and not spec.exact_division, remainders.remove_remainders),
        (reassociate, reshapes.regroup),
        (annotate, annotation.write_annotations),
    ):
        if is_wanted:
            rewriting.apply(rewrite)
    return versions.stamped(rewriting.model, spec) if stamp else rewriting.model
