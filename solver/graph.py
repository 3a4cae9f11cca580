"""The dataflow graph and the call graph, in networkx.

networkx takes longer to import than most solves, so a plain `show` or `infer` must not load this module.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeAlias

import networkx as nx

from tosashape.ir.attributes import Attributes, BadAttribute
from tosashape.ir.errors import ReadError
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.ir.types import Type
from tosashape.ir.variables import variable_name
from tosashape.ir.weights import HOLE

Dataflow: TypeAlias = "nx.DiGraph[Value | Operation]"
Dependencies: TypeAlias = "nx.DiGraph[object]"
CallGraph: TypeAlias = "nx.DiGraph[Function]"


def dataflow_graph(function: Function, attributes: bool = True) -> Dataflow:
    """Edges run from a value to each op that uses it, and from an op to its results and its regions' arguments.

    What a region yields flows into the results of its op, so the graph has no cycle even where the program loops.
    An edge's `positions` are those of its value among the operands, results or arguments: `(0, 1)` in `add %x, %x`.
    Without `attributes`, those of each op are left empty, which saves the time of decoding them.
    """
    graph: Dataflow = nx.DiGraph(name=function.name)
    graph.add_nodes_from((value, {"kind": "value", "name": value.name}) for value in function.body.values())
    decoded = cache(_decoded)

    def link(op: Operation, values: Sequence[Value]) -> None:
        graph.add_edges_from((op, value, {"positions": (index,)}) for index, value in enumerate(values))

    for op in function.body.walk():
        graph.add_node(op, kind="op", name=op.name, attributes=dict(decoded(op.form.attributes)) if attributes else {})
        positions: dict[Value, list[int]] = {}
        for index, value in enumerate(op.operands):
            positions.setdefault(value, []).append(index)
        graph.add_edges_from((value, op, {"positions": tuple(found)}) for value, found in positions.items())
        link(op, op.results)
        for region in op.regions:
            link(op, region.arguments)
            if terminator := region.terminator:
                link(terminator, op.results)
    return graph


def _decoded(attributes: Attributes) -> dict[str, object]:
    with suppress(BadAttribute, ReadError):  # the text of an op whose grammar we do not know may hold anything
        return {name: _attribute(attributes, name) for name in attributes.entries}
    return {}


def _attribute(attributes: Attributes, name: str) -> object:
    """Flags, integers and lists of them as Python's. Anything else as it is written, with `...` for long weights."""
    text = attributes[name]
    if text in ("", "true", "false"):
        return attributes.flag(name)
    for read in (attributes.integer, attributes.integers):
        with suppress(BadAttribute):
            return read(name)
    return re.sub(HOLE, "...", text)


class State(NamedTuple):
    """A variable or a global by its name, or a buffer by its value."""

    key: str | Value


def dependency_graph(module: Module, function: Function) -> Dependencies:
    """Of the function's own ops, in which an op with regions is one node. Edges run to each node from what it needs.

    An op that reads a `State` needs all that write it, also the later ones, since it lasts from one run to the next.
    """
    graph: Dependencies = nx.DiGraph()
    ops = function.body.ops[:-1] if function.body.terminator else function.body.ops
    graph.add_nodes_from([*function.body.arguments, *ops])
    graph.add_edges_from([(value, op) for op in ops for value in (op.inputs() if op.regions else op.operands)])
    graph.add_edges_from([(op, value) for op in ops for value in op.results])
    calls = call_graph(module) if module.has_calls else None

    def touched(op: Operation, caller: Function) -> Iterator[tuple[State, bool]]:
        for each in [op, *[inner for region in op.regions for inner in region.walk()]]:
            yield from _touched(each)
            if each.name == "func.call" and (callee := module.callee(caller, each)):
                yield from touched_by_callee(callee)

    @cache
    def touched_by_callee(callee: Function) -> set[tuple[State, bool]]:
        reached = [callee, *nx.descendants(calls, callee)] if calls else []
        return {each for function in reached for op in function.body.walk() for each in _touched(op)}

    stateful = {form for form in module.forms if _names_state(form.name) or form.name == "func.call"}
    stateful.update(form for form in module.forms if any(map(_is_buffer, form.operand_types)))
    for op in [op for op in ops if op.form in stateful or op.regions]:
        graph.add_edges_from((op, state) if writes else (state, op) for state, writes in touched(op, function))
    return graph


def _names_state(name: str) -> bool:
    return name.startswith("tosa.variable") or ".global" in name


def _is_buffer(type: Type) -> bool:
    return type.element.startswith("memref") or "resource" in type.element


def _touched(op: Operation) -> Iterator[tuple[State, bool]]:
    """Each with whether the op writes it. We cannot tell what an op does with a buffer, unless it has a result."""
    if _names_state(op.name):
        with suppress(BadAttribute):
            name = variable_name(op.form) if op.name.startswith("tosa.") else op.form.attributes.symbol("global")
            yield State(name or ""), not op.results
    for value in op.operands:
        if _is_buffer(value.type):
            yield State(value), not op.results
            yield State(value), False


def call_graph(module: Module) -> CallGraph:
    """Every function, with an edge to each that it calls. An edge's `calls` are those ops, in the order of the text.

    Recursion shows as a cycle. `nx.bfs_layers(graph, entries)` lists what some functions reach.
    """
    graph: CallGraph = nx.DiGraph()
    graph.add_nodes_from(module.functions)
    for function in module.functions:
        for op in function.body.walk():
            if op.name == "func.call" and (callee := module.callee(function, op)):
                graph.add_edge(function, callee)
                graph[function][callee].setdefault("calls", []).append(op)
    return graph
