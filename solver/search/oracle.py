"""Decides whether conditions can hold, within a budget. It imports Z3 only for a question that needs it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Symbol
from tosashape.solver.problem import DEFAULT_BUDGET

_PATIENCE = 3  # questions that may use up the budget before no more are asked
GLANCE = 1000  # steps of branch and prune, which take about as long as an easy question takes Z3
_LOOK = 20_000  # about as long as importing Z3
_UNITS_PER_STEP = 8


class Unsatisfiable(NamedTuple):
    core: list[int]  # positions among the tracked conditions


Answer: TypeAlias = "dict[Symbol, int] | Unsatisfiable | None"


class Oracle:
    """One for each solve. The budget is in Z3's own units of work, not in seconds, so that answers repeat."""

    def __init__(self, budget: int = DEFAULT_BUDGET, thorough: bool = False) -> None:
        self.budget = budget
        self._thorough = thorough  # for a user's question, which is worth more time than those that a solve asks
        self.calls = 0
        self._patience = _PATIENCE

    def renew_patience(self) -> None:
        self._patience = _PATIENCE

    def check(self, conditions: Sequence[Condition], tracked: Sequence[Condition] = ()) -> Answer:
        """Values that satisfy all the conditions, or that there are none, or None if Z3 cannot tell."""
        answer = self._ask(self.budget, conditions, tracked)
        self._patience -= answer is None
        return answer

    def decide(self, conditions: Sequence[Condition]) -> Answer:
        """As `check`, with branch and prune taking turns with Z3: each is quick on some that defeat the other."""
        from tosashape.solver.search.boxes import Boxes

        boxes = Boxes(conditions)

        def search(effort: int, in_part: bool = False) -> Answer:
            point = boxes.search(effort, in_part)
            return Unsatisfiable([]) if point is None and boxes.is_empty else point

        persist = self._thorough and boxes.has_products
        answer = search(_LOOK if persist else GLANCE)
        if answer is None and persist and boxes.is_complete and self._patience > 0:
            answer = self._ask(1 + self.budget // 50, conditions, ())
            answer = search(self.budget // _UNITS_PER_STEP) if answer is None else answer
        answer = self.check(conditions) if answer is None else answer
        return search(_LOOK, in_part=True) if answer is None else answer

    def _ask(self, budget: int, conditions: Sequence[Condition], tracked: Sequence[Condition]) -> Answer:
        if self._patience <= 0:
            return None
        from tosashape.solver.search.z3_bridge import ask

        self.calls += 1
        answer = ask(self, budget, conditions, tracked)
        return Unsatisfiable(answer) if isinstance(answer, list) else answer
