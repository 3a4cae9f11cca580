"""What a solve found: the part of a solution that summaries and reports put into words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from tosashape.ir.errors import Location, UnknownName, shorten
from tosashape.ir.program import Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.model import Model
from tosashape.shape import Shape, contents_as_shape, shape_of
from tosashape.solver.facts import Gap
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result, Statistics

if TYPE_CHECKING:
    from tosashape.readings import OpenQuestion, Pin, Reading


class Note(NamedTuple):
    """Something to know about the answer, and where in the model it comes from."""

    location: Location
    message: str

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


class Findings:
    """The shapes of one function. Where several were solved it speaks of the first, and `functions` has them all."""

    def __init__(self, model: Model, answers: Sequence[Result]) -> None:
        self.model = model
        self.answers = answers

    @property
    def answer(self) -> Result:
        return self.answers[0]

    @property
    def functions(self) -> list[Self]:
        return [self] if len(self.answers) == 1 else [type(self)(self.model, [each]) for each in self.answers]

    @property
    def problems(self) -> list[Problem]:
        return [each.problem for each in self.answers]

    @property
    def name(self) -> str:
        return self.answer.function.name

    @property
    def spec(self) -> str:
        """The version of TOSA whose rules were applied."""
        return self.answer.options.spec.version

    @property
    def input_names(self) -> list[str]:
        return [name or f"arg{index}" for index, name in enumerate(self.answer.function.input_names)]

    @property
    def inputs(self) -> list[Shape]:
        return [self[value] for value in self.answer.function.body.arguments]

    @property
    def results(self) -> list[Shape]:
        return [self[value] for value in self.answer.function.results]

    @property
    def conditions(self) -> list[Condition]:
        """What the symbols must satisfy. Each at an input dim is at least 1, unless one says `>= 0`."""
        return list(self.answer.conditions)

    @property
    def exact(self) -> bool:
        """Whether the conditions are exactly the valid inputs, and every dim is a function of them."""
        return not self.answer.gaps

    @property
    def reasons(self) -> list[Note]:
        """Why the answer is not exact."""
        return self._notes(self.answer.gaps)

    @property
    def warnings(self) -> list[Note]:
        """What may go wrong at shapes that are valid, in any of the functions."""
        return list(self._warnings)

    @cached_property
    def _warnings(self) -> list[Note]:
        """Finding them may take a second solve."""
        from tosashape.analyses.warnings import warnings

        return self._notes(gap for each in self.answers for gap in warnings(each))

    @property
    def readings(self) -> list[Reading]:
        """Under `resize` or `padding`, what the file's constants were taken to mean."""
        return list(self.model.readings)

    @property
    def pins(self) -> list[Pin]:
        """Under `resize`, what keeps each dim at its old size that was to be a symbol."""
        return list(self.model.pins)

    @property
    def questions(self) -> list[OpenQuestion]:
        """Under `resize`, those that keep a symbol at its old size, and those that hold up only `apply`."""
        return list(self.model.questions)

    def _notes(self, gaps: Iterable[Gap]) -> list[Note]:
        module = self.model.module
        return [Note(module.locate(gap.site), module.source.shown(gap.reason)) for gap in gaps]

    @property
    def statistics(self) -> Statistics:
        return self.answer.statistics

    def __getitem__(self, value: str | Value) -> Shape:
        value = self._value(value)
        return shape_of(value.type, self.answer.dims(value))

    def value_as_shape(self, value: str | Value) -> Shape:
        """The contents of a shape value or a small integer tensor, as dims."""
        return contents_as_shape(self.answer, self._value(value))

    def _value(self, key: object) -> Value:
        if isinstance(key, Value):
            return key
        if not isinstance(key, str):
            raise UnknownName(f"a value goes by its name, such as '%5', not by {shorten(repr(key))}")
        return self.model.module.value(self.answer.function, key)

    def __contains__(self, key: object) -> bool:
        try:
            value = self._value(key)
        except UnknownName:
            return False
        return value in self.answer.function.values_by_name.get(value.name, ())

    def __iter__(self) -> Iterator[str]:
        """The name of every tensor, with its line where sibling regions share it."""
        module, named = self.model.module, self.answer.function.values_by_name
        for value in self.tensors():
            line = len(named[value.name]) > 1 and module.source.line(module.place(value))
            yield module.source.shown(value.name) + (f"@{line}" if line else "")

    def items(self) -> Iterator[tuple[str, Shape]]:
        return zip(self, map(self.__getitem__, self.tensors()))

    def tensors(self) -> Iterator[Value]:
        """Every tensor value, in the order of the file."""
        return (value for value in self.answer.function.body.values() if value.type.kind == "tensor")
