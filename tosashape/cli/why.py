"""`tosashape why`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.cli.asking import add_question
from tosashape.cli.common import OK, print_json, solve_model


def configure(parser: ArgumentParser) -> None:
    add_question(parser)
    parser.add_argument("dim", metavar="DIM", help="a value's dim, such as '%%42[1]', or a symbol, such as H")


def run(args: Namespace) -> int:
    answer = solve_model(args).why(args.dim)
    if args.json:
        print_json(answer.to_json())
    else:
        print(answer)
    return OK
