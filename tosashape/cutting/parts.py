"""Which of a function's ops and inputs a cut needs."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import networkx as nx

from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.solver.graph import Dependencies, State, dependency_graph

_END = "the end of the cut"


class Parts:
    def __init__(self, module: Module, function: Function) -> None:
        self._body = function.body
        self.graph: Dependencies = dependency_graph(module, function)

    def needed(self, ends: Iterable[Value], starts: Collection[Value] = (), to_the_end: bool = False) -> set[object]:
        """The ops and values that give `ends` from `starts` and the function's inputs.

        An op with no result checks or stores something. If the cut goes `to_the_end`, such ops after `starts` stay.
        """
        graph = self.graph
        severed = [(value.owner, value) for value in starts if isinstance(value.owner, Operation)]
        graph.remove_edges_from(severed)
        graph.add_edges_from((value, _END) for value in ends)
        found: set[object] = set(nx.ancestors(graph, _END))
        if effects := list(self._effects(found, to_the_end)):
            graph.add_edges_from((op, _END) for op in effects)
            found = set(nx.ancestors(graph, _END))
        graph.remove_node(_END)
        graph.add_edges_from(severed)
        return found

    def _effects(self, kept: set[object], to_the_end: bool) -> Iterable[Operation]:
        """Those that bear only on tensors that are kept, and on shapes and constants."""
        ops = self._body.ops[:-1]
        last = len(ops) if to_the_end else max([at for at, op in enumerate(ops) if op in kept], default=0)
        at_hand = {value for value in self._body.arguments if value in kept}
        for op in ops[:last] if not all(op.results for op in ops[:last]) else ():
            is_possible = all(value in at_hand for value in self.graph.pred[op] if not isinstance(value, State))
            is_free = is_possible and not any(value.type.kind == "tensor" for value in op.results if op.operands)
            at_hand.update(value for value in op.results if is_free or value in kept)
            writes = any(isinstance(each, State) for each in self.graph.succ[op])
            if is_possible and not op.results and not writes:
                yield op
