"""The one printed form of a dim: a Python expression that parses back to it."""

from __future__ import annotations

from itertools import groupby

from tosashape.ir.errors import TooComplex
from tosashape.ir.limits import MAX_EXPRESSION_LENGTH
from tosashape.ir.symbolic.dims import Atom, Dim, Exp2, Floor, Log2, Min, Poly, Subtotal, Symbol, floordiv

# How tightly a piece of text binds.
_SUM, _DIVISION, _PRODUCT, _POWER, _PRIMARY = range(5)
_Text = tuple[str, int]


def format_dim(dim: Dim) -> str:
    return _format(dim)[0]


def format_division(numerator: Dim, operator: str, denominator: Dim) -> str:
    return f"{_wrap(_format(numerator), _PRODUCT)} {operator} {_wrap(_format(denominator), _POWER)}"


def _wrap(text: _Text, needed: int) -> str:
    return text[0] if text[1] >= needed else f"({text[0]})"


def _format(dim: Dim) -> _Text:
    if isinstance(dim, int):
        return str(dim), _PRIMARY if dim >= 0 else _SUM
    if lowered := _with_constant_inside(dim):
        return lowered, _DIVISION
    rest, terms = _split_remainders(dim)
    if isinstance(rest, Poly):
        terms[:0] = [(c, [_power(atom, len(list(run))) for atom, run in groupby(m)]) for m, c in rest.terms]
    if constant := rest if isinstance(rest, int) else rest.constant:
        terms.append((constant, []))
    if len(terms) == 1 and terms[0][0] > 0:
        return _term(*terms[0])
    terms.sort(key=lambda term: term[0] < 0)
    text = "".join(f" {'-' if c < 0 else '+'} {_term(abs(c), factors)[0]}" for c, factors in terms[1:])
    if len(text) > 10 * MAX_EXPRESSION_LENGTH:
        raise TooComplex("an expression is too long to print")
    first = _term(abs(terms[0][0]), terms[0][1])
    return (f"-{_wrap(first, _PRODUCT)}" if terms[0][0] < 0 else first[0]) + text, _SUM


def _with_constant_inside(dim: Poly) -> str | None:
    """`(H - 1) // 2` is stored as `(H + 1) // 2 - 1`, and reads better as it was written."""
    if dim.constant < 0 and len(dim.terms) == 1:
        (atom, *others), coefficient = dim.terms[0]
        if isinstance(atom, Floor) and not others and coefficient == 1:
            numerator, denominator = atom.args
            if isinstance(denominator, int) and isinstance(numerator, Poly) and numerator.constant:
                return format_division(numerator + dim.constant * denominator, "//", denominator)
    return None


def _split_remainders(dim: Poly) -> tuple[Dim, list[tuple[int, list[_Text]]]]:
    """Take `x - c*(x // c)` out as `x % c` wherever that leaves fewer terms."""
    rest: Dim = dim
    found: list[tuple[int, list[_Text]]] = []
    for monomial, coefficient in reversed(dim.terms):
        atom = monomial[-1]
        if isinstance(atom, Floor) and isinstance(rest, Poly):
            numerator, denominator = atom.args
            scale = -floordiv(coefficient, denominator if isinstance(denominator, int) else 1)
            shorter = rest - (numerator - atom.dim * denominator) * scale
            if isinstance(scale, int) and (isinstance(shorter, int) or len(shorter.terms) < len(rest.terms) - 1):
                found.append((scale, [(format_division(numerator, "%", denominator), _DIVISION)]))
                rest = shorter
    return rest, found


def _term(coefficient: int, factors: list[_Text]) -> _Text:
    if coefficient != 1 or not factors:
        factors = [(str(coefficient), _PRIMARY), *factors]
    return factors[0] if len(factors) == 1 else ("*".join(_wrap(f, _PRODUCT) for f in factors), _PRODUCT)


def _power(atom: Atom, exponent: int) -> _Text:
    return _atom(atom) if exponent == 1 else (f"{_wrap(_atom(atom), _PRIMARY)}**{exponent}", _POWER)


def _atom(atom: Atom) -> _Text:
    if isinstance(atom, Symbol):
        return atom.name, _PRIMARY
    if isinstance(atom, Floor):
        return format_division(atom.args[0], "//", atom.args[1]), _DIVISION
    if isinstance(atom, Exp2):
        return f"2**{_wrap(_format(atom.args[0]), _PRIMARY)}", _POWER
    if isinstance(atom, Subtotal):
        return _format(atom.args[0])
    name = "log2_floor" if isinstance(atom, Log2) else "min" if isinstance(atom, Min) else "max"
    return f"{name}({', '.join(map(format_dim, atom.args))})", _PRIMARY
