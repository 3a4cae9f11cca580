"""`tosashape export`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.cli.asking import add_output, solve_one, write_answer
from tosashape.conflict import ShapeConflict
from tosashape.solution import Solution


def configure(parser: ArgumentParser) -> None:
    add_output(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--smtlib", action="store_true", help="as an SMT-LIB 2 script, which is the default")
    form.add_argument(
        "--guard", choices=["c", "python"], help="as a function that checks input shapes and gives the result shapes"
    )


def run(args: Namespace) -> int:
    def render(answer: Solution | ShapeConflict) -> str:
        if not args.guard:
            return answer.to_smtlib()
        if isinstance(answer, ShapeConflict):
            raise answer
        return answer.to_guard(args.guard)

    return write_answer(args, solve_one, render)
