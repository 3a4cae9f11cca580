"""What the user asked of a model: new sizes for its inputs, any other facts, and answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tosashape.ir.program import Function, Module
from tosashape.ir.symbolic.dims import Dim
from tosashape.model import Model
from tosashape.readings import InputAxis
from tosashape.resizing.answers import Answers
from tosashape.solver.problem import Given
from tosashape.solver.result import Result

if TYPE_CHECKING:
    from tosashape.resizing.survey import Survey

FactReader = Callable[[Module, Function], list[Given]]  # the user's facts, for any twin of the function
Surveying = Callable[[frozenset[InputAxis], frozenset[str]], "Survey"]
Sizes = dict[InputAxis, Dim]


class Request(NamedTuple):
    model: Model
    own: Result  # the model's answer at its old sizes
    facts: FactReader
    given: Sizes  # also those that stay
    answers: Answers
    surveyed: Surveying  # a change of the batch alone needs none
    results: Mapping[int, Sequence[Dim | None]] = {}  # the shapes that are wanted
    kept_open: frozenset[InputAxis] = frozenset()  # dims that the file leaves open, and `model` has at some size

    @property
    def sizes(self) -> Sizes:
        """Those that change."""
        return {place: dim for place, dim in self.given.items() if size_at(self.own, place) not in (None, dim)}

    def at(self, sizes: Mapping[InputAxis, Dim]) -> Request:
        return self._replace(given=self.given | dict(sizes))


def size_at(answer: Result, place: InputAxis) -> int | None:
    sizes = answer.sizes(answer.function.body.arguments[place[0]]) or ()
    return sizes[place[1]] if place[1] < len(sizes) else None
