"""Dims and conditions as SMT-LIB text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tosashape.ir.symbolic.conditions import AllOf, AnyOf, AtMost, Condition, Equal, Unequal
from tosashape.ir.symbolic.dims import MAX_EXPONENT, Atom, Dim, Exp2, Floor, Log2, Min, Subtotal, Symbol

_RELATIONS: dict[type, str] = {Equal: "=", Unequal: "distinct", AtMost: "<="}


def _apply(operator: str, args: Sequence[str], neutral: str) -> str:
    return f"({operator} {' '.join(args)})" if len(args) > 1 else args[0] if args else neutral


class Script:
    """Each atom is defined once, in `declarations`, so that the text stays as small as the expressions."""

    def __init__(self) -> None:
        self.declarations: list[str] = []
        self.symbols: list[Symbol] = []
        self._names: dict[Atom, str] = {}

    @staticmethod
    def name_of(symbol: Symbol) -> str:
        """A dot keeps a name of the user's, which may be `div` or `let`, apart from the language's own words."""
        if re.fullmatch("[A-Z]|arg[0-9_]+", symbol.name):
            return symbol.name
        return symbol.name.encode("ascii", "xmlcharrefreplace").decode() + "."

    def condition(self, condition: Condition) -> str:
        if type(condition) in _RELATIONS:
            return f"({_RELATIONS[type(condition)]} {' '.join(map(self.dim, condition.dims))})"
        if isinstance(condition, AllOf):
            return _apply("and", [self.condition(part) for part in condition.parts], "true")
        if isinstance(condition, AnyOf):
            return _apply("or", [self.condition(part) for part in condition.parts], "false")
        return self.condition(condition.meaning())

    def dim(self, dim: Dim) -> str:
        if isinstance(dim, int):
            return str(dim) if dim >= 0 else f"(- {-dim})"
        terms = [_apply("*", [self.dim(c)] * (c != 1) + [self._atom(atom) for atom in m], "1") for m, c in dim.terms]
        return _apply("+", terms + [self.dim(dim.constant)] * (dim.constant != 0), "0")

    def _atom(self, atom: Atom) -> str:
        if atom not in self._names:
            if isinstance(atom, Symbol):
                name = self.name_of(atom)
                self._names[atom] = name if name == atom.name else f"|{name}|"
                self.symbols.append(atom)
                self.declarations.append(f"(declare-const {self._names[atom]} Int)")
            else:
                self._names[atom] = self._declare(atom, [self.dim(arg) for arg in atom.args])
        return self._names[atom]

    def _define(self, expression: str) -> str:
        name = f"t{len(self.declarations)}"
        self.declarations.append(f"(define-fun {name} () Int {expression})")
        return name

    def _declare(self, atom: Atom, args: list[str]) -> str:
        if isinstance(atom, Subtotal):
            return self._define(args[0])
        if isinstance(atom, Floor):
            a, b = args
            # SMT-LIB rounds towards minus infinity only for a positive divisor.
            if isinstance(atom.args[1], int):
                return self._define(f"(div {a} {b})")
            return self._define(f"(ite (> {b} 0) (div {a} {b}) (ite (< {b} 0) (div (- {a}) (- {b})) 0))")
        if isinstance(atom, Exp2 | Log2):
            x = self._define(args[0])
            steps = [(n, 2**n) if isinstance(atom, Exp2) else (2 ** (n + 1) - 1, n) for n in range(MAX_EXPONENT + 1)]
            cases = "".join(f"(ite (<= {x} {limit}) {value} " for limit, value in steps[:-1])
            return self._define(f"{cases}{steps[-1][1]}{')' * MAX_EXPONENT}")
        # Nested cases would make a solver try them all just to see that a maximum is at least its members.
        name, relation = f"t{len(self.declarations)}", "<=" if isinstance(atom, Min) else ">="
        limits, choices = (" ".join(f"({each} {name} {arg})" for arg in args) for each in (relation, "="))
        self.declarations.append(f"(declare-const {name} Int) (assert (and {limits} (or {choices})))")
        return name
