"""Judges a number for every symbol by arithmetic alone."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.symbolic.dims import Dim, Poly, Symbol, scaled_symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.propagation.store import Store


class Checker:
    """Judges numbers for these dims, in this order."""

    def __init__(self, store: Store, dims: Sequence[Dim]) -> None:
        # Each symbol that remains is read from the first dim that stands for scale*symbol + offset.
        self._readings: dict[Symbol, tuple[int, int, int, float, float]] = {}
        self._others: list[tuple[int, Dim]] = []
        for position, dim in enumerate(map(store.resolve, dims)):
            if isinstance(dim, Poly) and (read := scaled_symbol(dim - dim.constant)) and read not in self._readings:
                self._readings[read] = (position, dim.terms[0][1], dim.constant, *store.range(read))
            else:
                self._others.append((position, dim))
        self._conditions = list(store.open)
        remaining = symbols_in([store.resolve(each.dim) for each, info in store.symbols.items() if not info.root])
        self.fixes_all = all(each in self._readings for each in remaining)

    def point(self, numbers: Sequence[int]) -> Substitution | None:
        """What gives each simplified dim its number, or None if these are not valid."""
        point = Substitution()
        for remaining, (position, scale, offset, low, high) in self._readings.items():
            quotient, remainder = divmod(numbers[position] - offset, scale)
            if remainder or not low <= quotient <= high:
                return None
            point[remaining] = quotient
        for position, dim in self._others:
            if point(dim) != numbers[position]:
                return None
        for condition in self._conditions:
            if not condition.holds(point):
                return None
        return point
