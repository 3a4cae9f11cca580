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
from tosashape.resizing.checking import Check, Progress, Run
from tosashape.resizing.decision import Decision
from tosashape.resizing.driver import Resizer
from tosashape.resizing.inquiry import Inquiry
from tosashape.resizing.questions.batches import LENGTH
from tosashape.resizing.request import FactReader, Request, Sizes
from tosashape.solver.problem import Given, GivenShape, format_shape

_MOST_PARTS = 8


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
    try:
        return _measured(resizer, target, cases, tolerance, progress)
    except ShapeConflict:
        with suppress(ShapeConflict):  # ops that look alike may differ, as global and local layers of attention do
            if parted := _of_few_ops(target):
                target = target._replace(answers=answers._replace(also_parted=parted))
                return _measured(resizer, target, cases, tolerance, progress)
        raise


def _of_few_ops(request: Request) -> frozenset[str]:
    """The open questions that are asked of several ops, unless those are too many to search."""
    asked = [each.question for each in Decision(Inquiry(request)).open if each.question.kind != "batch"]
    shared = {each.id: count for each in asked if not each.sites[0].is_one_of_many and (count := len(each.parts())) > 1}
    return frozenset(shared if sum(shared.values()) <= _MOST_PARTS and not request.answers.parted else ())


def _measured(
    resizer: Resizer, target: Request, cases: Sequence[Case], tolerance: float | None, progress: Progress
) -> tuple[Request, list[Reading]]:
    answers, sizes = target.answers, _input_sizes(target)
    trials = sorted(
        [(_request_for(resizer, case, answers), case) for case in cases], key=lambda pair: pair[0].given == sizes
    )
    refuted: dict[str, set[str]] = {}
    notes = []
    for request, case in trials:
        check = Check(request._replace(answers=answers._replace(refuted=refuted)), case, tolerance, progress)
        best = check.best()
        notes.append(_note(case, check.flags(best), best))
        if case is trials[-1][1] and request.given == sizes and not _is_uniform(case):
            measured = Answers(best.candidate.answers, are_measured=True)
            return target._replace(answers=measured, results=request.results), notes
        found = check.refuted(best)
        refuted = {key: refuted.get(key, set()) | found.get(key, set()) for key in {*refuted, *found}}
    return target._replace(answers=answers._replace(refuted=refuted, are_checked=True)), notes


def _is_uniform(case: Case) -> bool:
    """On zeros, say, wrong options match too, so the first match does not settle it."""
    return any(
        all((each == each.flat[0]).all() for each in arrays if each.size)
        for arrays in (case.inputs, case.outputs or ())
    )


def _input_sizes(request: Request) -> Sizes:
    """With the dims that follow, and those that stay. This also lists the numbered options that matter there."""
    own, sizing = request.own, Decision(Inquiry(request)).sizing
    shapes = enumerate(map(own.dims, own.function.body.arguments))
    sizes = {(index, axis): dim for index, dims in shapes for axis, dim in enumerate(dims or ())}
    followed = {place: sizing.of(factor) for place, factor in sizing.survey.reach.inputs.items()} if sizing else {}
    return sizes | followed | request.given


def _request_for(resizer: Resizer, case: Case, answers: Answers) -> Request:
    results = {position: each.shape for position, each in enumerate(case.outputs or ())}
    return resizer.request(_at_size_of(case, None), answers)._replace(results=results)


def _note(case: Case, flags: Sequence[str], run: Run) -> Reading:
    name = f"the case '{shorten(case.name)}'" if case.name else "the data"
    figures = str(run.errors and run.errors.worst).removesuffix(": matches")
    return Reading("check", f"{' '.join([name, 'matches', *['with'] * bool(flags), *flags])}: {figures}", [])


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
