"""Writes the op that some gathers stood for, at the new sizes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce

from tosashape.idioms.picks import Edges, Listed, Reading, Resampled, Rolled, Strided, Unfolded
from tosashape.idioms.sampling_grid import SamplingGrid
from tosashape.ir.constants import Dense, is_constant
from tosashape.ir.patch import Case
from tosashape.ir.program import Value
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.ir.types import Type
from tosashape.resizing.question import NEEDS_NUMBER
from tosashape.resizing.writer import MOST_WRITTEN, Unwritable, Writer
from tosashape.rules.op import declared

_RESIZED = ("f32", "f16", "bf16")  # the types that `tosa.resize` gives back unscaled
_MOST_RESIZED = 16383


def regather(writer: Writer) -> None:
    """Axes without a new reading keep the one that they had."""
    structure, op = writer.structure, writer.op
    idiom, (before, after) = structure.gathering.idioms[op], structure.gathered_axes[op]
    if is_constant(idiom.source) and writer.dims(before) != list(idiom.before):
        raise Unwritable(f"{idiom.source.name} is a table that was made for that size")
    tensor = _Tensor(writer, writer.patch.substitute(idiom.source), writer.source_dims)
    tensor.reshape(writer.dims(before))
    readings, lengths = {**idiom.readings, **writer.gathered}, writer.dims(after)
    grids = {axis: each for axis, each in readings.items() if isinstance(each, Resampled) and idiom.before[axis] > 1}
    resized = grids if tensor.resize(grids, lengths) else {}
    for axis in sorted(readings.keys() - resized.keys(), reverse=True):
        tensor.apply(readings[axis], axis, lengths[axis])
    tensor.reshape(writer.result_dims)
    writer.replace(tensor.value)
    writer.new.released.update(op.operands)


class _Tensor:
    """A value and its dims, as one op follows another."""

    def __init__(self, writer: Writer, value: Value, dims: Sequence[Dim]) -> None:
        self._new, self._run_time = writer.new, writer.run_time
        self.value, self._dims = value, list(dims)

    def reshape(self, dims: Sequence[Dim]) -> None:
        if list(dims) != self._dims:
            self.value, self._dims = self._run_time.reshape(self.value, dims), list(dims)

    def resize(self, readings: Mapping[int, Resampled], lengths: Sequence[Dim]) -> bool:
        """With a `tosa.resize`, if that op can do it."""
        is_possible = all(
            taps < 4 and grid.is_in_range and all(not isinstance(n, int) or n <= _MOST_RESIZED for n in ends)
            for axis, (grid, taps) in readings.items()
            for ends in [(self._dims[axis], lengths[axis])]
        )
        if not (readings and is_possible and len(self._dims) <= 4 and self.value.type.element in _RESIZED):
            return False
        after = [lengths[axis] if axis in readings else dim for axis, dim in enumerate(self._dims)]
        batch, channels, *image = [*after, 1][:4]
        self.reshape([*self._dims, 1][:4])
        self._transpose([0, 2, 3, 1])
        y, x = (readings[axis].grid if axis in readings else SamplingGrid(1, 1, 0, 0) for axis in (2, 3))
        lists = map(self._new.shape, [[y.n, y.d, x.n, x.d], [y.offset, x.offset], [y.border, x.border]])
        mode = Case("resize_mode", "BILINEAR" if next(iter(readings.values())).taps == 2 else "NEAREST_NEIGHBOR")
        self._dims = [batch, *image, channels]
        self.value = self._new.like("tosa.resize", [self.value, *lists], declared(self._dims), mode=mode)
        self._transpose([0, 3, 1, 2])
        self.reshape(after)
        return True

    def _transpose(self, perms: list[int]) -> None:
        self._dims = [self._dims[axis] for axis in perms]
        self.value = self._new.like("tosa.transpose", [self.value], declared(self._dims), perms=perms)

    def apply(self, reading: Reading, axis: int, length: Dim) -> None:
        """`length` is the axis's new one, or the count of its windows."""
        n = self._dims[axis]
        match reading:
            case Listed(picks):
                self.value = self._taken(axis, self._listed(picks), length)
            case Strided(start, step):
                self.value = self._taken(axis, self._counted(length, step, start), length)
            case Unfolded(size, step, dilation, is_size_first):
                runs = [(length, step), (size, dilation)][:: -1 if is_size_first else 1]
                rows, columns = (self._counted(*part) for part in runs)
                rows = self._run_time.reshape(rows, [runs[0][0], 1])
                places = self._new.like("tosa.add", [rows, columns], declared([count for count, _ in runs]))
                length *= size
                self.value = self._taken(axis, self._run_time.reshape(places, [1, length]), length)
            case Rolled(start):
                parts = [self._part(axis, start, n - start), self._part(axis, 0, start)] if start else [self.value]
                self.value = self._joined(axis, length, parts)
            case Edges(mode, before, after):
                first = [self._edge(mode, axis, before, is_first=True)] if before else []
                last = [self._edge(mode, axis, after, is_first=False)] if after else []
                self.value = self._joined(axis, length, [*first, self.value, *last])
            case Resampled() if n == 1:
                self.value = self._spread(self.value, axis, length)
            case Resampled(grid, taps):
                self.value = self._blended(axis, grid, taps, length)
        self._dims = self._with(axis, length)

    def _with(self, axis: int, dim: Dim, others: int | None = None) -> list[Dim]:
        return [dim if at == axis else old if others is None else others for at, old in enumerate(self._dims)]

    def _part(self, axis: int, start: Dim, size: Dim) -> Value:
        return self._run_time.slice(self.value, self._with(axis, start, 0), self._with(axis, size))

    def _spread(self, value: Value, axis: int, size: Dim) -> Value:
        return value if size == 1 else self._run_time.tile(value, self._with(axis, 1), self._with(axis, size, 1))

    def _joined(self, axis: int, length: Dim, parts: Sequence[Value]) -> Value:
        if len(parts) == 1:
            return parts[0]
        return self._new.like("tosa.concat", parts, declared(self._with(axis, length)), axis=axis)

    def _edge(self, mode: str, axis: int, size: Dim, is_first: bool) -> Value:
        n = self._dims[axis]
        if mode == "replicate":
            return self._spread(self._part(axis, 0 if is_first else n - 1, 1), axis, size)
        if mode == "circular":
            return self._part(axis, n - size if is_first else 0, size)
        part = self._part(axis, 1 if is_first else n - 1 - size, size)
        return (
            part if size == 1 else self._new.like("tosa.reverse", [part], declared(self._with(axis, size)), axis=axis)
        )

    def _blended(self, axis: int, grid: SamplingGrid, taps: int, length: Dim) -> Value:
        if not isinstance(n := self._dims[axis], int) or not isinstance(length, int):
            raise Unwritable(NEEDS_NUMBER)
        dims, terms = declared(self._with(axis, length)), []
        type = self.value.type.with_dims(declared(self._with(axis, length, 1)))
        for indices, weights in grid.taps(n, _listable(length), taps):
            term = self._taken(axis, self._listed(indices), length)
            if taps > 1:
                term = self._run_time.multiply(term, self._new.constant(Dense.of(type, weights)), dims)
            terms.append(term)
        return reduce(lambda total, term: self._new.like("tosa.add", [total, term], dims), terms)

    def _listed(self, indices: Sequence[int]) -> Value:
        return self._new.constant(Dense.of(Type("tensor", (1, len(indices)), "i32"), indices))

    def _counted(self, count: Dim, step: Dim, start: Dim = 0) -> Value:
        """One row of indices."""
        if isinstance(count, int) and isinstance(step, int) and isinstance(start, int):
            return self._listed(range(start, start + _listable(count) * step, step))
        run_time, dims = self._run_time, declared([1, count])
        steps = run_time.multiply(run_time.reshape(run_time.range(count), [1, count]), run_time.count(step, 2), dims)
        return self._new.like("tosa.add", [steps, run_time.count(start, 2)], dims) if start else steps

    def _taken(self, axis: int, indices: Value, count: Dim) -> Value:
        outer, inner, run_time = product(self._dims[:axis]), product(self._dims[axis + 1 :]), self._run_time
        is_flat = axis == 1 and len(self._dims) == 3
        rows = self.value if is_flat else run_time.reshape(self.value, [outer, self._dims[axis], inner])
        indices = indices if outer == 1 else run_time.tile(indices, [1, count], [outer, 1])
        taken = self._new.like("tosa.gather", [rows, indices], declared([outer, count, inner]))
        return taken if is_flat else run_time.reshape(taken, self._with(axis, count))


def _listable(count: int) -> int:
    if count > MOST_WRITTEN:
        raise Unwritable(f"it would need {count} indices, and there can be at most {MOST_WRITTEN}")
    return count
