"""The commands that print an answer about a model."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from tosashape.cli.common import CONFLICT, OK, UNDECIDED, add_model_and_facts, enforce, solve_model, solve_one
from tosashape.cli.diagnostics import print_json, report_warnings
from tosashape.conflict import json_document
from tosashape.findings import Note
from tosashape.ir.errors import shorten
from tosashape.solution import Solution
from tosashape.summary import function_json, statistics_text, summary

_WIDEST_COLUMN = 60
_STATUS = {"proved": OK, "refuted": CONFLICT, "undecided": UNDECIDED}


def configure(parser: ArgumentParser, command: str) -> None:
    add_model_and_facts(parser)
    add = parser.add_argument
    add("--json", action="store_true", help="print one JSON object, also on a conflict")
    match command:
        case "show":
            add("--all", action="store_true", help="add the shape of each value")
            add("--statistics", action="store_true", help="add the solver's counts and times, on stderr")
        case "why":
            add("dim", metavar="DIM", help="a value's dim, such as '%%42[1]', or a symbol, such as H")
        case "prove":
            add("claim", metavar="CONDITION", help="about symbols and dims: 'H >= 8', '%%42[1] == H // 2'")
        case "bounds":
            add("expressions", metavar="EXPR", nargs="+", help="of symbols and dims: H, 'H*W', '%%42[1]'")
        case "sample":
            add("-n", "--count", type=int, default=10, help="how many inputs; default: 10")
            add("--seed", type=int, help="draw them at random; default: the first ones in order")
            add("--max", type=int, metavar="SIZE", help="the most that any dynamic input dim may be")
        case "cost":
            add("--all", action="store_true", help="add the MACs and the memory in use at each layer")
    runs = {"show": _show, "why": _why, "prove": _prove, "bounds": _bounds, "sample": _sample, "cost": _cost}
    parser.set_defaults(run=runs[command])


def _answer(args: Namespace, solution: Solution, answer: object, status: int = OK, omitted: Sequence[Note] = ()) -> int:
    """Print it: a dict of fields under `--json`, or else as text. Only then does `--strict` object."""
    if isinstance(answer, dict):
        print_json(json_document("undecided" if status == UNDECIDED else "ok") | answer)
    elif answer is not None:
        print(answer)
    sys.stdout.flush()
    enforce(args, solution, omitted)
    return status


def _show(args: Namespace) -> int:
    solution = solve_model(args)
    report_warnings(solution.warnings)
    if args.json:
        functions, questions = (
            list(map(function_json, solution.functions)),
            [each.to_json() for each in solution.questions],
        )
        print_json(json_document("ok", functions=functions, conflicts=[], questions=questions))
    else:
        print(summary(solution, args.all))
    for each in solution.functions if args.statistics else ():
        print(statistics_text(each), file=sys.stderr)
    return _answer(args, solution, None)


def _why(args: Namespace) -> int:
    solution = solve_model(args)
    why = solution.why(args.dim)
    return _answer(args, solution, why.to_json() if args.json else why)


def _prove(args: Namespace) -> int:
    solution = solve_one(args)
    proof = solution.prove(args.claim)
    fields = {"exact": solution.exact, **proof.to_json()}
    return _answer(args, solution, fields if args.json else proof, _STATUS[proof.verdict])


def _bounds(args: Namespace) -> int:
    solution = solve_one(args)
    found = [solution.bounds(expression) for expression in args.expressions]
    decided = all(end.status != "undecided" for each in found for end in (each.least, each.greatest))
    fields = {"exact": solution.exact, "bounds": [each.to_json() for each in found]}
    return _answer(args, solution, fields if args.json else "\n".join(map(str, found)), OK if decided else UNDECIDED)


def _sample(args: Namespace) -> int:
    from tosashape.solver.search.questions import sample

    solution = solve_one(args)
    if not solution.exact:
        print(f"{solution.reasons[0]}\nnote: so the shapes are inexact, and these may not be valid", file=sys.stderr)
    samples, count = [], 0
    for each in sample(solution.answer, args.count, args.seed, args.max):
        count += 1
        if args.json:
            samples.append(each.to_json())
        else:
            print(*each.flags, flush=True)
    if count < args.count:
        print(f"note: there is no {'other ' if count else ''}valid input within the bounds", file=sys.stderr)
    fields = {"exact": solution.exact, "samples": samples} if args.json else None
    return _answer(args, solution, fields, OK if count or not args.count else CONFLICT)


def _cost(args: Namespace) -> int:
    solution = solve_one(args)
    cost = solution.cost
    if args.json:
        return _answer(args, solution, {"exact": solution.exact, **cost.to_json(args.all)}, OK, cost.omitted)
    table = ["", *_layer_table(solution), ""] if args.all else []
    return _answer(args, solution, "\n".join([summary(solution), *table, str(cost)]), OK, cost.omitted)


def _layer_table(solution: Solution) -> Iterator[str]:
    rows = [("layer", "macs", "alive_bytes")]
    rows += [(shorten(str(layer), 200), str(layer.macs), str(layer.alive_bytes)) for layer in solution.cost.layers]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows)]
    return (f"{name:<{widths[0]}}  {macs:>{widths[1]}}  {alive:>{widths[2]}}" for name, macs, alive in rows)
