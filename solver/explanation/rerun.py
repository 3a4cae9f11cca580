"""The solve once more, this time keeping each fact and where it was stated, and leaving out known faults."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from tosashape.ir.errors import Error
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.types import Type
from tosashape.solver.entry import Entry
from tosashape.solver.facts import Contradiction, Fact, Site
from tosashape.solver.problem import Problem
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.symbols import Symbols
from tosashape.solver.result import Result
from tosashape.solver.scope import Observer, Scope
from tosashape.solver.search.oracle import Oracle
from tosashape.solver.search.space import Empty, Space

Meddler = Callable[[Scope, Operation, Callable[[Operation], bool]], bool]


class Stated(NamedTuple):
    fact: Fact
    scope: Scope
    subject: Value | None  # whose shape a declared type or a user's fact speaks of


class KnownFaults:
    """Those that have been reported. A rerun assumes nothing of them, so it meets none of their consequences."""

    def __init__(self, loose: Collection[Value] = ()) -> None:
        self.ops: set[Operation] = set()
        self.ranks: dict[Value, int] = {}  # where the declared rank is the fault
        self.misused: set[Value] = set()  # a use or a signature has another type for these
        self.loose = loose  # inputs whose types count for their ranks alone
        self.constants: set[tuple[str, Value]] = set()  # a requirement, and a constant that breaks it for every user

    def __len__(self) -> int:
        return len(self.ops) + len(self.misused)


class Rerun(Observer):
    """It has a `failure`, or none. Only a model that passes as it is, with no facts, is worth a whole `answer`."""

    def __init__(self, problem: Problem, faults: KnownFaults | None = None, meddle: Meddler | None = None) -> None:
        """`meddle` applies each op in the walk's place."""
        self._meddle = meddle
        self.problem = problem
        self.faults = KnownFaults() if faults is None else faults
        self.inner: dict[tuple[Scope, Operation], list[Scope]] = {}  # the walks of each op's regions or callee
        self.failure: Stated | None = None
        self.answer: Result | None = None
        self._stated: dict[int, Stated] = {}
        self._in_force: dict[int, Stated] = {}
        store = Propagator(Symbols())
        self.entry = Entry(problem, store, self)
        self.walker: Scope = self.entry.walker
        for value in problem.function.body.arguments:
            if value in self.faults.loose:
                _leave_open(self.walker, value, len(value.type.dims or ()))
        try:
            self.entry.run()
            if problem.givens or self.faults:
                Space(store.open, store.range, Oracle(problem.options.budget))
            else:
                self.answer = Result.after(self.entry)
        except Empty as empty:
            self.failure = self._find([fact for each, fact in store.open.items() if each in empty.core][-1])
        except Contradiction as contradiction:
            self.failure = self._find(contradiction.fact)
        except Error:  # Z3 gave up, or the walk got further than the solve, to something that it cannot read or run
            pass

    def _find(self, fact: Fact) -> Stated:
        return self._stated.get(id(fact)) or Stated(fact, self.walker, None)

    def in_force(self) -> list[Stated]:
        """What reached the function's own store, in order. A branch's requirements may not have."""
        return list(self._in_force.values())

    def entered(self, scope: Scope) -> None:
        assert scope.caller
        self.inner.setdefault(scope.caller, []).append(scope)

    def admits(self, scope: Scope, condition: Condition, fact: Fact, subject: Value | None) -> bool:
        stated = self._stated.setdefault(id(fact), Stated(fact, scope, subject))
        if scope.store is self.walker.store and condition.dims:
            self._in_force[id(fact)] = stated
        return True

    def trusts(self, value: Value, type: Type, site: Site) -> bool:
        faults = self.faults
        if value.owner in faults.ops or (value in faults.loose and type == value.type):
            return False
        return site is value or value not in faults.misused

    def applies(self, scope: Scope, op: Operation, apply: Callable[[Operation], bool]) -> bool:
        scope.memory.calls.clear()  # each call needs a walk of its own to be traced through
        faults = self.faults
        if faults.misused:
            uses = zip(op.operands, op.form.operand_types)
            faults.ops.update(op for value, type in uses if value in faults.misused and type != value.type)
        if op not in faults.ops:
            try:
                return self._meddle(scope, op, apply) if self._meddle else apply(op)
            except Contradiction as contradiction:
                if not any((contradiction.fact.name, value) in faults.constants for value in op.operands):
                    raise
                faults.ops.add(op)
        for value in op.results:
            rank = faults.ranks.get(value, None if value.type.dims is None else len(value.type.dims))
            if rank is not None:
                _leave_open(scope, value, rank)
        return False


def _leave_open(scope: Scope, value: Value, rank: int) -> None:
    scope.set(value, tuple([scope.unknown_dim(value, axis, "a conflict lies here") for axis in range(rank)]))
