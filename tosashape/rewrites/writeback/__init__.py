"""Writes a solution into its model: first every type, then the constants that follow from those types."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.patch import Patch
from tosashape.rewrites.writeback.casts import Casts
from tosashape.rewrites.writeback.folding import fold_shapes, forms_to_fold
from tosashape.rewrites.writeback.retyping import Retyping, signature
from tosashape.solver.result import Result


def write_back(answers: Sequence[Result], patch: Patch, keep_signature: bool, fold: bool) -> None:
    """Write the answers for these functions into them, and into the private functions that they call."""
    module = patch.module
    names = module.forms_by_name
    kept = {each.function for each in answers if keep_signature}
    definitions = sum(not function.generic for function in module.functions)  # the generic form writes no @
    if module.source.text.count("@") > definitions:
        from tosashape.ir.formats.text.unread import typed_out_of_sight
        from tosashape.rewrites.writeback.signatures import with_callees

        fixed = typed_out_of_sight(module)
        kept.update(function for function in module.functions if function.name in fixed)
        answers = with_callees(answers) if "func.call" in names else answers
    signatures = {each.function: signature(each, each.function in kept) for each in answers}
    involved = forms_to_fold(module, fold)
    for answer in answers:
        retyping = Retyping(patch, answer, signatures, fold)
        if "tensor.cast" in names:
            # A cast that already gives an op the type that it needs goes on doing so, or each run would add another.
            trial = Retyping(Patch(module), answer, signatures, fold)
            trial.retype()
            retyping.kept = trial.wanted_as_declared
        retyping.retype()
        if involved:
            fold_shapes(answer, patch, involved)
    for function in module.functions if "func.call" in names else ():
        if function not in signatures:
            Casts(patch, function, signatures).keep_block(function.body)
