"""What `solve` found."""

from __future__ import annotations

import os
from _thread import RLock  # threading's, without the time that it takes to import
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tosashape.conflict import ShapeConflict, explain
from tosashape.facts import settings
from tosashape.ir.errors import Location, UnknownName, shorten
from tosashape.ir.program import Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.model import Model
from tosashape.shape import Shape, contents_as_shape
from tosashape.shape_syntax import DimLike
from tosashape.solver.analysis import Analysis
from tosashape.solver.facts import Contradiction, Gap
from tosashape.writeback import write_back

if TYPE_CHECKING:
    from tosashape.analyses.answers import Bounds, Example, Proof
    from tosashape.analyses.points import Points
    from tosashape.solver.explanation.why import Why
    from tosashape.solver.graph import Dataflow


class Note(NamedTuple):
    """Something to know about the answer, and where in the model it comes from."""

    location: Location
    message: str

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


class Statistics(NamedTuple):
    """The work that went into an answer."""

    constraints: int  # those that were not plainly true when stated
    symbols: int
    symbols_eliminated: int
    open_conditions: int  # left over from propagation
    z3_calls: int
    seconds: dict[str, float]  # by stage


class Solution:
    """The shapes of one function. Where several were solved it speaks of the first, and `functions` has them all."""

    def __init__(self, model: Model, analyses: Sequence[Analysis], lock: RLock | None = None) -> None:
        self.model = model
        self._analyses = analyses
        # An analysis fills in its answer on demand, and shares state with those that were narrowed from it.
        self.lock = lock or RLock()

    @property
    def analyses(self) -> Sequence[Analysis]:
        return self._analyses

    @property
    def analysis(self) -> Analysis:
        return self.analyses[0]

    @property
    def functions(self) -> list[Solution]:
        if len(self.analyses) == 1:
            return [self]
        return [Solution(self.model, [each], self.lock) for each in self.analyses]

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
        with self.lock:
            return list(self.analysis.conditions)

    @property
    def exact(self) -> bool:
        """Whether the conditions are exactly the valid inputs, and every dim is a function of them."""
        with self.lock:
            return not self.analysis.gaps

    @property
    def reasons(self) -> list[Note]:
        """Why the answer is not exact."""
        with self.lock:
            return self._notes(self.analysis.gaps)

    @property
    def warnings(self) -> list[Note]:
        """What may go wrong at shapes that are valid, in any of the functions."""
        from tosashape.analyses.warnings import warnings

        with self.lock:
            return self._notes(gap for each in self.analyses for gap in warnings(each))

    def _notes(self, gaps: Iterable[Gap]) -> list[Note]:
        module = self.model.module
        return [Note(module.locate(gap.site), module.source.shown(gap.reason)) for gap in gaps]

    @property
    def statistics(self) -> Statistics:
        analysis, store = self.analysis, self.analysis.store
        with self.lock:
            stated = [symbol.dim for symbol, origin in store.symbols.items() if not origin.root]
            eliminated = len(stated) - len(symbols_in(map(store.resolve, stated)))
        counts = store.constraints, len(stated), eliminated, len(store.open), analysis.oracle.calls
        return Statistics(*counts, dict(analysis.seconds))

    def __getitem__(self, value: str | Value) -> Shape:
        value = self._value(value)
        with self.lock:
            return Shape(self.analysis.dims(value), value.type.element)

    def value_as_shape(self, value: str | Value) -> Shape:
        """The contents of a shape value or a small integer tensor, as dims."""
        with self.lock:
            return contents_as_shape(self.analysis, self._value(value))

    def _value(self, key: object) -> Value:
        if isinstance(key, Value):
            return key
        if not isinstance(key, str):
            raise UnknownName(f"a value goes by its name, such as '%5', not by {shorten(repr(key))}")
        return self.model.module.value(self.analysis.function, key)

    def __contains__(self, key: object) -> bool:
        try:
            value = self._value(key)
        except UnknownName:
            return False
        return value in self.analysis.function.values_by_name.get(value.name, ())

    def __iter__(self) -> Iterator[str]:
        """The name of every tensor, with its line where sibling regions share it."""
        module, named = self.model.module, self.analysis.function.values_by_name
        for value in self.tensors():
            line = len(named[value.name]) > 1 and module.source.line(module.place(value))
            yield module.source.shown(value.name) + (f"@{line}" if line else "")

    def items(self) -> Iterator[tuple[str, Shape]]:
        return zip(self, map(self.__getitem__, self.tensors()))

    def tensors(self) -> Iterator[Value]:
        """Every tensor value, in the order of the file."""
        return (value for value in self.analysis.function.body.values() if value.type.kind == "tensor")

    @cached_property
    def graph(self) -> Dataflow:
        """The dataflow graph. Each node has a `kind` ("value" or "op") and a `name`, and each value a `shape`."""
        from tosashape.solver.graph import dataflow_graph  # networkx takes longer to import than most solves

        graph = dataflow_graph(self.analysis.function)
        for value in self.analysis.function.body.values():
            graph.nodes[value]["shape"] = self[value]
        return graph

    @cached_property
    def _points(self) -> Points:
        from tosashape.analyses.points import Points

        return Points(self)

    def at(self, values: Mapping[str, DimLike] | None = None, /, **more: DimLike) -> Solution:
        """The solution where some symbols have these values. Raises `ShapeConflict` if they are not valid."""
        values = {**values, **more} if values else more
        return self._points.at(values) or Solution(self.model, self.narrowed(values), self.lock)

    def accepts(self, values: Mapping[str, DimLike] | None = None, /, **more: DimLike) -> bool:
        """Whether `at` would succeed. It saves the time of explaining why not."""
        return self._points.accepts({**values, **more} if values else more)

    def narrowed(self, values: Mapping[str, DimLike]) -> list[Analysis]:
        givens = settings(values.items())
        narrowed, errors = [], []
        for each in self.analyses:
            try:
                with self.lock:
                    narrowed.append(each.narrowed(givens))
            except Contradiction as contradiction:
                facts = [*each.givens, *givens]
                errors.append(explain(each.module, each.function, facts, each.options, contradiction.fact))
        if errors:
            raise ShapeConflict.of_all(errors)
        return narrowed

    def why(self, dim: str) -> Why:
        """The facts that fix a dim such as `%42[1]`, or two valid inputs on which it differs."""
        from tosashape.solver.explanation.why import why

        with self.lock:
            return why(self.analysis, dim)

    def prove(self, claim: str | Condition) -> Proof:
        """Whether a condition on symbols and dims, such as `%42[1] == H // 2`, holds in every valid run."""
        from tosashape.analyses.questions import prove

        return prove(self.analysis, self.lock, claim)

    def bounds(self, expression: DimLike) -> Bounds:
        """The least and the greatest value of an expression in a valid run, each with an input that reaches it."""
        from tosashape.analyses.questions import bounds

        return bounds(self.analysis, self.lock, expression)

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
        from tosashape.analyses.questions import sample

        return sample(self.analysis, self.lock, n, seed, where, largest)

    def to_smtlib(self) -> str:
        """The rules' constraints and the given facts, as a script for an SMT solver."""
        from tosashape.solver.export import export

        analysis = self.analysis
        return export(analysis.module, analysis.function, analysis.givens, analysis.options, satisfiable=True)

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
        return write_back(
            self.model,
            self.analyses,
            keep_signature=keep_signature,
            fold=fold,
            equalize_ranks=equalize_ranks,
            reassociate=reassociate,
            annotate=annotate,
            static=static,
            stamp=stamp,
        )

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
