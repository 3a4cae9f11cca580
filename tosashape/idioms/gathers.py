"""Gathers at constant indices that stand for one op: a resize, a pad, a strided slice, a roll or windows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from tosashape.idioms.gather_indices import Gathered, coordinates_of
from tosashape.ir.constants import is_constant, is_float
from tosashape.ir.program import Operation, Value
from tosashape.solver.result import Result


class Gathering(NamedTuple):
    idioms: Mapping[Operation, Gathered] = {}  # by the op that gives the result
    inner: frozenset[Operation] = frozenset()  # ops that only those need
    entangled: frozenset[Operation] = frozenset()  # idioms whose indices or weights share an op with the rest

    def inputs(self, op: Operation) -> tuple[Value, ...]:
        """An idiom has only its source."""
        return (self.idioms[op].source,) if op in self.idioms else op.inputs() if op.regions else op.operands


def gathering_of(result: Result) -> Gathering:
    if result.module.forms_by_name.keys().isdisjoint(["tosa.gather", "tosa.scatter"]):
        return Gathering()
    body = result.function.body
    dependent, rounded, gathers, scatters = set(body.arguments), set[Value](), [], set[Operation]()
    for op in body.ops:
        values = op.inputs() if op.regions else op.operands
        if not dependent.isdisjoint(values):
            dependent.update(op.results)
        elif not rounded.isdisjoint(values) or (op.name == "tosa.cast" and is_float(values[0].type.element)):
            rounded.update(op.results)
        if op.name == "tosa.gather" and values[1] not in dependent:
            gathers += [op] * _is_worth_computing(op, values[0] in dependent, values[1] in rounded)
        elif op.name == "tosa.scatter" and dependent.isdisjoint(values[:2]) and values[2] in dependent:
            scatters.update([op] if coordinates_of(op) else ())
    if not (gathers or scatters):
        return Gathering()
    from tosashape.idioms.gather_values import recognised  # with NumPy
    from tosashape.idioms.scattered_edges import scattered_edges

    found = Gathering(recognised(result, gathers, rounded) | dict(scattered_edges(result, scatters)))
    inner = _inner(found, body.ops)
    shared = {value for op in body.ops if op not in inner for value in op.results if not is_constant(value)} - dependent
    entangled = set()
    for op in body.ops:
        if (op in inner or op in found.idioms) and not shared.isdisjoint(op.operands):
            (entangled.add(op) if op in found.idioms else shared.update(op.results))
    return Gathering(found.idioms, frozenset(inner), frozenset(entangled))


def _is_worth_computing(gather: Operation, is_of_inputs: bool, is_rounded: bool) -> bool:
    """Not the look-ups in tables and masks that every language model has."""
    if not all(value.type.is_static and 0 not in value.type.sizes for value in gather.operands):
        return False
    (_, rows, _), (_, count) = (value.type.sizes for value in gather.operands)
    if is_rounded:
        return coordinates_of(gather) is not None
    return is_of_inputs and count > 1 and (count != rows or is_float(gather.results[0].type.element))


def _inner(found: Gathering, ops: list[Operation]) -> set[Operation]:
    was_used, used, inner = set[Value](), set[Value](), set()
    for op in reversed(ops) if found.idioms else ():
        is_idle = len(op.results) == 1 and op.results[0] in was_used and op.results[0] not in used
        if is_idle and op not in found.idioms and not op.regions:
            inner.add(op)
        else:
            used.update(found.inputs(op))
        was_used.update(op.operands)
    return inner
