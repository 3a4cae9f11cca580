"""Solves a function with its input facts in place of the declared dims that they contradict or name."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from tosashape.conflict import ShapeConflict, solved
from tosashape.ir.dialect import version_of
from tosashape.ir.errors import Error, UsageError, shorten
from tosashape.ir.program import Function, Module
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.model import Model
from tosashape.readings import InputAxis, Pin
from tosashape.rewrites.resizing.attempt import Attempt, ties
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Given, GivenShape, Problem, input_name
from tosashape.solver.result import Result

FactReader = Callable[[Module, Function], list[Given]]  # the user's facts, for any twin of the function
_Sizes = dict[InputAxis, Dim]


def resize(model: Model, problem: Problem, facts: FactReader, explained: bool) -> tuple[Model, Result]:
    """Without input facts, every dim that can change becomes a symbol.

    Raises `ShapeConflict`; or unless it is to be `explained`, a plainer `Error` or a `Contradiction`.
    """
    _check(problem.module, problem.function)
    own = (solved if explained else Result.of)(problem._replace(givens=[]))
    wanted = _wanted(problem.function, problem.givens)
    if not _is_static(own):
        from tosashape.rewrites.resizing.witness import at_one_size

        model, own, wanted = at_one_size(model, own, wanted)
    return _Resizing(model, own, facts, wanted).run(explained)


def _check(module: Module, function: Function) -> None:
    if version_of(module) == "0.80":
        raise UsageError("--resize takes models of TOSA 1.0 or later, and this one is older", module.locate(function))
    for caller in module.functions if len(module.functions) > 1 else ():
        for op in caller.body.walk():
            if op.name == "func.call" and module.callee(caller, op) is function:
                raise UsageError(f"@{shorten(function.name)} cannot be resized, since this calls it", module.locate(op))


def _is_static(own: Result) -> bool:
    forms = own.module.forms
    types = [*own.function.input_types, *[type for form in forms for type in form.result_types]]
    return all(type.is_static for type in types) and not any(form.name == "tosa.dim" for form in forms)


def _wanted(function: Function, givens: Sequence[Given]) -> _Sizes | None:
    """Each dim that is no number goes by the name of the first place that has it. A wrong rank is left to the solve."""
    positions = {value: index for index, value in enumerate(function.body.arguments)}
    inputs = [given for given in givens if isinstance(given, GivenShape) and given.value in positions]
    found: _Sizes = {}
    names: dict[Dim, Dim] = {}
    for given in inputs:
        for axis, dim in enumerate(given.dims if len(given.dims) == len(given.value.type.dims or given.dims) else ()):
            place = positions[given.value], axis
            if isinstance(dim, int):
                found[place] = dim
            elif dim is not None:
                found.setdefault(place, names.setdefault(dim, symbol(input_name(*place))))
    return found if inputs else None


def _free_sizes(own: Result) -> _Sizes:
    """A symbol for each dim but the 1s, the same where two are one size; and for the batch, if all inputs have one."""
    from tosashape.rewrites.resizing.structure import Structure

    structure = Structure(own)
    inputs = [structure.axes[value] for value in own.function.body.arguments]
    has_batch = all(axes[0].size == 1 for axes in inputs if axes)
    names: dict[tuple[object, ...], Dim] = {}
    return {
        (index, axis): names.setdefault(tuple(factor.leaves()), symbol(input_name(index, axis)))
        for index, axes in enumerate(inputs)
        for axis, factor in enumerate(axes)
        if factor.size > 1 or (axis == 0 and has_batch)
    }


class _Resizing:
    def __init__(self, model: Model, own: Result, facts: FactReader, wanted: _Sizes | None) -> None:
        self._model, self._own, self._facts = model, own, facts
        self._sizes = self._changes(_free_sizes(own) if wanted is None else wanted)
        batch = {at: symbol("the batch") for at in self._sizes if at[1] == 0 and _size(own, at) == 1}
        self._ties = ties(batch) if len({self._sizes[at] for at in batch}) > 1 else []
        if wanted is None:
            self._ties = ties(self._sizes)

    def _changes(self, sizes: Mapping[InputAxis, Dim]) -> _Sizes:
        return {place: dim for place, dim in sizes.items() if _size(self._own, place) not in (None, dim)}

    def _problem(self, attempt: Attempt) -> Problem:
        problem = attempt.problem(self._own, [])
        return problem._replace(givens=[*self._facts(problem.module, problem.function), *self._ties])

    def run(self, explained: bool) -> tuple[Model, Result]:
        attempt = Attempt(self._model, self._own, self._sizes)
        violated = self._violated(attempt)
        if attempt.is_whole and not violated:
            with suppress(Contradiction):
                return self._plainest(attempt, Result.of(self._problem(attempt)))
        raise self._refusal(attempt, violated) if explained else Error("the model cannot be resized so")

    def _plainest(self, attempt: Attempt, answer: Result) -> tuple[Model, Result]:
        """Where the other facts or a pin make a number of a symbol, the model is made again for that number."""
        pins, found = attempt.pins, {at: _size(answer, at) or dim for at, dim in self._sizes.items()}
        if any(
            found[at] != dim and (answer.function.input_types[at[0]].dims or ())[at[1]] is None
            for at, dim in self._sizes.items()
        ):
            plainer = Attempt(self._model, self._own, self._changes(found))
            if plainer.is_whole and set(plainer.pins) <= set(pins):
                attempt, answer = plainer, solved(self._problem(plainer))
        model = Model(attempt.model.source)
        model.module, model.readings, model.pins = answer.module, attempt.readings, pins
        return model, answer

    def _refusal(self, failed: Attempt, violated: list[Pin]) -> ShapeConflict:
        """With a symbol for each dim that changes, the solver can tell the story and find the nearest sizes."""
        from tosashape.rewrites.resizing.refusal import refusal

        symbols = {at: symbol(input_name(*at)) if isinstance(dim, int) else dim for at, dim in self._sizes.items()}
        dynamic = Attempt(self._model, self._own, symbols)
        conflict = _conflict(problem := self._problem(dynamic))
        # Numbers that do not fit each other lead no further, so only the symbols have met every pin.
        pins = violated or (self._violated(dynamic) if failed.misfits else [])
        if not pins and (conflict := conflict or (None if failed.misfits else _conflict(self._problem(failed)))):
            return conflict
        return refusal(conflict, problem, pins or failed.misfits or failed.pins, self._sizes)

    def _violated(self, attempt: Attempt) -> list[Pin]:
        return [pin for pin in attempt.pins if any(isinstance(self._sizes.get(at), int) for at in pin.axes)]


def _size(answer: Result, place: InputAxis) -> int | None:
    sizes = answer.sizes(answer.function.body.arguments[place[0]]) or ()
    return sizes[place[1]] if place[1] < len(sizes) else None


def _conflict(problem: Problem) -> ShapeConflict | None:
    try:
        solved(problem)
    except ShapeConflict as conflict:
        return conflict
    return None
