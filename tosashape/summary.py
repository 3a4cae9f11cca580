"""A solution as text for people, and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from tosashape.analyses.warnings import impossible_size
from tosashape.findings import Findings, Note
from tosashape.ir.errors import shorten
from tosashape.ir.program import Value
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.shape import Shape

_MOST_REASONS = 5
_MOST_SYMBOLS = 8
_Row = tuple[str, str, str]  # a kind, a label and a shape


def summary(solution: Findings, every_value: bool = False) -> str:
    return "\n\n".join("\n".join(_function_lines(each, every_value)) for each in solution.functions)


def signature_rows(solution: Findings, each: bool = False) -> list[_Row]:
    function = solution.answer.function
    inputs = _rows(solution, "input", function.body.arguments, function.input_names, each)
    return inputs + _rows(solution, "result", function.results, function.result_names, each)


def rules_text(spec: str) -> str:
    """The specification of 0.80 was stricter than LLVM, whose rules the files of that time follow."""
    return "LLVM's rules from before TOSA 1.0" if spec == "0.80" else f"the rules of TOSA {spec}"


def free_symbols_text(solution: Findings) -> str:
    """Such as "any N, H, W", for a solution that has no condition. It is empty if no input dim is open."""
    names = [each.name for each in symbols_in(dim for shape in solution.inputs for dim in shape.dims or ())]
    more = f" and {len(names) - _MOST_SYMBOLS} more" * (len(names) > _MOST_SYMBOLS)
    parts = [f"any {', '.join(names[:_MOST_SYMBOLS])}{more}"] if names else []
    arguments = enumerate(solution.answer.function.body.arguments)
    unranked = [f"arg{at}" for at, value in arguments if value.type.kind == "tensor" and not solution[value].has_rank]
    return "; ".join(parts + [f"any shape of {shorten(', '.join(unranked))}"] * bool(unranked))


def _function_lines(solution: Findings, every_value: bool) -> list[str]:
    rows = signature_rows(solution, every_value)
    if every_value:
        arguments, shown = set(solution.answer.function.body.arguments), solution.model.module.source.shown
        values = [value for value in solution.tensors() if value not in arguments]
        rows += [("value", shorten(shown(value.name), 100), str(solution[value])) for value in values]
    width = max((len(label) for _, label, _ in rows), default=0)
    lines = [f"@{shorten(solution.name)}: {'exact' if solution.exact else 'inexact'}, by {rules_text(solution.spec)}"]
    lines += [f"  {kind:<8}{label:<{width}}  {shape}" for kind, label, shape in rows]
    lines += _accepted_lines(solution) + _reason_lines(solution, every_value)
    return lines + _resize_lines(solution, every_value)


def _rows(solution: Findings, kind: str, values: Sequence[Value], names: list[str | None], each: bool) -> list[_Row]:
    """A run of many with one shape, such as a KV cache, takes one row."""
    shapes = [shorten(str(v.type), 200) if v.type.kind == "other" else str(solution[v]) for v in values]
    prefix, rows = "arg" if kind == "input" else "", []
    for shape, group in groupby(range(len(shapes)), key=shapes.__getitem__):
        run = list(group)
        if len(run) > 3 and not each:
            labels = [f"{prefix}{run[0]} to {prefix}{run[-1]}"]
        else:
            labels = [f"{prefix}{at}" + (f" ({shorten(name)})" if (name := names[at]) else "") for at in run]
        rows += [(kind, label, shape) for label in labels]
    return rows


def _accepted_lines(solution: Findings) -> list[str]:
    if conditions := solution.conditions:
        is_broken = impossible_size(solution.answer) is not None
        verb = "accepts" if solution.exact and not is_broken else "needs"
        lines = [f"  {'and' if index else verb:<8}{condition}" for index, condition in enumerate(conditions)]
        return ["  accepts no real input: this is a broken export", *lines] if is_broken else lines
    return [f"  accepts {free}"] if solution.exact and (free := free_symbols_text(solution)) else []


def _reason_lines(solution: Findings, each: bool) -> list[str]:
    module = solution.model.module
    gaps, locate, shown = solution.answer.gaps, module.locate, module.source.shown
    if each:
        return [f"  inexact {reason}" for reason in solution.reasons]
    counts = Counter(gap.reason for gap in gaps)
    firsts = {gap.reason: gap.site for gap in reversed(gaps)}
    lines = [
        f"  inexact {locate(firsts[reason])}: {shown(reason)}" + (f" ({count} places)" if count > 1 else "")
        for reason, count in list(counts.items())[:_MOST_REASONS]
    ]
    if len(counts) > _MOST_REASONS:
        lines.append(f"  inexact for {len(counts) - _MOST_REASONS} more reasons: see --all")
    return lines


def _resize_lines(solution: Findings, each: bool) -> list[str]:
    counts = Counter(pin.axes for pin in solution.pins)
    firsts = {pin.axes: pin for pin in reversed(solution.pins)}
    pins = [f"{firsts[axes]}" + f" (and {count - 1} more: see --all)" * (count > 1) for axes, count in counts.items()]
    lines = [f"  pinned  {pin}" for pin in (solution.pins if each else pins)]
    lines += [f"  open    {asked}" for asked in solution.questions if asked.as_pin() not in solution.pins]
    return lines + [f"  reading {reading}" for reading in solution.readings if each or reading.is_notable]


def statistics_text(solution: Findings) -> str:
    counts = solution.statistics._asdict()
    parts = [f"{stage} {seconds * 1000:.1f} ms" for stage, seconds in counts.pop("seconds").items()]
    parts = [f"{name.replace('_', ' ')} {count}" for name, count in counts.items()] + parts
    return f"@{shorten(solution.name)}: {', '.join(parts)}"


def shape_json(shape: Shape) -> list[int | str] | None:
    return None if shape.dims is None else [dim if isinstance(dim, int) else str(dim) for dim in shape.dims]


def _notes_json(notes: list[Note]) -> list[dict[str, object]]:
    return [{"line": at.line, "column": at.column, "text": text} for at, text in notes]


def function_json(solution: Findings) -> dict[str, object]:
    source, place = solution.model.module.source, solution.model.module.place
    as_json = cache(shape_json)  # a long expression is slow to print, and repeats
    values = [
        {"name": source.shown(value.name), "line": source.line(place(value)), "shape": as_json(solution[value])}
        for value in solution.tensors()
    ]
    return {
        "name": solution.name,
        "exact": solution.exact,
        "spec": solution.spec,
        "input_names": solution.input_names,
        "inputs": list(map(shape_json, solution.inputs)),
        "results": list(map(shape_json, solution.results)),
        "conditions": list(map(str, solution.conditions)),
        "reasons": _notes_json(solution.reasons),
        "warnings": _notes_json(solution.warnings),
        "values": values,
        "readings": [reading.to_json() for reading in solution.readings],
        "pins": [pin.to_json() for pin in solution.pins],
        "questions": [question.to_json() for question in solution.questions],
    }
