"""The shape of a value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from tosashape.facts import GivenReader, entry_functions, integer_bits
from tosashape.ir.errors import UsageError
from tosashape.ir.limits import MAX_SHAPE_LENGTH
from tosashape.ir.program import Value
from tosashape.ir.symbolic.dims import Dim, product, symbol
from tosashape.ir.types import Type
from tosashape.model import Model
from tosashape.solver.problem import inner_name
from tosashape.solver.result import Result


class Shape(Sequence[Dim]):
    """Dims that are ints or expressions. It equals the tuple of its dims; `dims` is None if the rank is unknown."""

    __slots__ = ("dims", "element_type")

    def __init__(self, dims: Iterable[Dim] | None, element_type: str | None = None) -> None:
        self.dims = None if dims is None else tuple(dims)
        self.element_type = element_type

    @property
    def has_rank(self) -> bool:
        return self.dims is not None

    @property
    def rank(self) -> int | None:
        return None if self.dims is None else len(self.dims)

    @property
    def is_static(self) -> bool:
        return self.dims is not None and all(isinstance(dim, int) for dim in self.dims)

    def is_static_dim(self, axis: int) -> bool:
        return isinstance(self[axis], int)

    @property
    def element_count(self) -> Dim | None:
        return None if self.dims is None else product(self.dims)

    def _ranked(self) -> tuple[Dim, ...]:
        if self.dims is None:
            raise UsageError("the rank of this shape is unknown")
        return self.dims

    @overload
    def __getitem__(self, index: int) -> Dim: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Dim, ...]: ...
    def __getitem__(self, index: int | slice) -> Dim | tuple[Dim, ...]:
        return self._ranked()[index]

    def __len__(self) -> int:
        return len(self._ranked())

    def __iter__(self) -> Iterator[Dim]:
        return iter(self._ranked())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Shape):
            return self.dims == other.dims
        return self.dims == tuple(other) if isinstance(other, tuple | list) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.dims)

    def __repr__(self) -> str:
        return "unranked" if self.dims is None else repr(self.dims)


def shape_of(type: Type, dims: Iterable[Dim] | None) -> Shape:
    """The dims of a type that we do not follow, such as a memref, are unknown, and not those of a scalar."""
    return Shape(None if type.kind == "other" else dims, type.element)


def declared_shape(model: Model, value: str, function: str | None = None) -> Shape:
    """What a value's type says, without solving. Each `?` is a symbol of its own, named after its place."""
    found = GivenReader(model.module, entry_functions(model.module, function)[0]).value(value)
    dims = found.type.dims
    named = [symbol(inner_name(found, at)) if dim is None else dim for at, dim in enumerate(dims or ())]
    return shape_of(found.type, None if dims is None else named)


def contents_as_shape(answer: Result, value: Value) -> Shape:
    """The entries of a shape or an integer tensor, read as dims. A -1 or an open entry is a symbol of its own."""
    integer_bits(answer.module, value)
    entries = answer.contents(value)
    if entries is None:
        dims = answer.simplified_dims(value)
        count = None if dims is None else product(dims)
        if not isinstance(count, int) or count > MAX_SHAPE_LENGTH:
            return Shape(None)
        entries = (None,) * count
    return Shape(
        symbol(inner_name(value, at) + "v") if entry is None else answer.public(entry)
        for at, entry in enumerate(entries)
    )
