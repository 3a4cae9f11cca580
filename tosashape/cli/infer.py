"""`tosashape infer`."""

from __future__ import annotations

import sys
import warnings
from argparse import ArgumentParser, Namespace

from tosashape.cli import progress
from tosashape.cli.common import CONFLICT, OK, add_model_and_facts, inexactness, refuse, solve_model
from tosashape.cli.diagnostics import diagnose, report, report_warnings
from tosashape.findings import Note
from tosashape.ir.errors import Location, UsageError
from tosashape.model import Model
from tosashape.rewrites.building.missing import MissingFacts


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
        ("--narrow", "write f32 and i32 for f64 and i64, also in the signature"),
        ("--generic", "write TOSA ops in generic form, which every toolchain reads"),
    ):
        output.add_argument(flag, action="store_true", help=text)
    output.add_argument("--tosa-translate", metavar="PATH", help="the tool that converts to and from .tosa")
    parser.set_defaults(run=_run)


def _run(args: Namespace) -> int:
    # Without facts, other commands take `--resize` to free every dim. No model is made dynamic unasked.
    facts = [args.input, args.result, args.shape, args.assume, args.set, args.check is not None]
    if args.resize and not any(facts) and not args.model.endswith(".json"):
        if args.choose or args.interpolation:
            raise UsageError("an answer needs a size: give one, as in -i arg0:1x224x224x3, or give --check")
        args.resize = False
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
                generic=args.generic,
                narrow=args.narrow,
            )
    except MissingFacts as error:
        report(error)
        return CONFLICT
    repaired = [module.locate(op) for change in model.changes for module, op in change.ops]
    remaining = [warning for warning in solution.warnings if warning.location not in repaired]
    report_warnings(remaining)
    others = inexactness(solution)
    others += [Note(pin.location, pin.message) for pin in {pin.axes: pin for pin in reversed(solution.pins)}.values()]
    others += [Note(Location("tosashape"), str(each.message)) for each in caught]
    if args.spec is not None and solution.spec != "0.80":
        others += _ops_outside(model, solution.spec, "<stdout>" if args.output == "-" else args.output)
    for location, message in others:
        diagnose(f"{location}: warning: {message}")
    refuse(others + remaining if args.strict else [])
    _write(model, args)
    for reading in [*solution.readings, *model.changes]:
        if reading.is_notable:
            diagnose(f"{solution.model.source.name}: note: {reading}")
    return OK


def _write(model: Model, args: Namespace) -> None:
    progress.begin("writing")
    suffix = ".mlir" if args.generic else model.suffix
    if args.output != "-":
        model.save(args.output, mlir_opt=args.mlir_opt, tosa_translate=args.tosa_translate)
    elif suffix != ".mlir" and sys.stdout.isatty():
        raise UsageError(f"the model is binary, so it is not written to a terminal: add -o OUT{suffix}")
    else:
        sys.stdout.buffer.writelines(model.chunks_as(suffix, args.mlir_opt, args.tosa_translate))


def _ops_outside(written: Model, spec: str, path: str) -> list[Note]:
    from tosashape.rewrites import ops_outside

    if path.lower().endswith(".tosa") and written.suffix != ".tosa":
        from tosashape.ir.formats.text.graph_form import graph_form

        # Some ops become TOSA on the way, and the output has no lines to point at.
        return [Note(*each) for each in ops_outside(Model(graph_form(Model(written.placed).module)), spec)]
    return [Note(location._replace(file=path), objection) for location, objection in ops_outside(written, spec)]
