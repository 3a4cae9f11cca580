"""TensorFlow Lite models, in through Arm's converter. From there on they are MLIR text, and are written as that."""

from __future__ import annotations

from typing import BinaryIO

from tosashape.ir.errors import Location, ReadError
from tosashape.ir.formats.detection import needs_extra
from tosashape.ir.formats.printed import PrintedSource
from tosashape.ir.formats.tools import Failure, installed_program, pieces_of, written_by
from tosashape.ir.source import Source

_NAME = "tosa-converter-for-tflite"


def read_tflite(file: BinaryIO, name: str) -> Source:
    with file:
        if (program := installed_program(_NAME, "tosa_converter_for_tflite")) is None:
            raise needs_extra("a TensorFlow Lite model", _NAME, "tflite", name)
        try:
            # The locations carry the names of the model's tensors.
            text = written_by([program, "--text", "--emit-debug-info"], pieces_of(file))
        except Failure as failure:
            raise ReadError(f"cannot convert this TensorFlow Lite model: {failure}", Location(name)) from None
    return PrintedSource.read(text, name)
