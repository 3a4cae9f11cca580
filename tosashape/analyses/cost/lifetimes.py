"""Which tensors of a function take a buffer, and up to which op."""

from __future__ import annotations

from collections.abc import Collection

import networkx as nx

from tosashape.ir.program import Block, Function, Operation, Value, producer
from tosashape.solver.graph import dataflow_graph

_RESHAPES = {"tosa.reshape", "tensor.reshape", "tensor.collapse_shape", "tensor.expand_shape", "tensor.cast"}
_FUSING = {"tosa.rescale", "tosa.clamp"}
_READING_ONLY_SHAPES = {"tosa.dim", "tensor.dim", "tfl.shape", "shapex.get_ranked_shape", "shape.shape_of"}


class Lifetimes:
    """An op is a step of its own, unless it passes its operands' buffers on to its users."""

    def __init__(self, function: Function, stand_ins: Collection[Operation] = ()) -> None:
        """`stand_ins` are ops that count as part of their users."""
        self._graph = graph = dataflow_graph(function, attributes=False)
        ops = list(function.body.walk())
        # What follows from constants and sizes alone is folded once the sizes are known, so it is no activation.
        sources: list[Value | Operation] = [op for op in ops if op.name == "tosa.variable_read"]
        sources += function.body.arguments
        graph.remove_nodes_from([op for op in ops if op.name in _READING_ONLY_SHAPES])
        self.active = {node for layer in nx.bfs_layers(graph, sources) for node in layer}
        self.fused: dict[Operation, Operation] = {}  # for a rescale or a clamp, the op that it is one step with
        self._see_through = {op for op in ops if op.name in _RESHAPES or op in stand_ins}
        for op in ops:
            if op.name in _FUSING and op in self.active and (feeding := self._feeding_only(op)):
                self.fused[op] = feeding
        self._passing = self._see_through | set(self.fused.values())

    def _feeding_only(self, op: Operation) -> Operation | None:
        feeding = op.operands[0].owner
        while isinstance(feeding, Operation) and feeding in self._see_through and feeding.operands:
            feeding = feeding.operands[0].owner
        if not isinstance(feeding, Operation) or feeding in self._see_through or feeding.regions:
            return None
        is_plain = len(feeding.results) == 1 and feeding.name != "func.call"
        return feeding if is_plain and self._users(feeding.results[0]) == {op} else None

    def _users(self, value: Value) -> set[Operation]:
        """Up to two of them, which is enough to tell whether there is just one."""
        users, work = set[Operation](), [value]
        while work and len(users) < 2:
            for user in self._graph.successors(work.pop()):
                assert isinstance(user, Operation)
                if user in self._see_through:
                    work += user.results
                else:
                    users.add(user)
                if len(users) > 1:
                    break
        return users

    def is_step(self, op: Operation) -> bool:
        return op not in self._passing

    def has_buffer(self, value: Value) -> bool:
        return value in self.active and value.type.kind == "tensor" and value.owner not in self._passing

    def buffer_of(self, value: Value) -> Value:
        while reshape := producer(value, *_RESHAPES):
            value = reshape.operands[0]
        return value

    def ends(self, block: Block) -> dict[Value, int]:
        """For each activation that the block defines, the place of the last step that needs it."""
        places: dict[object, int] = {op: place for place, op in enumerate(block.ops)}
        for place, op in enumerate(block.ops):
            places.update((inner, place) for region in op.regions for inner in region.walk())
        ends: dict[Value, int] = {}

        def settle(values: Collection[Value], start: int) -> None:
            for value in filter(self.active.__contains__, values):
                ends[value] = max([start, *map(places.__getitem__, self._graph.successors(value))])

        for place, op in reversed(list(enumerate(block.ops))):
            settle(op.results, place)
            if op in self._passing:
                places[op] = max([ends.get(value, place) for value in op.results], default=place)
        settle(block.arguments, 0)
        return ends
