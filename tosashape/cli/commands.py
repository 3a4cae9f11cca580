"""The commands, each loaded only when it is named, and the exit status of each kind of error."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, HelpFormatter, Namespace
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from tosashape import __version__
from tosashape.cli.common import CONFLICT, UNDECIDED, USAGE, Objected
from tosashape.cli.diagnostics import print_json, report
from tosashape.cli.progress import Progress
from tosashape.conflict import ShapeConflict, json_document
from tosashape.ir.errors import Error, Location, Undecided

COMMANDS = {
    "show": "print the input and result shapes, and the inputs that the model accepts",
    "infer": "write the model with its shapes refined",
    "run": "compute the model's outputs, and compare them with the data's",
    "why": "explain where a dim's size comes from",
    "prove": "decide whether a claim about shapes holds for every accepted input",
    "bounds": "print the least and the greatest value of an expression",
    "sample": "print input shapes that the model accepts",
    "cost": "print the multiply-accumulates, and the memory for weights and activations",
    "export": "write the constraints as an SMT-LIB script, or as a check in C or Python",
    "report": "write a page to explore the model's shapes in a browser",
    "opt": "stand in for mlir-opt's TOSA shape passes, with their flags",
}
# To ask the terminal for its width, argparse would import shutil on every run.
_STYLE: dict[str, Any] = {"formatter_class": partial(HelpFormatter, width=100), "allow_abbrev": False}


def _parse(words: list[str]) -> Namespace:
    parser = ArgumentParser(prog="tosashape", description="Solve the shapes of a TOSA model.", **_STYLE)
    parser.add_argument("--version", action="version", version=f"tosashape {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    if not words or (command := words[0]) not in COMMANDS:
        for name, text in COMMANDS.items():
            commands.add_parser(name, help=text, **_STYLE)
        return parser.parse_args(words)
    chosen = commands.add_parser(command, description=COMMANDS[command], **_STYLE)
    if command == "infer":
        from tosashape.cli import infer

        infer.configure(chosen)
    elif command == "run":
        from tosashape.cli import running

        running.configure(chosen)
    elif command == "opt":
        from tosashape.cli import opt

        opt.configure(chosen)
        words = list(opt.respell(words))
    elif command in ("export", "report"):
        from tosashape.cli import documents

        documents.configure(chosen, command)
    else:
        from tosashape.cli import questions

        questions.configure(chosen, command)
    return parser.parse_args(words)


def run_command(words: list[str]) -> int:
    try:
        args = _parse(words)
        is_watched = sys.stderr.isatty() and not (args.model == "-" and sys.stdin.isatty())
        with Progress() if is_watched else nullcontext():
            status = _status(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        raise
    except OSError as error:
        with suppress(OSError):  # it may be standard error that failed
            report(_as_error(error))
        return USAGE


def _as_error(error: OSError) -> Error:
    return Error(error.strerror or str(error), Location(str(error.filename)) if error.filename else None)


def _status(args: Namespace) -> int:
    try:
        return int(args.run(args))
    except Objected as objection:  # which follows the answer
        report(objection)
        return CONFLICT
    except Error as error:
        return _failed(args, error)
    except OSError as error:
        if error.filename is None or isinstance(error, BrokenPipeError):  # no answer can be written
            raise
        return _failed(args, _as_error(error))


def _failed(args: Namespace, error: Error) -> int:
    report(error)
    if getattr(args, "json", False):
        print_json(_document(error))
    return CONFLICT if isinstance(error, ShapeConflict) else UNDECIDED if isinstance(error, Undecided) else USAGE


def _document(error: Error) -> dict[str, object]:
    if isinstance(error, ShapeConflict):
        return error.to_json()
    fields: dict[str, object] = {"functions": [], "conflicts": [], "reason": error.message}
    if isinstance(error, Undecided):
        return json_document("undecided", **fields)
    file, line, column = error.location[:3] if error.location else (None, None, None)
    return json_document("error", **fields, file=file, line=line, column=column)
