"""A reshape whose leading -1 lets a height or a length leak into the batch.

An export that was traced at one size may hold `[-1, 6, 8, ...]`. Other sizes then fit too, as more samples.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tosashape.ir.program import Function, Module, Operation
from tosashape.ir.symbolic.conditions import Condition, Equal
from tosashape.ir.symbolic.dims import Poly
from tosashape.ir.symbolic.factors import cancel
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.solver.result import Result


class Leak(NamedTuple):
    op: Operation
    traced: list[Condition]  # in public symbols, each of which holds at the size that was traced; the surest first


def suspects(module: Module, function: Function) -> list[Operation]:
    """The reshapes of a tensor with a `?` behind its first dim. Most models are cleared by their forms alone."""
    reshapes = [form for form in module.forms_by_name.get("tosa.reshape", ()) if form.operand_types]
    forms = {form for form in reshapes if None in (form.operand_types[0].dims or (0, None))[1:]}
    return [op for op in function.body.ops if op.form in forms] if forms else []


def has_open_batch(answer: Result, op: Operation) -> bool:
    """Whether a reshape's first entry is a -1, and its others are numbers."""
    first, *others = (answer.contents(op.operands[1]) if len(op.operands) > 1 else None) or [0]
    return first is None and all(isinstance(entry, int) for entry in others)


def leaks(free: Result) -> Iterator[Leak]:
    """`free` is the answer without the user's numbers. A -1 that only merges dims, or is split again, is no leak."""
    batches = set(symbols_in(dims[0] for dims in map(free.dims, free.function.results) if dims))
    for op in suspects(free.module, free.function) if batches else ():
        source, result = free.dims(op.operands[0]), free.dims(op.results[0])
        if source and result and has_open_batch(free, op):
            merged, (divisor, *_) = cancel(source[1:], result[1:])
            if divisor != 1 and not batches.isdisjoint(set(symbols_in(merged)) - set(symbols_in(source[:1]))):
                sizes = [Equal(dim, size) for dim, size in zip(source[1:], result[1:]) if isinstance(dim, Poly)]
                yield Leak(op, [Equal(result[0], source[0]), *sizes * (len(result) >= len(source))])
