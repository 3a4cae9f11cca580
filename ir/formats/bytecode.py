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

from tosashape.ir.errors import Error, Location, ReadError, UsageError
from tosashape.ir.formats.bytecode_tables import Extent, Tables, UnknownLayout
from tosashape.ir.formats.bytecode_weights import Marks, StoredWeights
from tosashape.ir.formats.tools import Refusal, chosen_program, run, scratch_file
from tosashape.ir.source import Source
from tosashape.ir.weights import Weights

_PRODUCER = re.compile(rb"ML\xefR.MLIR([0-9]{1,3})\.", re.DOTALL)
_VERSION_AT = 4  # a varint, of one byte below 128
_NUMBERED = re.compile(r"mlir-opt-([0-9]{1,3})(?:\.\w+)?")  # on Windows, `which` adds the suffix again
_OP = re.compile(r'\s*+(?:(%[\w$.-]++)[^="]*+= )?"?([\w.]++)')
_UNVERIFIED = "--mlir-very-unsafe-disable-verifier-on-parsing"
_FIRST_WITH_TOSA_OPT = 23
_INSTALL = (
    "install mlir-opt (on Debian, mlir-22-tools) or tosa-opt (pip install tosa-tools), or name one with --mlir-opt"
)
_LOAD_TOSA = b"#tosashape_bytecode = {tosa.loaded} "  # tosa-opt knows tensor.cast only once it has met TOSA


class PrintedSource(Source):
    """Text that only we have seen, so a place in it is told by its op and not by its line."""

    suffix, has_lines = ".mlirbc", False

    def __init__(self, text: str, name: str, weights: Weights | None, mlir_opt: str, version: int) -> None:
        super().__init__(text, name, weights)
        self.mlir_opt = mlir_opt
        self.version = version  # of the bytecode format, which decides the releases that can read it

    def with_text(self, text: str) -> Source:
        return PrintedSource(text, self.name, self.weights, self.mlir_opt, self.version)

    def file_chunks(self) -> Iterator[bytes]:
        return as_bytecode(self, self.mlir_opt)

    def _locate(self, offset: int) -> Location:
        match = _OP.match(self.text, self.text.rfind("\n", 0, offset) + 1)
        return Location(self.name, excerpt=" = ".join(filter(None, match.groups())) if match else "")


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


def _first_to_succeed(
    commands: Sequence[Sequence[str]], given: BinaryIO, name: str, failure: type[Error], task: str
) -> tuple[Sequence[str], BinaryIO]:
    """The command, and a file with its output."""
    refusals = []
    for command in commands:
        try:
            return command, run(command, given)
        except Refusal as refusal:
            refusals.append(f"{refusal}; it takes the mlir-opt of the LLVM that the model is from:")
    complaint = refusals[0] if refusals else "no tool for it was found;"
    raise failure(f"cannot {task} MLIR bytecode: {complaint} {_INSTALL}", Location(name))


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


def read_bytecode(file: BinaryIO, name: str, head: bytes, mlir_opt: str | None) -> Source:
    chunks, marks = _without_weights(_whole(file, name))
    producer = _PRODUCER.match(head)
    tools = _tools(mlir_opt, int(producer[1]) if producer else None)
    # A model that does not verify is just the kind that needs a diagnosis.
    commands = [[tool, "--mlir-print-debuginfo", *flags] for tool in tools for flags in ([], [_UNVERIFIED])]
    with scratch_file(chunks) as given:
        command, printed = _first_to_succeed(commands, given, name, ReadError, "open this")
        weights = StoredWeights(printed, name, marks)
        if "tosa.cond_if" in (text := weights.text_with_holes()):  # up to LLVM 21 its custom form leaves out operands
            _, printed = _first_to_succeed([[*command, "--mlir-print-op-generic"]], given, name, ReadError, "open this")
            weights = StoredWeights(printed, name, marks)
            text = weights.text_with_holes()
    return PrintedSource(text, name, weights, command[0], head[_VERSION_AT] >> 1)


def as_bytecode(source: Source, mlir_opt: str | None) -> Iterator[bytes]:
    commands = [[tool, "--emit-bytecode"] for tool in _tools(mlir_opt, None)]
    if isinstance(source, PrintedSource):
        # LLVM 16 lacks the flag, and writes nothing but version 0.
        fallbacks = commands if source.version == 0 else []
        commands = [[*command, f"--emit-bytecode-version={source.version}"] for command in commands] + fallbacks
    marks = source.weights.marks if isinstance(source.weights, StoredWeights) else Marks()
    text = marks.as_resources(source.text) if marks.stored else source.text
    with scratch_file(chain([_LOAD_TOSA], source.with_text(text).chunks())) as given:
        _, output = _first_to_succeed(commands, given, source.name, UsageError, "write")
    whole = _whole(output, source.name)
    if not marks.stored:
        yield from whole.chunks()
        return
    try:
        tables = Tables(whole)
    except UnknownLayout:
        raise UsageError("cannot write MLIR bytecode: the tool's output has an unknown layout") from None
    marks.put_back(tables)
    yield from tables.chunks()
