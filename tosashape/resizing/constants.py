"""Constants that lie along a changing axis: uniform ones, ranges, triangular masks and tables."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import prod
from typing import NamedTuple

from tosashape.ir.constants import Dense, read_constant
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.readings import InputAxis
from tosashape.resizing.factors import Axes, Factor, leaves_of
from tosashape.resizing.grids import Grid
from tosashape.resizing.positions import Positions
from tosashape.resizing.sizing import Sizing
from tosashape.rewrites.building.run_time import RunTime
from tosashape.rules.op import declared

_MOST_IN_ANY_TYPE = 127
_MOST_WRITTEN = 2**20  # elements of a new constant. A larger one that repeats is tiled at run time


class _Made(NamedTuple):
    """A tensor with one axis for each leaf."""

    value: Dense | Value
    dims: list[Dim]


class Constants:
    def __init__(self, sizing: Sizing, run_time: RunTime, positions: Positions) -> None:
        self._sizing, self._run_time, self._positions = sizing, run_time, positions
        self._new = run_time.new

    def resize(self, op: Operation, index: int) -> None:
        """Give the op that is visited this operand at its new size, or pin the dims that it lies along."""
        sizing, value = self._sizing, op.operands[index]
        axes = sizing.structure.operands[op][index]
        contents = read_constant(self._new.patch.module, value)
        if contents is None:
            return sizing.pin(op, f"the file does not hold the contents of {value.name}", axes)
        made = self._read(op, index, Grid.of(contents, leaves_of(axes)))
        if isinstance(made, str):
            return sizing.pin(op, f"{value.name} {made}", axes)
        resized = self._spread(made, axes)
        if isinstance(resized, Dense):
            return self._new.set_constant(index, resized)
        return self._new.set_operand(index, resized)

    def _read(self, op: Operation, index: int, whole: Grid) -> _Made | str:
        """What varies in it, at the new size; or why that is not determined."""
        sizing, grid = self._sizing, whole.without_repeats()
        varying = grid.varying()
        changing = [leaf for leaf in varying if sizing.moves(leaf)]
        dims = [sizing.dim(leaf) if size > 1 else 1 for leaf, size in zip(grid.leaves, grid.sizes)]
        if not changing:
            sizing.ledger.read("uniform", op)
            return _Made(grid.contents, dims)
        start, step = grid.progression() or (0, 0)
        if step == 1 and not self._positions.sizes_like([start]):
            self._positions.counting_operands.add((op, index))
            return self._range(op, grid, start, dims)
        if len(changing) == 2 and changing == varying and changing[0] is changing[1] and (three := grid.triangle()):
            if max(dim if isinstance(dim, int) else 0 for dim in dims) > _MOST_WRITTEN:
                return f"is a mask, whose side can be at most {_MOST_WRITTEN}"
            sizing.ledger.read("triangle", op)
            return _Made(self._triangle(three, dims), dims)
        if len(set(changing)) > 1 or not self._is_sequence(changing[0]):
            return "is a table that was made for that size"
        if grid.is_linear_along(changing[0]):
            return "counts in steps that may depend on that size"
        if len(varying) == 1:
            return "has one number for each position, as weights or a window function that was made for that size do"
        if isinstance(length := sizing.dim(changing[0]), int) and length > changing[0].size:
            return f"is a table of {changing[0].size} positions, which can be cut but not grown"
        sizing.ledger.read("table", op)
        if isinstance(length, int):
            return _Made(grid.cut(changing[0], length).contents, dims)
        return _Made(self._run_time.cut(self._new.constant(grid.contents), dims), dims)

    @cached_property
    def _spatial(self) -> frozenset[InputAxis]:
        return self._sizing.origins(self._sizing.structure.spatial)

    def _is_sequence(self, leaf: Factor) -> bool:
        """It follows from one input dim, which is no batch, nor an image's height or width."""
        sizing, origins = self._sizing, self._sizing.origins([leaf])
        if len(origins) != 1 or origins & self._spatial:
            return False
        ((index, axis),) = origins
        rank = len(sizing.structure.axes[sizing.structure.arguments[index]])
        return rank < 4 and (axis > 0 or rank == 1)

    def _range(self, op: Operation, grid: Grid, start: int, dims: list[Dim]) -> _Made | str:
        length, type = product(dims), grid.contents.type
        longest = self._positions.longest(grid.varying())
        most = min(longest or _MOST_WRITTEN, _MOST_WRITTEN)
        if isinstance(length, int) and length > most:
            return f"counts positions, of which there can be at most {most}"
        is_narrow = (type.integer_bits or 32) < 32 or type.element in ("f16", "bf16") or "!" in type.element
        if is_narrow and not (isinstance(length, int) and start + length <= _MOST_IN_ANY_TYPE):
            return f"counts positions in {type.element}, which holds too few"
        self._sizing.ledger.read("range", op)
        if isinstance(length, int):
            return _Made(Dense.of(type.with_dims(declared(dims)), range(start, start + length)), dims)
        counted = self._run_time.cast(self._run_time.range(length, start, longest), type.element)
        return _Made(self._run_time.reshape(counted, dims), dims)

    def _triangle(self, three: Sequence[Dense], dims: list[Dim]) -> Value:
        """`three` are the entries below, on and above the diagonal."""
        run_time, new = self._run_time, self._new
        places = [place for place, dim in enumerate(dims) if dim != 1] or [0, 0]
        rows, columns = (
            run_time.reshape(run_time.range(dims[at]), [dim if place == at else 1 for place, dim in enumerate(dims)])
            for at in places
        )
        below, on, above = map(new.constant, three)
        type = three[0].type.with_dims(declared(dims))
        truths = type._replace(element="i1")
        if on is not below and on is not above:
            above = new.op("tosa.select", [new.op("tosa.equal", [rows, columns], truths), on, above], type)
        is_below = new.op("tosa.greater_equal" if on is below else "tosa.greater", [rows, columns], truths)
        if type.element == "i1" and three[0].first() != three[2].first():  # no profile has a select of booleans alone
            return is_below if three[0].first() else new.op("tosa.logical_not", [is_below], truths)
        return new.op("tosa.select", [is_below, below, above], type)

    def _spread(self, made: _Made, axes: Axes) -> Dense | Value:
        """Repeat it along the leaves where it is uniform, and merge the leaves into the axes."""
        run_time, (value, dims) = self._run_time, made
        sizes, wanted = list(map(self._sizing.dim, leaves_of(axes))), list(map(self._sizing.dim, axes))
        numbers = [size for size in sizes if isinstance(size, int)]
        if isinstance(value, Dense) and len(numbers) == len(sizes) and prod(numbers) <= _MOST_WRITTEN:
            data = value.data[: value.width] if value.is_splat else Grid(value, leaves_of(axes)).repeated(numbers)
            return Dense(value.type.with_dims(declared(wanted)), data)
        multiples = [size if dim == 1 else 1 for size, dim in zip(sizes, dims)]
        if all(len(axis.leaves()) < 2 for axis in axes):
            dims, multiples = (_placed(each, axes) for each in (dims, multiples))
        if isinstance(value, Dense):
            value = self._new.constant(Dense(value.type.with_dims(declared(dims)), value.data))
        elif dims != made.dims:
            value = run_time.reshape(value, dims)
        if any(multiple != 1 for multiple in multiples):
            value = run_time.tile(value, dims, multiples)
        is_merged = [dim * multiple for dim, multiple in zip(dims, multiples)] == wanted
        return value if is_merged else run_time.reshape(value, wanted)


def _placed(dims: Sequence[Dim], axes: Axes) -> list[Dim]:
    """One dim for each leaf, with a 1 for each axis that has none."""
    remaining = iter(dims)
    return [next(remaining) if axis.size > 1 else 1 for axis in axes]
