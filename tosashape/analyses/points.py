"""A solution at a number for every symbol. Checking the numbers and giving shapes takes arithmetic alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from tosashape.facts import settings
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.program import Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.ir.types import Type
from tosashape.shape import Shape, shape_of
from tosashape.shape_syntax import DimLike, read_dim
from tosashape.solver.facts import Contradiction
from tosashape.solver.result import Result


class ShapeTable:
    """Simplified shapes, each distinct one kept once: a KV cache has the same one many times."""

    def __init__(self, answer: Result, values: Sequence[Value]) -> None:
        positions: dict[tuple[tuple[Dim, ...] | None, Type], int] = {}
        self._positions = []
        for value in values:
            dims = answer.simplified_dims(value)
            self._positions.append(positions.setdefault((dims, value.type), len(positions)))
        self._distinct = list(positions)

    def at(self, point: Substitution) -> list[Shape]:
        shapes = [shape_of(type, dims and map(point, dims)) for dims, type in self._distinct]
        return [shapes[position] for position in self._positions]


class Points:
    """What all the points of one solution share."""

    def __init__(self, answers: Sequence[Result]) -> None:
        self._answers = answers
        self._checkers = cache(answers[0].checker)
        function = answers[0].function
        self.inputs = self.shapes(function.body.arguments)
        self.results = self.shapes(function.results)

    def shapes(self, values: Sequence[Value]) -> ShapeTable:
        return ShapeTable(self._answers[0], values)

    def judge(self, values: Mapping[str, DimLike]) -> Substitution | bool | None:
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
        if not checker.fixes_all or len(self._answers) > 1:
            return None
        point = checker.point(numbers)
        return False if point is None else point

    def accepts(self, values: Mapping[str, DimLike]) -> bool:
        if (point := self.judge(values)) is not None:
            return point is not False
        try:
            for answer in self._answers:
                answer.narrowed(settings(values.items()))
        except Contradiction:
            return False
        return True
