"""Dims as numbers where they are known, and otherwise as TOSA 1.1 ops that compute them from the inputs' shapes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce

from tosashape.ir.constants import Dense
from tosashape.ir.program import Value
from tosashape.ir.symbolic.dims import Atom, Dim, Floor, Max, Min, Poly, Symbol
from tosashape.ir.types import DeclaredDims, Type, shape_type
from tosashape.rewrites.building.new_ops import ListEntry, NewOps
from tosashape.rules.op import declared

_SHAPE_OPS: dict[type[Atom], str] = {Floor: "div_floor", Max: "max", Min: "min"}
_ROOT_OF_LONGEST_RANGE = 256


class NotComputable(Exception):
    """The inputs' shapes do not give this dim."""


class RunTime:
    def __init__(self, new: NewOps, places: Mapping[Dim, tuple[Value, int]]) -> None:
        """`places` has an input's axis for each symbol, or for a dim that is computed from symbols."""
        self.new = new
        self._places = places
        self._multiples = {
            dim.terms[0][0][0]: dim
            for dim in places
            if isinstance(dim, Poly) and not dim.constant and [len(monomial) for monomial, _ in dim.terms] == [1]
        }

    def entry(self, dim: Dim) -> ListEntry:
        if isinstance(dim, int):
            return dim
        if dim in self._places:
            return self.new.dim(*self._places[dim])
        # What is taken off comes last, so that no step on the way is negative.
        terms = [(self._term(monomial, abs(scale)), scale > 0) for monomial, scale in dim.terms]
        terms += [(abs(dim.constant), dim.constant > 0)] if dim.constant else []
        total = self._chain("add", [term for term, is_added in terms if is_added] or [0])
        return self._chain("sub", [total, *[term for term, is_added in terms if not is_added]])

    def entries(self, dims: Sequence[Dim]) -> list[ListEntry]:
        return list(map(self.entry, dims))

    def _term(self, monomial: Sequence[Atom], scale: int) -> ListEntry:
        return self._chain("mul", [*map(self._atom, monomial), *[scale] * (scale > 1)])

    def _atom(self, atom: Atom) -> ListEntry:
        if atom.dim in self._places:
            return self.new.dim(*self._places[atom.dim])
        if multiple := self._multiples.get(atom):
            return self._chain("div_floor", [self.entry(multiple), multiple.terms[0][1]])
        if type(atom) not in _SHAPE_OPS:
            raise NotComputable(atom)
        return self._chain(_SHAPE_OPS[type(atom)], self.entries(atom.args))

    def _chain(self, name: str, entries: Sequence[ListEntry]) -> ListEntry:
        def step(left: ListEntry, right: ListEntry) -> ListEntry:
            return self.new.op(f"tosa.{name}_shape", [self.new.shape([left]), self.new.shape([right])], shape_type(1))

        return reduce(step, entries)

    def new_shape(self, dims: Sequence[Dim]) -> list[ListEntry]:
        """For a reshape. A -1 serves for a lone product of symbols; in place of a quotient it would drop a check."""
        open_dims = [dim for dim in dims if isinstance(dim, Poly)]
        if len(open_dims) == 1 and all(isinstance(atom, Symbol) for term, _ in open_dims[0].terms for atom in term):
            return [dim if isinstance(dim, int) else -1 for dim in dims]
        return self.entries(dims)

    def reshape(self, source: Value, dims: Sequence[Dim]) -> Value:
        return self.new.reshape(source, self.new_shape(dims))

    def tile(self, source: Value, dims: Sequence[Dim], multiples: Sequence[Dim]) -> Value:
        """`dims` are the source's."""
        result = declared([dim * multiple for dim, multiple in zip(dims, multiples)])
        return self.new.with_lists("tosa.tile", source, result, multiples=self.entries(multiples))

    def slice(self, source: Value, starts: Sequence[Dim], dims: Sequence[Dim]) -> Value:
        start, size = self.entries(starts), self.entries(dims)
        return self.new.with_lists("tosa.slice", source, declared(dims), start=start, size=size)

    def cut(self, source: Value, dims: Sequence[Dim]) -> Value:
        """The start of each axis."""
        return self.slice(source, [0] * len(dims), dims)

    def scalar(self, number: float, element: str, rank: int) -> Value:
        return self.new.constant(Dense.of(Type("tensor", (1,) * rank, element), [number]))

    def cast(self, source: Value, element: str) -> Value:
        type = self.new.patch.type(source)
        return source if type.element == element else self.new.op("tosa.cast", [source], type._replace(element=element))

    def multiply(self, left: Value, right: Value, dims: DeclaredDims) -> Value:
        return self.new.like("tosa.mul", [left, right, self.scalar(0, "i8", 1)], dims)

    def count(self, dim: Dim, rank: int) -> Value:
        """A dim as an i32 tensor of one element. No op turns a shape into a tensor, so that many ones are added up."""
        if isinstance(dim, int):
            return self.scalar(dim, "i32", rank)
        if not rank:
            return self.new.reshape(self.count(dim, 1), [])
        ones = self.tile(self.scalar(1, "i32", rank), (1,) * rank, [dim, *[1] * (rank - 1)])
        return self.new.like("tosa.reduce_sum", [ones], (1,) * rank, axis=0)

    def inverse(self, dim: Dim, element: str, rank: int) -> Value:
        """1/dim as a float tensor of one element."""
        if isinstance(dim, int):
            return self.scalar(1 / dim, element, rank)
        count = self.cast(self.count(dim, rank), "f64" if element == "f64" else "f32")
        return self.cast(self.new.like("tosa.reciprocal", [count], (1,) * rank), element)

    def range(self, length: Dim, start: int = 0, longest: int | None = None) -> Value:
        """start, start + 1, ... in i32. TOSA cannot count, so an open length is cut from `longest`, or else 2**16."""
        if isinstance(length, int):
            return self._counted((length,), range(start, start + length))
        if longest is not None and longest <= _ROOT_OF_LONGEST_RANGE * 8:
            return self.cut(self.range(longest, start), [length])
        side = _ROOT_OF_LONGEST_RANGE
        rows = self._counted((side, 1), range(0, side**2, side))
        columns = self._counted((1, side), range(start, start + side))
        whole = self.new.reshape(self.new.like("tosa.add", [rows, columns], (side, side)), [side**2])
        return self.cut(self.cut(whole, [longest]) if longest and longest < side**2 else whole, [length])

    def _counted(self, sizes: tuple[int, ...], numbers: Sequence[int]) -> Value:
        return self.new.constant(Dense.of(Type("tensor", sizes, "i32"), numbers))
