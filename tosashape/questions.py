"""Proofs, bounds and samples: questions about a solution, and their answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from math import inf
from typing import Literal, NamedTuple

from tosashape.givens import assumptions, read_condition
from tosashape.ir.conditions import AnyOf, AtMost, Condition
from tosashape.ir.dims import MAX_EXPONENT, Dim, Exp2, Poly, atoms_in, symbols_in
from tosashape.ir.errors import Undecided, UsageError, shorten
from tosashape.solver import sampling
from tosashape.solver.analysis import Analysis
from tosashape.solver.queries import Runs
from tosashape.spelling import DimLike, format_shape, read_dim

_MOST_FLAGS = 4  # inputs that a sentence spells out
_MOST_LISTED = 8


class Example(dict[str, tuple[int, ...]]):
    """The shape of every ranked input in one run, by `argN`, as `solve` takes them. `symbols` is for `at`."""

    def __init__(self, shapes: Mapping[str, tuple[int, ...]], symbols: dict[str, int], dynamic: list[str]) -> None:
        super().__init__(shapes)
        self.symbols = symbols
        self._dynamic = dynamic

    @property
    def flags(self) -> list[str]:
        """One `-i` for each input whose declared type leaves something open."""
        return [f"-i {name}:{format_shape(self[name])}" for name in self._dynamic]

    def __str__(self) -> str:
        values = shorten(", ".join(f"{name}={value}" for name, value in self.symbols.items()), 400)
        flags = " ".join(self.flags) if len(self._dynamic) <= _MOST_FLAGS else ""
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
        return f"{self.value} at {self.example}" + (
            f" so far; undecided: {limit}" if self.status == "undecided" else ""
        )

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


class Inquiry:
    """One question. Once made, it works on a copy of the solver's state, so others can be asked at the same time."""

    def __init__(self, analysis: Analysis) -> None:
        self.walker = analysis.walker
        self.exact = not analysis.gaps
        self.runs = Runs.of(analysis)
        self.inputs: dict[str, Sequence[Dim]] = {}
        self.dynamic: list[str] = []
        shown: list[Dim] = []
        for index, value in enumerate(analysis.function.body.arguments):
            if value.type.kind == "tensor" and (state := self.walker.states.get(value)):
                self.inputs[f"arg{index}"] = [analysis.resolve(dim) for dim in state.dims]
                self.dynamic += [] if value.type.is_static else [f"arg{index}"]
                shown += analysis.dims(value) or ()
        self.shown = list(dict.fromkeys(shown))
        self.varying = list(dict.fromkeys(d for dims in self.inputs.values() for d in dims if isinstance(d, Poly)))

    def _example(self, runs: Runs, asked: Iterable[Dim] = ()) -> Example:
        named = [symbol.dim for symbol in symbols_in([*self.shown, *asked])]
        meaning = self.walker.meanings(named)
        shapes = {name: tuple(map(runs.number, dims)) for name, dims in self.inputs.items()}
        return Example(shapes, {str(dim): runs.number(meaning(dim)) for dim in named}, self.dynamic)

    def _meant(self, condition: Condition) -> Condition:
        return condition.map(self.walker.meanings(condition.dims))

    def _check_powers(self, dims: Sequence[Dim]) -> None:
        """The solver's `2**n` stops growing where sizes end, so beyond that it would answer another question."""
        for atom in atoms_in(dims):
            if isinstance(atom, Exp2):
                outside = AnyOf([AtMost(atom.args[0], -1), AtMost(MAX_EXPONENT + 1, atom.args[0])])
                if self.runs.where(self._meant(outside)):
                    exponent = shorten(str(atom.args[0]))
                    raise UsageError(f"an exponent needs limits: assume '0 <= {exponent} <= {MAX_EXPONENT}'")

    def prove(self, claim: str | Condition) -> Proof:
        condition, text = read_condition(claim), shorten(str(claim), 200)
        meant = self._meant(condition)
        try:
            self._check_powers(condition.dims)
            if not (failing := self.runs.where(meant.negated())):
                return Proof(text, "proved")
            # An inexact answer admits runs that may not exist, so only a claim that fails in them all is refuted.
            certain = self.exact or not self.runs.where(meant)
        except Undecided:
            return Proof(text, "undecided", reason="Z3 could not settle it within its budget")
        example = self._example(failing.first(self.varying)[0], condition.dims)
        if certain:
            return Proof(text, "refuted", example)
        return Proof(text, "undecided", example, "the shapes are inexact, so that may not be a real run")

    def bounds(self, expression: DimLike) -> Bounds:
        if (asked := read_dim(expression)) is None:
            raise UsageError("bounds takes an expression, such as H*W or %42[1]")
        self._check_powers([asked])
        return Bounds(shorten(str(expression), 200), self._extreme(asked, 1), self._extreme(asked, -1), self.exact)

    def _extreme(self, asked: Dim, sign: int) -> Extreme:
        dim = self.walker.meanings([asked])(asked) * sign
        self.runs.space.oracle.renew_patience()
        runs, limit, unbounded = self.runs.least(dim)
        if unbounded:
            return Extreme("unbounded", None, None, None)
        value = runs.number(dim)
        if value == limit:
            runs = runs.first([dim, *self.varying])[0]
        proved = None if limit == -inf else int(limit) * sign
        return Extreme("reached" if value == limit else "undecided", value * sign, proved, self._example(runs, [asked]))

    def first_sizes(self) -> list[tuple[str, list[int], bool]]:
        """Each symbol's least values and whether it has more, where that is certain, short and not just 1, 2, 3."""
        symbols = [symbol.dim for symbol in symbols_in(self.shown)]
        found = []
        with suppress(Undecided):
            for symbol in symbols if self.exact and len(symbols) <= _MOST_LISTED else ():
                dim = self.walker.meanings([symbol])(symbol)
                sizes = [each.number(dim) for each in islice(sampling.in_order(self.runs, [dim]), _MOST_LISTED + 1)]
                found.append((str(symbol), sizes[:_MOST_LISTED], len(sizes) > _MOST_LISTED))
        return found if any(sizes != list(range(1, _MOST_LISTED + 1)) for _, sizes, _ in found) else []

    def sample(
        self, count: int, seed: int | None, where: str | Condition | Iterable[str | Condition], largest: int | None
    ) -> list[Example]:
        if count < 0:
            raise UsageError("the number of samples cannot be negative")
        conditions = [self._meant(given.condition) for given in assumptions(where)]
        conditions += [] if largest is None else [AtMost(dim, largest) for dim in self.varying]
        if not (runs := self.runs.where(*conditions)):
            return []
        if seed is None:
            found = sampling.in_order(runs, self.varying)
        else:
            found = sampling.at_random(runs, self.varying, count, seed)
        return [self._example(each) for each in islice(found, count)]
