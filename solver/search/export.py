"""A function's constraints as an SMT-LIB script, just as the rules and the user stated them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import inf

from tosashape.ir.errors import shorten
from tosashape.ir.program import Function
from tosashape.ir.symbolic.conditions import AtMost, Equal
from tosashape.ir.symbolic.dims import Poly, symbol
from tosashape.solver.problem import Given, GivenCondition, GivenShape, Problem, input_name
from tosashape.solver.scope import Scope
from tosashape.solver.search.smtlib import Script
from tosashape.solver.transcript import Transcript


def export(problem: Problem, satisfiable: bool) -> str:
    """`satisfiable` is our own answer. It decides only what the script asks for after `check-sat`."""
    module, function, givens, options = problem
    transcript = Transcript(problem._replace(givens=list(_with_sizes_as_facts(function, givens))))
    if transcript.scope.all_gaps():  # some rule may need the numbers themselves
        transcript = Transcript(problem)
    script, walker = Script(), transcript.scope
    names = [script.dim(each.dim) for each in walker.store.symbols]
    body = [*_assertions(transcript, script), "", *_dim_definitions(walker, script)]
    gaps = {gap.reason for gap in walker.all_gaps()}
    last = "(get-unsat-core)" if not satisfiable else f"(get-value ({' '.join(names)}))" if names else ""
    lines = [
        _comment(f"The shapes of @{function.name} in {module.source.name}, by TOSA {options.spec.version}."),
        _comment(f"tosashape answers {'sat' if satisfiable else 'unsat'}."),
        *[_comment(f"Inexact: {reason}") for reason in sorted(gaps)],
        f"(set-option :produce-{'models' if satisfiable else 'unsat-cores'} true)",  # cores slow a solver down
        "(set-logic ALL)",
        *script.declarations,
        *body,
        "(check-sat)",
        last,
    ]
    return "\n".join(lines).rstrip() + "\n"


def _with_sizes_as_facts(function: Function, givens: Sequence[Given]) -> Iterator[Given]:
    """An input's sizes would flow through the rules as numbers, and leave the solver nothing to decide or to blame."""
    positions = {value: index for index, value in enumerate(function.body.arguments)}
    for given in givens:
        if isinstance(given, GivenShape) and given.value in positions:
            declared = given.value.type.dims or [None] * len(given.dims)
            if len(declared) == len(given.dims):
                dims = list(given.dims)
                for axis, size in enumerate(given.dims):
                    if isinstance(size, int) and size > 0 and declared[axis] is None:
                        name = input_name(positions[given.value], axis)
                        yield GivenCondition(Equal(symbol(name), size), given.flag, given.text)
                        dims[axis] = None
                given = given._replace(dims=tuple(dims))
        yield given


def _comment(text: str) -> str:
    return f"; {shorten(text, 300)}"


def _quoted(name: str) -> str:
    return "|" + re.sub(r"[|\\]|[^ -~]", "_", name) + "|"


def _assertions(transcript: Transcript, script: Script) -> Iterator[str]:
    walker = transcript.scope
    for each, info in walker.store.symbols.items():
        if info.low > -inf:
            bound = script.condition(AtMost(int(info.low), each.dim))
            yield f"(assert (! {bound} :named {_quoted(f'least {script.name_of(each)}')}))"
    place = None
    for number, (condition, fact) in enumerate(transcript.facts.items(), 1):
        location = walker.module.locate(fact.site)
        if place != (place := (location, fact.kind == "user")):
            yield ""
            yield _comment("given" if fact.kind == "user" else f"{location}: {location.excerpt}")
        where = f" line {location.line}" if location.line and fact.kind != "user" else ""
        yield _comment(walker.module.source.shown(fact.text))
        yield f"(assert (! {script.condition(condition)} :named {_quoted(f'{fact.name}{where} #{number}')}))"


def _dim_definitions(walker: Scope, script: Script) -> Iterator[str]:
    """So that further assertions can speak of `|%42[1]|`."""
    named = walker.function.values_by_name
    for value in walker.function.body.values():
        if value.type.kind == "tensor" and len(named[value.name]) == 1 and (state := walker.states.get(value)):
            for axis, dim in enumerate(state.dims):
                if isinstance(dim, Poly):
                    yield f"(define-fun {_quoted(f'{value.name}[{axis}]')} () Int {script.dim(dim)})"
