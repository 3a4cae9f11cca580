"""The dataflow graph and the call graph, in networkx.

networkx takes longer to import than most solves, so a plain `show` or `infer` must not load this module.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TypeAlias

import networkx as nx

from tosashape.ir.attributes import Attributes, BadAttribute
from tosashape.ir.errors import ReadError
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.ir.weights import HOLE

Dataflow: TypeAlias = "nx.DiGraph[Value | Operation]"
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
