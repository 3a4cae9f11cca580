"""The dataflow graph, in networkx."""

from __future__ import annotations

from typing import TypeAlias

import networkx as nx

from tosashape.ir.program import Function, Operation, Value

Graph: TypeAlias = "nx.DiGraph[Value | Operation]"


def dataflow_graph(function: Function) -> Graph:
    """Edges run from a value to each op that uses it, and from an op to its results and its regions' arguments.

    What a region yields flows into the results of its op, so the graph has no cycle even where the program loops.
    """
    graph: Graph = nx.DiGraph(name=function.name)
    graph.add_nodes_from((value, {"kind": "value", "name": value.name}) for value in function.body.values())
    for op in function.body.walk():
        graph.add_node(op, kind="op", name=op.name)
        graph.add_edges_from((value, op) for value in op.operands)
        graph.add_edges_from((op, value) for value in op.results)
        for region in op.regions:
            graph.add_edges_from((op, value) for value in region.arguments)
            if terminator := region.terminator:
                graph.add_edges_from((terminator, value) for value in op.results)
    return graph
