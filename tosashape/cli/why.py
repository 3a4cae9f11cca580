"""`tosashape why`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.cli.common import OK, add_model_and_facts, print_json, solve_model


def configure(parser: ArgumentParser) -> None:
    add_model_and_facts(parser)
    parser.add_argument("dim", metavar="DIM", help="a value's dim, such as '%%42[1]', or a symbol, such as H")
    parser.add_argument("--json", action="store_true", help="print one JSON object, also on a conflict")


def run(args: Namespace) -> int:
    answer = solve_model(args).why(args.dim)
    if args.json:
        print_json(answer.to_json())
    else:
        print(answer)
    return OK
