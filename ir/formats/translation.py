"""From MLIR to a .tosa flatbuffer and back, through Arm's `tosa-translate`."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import BinaryIO

from tosashape.ir.errors import Location, UsageError
from tosashape.ir.formats.text.generic_form import generic_form
from tosashape.ir.formats.text.graph_form import graph_form, with_storage_types
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.formats.tools import Refusal, chosen_program, pieces_of, run, scratch_file
from tosashape.ir.source import Source

_NAME = "tosa-translate"


def _program(chosen: str | None) -> str:
    if chosen is not None:
        return chosen_program(chosen, _NAME)
    package = find_spec("tosa_tools")
    folders = [os.path.join(folder, "bin") for folder in (package and package.submodule_search_locations) or ()]
    if path := shutil.which(_NAME, path=os.pathsep.join([*os.get_exec_path(), *folders])):
        return path
    advice = "pip install tosa-tools, or name one with --tosa-translate"
    raise UsageError(f"converting between MLIR and a flatbuffer takes Arm's {_NAME}: {advice}")


def _translated(program: str, direction: str, chunks: Iterable[bytes]) -> BinaryIO:
    """The output goes to a named file, since the tool prints its remarks to standard output."""
    with tempfile.TemporaryDirectory() as folder, scratch_file(chunks) as given:
        path = os.path.join(folder, "output")
        run([program, direction, "--retain-graph-input-output-names", "-o", path], given).close()
        if not os.path.isfile(path) or not os.path.getsize(path):
            raise Refusal(program, "")
        with open(path, "rb") as output:
            return scratch_file(pieces_of(output))


def as_flatbuffer(source: Source, tosa_translate: str | None) -> Iterator[bytes]:
    generic = generic_form(read_module(graph_form(read_module(source))), keep_places=True)
    program, text = _program(tosa_translate), with_storage_types(generic.text)
    try:
        output = _translated(program, "--serialize", generic.with_text(text).chunks())
    except Refusal as refusal:
        raise UsageError(f"cannot write a flatbuffer: {refusal}", _place_of(refusal.line, generic)) from None
    with output:
        yield from pieces_of(output)


def _place_of(line: int, source: Source) -> Location:
    if not line:
        return Location(source.name)
    rest = source.text.split("\n", line - 1)[-1].lstrip()
    return source.locate(len(source.text) - len(rest))


def as_text(flatbuffer: Source, tosa_translate: str | None) -> Source:
    """In generic form, since the tool's own syntax is that of one release."""
    try:
        output = _translated(_program(tosa_translate), "--deserialize", flatbuffer.file_chunks())
    except Refusal as refusal:
        raise UsageError(f"cannot write MLIR: {refusal}", Location(flatbuffer.name)) from None
    return generic_form(read_module(Source.read(output, flatbuffer.name)))
