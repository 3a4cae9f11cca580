"""`tosashape export` and `tosashape report`, which write a document about a model."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from tosashape.cli.common import OK, add_model_and_facts, enforce, solve_model, solve_one
from tosashape.conflict import ShapeConflict
from tosashape.saving import refuse_other_formats, refuse_to_replace, save_text
from tosashape.solution import Solution


def configure(parser: ArgumentParser, command: str) -> None:
    add_model_and_facts(parser)
    parser.add_argument("-o", "--output", metavar="OUT", default="-", help="default: standard output")
    if command == "export":
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--smtlib", action="store_true", help="as an SMT-LIB 2 script, which is the default")
        guard = "as a function that checks input shapes and gives the result shapes"
        form.add_argument("--guard", choices=["c", "python"], help=guard)
    parser.set_defaults(run=_run, is_report=command == "report", guard=None)


def _run(args: Namespace) -> int:
    """A conflict is written too, unless as a guard, and then reported as by any command."""
    if args.output != "-":
        refuse_to_replace(args.output, 0 if args.model == "-" else args.model, "the model")
        refuse_other_formats(args.output)
    try:
        solution = solve_model(args) if args.is_report else solve_one(args)
    except ShapeConflict as conflict:
        if not args.guard:
            _write(conflict, args)
        raise
    enforce(args, solution)
    _write(solution, args)
    return OK


def _write(answer: Solution | ShapeConflict, args: Namespace) -> None:
    if isinstance(answer, Solution) and args.guard:
        text = answer.to_guard(args.guard)
    else:
        text = answer.report() if args.is_report else answer.to_smtlib()
    if args.output == "-":
        sys.stdout.buffer.write(text.encode(errors="replace"))
    else:
        save_text(text, args.output, answer.problems[0].module)
