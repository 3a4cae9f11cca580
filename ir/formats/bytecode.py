"""MLIR bytecode, in and out through one of LLVM's own tools. Each release opens only some others' TOSA."""

from __future__ import annotations

import glob
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

from tosashape.ir.errors import Location, ReadError, UsageError
from tosashape.ir.formats.bytecode_tables import Extent, Tables, UnknownLayout
from tosashape.ir.formats.bytecode_weights import Marks, StoredWeights
from tosashape.ir.formats.detection import head_of, suffix_of
from tosashape.ir.formats.printed import PrintedSource
from tosashape.ir.formats.reading_back import read_back
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.formats.tools import ANY_DIALECT, Failure, Overdue, Refusal, chosen_program, printed_by, scratch_file
from tosashape.ir.program import Module
from tosashape.ir.source import BOM, Source
from tosashape.ir.weights import Weights

_PRODUCER = re.compile(rb"ML\xefR.MLIR([0-9]{1,3})\.", re.DOTALL)
_VERSION_AT = 4  # a varint, of one byte below 128
_NUMBERED = re.compile(r"mlir-opt-([0-9]{1,3})(?:\.\w+)?")  # on Windows, `which` adds the suffix again
_UNVERIFIED = "--mlir-very-unsafe-disable-verifier-on-parsing"
_FIRST_WITH_TOSA_OPT = 23
_INSTALL = (
    "install mlir-opt (on Debian, mlir-22-tools) or tosa-opt (pip install tosa-tools), or name one with --mlir-opt"
)
_LOAD_TOSA = b"#tosashape_bytecode = {tosa.loaded} "  # tosa-opt knows tensor.cast only once it has met TOSA


class BytecodeSource(PrintedSource):
    suffix = ".mlirbc"

    def __init__(self, text: str, name: str, weights: Weights | None, mlir_opt: str, version: int) -> None:
        super().__init__(text, name, weights)
        self.mlir_opt = mlir_opt
        self.version = version  # of the bytecode format, which decides the releases that can read it

    def with_text(self, text: str) -> Source:
        return BytecodeSource(text, self.name, self.weights, self.mlir_opt, self.version)

    def file_chunks(self) -> Iterator[bytes]:
        return as_bytecode(self, self.mlir_opt)


def _tools(chosen: str | None, release: int | None) -> list[str]:
    """Those to try, starting with the likeliest to be of the release that wrote the file."""
    if chosen is not None:
        return [chosen_program(chosen, "mlir-opt")]
    found = [name for folder in os.get_exec_path() for name in glob.glob("mlir-opt-*", root_dir=folder)]
    releases = sorted({int(match[1]) for match in map(_NUMBERED.fullmatch, found) if match}, reverse=True)
    names = [f"mlir-opt-{release}"] + ["tosa-opt"] * ((release or 0) >= _FIRST_WITH_TOSA_OPT)
    names += ["mlir-opt", *[f"mlir-opt-{each}" for each in releases if each >= (release or 0)], "tosa-opt"]
    names += [f"mlir-opt-{each}" for each in releases]
    return list(filter(None, map(shutil.which, dict.fromkeys(names))))


def _first_to_succeed(commands: Sequence[Sequence[str]], given: BinaryIO) -> tuple[Sequence[str], BinaryIO]:
    """The command, and a file with its output. Raises the first one's `Failure`."""
    failures = []
    for command in commands:
        try:
            return command, printed_by([*command, ANY_DIALECT], given)
        except Overdue:
            raise  # each of the others might take as long
        except Failure as failure:
            failures.append(failure)
    raise failures[0] if failures else Failure("no tool", f"for it was found; {_INSTALL}")


def _explained(failure: Failure) -> str:
    advice = f"; it takes the mlir-opt of the LLVM that the model is from: {_INSTALL}"
    return f"{failure}{advice if isinstance(failure, Refusal) else ''}"


def _whole(file: BinaryIO, name: str) -> Extent:
    size = file.seek(0, os.SEEK_END)
    return Extent(Weights(file, name), 0, size)


def _without_weights(whole: Extent) -> tuple[Iterator[bytes], Marks]:
    with suppress(UnknownLayout):
        tables, marks = Tables(whole), Marks()
        marks.take_out(tables)
        if marks.stored:
            return tables.chunks(), marks
    return whole.chunks(), Marks()


def read_bytecode(file: BinaryIO, name: str, mlir_opt: str | None) -> Source:
    producer = _PRODUCER.match(head_of(file))
    return _opened(_whole(file, name), name, _tools(mlir_opt, int(producer[1]) if producer else None))


def _opened(whole: Extent, name: str, tools: list[str]) -> Source:
    chunks, marks = _without_weights(whole)
    # A model that does not verify is just the kind that needs a diagnosis.
    commands = [[tool, "--mlir-print-debuginfo", *flags] for tool in tools for flags in ([], [_UNVERIFIED])]
    try:
        with scratch_file(chunks) as given:
            command, printed = _first_to_succeed(commands, given)
            weights = StoredWeights(printed, name, marks)
            if "tosa.cond_if" in (text := weights.text_with_holes()):  # up to LLVM 21 its custom form lacks operands
                _, printed = _first_to_succeed([[*command, "--mlir-print-op-generic"]], given)
                weights = StoredWeights(printed, name, marks)
                text = weights.text_with_holes()
    except Failure as failure:
        raise ReadError(f"cannot open this MLIR bytecode: {_explained(failure)}", Location(name)) from None
    return BytecodeSource(text, name, weights, command[0], next(whole.chunks())[_VERSION_AT] >> 1)


def as_bytecode(source: Source, mlir_opt: str | None) -> Iterator[bytes]:
    commands = [[tool, "--emit-bytecode"] for tool in _tools(mlir_opt, None)]
    if isinstance(source, BytecodeSource):
        # LLVM 16 lacks the flag, and writes nothing but version 0.
        fallbacks = commands if source.version == 0 else []
        commands = [[*command, f"--emit-bytecode-version={source.version}"] for command in commands] + fallbacks
    marks = source.weights.marks if isinstance(source.weights, StoredWeights) else Marks()
    text = marks.as_resources(source.text) if marks.stored else source.text.removeprefix(BOM)
    try:
        with scratch_file(chain([_LOAD_TOSA], source.with_text(text).chunks())) as given:
            (tool, *_), output = _first_to_succeed(commands, given)
        whole = _whole(output, source.name)
        read_back(tool, lambda: _read_again(whole, source.name, tool), read_module(source))
    except Failure as failure:
        raise UsageError(f"cannot write MLIR bytecode: {_explained(failure)}", Location(source.name)) from None
    if not marks.stored:
        yield from whole.chunks()
        return
    try:
        tables = Tables(whole)
    except UnknownLayout:
        raise UsageError("cannot write MLIR bytecode: the tool's output has an unknown layout") from None
    marks.put_back(tables)
    yield from tables.chunks()


def _read_again(whole: Extent, name: str, tool: str) -> Module:
    if suffix_of(next(whole.chunks())) != ".mlirbc":
        raise ReadError("it is no MLIR bytecode")
    return read_module(_opened(whole, name, [tool]))
