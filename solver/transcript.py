"""Runs the rules without judging what they state, so that it gets through a model whose shapes conflict."""

from __future__ import annotations

from tosashape.ir.program import Value
from tosashape.ir.symbolic.conditions import Condition, as_condition
from tosashape.solver.entry import Entry
from tosashape.solver.facts import Contradiction, Fact
from tosashape.solver.problem import Problem
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.symbols import Symbols
from tosashape.solver.scope import Observer, Scope


class Transcript(Observer):
    """The store gets no fact, so it simplifies by the symbols' lower ends alone.

    Without those, exporters' tests for a -1 grow past any solver.
    """

    def __init__(self, problem: Problem) -> None:
        self.facts: dict[Condition, Fact] = {}
        entry = Entry(problem, Propagator(Symbols()), self)
        self.scope: Scope = entry.walker
        try:
            entry.run()
        except Contradiction as contradiction:  # such as a wrong rank, which no later rule can work with
            self.facts.setdefault(as_condition(False), contradiction.fact)

    def admits(self, scope: Scope, condition: Condition, fact: Fact, subject: Value | None) -> bool:
        if scope.store is self.scope.store:
            self.facts.setdefault(condition, fact)
        return scope.store is not self.scope.store
