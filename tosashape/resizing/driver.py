"""Solves a function with its input facts in place of the declared dims that they contradict or name."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from tosashape.conflict import solved
from tosashape.ir.eras import version_of
from tosashape.ir.errors import Error, UsageError, shorten
from tosashape.ir.program import Function, Module
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.model import Model
from tosashape.resizing.attempt import Attempt
from tosashape.resizing.request import FactReader, Request, Sizes, changes, size_at
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Given, GivenShape, Problem, input_name
from tosashape.solver.result import Result


def resize(model: Model, problem: Problem, facts: FactReader, explained: bool) -> tuple[Model, Result]:
    """Without input facts, every dim that can change becomes a symbol.

    Raises `ShapeConflict`; or unless it is to be `explained`, a plainer `Error` or a `Contradiction`.
    """
    _check(problem.module, problem.function)
    own = (solved if explained else Result.of)(problem._replace(givens=[]))
    wanted = _wanted(problem.function, problem.givens)
    as_it_is = Request(model, own, facts, {})
    if not _is_static(own):
        from tosashape.resizing.witness import at_one_size

        model, own, wanted = at_one_size(model, own, wanted)
    sizes = changes(own, _free_sizes(own) if wanted is None else wanted)
    kept_open = [at for at, dim in sizes.items() if not isinstance(dim, int) and size_at(as_it_is.own, at) is None]
    request = Request(model, own, facts, sizes, frozenset(kept_open))
    attempt = request.attempt(sizes)
    if request.violated(attempt) and not any(isinstance(dim, int) for dim in sizes.values()):
        request, attempt = as_it_is, _unchanged(as_it_is, request, attempt)
    if attempt.is_whole and not request.violated(attempt):
        with suppress(Contradiction):
            return _plainest(request, attempt, Result.of(request.problem(attempt)))
    if not explained:
        raise Error("the model cannot be resized so")
    from tosashape.resizing.refusal import refusal

    raise refusal(request, attempt)


def _check(module: Module, function: Function) -> None:
    if version_of(module) == "0.80":
        raise UsageError("--resize takes models of TOSA 1.0 or later, and this one is older", module.locate(function))
    for caller in module.functions if module.has_calls else ():
        for op in caller.body.walk():
            if op.name == "func.call" and module.callee(caller, op) is function:
                raise UsageError(f"@{shorten(function.name)} cannot be resized, since this calls it", module.locate(op))


def _is_static(own: Result) -> bool:
    forms = own.module.forms
    types = [*own.function.input_types, *[type for form in forms for type in form.result_types]]
    return all(type.is_static for type in types) and not any(form.name == "tosa.dim" for form in forms)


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


def _free_sizes(own: Result) -> Sizes:
    """A symbol for each dim but the 1s, the same where two are one size; and for the batch, if all inputs have one."""
    from tosashape.resizing.structure import Structure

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


def _unchanged(as_it_is: Request, request: Request, failed: Attempt) -> Attempt:
    """To free its other dims would cost a dynamic model one that it has open, so they all stay."""
    pins = [pin._replace(axes=tuple([at for at in pin.axes if at not in request.kept_open])) for pin in failed.pins]
    others = set(request.sizes) - request.kept_open - {place for pin in pins for place in pin.axes}
    pins.append(request.violated(failed)[0]._replace(axes=tuple(sorted(others))))
    attempt = as_it_is.attempt({})
    attempt.pins = [pin for pin in pins if pin.axes]
    return attempt


def _plainest(request: Request, attempt: Attempt, answer: Result) -> tuple[Model, Result]:
    """Where the other facts or a pin make a number of a symbol, the model is made again for that number."""
    pins, types = attempt.pins, answer.function.input_types
    found = {place: size_at(answer, place) or dim for place, dim in request.sizes.items()}
    settled = [place for place, dim in request.sizes.items() if found[place] != dim]
    if any((types[index].dims or ())[axis] is None for index, axis in settled):
        plainer = request.attempt(found)
        if plainer.is_whole and set(plainer.pins) <= set(pins):
            attempt, answer = plainer, solved(request.problem(plainer))
    source, early_changes = attempt.model.source, request.model.early_changes
    return Model(source, answer.module, readings=attempt.readings, pins=pins, early_changes=early_changes), answer
