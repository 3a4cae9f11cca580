"""A circular pad, as torch-mlir writes it: the map is scattered into a blank, and then each edge is, from a slice."""

from __future__ import annotations

from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.elements import Array, CannotCompute
from tosashape.evaluation.folding import Folder
from tosashape.idioms.gather_indices import Gathered, coordinates_of, unshaped
from tosashape.idioms.picks import Edges, Reading, along_a_line
from tosashape.ir.program import Operation, Value
from tosashape.rewrites.building.sites import OpSite
from tosashape.solver.result import Result

_BLANK = -1
_STEPS = ("tosa.reshape", "tosa.slice", "tosa.scatter")


class _Copies(NamedTuple):
    source: Value
    before: tuple[int, ...]
    places: Array  # where in the flat source each element comes from


def scattered_edges(result: Result, starts: Container[Operation]) -> Iterator[tuple[Operation, Gathered]]:
    """`starts` are the scatters into a constant. The one that fills the last blank ends the idiom."""
    folder, copies, body = Folder(result), dict[Value, _Copies](), result.function.body
    for op in body.ops:
        if op not in starts and (op.name not in _STEPS or copies.keys().isdisjoint(op.operands)):
            continue
        with suppress(CannotCompute):
            if not op.results[0].type.is_static:
                continue
            sizes, made = op.results[0].type.sizes, copies.get(op.operands[0])
            if op.name == "tosa.scatter":
                made = _scattered(folder, op, made, copies.get(op.operands[2]))
            elif made and op.name == "tosa.slice":
                site = OpSite(op, body, result, runs=True)
                firsts = map(site.number, site.parameter("start"))
                made = made._replace(places=made.places[tuple([slice(at, at + n) for at, n in zip(firsts, sizes)])])
            if made and op.name == "tosa.scatter" and made.places.min() > _BLANK:
                yield from [(op, idiom)] if (idiom := _as_edges(folder, op, made)) else ()
            elif made:
                copies[op.results[0]] = made._replace(places=made.places.reshape(sizes))


def _scattered(folder: Folder, op: Operation, into: _Copies | None, written: _Copies | None) -> _Copies | None:
    (batch, rows, width), coordinates = op.results[0].type.sizes, coordinates_of(op)
    if coordinates is None or batch * width > 1 or (into is None and not folder.is_known(op.operands[0])):
        return None
    if written is None and into is None:
        before = coordinates.stacked.results[0].type.sizes[:-1]
        written = _Copies(unshaped(op.operands[2]), before, np.arange(prod(before), dtype=np.int32))
    indices = folder.array(op.operands[1]).ravel()
    if written is None or (into and into[:2] != written[:2]) or not 0 <= indices.min() <= indices.max() < rows:
        return None
    places = into.places.ravel().copy() if into else np.full(rows, _BLANK, np.int32)
    places[indices] = written.places.ravel()
    return written._replace(places=places)


def _as_edges(folder: Folder, op: Operation, made: _Copies) -> Gathered | None:
    coordinates = coordinates_of(op)
    assert coordinates
    strides = [made.places.size, *folder.array(coordinates.strides)[0].tolist()]
    after = tuple([outer // max(inner, 1) for outer, inner in pairwise(strides)])
    if prod(after) != made.places.size or len(after) != len(made.before) or not made.source.type.is_static:
        return None
    readings: dict[int, Reading] = {}
    for axis, places in enumerate(np.unravel_index(made.places.reshape(after), made.before)):
        lines = np.moveaxis(places, axis, -1).reshape(-1, after[axis])
        picks, length = lines[0].tolist(), made.before[axis]
        if isinstance(edges := along_a_line(picks, length), Edges):
            readings[axis] = edges
        if (lines != lines[0]).any() or (axis not in readings and picks != list(range(length))):
            return None
    return Gathered(made.source, made.before, after, readings) if readings else None
