"""Runs the rules without judging what they state, so that it gets through a model whose shapes conflict."""

from __future__ import annotations

from tosashape.ir.symbolic.conditions import Condition, as_condition
from tosashape.ir.symbolic.dims import Dim
from tosashape.solver.entry import EntryWalker
from tosashape.solver.facts import Contradiction, Fact
from tosashape.solver.problem import Problem
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.store import PlainStore
from tosashape.solver.propagation.symbols import Symbols


class _Transcript(PlainStore):
    """Takes down every fact and judges none."""

    def __init__(self, symbols: Symbols) -> None:
        super().__init__(symbols)
        self._unaided = Propagator(symbols)

    def resolve(self, dim: Dim) -> Dim:
        """By the symbols' own lower ends alone. Without them, exporters' tests for a -1 grow past any solver."""
        return self._unaided.resolve(dim)

    def add(self, condition: Condition, fact: Fact) -> None:
        self.open.setdefault(condition, fact)

    def finish(self) -> None:
        pass


def transcribe(problem: Problem) -> EntryWalker:
    """The facts are the open conditions of the walker's store."""
    module, function, givens, options = problem
    walker = EntryWalker(module, function, options._replace(engine="z3"), _Transcript(Symbols()))
    try:
        walker.run(givens)
    except Contradiction as contradiction:  # such as a wrong rank, which no later rule can work with
        walker.store.add(as_condition(False), contradiction.fact)
    return walker
