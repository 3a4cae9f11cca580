"""Puts questions to Z3 within a budget, and imports it only when one needs it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Symbol
from tosashape.solver.problem import DEFAULT_BUDGET

_PATIENCE = 3  # questions that may use up the budget before no more are asked


class Unsatisfiable(NamedTuple):
    core: list[int]  # positions among the tracked conditions


Answer: TypeAlias = "dict[Symbol, int] | Unsatisfiable | None"


class Oracle:
    """One for each solve. The budget is in Z3's own units of work, not in seconds, so that answers repeat."""

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.calls = 0
        self._patience = _PATIENCE

    def renew_patience(self) -> None:
        self._patience = _PATIENCE

    def check(self, conditions: Sequence[Condition], tracked: Sequence[Condition] = ()) -> Answer:
        """Values that satisfy all the conditions, or that there are none, or None if Z3 cannot tell."""
        if self._patience <= 0:
            return None
        from tosashape.solver.search.z3_bridge import ask

        answer = ask(self, conditions, tracked)
        self._patience -= answer is None
        self.calls += 1
        return answer
