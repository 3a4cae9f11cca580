"""`tosashape run`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from tosashape.cli import progress
from tosashape.cli.common import CONFLICT, OK, load_model, read_tolerance
from tosashape.cli.cutting import add_cut, cut_as_asked
from tosashape.cli.diagnostics import diagnose, report_warnings
from tosashape.conflict import ShapeConflict
from tosashape.evaluation.comparison import compare
from tosashape.evaluation.data import Case, cases_of, npz_chunks
from tosashape.evaluation.elements import Array
from tosashape.evaluation.outputs import outputs_of
from tosashape.evaluation.ports import function_to_run, port_labels, result_types
from tosashape.evaluation.running import runnable
from tosashape.ir.errors import Error, Location, UsageError, shorten
from tosashape.ir.formats.detection import SUFFIXES, UNWRITTEN_SUFFIXES, suffix_in
from tosashape.ir.formats.output import write_whole
from tosashape.ir.program import Function, Operation, Value
from tosashape.saving import refuse_to_replace
from tosashape.solution import Solution
from tosashape.solver.problem import format_shape
from tosashape.solving import PADDINGS

_LARGE_BLOCK = 30 << 20  # bytes; glibc takes no notice of one above 32 MiB


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="the model's file, or - for standard input")
    add("data", metavar="DATA", help="an .npz of in0, in1, ... and, to compare, out0, ...; or one .npy")
    add("-o", "--output", metavar="OUT.npz", help="save the outputs, as out0, out1, ...")
    add("--all", action="store_true", help="also save every tensor, by its name")
    add("--tolerance", type=read_tolerance, help="a share of each output's scale; for integers, 1 or more counts steps")
    add("--mlir-opt", metavar="PATH", help="the tool for MLIR bytecode; default: one on PATH")
    add_cut(parser)
    add = parser.add_argument_group("solving, as for infer").add_argument
    options = [  # each is the keyword of `solve` that has its name
        add("--function", metavar="NAME", help="default: main, or else the one public function"),
        add("--spec", metavar="VERSION", help="apply the rules of TOSA 1.0 or 1.1; default: the file's"),
        add("--padding", choices=PADDINGS, help="how the source framework pads, so that strided ops take any size"),
        add("--equalize-ranks", action="store_true", help="let operands of different ranks broadcast"),
        add("--forget", action="store_true", help="ignore declared types, but for inputs and constants"),
    ]
    parser.set_defaults(run=_run, keywords=[option.dest for option in options])


def _run(args: Namespace) -> int:
    _check_output(args)
    _keep_freed_memory()
    model = cut_as_asked(load_model(args.model, args.mlir_opt), args)
    function = function_to_run(model.module, args.function)
    cases = cases_of(args.data, model.module, function)
    saved: dict[str, Array] = {}
    status, warned = OK, set()
    for case in cases:
        try:
            solution = runnable(model, case.inputs, **{name: getattr(args, name) for name in args.keywords})
        except ShapeConflict as conflict:
            _report_refusal(conflict, case)
            status = CONFLICT
            continue
        report_warnings(each for each in solution.warnings if each not in warned)
        warned.update(solution.warnings)
        watcher = _Watcher(solution, case, saved if args.all else None)
        outputs = outputs_of(solution, case.inputs, watcher, keeps_all=args.all)
        saved |= {case.key(f"out{index}"): array for index, array in enumerate(outputs) if args.output}
        status = max(status, _report(case, outputs, function, args))
    if saved:
        progress.begin("writing")
        write_whole(args.output, npz_chunks(saved))
    return status


def _keep_freed_memory() -> None:
    """Once it has freed so large a block, glibc keeps what smaller arrays free, and need not fault it in again.

    See M_MMAP_THRESHOLD in mallopt(3). The block is never touched, so it costs nothing.
    """
    bytes(_LARGE_BLOCK)


def _check_output(args: Namespace) -> None:
    if args.output is None:
        if args.all:
            raise UsageError("--all saves tensors: add -o OUT.npz")
        return
    if args.output == "-" or suffix_in(args.output) in {*SUFFIXES, *UNWRITTEN_SUFFIXES} - {".npz"}:
        raise UsageError(f"the outputs are saved as an .npz file, so name one, and not '{shorten(args.output)}'")
    refuse_to_replace(args.output, 0 if args.model == "-" else args.model, "the model")
    refuse_to_replace(args.output, args.data, "the data")


def _report_refusal(conflict: ShapeConflict, case: Case) -> None:
    """The other cases still run."""
    diagnose(str(conflict))
    if any("--resize" in line for each in conflict.conflicts for line in each.advice):
        diagnose("note: --resize is an option of tosashape infer: write the model at this size, and run that")
    if case.name:
        diagnose(f"note: this is the case '{shorten(case.name)}'")


def _report(case: Case, outputs: Sequence[Array], function: Function, args: Namespace) -> int:
    status = OK
    for index, (label, type) in enumerate(zip(port_labels(function, "result"), result_types(function))):
        name, got = shorten(case.key(label), 200), outputs[index]
        verdict: object = "nothing to compare with"
        if case.outputs:
            try:
                verdict = comparison = compare(got, case.outputs[index], type, args.tolerance, name)
            except UsageError as error:
                raise Error(error.message, Location(args.data)) from None
            status = status if comparison.matches else CONFLICT
        with progress.pause():
            print(f"{name}  {format_shape(got.shape)} {got.dtype}  {verdict}", flush=True)
    return status


class _Watcher:
    """Shows how far a run has come, and keeps each tensor of the function if asked. A loop leaves its last round's."""

    def __init__(self, solution: Solution, case: Case, saved: dict[str, Array] | None) -> None:
        self._source, self._case, self._saved = solution.model.source, case, saved
        body = solution.answer.function.body
        self._places = {op: place for place, op in enumerate(body.walk(), 1)}
        self._stage = f"running {shorten(case.name, 30)}".rstrip()
        progress.begin(self._stage)
        self._keep(body.arguments, case.inputs)

    def __call__(self, op: Operation, results: Sequence[Array]) -> None:
        if op in self._places:
            self._keep(op.results, results)
            if op.operands:  # a constant is read out of its turn
                progress.begin(f"{self._stage}, op {self._places[op]} of {len(self._places)}")

    def _keep(self, values: Sequence[Value], arrays: Sequence[Array]) -> None:
        for value, array in zip(values, arrays):
            if self._saved is not None and value.type.kind == "tensor":
                self._saved[self._case.key(self._source.shown(value.name))] = array
