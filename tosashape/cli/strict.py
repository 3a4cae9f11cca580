"""`--strict`: an inexact answer or a warning is a failure."""

from __future__ import annotations

from argparse import Namespace

from tosashape.findings import Findings, Note
from tosashape.ir.errors import Error


class Objected(Error):
    """The command did its work, and `--strict` does not accept it."""


def inexactness(solution: Findings) -> list[Note]:
    """The first reason, for each function that has one."""
    notes = []
    for each in solution.functions:
        if reasons := each.reasons:
            more = f" (and {len(reasons) - 1} more: see tosashape show)" if len(reasons) > 1 else ""
            notes.append(Note(reasons[0].location, f"the answer is inexact: {reasons[0].message}{more}"))
    return notes


def enforce(args: Namespace) -> None:
    """A command keeps what it has against its answer in `args.objections`. It calls this before it writes a model."""
    if getattr(args, "strict", False) and args.objections:
        location, message = args.objections[0]
        raise Objected(f"{message} [--strict]", location)
