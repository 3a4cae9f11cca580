"""What questions about a solution give back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from tosashape.ir.errors import Undecided, shorten
from tosashape.solver.problem import format_shape

_MOST_FLAGS = 4  # inputs that a sentence spells out


class Example(dict[str, tuple[int, ...]]):
    """The shape of every ranked input in one run, by `argN`, as `solve` takes them. `symbols` is for `at`."""

    def __init__(self, shapes: Mapping[str, tuple[int, ...]], symbols: dict[str, int], dynamic: list[str]) -> None:
        super().__init__(shapes)
        self.symbols = symbols
        self._dynamic = dynamic

    @property
    def flags(self) -> list[str]:
        """One `-i` for each input whose declared type leaves something open, or for each input if none does."""
        return [f"-i {name}:{format_shape(self[name])}" for name in self._dynamic or self]

    def __str__(self) -> str:
        values = shorten(", ".join(f"{name}={value}" for name, value in self.symbols.items()), 400)
        flags = " ".join(self.flags) if 0 < len(self._dynamic) <= _MOST_FLAGS else ""
        return f"{values} ({flags})" if values and flags else values or flags or "the only input"

    def to_json(self) -> dict[str, object]:
        return {"inputs": dict(self), "symbols": self.symbols}


class Proof(NamedTuple):
    """It is true if proved and false if refuted. Asking an undecided one raises `Undecided`."""

    claim: str
    verdict: Literal["proved", "refuted", "undecided"]
    counterexample: Example | None = None  # with `undecided`: one that may not be a real run
    reason: str | None = None  # why it is undecided

    def __bool__(self) -> bool:
        if self.verdict == "undecided":
            raise Undecided(f"'{self.claim}' is undecided: {self.reason}")
        return self.verdict == "proved"

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: {self.claim}"]
        if self.counterexample is not None:
            lines.append(f"  {'fails' if self.verdict == 'refuted' else 'may fail'} at {self.counterexample}")
        return "\n".join([*lines, f"  {self.reason}"] if self.reason else lines)

    def to_json(self) -> dict[str, object]:
        example = None if self.counterexample is None else self.counterexample.to_json()
        return self._asdict() | {"counterexample": example}


class Extreme(NamedTuple):
    """One end of the values that an expression takes."""

    status: Literal["reached", "unbounded", "undecided"]
    value: int | None  # the furthest that was found; None if unbounded
    limit: int | None  # proved: no value lies beyond it
    example: Example | None  # where it has that value

    def __repr__(self) -> str:
        if self.status == "unbounded":
            return "unbounded"
        limit = "no limit was proved" if self.limit is None else f"nothing lies beyond {self.limit}"
        doubt = f" so far; undecided: {limit}" if self.status == "undecided" else ""
        return f"{self.value} at {self.example}{doubt}"

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {"example": None if self.example is None else self.example.to_json()}


class Bounds(NamedTuple):
    expression: str
    least: Extreme
    greatest: Extreme
    exact: bool  # if not, no run lies outside these ends, but the ends may not be real runs

    def __repr__(self) -> str:
        inexact = "" if self.exact else "\n  inexact  no run lies outside, but these may not be real runs"
        return f"{self.expression}\n  least    {self.least}\n  greatest {self.greatest}{inexact}"

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {"least": self.least.to_json(), "greatest": self.greatest.to_json()}
