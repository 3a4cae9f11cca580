"""The error raised when no run can satisfy the model and the facts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tosashape.ir.errors import Error, UsageError
from tosashape.solver.facts import Contradiction, Fact
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result

if TYPE_CHECKING:
    from tosashape.solver.explanation.explain import Conflict


class ShapeConflict(Error):
    """`conflicts` has one entry for each independent cause. `message` and `location` are those of the first."""

    def __init__(self, conflicts: Sequence[Conflict], problems: Sequence[Problem] = ()) -> None:
        super().__init__(conflicts[0].message, conflicts[0].location)
        self.conflicts = list(conflicts)
        self._problems = problems

    @classmethod
    def of_all(cls, errors: Sequence[ShapeConflict]) -> ShapeConflict:
        """The conflicts of several functions as one error."""
        conflicts = [each for error in errors for each in error.conflicts]
        return cls(conflicts, [each for error in errors for each in error.problems])

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets the explanation without the model, which may be large, or the rules, which are code."""
        return type(self), ([conflict.detached() for conflict in self.conflicts],)

    @property
    def problems(self) -> Sequence[Problem]:
        """What was solved, for each function that conflicts."""
        if not self._problems:
            raise UsageError("this conflict was copied without its model: solve the model again")
        return self._problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.conflicts))

    def to_json(self) -> dict[str, object]:
        conflicts = [conflict.to_json() for conflict in self.conflicts]
        return {"format": 1, "status": "conflict", "functions": [], "conflicts": conflicts}

    def to_smtlib(self) -> str:
        """The rules' constraints and the given facts, as a script for an SMT solver. It is the first function's."""
        from tosashape.solver.search.questions import export

        return export(self.problems[0], satisfiable=False)

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """One HTML page that stands alone, which is also written to `path` if there is one."""
        from tosashape.report import report

        return report(self, path)

    def _repr_html_(self) -> str:
        from tosashape.report import notebook_html

        return notebook_html(self)


def solved(problem: Problem) -> Result:
    """Raises `ShapeConflict` or `Undecided`."""
    try:
        return Result.of(problem)
    except Contradiction as contradiction:
        raise explain(problem, contradiction.fact) from None


def explain(problem: Problem, fact: Fact) -> ShapeConflict:
    """`fact` is the one at which the solve stopped. All tracking starts here, so a run without a conflict has none."""
    from tosashape.solver.explanation.explain import find_conflicts

    return ShapeConflict(find_conflicts(problem, fact), [problem])
