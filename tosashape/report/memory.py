"""The plot of activation memory along a function's layers."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from tosashape.analyses.cost.figures import Cost, Layer
from tosashape.findings import Findings
from tosashape.ir.errors import Undecided
from tosashape.ir.symbolic.conditions import AtMost
from tosashape.ir.symbolic.dims import Symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.search.questions import sample

_MOST_BARS = 200
_TYPICAL_SIZE = 64  # on the least input, every map has shrunk to a point


class Plot(NamedTuple):
    bars: list[tuple[Layer, int]]  # of each run of layers, the one that takes most, with its bytes
    layers: int
    where: str  # the symbols' values


def memory_plot(solution: Findings, cost: Cost) -> Plot | None:
    """At one valid input. None if that does not make a number of every size."""
    symbols = _typical(solution)
    at = Substitution({Symbol.named(name): size for name, size in symbols.items()})
    points = [(layer, size) for layer in cost.layers if isinstance(size := at(layer.alive_bytes), int)]
    if len(points) < len(cost.layers) or not any(size for _, size in points):
        return None
    run = -(-len(points) // _MOST_BARS)
    bars = [max(points[start : start + run], key=lambda point: point[1]) for start in range(0, len(points), run)]
    return Plot(bars, len(points), ", ".join(f"{name}={size}" for name, size in symbols.items()))


def _typical(solution: Findings) -> dict[str, int]:
    shapes = [shape.dims or () for shape in solution.inputs]
    batches = set(symbols_in(dims[0] for dims in shapes if len(dims) > 1))
    sizes = [each for each in symbols_in(dim for dims in shapes for dim in dims) if each not in batches]
    for where in [AtMost(_TYPICAL_SIZE, each.dim) for each in sizes], []:
        with suppress(Undecided):
            for example in sample(solution.answer, 1, None, None, where):
                return example.symbols
    return {}
