"""`tosashape opt`: the flags of `mlir-opt`, for the scripts and lit tests that were written for it."""

from __future__ import annotations

import re
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from tosashape.cli.common import CONFLICT, OK, USAGE, load_model
from tosashape.cli.cutting import add_cut, cut_as_asked
from tosashape.cli.diagnostics import diagnose, report
from tosashape.cli.expectations import Expectation, read_expectations
from tosashape.cli.passes import Passes, PassFailure
from tosashape.conflict import ShapeConflict
from tosashape.ir.errors import Location, ReadError, UsageError, shorten
from tosashape.ir.formats.detection import suffix_in
from tosashape.ir.formats.output import write_whole
from tosashape.ir.syntax import VERBATIM
from tosashape.model import Model, parse

_OVERRIDE, _INFER, _BROADCAST = "tosa-experimental-input-shape", "tosa-infer-shapes", "tosa-make-broadcastable"
# Each pass with its options, and what it does.
_PASSES = {
    _OVERRIDE: (["args"], "give arguments static shapes: ='args=arg0:2x16,arg2:64x9'"),
    _INFER: (["convert-function-boundaries", "fold-shape-expressions"], "refine types; its options follow an ="),
    _BROADCAST: ([], "reshape the operands of broadcasting ops to one rank"),
}
_MARKER = "// -----"
_TRUTH = {"": True, "1": True, "true": True, "0": False, "false": False}
_DEFAULT_VALUES = {"split-input-file": _MARKER, "verify-diagnostics": "all"}
_SWITCHES = {
    "emit-bytecode": "write MLIR bytecode",
    "allow-unregistered-dialect": "accepted; any dialect is allowed",
    "mlir-disable-threading": "accepted; there is one thread",
    "verify-each": "accepted; MLIR's verifier is not run",
}
# A pass's options in their braces. A list among them may have braces of its own.
_OPTIONS = r"\{(?:[^{}]|\{[^{}]*\})*\}"
# One option and its value, which goes on past a blank inside quotes or braces, or after a comma.
_OPTION = r"""([^\s=]++|=)=?(\{[^{}]*+\}|"[^"]*+"|'[^']*+'|(?>,\s*+(?![\w-]++=)|\S)*+)"""


def respell(words: Iterable[str]) -> Iterator[str]:
    """LLVM takes one dash or two, and a flag's optional value only after an =."""
    for word in words:
        name, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-") or not name:
            yield word
        elif name in _PASSES:
            yield f"--pass-pipeline={name}{{{value}}}"
        elif name in _DEFAULT_VALUES:
            yield f"--{name}={value or _DEFAULT_VALUES[name]}"
        elif name in _SWITCHES and value.lower() in _TRUTH:
            yield from [f"--{name}"] * _TRUTH[value.lower()]
        else:
            yield f"{'-' if len(name) == 1 else '--'}{name}{equals}{value}"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", default="-", metavar="MODEL", help="default: standard input")
    parser.add_argument("-o", dest="output", metavar="OUT", default="-", help="default: standard output")
    add_cut(parser)
    passes = parser.add_argument_group("passes, which run in the order given")
    for name, (_, text) in _PASSES.items():
        passes.add_argument(f"--{name}", action="store_true", default=SUPPRESS, help=text)
    passes.add_argument(
        "-p", "--pass-pipeline", action="append", default=[], metavar="TEXT", help="the same, as a pipeline"
    )
    parser.add_argument(
        "--split-input-file", nargs="?", metavar="MARKER", help=f"treat each part between '{_MARKER}' apart"
    )
    parser.add_argument(
        "--verify-diagnostics",
        nargs="?",
        choices=["all", "only-expected"],
        help="check errors against expected-error comments",
    )
    for name, text in _SWITCHES.items():
        parser.add_argument(f"--{name}", action="store_true", help=text)
    parser.set_defaults(run=_run)


def _steps(pipeline: str) -> Iterator[Callable[[Passes], None]]:
    """Every pass runs on every function, so the anchors say nothing."""
    bare = re.sub(
        rf"({_OPTIONS})|(?:builtin\.module|func\.func|any)\s*\(|[),]", lambda match: match[1] or " ", pipeline
    )
    for name, braced in re.findall(rf"([^\s{{]+|\{{)(?:\s*({_OPTIONS}))?", bare):
        text = braced[1:-1]
        if name not in _PASSES:
            raise UsageError(f"there is no pass '{shorten(name)}', only {', '.join(_PASSES)}")
        options = [(key, value.strip("\"'{}")) for key, value in re.findall(_OPTION, text)]
        known = _PASSES[name][0]
        for key, value in options:
            if key not in known or (name == _INFER and value.lower() not in _TRUTH):
                raise UsageError(
                    f"cannot read '{shorten(text)}': the options of {name} are: {', '.join(known) or 'none'}"
                )
        if name == _OVERRIDE:
            shapes = [shape.strip() for _, value in options for shape in value.split(",") if shape.strip()]
            yield partial(Passes.override_inputs, args=",".join(shapes))
        elif name == _INFER:
            convert, fold = (_TRUTH[dict(options).get(key, "false").lower()] for key in known)
            yield partial(Passes.infer_shapes, convert_boundaries=convert, fold=fold, unequal_ranks=_BROADCAST in bare)
        else:
            yield Passes.make_broadcastable


def _parts(args: Namespace) -> Iterator[tuple[Callable[[], Model], list[Expectation]]]:
    """A way to read each part of the input, and what it expects."""
    name, line = "<stdin>" if args.model == "-" else args.model, 1
    if not (args.split_input_file or args.verify_diagnostics):
        yield partial(load_model, args.model), []
        return
    with sys.stdin.buffer if args.model == "-" else open(args.model, "rb") as file:
        text = file.read().decode("utf-8", "surrogateescape")
    marker = args.split_input_file and re.escape(args.split_input_file) + r"(?=[ \t]*+(?:[\r\n]|//|\Z))"
    for part in re.split(marker, text) if marker else [text]:
        expected = read_expectations(part, name, line) if args.verify_diagnostics else []
        yield partial(parse, "\n" * (line - 1) + part, name), expected
        line += part.count("\n")


def _require_mlir(suffix: str, path: str) -> None:
    if suffix == ".tosa":
        raise UsageError("opt reads and writes MLIR; for a .tosa file use tosashape infer", Location(path))


def _as_mlir(model: Model) -> Model:
    _require_mlir(model.suffix, model.source.name)
    return model


def _on_conflict(conflict: ShapeConflict, expected: list[Expectation], is_test: bool) -> None:
    """Upstream's pass keeps a declared type that it disagrees with, and lit tests hold programs that cannot run."""
    stale = all(each.blame == "annotation" for each in conflict.conflicts)
    if any(each.matches(conflict) for each in expected) or not (stale or is_test):
        raise conflict
    diagnose(f"{conflict.location}: warning: the function is left as it is: {conflict.message}")


def _without_comments(model: Model) -> Model:
    """As `mlir-opt` drops them. Kept, a test's own CHECK lines would match themselves."""
    text = re.sub(rf"(?m)({VERBATIM})|^[ \t]*+//[^\n]*+\n?|//[^\r\n]*+", r"\1", model.source.text).strip("\r\n")
    return Model(model.source.with_text(text + "\n" if text else ""))


def _run(args: Namespace) -> int:
    _require_mlir(suffix_in(args.output), args.output)
    steps = list(_steps(",".join(args.pass_pipeline)))
    status, models = OK, list[Model | None]()
    for read_part, expected in _parts(args):
        try:
            on_conflict = partial(_on_conflict, expected=expected, is_test=bool(args.verify_diagnostics))
            passes = Passes(cut_as_asked(_as_mlir(read_part()), args), on_conflict)
            for step in steps:
                step(passes)
            models.append(_without_comments(passes.model))
        except (PassFailure, ShapeConflict, ReadError) as error:
            models.append(None)
            if met := next((each for each in expected if each.matches(error)), None):
                expected.remove(met)
            else:
                report(error)
                if args.verify_diagnostics != "only-expected":
                    status = max(status, USAGE if isinstance(error, ReadError) else CONFLICT)
        for each in expected:
            report(each.unmet())
            status = max(status, CONFLICT)
    if args.output == "-":
        sys.stdout.buffer.writelines(_joined(models, args.emit_bytecode))
    elif status == OK:
        write_whole(args.output, _joined(models, args.emit_bytecode), origin=args.model)
    return status


def _joined(models: Iterable[Model | None], emit_bytecode: bool) -> Iterator[bytes]:
    """As `mlir-opt` does, print text even for bytecode."""
    for index, model in enumerate(models):
        if index:
            yield f"\n{_MARKER}\n".encode()  # mlir-opt cannot split at a marker that starts a part
        if model:
            yield from model.chunks_as(".mlirbc" if emit_bytecode else ".mlir", None, None)
