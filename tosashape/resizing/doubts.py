"""Ops that are valid at the new size, but look as if the source had fitted them to the old one. Each pins its dims."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from math import log, prod, sqrt

from tosashape.idioms.means import behind, scalar
from tosashape.ir.constants import is_constant, is_float
from tosashape.ir.program import Operation
from tosashape.resizing import families
from tosashape.resizing.factors import Axes, Factor, leaves_of
from tosashape.resizing.scalars import is_near
from tosashape.resizing.sizing import Sizing

_LARGEST_USUAL_POOL = 4
_LEAST_MULTIPLE = 4
_LEAST_COUNT = 9
# Slopes, temperatures and strides. That a length is one of these too says nothing.
_USUAL_SCALES = {*range(_LEAST_COUNT), 10, 16, 20, 25, 32, 50, 64, 100}
_USUAL_PIXEL_RANGES = {128, 255, 256}


class Doubts:
    def __init__(self, sizing: Sizing) -> None:
        self._sizing, self._structure = sizing, sizing.structure
        self._windows: dict[int, set[int]] = defaultdict(set)  # their sides, by the axis of a matmul that has them
        self._reduced: dict[int, Axes] = {}  # the counts of what was summed, sliced or pooled whole

    def follow(self, op: Operation) -> None:
        """For an op with an operand that changes."""
        if op.name in ("tosa.reduce_sum", "tosa.slice"):
            self._reduced |= self._counts(self._structure.operands[op][0])
        if op.name in families.POOLS:
            self._pool(op)
        if op.name == "tosa.pad":
            self._padding(op, self._structure.numbers(op, "padding"))
        elif op.name in families.PADDED:
            self._padding(op, (0, 0, *self._structure.numbers(op, "pad")))
        elif op.name in families.MATMULS and self._structure.dependent.issuperset(op.operands[:2]):
            self._attention(op)

    def _pool(self, op: Operation) -> None:
        """A few large cells are how exporters write a pool to a fixed size, which a flatten or a resize then needs."""
        structure = self._structure
        image, pooled = structure.operands[op][0][1:], structure.axes[op.results[0]][1:]
        if op in self._sizing.global_pools and (count := image[0].size * image[1].size) >= _LEAST_COUNT:
            self._reduced[count] = image[:2]
        for source, result, kernel in zip(image, pooled, structure.numbers(op, "kernel")):
            is_few = 1 < result.size < kernel and source.size == result.size * kernel
            if is_few and (kernel > _LARGEST_USUAL_POOL or not self._stays_a_map(result)):
                self._sizing.pin(op, f"it pools down to {result.size}, which may be a fixed size", [source])

    def _stays_a_map(self, axis: Factor) -> bool:
        leaves = set(axis.leaves())
        return not any(
            not leaves.isdisjoint(each.leaves()) and (op.name == "tosa.resize" or each.size > axis.size)
            for op, operands in self._structure.operands.items()
            for axes in operands[:1]
            for each in axes
        )

    def _padding(self, op: Operation, padding: tuple[int, ...]) -> None:
        """More at the end may fill a dim up to a multiple of 2**n. Strides or windows that need one keep it right."""
        sizing, structure = self._sizing, self._structure
        axes = zip(structure.operands[op][0], structure.axes[op.results[0]], padding[::2], padding[1::2])
        for source, padded, before, after in axes:
            if after <= before or not sizing.moves(source):
                continue
            lengths = self._taken_from(op, padded) if op.name == "tosa.pad" else [padded.size]
            if source.size in lengths or (after - before == 1 and min(lengths, default=source.size) < source.size):
                continue
            if padded.size in self._cropped_from(source):
                continue  # a shift
            origins, filled = sizing.origins([source]), source.size + after - before
            parts = [leaf.size for leaf in sizing.moved if sizing.origins([leaf]) == origins]
            is_round = filled % max(2 ** (after - before).bit_length(), _LEAST_MULTIPLE) == 0
            if not is_round or min(parts, default=filled) * (after - before + 1) <= filled:
                sizing.ledger.read("pad", op)
            else:
                sizing.pin(op, f"it pads {source.size} to {filled}, which may be to fill up a multiple", [source])

    def _cropped_from(self, axis: Factor) -> list[int]:
        structure = self._structure
        crops = [each for each in structure.derivations if each.op.name == "tosa.slice"]
        return [sources[0].size for op, at, sources in crops if structure.axes[op.results[0]][at].root() is axis.root()]

    def _taken_from(self, pad: Operation, padded: Factor) -> list[int]:
        """The lengths that windows, or a slice right behind the pad, make of it."""
        return [
            self._structure.axes[op.results[0]][axis].size
            for op, axis, (source, *_) in self._structure.derivations
            if (op.name in families.PADDED or op.operands[0].owner is pad) and source.leaves() == padded.leaves()
        ]

    def _attention(self, op: Operation) -> None:
        """Where a map has shrunk to one window, the exporter has dropped the split that earlier layers show."""
        for place in (0, -1):  # a window's elements attend to each other, or each to its like in the other windows
            for leaf in self._structure.operands[op][0][place].leaves():
                if leaf in self._sizing.windows:
                    self._windows[place].add(leaf.size)
                elif leaf.size in self._windows[place] and leaf not in self._sizing.windows.values():
                    self._sizing.pin(op, f"its map of {leaf.size} may be one window, as in earlier layers", [leaf])

    def returned(self, op: Operation) -> None:
        """What nothing ties to the inputs may still have been sized by them: a result, a tile, a part of a table."""
        sizing, structure = self._sizing, self._structure
        for value, axes in zip(op.operands, structure.operands[op]):
            if value not in structure.dependent and any(axis.size > 1 for axis in axes):
                sizing.pin(op, f"it returns {value.name}, which may have been made for that size", sizing.moved)
        returned = [axis.leaves() for axes in structure.operands[op] for axis in axes]
        made = [(tile, axis) for tile, axes in structure.multiples.items() for axis in axes]
        for each, at, _ in structure.derivations:
            if each.name == "tosa.slice" and each.results[0] not in structure.dependent:
                made.append((each, structure.axes[each.results[0]][at]))
        for maker, axis in made:
            alike = [leaf for leaf in sizing.moved if leaf.size == axis.size] if not sizing.is_determined(axis) else []
            is_telling = axis.size >= _LEAST_COUNT or axis.leaves() in returned
            if alike and is_telling and self._anchored.isdisjoint(axis.leaves()):
                sizing.pin(maker, f"it makes a dim of {axis.size}, which may have been meant as that size", alike)

    @cached_property
    def _anchored(self) -> set[Factor]:
        """The leaves that constants size, or that a matmul sums over."""
        structure = self._structure
        found = {leaf for each in structure.fixed for leaf in leaves_of(each.factors)}
        for op, operands in structure.operands.items():
            found.update(*[leaves_of(axes) for value, axes in zip(op.operands, operands) if is_constant(value)])
            found.update(structure.along(op).leaves() if op.name in families.MATMULS else ())
        return found

    def scale(self, op: Operation) -> None:
        """By the count of what it scales, its root or logarithm, or one over that. `Sums` sees to a sum's."""
        sizing, structure = self._sizing, self._structure
        for index in (0, 1) if is_float(element := op.results[0].type.element) else ():
            if op.operands[1 - index] in structure.dependent or behind(op.operands[index], "tosa.reduce_sum"):
                continue
            axes = structure.operands[op][index]
            counts = self._counts(axes) if any(map(sizing.moves, axes)) else self._reduced
            number = abs(scalar(structure.module, op.operands[1 - index]) or 0) if counts else 0
            for count, run in counts.items():
                meant = {count, log(count), sqrt(count)} - _USUAL_SCALES
                fits = any(is_near(number, each, element) or is_near(number * each, 1, element) for each in meant)
                if fits and self._tells(count):
                    sizing.pin(op, f"it scales {count} elements by {number:g}, which may depend on that count", run)

    def _counts(self, axes: Axes) -> dict[int, Axes]:
        """Of each changing axis, alone and with a neighbour that is no batch."""
        runs = [run for run in (*zip(axes), *pairwise(axes[1:])) if any(map(self._sizing.moves, run))]
        counts = {prod(axis.size for axis in run): run for run in runs}
        return {
            count: run
            for count, run in counts.items()
            if count not in _USUAL_SCALES and (count not in _USUAL_PIXEL_RANGES or len(leaves_of(run)) > 1)
        }

    def _tells(self, count: int) -> bool:
        """As many channels would explain it too, and so would the root of their number."""
        return self._staying_sizes.isdisjoint([count, count**2])

    @cached_property
    def _staying_sizes(self) -> set[int]:
        return {axis.size for axes in self._structure.axes.values() for axis in axes if not self._sizing.moves(axis)}
