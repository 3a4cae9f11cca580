"""Ops that change a value's type and leave its shape."""

from __future__ import annotations

from tosashape.ir.types import Type
from tosashape.rules.op import Blocked, Known, Op, Outcomes
from tosashape.rules.registry import rule


@rule("tensor.cast", operands="source")
def cast(op: Op) -> Known:
    return Known(op.ranked(), op.known_entries(0))


@rule("builtin.unrealized_conversion_cast", retypes=False)
def conversion(op: Op) -> Outcomes:
    """A conversion can mean anything. We take it for a change of element type unless its types say otherwise."""
    sources, targets = op.form.operand_types, op.form.result_types
    if len(sources) != len(targets) or not all(map(_keeps_shape, sources, targets)):
        raise Blocked("this conversion may change the shape")
    results: Outcomes = []
    for index, (source, target) in enumerate(zip(sources, targets)):
        rank = op.result_rank(index) if op.known_rank(index) is None else None
        entries = op.known_entries(index) if _keeps_values(source, target) else None
        results.append(Known(op.operand(index, rank), entries))
    return results


def _keeps_shape(source: Type, target: Type) -> bool:
    if "other" in (source.kind, target.kind) or (source.kind == "ranked_shape") != (target.kind == "ranked_shape"):
        return False
    return source.is_compatible(target)


def _keeps_values(source: Type, target: Type) -> bool:
    widened = target.element in ("index", "i64") and source.element in ("index", "i64", "i32")
    return widened or source.element == target.element
