"""`tosashape show`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from tosashape.cli.common import OK, add_model_and_facts, print_json, solve_model
from tosashape.cli.diagnostics import report_warnings
from tosashape.summary import solution_json, statistics_text, summary


def configure(parser: ArgumentParser) -> None:
    add_model_and_facts(parser)
    parser.add_argument("--all", action="store_true", help="add the shape of each value")
    parser.add_argument("--json", action="store_true", help="print one JSON object, also on a conflict")
    parser.add_argument("--statistics", action="store_true", help="add the solver's counts and times, on stderr")


def run(args: Namespace) -> int:
    solution = solve_model(args)
    report_warnings(solution.warnings)
    if args.json:
        print_json(solution_json(solution))
    else:
        print(summary(solution, args.all))
    for each in solution.functions if args.statistics else ():
        print(statistics_text(each), file=sys.stderr)
    return OK
