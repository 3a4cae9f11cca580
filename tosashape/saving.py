"""Writes text that is about a model."""

from __future__ import annotations

import os

from tosashape.ir.errors import UsageError
from tosashape.ir.output import write_whole
from tosashape.ir.program import Module


def save_text(text: str, path: str | os.PathLike[str], about: Module) -> None:
    model = about.source.name
    if os.path.isfile(path) and os.path.isfile(model) and os.path.samefile(path, model):
        raise UsageError("the output would replace the model: name another file")
    write_whole(path, [text.encode(errors="replace")])
