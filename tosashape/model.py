"""A model, and the ways to get one and to store it."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO

from tosashape.ir.formats.detection import SUFFIXES, suffix_in
from tosashape.ir.formats.opening import JobShapes, open_module
from tosashape.ir.formats.output import write_whole
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.program import Function, Module
from tosashape.ir.source import Source

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from tosashape.ir.errors import Error
    from tosashape.ir.patch import Patch
    from tosashape.readings import OpenQuestion, Pin, Reading
    from tosashape.solver.result import Result


class Model:
    """A program and its text. Nothing changes it: applying a solution gives a new one."""

    def __init__(
        self,
        source: Source,
        module: Module | None = None,
        *,
        placed: Source | None = None,
        shapes: JobShapes | None = None,
        resized_from: Function | None = None,
        readings: Sequence[Reading] = (),
        pins: Sequence[Pin] = (),
        questions: Sequence[OpenQuestion] = (),
        unfinished: Error | None = None,
        finish: Callable[[Result], tuple[Model, Sequence[Result]] | None] | None = None,
        early_changes: Sequence[Reading] = (),
        changes: Sequence[Reading] = (),
    ) -> None:
        self.source = source
        if module:
            self.module = module
        self.placed = placed or source  # the same text, with its places told in the file that the user gave
        self.shapes = shapes or {}  # what a job file says of the inputs, by name
        self.resized_from = resized_from  # only if some of its dims became symbols
        self.readings, self.pins, self.questions = readings, pins, questions  # of a model that was resized
        self.unfinished = unfinished  # why it has the right shapes, but cannot be written or run
        self.finish = finish  # gives the model and the answers that `apply` is to write instead, if any
        self.early_changes = early_changes  # those of `changes` that resizing had to make before `apply`
        self.changes = changes  # what `apply` repaired or lowered unasked, to make this model

    def replaced(self, **fields: Any) -> Model:
        """The same program, with other notes on how it came about."""
        return Model(**vars(self) | fields)

    @property
    def suffix(self) -> str:
        return self.source.suffix

    @cached_property
    def module(self) -> Module:
        return read_module(self.source)

    @property
    def text(self) -> str:
        """The MLIR text, weights included. For a flatbuffer it is an outline without them."""
        self.require_finished()
        return b"".join(self.source.chunks()).decode("utf-8", "surrogateescape")

    def require_finished(self) -> None:
        if self.unfinished:
            raise self.unfinished

    def patched(self, patch: Patch, keep_places: bool = False) -> Model:
        """The model after these edits. With `keep_places`, its diagnostics go on pointing into this one."""
        from tosashape.ir.formats.text.patching import apply_patch

        return Model(apply_patch(patch, keep_places)) if patch else self

    def run(self, /, *inputs: ArrayLike, **named: ArrayLike) -> list[NDArray[Any]]:
        """The outputs for these inputs, given by position or by name. Every keyword is an input's name.

        Raises `ShapeConflict` if the model refuses their shapes, `UsageError` if they are otherwise not what it takes,
        and `Error` for an op that cannot be computed.
        """
        from tosashape.evaluation.running import run

        self.require_finished()
        return run(self, inputs, named)

    def cut(self, to: str | Iterable[str] = (), *, from_: str | Iterable[str] = (), **solving: Any) -> Model:
        """The part that computes the values `to`, or else the results, from the values `from_`, with solved types.

        Its inputs are the old ones that it still needs, and then the new ones. `solving` takes the keywords of
        `solve` that are no facts, such as `function` and `rules`. Raises `UsageError` for a value that will not do.
        """
        from tosashape.cutting.cut import cut_with_types

        return cut_with_types(self, to, from_, **solving)

    def chunks(self) -> Iterator[bytes]:
        """The file's bytes, a piece at a time."""
        self.require_finished()
        return self.source.file_chunks()

    def save(
        self, path: str | os.PathLike[str], *, mlir_opt: str | None = None, tosa_translate: str | None = None
    ) -> None:
        """Write the file whole or not at all. It may be the one that the model came from.

        The model keeps its format, unless the path's suffix asks for another. The two programs convert it.
        """
        wanted, own = suffix_in(os.fspath(path)), suffix_in(self.source.name)
        suffix = wanted if wanted != own and wanted in SUFFIXES else self.suffix
        write_whole(path, self.chunks_as(suffix, mlir_opt, tosa_translate), origin=self.source.name)

    def chunks_as(self, suffix: str, mlir_opt: str | None, tosa_translate: str | None) -> Iterator[bytes]:
        """The bytes of the model in the format that has this suffix."""
        self.require_finished()
        if suffix == self.suffix:
            return self.chunks()
        source = self.source
        if ".tosa" in (suffix, self.suffix):
            from tosashape.ir.formats.translation import as_flatbuffer, as_text

            if suffix == ".tosa":
                return as_flatbuffer(self.placed, tosa_translate)
            source = as_text(source, tosa_translate)
        if suffix == ".mlir":
            return source.chunks()
        from tosashape.ir.formats.bytecode import as_bytecode

        return as_bytecode(source, mlir_opt)

    def __getstate__(self) -> dict[str, object]:
        """A copy reads its text again, since the compiled build's classes cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "module"}

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Model {self.source.name}>"


def read(file: BinaryIO, name: str, mlir_opt: str | None = None) -> Model:
    """The model keeps the file, to copy the weights from when it is saved."""
    module, shapes = open_module(file, name, mlir_opt)
    return Model(module.source, module, shapes=shapes)


def load(path: str | os.PathLike[str], *, mlir_opt: str | None = None) -> Model:
    """Read MLIR text or bytecode, a .tosa flatbuffer, a .tflite model or Arm's job file, whatever the file is called.

    `mlir_opt` is the program that opens bytecode; by default one is looked for on PATH. Raises `ReadError`, or
    `OSError` if the file cannot be opened.
    """
    return read(open(path, "rb"), os.fspath(path), mlir_opt)


def parse(text: str | bytes, name: str = "<string>") -> Model:
    """Read a model from its text, or from a binary file's bytes. `name` is what diagnostics call it."""
    return read(io.BytesIO(text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text), name)
