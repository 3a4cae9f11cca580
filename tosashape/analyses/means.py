"""Sums over a dynamic axis that a constant scales: means, whose count the exporter cannot have known."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import takewhile
from math import inf
from typing import NamedTuple

from tosashape.ir.constants import read_constant
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Form, Function, Module, Operation, Value
from tosashape.ir.types import DYNAMIC

_MOST_FOLLOWED = 8  # ops between a sum or a constant and the op that scales


class Scaling(NamedTuple):
    op: Operation
    position: int  # of its operand that scales
    constant: Operation  # behind that operand
    number: float | None  # None if it is elided
    total: Operation  # the last sum over a dynamic axis
    path: list[Operation]  # the sums and moves before the op, the last one first

    @property
    def is_broken(self) -> bool:
        """Whether TFLite's converter took a `?` for -2**63 in the count, which leaves that or 0 in 64 bits.

        It then multiplies by 1/count, or divides a rescale's multiplier by the count, which leaves 0.
        """
        if self.op.name == "tosa.rescale":
            return self.number == 0
        is_direct = all(op.name in MOVES for op in _sources(self.op.operands[self.position], MOVES) if op.operands)
        return self.op.name == "tosa.mul" and self.number in (inf, 1 / DYNAMIC) and is_direct

    @property
    def sums(self) -> list[Operation]:
        """Those that may belong to the mean, the last one first. The converter puts nothing between them."""
        last = next(at for at, op in enumerate(self.path) if op.name == "tosa.reduce_sum")
        return list(takewhile(lambda op: op.name == "tosa.reduce_sum", self.path[last:]))


def scalings(module: Module, function: Function, dynamic_sums: Container[Form]) -> Iterator[Scaling]:
    for op in function.body.walk():
        if op.name not in ("tosa.mul", "tosa.intdiv", "tosa.rescale") or len(op.operands) < 2:
            continue
        for index in (1, 0) if op.name == "tosa.mul" else (1,):
            path = list(_sources(op.operands[1 - index], (*MOVES, "tosa.reduce_sum")))
            total = next((each for each in path if each.form in dynamic_sums), None)
            if total and (constant := _one_number(op.operands[index])):
                contents = read_constant(module, constant.results[0])
                yield Scaling(op, index, constant, contents.first() if contents else None, total, path)


def _sources(value: Value, through: Container[str]) -> Iterator[Operation]:
    for _ in range(_MOST_FOLLOWED):
        if not isinstance(op := value.owner, Operation):
            return
        yield op
        if op.name not in through or not op.operands:
            return
        value = op.operands[0]


def _one_number(factor: Value) -> Operation | None:
    """The constant behind a factor. A weight for each channel is no 1/N, but a splat may be."""
    for op in _sources(factor, (*MOVES, "tosa.reciprocal")):
        if op.name in ("tosa.const", "arith.constant"):
            dims, text = op.results[0].type.dims, op.form.text
            is_splat = "dense<" in text and "[" not in text and '"0x' not in text
            return op if set(dims or ()) <= {1} or is_splat else None
    return None
