"""What `solve` found."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tosashape.conflict import ShapeConflict, explain
from tosashape.facts import assumptions, read_condition, settings
from tosashape.ir.errors import Location, UnknownName, shorten
from tosashape.ir.program import Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.model import Model
from tosashape.rewrites.table import Request, apply
from tosashape.shape import Shape, contents_as_shape
from tosashape.shape_syntax import DimLike, read_dim
from tosashape.solver.facts import Contradiction, Gap
from tosashape.solver.result import Result, Statistics

if TYPE_CHECKING:
    from tosashape.analyses.points import Points
    from tosashape.solver.explanation.explain import Why
    from tosashape.solver.graph import Dataflow
    from tosashape.solver.search.questions import Bounds, Example, Proof


class Note(NamedTuple):
    """Something to know about the answer, and where in the model it comes from."""

    location: Location
    message: str

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


class Solution:
    """The shapes of one function. Where several were solved it speaks of the first, and `functions` has them all."""

    def __init__(self, model: Model, answers: Sequence[Result]) -> None:
        self.model = model
        self._answers = answers

    @property
    def answers(self) -> Sequence[Result]:
        return self._answers

    @property
    def answer(self) -> Result:
        return self.answers[0]

    @property
    def functions(self) -> list[Solution]:
        if len(self.answers) == 1:
            return [self]
        return [Solution(self.model, [each]) for each in self.answers]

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
        """What the symbols must satisfy, beyond every input dim being at least 1."""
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
        from tosashape.analyses.warnings import warnings

        return self._notes(gap for each in self.answers for gap in warnings(each))

    def _notes(self, gaps: Iterable[Gap]) -> list[Note]:
        module = self.model.module
        return [Note(module.locate(gap.site), module.source.shown(gap.reason)) for gap in gaps]

    @property
    def statistics(self) -> Statistics:
        return self.answer.statistics

    def __getitem__(self, value: str | Value) -> Shape:
        value = self._value(value)
        return Shape(self.answer.dims(value), value.type.element)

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

    @cached_property
    def graph(self) -> Dataflow:
        """The dataflow graph. Each node has a `kind` ("value" or "op") and a `name`, and each value a `shape`."""
        from tosashape.solver.graph import dataflow_graph  # networkx takes longer to import than most solves

        graph = dataflow_graph(self.answer.function)
        for value in self.answer.function.body.values():
            graph.nodes[value]["shape"] = self[value]
        return graph

    @cached_property
    def _points(self) -> Points:
        from tosashape.analyses.points import Points

        return Points(self)

    def at(self, values: Mapping[str, DimLike] | None = None, /, **more: DimLike) -> Solution:
        """The solution where some symbols have these values. Raises `ShapeConflict` if they are not valid."""
        values = {**values, **more} if values else more
        return self._points.at(values) or Solution(self.model, self.narrowed(values))

    def accepts(self, values: Mapping[str, DimLike] | None = None, /, **more: DimLike) -> bool:
        """Whether `at` would succeed. It saves the time of explaining why not."""
        return self._points.accepts({**values, **more} if values else more)

    def narrowed(self, values: Mapping[str, DimLike]) -> list[Result]:
        givens = settings(values.items())
        narrowed, errors = [], []
        for each in self.answers:
            try:
                narrowed.append(each.narrowed(givens))
            except Contradiction as contradiction:
                errors.append(explain(each.problem._replace(givens=[*each.givens, *givens]), contradiction.fact))
        if errors:
            raise ShapeConflict.of_all(errors)
        return narrowed

    def why(self, dim: str) -> Why:
        """The facts that fix a dim such as `%42[1]`, or two valid inputs on which it differs."""
        from tosashape.solver.explanation.explain import why

        return why(self.answer, dim)

    def prove(self, claim: str | Condition) -> Proof:
        """Whether a condition on symbols and dims, such as `%42[1] == H // 2`, holds in every valid run."""
        from tosashape.solver.search.questions import prove

        return prove(self.answer, read_condition(claim), str(claim))

    def bounds(self, expression: DimLike) -> Bounds:
        """The least and the greatest value of an expression in a valid run, each with an input that reaches it."""
        from tosashape.solver.search.questions import bounds

        return bounds(self.answer, read_dim(expression), str(expression))

    def sample(
        self,
        n: int = 10,
        *,
        seed: int | None = None,
        where: str | Condition | Iterable[str | Condition] = (),
        largest: int | None = None,
    ) -> list[Example]:
        """Distinct valid inputs: the first `n` in order, or drawn from a seed. Fewer if there are no more.

        They meet the conditions `where`, and no dynamic dim exceeds `largest`. Raises `Undecided`.
        """
        from tosashape.solver.search.questions import sample

        return list(sample(self.answer, n, seed, largest, [given.condition for given in assumptions(where)]))

    def to_smtlib(self) -> str:
        """The rules' constraints and the given facts, as a script for an SMT solver."""
        from tosashape.solver.search.questions import export

        return export(self.answer.problem, satisfiable=True)

    def apply(
        self,
        *,
        keep_signature: bool = False,
        fold: bool = True,
        equalize_ranks: bool = False,
        reassociate: bool = False,
        annotate: bool = False,
        static: bool = False,
        stamp: bool = False,
    ) -> Model:
        """A new model with these shapes written in, and with the rewrites of `tosashape.rewrites` that are asked for.

        Raises `MissingFacts` if `static`, or a repair that the file's version calls for, needs more numbers.
        """
        request = Request(self.answer, keep_signature, fold, equalize_ranks, reassociate, annotate, static, stamp)
        return apply(self.model, self.answers, request)

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """One HTML page that stands alone, which is also written to `path` if there is one."""
        from tosashape.report import report

        return report(self, path)

    def _repr_html_(self) -> str:
        from tosashape.report import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        from tosashape.summary import summary

        return summary(self)
