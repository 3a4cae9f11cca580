"""What `solve` found."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tosashape.conflict import solved_each
from tosashape.facts import assumptions, figures_in, read_condition, settings
from tosashape.findings import Findings
from tosashape.ir.program import Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.model import Model
from tosashape.shape import Shape
from tosashape.shape_syntax import DimLike, read_dim
from tosashape.solver.result import Result

if TYPE_CHECKING:
    from tosashape.analyses.cost.figures import Cost
    from tosashape.analyses.points import Points
    from tosashape.solver.explanation.explain import Why
    from tosashape.solver.graph import Dataflow
    from tosashape.solver.search.questions import Bounds, Example, Proof


class Solution(Findings):
    """What `solve` found, and all that can be asked or made of it."""

    @cached_property
    def graph(self) -> Dataflow:
        """The dataflow graph. Each node has a `kind` ("value" or "op") and a `name`, and each value a `shape`."""
        from tosashape.solver.graph import dataflow_graph  # networkx takes longer to import than most solves

        graph = dataflow_graph(self.answer.function)
        for value in self.answer.function.body.values():
            graph.nodes[value]["shape"] = self[value]
        return graph

    @cached_property
    def cost(self) -> Cost:
        """Multiply-accumulates, and the bytes of the weights and of the activations at their peak."""
        from tosashape.analyses.cost.figures import Cost

        return Cost(self)

    @cached_property
    def _points(self) -> Points:
        from tosashape.analyses.points import Points

        return Points(self.answers)

    def at(self, values: Mapping[str, DimLike] | None = None, /, **more: DimLike) -> Solution:
        """The solution where some symbols have these values. Raises `ShapeConflict` if they are not valid."""
        values = {**values, **more} if values else more
        if isinstance(point := self._points.judge(values), Substitution):
            return _PointSolution(self, values, point)
        return Solution(self.model, self._narrowed(values))

    def accepts(self, values: Mapping[str, DimLike] | None = None, /, **more: DimLike) -> bool:
        """Whether `at` would succeed. It saves the time of explaining why not."""
        return self._points.accepts({**values, **more} if values else more)

    def _narrowed(self, values: Mapping[str, DimLike]) -> list[Result]:
        givens = settings(values.items())
        wholes = {each.function: each for each in self.answers}
        problems = [each.problem._replace(givens=[*each.givens, *givens]) for each in self.answers]
        return solved_each(problems, lambda problem: wholes[problem.function].narrowed(givens))

    def why(self, dim: str) -> Why:
        """The facts that fix a dim such as `%42[1]`, or two valid inputs on which it differs."""
        from tosashape.solver.explanation.explain import why

        return why(self.answer, dim)

    def prove(self, claim: str | Condition) -> Proof:
        """Whether a condition on symbols and dims, such as `%42[1] == H // 2`, holds in every valid run."""
        from tosashape.solver.search.questions import prove

        return prove(self.answer, self._condition(read_condition(claim)), str(claim))

    def bounds(self, expression: DimLike) -> Bounds:
        """The least and the greatest value of an expression in a valid run, each with an input that reaches it."""
        from tosashape.solver.search.questions import bounds

        dim = read_dim(expression)
        return bounds(self.answer, dim and self._formulas([dim])(dim), str(expression))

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

        conditions = [self._condition(given.condition) for given in assumptions(where)]
        return list(sample(self.answer, n, seed, largest, conditions))

    def _condition(self, condition: Condition) -> Condition:
        return condition.map(self._formulas(condition.dims))

    def _formulas(self, dims: Sequence[Dim]) -> Callable[[Dim], Dim]:
        """What puts in the formula of each figure that these name, such as `macs`."""
        if figures := figures_in(dims, self.answer.givens):
            from tosashape.analyses.cost.asking import formulas

            return formulas(self, self.cost, figures)
        return lambda dim: dim

    def to_smtlib(self) -> str:
        """The rules' constraints and the given facts, as a script for an SMT solver."""
        from tosashape.solver.search.questions import export

        return export(self.answer.problem, satisfiable=True)

    def to_guard(self, language: str) -> str:
        """A function in "c" or "python" that checks input shapes. Raises `Undecided` if the answer is inexact."""
        from tosashape.analyses.guards import guard

        return guard(self, language)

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
        generic: bool = False,
        narrow: bool = False,
    ) -> Model:
        """A new model with these shapes written in, and with the rewrites of `tosashape.rewrites` that are asked for.

        Raises `MissingFacts` if `static`, or a repair that the file's version calls for, needs more numbers, and
        `ShapeConflict` while a question is open.
        """
        from tosashape.rewrites.table import Asked, apply

        model, answers = (self.model.finish and self.model.finish(self.answer)) or (self.model, self.answers)
        asked = Asked(answers[0], keep_signature, fold, equalize_ranks, reassociate, annotate, static, stamp, generic)
        return apply(model, answers, asked._replace(narrow=narrow))

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """One HTML page that stands alone, which is also written to `path` if there is one."""
        from tosashape.report import report

        return report(self, self.problems, path)

    def _repr_html_(self) -> str:
        from tosashape.report import notebook_html

        return notebook_html(self, solutions=self.functions)

    def __repr__(self) -> str:
        from tosashape.summary import summary

        return summary(self)


class _PointSolution(Solution):
    """A solution at a number for every symbol. It narrows the answer only when more than a shape is asked."""

    def __init__(self, whole: Solution, values: Mapping[str, DimLike], point: Substitution) -> None:
        self.model = whole.model
        self._whole, self._values, self._point = whole, values, point

    @cached_property
    def answers(self) -> Sequence[Result]:  # type: ignore[override]
        return self._whole._narrowed(self._values)

    @property
    def inputs(self) -> list[Shape]:
        return self._whole._points.inputs.at(self._point)

    @property
    def results(self) -> list[Shape]:
        return self._whole._points.results.at(self._point)

    @property
    def conditions(self) -> list[Condition]:
        return []

    @property
    def exact(self) -> bool:
        return self._whole.exact or super().exact

    def _value(self, key: object) -> Value:
        return self._whole._value(key)

    def __getitem__(self, value: str | Value) -> Shape:
        value = self._value(value)
        if self._whole.answer.sizes(value) is None:  # a region's own conditions bear on it too
            return super().__getitem__(value)
        return self._whole._points.shapes([value]).at(self._point)[0]
