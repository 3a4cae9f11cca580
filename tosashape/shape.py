"""The shape of a value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from tosashape.ir.dims import Dim, product
from tosashape.ir.errors import UsageError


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
