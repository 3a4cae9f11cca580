"""The solve once more, this time keeping each fact and where it was stated, and leaving out known faults."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tosashape.ir.errors import Error
from tosashape.ir.program import Function, Operation, Value
from tosashape.ir.symbolic.conditions import Claim, Condition
from tosashape.ir.types import Type
from tosashape.rules.op import Detail
from tosashape.solver.entry import EntryWalker
from tosashape.solver.facts import Contradiction, Fact, Site
from tosashape.solver.problem import Given, Problem
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.store import Store
from tosashape.solver.propagation.symbols import Symbols
from tosashape.solver.result import Result
from tosashape.solver.scope import Reason
from tosashape.solver.search.oracle import Oracle
from tosashape.solver.search.space import Empty, Space
from tosashape.solver.walk import Walker

_EXCUSED = "a conflict lies here"


class Stated(NamedTuple):
    fact: Fact
    scope: Recorder
    subject: Value | None  # whose shape a declared type or a user's fact speaks of


class Excuses:
    """The faults that have been reported. A rerun assumes nothing of them, so it meets none of their consequences."""

    def __init__(self) -> None:
        self.ops: set[Operation] = set()
        self.ranks: dict[Value, int] = {}  # where the declared rank is the fault
        self.misused: set[Value] = set()  # a use or a signature has another type for these
        self.loose: set[Value] = set()  # inputs whose types count for their ranks alone
        self.constants: set[tuple[str, Value]] = set()  # a requirement, and a constant that breaks it for every user

    def __len__(self) -> int:
        return len(self.ops) + len(self.misused)


class Recorder(Walker):
    """The walk of the function, of a region or of one call."""

    rerun: Rerun
    caller: tuple[Recorder, Operation] | None = None
    current: Operation

    def new_walker(self, function: Function, store: Store) -> Walker:
        inner = Recorder(self.module, function, self.options, store, self.shared)
        inner.rerun, inner.caller = self.rerun, (self, self.current)
        self.rerun.inner.setdefault(inner.caller, []).append(inner)
        return inner

    def state(self, claim: Claim, reason: Reason, detail: Detail | None = None) -> None:
        if claim is True:
            return
        fact = reason.fact(claim, detail)
        subject = reason.site if isinstance(reason.text, str) else reason.text[0]
        self.rerun.origins[id(fact)] = Stated(fact, self, subject if isinstance(subject, Value) else None)
        if claim is False:
            raise Contradiction(fact)
        self.store.state(fact)

    def hold_to(self, value: Value, type: Type, site: Site, why: str = "") -> None:
        excuses = self.rerun.excuses
        if value in excuses.loose and type == value.type:
            return
        if value.owner not in excuses.ops and (site is value or value not in excuses.misused):
            super().hold_to(value, type, site, why)

    def apply(self, op: Operation) -> bool:
        self.current = op
        self.called.clear()  # each call needs a walk of its own to be traced through
        excuses = self.rerun.excuses
        if excuses.misused:
            uses = zip(op.operands, op.form.operand_types)
            excuses.ops.update(op for value, type in uses if value in excuses.misused and type != value.type)
        if op not in excuses.ops:
            try:
                return super().apply(op)
            except Contradiction as contradiction:
                if not any((contradiction.fact.name, value) in excuses.constants for value in op.operands):
                    raise
                excuses.ops.add(op)
        for value in op.results:
            rank = excuses.ranks.get(value, None if value.type.dims is None else len(value.type.dims))
            if rank is not None:
                self.set(value, tuple([self.unknown_dim(value, axis, _EXCUSED) for axis in range(rank)]))
        return False


class EntryRecorder(Recorder, EntryWalker):
    def run(self, givens: Sequence[Given]) -> None:
        for value in self.function.body.arguments:
            if value in self.rerun.excuses.loose:
                self.set(
                    value, tuple([self.unknown_dim(value, axis, "") for axis in range(len(value.type.dims or ()))])
                )
        super().run(givens)


class _Journal(Propagator):
    """Only what reaches the function's own store is in force: a branch's requirements may not be."""

    def __init__(self) -> None:
        super().__init__(Symbols())
        self.facts: dict[int, Fact] = {}

    def add(self, condition: Condition, fact: Fact) -> None:
        self.facts[id(fact)] = fact
        super().add(condition, fact)


class Rerun:
    """It has a `failure`, or none. Only a model that passes as it is, with no facts, is worth a whole `answer`."""

    def __init__(self, problem: Problem, excuses: Excuses | None = None) -> None:
        self.problem = problem
        self.excuses = Excuses() if excuses is None else excuses
        self.origins: dict[int, Stated] = {}
        self.inner: dict[tuple[Recorder, Operation], list[Recorder]] = {}
        self.failure: Stated | None = None
        self.answer: Result | None = None
        self._journal = _Journal()
        self.walker = EntryRecorder(problem.module, problem.function, problem.options, self._journal)
        self.walker.rerun = self
        try:
            self.walker.run(problem.givens)
            if problem.givens or self.excuses:
                Space(self._journal.open, self._journal.range, Oracle(problem.options.budget))
            else:
                self.answer = Result.after(problem, self.walker)
        except Empty as empty:
            self.failure = self._origin([fact for each, fact in self._journal.open.items() if each in empty.core][-1])
        except Contradiction as contradiction:
            self.failure = self._origin(contradiction.fact)
        except Error:  # Z3 gave up, or the walk got further than the solve, to something that it cannot read or run
            pass

    def _origin(self, fact: Fact) -> Stated:
        return self.origins.get(id(fact)) or Stated(fact, self.walker, None)

    def in_force(self) -> list[Stated]:
        """In the order in which they were stated."""
        return [self._origin(fact) for fact in self._journal.facts.values()]
