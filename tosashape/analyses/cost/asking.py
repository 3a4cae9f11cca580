"""The figures as names in assumptions and questions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tosashape.analyses.cost.figures import Cost
from tosashape.conflict import ShapeConflict
from tosashape.facts import figures_in
from tosashape.findings import Findings
from tosashape.ir.errors import Undecided, shorten
from tosashape.ir.symbolic.dims import Dim, Symbol
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.solver.facts import Contradiction, Fact
from tosashape.solver.problem import GivenCondition
from tosashape.solver.result import Result


def formulas(solution: Findings, cost: Cost, figures: Iterable[Symbol]) -> Substitution:
    """Raises `Undecided` for a figure that leaves something out, since no answer about it would hold."""
    found = Substitution({figure: getattr(cost, figure.name) for figure in figures})
    for site, affected, reason in cost.omissions:
        for name in [name for name in affected if Symbol.named(name) in found]:
            module = solution.model.module
            raise Undecided(f"{name} is not known: {module.source.shown(reason)}", module.locate(site))
    return found


def assuming(solution: Findings, givens: Sequence[GivenCondition]) -> Result:
    """One function's answer under conditions that name figures. Raises `ShapeConflict`."""
    answer, cost = solution.answer, Cost(solution)
    for given in givens:
        figures = figures_in(given.condition.dims, answer.givens)
        meant = given._replace(condition=given.condition.map(formulas(solution, cost, figures)))
        try:
            answer = answer.narrowed([meant])
        except Contradiction:
            raise _conflict(Findings(solution.model, [answer]), meant, figures) from None
    return answer


def _conflict(solution: Findings, given: GivenCondition, figures: Sequence[Symbol]) -> ShapeConflict:
    """The usual story would blame whichever op needs the image to be so large. What users want is the least cost."""
    from tosashape.solver.explanation.explain import Conflict, Step

    answer, cost = solution.answer, Cost(solution)
    ranges, advice, steps = [], [], []
    for name in map(str, figures):
        formula = getattr(cost, name)
        text, example = _range(answer, name, formula)
        ranges.append(text)
        advice += [f"{name} is {shorten(str(formula), 400)}, and least at {example}"] if example else []
    for step, layer in zip(cost.peak_steps, cost.peaks) if Symbol.named("peak_bytes") in figures else ():
        text = f"{shorten(str(layer.alive_bytes), 200)} bytes are alive at this '{layer.ops[0]}'"
        steps.append(Step(layer.location, step.ops[0], layer.ops[0], None, text, ops=(step.ops[0],)))
    location = answer.module.locate(answer.function)
    steps.append(Step(location, answer.function, None, given.flag, " and ".join(ranges)))
    message = f"{given.flag} '{given.text}' cannot hold: {steps[-1].text}"
    core = [Fact(given.condition, "user", answer.function, given.flag, given.text)]
    accepted = list(map(str, answer.conditions))
    conflict = Conflict(message, "override", location, answer.function.name, steps, core, accepted, [], advice)
    return ShapeConflict([conflict], [answer.problem._replace(givens=[*answer.givens, given])])


def _range(answer: Result, name: str, formula: Dim) -> tuple[str, str | None]:
    """In words, and with the input at its low end if there is a choice."""
    from tosashape.solver.search.questions import bounds

    if isinstance(formula, int):
        return f"{name} is {formula}", None
    _, least, greatest, _ = bounds(answer, formula, name)
    most = "" if greatest.limit is None else f" and at most {greatest.limit}"
    return f"{name} is at least {least.limit or 0}{most}", str(least.example) if least.status == "reached" else None
