"""Keeps an output from replacing a file that it was made from, or one of another format."""

from __future__ import annotations

import os

from tosashape.ir.errors import Location, UsageError
from tosashape.ir.formats.detection import SUFFIXES, UNWRITTEN_SUFFIXES, suffix_in
from tosashape.ir.formats.output import write_whole
from tosashape.ir.program import Module


def refuse_to_replace(output: str | os.PathLike[str], source: str | int, what: str) -> None:
    """`source` is a path or a file descriptor."""
    if os.path.isfile(output) and os.path.isfile(source) and os.path.samefile(output, source):
        raise UsageError(f"the output would replace {what}: name another file")


def refuse_other_formats(output: str | os.PathLike[str]) -> None:
    """For a report, a script or a guard. A name such as `other.tflite` is a slip, which would cost that file."""
    path = os.fspath(output)
    if (suffix := suffix_in(path)) in {*SUFFIXES, *UNWRITTEN_SUFFIXES} - {".html"}:
        raise UsageError(f"a report or an export cannot be written as {suffix}: name another file", Location(path))


def save_text(text: str, path: str | os.PathLike[str], about: Module) -> None:
    refuse_to_replace(path, about.source.name, "the model")
    refuse_other_formats(path)
    write_whole(path, [text.encode(errors="replace")])
