"""`tosashape cost`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from tosashape.analyses.cost.figures import Layer
from tosashape.cli.asking import add_question, answer, solve_one
from tosashape.cli.common import OK
from tosashape.ir.errors import shorten
from tosashape.solution import Solution
from tosashape.summary import summary

_WIDEST_COLUMN = 60


def configure(parser: ArgumentParser) -> None:
    add_question(parser)
    parser.add_argument("--all", action="store_true", help="add the MACs and the memory in use at each layer")


def run(args: Namespace) -> int:
    solution = solve_one(args)
    args.objections += solution.cost.omitted
    fields = solution.cost.to_json(layers=args.all) if args.json else {}
    answer(args, solution, _lines(solution, args.all), fields)
    return OK


def _lines(solution: Solution, every_layer: bool) -> Iterator[str]:
    cost = solution.cost
    yield summary(solution)
    yield from _table(cost.layers) if every_layer else ()
    yield str(cost)


def _table(layers: list[Layer]) -> Iterator[str]:
    rows = [("layer", "macs", "alive_bytes")]
    rows += [(shorten(str(layer), 200), str(layer.macs), str(layer.alive_bytes)) for layer in layers]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows)]
    yield ""
    yield from (f"{name:<{widths[0]}}  {macs:>{widths[1]}}  {alive:>{widths[2]}}" for name, macs, alive in rows)
    yield ""
