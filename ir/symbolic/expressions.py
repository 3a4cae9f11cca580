"""Parses the dims and conditions that users type. Python's parser gives the tree; nothing is ever evaluated."""

from __future__ import annotations

import ast
import re
import warnings
from _thread import RLock  # threading's, without the time that it takes to import
from collections.abc import Callable
from typing import TypeVar

from tosashape.ir.errors import TooComplex, UsageError, shorten
from tosashape.ir.limits import MAX_DEGREE, MAX_DIGITS, MAX_EXPRESSION_LENGTH
from tosashape.ir.symbolic import dims
from tosashape.ir.symbolic.conditions import AllOf, AnyOf, AtMost, Condition, Equal, OneOf, Unequal, as_condition
from tosashape.ir.symbolic.dims import Atom, Dim

# Gives the dim that a symbol's name, or a reference such as `%42[1]`, stands for.
Lookup = Callable[[str], Dim]
_Parsed = TypeVar("_Parsed")

DIM_REFERENCE = re.compile(r"(%[\w$.#@-]++)\[\s*+(-?[0-9]{1,9})\s*+\]")
_COMPARISONS: dict[type, Callable[[Dim, Dim], Condition]] = {
    ast.Eq: Equal,
    ast.NotEq: Unequal,
    ast.LtE: AtMost,
    ast.Lt: lambda left, right: AtMost(left + 1, right),
    ast.GtE: lambda left, right: AtMost(right, left),
    ast.Gt: lambda left, right: AtMost(right + 1, left),
}
# The symbols and numbers that all of an expression's parts may hold together, multiplied out. It bounds the work.
_MAX_SIZE = 500_000
# Python 3.11's parser counts its depth in a global (CPython issue 106905), and the warning filters are global too.
_PARSING = RLock()
_HINTS = {
    r"(?<![=!<>])=(?!=)": "write == to compare",
    r"(?<!/)/(?!/)": "write // to divide",
    r"&&|\|\|": "write 'and' and 'or'",
    r"\^": "write ** for a power",
    r"(?<!\w)[0-9]++[^\W\d]|(?<!\w)[0-9]++\(": "write numbers in decimal, and * to multiply, as in 32*k",
    r"^[^(\[{,=<>]*+[=<>][^(\[{,]*+,": "write 'and' between conditions",
}


def parse_dim(text: str, lookup: Lookup = dims.symbol) -> Dim:
    parser = Parser(text, lookup)
    return parser.parse(parser.dim)


def parse_condition(text: str, lookup: Lookup = dims.symbol) -> Condition:
    parser = Parser(text, lookup)
    return parser.parse(parser.condition)


class Parser:
    def __init__(self, text: str, lookup: Lookup = dims.symbol) -> None:
        self.text = text
        self.lookup = lookup
        self._spent = 0
        self._sizes: dict[Atom, int] = {}

    def error(self, reason: str) -> UsageError:
        hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, self.text)), reason)
        return UsageError(f"cannot read the expression '{shorten(self.text)}': {hint}")

    def parse(self, convert: Callable[[ast.expr], _Parsed]) -> _Parsed:
        if len(self.text) > MAX_EXPRESSION_LENGTH:
            raise TooComplex(f"an expression may have at most {MAX_EXPRESSION_LENGTH} characters")
        if re.search(rf"[0-9]{{{MAX_DIGITS + 1}}}", self.text):
            raise TooComplex(f"a number may have at most {MAX_DIGITS} digits")
        # Python would read 0x10 as 16, and would drop what follows a #.
        if re.search(r"[\"'#\\]|(?<!\w)[0-9]++[^\W\d]", DIM_REFERENCE.sub(" ", self.text)):
            raise self.error("quotes, backslashes and comments have no place in it")
        # References travel through Python's parser as strings.
        source = DIM_REFERENCE.sub(r'("\1[\2]")', " ".join(self.text.split()))
        try:
            with _PARSING, warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                tree = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError) as error:
            raise self.error(shorten(str(error.args[0]))) from None
        except (RecursionError, MemoryError):
            raise TooComplex("an expression is nested too deeply") from None
        try:
            return convert(tree)
        except RecursionError:
            raise TooComplex("an expression is nested too deeply") from None

    def condition(self, node: ast.expr) -> Condition:
        match node:
            case ast.BoolOp(op, values):
                return (AllOf if isinstance(op, ast.And) else AnyOf)(map(self.condition, values))
            case ast.UnaryOp(ast.Not(), operand):
                return self.condition(operand).negated()
            case ast.Constant(bool(truth)):
                return as_condition(truth)
            case ast.Compare(left, ops, others):
                parts = [self.comparison(*step) for step in zip([left, *others], ops, others)]
                return parts[0] if len(parts) == 1 else AllOf(parts)
        raise self.error("expected a comparison, such as H == W")

    def comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Condition:
        if type(op) in _COMPARISONS:
            return _COMPARISONS[type(op)](self.dim(left), self.dim(right))
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List | ast.Set):
            member = OneOf(self.dim(left), *map(self.dim, right.elts))
            return member if isinstance(op, ast.In) else member.negated()
        raise self.error("'in' takes a list, as in N in (1, 4)")

    def dim(self, node: ast.expr) -> Dim:
        return self.checked(self.unchecked_dim(node))

    def checked(self, dim: Dim) -> Dim:
        if isinstance(dim, int):  # any other was checked when it was made
            dims.limit_numbers([dim])
        self._spent += self.size(dim)
        if self._spent > _MAX_SIZE:
            raise TooComplex("an expression is too large once it is multiplied out")
        return dim

    def size(self, dim: Dim) -> int:
        atoms = [] if isinstance(dim, int) else [atom for monomial, _ in dim.terms for atom in monomial]
        for atom in atoms:
            if atom not in self._sizes:
                self._sizes[atom] = 1 + sum(map(self.size, atom.args))
        return 1 + sum(map(self._sizes.__getitem__, atoms))

    def unchecked_dim(self, node: ast.expr) -> Dim:
        match node:
            case ast.Constant(int(number)) if not isinstance(number, bool):
                return number
            case ast.Name(name) | ast.Constant(str(name)):
                return self.lookup(name)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return self.dim(operand) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(_, ast.Add() | ast.Sub(), _):
                return self.sum(node)
            case ast.BinOp(left, ast.Mult(), right):
                return self.dim(left) * self.dim(right)
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as op, right):
                if (divisor := self.dim(right)) == 0:
                    raise self.error("it divides by zero")
                return (dims.mod if isinstance(op, ast.Mod) else dims.floordiv)(self.dim(left), divisor)
            case ast.BinOp(left, ast.Pow(), right):
                return self.power(self.dim(left), self.dim(right))
            case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as args, []):
                return (dims.minimum if name == "min" else dims.maximum)(*map(self.dim, args))
            case ast.Call(ast.Name("log2_floor" | "log2_ceil" as name), [arg], []):
                return (dims.log2_floor if name == "log2_floor" else dims.log2_ceil)(self.dim(arg))
        raise self.error("a dim is made of integers, names, + - * // % **, min, max, log2_floor and log2_ceil")

    def sum(self, node: ast.expr) -> Dim:
        parts: list[Dim] = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            parts.append(self.dim(node.right) * (1 if isinstance(node.op, ast.Add) else -1))
            node = node.left
        return dims.total([self.dim(node), *parts])

    def power(self, base: Dim, exponent: Dim) -> Dim:
        if isinstance(exponent, int):
            if not 0 <= exponent <= MAX_DEGREE:
                raise TooComplex(f"an exponent must lie between 0 and {MAX_DEGREE}")
            result: Dim = 1
            for _ in range(exponent):
                result = self.checked(result * base)
            return result
        if base != 2:
            raise self.error("only 2 can be raised to a symbolic power")
        return dims.exp2(exponent)
