"""Reads an affine map into dims over its own variables."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import shorten
from tosashape.ir.limits import MAX_EXPRESSION_DEPTH
from tosashape.ir.symbolic.dims import Dim, Symbol, ceildiv, floordiv, mod, total
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.ir.syntax import INTEGER, compiled, parse_integer, without_comments

_MAP = re.compile(r"affine_map\s*+<\s*+\(([^)]*+)\)\s*+(?:\[([^]]*+)\]\s*+)?->(.*)>", re.DOTALL)
_TOKEN = re.compile(r"[\w$.]++|\S")
_PRODUCTS: dict[str, Callable[[Dim, Dim], Dim]] = {
    "*": operator.mul,
    "floordiv": floordiv,
    "ceildiv": ceildiv,
    "mod": mod,
}


class AffineMap(NamedTuple):
    variables: tuple[Symbol, ...]  # its dims, then its symbols
    results: tuple[Dim, ...]

    def at(self, values: Sequence[Dim]) -> list[Dim]:
        return list(map(Substitution(zip(self.variables, values)), self.results))


@lru_cache(maxsize=64)
def parse_affine_map(text: str) -> AffineMap:
    return _Parser(text).map()


class _Parser:
    def __init__(self, text: str) -> None:
        self.malformed = BadAttribute(f"expected an affine map, found '{shorten(text)}'")
        match = _MAP.fullmatch(without_comments(text))
        if match is None:
            raise self.malformed
        names = f"{match[1]} {match[2] or ''}".replace(",", " ").split()
        # By position, so that the maps of one op share their variables whatever they call them.
        self.variables = {name: Symbol.named(f"d{index}") for index, name in enumerate(names)}
        self.tokens = ["", *reversed(_TOKEN.findall(match[3]))]

    def take(self, token: str) -> bool:
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.malformed

    def map(self) -> AffineMap:
        self.expect("(")
        results: list[Dim] = []
        while not self.take(")"):
            if results:
                self.expect(",")
            results.append(self.sum(0))
        if self.tokens[-1]:
            raise self.malformed
        return AffineMap(tuple(self.variables.values()), tuple(results))

    def sum(self, depth: int) -> Dim:
        terms = [self.product(depth)]
        while self.tokens[-1] in ("+", "-"):
            terms.append(self.product(depth) if self.tokens.pop() == "+" else -self.product(depth))
        return total(terms)

    def product(self, depth: int) -> Dim:
        result = self.factor(depth)
        while self.tokens[-1] in _PRODUCTS:
            result = _PRODUCTS[self.tokens.pop()](result, self.factor(depth))
        return result

    def factor(self, depth: int) -> Dim:
        if depth > MAX_EXPRESSION_DEPTH:
            raise BadAttribute(f"an affine map may nest at most {MAX_EXPRESSION_DEPTH} deep")
        token = self.tokens.pop()
        if token == "-":
            return -self.factor(depth + 1)
        if token == "(":
            inner = self.sum(depth + 1)
            self.expect(")")
            return inner
        if token in self.variables:
            return self.variables[token].dim
        if compiled(INTEGER).fullmatch(token):
            return parse_integer(token)
        raise self.malformed
