"""Runs the outside programs that convert a model. A model may be large, so it passes through files."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import BinaryIO, cast

from tosashape.ir.errors import UsageError, shorten

_CHUNK = 1 << 20
_DIAGNOSTIC = r"(?m)^(?:<stdin>:([0-9]++):[0-9]++|.*?): error: (.*)"


class Refusal(Exception):
    """What a program said when it failed, and of which line of its input."""

    def __init__(self, program: str, said: str) -> None:
        error = re.search(_DIAGNOSTIC, said)
        words = error[2] if error else said.partition("\n")[0]
        super().__init__(f"{os.path.basename(program)} says '{shorten(words or 'nothing', 200)}'")
        self.line = int(error[1]) if error and error[1] else 0


def chosen_program(name: str, role: str) -> str:
    if (path := shutil.which(name)) is None:
        raise UsageError(f"there is no program '{shorten(name, 200)}' to run as {role}")
    return path


def scratch_file(chunks: Iterable[bytes] = ()) -> BinaryIO:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller owns it
    file.writelines(chunks)
    file.flush()
    return cast(BinaryIO, file)


def pieces_of(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, _CHUNK), b"")


def run(command: Sequence[str], given: BinaryIO) -> BinaryIO:
    """A file with what the command prints for this input. Raises `Refusal`."""
    os.lseek(given.fileno(), 0, os.SEEK_SET)
    output = scratch_file()
    done = subprocess.run(
        [*command, "--allow-unregistered-dialect"], stdin=given, stdout=output, stderr=subprocess.PIPE, check=False
    )
    if done.returncode:
        output.close()
        raise Refusal(command[0], done.stderr.decode("utf-8", "replace"))
    return output
