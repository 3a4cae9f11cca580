"""Sums over a changing axis, and the constants that scale them into means."""

from __future__ import annotations

from collections.abc import Iterable
from math import frexp, log, prod, sqrt
from typing import NamedTuple

from tosashape.idioms.means import SUMS, behind, origin, scalar, sums_behind
from tosashape.ir.constants import Dense, is_float
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.resizing import families
from tosashape.resizing.factors import Axes, Factor
from tosashape.resizing.scalars import is_near, may_come_from, numbers_behind
from tosashape.resizing.sizing import Sizing
from tosashape.rewrites.building.run_time import RunTime

# What these make of a sum, with constants or other sums, still grows with its count.
_ARITHMETIC = (
    *("tosa.add", "tosa.sub", "tosa.negate", "tosa.abs", "tosa.clamp", "tosa.maximum", "tosa.minimum"),
    *("tosa.pow", "tosa.log", "tosa.rsqrt", "tosa.reciprocal"),
)
# These only put sums in other places, or choose among them.
_CARRIERS = (
    *MOVES,
    *("tosa.concat", "tosa.tile", "tosa.slice", "tosa.pad", "tosa.reverse", "tosa.reduce_max", "tosa.reduce_min"),
)
_LARGEST_SHIFT = 62


class _Sum(NamedTuple):
    start: Operation  # the first op that sums over a changing axis
    over: Axes  # with the axes that stay, since a mean counts those too
    is_plain: bool = True  # nothing was done to it but summing and moving
    later_count: int = 1  # of the sums since, if it is not plain
    is_weighted: bool = False  # by a softmax or a layer's weights, so that a scale need not come from its count


def _old_count(over: Iterable[Factor]) -> int:
    return prod(axis.size for axis in over)


def _is_weighted(total: Operation) -> bool:
    terms = total if total.name in families.MATMULS else behind(total.operands[0], "tosa.mul")
    weights = [behind(value, "tosa.mul") for value in (terms.operands[:2] if terms else ())]
    return any(behind(op.operands[0], "tosa.exp") and behind(op.operands[1], "tosa.reciprocal") for op in weights if op)


def _through_weights(total: _Sum) -> _Sum | None:
    """A linear layer may come between a sum and the division by its count. One of integers has its own rescale."""
    is_followed = not total.is_weighted and is_float(total.start.results[0].type.element)
    return total._replace(is_plain=False, is_weighted=True) if is_followed else None


class Sums:
    def __init__(self, sizing: Sizing, run_time: RunTime) -> None:
        self._sizing, self._structure, self._run_time = sizing, sizing.structure, run_time
        self._new, self._module = run_time.new, sizing.structure.module
        self._sums: dict[Value, _Sum] = {}
        self.counts: set[tuple[Operation, int]] = set()  # operands that were written anew for the new count

    def follow(self, op: Operation) -> None:
        operands = op.operands if op.name == "tosa.concat" else op.operands[:2]
        found = [index for index, value in enumerate(operands) if value in self._sums] if self._sums else []
        total = self._sums[op.operands[found[0]]] if found else None
        if total and op.name == "tosa.concat" and any(self._sums[operands[at]].over != total.over for at in found):
            over = [axis for at in found for axis in self._sums[operands[at]].over]
            total = total._replace(over=tuple(dict.fromkeys(over)), is_plain=False, is_weighted=False)
        if op.name == "tosa.reduce_sum" or op.name in families.MATMULS:
            total = self._summed(op, total)
        elif total and op.name in ("tosa.mul", "tosa.intdiv"):
            total = self._scaled(op, found[0], total)
        elif total and op.name == "tosa.rescale":
            self._rescaled(op, total)
            total = None
        elif total and op.name in _ARITHMETIC:
            total = self._combined(op, total)
        elif total and op.name in families.CONVOLUTIONS:
            total = _through_weights(total)
        elif op.name not in _CARRIERS:
            total = None
        if total:
            self._sums[op.results[0]] = total

    def _summed(self, op: Operation, earlier: _Sum | None) -> _Sum | None:
        is_matmul, axis = op.name in families.MATMULS, self._structure.along(op)
        if earlier and earlier.is_weighted and earlier.start.name in families.MATMULS:
            earlier = None  # what attention gives is data like any other
        if earlier and earlier.is_plain and not is_matmul:
            is_weighted = earlier.is_weighted and not self._sizing.moves(axis)
            return earlier._replace(over=(*earlier.over, axis), is_weighted=is_weighted)
        if not self._sizing.moves(axis):
            if earlier and is_matmul:
                return _through_weights(earlier)
            return earlier and earlier._replace(later_count=earlier.later_count * axis.size)
        over = [axis] if is_matmul else self._summed_axes(op.results[0])
        for value in op.operands[:2] if is_matmul else [origin(op.operands[0], SUMS)]:
            if scaling := behind(value, "tosa.mul"):
                is_squared = is_matmul and origin(op.operands[0]) is origin(op.operands[1])  # as in a Gram matrix
                self._check_scaled_before(scaling, over, 2 if is_squared else 1)
        if not is_matmul:
            self._sizing.ledger.read("sum", op)
        return _Sum(op, tuple(over), is_weighted=_is_weighted(op))

    def _summed_axes(self, value: Value) -> list[Factor]:
        return list(map(self._structure.along, sums_behind(value)))

    def _check_scaled_before(self, op: Operation, over: list[Factor], power: int) -> None:
        for scale, scaled in (op.operands[:2], op.operands[1::-1]):
            number = scalar(self._module, scale) or 0
            counts = over[:1], over, self._summed_axes(scaled)
            *fits, ends_a_mean = (is_near(number * _old_count(each), 1, scale.type.element) for each in counts)
            fits.append(is_near(number * _old_count(over) ** (1 / power), 1, scale.type.element))
            if any(fits) and not ends_a_mean:
                self._sizing.pin(op, f"it scales by {number:g} before a sum, which may or may not make a mean", over)

    def _counts(self, total: _Sum) -> tuple[int, Dim]:
        return _old_count(total.over), product(map(self._sizing.dim, total.over))

    def _scaled(self, op: Operation, index: int, total: _Sum) -> _Sum | None:
        other = op.operands[1 - index]
        if other in self._structure.dependent:
            return total._replace(is_plain=False) if other in self._sums else None
        number, element = scalar(self._module, other), other.type.element
        if number and is_near(number * total.later_count, 1, element):
            return total._replace(later_count=1)
        if number is None and total.start.name in families.MATMULS:
            return None
        self._sizing.ledger.readings["sum"].pop(total.start, None)
        old, new = self._counts(total)
        sizes = self._structure.sizes(op.results[0]) or ()
        # The old scale may have had the sum's shape, but one element broadcasts just as well.
        if number and total.is_plain and sizes == self._structure.sizes(op.operands[index]):
            if op.name == "tosa.intdiv" and (index, number) == (0, old):
                self._set_count(op, 1, "mean", new)
                return None
            for kind, less in (("mean", 0), ("variance", 1)) if is_float(element) else ():
                if is_near(number * (old - less), 1, element) and new != less:
                    self._set_count(op, 1 - index, kind, new - less)
                    return None
        if total.is_weighted and not may_come_from(number or 0, [old, sqrt(old)], element):
            return None
        scale = "a constant" if number is None else f"{number:g}"
        self._sizing.pin(op, f"it scales a sum of {old} by {scale}, which may depend on that count", total.over)
        return None

    def _set_count(self, op: Operation, index: int, kind: str, count: Dim) -> None:
        self._sizing.ledger.read(kind, op)
        self.counts.add((op, index))
        type, rank = op.operands[index].type, len(self._structure.operands[op][index])
        if op.name == "tosa.intdiv":
            self._new.set_operand(index, self._run_time.count(count, rank))
        elif isinstance(count, int):
            self._new.set_constant(index, Dense.of(type.with_dims((1,) * rank), [1 / count]))
        else:
            self._new.set_operand(index, self._run_time.inverse(count, type.element, rank))

    def _combined(self, op: Operation, total: _Sum) -> _Sum | None:
        others = [value for value in op.operands[:2] if value not in self._sums]
        if not others and len(op.operands) > 1:
            total = total._replace(is_weighted=all(self._sums[value].is_weighted for value in op.operands[:2]))
        if not self._structure.dependent.isdisjoint(others):
            is_added = op.name == "tosa.add" and total.start.name not in families.MATMULS
            return total._replace(is_plain=False) if is_added else None
        old, _ = self._counts(total)
        for number in set().union(*[numbers_behind(self._module, value) for value in others if op.name != "tosa.pow"]):
            if may_come_from(number, [old, sqrt(old), log(old)], op.operands[0].type.element):
                reason = f"it uses {number:g} on a sum of {old}, which may depend on that count"
                self._sizing.pin(op, reason, total.over)
        return total._replace(is_plain=False)

    def _rescaled(self, op: Operation, total: _Sum) -> None:
        """TFLite widens what it averages by a rescale of exactly 1, and what it sums by a larger one.

        ExecuTorch, which alone rounds once, widens both by 1, and makes a mean by a multiplication further on.
        """
        if total.start.name in families.MATMULS:
            return None
        widening = behind(origin(total.start.results[0], SUMS), "tosa.rescale")
        first, last = self._ratio(widening) if widening else None, self._ratio(op)
        is_executorch = self._structure.word(op, "rounding_mode") == "SINGLE_ROUND"
        factor = self._later_factor(op) if is_executorch else None
        if (first and first > 1) or (first == 1 and is_executorch and factor is None):
            return None
        self._sizing.ledger.readings["sum"].pop(total.start, None)
        old, new = self._counts(total)
        is_per_channel = factor is not None and prod(self._structure.sizes(factor) or ()) > 1
        if first != 1 or not last or not total.is_plain or is_per_channel:
            return self._sizing.pin(op, f"it rescales a sum of {old}, which may or may not make a mean", total.over)
        self._sizing.ledger.read("mean", op)
        if isinstance(new, int):
            return self._set_ratio(op, last * old / new, total)
        return self._to_old_count(op, old, new)

    def _later_factor(self, rescale: Operation) -> Value | None:
        """The constant that multiplies its result further on. Quantising has lost which number that was."""
        structure = self._structure
        later = structure.reached(rescale.results[0], ("tosa.rescale", *_CARRIERS))
        factors = [value for op in later if op.name == "tosa.mul" for value in op.operands[:2]]
        return next((value for value in factors if value not in structure.dependent), None)

    def _ratio(self, rescale: Operation) -> float | None:
        multiplier, shift = (scalar(self._module, value) for value in rescale.operands[1:3])
        return None if multiplier is None or shift is None else float(multiplier / 2**shift)

    def _set_ratio(self, op: Operation, ratio: float, total: _Sum) -> None:
        multiplier, shift = op.operands[1:3]
        bits, (fraction, exponent) = (multiplier.type.integer_bits or 32) - 1, frexp(ratio)
        if not 2 <= bits - exponent <= _LARGEST_SHIFT:
            return self._sizing.pin(op, "the new count does not fit its multiplier", total.over)
        self._new.set_constant(1, Dense.of(multiplier.type, [min(round(fraction * 2**bits), 2**bits - 1)]))
        return self._new.set_constant(2, Dense.of(shift.type, [bits - exponent]))

    def _to_old_count(self, op: Operation, old: int, new: Dim) -> None:
        """A multiplier must be constant, so the sum is scaled by old/new first, in two parts that fit 32 bits."""
        run_time, total = self._run_time, self._new.patch.operands(op)[0]
        dims = self._new.patch.type(total).dims or ()
        before, after = (run_time.count(count, len(dims)) for count in (old, new))
        whole = self._new.like("tosa.intdiv", [total, after], dims)
        rest = self._new.like("tosa.sub", [total, run_time.multiply(whole, after, dims)], dims)
        rest = self._new.like("tosa.intdiv", [run_time.multiply(rest, before, dims), after], dims)
        self._new.set_operand(0, self._new.like("tosa.add", [run_time.multiply(whole, before, dims), rest], dims))
