"""A solution at a number for every symbol. Checking the numbers and giving shapes takes arithmetic alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from tosashape.facts import settings
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.program import Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.shape import Shape
from tosashape.shape_syntax import DimLike, read_dim
from tosashape.solution import Solution
from tosashape.solver.facts import Contradiction
from tosashape.solver.result import Result


class _Shapes:
    """Resolved shapes, each distinct one kept once: a KV cache has the same one many times."""

    def __init__(self, answer: Result, values: Sequence[Value]) -> None:
        positions: dict[tuple[tuple[Dim, ...] | None, str | None], int] = {}
        self._positions = []
        for value in values:
            dims = answer.simplified_dims(value)
            self._positions.append(positions.setdefault((dims, value.type.element), len(positions)))
        self._distinct = list(positions)

    def at(self, point: Substitution) -> list[Shape]:
        shapes = [Shape(dims and map(point, dims), element) for dims, element in self._distinct]
        return [shapes[position] for position in self._positions]


class Points:
    """What all the points of one solution share."""

    def __init__(self, solution: Solution) -> None:
        self.solution = solution
        self._checkers = cache(solution.answer.checker)
        function = solution.answer.function
        self.inputs = self.shapes(function.body.arguments)
        self.results = self.shapes(function.results)

    def shapes(self, values: Sequence[Value]) -> _Shapes:
        return _Shapes(self.solution.answer, values)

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
        checker = self._checkers(tuple(values))
        if not checker.fixes_all or len(self.solution.answers) > 1:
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
            for answer in self.solution.answers:
                answer.narrowed(settings(values.items()))
        except Contradiction:
            return False
        return True


class _PointSolution(Solution):
    """Narrows the answer only when something other than a shape is asked."""

    def __init__(self, points: Points, values: Mapping[str, DimLike], point: Substitution) -> None:
        super().__init__(points.solution.model, ())
        self._shared, self._values, self._point = points, values, point

    @property
    def answers(self) -> Sequence[Result]:
        self._answers = self._answers or self._shared.solution.narrowed(self._values)
        return self._answers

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
        if self._shared.solution.answer.sizes(value) is None:  # a region's own conditions bear on it too
            return super().__getitem__(value)
        return self._shared.shapes([value]).at(self._point)[0]
