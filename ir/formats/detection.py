"""Tells a file's format by its first bytes."""

from __future__ import annotations

import re

from tosashape.ir.errors import Location, ReadError, UsageError

SUFFIXES = (".mlir", ".mlirbc", ".tosa")
UNWRITTEN_SUFFIXES = (".json", ".tflite", ".onnx", ".pte", ".gz", ".zip")
HEAD_LENGTH = 256

_OTHER_KINDS = (
    (rb"....TFL3", "a TensorFlow Lite model, which tosa-converter-for-tflite turns into TOSA"),
    (rb"....ET\d\d", "an ExecuTorch program; its Arm backend can also write the .tosa file"),
    (rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]", "an ONNX model, which has to be lowered to TOSA first"),
    (rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){4}|(?:\0[\t-~]){4}", "text in UTF-16 or UTF-32; save it as UTF-8"),
    (rb"\x1f\x8b", "compressed with gzip; unpack it first"),
    (rb"\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d", "compressed; unpack it first"),
    (rb"PK\x03\x04", "a zip archive, as PyTorch and Keras models are"),
    (rb"version https://git-lfs", "a Git LFS pointer; fetch the file with 'git lfs pull'"),
    (rb"[^\0]*+\0", "some other binary file"),
)


def suffix_of(head: bytes) -> str:
    """The usual suffix of the format that starts this way: ".json" is a job file."""
    if head.startswith(b"ML\xefR"):
        return ".mlirbc"
    if head[4:8] == b"TOSA" and b"\0" in head:
        return ".tosa"
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return ".json" if start.startswith(b"{") and not start.startswith(b"{-#") else ".mlir"


def wrong_kind(kind: str, name: str) -> ReadError:
    formats = "MLIR text in UTF-8, MLIR bytecode, .tosa flatbuffers and Arm's job files"
    return ReadError(f"this is {kind} (tosashape reads {formats})", Location(name))


def refuse_other_kinds(head: bytes, name: str) -> None:
    """For a file that could not be read as text."""
    for pattern, kind in _OTHER_KINDS:
        if re.match(pattern, head, re.DOTALL):
            raise wrong_kind(kind, name) from None


def no_conversion(wanted: str, path: str) -> UsageError:
    return UsageError(f"a model cannot be written as {wanted}, only as {', '.join(SUFFIXES)}", Location(path))
