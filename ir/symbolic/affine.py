"""Reads an affine map into dims over its own variables."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import TooComplex, UsageError, shorten
from tosashape.ir.symbolic.dims import Dim, Symbol, ceildiv
from tosashape.ir.symbolic.expressions import Parser
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.ir.syntax import INTEGER, compiled, parse_integer, without_comments

_MAP = re.compile(r"affine_map\s*+<\s*+\(([^)]*+)\)\s*+(?:\[([^]]*+)\]\s*+)?->\s*+\((.*)\)\s*+>", re.DOTALL)
_TOKEN = re.compile(r"[\w$.]++|\S")
# In Python's syntax, where `@` binds as the divisions do.
_OPERATORS = {"floordiv": "//", "ceildiv": "@", "mod": "%"} | {sign: sign for sign in "+-*(),"}


class AffineMap(NamedTuple):
    variables: tuple[Symbol, ...]  # its dims, then its symbols
    results: tuple[Dim, ...]

    def at(self, values: Sequence[Dim]) -> list[Dim]:
        return list(map(Substitution(zip(self.variables, values)), self.results))


@lru_cache(maxsize=64)
def parse_affine_map(text: str) -> AffineMap:
    malformed = BadAttribute(f"expected an affine map, found '{shorten(text)}'")
    match = _MAP.fullmatch(without_comments(text))
    if match is None:
        raise malformed
    names = f"{match[1]} {match[2] or ''}".replace(",", " ").split()
    # By position, so that the maps of one op share their variables whatever they call them.
    variables = {name: Symbol.named(f"d{index}") for index, name in enumerate(names)}
    spellings = _OPERATORS | {name: variable.name for name, variable in variables.items()}
    try:
        tokens = _TOKEN.findall(match[3])
        words = [str(parse_integer(each)) if compiled(INTEGER).fullmatch(each) else spellings[each] for each in tokens]
        parsers = [_AffineParser(result) for result in " ".join(words).split(",") if words]
        return AffineMap(tuple(variables.values()), tuple([parser.parse(parser.dim) for parser in parsers]))
    except TooComplex as error:
        raise BadAttribute(error.message) from None
    except (KeyError, UsageError):
        raise malformed from None


class _AffineParser(Parser):
    def unchecked_dim(self, node: ast.expr) -> Dim:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
            return ceildiv(self.dim(node.left), self.dim(node.right))
        return super().unchecked_dim(node)
