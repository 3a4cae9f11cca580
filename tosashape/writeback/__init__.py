"""Writes a solution into the model's text."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.editor import Editor
from tosashape.ir.source import Source
from tosashape.solver.analysis import Analysis
from tosashape.writeback.folding import Folding
from tosashape.writeback.retyping import Retyping


def write_back(analyses: Sequence[Analysis], keep_signature: bool, fold: bool) -> Source:
    editor = Editor(analyses[0].module)
    for analysis in analyses:
        folding = Folding(editor, analysis)
        if fold:
            folding.fold()
        retyping = Retyping(editor, analysis, folding.rewritten, keep_signature, drop_casts=fold)
        retyping.retype()
        folding.write_plain_pools(retyping.typed)
    return editor.finish()
