"""The one module that talks to Z3."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from threading import Event, Thread, local

import z3

from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Symbol
from tosashape.solver.search.smtlib import Script

# A point, or the positions of tracked conditions that leave none, or None if Z3 gave up.
Answer = dict[Symbol, int] | list[int] | None

# Z3 counts too little of its work on large non-linear terms, so a clock backs the budget up.
_UNITS_PER_SECOND = 400_000
_INTERRUPTS, _SECONDS_BETWEEN_INTERRUPTS = 50, 0.01

# A Z3 context takes megabytes and must not be shared, so each thread keeps just the one that it used last.
_latest = local()


def ask(asker: object, budget: int, conditions: Sequence[Condition], tracked: Sequence[Condition]) -> Answer:
    """A solver is used again only after an answer, and a context only if it was not interrupted."""
    owner, solver = vars(_latest).pop("session", (None, None))
    if owner is not asker:
        del solver  # first, so that the new context can take its memory
        solver = _new_solver(z3.Context())
    solver.set(rlimit=budget)
    question = _Question(solver, conditions, tracked)
    answer = question.ask(1 + budget / _UNITS_PER_SECOND)
    if not question.timed_out:
        _latest.session = asker, _new_solver(solver.ctx) if answer is None else solver
    return answer


def _new_solver(context: z3.Context) -> z3.Solver:
    solver = z3.SimpleSolver(ctx=context)
    # Ctrl-C is left to Python, whose handler Z3 would otherwise replace for every thread.
    solver.set(random_seed=0, ctrl_c=False)
    return solver


class _Question:
    """Z3 works in a thread of its own, because Python cannot act on Ctrl-C from inside a call to a library."""

    def __init__(self, solver: z3.Solver, conditions: Sequence[Condition], tracked: Sequence[Condition]) -> None:
        self.solver = solver
        self._script = Script()
        self._flags = [f"f{index}" for index in range(len(tracked))]
        self._lines = [f"(assert {self._script.condition(condition)})" for condition in conditions]
        for flag, condition in zip(self._flags, tracked):
            self._lines.append(f"(declare-const {flag} Bool)(assert (=> {flag} {self._script.condition(condition)}))")
        self.timed_out = False
        self._done = Event()
        self._outcome: list[Answer | Exception] = []

    def ask(self, seconds: float) -> Answer:
        try:
            Thread(target=self._work, name="z3", daemon=True).start()
            if not self._done.wait(seconds):
                self.timed_out = True
                return None
        finally:
            self._stop()
        outcome = self._outcome.pop()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _stop(self) -> None:
        """Z3 forgets an interrupt that comes between two calls, and may be slow to see one."""
        for _ in range(_INTERRUPTS):
            if self._done.is_set():
                return
            with suppress(z3.Z3Exception):  # the working thread's own, which the context reports to both
                self.solver.ctx.interrupt()
            self._done.wait(_SECONDS_BETWEEN_INTERRUPTS)

    def _work(self) -> None:
        try:
            self._outcome.append(self._answer())
        except Exception as error:
            self._outcome.append(error.with_traceback(None))
        finally:
            self._done.set()

    def _answer(self) -> Answer:
        solver, script = self.solver, self._script
        assertions = z3.parse_smt2_string("\n".join(script.declarations + self._lines), ctx=solver.ctx)
        solver.push()
        solver.add(assertions)
        verdict = solver.check(*[z3.Bool(flag, solver.ctx) for flag in self._flags])
        answer: Answer
        if verdict == z3.unknown:
            return None
        if verdict == z3.unsat:
            answer = sorted(int(flag.decl().name()[1:]) for flag in solver.unsat_core())
        else:
            model = solver.model()
            constants = {symbol: z3.Int(script.name_of(symbol), solver.ctx) for symbol in script.symbols}
            answer = {symbol: model.eval(each, model_completion=True).as_long() for symbol, each in constants.items()}
        solver.pop()
        return answer
