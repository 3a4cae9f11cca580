"""What the commands that answer a question about a model share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable

from tosashape.cli.common import OK, add_model_and_facts, print_json, solve_model
from tosashape.cli.strict import enforce
from tosashape.conflict import ShapeConflict
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.program import Module
from tosashape.saving import refuse_to_replace, save_text
from tosashape.solution import Solution


def add_question(parser: ArgumentParser) -> None:
    add_model_and_facts(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object, also on a conflict")


def solve_one(args: Namespace) -> Solution:
    solution = solve_model(args)
    if len(solution.functions) > 1:
        names = shorten(", ".join(each.name for each in solution.functions), 200)
        raise UsageError(f"this is about one function: choose among {names} with --function")
    return solution


def answer(
    args: Namespace, solution: Solution, lines: Iterable[str], fields: dict[str, object], decided: bool = True
) -> None:
    if args.json:
        print_json({"format": 1, "status": "ok" if decided else "undecided", "exact": solution.exact, **fields})
    else:
        for line in lines:
            print(line)


def add_output(parser: ArgumentParser) -> None:
    add_model_and_facts(parser)
    parser.add_argument("-o", "--output", metavar="OUT", default="-", help="default: standard output")


def write_answer(
    args: Namespace, solve: Callable[[Namespace], Solution], render: Callable[[Solution | ShapeConflict], str]
) -> int:
    """A conflict is written too, and then reported as by any command."""
    if args.output != "-":
        refuse_to_replace(args.output, 0 if args.model == "-" else args.model, "the model")
    try:
        solution = solve(args)
    except ShapeConflict as conflict:
        _write(render(conflict), args.output, conflict.problems[0].module)
        raise
    enforce(args)
    _write(render(solution), args.output, solution.model.module)
    return OK


def _write(text: str, path: str, about: Module) -> None:
    if path == "-":
        sys.stdout.buffer.write(text.encode(errors="replace"))
    else:
        save_text(text, path, about)
