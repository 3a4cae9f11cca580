"""What keeps a model from being static, put as the fewest facts that the user could give."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from tosashape.ir.dialect import has_tflite_ops
from tosashape.ir.errors import Location, shorten
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.ir.symbolic.dims import Symbol
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.ir.syntax import STRING
from tosashape.model import Model
from tosashape.rewrites.building.missing import MissingFacts
from tosashape.solver.result import Result

_MOST_NOTES = 20
_OPEN_TYPE = r"tensor<[0-9x]*+[?*]"


class MissingFact(NamedTuple):
    name: str  # a symbol, or "the rank of ..."
    text: str  # where it shows, and why the inputs do not fix it
    location: Location
    example: int | None  # for a symbol of the inputs, a value that is valid together with the other examples


def _label(function: Function, value: Value) -> str:
    arguments = function.body.arguments
    return f"arg{arguments.index(value)}" if value.owner is function.body else shorten(value.name)


def facts_missing_from(answer: Result) -> list[MissingFact]:
    module, function = answer.module, answer.function
    places: dict[Symbol, tuple[Value, int]] = {}
    unranked: dict[Value, None] = {}
    for value in function.body.values():
        dims = answer.dims(value) if value.type.kind == "tensor" else ()
        if dims is None and value.type.dims is None:
            unranked[value] = None
        for axis, dim in enumerate(dims or ()):
            for each in () if isinstance(dim, int) else symbols_in([dim]):
                places.setdefault(each, (value, axis))
    facts = []
    for each in answer.fewest(list(places)):
        (value, axis), gap = places[each], answer.gap_of(each)
        relation = "is" if (answer.dims(value) or ())[axis] == each.dim else "is in"
        text = f"{each} {relation} dim {axis} of {_label(function, value)}" + (f": {gap.reason}" if gap else "")
        example = None if gap else answer.example(each.dim)
        facts.append(MissingFact(each.name, text, module.locate(value), example))
    for value in unranked:
        if not (isinstance(value.owner, Operation) and any(operand in unranked for operand in value.owner.operands)):
            name = f"the rank of {_label(function, value)}"
            facts.append(MissingFact(name, f"{name} is unknown", module.locate(value), None))
    return facts


def _open_places(module: Module) -> Iterator[str]:
    for function in module.functions:
        values = ((value.name, value.type) for value in function.body.values())
        for name, type in chain(values, zip(repeat("its signature"), function.input_types + function.result_types)):
            if type.kind == "tensor" and not type.is_static:
                yield f"in @{shorten(function.name)}, {shorten(name)} would keep the type {shorten(str(type))}"
    text = module.source.text  # the first search is the quicker, and seldom finds one
    for match in re.finditer(rf"{STRING}|//[^\n]*+|({_OPEN_TYPE})", text) if re.search(_OPEN_TYPE, text) else ():
        if match[1]:
            yield f"a type that begins {shorten(match[1])} would remain outside the values that were solved"


def _require_lowered(refined: Module, answers: Sequence[Result], fold: bool) -> None:
    if has_tflite_ops(refined):
        from tosashape.rewrites.tflite import obstacles

        for op, reason in obstacles(refined, answers, fold):
            message = f"the model would not be static TOSA: this '{shorten(op.name)}' cannot be lowered: {reason}"
            raise MissingFacts(message, refined.locate(op))


def require_static(refined: Model, answers: Sequence[Result], fold: bool) -> None:
    """`refined` has the answers' types written in."""
    _require_lowered(refined.module, answers, fold)
    module = answers[0].module
    place = next(_open_places(refined.module), None)
    if place is None:
        return
    facts = [fact for answer in answers for fact in facts_missing_from(answer)]
    if not facts:
        raise MissingFacts(
            f"the model would not be static: {place}",
            Location(module.source.name),
            [
                "note: a type stays open under --keep-signature, at an op that has no rule, in a function that was not "
                "solved or that is called with different shapes, and in a region that cannot run"
            ],
        )
    notes = [f"{fact.location}: note: {fact.text}" for fact in facts[:_MOST_NOTES]]
    if len(facts) > _MOST_NOTES:
        notes.append(f"note: and {len(facts) - _MOST_NOTES} more")
    if len(answers) == 1 and all(fact.example is not None for fact in facts):
        notes.append("note: for example: --set " + ",".join(f"{fact.name}={fact.example}" for fact in facts))
    count = "1 fact is" if len(facts) == 1 else f"{len(facts)} facts are"
    names = shorten(", ".join(fact.name for fact in facts), 300)
    message = f"the model would not be static: {count} missing: {names}"
    raise MissingFacts(message, module.locate(answers[0].function)._replace(excerpt=""), notes)
