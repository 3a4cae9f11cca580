"""`tosashape report`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.cli.asking import add_output, write_answer
from tosashape.cli.common import solve_model
from tosashape.report import report


def configure(parser: ArgumentParser) -> None:
    add_output(parser)


def run(args: Namespace) -> int:
    return write_answer(args, solve_model, report)
