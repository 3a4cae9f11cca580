"""MLIR bytecode, in and out through one of LLVM's own tools. Each release opens only some others' TOSA."""

from __future__ import annotations

import glob
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import BinaryIO, cast

from tosashape.ir.errors import Error, Location, ReadError, UsageError, shorten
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
_CHUNK = 1 << 20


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
        if (path := shutil.which(chosen)) is None:
            raise UsageError(f"there is no program '{shorten(chosen, 200)}' to run as mlir-opt")
        return [path]
    found = [name for folder in os.get_exec_path() for name in glob.glob("mlir-opt-*", root_dir=folder)]
    releases = sorted({int(match[1]) for match in map(_NUMBERED.fullmatch, found) if match}, reverse=True)
    names = [f"mlir-opt-{release}"] + ["tosa-opt"] * ((release or 0) >= _FIRST_WITH_TOSA_OPT)
    names += ["mlir-opt", *[f"mlir-opt-{each}" for each in releases if each >= (release or 0)], "tosa-opt"]
    names += [f"mlir-opt-{each}" for each in releases]
    return list(filter(None, map(shutil.which, dict.fromkeys(names))))


def _scratch(chunks: Iterable[bytes] = ()) -> BinaryIO:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller owns it
    file.writelines(chunks)
    file.flush()
    return cast(BinaryIO, file)


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, _CHUNK), b"")


def _first_to_succeed(
    commands: Sequence[Sequence[str]], given: BinaryIO, name: str, failure: type[Error], task: str
) -> tuple[Sequence[str], BinaryIO]:
    """The command, and a file with its output."""
    complaint = "no tool for it was found"
    for index, command in enumerate(commands):
        os.lseek(given.fileno(), 0, os.SEEK_SET)
        output = _scratch()
        done = subprocess.run(
            [*command, "--allow-unregistered-dialect"], stdin=given, stdout=output, stderr=subprocess.PIPE, check=False
        )
        if done.returncode == 0:
            return command, output
        output.close()
        if index == 0:
            said = done.stderr.decode("utf-8", "replace").partition("\n")[0].rpartition("error: ")[2]
            complaint = f"{os.path.basename(command[0])} says '{shorten(said or 'nothing', 200)}'"
    advice = "it takes the mlir-opt of the LLVM that the model is from: " if commands else ""
    raise failure(f"cannot {task} MLIR bytecode: {complaint}; {advice}{_INSTALL}", Location(name))


def read_bytecode(file: BinaryIO, name: str, head: bytes, mlir_opt: str | None) -> Source:
    producer = _PRODUCER.match(head)
    tools = _tools(mlir_opt, int(producer[1]) if producer else None)
    # A model that does not verify is just the kind that needs a diagnosis.
    commands = [[tool, "--mlir-print-debuginfo", *flags] for tool in tools for flags in ([], [_UNVERIFIED])]
    with file, _scratch(_pieces(file)) as given:
        command, text = _first_to_succeed(commands, given, name, ReadError, "open this")
        source = Source.read(text, name)
        if "tosa.cond_if" in source.text:  # up to LLVM 21 its custom form leaves out operands
            _, text = _first_to_succeed([[*command, "--mlir-print-op-generic"]], given, name, ReadError, "open this")
            source = Source.read(text, name)
    return PrintedSource(source.text, name, source.weights, command[0], head[_VERSION_AT] >> 1)


def as_bytecode(source: Source, mlir_opt: str | None) -> Iterator[bytes]:
    commands = [[tool, "--emit-bytecode"] for tool in _tools(mlir_opt, None)]
    if isinstance(source, PrintedSource):
        # LLVM 16 lacks the flag, and writes nothing but version 0.
        fallbacks = commands if source.version == 0 else []
        commands = [[*command, f"--emit-bytecode-version={source.version}"] for command in commands] + fallbacks
    with _scratch(chain([_LOAD_TOSA], source.chunks())) as given:
        _, output = _first_to_succeed(commands, given, source.name, UsageError, "write")
    with output:
        yield from _pieces(output)
