"""What a page says: a section for each function that was solved, or for each conflict."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from tosashape.analyses.cost.figures import Cost
from tosashape.findings import Findings
from tosashape.ir.errors import TooComplex, Undecided, shorten
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.ir.symbolic.substitution import Flattening
from tosashape.report import slices
from tosashape.report.memory import Plot, memory_plot
from tosashape.report.picture import Picture, ValueRow, draw
from tosashape.shape import Shape
from tosashape.solver.explanation.explain import Conflict, Step, Transcript
from tosashape.solver.graph import Dataflow, dataflow_graph
from tosashape.solver.problem import Problem
from tosashape.solver.search.questions import first_sizes

_MOST_PICTURES = 20


class Section(NamedTuple):
    rows: list[ValueRow]
    picture: Picture | None
    caption: str
    solution: Findings | None = None
    sizes: list[tuple[str, list[int], bool]] = []  # noqa: RUF012 - a symbol, its first values, and if there are more
    cost: Cost | None = None
    plot: Plot | None = None
    conflict: Conflict | None = None


def page(answer: Findings | list[Conflict], problems: Sequence[Problem]) -> dict[str, object]:
    if isinstance(answer, Findings):
        verdict = "exact" if all(each.exact for each in answer.functions) else "inexact"
        if verdict == "exact" and (answer.readings or answer.pins or answer.questions):
            verdict = "open" if answer.questions else "resized"
        sections = [_solved(*each) for each in enumerate(answer.functions)]
    else:
        verdict, sections = "conflict", []
        for number, problem in enumerate(problems):
            conflicts = [each for each in answer if each.function == problem.function.name]
            sections += _broken(number, problem, conflicts, _MOST_PICTURES - len(sections))
    module, _, _, options = problems[0]
    title = shorten(os.path.basename(module.source.name), 100)
    ops = sum(1 for each in problems for _ in each.function.body.walk())
    return {"title": title, "verdict": verdict, "ops": ops, "spec": options.spec.version, "sections": sections}


def _rows(
    module: Module, function: Function, section: int, describe: Callable[[Value], object]
) -> dict[Value, ValueRow]:
    text_of = cache(lambda shape: shorten(str(shape), 400))  # a long expression is slow to print, and repeats
    inputs = set(function.body.arguments)
    rows = {}
    for index, value in enumerate(function.body.values()):
        op = value.owner.name if isinstance(value.owner, Operation) else "input" if value in inputs else "argument"
        is_tensor = value.type.kind == "tensor"
        rows[value] = ValueRow(
            f"v{section}-{index}",
            shorten(module.source.shown(value.name), 100),
            shorten(op.removeprefix("tosa.")),
            text_of(describe(value)),
            shorten(value.type.element) if is_tensor else "",
            module.source.line(module.place(value)),
        )
    return rows


def _tensor_rows(rows: dict[Value, ValueRow]) -> list[ValueRow]:
    """Constants last: files start with hundreds of them."""
    tensors = [row for value, row in rows.items() if value.type.kind == "tensor"]
    return sorted(tensors, key=lambda row: row.op in ("const", "arith.constant"))


def _solved(number: int, solution: Findings) -> Section:
    function = solution.answer.function
    rows = _rows(solution.model.module, function, number, solution.__getitem__)
    gaps = [] if solution.exact else solution.answer.gaps
    unsure = dict.fromkeys(value for gap in gaps for value in slices.values_at(gap.site) if value in rows)
    graph = dataflow_graph(function, attributes=False)
    flowing = slices.activations(graph, function)
    marked = [value for value in flowing if value in unsure]
    shown = set(slices.overview(function, flowing, marked, lambda value: rows[value].shape))
    roles = dict.fromkeys(function.body.arguments, "end") | dict.fromkeys(function.results, "end")
    edges = slices.edges(graph, shown, set(flowing))
    boxes = {value: row for value, row in rows.items() if value in shown}
    picture = draw(boxes, edges, roles | dict.fromkeys(marked, "unsure"), {}, ()) if shown else None
    caption = "Without constants and shape arithmetic."
    if len(shown) < len(flowing):
        caption = f"The first of each kind: {len(shown)} of {len(flowing):,} tensors."
    section = Section(_tensor_rows(rows), picture, caption, solution, first_sizes(solution.answer))
    with suppress(Undecided, TooComplex):  # the rest of the page is still of use
        cost = Cost(solution)
        section = section._replace(cost=cost, plot=memory_plot(solution, cost))
    return section


def _broken(number: int, problem: Problem, conflicts: Sequence[Conflict], pictures: int) -> list[Section]:
    module, function, _, _ = problem
    states = Transcript(problem).scope.states
    sites = [each.steps[-1].site for each in conflicts if each.steps]
    # Past the first op that breaks, what the rules compute means nothing.
    ops = [site.owner if isinstance(site, Value) else site for site in sites]
    horizon = min((op.start for op in ops if isinstance(op, Operation)), default=len(module.source.text))
    flatten = Flattening()

    def describe(value: Value) -> object:
        state = states.get(value)
        if state is None or (isinstance(value.owner, Operation) and value.owner.start >= horizon):
            return value.type
        if value.type.kind == "tensor":
            return Shape(map(flatten, state.dims))
        return str([-1 if each is None else flatten(each) for each in state.entries]) if state.entries else value.type

    rows = _rows(module, function, number, describe)
    graph = dataflow_graph(function, attributes=False)
    flowing = set(slices.activations(graph, function))
    caption = "Numbers mark the steps of the story."
    sections = [
        Section([], _path(each.steps, graph, flowing, rows) if index < pictures else None, caption, conflict=each)
        for index, each in enumerate(conflicts)
    ]
    sections[-1] = sections[-1]._replace(rows=_tensor_rows(rows))
    return sections


def _path(steps: Sequence[Step], graph: Dataflow, flowing: set[Value], rows: dict[Value, ValueRow]) -> Picture | None:
    if not (shown := slices.around(graph, steps)):
        return None
    badges: dict[Value, str] = {}
    for number, step in enumerate(steps, 1):
        for value in slices.values_at(step.site)[:1]:
            badges[value] = f"{badges[value]},{number}" if value in badges else str(number)
    path = {value for step in steps for value in slices.path_of(step)} | set(badges)
    roles = dict.fromkeys(path, "path") | dict.fromkeys(slices.values_at(steps[-1].site)[:1], "broken")
    boxes = {value: row for value, row in rows.items() if value in shown}
    return draw(boxes, slices.edges(graph, shown, path | flowing), roles, badges, path)
