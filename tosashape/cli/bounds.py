"""`tosashape bounds`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.cli.asking import add_question, answer, solve_one
from tosashape.cli.common import OK, UNDECIDED


def configure(parser: ArgumentParser) -> None:
    add_question(parser)
    parser.add_argument("expressions", metavar="EXPR", nargs="+", help="of symbols and dims: H, 'H*W', '%%42[1]'")


def run(args: Namespace) -> int:
    solution = solve_one(args)
    found = [solution.bounds(expression) for expression in args.expressions]
    decided = all(end.status != "undecided" for each in found for end in (each.least, each.greatest))
    answer(args, solution, map(str, found), {"bounds": [each.to_json() for each in found]}, decided)
    return OK if decided else UNDECIDED
