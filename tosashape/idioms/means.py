"""Sums that one number scales, as in a mean, and the way back from an op to such a sum or number."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import takewhile
from math import inf, isclose, prod
from typing import NamedTuple

from tosashape.ir.constants import is_constant, read_constant
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Form, Function, Module, Operation, Value, producer
from tosashape.ir.types import DYNAMIC

_MOST_FOLLOWED = 32  # ops on one way back
_COPIES = (*MOVES, "tosa.tile")  # these give their operand's elements in another layout or type
SUMS = (*_COPIES, "tosa.reduce_sum")


class Scaling(NamedTuple):
    op: Operation
    position: int  # of its operand that scales
    constant: Operation  # behind that operand
    number: float | None  # None if it is elided
    total: Operation  # the last of the sums that were asked for
    path: list[Operation]  # the sums and moves before the op, the last one first

    @property
    def is_broken(self) -> bool:
        """Whether TFLite's converter took a `?` for -2**63 in the count, which leaves that or 0 in 64 bits.

        It then multiplies by 1/count, or divides a rescale's multiplier by the count, which leaves 0.
        """
        if self.op.name == "tosa.rescale":
            return self.number == 0
        is_direct = origin(self.op.operands[self.position]).owner is self.constant
        return self.op.name == "tosa.mul" and self.number in (inf, 1 / DYNAMIC) and is_direct

    @property
    def sums(self) -> list[Operation]:
        """Those that may belong to the mean, the last one first. The converter puts nothing between them."""
        last = next(at for at, op in enumerate(self.path) if op.name == "tosa.reduce_sum")
        return list(takewhile(lambda op: op.name == "tosa.reduce_sum", self.path[last:]))

    def mean(self, count_of: Callable[[Operation], int]) -> Mean | None:
        """If the number is one over what the last few sums add up, or over one less, as in a variance."""
        sums = [op for op in self.path if op.name == "tosa.reduce_sum"]
        number, element = self.number or 0, self.op.operands[self.position].type.element
        for less in (0, 1) if self.op.name != "tosa.rescale" else ():
            for run in [sums[:length] for length in range(len(sums), 0, -1)]:
                count = prod(map(count_of, run)) - less
                if number == count if self.op.name == "tosa.intdiv" else is_near(number * count, 1, element):
                    return Mean(run, less)
        return None


class Mean(NamedTuple):
    sums: list[Operation]
    less: int  # than their count


def is_near(number: float, other: float, element: str = "f32") -> bool:
    """As near as rounding to the type leaves them. An f64 may have been rounded to f32 on its way."""
    return isclose(number, other, rel_tol={"f16": 2**-10, "bf16": 2**-7}.get(element, 2**-21))


def scalings(module: Module, function: Function, sums: Container[Form]) -> Iterator[Scaling]:
    """Of the sums that have these forms. A weight for each channel is no 1/N, but a splat may be."""
    for op in function.body.walk():
        if op.name not in ("tosa.mul", "tosa.intdiv", "tosa.rescale") or len(op.operands) < 2:
            continue
        for index in (1, 0) if op.name == "tosa.mul" else (1,):
            path = passed(op.operands[1 - index], SUMS)
            total = next((each for each in path if each.form in sums), None)
            constant = origin(op.operands[index], (*_COPIES, "tosa.reciprocal"))
            if total and is_constant(constant) and isinstance(constant.owner, Operation):
                number = scalar(module, op.operands[index])
                if number is not None or set(constant.type.dims or ()) <= {1}:
                    yield Scaling(op, index, constant.owner, number, total, path)


def passed(value: Value, through: Sequence[str] = _COPIES) -> list[Operation]:
    """The ops with these names that lead to the value by their first operands, the last one first."""
    found: list[Operation] = []
    while len(found) < _MOST_FOLLOWED and (op := producer(value, *through)) and op.operands:
        found.append(op)
        value = op.operands[0]
    return found


def origin(value: Value, through: Sequence[str] = _COPIES) -> Value:
    """What those ops start from."""
    return path[-1].operands[0] if (path := passed(value, through)) else value


def behind(value: Value, *names: str) -> Operation | None:
    """The op that gives the value, in any layout or type, if it has one of these names."""
    return producer(origin(value), *names)


def sums_behind(value: Value) -> list[Operation]:
    return [op for op in passed(value, SUMS) if op.name == "tosa.reduce_sum"]


def scalar(module: Module, value: Value) -> float | None:
    """The one number that a constant holds, also behind a reshape, a cast or a reciprocal."""
    reciprocal = behind(value, "tosa.reciprocal")
    contents = read_constant(module, origin(reciprocal.operands[0] if reciprocal else value))
    if contents is None or not contents.is_splat:
        return None
    return (1 / contents.first() if contents.first() else None) if reciprocal else contents.first()


def has_weighted_terms(path: Sequence[Operation]) -> bool:
    """Whether a softmax weights what these sums add up, so that they are a mean already."""
    terms = behind(path[-1].operands[0], "tosa.mul")
    weights = [behind(value, "tosa.mul") for value in (terms.operands[:2] if terms else ())]
    return any(behind(op.operands[0], "tosa.exp") and behind(op.operands[1], "tosa.reciprocal") for op in weights if op)
