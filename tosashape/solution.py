"""What `solve` found."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tosashape.conflict import explain
from tosashape.givens import DimLike, settings
from tosashape.ir.conditions import Condition
from tosashape.ir.errors import Location
from tosashape.ir.program import Value
from tosashape.model import Model
from tosashape.shape import Shape
from tosashape.solver.analysis import Analysis
from tosashape.solver.facts import Contradiction
from tosashape.writeback import write_back

if TYPE_CHECKING:
    from tosashape.solver.graph import Graph


class Note(NamedTuple):
    """Something to know about the answer, and where in the model it comes from."""

    location: Location
    message: str

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


class Solution:
    """The shapes of one function. Where several were solved it speaks of the first, and `functions` has them all."""

    def __init__(self, model: Model, analyses: Sequence[Analysis]) -> None:
        self.model = model
        self.analyses = analyses

    @property
    def analysis(self) -> Analysis:
        return self.analyses[0]

    @cached_property
    def functions(self) -> list[Solution]:
        return [self] if len(self.analyses) == 1 else [Solution(self.model, [each]) for each in self.analyses]

    @property
    def name(self) -> str:
        return self.analysis.function.name

    @property
    def spec(self) -> str:
        """The version of TOSA whose rules were applied."""
        return self.analysis.options.spec.version

    @property
    def input_names(self) -> list[str]:
        return [name or f"arg{index}" for index, name in enumerate(self.analysis.function.input_names)]

    @property
    def inputs(self) -> list[Shape]:
        return [self[value] for value in self.analysis.function.body.arguments]

    @property
    def results(self) -> list[Shape]:
        return [self[value] for value in self.analysis.function.results]

    @property
    def conditions(self) -> list[Condition]:
        """What the symbols must satisfy, beyond every input dim being at least 1."""
        return list(self.analysis.conditions)

    @property
    def exact(self) -> bool:
        """Whether the conditions are exactly the valid inputs, and every dim is a function of them."""
        return not self.analysis.gaps

    @property
    def reasons(self) -> list[Note]:
        """Why the answer is not exact."""
        return [Note(self.model.module.locate(gap.site), gap.reason) for gap in self.analysis.gaps]

    def __getitem__(self, value: str | Value) -> Shape:
        if not isinstance(value, Value):
            value = self.model.module.value(self.analysis.function, value)
        return Shape(self.analysis.dims(value), value.type.element)

    def tensors(self) -> Iterator[Value]:
        """Every tensor value, in the order of the file."""
        return (value for value in self.analysis.function.body.values() if value.type.kind == "tensor")

    @cached_property
    def graph(self) -> Graph:
        """The dataflow graph. Each node has a `kind` ("value" or "op") and a `name`, and each value a `shape`."""
        from tosashape.solver.graph import dataflow_graph  # networkx takes longer to import than most solves

        graph = dataflow_graph(self.analysis.function)
        for value in self.analysis.function.body.values():
            graph.nodes[value]["shape"] = self[value]
        return graph

    def at(self, values: Mapping[str, DimLike] | None = None, /, **more: DimLike) -> Solution:
        """The solution where some symbols have these values. Raises `ShapeConflict` if they are not valid."""
        givens = settings({**(values or {}), **more}.items())
        narrowed = []
        for each in self.analyses:
            try:
                narrowed.append(each.narrowed(givens))
            except Contradiction as contradiction:
                raise explain(
                    each.module, each.function, [*each.givens, *givens], each.options, contradiction.fact
                ) from None
        return Solution(self.model, narrowed)

    def apply(self, *, keep_signature: bool = False, fold: bool = True) -> Model:
        """A new model with these shapes written in."""
        return Model(write_back(self.analyses, keep_signature, fold))

    def __repr__(self) -> str:
        from tosashape.summary import summary

        return summary(self)
