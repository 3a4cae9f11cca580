"""Places boxes and arrows with Graphviz. It is given sizes only, never a name, so fonts and quoting play no part."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Lock

import pygraphviz

_POINTS_PER_INCH = 72
_GRAPHVIZ = Lock()  # it keeps its state in globals
_Point = tuple[int, int]


def lay_out(sizes: Sequence[_Point], arrows: list[tuple[int, int]]) -> tuple[_Point, list[_Point], list[list[_Point]]]:
    """The size of the whole; each box's top left corner; and each arrow's control points, then its tip.

    Arrows are pairs of positions among the boxes, no two alike.
    """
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

    def point(text: str) -> _Point:
        x, y = map(float, text.split(","))
        return round(x), round(top - y)

    corners = [(x - width // 2, y - height // 2) for (x, y), (width, height) in zip(map(point, centres), sizes)]
    return (round(right), round(top)), corners, [list(map(point, [*rest, tip])) for tip, *rest in splines]
