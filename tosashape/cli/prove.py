"""`tosashape prove`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.cli.asking import add_question, answer, solve_one
from tosashape.cli.common import CONFLICT, OK, UNDECIDED

_STATUS = {"proved": OK, "refuted": CONFLICT, "undecided": UNDECIDED}


def configure(parser: ArgumentParser) -> None:
    add_question(parser)
    parser.add_argument("claim", metavar="CONDITION", help="about symbols and dims: 'H >= 8', '%%42[1] == H // 2'")


def run(args: Namespace) -> int:
    solution = solve_one(args)
    proof = solution.prove(args.claim)
    answer(args, solution, [str(proof)], proof.to_json(), proof.verdict != "undecided")
    return _STATUS[proof.verdict]
