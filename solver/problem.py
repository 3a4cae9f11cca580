"""What the walk knows of a value, and what it needs to know to walk."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple, cast

from tosashape.ir.program import Form, Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.rules import BUILTIN_RULES, fallback_rule
from tosashape.rules.op import Dims, Entries
from tosashape.rules.registry import Rule
from tosashape.rules.spec import Spec
from tosashape.solver.propagation.store import Stage
from tosashape.solver.search.oracle import DEFAULT_BUDGET

Engine = Literal["propagate", "z3"]


class Options(NamedTuple):
    spec: Spec
    rules: Mapping[str, Rule] = BUILTIN_RULES
    engine: Engine = "propagate"
    budget: int = DEFAULT_BUDGET
    stage: Stage = Stage.Z3
    forgotten: bool = False  # the declared types were erased first

    def rule_for(self, form: Form) -> Rule | None:
        """The rule of a `tosa.custom` goes by its operator's name, as `tosa.custom:NAME`."""
        if form.name == "tosa.custom":
            return self.rules.get(f"tosa.custom:{form.attributes.string('operator_name')}")
        return self.rules.get(form.name) or fallback_rule(form)


class GivenShape(NamedTuple):
    """A shape that the user gave for a value. None leaves a dim alone."""

    value: Value
    dims: tuple[Dim | None, ...]
    flag: str  # such as --input
    text: str  # such as "arg0 is 1x224x224x3"
    entries: tuple[Dim | None, ...] | None = None  # supposed contents; None leaves one alone


class GivenCondition(NamedTuple):
    """Its symbols are names as the user wrote them, `%42[1]` included."""

    condition: Condition
    flag: str
    text: str


Given = GivenShape | GivenCondition


class State:
    """A value's dims and contents. Equal states are one object, so a rule's outcome can be looked up by them."""

    __slots__ = ("dims", "entries", "numbers")

    def __init__(self, dims: Dims, entries: Entries | None) -> None:
        self.dims = dims
        self.entries = entries
        # The dims again, if they are all numbers and so can never be refined.
        self.numbers = None if Poly in map(type, dims) else cast("tuple[int, ...]", dims)


class States(dict[tuple[Dims, "Entries | None"], State]):
    def __missing__(self, key: tuple[Dims, Entries | None]) -> State:
        return self.setdefault(key, State(*key))
