"""The command line."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status."""
    try:
        from tosashape.cli.commands import run_command  # only now that `run` has switched the collector off

        return run_command(sys.argv[1:] if argv is None else list(argv))
    except BrokenPipeError:
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED


def run() -> None:
    """The program. Nearly all that it builds lives until it ends, so collecting or freeing it would only cost time."""
    gc.disable()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 - it lasts as long as the process
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main()
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)
