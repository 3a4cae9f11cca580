"""The command line. Each command is a module with `configure(parser)` and `run(args)`, loaded only when it is named."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from tosashape import __version__
from tosashape.cli import diagnostics
from tosashape.cli.common import CONFLICT, UNDECIDED, USAGE, print_json
from tosashape.cli.progress import Progress
from tosashape.cli.strict import Objected, enforce
from tosashape.conflict import ShapeConflict
from tosashape.ir.errors import Error, Location, Undecided

COMMANDS = {
    "show": "print the input and result shapes, and the inputs that the model accepts",
    "infer": "write the model with its shapes refined",
    "why": "explain where a dim's size comes from",
    "prove": "decide whether a claim about shapes holds for every accepted input",
    "bounds": "print the least and the greatest value of an expression",
    "sample": "print input shapes that the model accepts",
    "cost": "print the multiply-accumulates, and the memory for weights and activations",
    "export": "write the constraints as an SMT-LIB script, or as a check in C or Python",
    "report": "write a page to explore the model's shapes in a browser",
    "opt": "stand in for mlir-opt's TOSA shape passes, with their flags",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # To ask the terminal for its width, argparse would import shutil on every run.
        super().__init__(formatter_class=partial(argparse.HelpFormatter, width=100), allow_abbrev=False, **options)


def _parser(command: str | None) -> argparse.ArgumentParser:
    parser = _Parser(prog="tosashape", description="Solve the shapes of a TOSA model.")
    parser.add_argument("--version", action="version", version=f"tosashape {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, text in COMMANDS.items():
        if name == command:
            module = import_module(f"tosashape.cli.{name}")
            module.configure(each := commands.add_parser(name, description=text))
            each.set_defaults(run=module.run)
        elif command not in COMMANDS:
            commands.add_parser(name, help=text)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status."""
    words = sys.argv[1:] if argv is None else list(argv)
    try:
        status = _run_words(words)
        sys.stdout.flush()
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OSError as error:
        location = Location(str(error.filename)) if error.filename else None
        with suppress(OSError):  # it may be standard error that failed
            diagnostics.report(Error(error.strerror or str(error), location))
        return USAGE
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


def _run_words(words: list[str]) -> int:
    command = words[0] if words else None
    if command == "opt":
        from tosashape.cli.opt import respell

        words = [command, *respell(words[1:])]
    args = _parser(command).parse_args(words)
    if not sys.stderr.isatty() or (args.model == "-" and sys.stdin.isatty()):
        return _run_command(args)
    with Progress():
        return _run_command(args)


def _run_command(args: argparse.Namespace) -> int:
    try:
        status = int(args.run(args))
        sys.stdout.flush()
        enforce(args)
        return status
    except Objected as error:
        diagnostics.report(error)
        return CONFLICT
    except ShapeConflict as conflict:
        diagnostics.report(conflict)
        if getattr(args, "json", False):
            print_json(conflict.to_json())
        return CONFLICT
    except Undecided as error:
        diagnostics.report(error)
        if getattr(args, "json", False):
            print_json({"format": 1, "status": "undecided", "functions": [], "conflicts": [], "reason": error.message})
        return UNDECIDED
    except Error as error:
        diagnostics.report(error)
        return USAGE


def run() -> NoReturn:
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
