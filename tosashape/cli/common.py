"""What commands share: their arguments, reading and solving the model, and `--strict`."""

from __future__ import annotations

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import suppress

from tosashape.cli import progress
from tosashape.cli.cutting import add_cut, cut_as_asked
from tosashape.findings import Note
from tosashape.ir.errors import Error, UsageError, shorten
from tosashape.model import Model, load, read
from tosashape.saving import refuse_to_replace
from tosashape.solution import Solution
from tosashape.solver.problem import DEFAULT_BUDGET
from tosashape.solving import INTERPOLATIONS, PADDINGS, solve

OK, CONFLICT, USAGE, UNDECIDED = range(4)


def read_tolerance(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) < math.inf:
            return number
    raise ArgumentTypeError(f"give a number of at least 0, such as 0.01 or 1%, not '{shorten(text)}'")


def add_model_and_facts(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the model's file, or - for standard input")
    parser.add_argument("--mlir-opt", metavar="PATH", help="the tool for MLIR bytecode; default: one on PATH")
    add_cut(parser)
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
    add = parser.add_argument_group("solving").add_argument
    options = [  # each is the keyword of `solve` that has its name
        add("--function", metavar="NAME", help="default: main, or else every public function"),
        add("--resize", action="store_true", help="rewrite the model for the sizes that -i gives"),
        add("--choose", action="append", default=[], metavar="ID=OPTION", help="answer a question of --resize"),
        add("--check", metavar="DATA.npz", help="under --resize, find the answers that give the outputs in this file"),
        add("--tolerance", type=read_tolerance, help="for --check, the error allowed, as for tosashape run"),
        add("--interpolation", choices=INTERPOLATIONS, help="the same as --choose resize=..."),
        add("--forget", action="store_true", help="ignore declared types, but for inputs and constants"),
        add("--rules", action="append", default=[], metavar="FILE.py", help="run this file, and use its shape rules"),
        add("--spec", metavar="VERSION", help="apply the rules of TOSA 0.80, 1.0 or 1.1; default: the file's"),
        add("--level", metavar="LEVEL", help="also require the limits of level 8k or none"),
        add("--padding", choices=PADDINGS, help="how the source framework pads, so that strided ops take any size"),
        add("--floor-division", action="store_true", help="--padding as-written, where padding is equal at both ends"),
        add("--equalize-ranks", action="store_true", help="let operands of different ranks broadcast"),
        add("--engine", choices=["propagate", "z3"], default="propagate", help="z3 skips propagation"),
        add("--budget", type=int, default=DEFAULT_BUDGET, help="Z3's units of work for each question"),
        add(
            "--strict",
            action="store_true",
            help="exit with 1 on an inexact answer or a warning, and ask about coincidences",
        ),
    ]
    parser.set_defaults(keywords=[option.dest for option in options])


def load_model(path: str, mlir_opt: str | None = None) -> Model:
    progress.begin("reading")
    model = read(sys.stdin.buffer, "<stdin>", mlir_opt) if path == "-" else load(path, mlir_opt=mlir_opt)
    progress.begin("solving")
    return model


def solve_model(args: Namespace) -> Solution:
    if "" in args.input + args.result + args.shape + args.value + args.set:
        raise UsageError("a fact is empty: write it as arg0:1x224x224x3, or as N=2 for --set")
    if args.check == "":
        raise UsageError("the name after --check is empty: give the data's file, as in --check data.npz")
    for path in args.rules if getattr(args, "output", "-") != "-" else ():
        refuse_to_replace(args.output, path, "the rules")
    if args.check and getattr(args, "output", "-") != "-":
        refuse_to_replace(args.output, args.check, "the data")
    return solve(
        cut_as_asked(load_model(args.model, args.mlir_opt), args),
        ",".join(args.input),
        results=",".join(args.result),
        shapes=",".join(args.shape),
        values=",".join(args.value),
        assume=args.assume,
        set=",".join(args.set),
        progress=progress.begin,
        **{name: getattr(args, name) for name in args.keywords},
    )


def solve_one(args: Namespace) -> Solution:
    solution = solve_model(args)
    if len(solution.functions) > 1:
        names = shorten(", ".join(each.name for each in solution.functions), 200)
        raise UsageError(f"this is about one function: choose among {names} with --function")
    return solution


class Objected(Error):
    """The command did its work, and `--strict` does not accept it."""


def inexactness(solution: Solution) -> list[Note]:
    """The first reason, for each function that has one."""
    notes = []
    for each in solution.functions:
        if reasons := each.reasons:
            more = f" (and {len(reasons) - 1} more: see tosashape show)" if len(reasons) > 1 else ""
            notes.append(Note(reasons[0].location, f"the answer is inexact: {reasons[0].message}{more}"))
    return notes


def enforce(args: Namespace, solution: Solution, others: Sequence[Note] = ()) -> None:
    """Under `--strict`, fail on an inexact answer, on a warning, or on what else the command has against it."""
    refuse([*inexactness(solution), *solution.warnings, *others] if args.strict else [])


def refuse(objections: Sequence[Note]) -> None:
    if objections:
        raise Objected(f"{objections[0].message} [--strict]", objections[0].location)
