"""Runs the outside programs that convert a model. A model may be large, so it passes through files."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import BinaryIO, cast

from tosashape.ir import limits
from tosashape.ir.errors import UsageError, shorten

ANY_DIALECT = "--allow-unregistered-dialect"
_CHUNK = 1 << 20
_DIAGNOSTIC = r"(?m)^(?:<stdin>:([0-9]++):[0-9]++|.*?): error: (.*)"
_CHATTER = r"(?m)^(?:\[(?:INFO|WARNING)\]|WARNING:).*"
_RELAYED = range(256 - signal.SIGTERM, 256 - signal.SIGINT)  # pip's launchers exit with -9, or 247, for signal 9


class Failure(Exception):
    """A program gave no usable output. The text names it, and the cause."""

    line = 0  # of its input, where it names one

    def __init__(self, program: str, cause: str) -> None:
        super().__init__(f"{shorten(os.path.basename(program), 200)} {cause}")


class Refusal(Failure):
    """The program worked, and objects to its input."""


class Overdue(Failure):
    """The program ran past its time limit."""


def chosen_program(name: str, role: str) -> str:
    if (path := shutil.which(name)) is None:
        raise UsageError(f"there is no program '{shorten(name, 200)}' to run as {role}")
    return path


def installed_program(name: str, package: str) -> str | None:
    """From PATH, or else from this Python's environment, which need not be activated."""
    found = find_spec(package)
    own = [os.path.join(folder, "bin") for folder in (found and found.submodule_search_locations) or ()]
    scripts = [sysconfig.get_path("scripts")] if found else []
    return shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *own, *scripts]))


def scratch_file(chunks: Iterable[bytes] = ()) -> BinaryIO:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller owns it
    file.writelines(chunks)
    file.flush()
    return cast(BinaryIO, file)


def pieces_of(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, _CHUNK), b"")


def printed_by(command: Sequence[str], given: BinaryIO) -> BinaryIO:
    """A file with what the command prints for this input. Raises `Failure`."""
    output = scratch_file()
    try:
        _run(command, given, output, 0)
        _require_output(command[0], os.fstat(output.fileno()).st_size)
    except Failure:
        output.close()
        raise
    return output


def written_by(command: Sequence[str], chunks: Iterable[bytes], extra_seconds: int = 0) -> BinaryIO:
    """A file with what the command writes to `-o`, for a program that prints remarks. Raises `Failure`.

    `extra_seconds` are for work that the input's size does not show.
    """
    with tempfile.TemporaryDirectory() as folder, scratch_file(chunks) as given, scratch_file() as remarks:
        path = os.path.join(folder, "output")
        _run([*command, "-o", path], given, remarks, extra_seconds)
        _require_output(command[0], os.path.getsize(path) if os.path.isfile(path) else 0)
        with open(path, "rb") as output:
            return scratch_file(pieces_of(output))


def _require_output(program: str, size: int) -> None:
    if not size:
        raise Failure(program, "wrote nothing")


def seconds_for(size: int) -> int:
    return limits.TOOL_SECONDS_PER_MB * size // 10**6


def _run(command: Sequence[str], given: BinaryIO, output: BinaryIO, extra_seconds: int) -> None:
    program, size = command[0], os.fstat(given.fileno()).st_size
    seconds = min(limits.TOOL_SECONDS + seconds_for(size) + extra_seconds, limits.MAX_TOOL_SECONDS)
    os.lseek(given.fileno(), 0, os.SEEK_SET)
    try:
        # In a session of its own, so that a launcher can be stopped with the program that it started.
        process = subprocess.Popen(command, stdin=given, stdout=output, stderr=subprocess.PIPE, start_new_session=True)
    except OSError as error:
        lacks_interpreter = isinstance(error, FileNotFoundError) and os.path.exists(program)
        cause = "the interpreter that it names is missing" if lacks_interpreter else error.strerror
        raise Failure(program, f"({shorten(program, 200)}) cannot start: {cause}") from None
    with process:
        try:
            said = process.communicate(timeout=seconds)[1]
        except subprocess.TimeoutExpired:
            raise Overdue(program, f"did not end within {seconds} s, and was stopped") from None
        finally:
            if process.returncode is None:
                _stop(process)
    if process.returncode:
        raise _failure(program, process.returncode, said.decode("utf-8", "replace"))


def _stop(process: subprocess.Popen[bytes]) -> None:
    if os.name == "posix":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _failure(program: str, status: int, said: str) -> Failure:
    error = re.search(_DIAGNOSTIC, said)
    words = shorten(error[2] if error else re.sub(_CHATTER, "", said).strip().partition("\n")[0], 200)
    if status < 0 or status in _RELAYED:
        number = -status % 256
        cause = f"was killed by signal {number} ({signal.strsignal(number)})"
        return Failure(program, f"{cause} after saying '{words}'" if words else cause)
    if not words:
        return Failure(program, f"ended with status {status} and said nothing")
    refusal = Refusal(program, f"says '{words}'")
    refusal.line = int(error[1]) if error and error[1] else 0
    return refusal
