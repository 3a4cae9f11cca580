"""The cut that a conflict can suggest."""

from __future__ import annotations

from collections.abc import Iterable

import networkx as nx

from tosashape.ir.program import Operation, Value
from tosashape.solver.graph import dependency_graph
from tosashape.solver.result import Result

_TAIL_SHARE, _SHORT_TAIL = 4, 12  # the end is a quarter of the ops, or as many as a few dense layers take
_MOST_VALUES = 8


def cut_before(result: Result, ops: Iterable[Operation]) -> list[str] | None:
    """The values for `--to` that drop these ops and all that depends on them. None unless that is just the end.

    The names are those of the result's module, as users see them.
    """
    body, wanted = result.function.body, set(ops)
    graph = dependency_graph(result.module, result.function)
    firsts = [op for op in body.ops if op in wanted or any(not wanted.isdisjoint(each.walk()) for each in op.regions)]
    dropped, varying = (
        {node for layer in nx.bfs_layers(graph, start) for node in layer} for start in (firsts, body.arguments)
    )
    computed = [op for op in body.ops if op in varying and any(value.type.kind == "tensor" for value in op.results)]
    tail = [op for op in computed if op in dropped]
    if not tail or len(tail) > max(len(computed) // _TAIL_SHARE, _SHORT_TAIL):
        return None
    used: set[Value] = {*body.yielded, *[value for op in tail for value in op.inputs()]}
    ends = [value for op in computed if op not in dropped for value in op.results if value in used]
    names = [result.module.source.shown(value.name) for value in ends if value.type.kind == "tensor"]
    return names if 0 < len(names) <= _MOST_VALUES else None
