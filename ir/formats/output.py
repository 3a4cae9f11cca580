"""Writes a file whole or not at all."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable

_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def write_whole(path: str | os.PathLike[str], chunks: Iterable[bytes], origin: str | None = None) -> None:
    """Write beside the target, then rename. A link is followed, and an existing file keeps its permissions.

    If the target is `origin`, the file that the content came from, the new bytes reach the disk before the old ones
    go, so that not even a power cut loses both. Any other output can be made again, and is not worth that wait.
    """
    path = os.fspath(path)
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.writelines(chunks)
        else:
            _replace(path, chunks, origin)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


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
