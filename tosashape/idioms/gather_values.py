"""Recognises gathers from the values of their indices and weights. No tensor of the result's size is computed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.elements import Array, CannotCompute
from tosashape.evaluation.folding import Folder
from tosashape.idioms import picks
from tosashape.idioms.gather_indices import Gathered, coordinates_of, unshaped
from tosashape.idioms.means import scalar
from tosashape.idioms.sampling_grid import SAMPLERS, SamplingGrid
from tosashape.ir.constants import is_constant, is_float, read_constant
from tosashape.ir.program import Module, Operation, Value, producer
from tosashape.ir.types import Type
from tosashape.rewrites.building.sites import users_in
from tosashape.solver.result import Result

_KEPT = 2  # a resize leaves the batch and the channels alone
_MOST_NUMERATOR = 1024  # of a factor
_MOST_SEARCHED = 256  # ops behind some indices
_ARITHMETIC = {"tosa.add": np.add, "tosa.sub": np.subtract, "tosa.mul": np.multiply}


class _Picking(NamedTuple):
    """A gather that treats each axis of its source by itself."""

    source: Value
    before: tuple[int, ...]
    picks: list[Array]  # for each axis, with as many axes as it has in the result

    def keeps(self, axis: int) -> bool:
        return np.array_equal(self.picks[axis], np.arange(self.before[axis]))

    @property
    def after(self) -> tuple[int, ...]:
        return tuple([each.size for each in self.picks])

    @property
    def is_spatial(self) -> bool:
        return len(self.before) > _KEPT and all(map(self.keeps, range(_KEPT))) and all(p.ndim == 1 for p in self.picks)


class _Blend(NamedTuple):
    """A weighted sum of gathers from one source, and what it makes of one plane of numbers without a pattern."""

    first: _Picking
    gathers: frozenset[Operation]
    plane: Array


def recognised(result: Result, gathers: Sequence[Operation], rounded: Container[Value]) -> dict[Operation, Gathered]:
    """`rounded` are the integers that were computed in floats, as only a resize's indices are."""
    reader = _Reader(result)
    pickings = {op: picking for op in gathers if (picking := reader.picking(op))}
    sampling = {op: each for op, each in pickings.items() if op.operands[1] in rounded and each.is_spatial}
    alike = Counter((each.source, each.after) for each in sampling.values())
    found = dict(reader.blends({op: each for op, each in sampling.items() if alike[each.source, each.after] > 1}))
    for op, picking in pickings.items():
        if op.operands[1] not in rounded:
            idiom = reader.indexing(op, picking)
        else:
            idiom = (
                reader.nearest(op, picking) if op in sampling and alike[picking.source, picking.after] == 1 else None
            )
        found.update({op: idiom} if idiom else {})
    return found


class _Reader:
    def __init__(self, result: Result) -> None:
        self._result, self._folder, self._users = result, Folder(result), users_in(result.function)
        self._compact, self._noise = cache(self._without_repeats), cache(_noise)
        self._pickings: dict[tuple[Type, Value], tuple[_Picking | None, bool]] = {}
        self._expected = cache(self._resampled)

    def picking(self, gather: Operation) -> _Picking | None:
        """Repeated layers share their indices."""
        values, indices = gather.operands
        if (key := (values.type, indices)) not in self._pickings:
            self._pickings[key] = self._picked(gather)
        found, is_flat = self._pickings[key]
        source = unshaped(values) if is_flat else values
        return found._replace(source=source) if found and source.type.is_static else None

    def _picked(self, gather: Operation) -> tuple[_Picking | None, bool]:
        is_flat = coordinates_of(gather) is not None
        with suppress(CannotCompute):
            found = self._by_coordinates(gather) if is_flat else self._by_rows(gather)
            if found and all(0 <= each.min() <= each.max() < size for each, size in zip(found.picks, found.before)):
                return found, is_flat
        return None, is_flat

    def _without_repeats(self, value: Value) -> Array:
        """With a 1 along each axis where it repeats."""
        tile = producer(value, "tosa.tile")
        if tile and all(old in (1, new) for old, new in zip(tile.operands[0].type.dims or [0], value.type.sizes)):
            value = tile.operands[0]
        array = self._folder.array(value)
        for axis in range(array.ndim):
            if array.shape[axis] > 1 and (array == (first := array.take([0], axis))).all():
                array = first
        return array

    def _by_rows(self, gather: Operation) -> _Picking | None:
        values, indices = gather.operands
        batch, _, width = values.type.sizes
        if (rows := self._compact(indices)).shape != (1, indices.type.sizes[1]):
            return None
        return _Picking(values, values.type.sizes, [np.arange(batch), rows[0], np.arange(width)])

    def _by_coordinates(self, gather: Operation) -> _Picking | None:
        coordinates, (batch, rows, width) = coordinates_of(gather), gather.operands[0].type.sizes
        assert coordinates
        strides = [rows, *self._folder.array(coordinates.strides)[0].tolist()]
        if batch > 1 or strides[-1] != 1 or min(strides) < 1 or self._folder.array(coordinates.shift).any():
            return None
        before = [outer // inner for outer, inner in pairwise(strides)]
        shape = coordinates.stacked.results[0].type.sizes[:-1]
        arrays = [
            self._coordinate(value, axis, before)[..., 0] for axis, value in enumerate(coordinates.stacked.operands)
        ]
        varying = [[at for at, size in enumerate(each.shape) if size > 1] for each in arrays]
        if len(shape) == len(arrays) and all(axes in ([], [axis]) for axis, axes in enumerate(varying)):
            found = [np.broadcast_to(each.ravel(), size) for each, size in zip(arrays, shape)]
        elif [at for axes in varying for at in axes] == [at for at, size in enumerate(shape) if size > 1]:
            found = [np.atleast_1d(each.squeeze()) for each in arrays]
        else:
            return None
        if width > 1:
            before, found = [*before, width], [*found, np.arange(width)]
        return _Picking(gather.operands[0], tuple(before), found) if prod(before) == rows * width else None

    def _coordinate(self, value: Value, axis: int, before: Sequence[int]) -> Array:
        """A file without its weights has lost the long list of channels too. Only its shape is left to go by."""
        try:
            return self._compact(value)
        except CannotCompute:
            tile, shape = producer(value, "tosa.tile"), (1, before[axis], *[1] * (len(before) - 1))
            is_elided = tile and any(_is_elided(self._result.module, op) for op in _makers(tile.operands[:1]))
            if tile and is_elided and axis == 1 < len(before) - 1 and tile.operands[0].type.dims == shape:
                return np.arange(before[axis]).reshape(shape)
            raise

    def indexing(self, gather: Operation, picking: _Picking) -> Gathered | None:
        readings: dict[int, picks.Reading] = {}
        after = list(picking.after)
        for axis, (array, length) in enumerate(zip(picking.picks, picking.before)):
            listed, reading = array.ravel().tolist(), None
            if array.ndim == 1:
                split = self._split(gather, picking.after, axis)
                reading = picks.along_a_line(listed, length) or picks.in_windows(listed, length, split)
                reading = reading or (self._empty_edges(gather, axis) if picking.keeps(axis) else None)
            elif array.ndim == 2:
                is_image = [each.ndim for each in picking.picks] == [1, 1, 2, 2]
                reading = picks.in_a_grid(listed, length, array.shape, is_image)
            if reading:
                readings[axis] = reading
                after[axis] //= reading.size if isinstance(reading, picks.Unfolded) else 1
            elif not picking.keeps(axis):
                return None
        return Gathered(picking.source, picking.before, tuple(after), readings) if readings else None

    def _empty_edges(self, gather: Operation, axis: int) -> picks.Edges | None:
        """A pad of nothing may be more at another size. Only the ops show it, and its mode."""
        coordinates = coordinates_of(gather)
        names = {op.name for op in _makers(coordinates.stacked.operands[axis : axis + 1] if coordinates else ())}
        if "tosa.abs" in names:
            return picks.Edges("reflect", 0, 0)
        return picks.Edges("replicate", 0, 0) if names >= {"tosa.minimum", "tosa.maximum"} else None

    def _split(self, gather: Operation, after: tuple[int, ...], axis: int) -> tuple[int, ...]:
        """The two axes that a reshape makes of this one, where the indices are listed in full, as `unfold` has them."""
        users, coordinates = self._users.get(gather.results[0], ()), coordinates_of(gather)
        if [user.name for user in users] != ["tosa.reshape"] or not users[0].results[0].type.is_static:
            return ()
        sizes = users[0].results[0].type.sizes
        is_listed = coordinates and not any(producer(each, "tosa.tile") for each in coordinates.stacked.operands)
        is_split = sizes[:axis] == after[:axis] and sizes[axis + 2 :] == after[axis + 1 :]
        return sizes[axis : axis + 2] if is_listed and is_split else ()

    def nearest(self, gather: Operation, picking: _Picking) -> Gathered | None:
        listed = [each.tolist() for each in picking.picks[_KEPT:]]
        for grids in self._grids([gather], picking, is_nearest=True):
            ends = zip(grids, picking.before[_KEPT:], picking.after[_KEPT:])
            if [grid.taps(old, new, 1)[0][0] for grid, old, new in ends] == listed:
                return _resize(picking, grids, 1)
        return None

    def blends(self, pickings: dict[Operation, _Picking]) -> Iterator[tuple[Operation, Gathered]]:
        """One gather alone fits several ways to sample. So the whole sum must give what a resize gives."""
        blends: dict[Value, _Blend] = {}
        for op in self._result.function.body.ops if pickings else ():
            blend = None
            if op.name == "tosa.reshape" and (gather := producer(op.operands[0], "tosa.gather")) in pickings:
                if gather and op.results[0].type.dims == (picking := pickings[gather]).after:
                    plane = self._noise(picking.before[_KEPT:])
                    for axis, each in enumerate(picking.picks[_KEPT:]):
                        plane = plane.take(each, axis)
                    blend = _Blend(picking, frozenset([gather]), plane)
            elif op.name in _ARITHMETIC and not blends.keys().isdisjoint(op.operands):
                with suppress(CannotCompute):
                    blend = self._combined(op, *map(blends.get, op.operands[:2]))
            if blend and (idiom := op.name == "tosa.add" and self._as_resize(blend)):
                yield op, idiom
            elif blend:
                blends[op.results[0]] = blend
            for value in op.operands if blends else ():
                if value in blends and self._users[value][-1] is op:
                    del blends[value]

    def _combined(self, op: Operation, one: _Blend | None, other: _Blend | None) -> _Blend | None:
        if one and other:
            is_alike = one.first[:2] == other.first[:2] and one.plane.shape == other.plane.shape
            if op.name == "tosa.mul" or not is_alike:
                return None
            return _Blend(one.first, one.gathers | other.gathers, _ARITHMETIC[op.name](one.plane, other.plane))
        blend, weights = one or other, op.operands[1 if one else 0]
        if blend is None or op.name != "tosa.mul" or not is_float(weights.type.element):
            return None
        if (weights.type.dims or ())[:_KEPT] != (1,) * _KEPT or op.results[0].type.dims != blend.first.after:
            return None
        return blend._replace(plane=blend.plane * self._folder.array(weights)[(0,) * _KEPT])

    def _as_resize(self, blend: _Blend) -> Gathered | None:
        picking, taps = blend.first, {2**blend.plane.ndim: 2, 4**blend.plane.ndim: 4}.get(len(blend.gathers))
        before, after = picking.before[_KEPT:], picking.after[_KEPT:]
        tolerance = 2**-20 * (max(before) + 16)  # the exporter has computed the places in f32
        for grids in self._grids(blend.gathers, picking, is_nearest=False) if taps else ():
            if taps and np.abs(self._expected(grids, before, after, taps) - blend.plane).max() <= tolerance:
                return _resize(picking, grids, taps)
        return None

    def _resampled(
        self, grids: tuple[SamplingGrid, ...], before: tuple[int, ...], after: tuple[int, ...], taps: int
    ) -> Array:
        plane = self._noise(before)
        for grid, old, new in zip(grids, before, after):
            terms = [plane[indices].T * np.array(weights, np.float32) for indices, weights in grid.taps(old, new, taps)]
            plane = np.moveaxis(np.sum(terms, 0).T, 0, -1)
        return plane

    def _grids(
        self, gathers: Iterable[Operation], picking: _Picking, is_nearest: bool
    ) -> Iterator[tuple[SamplingGrid, ...]]:
        """By the sizes, or by a factor that is among the constants. Only that tells a nearest resize's factor."""
        pairs = list(zip(picking.before[_KEPT:], picking.after[_KEPT:]))
        samplers = [each for each in SAMPLERS.values() if each.is_nearest == is_nearest]
        by_size = [tuple([sampler.grid(*pair) for pair in pairs]) for sampler in samplers]
        yield from () if is_nearest else by_size
        factors = self._factors(min(gathers, key=lambda op: op.start))
        for sampler in [each for each in samplers if not each.aligns_corners]:
            fitting = [[each for each in factors if old * each // 1 == new] for old, new in pairs]
            for chosen in product(*fitting):
                yield tuple([sampler.stepping(factor).reaching(*pair) for factor, pair in zip(chosen, pairs)])
        yield from by_size if is_nearest else ()

    def _factors(self, gather: Operation) -> list[Fraction]:
        """One over each number that multiplies in the making of the indices."""
        coordinates = coordinates_of(gather)
        ops = _makers(coordinates.stacked.operands[_KEPT:] if coordinates else ())
        products = [op for op in ops if op.name == "tosa.mul" and is_float(op.results[0].type.element)]
        found = [scalar(self._result.module, each) or 0 for op in products for each in op.operands[:2]]
        steps = [Fraction(each).limit_denominator(_MOST_NUMERATOR) for each in found if 0 < each < _MOST_NUMERATOR]
        return list(dict.fromkeys(1 / step for step in steps if step))


def _makers(values: Sequence[Value]) -> list[Operation]:
    """The nearest of the ops that these come from."""
    found = [value.owner for value in values if isinstance(value.owner, Operation)]
    seen = set(found)
    for op in found:
        for value in op.operands if len(found) < _MOST_SEARCHED else ():
            if isinstance(value.owner, Operation) and value.owner not in seen:
                seen.add(value.owner)
                found.append(value.owner)
    return found


def _is_elided(module: Module, op: Operation) -> bool:
    return is_constant(op.results[0]) and read_constant(module, op.results[0]) is None


def _noise(sizes: tuple[int, ...]) -> Array:
    return np.sin(np.arange(prod(sizes)) ** 2 % 65521 + 1, dtype=np.float32).reshape(sizes)


def _resize(picking: _Picking, grids: Sequence[SamplingGrid], taps: int) -> Gathered:
    readings = {axis: picks.Resampled(grid, taps) for axis, grid in enumerate(grids, _KEPT)}
    return Gathered(picking.source, picking.before, picking.after, readings)
