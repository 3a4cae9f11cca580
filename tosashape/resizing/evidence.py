"""What a file of data says of a model: the size that is wanted, and the answers that give its outputs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from tosashape.conflict import ShapeConflict
from tosashape.evaluation.data import Case, Data, cases_of
from tosashape.facts import GivenReader
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.program import Function, Module
from tosashape.readings import Reading
from tosashape.resizing.answers import Answers
from tosashape.resizing.checking import Check, Progress
from tosashape.resizing.decision import Decision
from tosashape.resizing.driver import Resizer
from tosashape.resizing.inquiry import Inquiry
from tosashape.resizing.question import Odds, Question
from tosashape.resizing.questions.batches import LENGTH
from tosashape.resizing.request import FactReader, Request
from tosashape.solver.problem import Given, GivenShape, format_shape


def checked(
    resizer: Resizer, facts: FactReader, answers: Answers, data: Data, tolerance: float | None, progress: Progress
) -> tuple[Request, list[Reading]]:
    """The request without the options that the data rules out, and a note on each case."""
    own = resizer.own
    cases = [case for case in cases_of(data, own.module, own.function) if case.outputs is not None]
    if not cases:
        raise UsageError("--check needs the source model's outputs too: save them as out0, out1 and so on")
    arguments = own.function.body.arguments
    if not any(isinstance(each, GivenShape) and each.value in arguments for each in facts(own.module, own.function)):
        facts = _at_size_of(_wanted_case(resizer, cases), facts)
    target = resizer.request(facts, answers)
    if Inquiry(target).doubtful and not {"batch", "batch.1"} & answers.given.keys():
        with suppress(ShapeConflict):  # a length and a batch have other questions, so each has a search of its own
            as_length = answers._replace(given={**answers.given, "batch.1": LENGTH})
            return checked(resizer, facts, as_length, data, tolerance, progress)
        answers = answers._replace(given={**answers.given, "batch.1": "axis"})
        target = target._replace(answers=answers)
    Decision(Inquiry(target))  # which lists the options with a number that matter at that size
    requests = [resizer.request(_at_size_of(case, None), answers) for case in cases]
    pairs = [
        (request._replace(results=dict(enumerate(each.shape for each in case.outputs or ()))), case)
        for request, case in zip(requests, cases)
    ]
    pairs.sort(key=lambda pair: pair[0].sizes == target.sizes)
    refuted: dict[str, set[str]] = {}
    notes = []
    for position, (request, case) in enumerate(pairs, 1):
        check = Check(request._replace(answers=answers._replace(refuted=refuted)), case, tolerance, progress)
        best = check.best()
        flags, name = " ".join(check.flags(best)), f"the case '{shorten(case.name)}'" if case.name else "the data"
        notes.append(
            Reading(
                "check",
                f"{name} matches{' with ' * bool(flags)}{flags}: {str(best.worst).removesuffix(': matches')}",
                [],
            )
        )
        if position == len(pairs) and _has_size_of(target, request):
            return target._replace(
                answers=Answers(best.candidate.answers, are_measured=True), results=request.results
            ), notes
        found = check.refuted(best, _likely)
        refuted = {key: refuted.get(key, set()) | found.get(key, set()) for key in {*refuted, *found}}
    return target._replace(answers=answers._replace(refuted=refuted)), notes


def _likely(question: Question) -> list[str]:
    return [name for name, option in question.options.items() if option.odds < Odds.SPARE]


def _has_size_of(target: Request, case: Request) -> bool:
    """Dims that the user left out follow, or stay. Another batch changes no answer."""
    return bool(target.sizes or not case.sizes) and all(
        case.given.get(place) == dim for place, dim in target.given.items()
    )


def _wanted_case(resizer: Resizer, cases: Sequence[Case]) -> Case:
    old = tuple(map(resizer.own.sizes, resizer.own.function.body.arguments))
    by_size = {tuple([each.shape for each in case.inputs]): case for case in cases}
    others = {shapes: case for shapes, case in by_size.items() if shapes != old} or by_size
    if len(others) > 1:
        firsts = [
            (next(at for at, shape in enumerate(shapes) if shape != old[at]), case) for shapes, case in others.items()
        ]
        sizes = shorten(
            ", ".join(f"arg{at}:{format_shape(case.inputs[at].shape)} ({case.name})" for at, case in firsts), 300
        )
        raise UsageError(f"the data has cases of several sizes, so give the one that you want with -i: {sizes}")
    return next(iter(others.values()))


def _at_size_of(case: Case, others: FactReader | None) -> FactReader:
    def facts(module: Module, function: Function) -> list[Given]:
        shapes = GivenReader(module, function).inputs([each.shape for each in case.inputs])
        return [*shapes, *(others(module, function) if others else ())]

    return facts
