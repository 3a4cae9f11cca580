"""Lowers each op that TFLite's converter left, once its types show its sizes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.dialect import operator_name
from tosashape.ir.patch import Patch
from tosashape.ir.program import Module, Operation, Value
from tosashape.readings import Reading
from tosashape.rewrites.building.coverage import covered
from tosashape.rewrites.building.new_ops import NewOps, new_ops
from tosashape.rewrites.building.sites import NotKnown, sites
from tosashape.rewrites.tflite import images, lists, lstm, shapes, sparse, windows
from tosashape.rewrites.tflite.lowering import CannotLower, Lowering
from tosashape.rules import BUILTIN_RULES, fallback_rule, mediapipe, tflite
from tosashape.solver.problem import Options
from tosashape.solver.result import Result

_LOWERINGS: dict[str, Callable[[Lowering], Value]] = {
    name: lowering
    for rule, lowering in (
        (tflite.shape, shapes.shape),
        (tflite.conv_2d, windows.conv_2d),
        (tflite.depthwise_conv_2d, windows.depthwise_conv_2d),
        (tflite.transpose_conv, windows.transpose_conv),
        (mediapipe.transpose_conv_with_bias, windows.transpose_conv_with_bias),
        (tflite.pool_2d, windows.pool_2d),
        (tflite.resize, images.resize),
        (tflite.sparse_constant, sparse.sparse_constant),
        (tflite.densify, sparse.densify),
        (tflite.lstm, lstm.lstm),
    )
    for name in rule.names
} | {"tosa.concat": lists.store}
_FRESH_STATE = "each call of a lowered LSTM starts afresh, as TFLite does after reset_all_variables()"


def rewrite(result: Result, patch: Patch) -> list[Reading]:
    lowered = []
    with new_ops(patch, result.function, result.options.spec.version) as new:
        for site in sites(result):
            if site.runs and _is_ours(patch.module, site.op, result.options):
                try:
                    _lower(new.at(site.op, site.block), site.op)
                    lowered.append(site.op)
                except (CannotLower, BadAttribute, NotKnown):
                    if site.op.name in tflite.lstm.names:
                        lstm.fit_states(new, site.op)
    counts = ", ".join(f"{count} {name}" for name, count in Counter(map(_label, lowered)).items())
    notes = {f"lowered {counts} to TOSA": lowered, _FRESH_STATE: [op for op in lowered if op.name in tflite.lstm.names]}
    return [Reading("lowering", text, [(patch.module, op) for op in ops]) for text, ops in notes.items() if ops]


def _label(op: Operation) -> str:
    return "concat of tfl.slice" if op.name == "tosa.concat" else operator_name(op.form)


def obstacles(refined: Module, answers: Sequence[Result], fold: bool) -> Iterator[tuple[Operation, str]]:
    """Each `tfl` op that keeps a refined model from being static TOSA whatever the sizes, with the reason."""
    options, solved = answers[0].options, {each.function for each in covered(answers, "called")}
    for old, function in zip(answers[0].module.functions, refined.functions):
        trial = NewOps(Patch(refined), function, options.spec.version)
        for op in function.body.walk():
            if op.name.startswith("tfl.") and options.rule_for(op.form) is None:
                if not all(value.type.is_static for value in op.results if value.type.kind == "tensor"):
                    yield op, "there is no rule for it"
            elif _is_ours(refined, op, options) and old not in solved:
                yield op, "its function was not solved"
            elif _is_ours(refined, op, options) and (reason := _obstacle(trial.at(op), op, fold)):
                yield op, reason


def _obstacle(trial: NewOps, op: Operation, fold: bool) -> str | None:
    try:
        _lower(trial, op)
    except NotKnown:
        return None
    except (CannotLower, BadAttribute) as reason:
        return str(reason)
    return "its region cannot run" if fold else "nothing is lowered under --no-fold, or for supposed contents"


def _is_ours(module: Module, op: Operation, options: Options) -> bool:
    if op.name == "tosa.concat":
        return "tfl.slice" not in options.rules and lists.store_at(module, op) is not None
    if (name := operator_name(op.form)) not in _LOWERINGS:
        return False
    # An op stays if the user has a rule for it. The copies of ours that `--forget` makes are not the user's.
    used, ours = options.rule_for(op.form), BUILTIN_RULES.get(name) or fallback_rule(op.form)
    return bool(used and ours and used.function is ours.function)


def _lower(new: NewOps, op: Operation) -> None:
    """It raises before it has changed anything."""
    if op.form.guessed:
        raise CannotLower("it is in a custom form: print the model with --mlir-print-op-generic")
    if new.version == "0.80":
        raise CannotLower("the file is older than TOSA 1.0")
    value = _LOWERINGS[operator_name(op.form)](Lowering(new, op))
    # The op itself takes the last step, and so keeps its name and its location.
    last, patch = value.owner, new.patch
    assert isinstance(last, Operation)
    patch.replace(op, last.name, patch.operands(last), patch.rewritten[last].attributes)
    new.released.add(value)
