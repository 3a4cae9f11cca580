"""Runs a function of one sample on N of them, as `jax.vmap` does. Nothing here is a guess.

`samples` keeps track of where the samples lie in each value, `rules` has a rule for each family of TOSA ops, and
`other_ops` asks any other op's shape rule.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from tosashape.ir.patch import Patch
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing.batching.rules import Batching, spread
from tosashape.rewrites.building.new_ops import new_ops
from tosashape.solver.result import Result


def batch(
    result: Result, inputs: Mapping[Value, int], size: Dim, patch: Patch, result_axes: Mapping[int, int]
) -> list[tuple[Operation, str]]:
    """Each of these inputs has a 1 on its axis, which becomes `size`. So has each result that `result_axes` lists.

    In another result, the samples follow each other along the first dim. Gives the ops that refuse, each with its
    reason. If there are any, the patch is of no use.
    """
    with new_ops(patch, result.function) as new:
        batching = Batching(result, new, size, inputs, result_axes)
        batching.function()
    return batching.refusals


def batched_results(result: Result, inputs: Iterable[Value]) -> list[int]:
    """The positions of the results that differ from sample to sample."""
    spread(result.function.body.ops, batched := set(inputs))
    return [position for position, value in enumerate(result.function.results) if value in batched]
