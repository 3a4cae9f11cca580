"""`scale`, where sizes stand in a short list such as [W, H, W, H], or as a clamp's limits."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from math import prod

from tosashape.idioms.means import origin
from tosashape.ir.constants import is_constant, is_float, read_constant
from tosashape.ir.program import Operation
from tosashape.ir.types import Type
from tosashape.resizing.question import NEEDS_NUMBER, Meaning, Option, Site, Sizes
from tosashape.resizing.questions import counts
from tosashape.resizing.questions.common import as_variants
from tosashape.resizing.questions.counts import MOST_ALIKE, Counts, Reckoning, numbers_as, reckonings
from tosashape.resizing.questions.positions import limits_of
from tosashape.resizing.reach import Reach
from tosashape.resizing.writer import Writer

Pick = tuple[Reckoning | None, ...]  # for each entry, what it was computed from
_MOST_ENTRIES = 8


def sites(reach: Reach, op: Operation, index: int, lengths: Counts, is_position: bool) -> Iterator[Site]:
    """At least two of the entries must be sizes, and the others 0 or 1."""
    value, axes = op.operands[index], reach.structure.operands[op][index]
    count = prod(reach.structure.sizes(value) or (0,))
    is_short = count <= _MOST_ENTRIES and is_constant(origin(value)) and not any(map(reach.may_change, axes))
    if not is_short or not (contents := read_constant(reach.module, origin(value))) or prod(contents.sizes) != count:
        return
    numbers = contents.numbers()
    formulas = counts.OF_POSITIONS if is_position else counts.OF_SUMS + counts.LENGTHS[1:2]
    found = [list(reckonings(number, value.type.element, formulas, lengths)) for number in numbers]
    if sum(map(bool, found)) < 2 or any(not each and number not in (0, 1) for each, number in zip(found, numbers)):
        return
    picks, options = _picks(found), []
    for pick in picks:
        names = ", ".join(reach.named(each.axes) if each else "fixed" for each in pick)
        options.append(Option("", f"its entries follow {names}", _entries(pick, numbers, index, value.type)))
    options = [*as_variants("count", options), Option("fixed", "at any size", lambda sizes: Meaning())]
    over = [axis for pick in picks for each in pick if each for axis in each.axes]
    listed = ", ".join(f"{each:g}" for each in numbers)
    text = f"this '{op.name}' uses {listed}, which the source may have computed from sizes"
    yield Site("scale", op, over, text, options, (*numbers, len(picks)), operand=index)


def _picks(found: Sequence[Sequence[Reckoning]]) -> list[Pick]:
    """On a square, an entry may be either side: all the same one, or the two in turn."""
    orders = (0,), (0, 1), (1, 0)
    picks = [[each[at % len(each)] if each else None for each, at in zip(found, cycle(order))] for order in orders]
    return list(dict.fromkeys(map(tuple, picks)))


def _entries(pick: Pick, numbers: Sequence[float], index: int, type: Type) -> Callable[[Sizes], Meaning]:
    def meaning(sizes: Sizes) -> Meaning:
        entries = list(numbers)
        for at, each in enumerate(pick):
            if each and (count := each.new(sizes)) != each.old:
                if not isinstance(count, int):
                    return Meaning(detail=tuple([each and each.new(sizes) for each in pick]), obstacle=NEEDS_NUMBER)
                entries[at] = each.exactly(numbers[at], count, type.element)
        if entries == list(numbers):
            return Meaning()
        return Meaning(detail=tuple(entries), write=lambda writer: writer.give(index, numbers_as(entries, type)))

    return meaning


def limits(reach: Reach, op: Operation, lengths: Counts, is_position: bool) -> Iterator[Site]:
    element = op.results[0].type.element
    for name, number in limits_of(op).items():
        may_be_size = is_position or (number > 6 and is_float(element))  # not ReLU6
        if may_be_size and (found := list(reckonings(number, element, counts.LENGTHS[:2], lengths))):
            options = [Option("", each.text(reach), _limit(each, name, number)) for each in found[:MOST_ALIKE]]
            fixed = Option("fixed", f"{number:g} at any size", lambda sizes: Meaning())
            text = f"this clamps at {number:g}, which the source may have computed from a size"
            over, likeness = [axis for each in found for axis in each.axes], (name, number, *[e.text for e in options])
            yield Site("scale", op, over, text, [*as_variants("count", options), fixed], likeness)


def _limit(reckoning: Reckoning, name: str, number: float) -> Callable[[Sizes], Meaning]:
    def meaning(sizes: Sizes) -> Meaning:
        if not isinstance(count := reckoning.new(sizes), int):
            return Meaning(detail=count, obstacle=NEEDS_NUMBER)
        new = reckoning.renewed(number, count)

        def write(writer: Writer) -> None:
            type = writer.op.results[0].type._replace(kind="scalar", dims=())
            writer.patch.set_attribute(writer.op, name, numbers_as([new], type))

        return Meaning() if new == number else Meaning(detail=new, write=write)

    return meaning
