"""`tosashape infer`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from tosashape.cli.common import OK, add_model_and_facts, solve_model
from tosashape.cli.files import write_model


def configure(parser: ArgumentParser) -> None:
    add_model_and_facts(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output; it may be MODEL itself")
    parser.add_argument("--keep-signature", action="store_true", help="leave the function's type, and insert casts")
    parser.add_argument("--no-fold", action="store_true", help="change types only, and leave shape operands alone")


def run(args: Namespace) -> int:
    solution = solve_model(args)
    write_model(solution.apply(keep_signature=args.keep_signature, fold=not args.no_fold), args.output)
    for each in solution.functions:
        if gaps := each.analysis.gaps:
            more = f" (and {len(gaps) - 1} more: see tosashape show)" if len(gaps) > 1 else ""
            where = solution.model.module.locate(gaps[0].site)
            print(f"{where}: warning: the answer is inexact: {gaps[0].reason}{more}", file=sys.stderr)
    return OK
