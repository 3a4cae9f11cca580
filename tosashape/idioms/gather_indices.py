"""How exporters index several axes with one gather: by a sum of coordinates times strides, into a flat tensor."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from tosashape.idioms.picks import Reading
from tosashape.ir.program import Operation, Value, producer


class Gathered(NamedTuple):
    """What some ops do, in the terms of the source. Reshapes at either end are implied."""

    source: Value
    before: tuple[int, ...]
    after: tuple[int, ...]  # for each of those axes; of windows, their count
    readings: Mapping[int, Reading]  # by axis. The others stay as they are


class Coordinates(NamedTuple):
    stacked: Operation  # a concatenation with one operand for each axis of the source, each as large as the result
    strides: Value
    shift: Value


def coordinates_of(gather: Operation) -> Coordinates | None:
    """Also of a scatter."""
    total = producer(unshaped(gather.operands[1]), "tosa.reduce_sum")
    scaled = total and producer(total.operands[0], "tosa.mul")
    stacked = scaled and producer(unshaped(scaled.operands[0]), "tosa.concat")
    if not (total and scaled and stacked) or len(scaled.operands) != 3 or not gather.operands[1].type.is_static:
        return None
    count, rank = gather.operands[1].type.sizes[1], len(stacked.operands)
    is_stacked = all(value.type.is_static and value.type.sizes[-1] == 1 for value in stacked.operands)
    shapes = [value.type.dims for value in (*scaled.operands[:2], total.results[0])]
    if is_stacked and shapes == [(count, rank), (1, rank), (count, 1)] and stacked.results[0].type.is_static:
        return Coordinates(stacked, *scaled.operands[1:]) if stacked.results[0].type.sizes[-1] == rank else None
    return None


def unshaped(value: Value) -> Value:
    reshape = producer(value, "tosa.reshape")
    return reshape.operands[0] if reshape else value
