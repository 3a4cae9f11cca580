"""Writes a file whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable


def write_whole(path: str | os.PathLike[str], chunks: Iterable[bytes]) -> None:
    """Write beside the target, then rename. A link is followed, and an existing file keeps its permissions."""
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    if mode is not None and not stat.S_ISREG(mode):
        # A device or a pipe cannot be replaced, and holds nothing that could be lost.
        with open(path, "wb") as stream:
            stream.writelines(chunks)
        return
    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".tosashape-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb") as file:
            if mode is not None:
                os.chmod(scratch, stat.S_IMODE(mode))
            file.writelines(chunks)
        os.replace(scratch, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if os.path.exists(scratch):
            os.unlink(scratch)
