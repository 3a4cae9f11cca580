"""Places boxes and arrows with Graphviz. It is given sizes only, never a name, so fonts and quoting play no part."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

import pygraphviz

_POINTS_PER_INCH = 72
_GRAPHVIZ = Lock()  # it keeps its state in globals


class Layout(NamedTuple):
    width: int
    height: int
    corners: list[tuple[int, int]]  # of each box, at the top left
    curves: list[list[tuple[int, int]]]  # of each arrow: the control points of a spline, then its tip


def lay_out(sizes: Sequence[tuple[int, int]], arrows: Sequence[tuple[int, int]]) -> Layout:
    """Arrows are pairs of positions among the boxes, no two alike."""
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(directed=True, ranksep=0.36, nodesep=0.3, nslimit=4, mclimit=0.5)
        try:
            graph.node_attr.update(shape="box", fixedsize="true", label="")
            graph.edge_attr.update(arrowsize=0.6)
            for index, (width, height) in enumerate(sizes):
                graph.add_node(index, width=width / _POINTS_PER_INCH, height=height / _POINTS_PER_INCH)
            graph.add_edges_from(arrows)
            graph.layout("dot")
            _, _, right, top = map(float, graph.graph_attr["bb"].split(","))
            centres = [graph.get_node(index).attr["pos"] for index in range(len(sizes))]
            splines = [graph.get_edge(*arrow).attr["pos"].removeprefix("e,").split() for arrow in arrows]
        finally:
            graph.close()

    def point(text: str) -> tuple[int, int]:
        x, y = map(float, text.split(","))
        return round(x), round(top - y)

    corners = [(x - width // 2, y - height // 2) for (x, y), (width, height) in zip(map(point, centres), sizes)]
    return Layout(round(right), round(top), corners, [list(map(point, [*rest, tip])) for tip, *rest in splines])
