"""The error raised when no run can satisfy the model and the facts."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from tosashape.ir.errors import Error, Undecided, UsageError
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result

if TYPE_CHECKING:
    from tosashape.readings import OpenQuestion
    from tosashape.solver.explanation.explain import Conflict


class ShapeConflict(Error):
    """`conflicts` has one entry for each independent cause. `message` and `location` are those of the first."""

    def __init__(
        self, conflicts: Sequence[Conflict], problems: Sequence[Problem] = (), questions: Sequence[OpenQuestion] = ()
    ) -> None:
        super().__init__(conflicts[0].message, conflicts[0].location)
        self.conflicts = list(conflicts)
        self.questions = list(questions)  # under `resize`, those that are open
        self._problems = problems

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets the explanation without the model, which may be large, or the rules, which are code."""
        return type(self), ([conflict.detached() for conflict in self.conflicts], (), self.questions)

    @property
    def problems(self) -> Sequence[Problem]:
        """What was solved, for each function that conflicts."""
        if not self._problems:
            raise UsageError("this conflict was copied without its model: solve the model again")
        return self._problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.conflicts))

    def to_json(self) -> dict[str, object]:
        conflicts, questions = ([each.to_json() for each in found] for found in (self.conflicts, self.questions))
        return json_document("conflict", functions=[], conflicts=conflicts, questions=questions)

    def to_smtlib(self) -> str:
        """The rules' constraints and the given facts, as a script for an SMT solver. It is the first function's."""
        from tosashape.solver.search.questions import export

        return export(self.problems[0], satisfiable=False)

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """One HTML page that stands alone, which is also written to `path` if there is one."""
        from tosashape.report import report

        return report(self.conflicts, self.problems, path)

    def _repr_html_(self) -> str:
        from tosashape.report import notebook_html

        return notebook_html(self, conflicts=self.conflicts)


def json_document(status: str, /, **fields: object) -> dict[str, object]:
    """What `--json` prints, whatever the command and the outcome."""
    return {"format": 1, "status": status, **fields}


def solved(problem: Problem) -> Result:
    """Raises `ShapeConflict` or `Undecided`."""
    return solved_each([problem])[0]


def solved_each(problems: Iterable[Problem], solve: Callable[[Problem], Result] = Result.of) -> list[Result]:
    """One error holds the conflicts of all the functions. It goes before any that leaves a function undecided."""
    answers, stopped, undecided = [], [], []
    for problem in problems:
        try:
            answers.append(solve(problem))
        except Contradiction as contradiction:
            stopped.append((problem, contradiction.fact))
        except Undecided as error:
            undecided.append(error)
    if stopped:  # all tracking starts here, so a run without a conflict has none
        from tosashape.solver.explanation.explain import find_conflicts

        conflicts = [conflict for each in stopped for conflict in find_conflicts(*each)]
        raise ShapeConflict(conflicts, [problem for problem, _ in stopped])
    if undecided:
        raise undecided[0]
    return answers
