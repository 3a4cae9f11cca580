"""Solves a function with its input facts in place of the declared dims that they contradict or name."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from tosashape.conflict import solved
from tosashape.ir.eras import version_of
from tosashape.ir.errors import Error, UsageError, shorten
from tosashape.ir.program import Function, Module
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.model import Model
from tosashape.readings import InputAxis, Reading
from tosashape.resizing.answers import Answers
from tosashape.resizing.attempt import Attempt
from tosashape.resizing.request import FactReader, Request, Sizes, Surveying, size_at
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Given, GivenShape, Problem, input_name
from tosashape.solver.result import Result

if TYPE_CHECKING:
    from tosashape.resizing.survey import Survey


class Resizer:
    """For one function, at any sizes."""

    def __init__(self, model: Model, problem: Problem, explained: bool) -> None:
        """Unless a failure is to be `explained`, it is a plainer `Error` or a `Contradiction`."""
        _check(problem.module, problem.function)
        self.model, self._explained = model, explained
        self.own = (solved if explained else Result.of)(problem._replace(givens=[]))
        self._surveyed = _surveying(self.own)

    def request(self, facts: FactReader, answers: Answers) -> Request:
        """Without input facts, every dim that can change becomes a symbol."""
        model, own, surveyed = self.model, self.own, self._surveyed
        givens = facts(own.module, own.function)
        wanted = _wanted(own.function, givens)
        shapes = {given.value: given.dims for given in givens if isinstance(given, GivenShape)}
        results = {position: shapes[value] for position, value in enumerate(own.function.results) if value in shapes}
        if not is_static(own.module, own.function):
            from tosashape.resizing.witness import at_one_size

            model, own, wanted = at_one_size(model, own, wanted)
            surveyed = _surveying(own)
        request = Request(
            model,
            own,
            facts,
            _free_sizes(surveyed(frozenset(), answers.parted)) if wanted is None else wanted,
            answers,
            surveyed,
            results,
        )
        kept_open = [
            at for at, dim in request.sizes.items() if not isinstance(dim, int) and size_at(self.own, at) is None
        ]
        return request._replace(kept_open=frozenset(kept_open))

    def resize(self, request: Request, notes: Sequence[Reading] = ()) -> tuple[Model, Result]:
        attempt = Attempt(request)
        if attempt.refusals and not any(isinstance(dim, int) for dim in request.sizes.values()):
            attempt = self._unchanged(attempt)
        if attempt.is_whole:
            with suppress(Contradiction):
                return _finished(*_plainest(attempt, Result.of(attempt.problem())), notes)
        if not self._explained:
            raise Error("the model cannot be resized so")
        from tosashape.resizing.refusal import refusal

        raise refusal(attempt)

    def _unchanged(self, failed: Attempt) -> Attempt:
        """To free its other dims would cost a dynamic model one that it has open, so they all stay."""
        request = failed.request
        pins = [*failed.pins, *failed.refusals]
        pins = [pin._replace(axes=tuple([at for at in pin.axes if at not in request.kept_open])) for pin in pins]
        others = set(request.sizes) - request.kept_open - {place for pin in pins for place in pin.axes}
        pins.append(failed.refusals[0]._replace(axes=tuple(sorted(others))))
        attempt = Attempt(request._replace(model=self.model, own=self.own, given={}))
        attempt.pins = [pin for pin in pins if pin.axes]
        return attempt


def is_static(module: Module, function: Function) -> bool:
    forms = module.forms
    types = [*function.input_types, *[type for form in forms for type in form.result_types]]
    return all(type.is_static for type in types) and not any(form.name == "tosa.dim" for form in forms)


def _surveying(own: Result) -> Surveying:
    @cache
    def survey(cells: frozenset[InputAxis], parted: frozenset[str]) -> Survey:
        from tosashape.resizing.survey import Survey

        return Survey(own, cells, parted)

    return survey


def _check(module: Module, function: Function) -> None:
    if version_of(module) == "0.80":
        raise UsageError("--resize takes models of TOSA 1.0 or later, and this one is older", module.locate(function))
    if call := module.first_call_of(function):
        raise UsageError(f"@{shorten(function.name)} cannot be resized, since this calls it", module.locate(call))


def _wanted(function: Function, givens: Sequence[Given]) -> Sizes | None:
    """Each dim that is no number goes by the name of the first place that has it. A wrong rank is left to the solve."""
    positions = {value: index for index, value in enumerate(function.body.arguments)}
    inputs = [given for given in givens if isinstance(given, GivenShape) and given.value in positions]
    found: Sizes = {}
    names: dict[Dim, Dim] = {}
    for given in inputs:
        for axis, dim in enumerate(given.dims if len(given.dims) == len(given.value.type.dims or given.dims) else ()):
            place = positions[given.value], axis
            if isinstance(dim, int):
                found[place] = dim
            elif dim is not None:
                found.setdefault(place, names.setdefault(dim, symbol(input_name(*place))))
    return found if inputs else None


def _free_sizes(survey: Survey) -> Sizes:
    """A symbol for each dim but the 1s, the same where two are one size; and for the batch, if all inputs have one."""
    inputs = [survey.structure.axes[value] for value in survey.structure.arguments]
    has_batch = all(axes[0].size == 1 for axes in inputs if axes)
    names: dict[tuple[object, ...], Dim] = {}
    return {
        (index, axis): names.setdefault(tuple(factor.leaves()), symbol(input_name(index, axis)))
        for index, axes in enumerate(inputs)
        for axis, factor in enumerate(axes)
        if factor.size > 1 or (axis == 0 and has_batch)
    }


def _plainest(attempt: Attempt, answer: Result) -> tuple[Attempt, Result]:
    """Where the other facts or a pin make a number of a symbol, the model is made again for that number."""
    request, types = attempt.request, answer.function.input_types
    found = {place: size_at(answer, place) or dim for place, dim in request.sizes.items()}
    settled = [place for place, dim in request.sizes.items() if found[place] != dim]
    if any((types[index].dims or ())[axis] is None for index, axis in settled):
        plainer = Attempt(request.at(found))
        if plainer.is_whole and set(plainer.pins) <= set(attempt.pins):
            held = [each for each in attempt.questions if each not in attempt.unsettled]
            plainer.pins, plainer.questions = attempt.pins, held + plainer.unsettled
            return plainer, solved(plainer.problem())
    return attempt, answer


def _finished(attempt: Attempt, answer: Result, notes: Sequence[Reading]) -> tuple[Model, Result]:
    error = None
    if attempt.unsettled or attempt.stand_ins:
        from tosashape.resizing.refusal import unfinished

        error = unfinished(attempt)
    model = Model(attempt.model.source, answer.module, early_changes=attempt.request.model.early_changes)
    return model.replaced(
        readings=[*attempt.readings, *notes], pins=attempt.pins, questions=attempt.questions, unfinished=error
    ), answer
