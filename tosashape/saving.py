"""Keeps an output from replacing a file that it was made from."""

from __future__ import annotations

import os

from tosashape.ir.errors import UsageError
from tosashape.ir.formats.output import write_whole
from tosashape.ir.program import Module


def refuse_to_replace(output: str | os.PathLike[str], source: str | int, what: str) -> None:
    """`source` is a path or a file descriptor."""
    if os.path.isfile(output) and os.path.isfile(source) and os.path.samefile(output, source):
        raise UsageError(f"the output would replace {what}: name another file")


def save_text(text: str, path: str | os.PathLike[str], about: Module) -> None:
    refuse_to_replace(path, about.source.name, "the model")
    write_whole(path, [text.encode(errors="replace")])
