"""Tells a file's format by its first bytes."""

from __future__ import annotations

import os
import re
from typing import BinaryIO

from tosashape.ir.errors import Location, ReadError, UsageError

SUFFIXES = (".mlir", ".mlirbc", ".tosa")
# Those of other model formats, of arrays and of archives. Any suffix that promises no format is the user's own affair.
UNWRITTEN_SUFFIXES = frozenset(
    """
    .tflite .lite .litertlm .task .vgf .spv .vmfb .onnx .ort .pte .ptd .pt .pt2 .pth .ptl .pb .pbtxt .h5 .hdf5 .keras
    .ckpt .safetensors .gguf .mlmodel .mlpackage .engine .dlc .rknn .hef .npy .npz .pkl .json .xml .yaml .yml .html
    .gz .tgz .bz2 .xz .zst .zip .tar .7z
    """.split()  # noqa: SIM905 - a list would take fifty lines
)
_HEAD_LENGTH = 256

_PTE = "an ExecuTorch program; export it again with the TOSA partitioner, as docs/exporters/executorch.md shows"
_PYTORCH = (
    "a PyTorch model; lower it to TOSA with torch-mlir or ExecuTorch, "
    "as docs/exporters/torch-mlir.md and executorch.md show"
)
_ONNX = "an ONNX model; lower it to TOSA with torch-mlir-import-onnx, as docs/exporters/onnx.md shows"
_VGF = "a VGF file, which Arm's model converter compiled from TOSA; give the TOSA file that went into that converter"
_OTHER_KINDS = (
    (rb"....ET\d\d", _PTE),
    (rb"VGF1|\xc3\xd2\xe1\xf0", _VGF),
    (rb"PK\x03\x04.{26}[^/]*+/(?:data/|data\.pkl|models/|archive_format)", _PYTORCH),
    (rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]", _ONNX),
    (rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){4}|(?:\0[\t-~]){4}", "text in UTF-16 or UTF-32; save it as UTF-8"),
    (rb"\x1f\x8b", "compressed with gzip; unpack it first"),
    (rb"\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d", "compressed; unpack it first"),
    (rb"version https://git-lfs", "a Git LFS pointer; fetch the file with 'git lfs pull'"),
)
# For a binary file whose first bytes say too little.
_KINDS_BY_SUFFIX = {".pte": _PTE, ".pt2": _PYTORCH, ".pt": _PYTORCH, ".pth": _PYTORCH, ".onnx": _ONNX, ".vgf": _VGF}


def head_of(file: BinaryIO) -> bytes:
    file.seek(0)
    head = file.read(_HEAD_LENGTH)
    file.seek(0)
    return head


def suffix_in(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def suffix_of(head: bytes) -> str:
    """The usual suffix of the format that starts this way: ".json" is a job file."""
    if head.startswith(b"ML\xefR"):
        return ".mlirbc"
    if head[4:8] == b"TOSA" and b"\0" in head:
        return ".tosa"
    if head[4:8] == b"TFL3" and b"\0" in head:
        return ".tflite"
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return ".json" if start.startswith(b"{") and not start.startswith(b"{-#") else ".mlir"


def wrong_kind(kind: str, name: str) -> ReadError:
    formats = "MLIR text in UTF-8, MLIR bytecode, .tosa flatbuffers, .tflite models and Arm's job files"
    return ReadError(f"this is {kind} (tosashape reads {formats})", Location(name))


def refuse_other_kinds(head: bytes, name: str) -> None:
    """For a file that could not be read as text."""
    for pattern, kind in _OTHER_KINDS:
        if re.match(pattern, head, re.DOTALL):
            raise wrong_kind(kind, name) from None
    if b"\0" in head:
        unknown = "a zip archive, as Keras models are" if head.startswith(b"PK\x03\x04") else "some other binary file"
        raise wrong_kind(_KINDS_BY_SUFFIX.get(suffix_in(name), unknown), name) from None


def needs_extra(kind: str, package: str, extra: str, name: str) -> ReadError:
    advice = f"""pip install {package}, or the extra `{extra}`: pip install ".[{extra}]" in a clone of tosashape"""
    return ReadError(f"reading {kind} takes the {package} package: {advice}", Location(name))


def no_conversion(wanted: str, path: str) -> UsageError:
    return UsageError(f"a model cannot be written as {wanted}, only as {', '.join(SUFFIXES)}", Location(path))
