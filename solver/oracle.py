"""The one module that talks to Z3, which it imports only when a question needs it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from tosashape.ir.conditions import Condition
from tosashape.ir.dims import Symbol

DEFAULT_BUDGET = 2_000_000
_PATIENCE = 3  # questions that may use up the budget before no more are asked
# Z3 counts too little of its work on large non-linear terms, so a clock backs the budget up.
_UNITS_PER_MILLISECOND = 200


class Unsatisfiable(NamedTuple):
    core: list[int]  # positions among the tracked conditions


class Oracle:
    """One for each solve. The budget is in Z3's own units of work, not in seconds, so that answers repeat."""

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        self.calls = 0
        self._patience = _PATIENCE
        self._solver: Any = None

    def renew_patience(self) -> None:
        self._patience = _PATIENCE

    def check(
        self, conditions: Sequence[Condition], tracked: Sequence[Condition] = ()
    ) -> dict[Symbol, int] | Unsatisfiable | None:
        """Values that satisfy all the conditions, or that there are none, or None if Z3 cannot tell."""
        if self._patience <= 0:
            return None
        import z3

        from tosashape.solver.smtlib import Script

        if self._solver is None:
            self._solver = z3.SimpleSolver(ctx=z3.Context())
            timeout = min(self.budget // _UNITS_PER_MILLISECOND + 1000, 2**31)
            # Ctrl-C is left to Python, whose handler Z3 would otherwise replace for every thread.
            self._solver.set(rlimit=self.budget, timeout=timeout, random_seed=0, ctrl_c=False)
        solver, script = self._solver, Script()
        lines = [f"(assert {script.condition(condition)})" for condition in conditions]
        for index, condition in enumerate(tracked):
            lines.append(f"(declare-const f{index} Bool)(assert (=> f{index} {script.condition(condition)}))")
        self.calls += 1
        solver.push()
        try:
            solver.add(z3.parse_smt2_string("\n".join(script.declarations + lines), ctx=solver.ctx))
            verdict = solver.check(*[z3.Bool(f"f{index}", solver.ctx) for index in range(len(tracked))])
            if verdict == z3.unsat:
                return Unsatisfiable(sorted(int(flag.decl().name()[1:]) for flag in solver.unsat_core()))
            if verdict == z3.sat:
                model = solver.model()
                constants = {symbol: z3.Int(script.name_of(symbol), solver.ctx) for symbol in script.symbols}
                return {symbol: model.eval(each, model_completion=True).as_long() for symbol, each in constants.items()}
            self._patience -= 1
            return None
        finally:
            solver.pop()
