"""Decides whether conditions can hold, within a budget. It imports Z3 only for a question that needs it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from tosashape.ir.symbolic.conditions import Condition, Junction, Multiple, SameProduct
from tosashape.ir.symbolic.dims import Dim, Exp2, Floor, Log2, Poly, Symbol
from tosashape.ir.symbolic.substitution import atoms_in
from tosashape.solver.problem import DEFAULT_BUDGET

if TYPE_CHECKING:
    from tosashape.solver.search.boxes import Boxes

_PATIENCE = 3  # questions that may use up the budget before no more are asked
GLANCE = 1000  # steps of branch and prune, which take about as long as an easy question takes Z3
_LOOK = 20_000  # about as long as importing Z3
_UNITS_PER_STEP = 8
# Of symbols by conditions, in one question. Further ones are paid for from an allowance, or chains would be quadratic.
_FREE_MENTIONS = 64
_UNITS_PER_MENTION = 200
# The budget is divided by these for a non-linear attempt. Z3 takes a power or a logarithm as 65 cases, and is slow.
_FOR_PRODUCTS, _FOR_POWERS, _AFTER_A_FAILURE = 4, 16, 64


class Unsatisfiable(NamedTuple):
    core: list[int]  # positions among the tracked conditions


Answer: TypeAlias = "dict[Symbol, int] | Unsatisfiable | None"


class Oracle:
    """One for each solve. The budget is in Z3's own units of work, not in seconds, so that answers repeat."""

    def __init__(self, budget: int = DEFAULT_BUDGET, thorough: bool = False) -> None:
        self.budget = budget
        self._thorough = thorough  # for a user's question, which is worth more time than those that a solve asks
        self.calls = 0
        self._patience: float = _PATIENCE
        self.renew_allowance()
        self._has_failed = False

    def renew_allowance(self) -> None:
        self._allowance = self.budget // _UNITS_PER_MENTION

    def affords(self, mentions: int) -> bool:
        """Whether a solve may ask one more question of this size, which is then paid for."""
        cost = 0 if self._thorough else max(mentions - _FREE_MENTIONS, 0)
        if cost > self._allowance:
            return False
        self._allowance -= cost
        return True

    def renew_patience(self) -> None:
        self._patience = _PATIENCE

    @property
    def is_spent(self) -> bool:
        return self._patience <= 0

    def check(self, conditions: Sequence[Condition], tracked: Sequence[Condition] = ()) -> Answer:
        """Values that satisfy all the conditions, or that there are none, or None if Z3 cannot tell."""
        answer = self._ask(self.budget, conditions, tracked)
        self._patience -= answer is None
        return answer

    def decide(self, conditions: Sequence[Condition]) -> Answer:
        """As `check`, with branch and prune taking turns with Z3: each is quick on some that defeat the other."""
        boxes = _boxes(conditions)
        search = partial(_search, boxes)
        persist = self._thorough and boxes.has_products
        answer = search(_LOOK if persist else GLANCE)
        if answer is None and persist and boxes.is_complete and not self.is_spent:
            answer = self._ask(1 + self.budget // 50, conditions, ())
            answer = search(self.budget // _UNITS_PER_STEP) if answer is None else answer
        answer = self.check(conditions) if answer is None else answer
        return search(_LOOK, in_part=True) if answer is None else answer

    def attempt(self, conditions: Sequence[Condition]) -> Answer:
        """As `decide`, for a question that an answer can do without.

        Z3 proves most non-linear claims at once or never, so these get a small share of the budget.
        """
        if self._thorough or are_linear(conditions):
            return self.decide(conditions)
        atoms = atoms_in(dim for condition in conditions for dim in condition.dims)
        share = _FOR_POWERS if any(isinstance(atom, Exp2 | Log2) for atom in atoms) else _FOR_PRODUCTS
        effort = 1 + self.budget // (_AFTER_A_FAILURE if self._has_failed else share)
        answer = None if self._has_failed else _search(_boxes(conditions), GLANCE)
        if answer is None and (answer := self._ask(effort, conditions, ())) is None:
            self._has_failed = True
            self._patience -= 1 / 4
        return answer

    def _ask(self, budget: int, conditions: Sequence[Condition], tracked: Sequence[Condition]) -> Answer:
        if self.is_spent:
            return None
        from tosashape.solver.search.z3_bridge import ask

        self.calls += 1
        answer = ask(self, budget, conditions, tracked)
        return Unsatisfiable(answer) if isinstance(answer, list) else answer


def _boxes(conditions: Sequence[Condition]) -> Boxes:
    from tosashape.solver.search.boxes import Boxes

    return Boxes(conditions)


def _search(boxes: Boxes, effort: int, in_part: bool = False) -> Answer:
    point = boxes.search(effort, in_part)
    return Unsatisfiable([]) if point is None and boxes.is_empty else point


def are_linear(conditions: Sequence[Condition]) -> bool:
    """Maxima, and divisions by numbers, count as linear."""
    parts = list(conditions)
    dims: list[Dim] = []
    for part in parts:
        if isinstance(part, Junction):
            parts += part.parts
        else:
            dims += (part.meaning() if isinstance(part, Multiple | SameProduct) else part).dims
    for atom in atoms_in(dims):
        if isinstance(atom, Exp2 | Log2) or (isinstance(atom, Floor) and isinstance(atom.args[1], Poly)):
            return False
        dims += atom.args
    return all(len(dim.terms[0][0]) == 1 for dim in dims if isinstance(dim, Poly))
