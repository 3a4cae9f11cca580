"""The arguments and the output that commands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.cli.files import add_model, load_model
from tosashape.cli.strict import inexactness
from tosashape.ir.errors import UsageError
from tosashape.model import Model
from tosashape.saving import refuse_to_replace
from tosashape.solution import Solution
from tosashape.solver.problem import DEFAULT_BUDGET
from tosashape.solving import INTERPOLATIONS, PADDINGS, solve

OK, CONFLICT, USAGE, UNDECIDED = range(4)


def add_model_and_facts(parser: ArgumentParser) -> None:
    add_model(parser)
    facts = parser.add_argument_group("facts, each repeatable")
    for flags, metavar, text in (
        (["-i", "--input"], "NAME:SHAPE", "an input's shape: arg0:1x224x224x3, 'arg0:?xHxWx3' or 'x:[b, 3, 32*k, W]'"),
        (["--result"], "N:SHAPE", "a result's shape, solved backwards: 0:1x2x96x96"),
        (["--shape"], "VALUE:SHAPE", "the shape of any value: %%5:1x8x8x3"),
        (["--value"], "VALUE:LIST", "the contents of an integer tensor or a shape: '%%arg1:[2, 3]'"),
        (["--assume"], "CONDITION", "a condition on symbols or dims: 'H == W', '%%42[1] <= 64'"),
        (["--set"], "NAME=VALUE", "a symbol's value, by the name that show prints"),
    ):
        facts.add_argument(*flags, action="append", default=[], metavar=metavar, help=text)
    options = parser.add_argument_group("solving")
    options.add_argument("--function", metavar="NAME", help="default: main, or else every public function")
    options.add_argument("--resize", action="store_true", help="rewrite the model for the sizes that -i gives")
    options.add_argument(
        "--interpolation", choices=INTERPOLATIONS, help="under --resize, what the source gave each tosa.resize"
    )
    options.add_argument("--forget", action="store_true", help="ignore declared types, but for inputs and constants")
    options.add_argument(
        "--rules", action="append", default=[], metavar="FILE.py", help="run this file, and use the shape rules in it"
    )
    options.add_argument(
        "--spec", metavar="VERSION", help="apply the rules of TOSA 0.80, 1.0 or 1.1; default: the file's"
    )
    options.add_argument("--level", metavar="LEVEL", help="also require the limits of level 8k or none")
    options.add_argument(
        "--padding", choices=PADDINGS, help="how the source framework pads, so that strided ops take any size"
    )
    options.add_argument(
        "--floor-division", action="store_true", help="--padding as-written, where padding is equal at both ends"
    )
    options.add_argument("--equalize-ranks", action="store_true", help="let operands of different ranks broadcast")
    options.add_argument("--engine", choices=["propagate", "z3"], default="propagate", help="z3 skips propagation")
    options.add_argument("--budget", type=int, default=DEFAULT_BUDGET, help="Z3's units of work for each question")
    options.add_argument("--strict", action="store_true", help="exit with 1 on an inexact answer or a warning")


def solve_model(args: Namespace, model: Model | None = None) -> Solution:
    if "" in args.input + args.result + args.shape + args.value + args.set:
        raise UsageError("a fact is empty: write it as arg0:1x224x224x3, or as N=2 for --set")
    for path in args.rules if getattr(args, "output", "-") != "-" else ():
        refuse_to_replace(args.output, path, "the rules")
    model = model or load_model(args)
    solution = solve(
        model,
        ",".join(args.input),
        results=",".join(args.result),
        shapes=",".join(args.shape),
        values=",".join(args.value),
        assume=args.assume,
        set=",".join(args.set),
        function=args.function,
        resize=args.resize,
        interpolation=args.interpolation,
        forget=args.forget,
        rules=args.rules,
        spec=args.spec,
        level=args.level,
        padding=args.padding,
        floor_division=args.floor_division,
        equalize_ranks=args.equalize_ranks,
        engine=args.engine,
        budget=args.budget,
    )
    args.objections = inexactness(solution) + solution.warnings if args.strict else []
    return solution


def print_json(data: object) -> None:
    import json

    print(json.dumps(data))
