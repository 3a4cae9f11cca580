"""Opens a file in whichever format it has. The code for a format is loaded only when such a file turns up."""

from __future__ import annotations

import io
import os
from typing import BinaryIO, cast

from tosashape.ir.errors import Location, ReadError
from tosashape.ir.formats.detection import head_of, refuse_other_kinds, suffix_of
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.program import Module
from tosashape.ir.source import Source

JobShapes = dict[str, list[int | None]]  # by the inputs' names
_OPEN_FILES_ARE_LOCKED = os.name == "nt"  # Windows refuses to replace a file that is open or mapped


def open_module(file: BinaryIO, name: str, mlir_opt: str | None = None) -> tuple[Module, JobShapes]:
    """The module keeps the file, to copy the weights from. Only a job file has shapes to give."""
    file = _holdable(file)
    if suffix_of(head_of(file)) != ".json":
        return _read(file, name, mlir_opt), {}
    from tosashape.ir.formats.job import by_position, read_job

    path, shapes = read_job(file, name)
    module = _read(_holdable(open(path, "rb")), path, mlir_opt)  # noqa: SIM115 - the module owns it
    return module, by_position(module, shapes)


def _holdable(file: BinaryIO) -> BinaryIO:
    """The file itself, if it can be read again and holding it keeps nobody from saving over it; else a copy."""
    if isinstance(file, io.BytesIO) or (file.seekable() and not _OPEN_FILES_ARE_LOCKED):
        return file
    import shutil
    import tempfile

    with file:
        shutil.copyfileobj(file, copy := tempfile.TemporaryFile())  # noqa: SIM115 - the module owns it
    copy.flush()
    return cast(BinaryIO, copy)


def _read(file: BinaryIO, name: str, mlir_opt: str | None) -> Module:
    head = head_of(file)
    match suffix_of(head):
        case ".mlirbc":
            from tosashape.ir.formats.bytecode import read_bytecode

            return read_module(read_bytecode(file, name, mlir_opt))
        case ".tosa":
            from tosashape.ir.formats.flatbuffer.file import read_flatbuffer

            return read_module(read_flatbuffer(file, name))
        case ".tflite":
            from tosashape.ir.formats.tflite import read_tflite

            return read_module(read_tflite(file, name))
        case ".json":
            file.close()
            raise ReadError("a job file must name a model, but this is another job file", Location(name))
    try:
        return read_module(Source.read(file, name))
    except ReadError:
        refuse_other_kinds(head, name)
        raise
