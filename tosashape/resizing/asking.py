"""Open questions as users see them: with names and flags to paste, as a conflict, or as the reason for a pin."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from tosashape.ir.errors import shorten
from tosashape.ir.program import Module
from tosashape.readings import OpenOption, OpenQuestion
from tosashape.resizing.answers import shown_name
from tosashape.resizing.decision import Open
from tosashape.solver.explanation.explain import Conflict, LayerNames, Step
from tosashape.solver.problem import format_shape

_MOST_SHAPES = 3  # of one option's results
_CHECK = "or give --check with the source model's outputs at a new size"
_OTHER_DATA = "the data does not tell these apart: give --check random inputs at the size that you want"


def published(module: Module, found: Sequence[Open]) -> list[OpenQuestion]:
    """In the order of the file. The only question of its kind can be answered by that."""
    kinds, layers = Counter(each.question.kind for each in found), LayerNames(module.source)
    in_order = sorted(found, key=lambda each: module.place(each.sites[0].op))
    return [_question(module, layers, each, is_only=kinds[each.question.kind] == 1) for each in in_order]


def _question(module: Module, layers: LayerNames, found: Open, is_only: bool) -> OpenQuestion:
    question, sites, results, obstacles, axes, new, _, hidden = found
    source, op, key = module.source, sites[0].op, question.kind if is_only else question.id
    options = []
    for name, shapes in results.items():
        shown = shown_name(name, [*results, *hidden])
        known = None if shapes is None else [dims if dims is None else tuple(dims) for dims in shapes]
        text, obstacle = source.shown(question.options[name].text), source.shown(obstacles.get(name, ""))
        options.append(OpenOption(shown, text, known, f"--choose {key}={shown}", obstacle))
    size = "x".join(map(str, new)) if all(isinstance(dim, int) for dim in new) else "another size"
    text = source.shown(sites[0].text.replace("{new}", size))
    lines = sorted({line for site in sites if (line := source.line(module.place(site.op)))})
    count = 1 if sites[0].is_one_of_many else len({site.op for site in question.sites})
    place = module.locate(op), shorten(op.form.written_name), layers.of(op)
    return OpenQuestion(question.id, question.kind, text, options, *place, lines, tuple(sorted(axes)), count)


def option_notes(question: OpenQuestion) -> list[str]:
    width = max(len(option.flag) for option in question.options)
    differ = len({str(option.results) for option in question.options}) > 1
    notes = [f"{option.flag:<{width}}  {option.text}{_outcome(option, differ)}" for option in question.options]
    if question.op_count == 1:
        return notes
    alike = f"this is asked of {question.op_count} ops alike; {question.id}.2 would answer for the second alone"
    return [alike, *notes]


def _outcome(option: OpenOption, shows_shapes: bool) -> str:
    if option.obstacle:
        return f"; refused, since {option.obstacle}"
    if not (shows_shapes and option.results):
        return ""
    shapes = ["?" if dims is None else format_shape(dims) for dims in option.results]
    return f"; gives {', '.join(shapes[:_MOST_SHAPES])}{', ...' * (len(shapes) > _MOST_SHAPES)}"


def as_conflicts(function: str, questions: Sequence[OpenQuestion], was_checked: bool) -> list[Conflict]:
    conflicts = []
    for each in questions:
        step = Step(each.location, None, each.op, "resize.question", each.text, each.layer)
        advice = option_notes(each) + [_OTHER_DATA if was_checked else _CHECK] * (each is questions[-1])
        conflicts.append(Conflict(each.text, "override", each.location, function, [step], [], None, [], advice))
    return conflicts
