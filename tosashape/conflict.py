"""The error raised when no run can satisfy the model and the facts."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.errors import Error, shorten
from tosashape.ir.program import Function, Module, Operation
from tosashape.solver.facts import Fact
from tosashape.solver.state import Given, Options


class ShapeConflict(Error):
    def to_json(self) -> dict[str, object]:
        return {"format": 1, "status": "conflict", "functions": [], "conflicts": [{"message": self.message}]}


def explain(module: Module, function: Function, givens: Sequence[Given], options: Options, fact: Fact) -> ShapeConflict:
    """`fact` is the one at which the solve stopped."""
    numbers = fact.detail[0].format(*fact.detail[1:]) if fact.detail else f"{fact.condition} cannot hold"
    subject = f"'{fact.site.name}': " if isinstance(fact.site, Operation) else ""
    return ShapeConflict(f"{subject}{fact.text}, but {shorten(numbers, 300)} [{fact.name}]", module.locate(fact.site))
