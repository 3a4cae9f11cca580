"""`tosashape sample`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from tosashape.cli.asking import add_question, answer, solve_one
from tosashape.cli.common import CONFLICT, OK
from tosashape.solver.search.questions import sample


def configure(parser: ArgumentParser) -> None:
    add_question(parser)
    parser.add_argument("-n", "--count", type=int, default=10, help="how many inputs; default: 10")
    parser.add_argument("--seed", type=int, help="draw them at random; default: the first ones in order")
    parser.add_argument("--max", type=int, metavar="SIZE", help="the most that any dynamic input dim may be")


def run(args: Namespace) -> int:
    solution = solve_one(args)
    if not solution.exact:
        print(f"{solution.reasons[0]}\nnote: so the shapes are inexact, and these may not be valid", file=sys.stderr)
    found = sample(solution.answer, args.count, args.seed, args.max)
    count = 0
    if args.json:
        samples = [each.to_json() for each in found]
        answer(args, solution, [], {"samples": samples})
        count = len(samples)
    else:
        for each in found:
            print(*each.flags, flush=True)
            count += 1
    if count < args.count:
        print(f"note: there is no {'other ' if count else ''}valid input within the bounds", file=sys.stderr)
    return OK if count or not args.count else CONFLICT
