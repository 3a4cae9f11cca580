"""Where each constraint comes from, and why an answer may fall short."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from tosashape.ir.program import Function, Operation, Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.types import Type
from tosashape.rules.op import Detail

Site = Operation | Value | Function
Kind = Literal["requirement", "declared", "user"]

UNKNOWN_RANK = "a rank is unknown here, or differs from run to run"
BRANCH_DECIDES = "the branch that runs decides this dim"


class Fact(NamedTuple):
    """A condition as it was first stated."""

    condition: Condition
    kind: Kind
    site: Site
    name: str  # a requirement's id, such as conv2d.stride; or the flag that gave the fact
    text: str  # what is asked, in words
    detail: Detail | None = None
    declared: Type | None = None  # the type, where the fact is that a value has it

    def map(self, change: Callable[[Dim], Dim]) -> Fact:
        """The same fact about changed dims."""
        detail = self.detail and (self.detail[0], *map(change, self.detail[1:]))
        return self._replace(condition=self.condition.map(change), detail=detail)


class Contradiction(Exception):
    """No run satisfies this fact together with those before it."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


class Gap(NamedTuple):
    """A reason that an answer is inexact."""

    site: Site
    reason: str
    broken: str = ""  # for a region that cannot run, the name of the fact that it breaks
