"""A model, and the ways to get one and to store it."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from functools import cached_property
from typing import BinaryIO

from tosashape.ir.output import write_whole
from tosashape.ir.program import Module
from tosashape.ir.reader import read_module
from tosashape.ir.source import Source


class Model:
    """A program and its text. Nothing changes it: applying a solution gives a new one."""

    suffix = ".mlir"  # of its format

    def __init__(self, source: Source) -> None:
        self.source = source
        self.shapes: dict[str, list[int | None]] = {}  # what a job file says of the inputs, by name

    @cached_property
    def module(self) -> Module:
        return read_module(self.source)

    @property
    def text(self) -> str:
        """The MLIR text, weights included."""
        return b"".join(self.source.chunks()).decode("utf-8", "surrogateescape")

    def with_source(self, source: Source) -> Model:
        """A model of the same format, with edited text."""
        return Model(source)

    def chunks(self) -> Iterator[bytes]:
        """The file's bytes, a piece at a time."""
        return self.source.chunks()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file whole or not at all. It may be the one that the model came from."""
        write_whole(path, self.chunks())

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Model {self.source.name}>"


def read(file: BinaryIO, name: str) -> Model:
    """The model keeps the file, to copy the weights from when it is saved."""
    if not file.seekable():
        import shutil
        import tempfile

        with file:
            shutil.copyfileobj(file, spooled := tempfile.TemporaryFile())  # noqa: SIM115 - the model owns it
        spooled.flush()
        file = spooled
    model = Model(Source.read(file, name))
    _ = model.module  # so that a bad file fails here, not at its first use
    return model


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model from a file. Raises `ReadError`, or `OSError` if the file cannot be opened."""
    return read(open(path, "rb"), os.fspath(path))


def parse(text: str | bytes, name: str = "<string>") -> Model:
    """Read a model from its text. `name` is what diagnostics call it."""
    return read(io.BytesIO(text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text), name)
