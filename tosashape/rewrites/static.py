"""What keeps a model from being static, put as the fewest facts that the user could give."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice
from typing import NamedTuple

from tosashape.ir.errors import Location, shorten
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.ir.symbolic.conditions import AnyOf, Condition, Unequal
from tosashape.ir.symbolic.dims import Symbol, symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.ir.syntax import STRING
from tosashape.model import Model
from tosashape.solver.analysis import Analysis
from tosashape.solver.search.oracle import Unsatisfiable
from tosashape.solver.search.space import components, range_conditions
from tosashape.writeback.missing import MissingFacts

_MOST_NOTES = 20
_MOST_SETS = 256  # to try among symbols that conditions tie together; it covers every set of 8


class MissingFact(NamedTuple):
    name: str  # a symbol, or "the rank of ..."
    text: str  # where it shows, and why the inputs do not fix it
    location: Location
    example: int | None  # for a symbol of the inputs, a value that is valid together with the other examples


def _label(function: Function, value: Value) -> str:
    arguments = function.body.arguments
    return f"arg{arguments.index(value)}" if value.owner is function.body else shorten(value.name)


def facts_missing_from(analysis: Analysis) -> list[MissingFact]:
    module, function = analysis.module, analysis.function
    places: dict[Symbol, tuple[Value, int]] = {}
    unranked: dict[Value, None] = {}
    for value in function.body.values():
        dims = analysis.dims(value) if value.type.kind == "tensor" else ()
        if dims is None and value.type.dims is None:
            unranked[value] = None
        for axis, dim in enumerate(dims or ()):
            for each in () if isinstance(dim, int) else symbols_in([dim]):
                places.setdefault(each, (value, axis))
    facts = []
    for each in _fewest(analysis, list(places)):
        (value, axis), gap = places[each], analysis.store.symbols[each].gap
        relation = "is" if (analysis.dims(value) or ())[axis] == each.dim else "is in"
        text = f"{each} {relation} dim {axis} of {_label(function, value)}" + (f": {gap.reason}" if gap else "")
        example = None if gap else analysis.refinement.space.points[0].number(analysis.resolve(each.dim))
        facts.append(MissingFact(each.name, text, module.locate(value), example))
    for value in unranked:
        if not (isinstance(value.owner, Operation) and any(operand in unranked for operand in value.owner.operands)):
            name = f"the rank of {_label(function, value)}"
            facts.append(MissingFact(name, f"{name} is unknown", module.locate(value), None))
    return facts


def _fewest(analysis: Analysis, symbols: list[Symbol]) -> list[Symbol]:
    """Those of the symbols that fix all the others."""
    implied: set[Symbol] = set()
    for component in components(analysis.conditions if len(symbols) > 1 else []):
        ranged = [each for each in component.symbols if each in analysis.implied_ranges]
        valid = [*component.conditions]
        valid += [bound for each in ranged for bound in range_conditions(each, analysis.implied_ranges[each])]
        wanted = [each for each in symbols if each in component.symbols]
        if len(ranged) > 1:
            fix_all = partial(_fix_all, analysis, valid, list(component.symbols), wanted)
            implied |= set(wanted) - set(_smallest(wanted, fix_all))
    return [each for each in symbols if each not in implied]


def _fix_all(
    analysis: Analysis, valid: list[Condition], symbols: list[Symbol], wanted: list[Symbol], given: Sequence[Symbol]
) -> bool:
    """Whether no two valid runs agree in the given symbols and differ in a wanted one."""
    other_run = Substitution({each: symbol(f"{each.name}'") for each in symbols if each not in given})
    differ = AnyOf(Unequal(each.dim, other_run(each.dim)) for each in wanted if each not in given)
    return isinstance(analysis.oracle.check([*valid, *[each.map(other_run) for each in valid], differ]), Unsatisfiable)


def _smallest(symbols: list[Symbol], suffice: Callable[[Sequence[Symbol]], bool]) -> Sequence[Symbol]:
    """Drop each that the rest fix, then try the smaller sets. Each of them holds all that nothing else fixes."""
    needed = [each for each in symbols if not suffice([other for other in symbols if other is not each])]
    optional = [each for each in symbols if each not in needed]
    kept = symbols
    for candidate in reversed(optional):
        if suffice(rest := [each for each in kept if each is not candidate]):
            kept = rest
    smaller = ([*needed, *more] for size in range(len(kept) - len(needed)) for more in combinations(optional, size))
    return next(filter(suffice, islice(smaller, _MOST_SETS)), None) or kept


def _open_places(module: Module) -> Iterator[str]:
    for function in module.functions:
        types = [(value.name, value.type) for value in function.body.values()]
        types += [("its signature", type) for type in function.input_types + function.result_types]
        for name, type in types:
            if type.kind == "tensor" and not type.is_static:
                yield f"in @{shorten(function.name)}, {shorten(name)} would keep the type {shorten(str(type))}"
    for match in re.finditer(rf"{STRING}|//[^\n]*+|(tensor<[0-9x]*+[?*])", module.source.text):
        if match[1]:
            yield f"a type that begins {shorten(match[1])} would remain outside the values that were solved"


def require_static(refined: Model, analyses: Sequence[Analysis]) -> None:
    """`refined` has the analyses' types written in."""
    module = analyses[0].module
    place = next(_open_places(refined.module), None)
    if place is None:
        return
    facts = [fact for analysis in analyses for fact in facts_missing_from(analysis)]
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
    if len(analyses) == 1 and all(fact.example is not None for fact in facts):
        notes.append("note: for example: --set " + ",".join(f"{fact.name}={fact.example}" for fact in facts))
    count = "1 fact is" if len(facts) == 1 else f"{len(facts)} facts are"
    names = shorten(", ".join(fact.name for fact in facts), 300)
    message = f"the model would not be static: {count} missing: {names}"
    raise MissingFacts(message, module.locate(analyses[0].function)._replace(excerpt=""), notes)
