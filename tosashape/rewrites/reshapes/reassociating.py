"""Turns the reshapes that only merge or split axes into `tensor.collapse_shape` and `tensor.expand_shape`."""

from __future__ import annotations

from functools import lru_cache
from math import prod

from tosashape.ir.patch import Attribute, Patch
from tosashape.ir.program import Operation, Value
from tosashape.ir.types import DeclaredDims
from tosashape.rewrites.building.new_ops import NewOps, new_ops
from tosashape.rewrites.building.tensor_ops import Size, cast, expansion, quotient, size_of
from tosashape.rewrites.reshapes.emptiness import refuse_empty_again
from tosashape.rewrites.reshapes.regrouping import Regrouping, planners
from tosashape.rules.op import Dims, declared
from tosashape.solver.result import Result


def rewrite(result: Result, patch: Patch) -> None:
    body, dispensable = result.function.body, set[Value]()
    with new_ops(patch, result.function) as new:
        for planner in planners(result, new.has_output_shape):
            dispensable |= planner.dispensable
            for op, plan in planner.plans.items():
                _write(new.at(op, planner.block), op, plan, planner.solved.sizes(op.results[0]))
                new.released.update(helper.results[0] for helper in patch.before.get(op, ()))
        # What was unused before is not ours to remove.
        new.released |= dispensable.intersection([value for op in body.walk() for value in op.operands])
    refuse_empty_again(patch, body)


def _write(new: NewOps, op: Operation, plan: Regrouping, solved: DeclaredDims | None) -> None:
    patch, (result,), source = new.patch, op.results, new.patch.substitute(plan.source)
    if plan.groups is None:
        patch.replace(op, "tensor.cast", [source])
        if source.type == result.type:
            patch.replace_uses(result, source)
        return
    expands = len(plan.after) > len(plan.before)
    high, low = _sizes(plan.after if expands else plan.before, tuple(map(tuple, plan.groups)))
    source = cast(new, source, source.type.with_dims(low if expands else high))
    type = source.type.with_dims(high if expands else low)
    name, operands, attributes = "tensor.collapse_shape", [source], dict[str, Attribute](reassociation=plan.groups)
    if expands:
        name, sizes = "tensor.expand_shape", _output_shape(new, plan, source) if new.has_output_shape else None
        operands, attributes = expansion(source, plan.groups, sizes)
    # Where the types were not refined first, the sizes that the facts fixed go into a cast.
    known = type.with_dims(solved)
    if type == known == result.type:
        patch.replace(op, name, operands, attributes)
    else:
        regrouped = patch.insert(op, name, operands, type, attributes, "regrouped")
        patch.replace(op, "tensor.cast", [regrouped if known == result.type else cast(new, regrouped, known)])


def _output_shape(new: NewOps, plan: Regrouping, source: Value) -> list[Size]:
    sizes: dict[int, Size] = {axis: dim for axis, dim in enumerate(plan.after) if isinstance(dim, int)}
    sizes |= {axis: size_of(new, *holder) for axis, holder in plan.holders.items()}
    for position, group in enumerate(plan.groups or []):
        for axis in [axis for axis in group if axis not in sizes]:
            others = [sizes[other] for other in group if other != axis]
            size = size_of(new, source, position)
            size = quotient(new, size, prod(other for other in others if isinstance(other, int)))
            for divisor in [other for other in others if isinstance(other, Value)]:
                size = quotient(new, size, divisor)
            sizes[axis] = size
    return [sizes[axis] for axis in range(len(plan.after))]


@lru_cache
def _sizes(dims: Dims, groups: tuple[tuple[int, ...], ...]) -> tuple[DeclaredDims, DeclaredDims]:
    """At the higher rank and the lower. MLIR wants a collapsed dim to be `?` just where one of its group is."""
    high = declared(dims)
    parts = [[high[axis] for axis in group] for group in groups]
    return high, tuple([None if None in part else prod(size or 0 for size in part) for part in parts])
