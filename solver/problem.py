"""What the solver is asked: a function, the facts and the options."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from tosashape.ir.program import Form, Function, Module, Value
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules import BUILTIN_RULES, fallback_rule
from tosashape.rules.registry import Rule
from tosashape.rules.spec import Spec

Engine = Literal["propagate", "z3"]
DEFAULT_BUDGET = 2_000_000


class Stage(IntEnum):
    """How far the solver goes, for experiments. Each stage includes those before it, and each is sound."""

    FORWARD = 0  # dims flow from operands to results, and conditions are only gathered
    BACKWARD = 1  # equations and inequalities eliminate and narrow symbols
    RESIDUES = 2  # an exact division narrows a symbol to a residue class
    Z3 = 3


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


class Problem(NamedTuple):
    """One function to solve."""

    module: Module
    function: Function
    givens: Sequence[Given]
    options: Options


def inner_name(value: Value, axis: int) -> str:
    """What the symbol for an open dim goes by, in answers and in facts."""
    return f"v{re.sub('[^A-Za-z0-9]', '_', value.name[1:])}_{axis}"


def input_name(index: int, axis: int) -> str:
    return f"arg{index}_{axis}"


def format_list(dims: Sequence[Dim | None]) -> str:
    return f"[{', '.join('?' if dim is None else str(dim) for dim in dims)}]"


def format_shape(dims: Sequence[Dim | None]) -> str:
    """As `--input` takes it."""
    texts = ["?" if dim is None else str(dim) for dim in dims]
    plain = texts and all(re.fullmatch(r"[0-9]+|\?|[A-WYZa-wyz]", text) for text in texts)
    return "x".join(texts) if plain else format_list(dims)


def default_functions(module: Module) -> list[Function]:
    """Those that are solved unless the user names one: main; else every public function; else all."""
    defined = [function for function in module.functions if function.has_body]
    mains = [function for function in defined if function.name == "main"]
    return mains or [function for function in defined if function.public] or defined
