"""A `tosa.resize` along one axis at another size, once the user has said whether its source gave a factor or a size."""

from __future__ import annotations

from math import gcd
from typing import NamedTuple

from tosashape.ir.constants import is_float
from tosashape.ir.program import Operation
from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing.structure import Structure


class Sampling(NamedTuple):
    """The op's parameters along the axis, and the lengths that they connect."""

    numerator: int
    denominator: int
    offset: int
    before: int
    after: int

    @classmethod
    def of(cls, structure: Structure, op: Operation, axis: int) -> Sampling:
        numerator, denominator = structure.numbers(op, "scale")[2 * axis - 2 : 2 * axis]
        before, after = structure.operands[op][0][axis].size, structure.axes[op.results[0]][axis].size
        return cls(numerator, denominator, structure.numbers(op, "offset")[axis - 1], before, after)

    @property
    def border(self) -> int:
        return self.denominator * (self.after - 1) - self.numerator * (self.before - 1) + self.offset

    @property
    def is_proportional(self) -> bool:
        """Then the same parameters give the same factor at any length."""
        return self.before * self.numerator == self.after * self.denominator

    def at(self, before: int, after: int) -> Sampling | None:
        if self.is_proportional and 2 * self.offset == self.denominator - self.numerator:  # half-pixel centres
            parameters = 2 * after, 2 * before, before - after
        elif self.is_proportional and self.offset == 0:
            parameters = after, before, 0
        elif self.offset == self.border == 0 and min(before, after) > 1:  # aligned corners
            parameters = after - 1, before - 1, 0
        else:
            return None
        numerator, denominator, offset = (each // gcd(*parameters) for each in parameters)
        return Sampling(numerator, denominator, offset, before, after)


def resampled(structure: Structure, op: Operation, axis: int, length: Dim) -> Sampling | None:
    """For an input of this length. None where the old parameters serve, or the new ones are not determined.

    Exporters round a nearest neighbour in ways of their own, and on integers the scale is in the result's values.
    """
    old, given = Sampling.of(structure, op, axis), structure.result.options.interpolation
    is_smooth = structure.word(op, "mode") == "BILINEAR" and is_float(op.results[0].type.element)
    if not is_smooth or not isinstance(length, int):
        return None
    if given == "size":
        return old.at(length, old.after)
    if given == "factor" and not old.is_proportional and length * old.after % old.before == 0:
        return old.at(length, length * old.after // old.before)
    return None
