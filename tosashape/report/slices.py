"""Chooses the values that a picture shows, and links them across those that it leaves out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, islice

import networkx as nx

from tosashape.ir.program import Function, Operation, Value
from tosashape.solver.explanation.explain import Step
from tosashape.solver.facts import Site
from tosashape.solver.graph import Dataflow

_MOST_BOXES = 120
_MOST_DISTANT_SOURCES = 2  # a residual stream would otherwise link every block to every later one
_MOST_NEIGHBOURS = 4

# From, to, and how many ops are left out between them.
Edge = tuple[Value, Value, int]


def values_at(site: Site | None) -> Sequence[Value]:
    if isinstance(site, Function):
        return site.results
    return (site.results or site.operands) if isinstance(site, Operation) else [site] if site else []


def activations(graph: Dataflow, function: Function) -> list[Value]:
    """The tensors that are computed from inputs, which leaves out weights and the arithmetic on shapes."""
    shapes = {value for op in function.body.walk() for value in op.results if value.type.kind != "tensor"}
    sources = [*function.body.arguments, *[op for op in function.body.walk() if op.regions]]
    live = set(chain.from_iterable(nx.bfs_layers(nx.restricted_view(graph, shapes, []), sources)))
    tensors = [value for value in function.body.values() if value.type.kind == "tensor"]
    return [value for value in tensors if value in live] or tensors


def overview(
    function: Function, values: Sequence[Value], marked: Iterable[Value], shape_of: Callable[[Value], str]
) -> list[Value]:
    """All of them if they are few. Otherwise, as layers repeat, the first of each shape and then of each op on it."""
    if len(values) <= _MOST_BOXES:
        return list(dict.fromkeys([*values, *islice(marked, _MOST_BOXES)]))

    def firsts(among: Sequence[Value], key: Callable[[Value], object]) -> list[Value]:
        return list({key(value): value for value in reversed(among)}.values())[::-1]

    few, inputs = _MOST_BOXES // 6, set(function.body.arguments)
    used = [value for op in function.body.walk() for value in op.operands if value in inputs]
    values = [value for value in values if value not in inputs]
    wanted = [
        *firsts(used, shape_of)[:few],
        *firsts(function.results, shape_of)[:few],
        *islice(marked, few),
        *firsts(values, shape_of),
        *firsts(values, lambda value: (shape_of(value), getattr(value.owner, "name", None))),
    ]
    return list(dict.fromkeys(wanted))[:_MOST_BOXES]


def path_of(step: Step) -> list[Value]:
    return [*step.values, *[value for op in step.ops for value in op.results]]


def around(graph: Dataflow, steps: Sequence[Step]) -> set[Value]:
    """A value for each step of a story, and the tensors that feed and follow the last."""
    wanted = [value for step in steps for value in values_at(step.site)[:1] if value in graph]
    for value in wanted[-1:]:
        for side in (graph.pred, graph.succ):
            near = [other for op in side[value] for other in side[op] if isinstance(other, Value)]
            wanted += [other for other in near if other.type.kind == "tensor"][:_MOST_NEIGHBOURS]
    return set(wanted)


def edges(graph: Dataflow, shown: Collection[Value], through: Collection[Value]) -> list[Edge]:
    """Each shown value's nearest shown sources, by way of ops and of the values in `through`."""
    found: list[Edge] = []
    linked: set[Value] = set()
    sources: dict[Value | Operation, dict[Value, int]] = {}
    for node in nx.topological_sort(graph):
        if isinstance(node, Value) and node not in shown and node not in through:
            continue
        reaching: dict[Value, int] = {}
        for before in graph.pred[node]:
            for source, skipped in sources.get(before, {}).items():
                reaching[source] = min(skipped, reaching.get(source, skipped))
        # One that has no arrow yet goes first, so that no box is left on its own.
        nearest = sorted(reaching.items(), key=lambda pair: (pair[0] in linked, pair[1]))
        kept = [pair for rank, pair in enumerate(nearest) if not pair[1] or rank < _MOST_DISTANT_SOURCES]
        if isinstance(node, Operation):
            sources[node] = dict(kept)
        elif node in shown:
            found += [(source, node, skipped) for source, skipped in kept]
            linked.update(source for source, _ in kept)
            sources[node] = {node: 0}
        else:
            sources[node] = {source: skipped + 1 for source, skipped in kept[:_MOST_DISTANT_SOURCES]}
    return found
