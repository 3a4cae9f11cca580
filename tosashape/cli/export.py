"""`tosashape export`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.cli.asking import add_output, solve_one, write_answer


def configure(parser: ArgumentParser) -> None:
    add_output(parser)
    parser.add_argument("--smtlib", action="store_true", help="as an SMT-LIB 2 script, which is the default")


def run(args: Namespace) -> int:
    return write_answer(args, solve_one, lambda answer: answer.to_smtlib())
