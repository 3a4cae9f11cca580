"""Writes new sizes into a static function: its types, its lists, and the constants that were made for the old ones."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from tosashape.ir.constants import is_constant, is_float
from tosashape.ir.patch import Case, Patch
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, product, total
from tosashape.ir.types import DeclaredDims, Type
from tosashape.resizing import families, scans
from tosashape.resizing.constants import Constants
from tosashape.resizing.doubts import Doubts
from tosashape.resizing.factors import Axes
from tosashape.resizing.interpolation import Sampling, resampled
from tosashape.resizing.positions import Positions
from tosashape.resizing.sizing import Sizing
from tosashape.resizing.slices import kind_along, table_end
from tosashape.resizing.structure import WEIGHTS
from tosashape.resizing.sums import Sums
from tosashape.rewrites.building.new_ops import new_ops
from tosashape.rewrites.building.run_time import RunTime
from tosashape.rules.op import declared
from tosashape.rules.windows import floors


def stretch(sizing: Sizing, patch: Patch) -> None:
    """What cannot be written becomes a pin of the sizing, and the patch is then of no use."""
    inputs = sizing.inputs
    places = {dim: (value, axis) for value, dims in reversed(inputs.items()) for axis, dim in enumerate(dims)}
    for value, dims in inputs.items():
        patch.retype(value, value.type.with_dims(declared(dims)))
    for op, factors, reason in sizing.structure.fixed:
        sizing.pin(op, reason, factors)
    with new_ops(patch, sizing.structure.result.function) as new:
        _Stretching(sizing, RunTime(new, places)).run()


class _Stretching:
    def __init__(self, sizing: Sizing, run_time: RunTime) -> None:
        self.sizing, self.structure, self.read = sizing, sizing.structure, sizing.ledger.read
        self.run_time, self.new, self.patch = run_time, run_time.new, run_time.new.patch
        self.positions = Positions(sizing)
        self.constants = Constants(sizing, run_time, self.positions)
        self.sums = Sums(sizing, run_time)
        self.doubts = Doubts(sizing)
        self._sizes: dict[Axes, DeclaredDims | None] = {}  # None where they stay
        self._with_dims = cache(Type.with_dims)  # one object for each type, by which a patch remembers its work

    def run(self) -> None:
        structure, positions, moves = self.structure, self.positions, self.sizing.moves
        moving: dict[int, list[int]] = {}
        for op, operands in structure.operands.items():
            if op in positions.idle or op in structure.opaque:
                continue
            self.new.at(op)
            if id(operands) not in moving:  # repeated ops share their list
                moving[id(operands)] = [index for index, axes in enumerate(operands) if any(map(moves, axes))]
            moved = moving[id(operands)]
            self.sums.follow(op)
            if moved:
                self.doubts.follow(op)
            if op.name == "tosa.mul" and self.sums.counts.isdisjoint([(op, 0), (op, 1)]):
                self.doubts.scale(op)
            for index in moved:
                if is_constant(op.operands[index]) and not self._is_replaced(op, index):
                    self.constants.resize(op, index)
            if op.name == "func.return":
                self.doubts.returned(op)
            elif (self._retype(op.results[0]) or moved) and op.name in _WRITERS:
                _WRITERS[op.name](self, op)
            positions.follow(op)
        for op in positions.idle:
            self.new.released.update(op.results, filter(is_constant, op.operands))

    def _is_replaced(self, op: Operation, index: int) -> bool:
        return (op, index) in self.sums.counts or (index == 1 and op in self.positions.strided)

    def _retype(self, value: Value) -> bool:
        axes = self.structure.axes[value]
        if axes not in self._sizes:
            self._sizes[axes] = declared(self._dims(axes)) if any(map(self.sizing.moves, axes)) else None
        if sizes := self._sizes[axes]:
            self.patch.retype(value, self._with_dims(value.type, sizes))
        return bool(sizes)

    def _dims(self, axes: Axes) -> list[Dim]:
        return list(map(self.sizing.dim, axes))

    def reshape(self, op: Operation) -> None:
        self.read("reshape", op)
        self.new.set_list("shape", self.run_time.new_shape(self._dims(self.structure.axes[op.results[0]])))

    def tile(self, op: Operation) -> None:
        if any(map(self.sizing.moves, multiples := self.structure.multiples[op])):
            self.read("tile", op)
            self.new.set_list("multiples", self.run_time.entries(self._dims(multiples)))

    def slice(self, op: Operation) -> None:
        old_starts, axes = self.structure.numbers(op, "start"), self.structure.axes[op.results[0]]
        starts, sizes = list[Dim](old_starts), self._dims(axes)
        for axis, (source, part) in enumerate(zip(self.structure.operands[op][0], axes)):
            growth = self.sizing.dim(source) - source.size
            if (op, axis) in self.structure.skipped:
                starts[axis] = total(self._dims(self.structure.skipped[op, axis]))
            elif source is part and self.sizing.moves(part):
                self.read("whole", op)
            elif growth != 0 and (kind := kind_along(self.structure, op, axis)) == "last":
                starts[axis] += growth
            elif growth != 0 and kind == "crop":
                sizes[axis] = part.size + growth  # even if its users fix that size, which then fixes the source's
            elif growth == 0 and table_end(self.structure, op, axis) == "last":
                starts[axis] -= sizes[axis] - part.size
        if (scan := scans.scan_at(self.structure, op)) and self.sizing.moves(axes[scan.axis]):
            self._scan(scan, sizes[scan.axis])
        if starts != list(old_starts):
            self.new.set_list("start", self.run_time.entries(starts))
        if sizes != [axis.size for axis in axes]:
            self.new.set_list("size", self.run_time.entries(sizes))

    def _scan(self, scan: scans.Scan, length: Dim) -> None:
        source, most = self.structure.operands[scan.op][0], scans.longest(self.structure, scan)
        if isinstance(length, int) and length > most:
            reason = f"it ends a cumulative sum, which can count at most {most} positions"
            return self.sizing.pin(scan.op, reason, [source[scan.axis]])
        self.read("cumulative", scan.op)
        return self.new.set_operand(0, scans.widened(self.run_time, scan, self._dims(source), length, most))

    def matmul(self, op: Operation) -> None:
        for value, axes in zip(op.operands[:2], self.structure.operands[op]):
            if value not in self.structure.dependent and value not in self.positions.counting:
                self.sizing.pin(op, WEIGHTS, axes[-2:])

    def gather(self, op: Operation) -> None:
        """One that reads every n-th row needs no indices. Its reshape also checks that n divides the rows."""
        if op not in self.positions.strided:
            return
        start, step = self.positions.strided[op]
        value, (batch, count, width) = self.patch.operands(op)[0], self._dims(self.structure.axes[op.results[0]])
        if step > 1:
            value = self.run_time.reshape(value, [batch, count, step * width])
            value = self.run_time.slice(value, [0, 0, start * width], [batch, count, width])
        self.read("gather", op)
        self.patch.replace(op, "tosa.identity", [value])
        self.new.released.update(filter(is_constant, op.operands[1:]))

    def window(self, op: Operation) -> None:
        source, strides = self.structure.operands[op][0], self.structure.numbers(op, "stride")
        keeps_padding = not floors(self.structure.result.options.spec, op.form.attributes)
        if op in self.sizing.global_pools:
            self._global_pool(op, self.sizing.global_pools[op])
        elif keeps_padding and any(step > 1 and self.sizing.moves(axis) for step, axis in zip(strides, source[1:])):
            self.read("stride", op)

    def _global_pool(self, op: Operation, pooled: list[int]) -> None:
        source, kernel = self.structure.operands[op][0], list[Dim](self.structure.numbers(op, "kernel"))
        dims = self._dims(source)
        for axis in pooled:
            kernel[axis - 1] = dims[axis]
        if all(isinstance(size, int) for size in kernel):
            return self.new.set_list("kernel", self.run_time.entries(kernel))
        # A kernel is an attribute, so one that only a run can tell becomes a reduction.
        is_mean, value = op.name.startswith("tosa.avg"), self.patch.operands(op)[0]
        whole = [axis for axis in (1, 2) if kernel[axis - 1] != 1]
        if any(kernel[axis - 1] != dims[axis] for axis in whole) or any(self.structure.numbers(op, "pad")):
            reason = "a pool that is global along one axis only needs its size as a number"
            return self.sizing.pin(op, reason, source[1:3])
        if is_mean and not is_float(value.type.element):
            return self.sizing.pin(op, "a global pool of integers needs its size as a number", source[1:3])
        value = self.run_time.cast(value, "f32") if is_mean else value
        reduction = "tosa.reduce_sum" if is_mean else "tosa.reduce_max"
        for axis in whole:
            dims[axis] = 1
            value = self.new.like(reduction, [value], declared(dims), axis=axis)
        if is_mean:
            value = self.run_time.multiply(value, self.run_time.inverse(product(kernel), "f32", 4), declared(dims))
        self.new.released.update(filter(is_constant, op.operands))
        return self.patch.replace(op, "tosa.identity", [self.run_time.cast(value, op.results[0].type.element)])

    def resize(self, op: Operation) -> None:
        source, result = self.structure.operands[op][0], self.structure.axes[op.results[0]]
        if source[1].size == source[2].size == 1:
            if any(map(self.sizing.moves, result[1:3])):
                self._spread(op, self._dims(result[1:3]))
            return
        old = [Sampling.of(self.structure, op, axis) for axis in (1, 2)]
        new = [self._sampling(op, axis, each) for axis, each in enumerate(old, 1)]
        if new != old:
            self.new.set_list("scale", [part for each in new for part in (each.numerator, each.denominator)])
            self.new.set_list("offset", [each.offset for each in new])
            self.new.set_list("border", [each.border for each in new])

    def _spread(self, op: Operation, image: list[Dim]) -> None:
        """A resize from 1x1 is a tile. On integers, a bilinear one also multiplies by the numerators of its scale."""
        value, element = self.patch.operands(op)[0], op.results[0].type.element
        if value.type.element != element:
            type, zeros = self.patch.type(value)._replace(element=element), self.new.shape([0, 0])
            mode = Case("resize_mode", "BILINEAR")
            value = self.new.op("tosa.resize", [value, op.operands[1], zeros, zeros], type, mode=mode)
        self.read("tile", op)
        self.patch.replace(op, "tosa.tile", [value, self.new.shape(self.run_time.entries([1, *image, 1]))])
        self.new.released.update(filter(is_constant, op.operands[1:]))

    def _sampling(self, op: Operation, axis: int, old: Sampling) -> Sampling:
        before, after = self.structure.operands[op][0][axis], self.structure.axes[op.results[0]][axis]
        given = self.structure.result.options.interpolation
        if self.sizing.moves(before) and (new := resampled(self.structure, op, axis, self.sizing.dim(before))):
            self.read("interpolation", op)
            return new
        other = Sampling.of(self.structure, op, 3 - axis)
        is_made_square = old.after == other.after > max(old.before, other.before) and old.before != other.before
        keeps_factor = given == "factor" or (given is None and old.after % old.before == 0 and not is_made_square)
        if old.before == 1 or not old.is_proportional or not keeps_factor:
            doubt = "which may be a fixed size or aligned corners: see --interpolation"
            reason = f"it resizes {old.before} to {old.after}, {'and cannot be made anew' if given else doubt}"
            self.sizing.pin(op, reason, [before, after])
        elif self.sizing.moves(before):
            self.read("interpolation" if given else "upsampling", op)
        return old


_WRITERS: dict[str, Callable[[_Stretching, Operation], None]] = {
    **dict.fromkeys(families.CONVOLUTIONS + families.POOLS, _Stretching.window),
    **dict.fromkeys(families.MATMULS, _Stretching.matmul),
    "tosa.reshape": _Stretching.reshape,
    "tosa.tile": _Stretching.tile,
    "tosa.slice": _Stretching.slice,
    "tosa.gather": _Stretching.gather,
    "tosa.resize": _Stretching.resize,
}
