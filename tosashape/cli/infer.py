"""`tosashape infer`."""

from __future__ import annotations

import warnings
from argparse import ArgumentParser, Namespace

from tosashape.cli.common import CONFLICT, OK, add_model_and_facts, solve_model
from tosashape.cli.diagnostics import diagnose, report, report_warnings
from tosashape.cli.files import write_model
from tosashape.model import Model
from tosashape.rewrites.missing import MissingFacts
from tosashape.solution import Solution


def configure(parser: ArgumentParser) -> None:
    add_model_and_facts(parser)
    output = parser.add_argument_group("output")
    output.add_argument(
        "-o", "--output", metavar="OUT", default="-", help="default: standard output; it may be MODEL itself"
    )
    for flag, text in (
        ("--keep-signature", "leave the function's type, and insert casts"),
        ("--no-fold", "change types only, and leave shape operands alone"),
        ("--static", "fail if any ? would remain, and name the facts that are missing"),
        ("--reassociate", "write reshapes as tensor.collapse_shape and tensor.expand_shape"),
        ("--annotate", "write symbolic shapes and conditions as attributes"),
    ):
        output.add_argument(flag, action="store_true", help=text)


def run(args: Namespace) -> int:
    # Without facts, other commands take `--resize` to free every dim. No model is made dynamic unasked.
    args.resize &= any([args.input, args.result, args.shape, args.assume, args.set]) or args.model.endswith(".json")
    solution = solve_model(args)
    try:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            model = solution.apply(
                keep_signature=args.keep_signature,
                fold=not args.no_fold,
                equalize_ranks=args.equalize_ranks,
                reassociate=args.reassociate,
                annotate=args.annotate,
                static=args.static,
                stamp=args.spec is not None,
            )
    except MissingFacts as error:
        report(error)
        return CONFLICT
    write_model(model, args.output, args.mlir_opt)
    report_warnings(solution)
    _warn_of_gaps(solution)
    for pin in {pin.axes: pin for pin in reversed(solution.pins)}.values():
        _warn(pin.location, pin.message)
    for reading in solution.readings:
        diagnose(f"{solution.model.source.name}: note: {reading}")
    for each in caught:
        _warn("tosashape", str(each.message))
    if args.spec is not None and solution.spec != "0.80":
        _warn_of_ops(model, solution.spec, "<stdout>" if args.output == "-" else args.output)
    return OK


def _warn(where: object, message: str) -> None:
    diagnose(f"{where}: warning: {message}")


def _warn_of_gaps(solution: Solution) -> None:
    for each in solution.functions:
        if gaps := each.answer.gaps:
            more = f" (and {len(gaps) - 1} more: see tosashape show)" if len(gaps) > 1 else ""
            _warn(solution.model.module.locate(gaps[0].site), f"the answer is inexact: {gaps[0].reason}{more}")


def _warn_of_ops(written: Model, spec: str, path: str) -> None:
    from tosashape.rewrites import ops_outside

    for location, objection in ops_outside(written, spec):
        _warn(location._replace(file=path), objection)
