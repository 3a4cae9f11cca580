"""The error raised when no run can satisfy the model and the facts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tosashape.ir.errors import Error, shorten
from tosashape.ir.program import Function, Module, Operation
from tosashape.solver.facts import Fact
from tosashape.solver.state import Given, Options

if TYPE_CHECKING:
    from tosashape.explanation.records import Conflict


class ShapeConflict(Error):
    """`conflicts` has one entry for each independent cause. `message` and `location` are those of the first."""

    def __init__(self, module: Module, conflicts: Sequence[Conflict]) -> None:
        super().__init__(conflicts[0].message, conflicts[0].location)
        self.module = module
        self.conflicts = list(conflicts)

    def to_json(self) -> dict[str, object]:
        conflicts = [conflict.to_json() for conflict in self.conflicts]
        return {"format": 1, "status": "conflict", "functions": [], "conflicts": conflicts}


def explain(module: Module, function: Function, givens: Sequence[Given], options: Options, fact: Fact) -> ShapeConflict:
    """`fact` is the one at which the solve stopped."""
    from tosashape.explanation.records import Conflict, Step

    numbers = fact.detail[0].format(*fact.detail[1:]) if fact.detail else f"{fact.condition} cannot hold"
    subject = f"'{fact.site.name}': " if isinstance(fact.site, Operation) else ""
    text, at = f"{subject}{fact.text}, but {shorten(numbers, 300)} [{fact.name}]", module.locate(fact.site)
    ops = (fact.site,) if isinstance(fact.site, Operation) else ()
    step = Step(at, fact.site, ops[0].name if ops else None, fact.name, text, None, ops, ())
    blame = "override" if givens else "program"
    return ShapeConflict(module, [Conflict(text, blame, at, function, [step], [fact], None, [], [])])  # type: ignore[arg-type]
