"""Weights that are stored without their zeros become plain constants."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import Dense, read_constant
from tosashape.ir.program import Form, Operation, Value
from tosashape.rewrites.tflite.lowering import CannotLower, Lowering, known_sizes

_MOST_ELEMENTS = 2**28
_LIST = r"\s*=\s*\[([-0-9,\s]*+)\]"
_LEVEL = r"\s*,\s*".join(
    [r"format\s*=\s*(DENSE|SPARSE_CSR)", r"dense_size\s*=\s*([0-9]{1,18})", f"segments{_LIST}", f"indices{_LIST}"]
)


class _Level(NamedTuple):
    """One axis of the stored order. A sparse one lists the indices under each place that the outer ones reach."""

    is_sparse: bool
    dense_size: int
    segments: list[int]
    indices: list[int]


def sparse_constant(at: Lowering) -> Value:
    sizes = known_sizes(at.type)
    if not 0 < prod(sizes) <= _MOST_ELEMENTS:
        raise CannotLower(f"it must have from 1 to {_MOST_ELEMENTS} elements")
    places = _places(sizes, at.attributes["s_param"])
    stored = _stored(at, len(places))
    data, width = stored.in_full(), stored.width
    whole = bytearray(prod(sizes) * width)
    for index, place in enumerate(places):
        whole[place * width : (place + 1) * width] = data[index * width : (index + 1) * width]
    return at.new.constant(Dense(at.type, bytes(whole)))


def densify(at: Lowering) -> Value:
    """It takes the constant's place, since a back end wants its weights straight from one."""
    (source,), patch = at.operands, at.new.patch
    lowered = patch.rewritten.get(source.owner) if isinstance(source.owner, Operation) else None
    contents = lowered.attributes.get("values") if lowered else read_constant(patch.module, source)
    if not isinstance(contents, Dense) or contents.type != at.type:
        raise CannotLower("its operand is no constant of its own type that the file holds")
    at.new.released.add(source)
    return at.new.constant(contents)


def _stored(at: Lowering, count: int) -> Dense:
    """Read as a constant that held them would be."""
    module, holder = at.new.patch.module, Operation(Form("tosa.const", "tosa.const", generic=True), (), 0, 0)
    holder.form.attributes = module.attributes_of(f"{{values = {at.attributes['compressed_data']}}}")
    stored = read_constant(module, Value("", at.type.with_dims((count,)), holder))
    if stored is None:
        raise CannotLower(f"the file does not hold the {count} entries that 's_param' places")
    return stored


def _places(sizes: Sequence[int], layout: str) -> list[int]:
    """Where each stored entry lies in the flat tensor. The axes within a block are numbered after the tensor's own."""
    order, blocked = _list(layout, "traversal_order"), _list(layout, "block_map")
    levels = [
        _Level(format != "DENSE", int(size), _numbers(segments), _numbers(indices))
        for format, size, segments, indices in re.findall(_LEVEL, layout)
    ]
    _require(sorted(order) == list(range(len(sizes) + len(blocked))), "'traversal_order' must name each axis once")
    _require(len(levels) == len(order), "'dim_metadata' must describe each axis")
    lengths, steps = list(sizes), [prod(sizes[axis + 1 :]) for axis in range(len(sizes))]
    for axis in blocked:
        block = levels[order.index(len(lengths))].dense_size
        _require(0 <= axis < len(sizes) and block > 0 and lengths[axis] % block == 0, "blocks must divide an axis")
        lengths, steps = [*lengths, block], [*steps, steps[axis]]
        lengths[axis], steps[axis] = lengths[axis] // block, steps[axis] * block
    places = [0]
    for axis, level in zip(order, levels):
        step = steps[axis]
        rows = zip(places, _rows(level, lengths[axis], len(places)))
        places = [place + index * step for place, indices in rows for index in indices]
    return places


def _rows(level: _Level, length: int, count: int) -> Sequence[Sequence[int]]:
    """The indices along one axis, under each of `count` places."""
    if not level.is_sparse:
        _require(level.dense_size == length, f"a 'dense_size' is {level.dense_size}, for an axis of {length}")
        return [range(length)] * count
    segments, indices = level.segments, level.indices
    _require(len(segments) == count + 1, f"'segments' has {len(segments)} entries, not {count + 1}")
    _require(segments == sorted(segments) and segments[0] == 0, "'segments' must rise from 0")
    _require(segments[-1] == len(indices), "'segments' must end at the number of 'indices'")
    _require(all(0 <= index < length for index in indices), f"an index lies outside an axis of {length}")
    rows = [indices[start:end] for start, end in pairwise(segments)]
    _require(all(len(set(row)) == len(row) for row in rows), "an index is repeated")
    return rows


def _list(layout: str, name: str) -> list[int]:
    found = re.search(name + _LIST, layout)
    return _numbers(found[1]) if found else []


def _numbers(text: str) -> list[int]:
    return list(map(int, re.findall("-?[0-9]{1,18}", text)))


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise BadAttribute(f"in 's_param', {what}")
