"""Writes a file whole or not at all."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable

from tosashape.ir.errors import Location, UsageError
from tosashape.ir.formats.detection import UNWRITTEN_SUFFIXES, head_of, no_conversion, suffix_in, suffix_of

_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def write_whole(path: str | os.PathLike[str], chunks: Iterable[bytes], origin: str | None = None) -> None:
    """Write beside the target, then rename. A link is followed, and an existing file keeps its permissions.

    A model comes with its `origin`, the file that it was read from. If that is the target, the new bytes reach the
    disk before the old ones go, so that not even a power cut loses both. Any other output can be made again, and is
    not worth that wait.
    """
    path = os.fspath(path)
    try:
        if origin is not None:
            _refuse_other_formats(path)
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.writelines(chunks)
        else:
            _replace(path, chunks, origin)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def _refuse_other_formats(path: str) -> None:
    """TOSA takes neither another format's suffix, nor the place of a TensorFlow Lite model of whatever name."""
    if suffix_in(path) in UNWRITTEN_SUFFIXES:
        raise no_conversion(suffix_in(path), path)
    if os.path.isfile(path) and os.access(path, os.R_OK) and not _is_stream(path):
        with open(path, "rb") as file:
            if suffix_of(head_of(file)) == ".tflite":
                raise UsageError("TOSA would replace this TensorFlow Lite model: name another file", Location(path))


def _is_stream(path: str) -> bool:
    """A device, a pipe or an open descriptor cannot be replaced. What names no file is left for `open` to refuse."""
    if not os.path.basename(path) or os.path.abspath(path).startswith(_DESCRIPTORS):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def _replace(path: str, chunks: Iterable[bytes], origin: str | None) -> None:
    old = os.stat(path) if os.path.exists(path) else None
    if old and not os.access(path, os.W_OK):
        # A rename asks only for the folder's permission.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".tosashape-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb") as file:
            if old:
                os.chmod(scratch, stat.S_IMODE(old.st_mode))
            file.writelines(chunks)
            if old and origin and os.path.exists(origin) and os.path.samestat(old, os.stat(origin)):
                file.flush()
                os.fsync(file.fileno())
        os.replace(scratch, target)
    finally:
        if os.path.exists(scratch):
            os.unlink(scratch)
