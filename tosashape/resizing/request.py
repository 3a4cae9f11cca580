"""What the user asked of a model: new sizes for its inputs, and any other facts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tosashape.ir.program import Function, Module
from tosashape.ir.symbolic.dims import Dim
from tosashape.model import Model
from tosashape.readings import InputAxis, Pin
from tosashape.resizing.attempt import Attempt
from tosashape.solver.problem import Given, Problem
from tosashape.solver.result import Result

FactReader = Callable[[Module, Function], list[Given]]  # the user's facts, for any twin of the function
Sizes = dict[InputAxis, Dim]


class Request(NamedTuple):
    model: Model
    own: Result  # the model's answer at its old sizes
    facts: FactReader
    sizes: Sizes  # those that change
    kept_open: frozenset[InputAxis] = frozenset()  # dims that the file leaves open, and `model` has at some size

    def attempt(self, sizes: Mapping[InputAxis, Dim]) -> Attempt:
        return Attempt(self.model, self.own, changes(self.own, sizes))

    def problem(self, attempt: Attempt) -> Problem:
        return attempt.problem(self.facts(attempt.model.module, attempt.function))

    def violated(self, attempt: Attempt) -> list[Pin]:
        """A symbol can do with the size that the file has, but a number cannot."""
        firm = self.kept_open | {place for place, dim in self.sizes.items() if isinstance(dim, int)}
        return [pin for pin in attempt.pins if not firm.isdisjoint(pin.axes)]


def changes(own: Result, sizes: Mapping[InputAxis, Dim]) -> Sizes:
    return {place: dim for place, dim in sizes.items() if size_at(own, place) not in (None, dim)}


def size_at(answer: Result, place: InputAxis) -> int | None:
    sizes = answer.sizes(answer.function.body.arguments[place[0]]) or ()
    return sizes[place[1]] if place[1] < len(sizes) else None
