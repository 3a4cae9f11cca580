"""`scale`: a number that equals a count of elements, its root or its logarithm, or one over that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import prod

from tosashape.idioms.means import SUMS, Scaling, behind, has_weighted_terms, passed, scalar, scalings
from tosashape.ir.constants import is_float
from tosashape.ir.program import Operation, Value
from tosashape.resizing import families
from tosashape.resizing.factors import Axes, leaves_of
from tosashape.resizing.question import Meaning, Odds, Option, Site, unless
from tosashape.resizing.questions import counts, rescales, size_lists
from tosashape.resizing.questions.common import as_variants
from tosashape.resizing.questions.counts import (
    MOST_ALIKE,
    Counts,
    Formula,
    Reckoning,
    is_weighted,
    reckonings,
)
from tosashape.resizing.questions.positions import Positions, limits_of
from tosashape.resizing.reach import Reach

_ARITHMETIC = ("tosa.mul", "tosa.intdiv", "tosa.add", "tosa.sub", "tosa.maximum", "tosa.minimum")
_COMPARISONS = ("tosa.greater", "tosa.greater_equal", "tosa.equal")
_ROUND = (10, 20, 50, 100, 200, 1000)
_ROUND_ALONG_ONE_AXIS = (*_ROUND, 5, 25, 1, 2, 4, 8, 16, 32, 64)
_LEAST_COUNT = 5  # halves and thirds are everywhere


class Scales:
    def __init__(self, reach: Reach, positions: Positions) -> None:
        self._reach, self._structure, self._positions = reach, reach.structure, positions
        module, function = reach.module, reach.structure.result.function
        self._number: Callable[[Value], float | None] = cache(lambda value: scalar(module, value))
        self._counts_of = cache(self._counts)
        sums = {op.form for op in self._structure.operands if op.name == "tosa.reduce_sum"}
        self._scalings = {each.op: each for each in scalings(module, function, sums)} if sums else {}
        self._reduced: Counts = {}  # of what was summed, pooled or sliced so far
        self._of_inputs: Counts = {}
        for value in self._structure.arguments:
            _add(self._of_inputs, self._counts_of(self._structure.axes[value]))

    def sites(self) -> Iterator[Site]:
        structure = self._structure
        for op, operands in structure.operands.items():
            if op in structure.opaque or op in self._positions.accounted:
                continue
            if op.name in families.CONVOLUTIONS:
                yield from self._in_weights(op)
            if op.name in (*families.REDUCTIONS, "tosa.slice", *families.POOLS, *families.MATMULS):
                _add(self._reduced, self._taken_away(op, operands[0]))
            if op.name == "tosa.rescale":
                yield from rescales.sites(self._reach, op, self._scalings.get(op))
            elif (scaling := self._scalings.get(op)) and scaling.number:
                yield from self._of_sum(scaling)
            elif op.name == "tosa.clamp":
                yield from size_lists.limits(self._reach, op, self._lengths(op, 0), self._positions.counts(op, 0))
            elif op.name in _ARITHMETIC + _COMPARISONS:
                for index in (0, 1):
                    yield from self._anywhere(op, index) if op.operands[index] not in structure.dependent else ()

    def _counts(self, axes: Axes) -> Counts:
        """Of each axis that may change: alone, with its neighbour, and with all the rest."""
        found: Counts = {}
        long = tuple([axis for axis in axes if axis.size > 1])
        runs = [*zip(long), *pairwise(long), *zip(leaves_of(long)), long[1:], long]
        for run in [run for run in runs if any(map(self._reach.may_change, run))]:
            _add(found, {prod(axis.size for axis in run): [run]})
        return found

    def _lengths(self, op: Operation, index: int) -> Counts:
        """Positions may meet any length, and other values those of the inputs."""
        return self._positions.lengths if self._positions.counts(op, index) else self._of_inputs

    def _taken_away(self, op: Operation, axes: Axes) -> Counts:
        is_whole = op.name in families.POOLS or op.name == "tosa.slice"
        return self._counts_of(axes) if is_whole or self._reach.may_change(self._structure.along(op)) else {}

    def _in_weights(self, op: Operation) -> Iterator[Site]:
        """TFLite's converter folds a scale between a sum and a dense layer into the weights."""
        structure, path = self._structure, passed(op.operands[0], SUMS)
        over = tuple(
            [structure.along(each) for each in path if each.name == "tosa.reduce_sum" and each not in structure.opaque]
        )
        if (
            any(map(self._reach.may_change, over))
            and is_float(op.operands[0].type.element)
            and not has_weighted_terms(path)
        ):
            found = [Reckoning(each, over) for each in (counts.INVERSE, counts.OF_SUMS[2], counts.ROOT)]
            options = as_variants(
                "count", [Option("", f"they hold {each.text(self._reach)}", each.as_gain) for each in found]
            )
            options.append(Option("fixed", "a plain sum", lambda sizes: Meaning(), reading="sum"))
            text = "this layer takes a sum, and the file does not say whether its weights hold a scale by the count"
            yield Site("scale", op, over, text, options, "weights")

    def _of_sum(self, scaling: Scaling) -> Iterator[Site]:
        op, index, number, along = scaling.op, scaling.position, scaling.number or 0, self._structure.along
        sums = [each for each in scaling.path if each.name == "tosa.reduce_sum" and each not in self._structure.opaque]
        summed = tuple(map(along, sums))
        mean = scaling.mean(lambda each: along(each).size if each in sums else 0)
        over = tuple(map(along, mean.sums)) if mean else summed
        if mean and any(map(self._reach.may_change, over)):
            formula = counts.COUNT if op.name == "tosa.intdiv" else counts.OF_SUMS[1 + mean.less]
            count = prod(axis.size for axis in over) - mean.less
            is_round = count in (_ROUND_ALONG_ONE_AXIS if len(leaves_of(over)) == 1 else _ROUND)
            reading = "variance" if mean.less else "mean"
            text = f"this scales a sum of {count + mean.less} by {number:g}, which may or may not make a {reading}"
            yield self._site(op, index, number, [Reckoning(formula, over)], text, unless(is_round), reading)
        elif not mean:
            found = self._reckonings(op, index, number, (*counts.OF_SUMS, *counts.CURVED), self._counts_of(summed))
            if any(map(self._reach.may_change, summed)) and not found and not has_weighted_terms(scaling.path):
                formulas = [counts.COUNT] if op.name == "tosa.intdiv" else [counts.INVERSE, counts.ROOT]
                found = [
                    Reckoning(each._replace(code=f"a fixed number times {each.code}"), summed) for each in formulas
                ]
            if found:
                yield self._site(op, index, number, found, f"this scales a sum by {number:g}, which may hold its count")

    def _anywhere(self, op: Operation, index: int) -> Iterator[Site]:
        value, other = op.operands[index], op.operands[1 - index]
        is_position = self._positions.counts(op, 1 - index)
        if (number := self._number(value)) is None:
            yield from size_lists.sites(self._reach, op, index, self._lengths(op, 1 - index), is_position)
            return
        if abs(number) in (0, 1) or not (is_position or is_float(value.type.element) or op.name == "tosa.intdiv"):
            return
        own = self._counts_of(self._structure.axes[op.results[0]])
        found = self._reckonings(op, index, number, counts.LINEAR, own)
        if (total := behind(other, *families.MATMULS)) and op.name == "tosa.mul" and not found:
            found = self._of_matmul(total, number, value.type.element)
        if is_position:
            found += reckonings(number, value.type.element, counts.OF_POSITIONS, self._positions.lengths)
        if is_position and not found and op.name == "tosa.mul" and is_float(value.type.element):
            axes = self._reach.changing(self._structure.operands[op][1 - index])
            found = [Reckoning(Formula("a fixed number over n", -1), (axis,)) for axis in dict.fromkeys(axes)]
        if found:
            is_telling = abs(number) not in (0.5, 2) and any(_is_telling(each) for each in found)
            is_usual = is_position or (is_telling and not self._is_activation(op, other, number))
            text = f"this '{op.name}' uses {number:g}, which the source may have computed from a size"
            yield self._site(op, index, number, found, text, odds=unless(is_usual))

    def _of_matmul(self, total: Operation, number: float, element: str) -> list[Reckoning]:
        """A covariance or a Gram matrix sums too."""
        structure = self._structure
        if (
            total in structure.opaque
            or not self._reach.may_change(axis := structure.along(total))
            or is_weighted(structure, total)
        ):
            return []
        exact = list(reckonings(number, element, counts.OF_SUMS, {axis.size: [(axis,)]}))
        return exact or [Reckoning(Formula("a fixed number over n", -1), (axis,))]

    def _reckonings(
        self, op: Operation, index: int, number: float, formulas: Iterable[Formula], own: Counts
    ) -> list[Reckoning]:
        """A root or a logarithm is of what the op works on, or of what was summed. An input's size may be anywhere."""
        element, found = op.operands[index].type.element, list[Reckoning]()
        for known in own, self._reduced, self._of_inputs:
            curved = counts.CURVED if known is not self._of_inputs else ()
            found += reckonings(number, element, dict.fromkeys([*formulas, *curved]), known)
        return found

    def _is_activation(self, op: Operation, other: Value, number: float) -> bool:
        """Hard swish divides by 6 beside a clamp, and a leaky ReLU chooses between a value and its multiple."""
        near = [behind(other, "tosa.clamp"), *self._structure.users[op.results[0]]]
        product = behind(other, "tosa.mul")
        near += [behind(value, "tosa.clamp") for value in (product.operands[:2] if product else ())]
        is_hard = any(each and each.name == "tosa.clamp" and 6 in limits_of(each).values() for each in near)
        chooses = [
            each for each in near if each and each.name in ("tosa.select", "tosa.maximum") and other in each.operands
        ]
        return (
            is_hard
            or bool(chooses)
            or (op.name, number) == ("tosa.minimum", 6)
            or behind(other, "tosa.minimum") is not None
        )

    def _site(
        self,
        op: Operation,
        index: int,
        number: float,
        found: Sequence[Reckoning],
        text: str,
        fixed_odds: Odds = Odds.USUAL,
        reading: str = "",
        odds: Odds = Odds.USUAL,
    ) -> Site:
        distinct = {(each.formula, tuple(leaves_of(each.axes))): each for each in found}
        type = op.operands[index].type
        options = [
            Option("", each.text(self._reach, reading), each.meaning(index, number, type), odds, reading)
            for each in list(distinct.values())[: 2 * MOST_ALIKE]
        ]
        fixed = Option("fixed", f"{number:g} at any size", lambda sizes: Meaning(), fixed_odds, "sum")
        over = [axis for each in distinct.values() for axis in each.axes]
        likeness = op.name, number, odds, fixed_odds, *[option.text for option in options]
        return Site("scale", op, over, text, [*as_variants("count", options), fixed], likeness, operand=index)


def _is_telling(reckoning: Reckoning) -> bool:
    """A logarithm that is a whole number is just a small number."""
    return reckoning.old >= _LEAST_COUNT and not (
        reckoning.formula.code.endswith("log2(n)") and reckoning.old.bit_count() == 1
    )


def _add(known: Counts, more: Counts) -> None:
    for count, runs in more.items():
        alike = known.setdefault(count, [])
        for run in runs:
            if all(leaves_of(run) != leaves_of(each) for each in alike):
                alike[:] = [*alike[1 - MOST_ALIKE :], run]
