"""What a page says: a section for each function that was solved, or for each conflict."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from tosashape.conflict import ShapeConflict
from tosashape.explanation.records import Conflict
from tosashape.ir.dims import Flattening
from tosashape.ir.errors import shorten
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.questions import first_sizes
from tosashape.report import slices
from tosashape.report.picture import Picture, Row, draw
from tosashape.shape import Shape
from tosashape.solution import Solution
from tosashape.solver.graph import dataflow_graph
from tosashape.solver.transcript import transcribe

_MOST_CONFLICTS = 20  # that get a picture


class Section(NamedTuple):
    rows: list[Row]
    picture: Picture | None
    caption: str
    solution: Solution | None = None
    sizes: list[tuple[str, list[int], bool]] = []  # noqa: RUF012 - a symbol, its first values, and if there are more
    conflict: Conflict | None = None


class Page(NamedTuple):
    title: str
    verdict: str
    ops: int
    spec: str
    sections: list[Section]


def _title(module: Module) -> str:
    return shorten(os.path.basename(module.source.name), 100)


def _count_ops(functions: Iterable[Function]) -> int:
    return sum(1 for function in functions for _ in function.body.walk())


def _rows(module: Module, function: Function, section: int, shape_of: Callable[[Value], Shape]) -> dict[Value, Row]:
    text_of = cache(lambda shape: shorten(str(shape), 400))
    inputs = set(function.body.arguments)
    rows = {}
    for index, value in enumerate(function.body.values()):
        op = value.owner.name if isinstance(value.owner, Operation) else "input" if value in inputs else "argument"
        is_tensor = value.type.kind == "tensor"
        rows[value] = Row(
            f"v{section}-{index}",
            shorten(module.source.shown(value.name), 100),
            shorten(op.removeprefix("tosa.")),
            text_of(shape_of(value)) if is_tensor else shorten(str(value.type)),
            shorten(value.type.element) if is_tensor else "",
            module.source.line(module.place(value)),
        )
    return rows


def _tensor_rows(rows: dict[Value, Row]) -> list[Row]:
    """Constants last: files start with hundreds of them."""
    tensors = [row for value, row in rows.items() if value.type.kind == "tensor"]
    return sorted(tensors, key=lambda row: row.op in ("const", "arith.constant"))


def solution_page(solution: Solution) -> Page:
    functions = solution.functions
    verdict = "exact" if all(each.exact for each in functions) else "inexact"
    ops = _count_ops(each.analysis.function for each in functions)
    return Page(
        _title(solution.model.module), verdict, ops, solution.spec, [_solved(*each) for each in enumerate(functions)]
    )


def _solved(number: int, solution: Solution) -> Section:
    function = solution.analysis.function
    rows = _rows(solution.model.module, function, number, solution.__getitem__)
    gaps = [] if solution.exact else solution.analysis.gaps
    unsure = dict.fromkeys(value for gap in gaps for value in slices.values_at(gap.site) if value in rows)
    flowing = slices.activations(function)
    marked = [value for value in flowing if value in unsure]
    shown = set(slices.overview(function, flowing, marked, lambda value: rows[value].shape))
    roles = dict.fromkeys(function.body.arguments, "end") | dict.fromkeys(function.results, "end")
    links = slices.links(dataflow_graph(function), shown, set(flowing))
    boxes = {value: row for value, row in rows.items() if value in shown}
    picture = draw(boxes, links, roles | dict.fromkeys(marked, "unsure"), {}, ()) if shown else None
    caption = "Constants and arithmetic on shapes are left out."
    if len(shown) < len(flowing):
        caption = f"{len(shown)} of {len(flowing):,} tensors: the first of each kind. Dashed arrows skip ops."
    return Section(_tensor_rows(rows), picture, caption, solution, first_sizes(solution.analysis, solution.lock))


def conflict_page(error: ShapeConflict) -> Page:
    function, module = error.function, error.module
    states = transcribe(module, function, error.givens, error.options).states
    at_ops = [each.steps[-1].site for each in error.conflicts if each.steps]
    # Past the first op that breaks, what the rules compute means nothing.
    horizon = min((site.start for site in at_ops if isinstance(site, Operation)), default=len(module.source.text))
    flatten = Flattening()

    def shape_of(value: Value) -> Shape:
        state = states.get(value)
        return Shape(map(flatten, state.dims) if state and value.owner.start < horizon else None)

    rows = _rows(module, function, 0, shape_of)
    for value, row in rows.items():
        if value.type.kind == "tensor" and not shape_of(value).has_rank:
            rows[value] = row._replace(shape=shorten(str(value.type), 400))
    sections = [_broken(each, rows, index < _MOST_CONFLICTS) for index, each in enumerate(error.conflicts)]
    sections[-1] = sections[-1]._replace(rows=_tensor_rows(rows))
    return Page(_title(module), "conflict", _count_ops([function]), error.options.spec.version, sections)


def _broken(conflict: Conflict, rows: dict[Value, Row], with_picture: bool) -> Section:
    steps, picture = conflict.steps, None
    graph = dataflow_graph(conflict.function) if with_picture and steps else None
    if graph and (shown := {value for value in slices.around(graph, steps, lambda v: v.owner.start) if value in rows}):
        badges: dict[Value, str] = {}
        for number, step in enumerate(steps, 1):
            for value in slices.values_at(step.site)[:1]:
                badges[value] = f"{badges[value]},{number}" if value in badges else str(number)
        path = {value for step in steps for value in slices.path_of(step)} | set(badges)
        roles = dict.fromkeys(path, "path") | dict.fromkeys(slices.values_at(steps[-1].site)[:1], "broken")
        links = slices.links(graph, shown, path | set(slices.activations(conflict.function)))
        picture = draw({value: row for value, row in rows.items() if value in shown}, links, roles, badges, path)
    caption = "Numbers are the steps of the story. From where it breaks on, types are as declared."
    return Section([], picture, caption, conflict=conflict)
