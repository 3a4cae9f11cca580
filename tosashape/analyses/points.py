"""A solution at a number for every symbol. Checking the numbers and giving shapes takes arithmetic alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tosashape.facts import settings
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.program import Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim, Poly, Symbol, scaled_symbol, symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.shape import Shape
from tosashape.shape_syntax import DimLike, read_dim
from tosashape.solution import Solution
from tosashape.solver.analysis import Analysis
from tosashape.solver.facts import Contradiction


class _Checker:
    """Judges numbers that come under these names, in this order."""

    def __init__(self, analysis: Analysis, names: Sequence[str]) -> None:
        store = analysis.store
        named = [symbol(str(name)) for name in names]
        # Each symbol that remains is read from the first name that stands for scale*symbol + offset.
        self._readings: dict[Symbol, tuple[int, int, int, float, float]] = {}
        self._others: list[tuple[int, Dim]] = []
        for position, dim in enumerate(map(store.resolve, map(analysis.walker.meanings(named), named))):
            if isinstance(dim, Poly) and (read := scaled_symbol(dim - dim.constant)) and read not in self._readings:
                self._readings[read] = (position, dim.terms[0][1], dim.constant, *store.range(read))
            else:
                self._others.append((position, dim))
        self._conditions = list(store.open)
        remaining = symbols_in([store.resolve(each.dim) for each, origin in store.symbols.items() if not origin.root])
        self.fixes_all = all(each in self._readings for each in remaining)

    def point(self, numbers: Sequence[int]) -> Substitution | None:
        """What gives each resolved dim its number, or None if these are not valid."""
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


class _Shapes:
    """Resolved shapes, each distinct one kept once: a KV cache has the same one many times."""

    def __init__(self, analysis: Analysis, values: Sequence[Value]) -> None:
        positions: dict[tuple[tuple[Dim, ...] | None, str | None], int] = {}
        self._positions = []
        for value in values:
            state = analysis.walker.states.get(value)
            dims = None if state is None else tuple(map(analysis.resolve, state.dims))
            self._positions.append(positions.setdefault((dims, value.type.element), len(positions)))
        self._distinct = list(positions)

    def at(self, point: Substitution) -> list[Shape]:
        shapes = [Shape(dims and map(point, dims), element) for dims, element in self._distinct]
        return [shapes[position] for position in self._positions]


class Points:
    """What all the points of one solution share."""

    def __init__(self, solution: Solution) -> None:
        self.solution = solution
        self.lock = solution.lock
        self._checkers: dict[tuple[str, ...], _Checker] = {}
        function = solution.analysis.function
        self.inputs = self.shapes(function.body.arguments)
        self.results = self.shapes(function.results)

    def shapes(self, values: Sequence[Value]) -> _Shapes:
        with self.lock:
            return _Shapes(self.solution.analysis, values)

    def _judge(self, values: Mapping[str, DimLike]) -> Substitution | bool | None:
        """The point; False if it is not valid; None if arithmetic cannot tell."""
        numbers = []
        for name, value in values.items():
            number = value if type(value) is int else read_dim(value)
            if not isinstance(number, int):
                return None
            if number > MAX_DIM:
                raise UsageError(f"'{shorten(str(name))}' must fit a signed 64-bit integer")
            numbers.append(number)
        checker = self._checkers.get(names := tuple(values))
        if checker is None:
            with self.lock:
                checker = self._checkers[names] = _Checker(self.solution.analysis, names)
        if not checker.fixes_all or len(self.solution.analyses) > 1:
            return None
        point = checker.point(numbers)
        return False if point is None else point

    def at(self, values: Mapping[str, DimLike]) -> Solution | None:
        point = self._judge(values)
        return _PointSolution(self, values, point) if isinstance(point, Substitution) else None

    def accepts(self, values: Mapping[str, DimLike]) -> bool:
        if (point := self._judge(values)) is not None:
            return point is not False
        try:
            with self.lock:
                for analysis in self.solution.analyses:
                    analysis.narrowed(settings(values.items()))
        except Contradiction:
            return False
        return True


class _PointSolution(Solution):
    """Narrows the analysis only when something other than a shape is asked."""

    def __init__(self, points: Points, values: Mapping[str, DimLike], point: Substitution) -> None:
        super().__init__(points.solution.model, (), points.lock)
        self._shared, self._values, self._point = points, values, point

    @property
    def analyses(self) -> Sequence[Analysis]:
        with self.lock:
            self._analyses = self._analyses or self._shared.solution.narrowed(self._values)
        return self._analyses

    @property
    def inputs(self) -> list[Shape]:
        return self._shared.inputs.at(self._point)

    @property
    def results(self) -> list[Shape]:
        return self._shared.results.at(self._point)

    @property
    def conditions(self) -> list[Condition]:
        return []

    @property
    def exact(self) -> bool:
        return self._shared.solution.exact or super().exact

    def _value(self, key: object) -> Value:
        return self._shared.solution._value(key)

    def __getitem__(self, value: str | Value) -> Shape:
        value = self._value(value)
        if value not in self._shared.solution.analysis.walker.states:  # a region's own conditions bear on it too
            return super().__getitem__(value)
        return self._shared.shapes([value]).at(self._point)[0]
