"""What a guard does, in order, and its expressions in a given language."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tosashape.findings import Findings
from tosashape.ir.errors import Undecided, shorten
from tosashape.ir.program import Value
from tosashape.ir.symbolic.conditions import AllOf, AtMost, Condition, Equal, Junction, Multiple, Unequal
from tosashape.ir.symbolic.dims import Atom, Dim, Exp2, Floor, Log2, Max, Min, Poly, Symbol, scaled_symbol
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.rules.op import Dims
from tosashape.summary import signature_rows

_OPERATIONS: dict[type[Atom], str] = {Floor: "div", Max: "max", Min: "min", Exp2: "exp2", Log2: "log2"}
_RELATIONS: dict[type[Condition], str] = {Equal: "==", Unequal: "!=", AtMost: "<="}


class Language(NamedTuple):
    """Templates, which take their parts by position."""

    operations: Mapping[str, str]  # add, mul, and, or, true, false, div_or_zero, and those of atoms
    number: Callable[[int], str]
    let: str
    check: str


class GuardPlan:
    """Raises `Undecided` unless the inputs' shapes settle everything."""

    def __init__(self, solution: Findings, language: Language) -> None:
        if reasons := solution.reasons:
            message = f"a guard would pass shapes that may not be valid, as the answer is inexact: {reasons[0].message}"
            raise Undecided(message, reasons[0].location)
        self._solution, self._language = solution, language
        self._variables: dict[Atom, str] = {}
        self.statements: list[str] = []
        function = solution.answer.function
        self.inputs = self._shapes("arg", function.body.arguments)
        self._read_inputs()
        for condition in solution.conditions:
            self._check(self._condition(condition), str(condition))
        results = self._shapes("result", function.results)
        self.results = {name: list(map(self._dim, dims)) for name, dims in results.items()}

    @property
    def description(self) -> list[str]:
        """Lines for a comment."""
        solution = self._solution
        lines = [f"For @{solution.name}:"]
        lines += [f"  {kind} {label}: {shape}" for kind, label, shape in signature_rows(solution)]
        lines += [f"  given {given.text}" for given in solution.answer.givens]
        return list(map(_as_comment, lines))

    def _shapes(self, prefix: str, values: Sequence[Value]) -> dict[str, Dims]:
        shapes = {}
        for index, value in enumerate(values):
            if value.type.kind == "tensor":
                if (dims := self._solution[value].dims) is None:
                    raise self._undetermined(f"the rank of {prefix}{index} is unknown")
                shapes[f"{prefix}{index}"] = dims
        return shapes

    def _undetermined(self, reason: str) -> Undecided:
        answer = self._solution.answer
        return Undecided(f"no guard can be written: {reason}", answer.module.locate(answer.function))

    def _read_inputs(self) -> None:
        """Each symbol comes from the first dim that gives it. Every other dim is compared with its expression."""
        places = [(f"{name}[{axis}]", dim) for name, dims in self.inputs.items() for axis, dim in enumerate(dims)]
        waiting, passed = deque(sorted(places, key=lambda place: scaled_symbol(place[1]) is None)), 0
        while passed < len(waiting):
            place, dim = waiting.popleft()
            unread = [each for each in symbols_in([dim]) if each not in self._variables]
            if unread and not (len(unread) == 1 and self._read(unread[0], place, dim)):
                waiting.append((place, dim))
                passed += 1
                continue
            passed = 0
            if not unread or dim != unread[0].dim:
                self._check(f"{place} == {self._dim(dim)}")
        for _, dim in waiting:
            self._dim(dim)  # which says what symbol is missing

    def _read(self, symbol: Symbol, place: str, dim: Dim) -> bool:
        """Whether the dim is a multiple of the symbol, plus what is known."""
        assert isinstance(dim, Poly)
        scale = dict(dim.terms).get((symbol,), 0)
        rest = dim - symbol.dim * scale
        if symbol in symbols_in([rest]):
            return False
        text = self._apply("add", [place, self._dim(-rest)]) if rest else place
        self._let(symbol, text if scale == 1 else self._apply("div", [text, self._dim(scale)]))
        # The conditions leave out a lower end that goes without saying.
        answer = self._solution.answer
        meant = answer.meanings([symbol.dim])(symbol.dim)
        for least in [least for least in (1, 0) if answer.always(AtMost(least, meant))][:1]:
            self._check(f"{self._variables[symbol]} >= {least}")
        return True

    def _let(self, atom: Atom, text: str) -> None:
        """The prefix keeps a user's name apart from keywords and macros."""
        is_plain = isinstance(atom, Symbol) and re.fullmatch("[A-Za-z0-9_]{1,40}", atom.name)
        self._variables[atom] = f"dim_{atom}" if is_plain else f"t{len(self._variables)}"
        self.statements.append(self._language.let.format(self._variables[atom], text))

    def _check(self, text: str, remark: str = "") -> None:
        statement = self._language.check.format(text, _as_comment(remark))
        self.statements.append(statement if remark else statement.rstrip("/# "))

    def _apply(self, operation: str, parts: Sequence[str]) -> str:
        return self._language.operations[operation].format(*parts)

    def _fold(self, operation: str, parts: Sequence[str]) -> str:
        """By halves, since compilers refuse what is nested too deeply."""
        if len(parts) == 1:
            return parts[0]
        half = (len(parts) + 1) // 2
        return self._apply(operation, [self._fold(operation, parts[:half]), self._fold(operation, parts[half:])])

    def _dim(self, dim: Dim) -> str:
        if isinstance(dim, int):
            return self._language.number(dim)
        terms = [
            self._fold("mul", [*map(self._dim, [scale] if scale != 1 else []), *map(self._atom, monomial)])
            for monomial, scale in dim.terms
        ]
        return self._fold("add", [*terms, self._dim(dim.constant)] if dim.constant else terms)

    def _atom(self, atom: Atom) -> str:
        if atom not in self._variables:
            if isinstance(atom, Symbol):
                raise self._undetermined(f"no input's dim gives {shorten(atom.name)}")
            operation, parts = _OPERATIONS[type(atom)], list(map(self._dim, atom.args))
            if operation == "div" and not isinstance(atom.args[1], int):
                operation = "div_or_zero"  # as in `floordiv`
            self._let(atom, self._fold(operation, parts) if len(parts) > 1 else self._apply(operation, parts))
        return self._variables[atom]

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, Junction):
            operation, empty = ("and", "true") if isinstance(condition, AllOf) else ("or", "false")
            return self._fold(operation, list(map(self._condition, condition.parts)) or [self._apply(empty, [])])
        if type(condition) in _RELATIONS:
            return f" {_RELATIONS[type(condition)]} ".join(map(self._dim, condition.dims))
        if isinstance(condition, Multiple) and isinstance(divisor := condition.dims[1], int) and divisor > 0:
            return f"{self._dim(condition.dims[0])} % {self._dim(divisor)} == 0"
        return self._condition(condition.meaning())


def _as_comment(text: str) -> str:
    """Without what could end a line or join the next one to it: C's `??/` is a backslash."""
    return re.sub(r"[^ -~]|\\|\?(?=\?)", "_", shorten(text, 110))
