"""The `rule` decorator. It registers nothing: a solve is handed the rules that it is to use."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from types import ModuleType

from tosashape.rules.op import Op, Outcome

# What any op may be held to. Each id follows the op's name, as in `conv2d.rank`.
COMMON_REQUIREMENTS = {
    "rank": "each operand must have the rank that the op expects",
    "length": "each list must have the length that the op expects",
    "positive": "every dim of a tensor that a TOSA op touches must be at least 1",
    "fits": "a dim must fit a signed 64-bit integer",
    "block_scaled": "a block-scaled tensor must hold whole blocks along its last axis",
    "level": "ranks, sizes, kernels, strides and scales must stay within the level's limits",
    "size": "a dim cannot be negative",
    "result": "the result must have the shape that its users need",
}


class Rule:
    def __init__(
        self,
        function: Callable[[Op], Outcome],
        names: Iterable[str],
        operands: str,
        requires: Mapping[str, str],
        retypes: bool | None,
    ) -> None:
        self.function = function
        self.names = tuple(names)
        self.requires = dict(requires)
        self.retypes = retypes is not False
        self.says_retypes = retypes is not None
        declared = operands.split()
        self.operands = [name.rstrip("?*") for name in declared]
        self.least_operands = sum(not name.endswith(("?", "*")) for name in declared)
        self.most_operands = None if "*" in operands else len(declared)
        self._optional = [index for index, name in enumerate(declared) if name.endswith("?")]
        self._positions: dict[int, dict[str, int]] = {}

    def positions(self, count: int) -> dict[str, int]:
        """Where each operand stands when there are `count`. The last optional ones are the first to be absent."""
        if count not in self._positions:
            absent = self._optional[count - self.least_operands :]
            present = [name for index, name in enumerate(self.operands) if index not in absent]
            self._positions[count] = {name: index for index, name in enumerate(present[:count])}
        return self._positions[count]

    def describe(self, requirement: str) -> str:
        return self.requires.get(requirement) or COMMON_REQUIREMENTS.get(requirement, f"'{requirement}' must hold")


RuleSource = Rule | ModuleType | str | os.PathLike[str]  # where a user's rules come from


def rule(
    *names: str, operands: str = "operands*", requires: Mapping[str, str] | None = None, retypes: bool | None = None
) -> Callable[[Callable[[Op], Outcome]], Rule]:
    """Make a function the shape rule of the named ops.

    `operands` names them in order: `x?` may be absent, and `xs*` is any number. `requires` words each requirement
    by its id. `retypes` says that the op stays valid when write-back refines its types; otherwise it keeps them,
    behind casts. Left unsaid, that is taken to hold of our own rules and of TOSA's ops, and of no others.
    """
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError("rule takes the names of its ops, as in @rule('tfl.conv_2d')")
    return lambda function: Rule(function, names, operands, requires or {}, retypes)


def tosa(names: str) -> list[str]:
    return [f"tosa.{name}" for name in names.split()]


def by_name(rules: Iterable[Rule]) -> dict[str, Rule]:
    return {name: each for each in rules for name in each.names}


def rules_in(*modules: ModuleType) -> list[Rule]:
    return [item for module in modules for item in vars(module).values() if isinstance(item, Rule)]
