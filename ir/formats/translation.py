"""From MLIR to a .tosa flatbuffer and back, through Arm's `tosa-translate`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import prod
from typing import TYPE_CHECKING, BinaryIO, cast

from tosashape.ir.errors import Location, ReadError, UsageError
from tosashape.ir.formats.detection import head_of, suffix_of
from tosashape.ir.formats.opening import open_module
from tosashape.ir.formats.reading_back import constant_types, read_back
from tosashape.ir.formats.text.generic_form import generic_form
from tosashape.ir.formats.text.graph_form import graph_form, with_storage_types, without_initial_values
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.formats.tools import (
    ANY_DIALECT,
    Failure,
    chosen_program,
    installed_program,
    pieces_of,
    scratch_file,
    seconds_for,
    written_by,
)
from tosashape.ir.program import Module
from tosashape.ir.source import Source

if TYPE_CHECKING:
    from tosashape.ir.formats.flatbuffer.file import OutlineSource

_NAME = "tosa-translate"
_OPS_IN_A_SECOND = 4000  # it serialises 20,000 ops in about a second, but takes nearly a minute for 100,000


def _program(chosen: str | None) -> str:
    if chosen is not None:
        return chosen_program(chosen, _NAME)
    if path := installed_program(_NAME, "tosa_tools"):
        return path
    advice = "pip install tosa-tools, or name one with --tosa-translate"
    raise UsageError(f"converting between MLIR and a flatbuffer takes Arm's {_NAME}: {advice}")


def _translated(program: str, direction: str, chunks: Iterable[bytes], extra_seconds: int = 0) -> BinaryIO:
    return written_by([program, direction, "--retain-graph-input-output-names", ANY_DIALECT], chunks, extra_seconds)


def as_flatbuffer(source: Source, tosa_translate: str | None) -> Iterator[bytes]:
    graph = read_module(graph_form(read_module(source)))
    generic = generic_form(graph, keep_places=True)
    program, text = _program(tosa_translate), with_storage_types(generic.text)
    try:
        with _translated(program, "--serialize", generic.with_text(text).chunks(), _extra_seconds(graph)) as output:
            read_back(program, lambda: _whole_flatbuffer(output, source.name), graph)
            yield from pieces_of(output)
    except Failure as failure:
        raise UsageError(f"cannot write a flatbuffer: {failure}", _place_of(failure.line, generic)) from None


def _extra_seconds(graph: Module) -> int:
    """The tool writes splats out in full, and its time grows with the square of the number of ops."""
    weights = sum([count * prod(type.sizes) * type.element_bytes for type, count in constant_types(graph).items()])
    ops = sum([1 for _ in graph.functions[0].body.walk()])
    return seconds_for(weights) + (ops // _OPS_IN_A_SECOND) ** 2


def _whole_flatbuffer(file: BinaryIO, name: str) -> Module:
    if suffix_of(head_of(file)) != ".tosa":
        raise ReadError("it is no TOSA flatbuffer")
    module, _ = open_module(scratch_file(pieces_of(file)), name)
    cast("OutlineSource", module.source).check_data()
    return module


def _place_of(line: int, source: Source) -> Location:
    if not line:
        return Location(source.name)
    rest = source.text.split("\n", line - 1)[-1].lstrip()
    return source.locate(len(source.text) - len(rest))


def as_text(flatbuffer: Source, tosa_translate: str | None) -> Source:
    """In generic form, since the tool's own syntax is that of one release."""
    from tosashape.ir.formats.flatbuffer.variables import with_initial_values

    program, outline = _program(tosa_translate), read_module(flatbuffer)
    _require_ranks(outline)
    # The tool crashes on a variable without an initial value, so it is lent one.
    chunks, lent = with_initial_values(cast("OutlineSource", flatbuffer))
    try:
        output = _translated(program, "--deserialize", chunks)
        module = read_back(program, lambda: read_module(Source.read(output, flatbuffer.name)), outline)
    except Failure as failure:
        raise UsageError(f"cannot write MLIR: {failure}", Location(flatbuffer.name)) from None
    return generic_form(read_module(without_initial_values(module, lent)) if lent else module)


def _require_ranks(outline: Module) -> None:
    for op in outline.functions[0].body.walk():
        if any(value.type.dims is None for value in op.results):
            fault = f"{_NAME} would give this unranked tensor rank 0; give the inputs' shapes with -i"
            raise UsageError(f"cannot write MLIR: {fault}", outline.locate(op))
