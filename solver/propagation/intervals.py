"""Interval arithmetic on dims. An end that is missing is an infinity."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from math import inf

from tosashape.ir.errors import TooComplex
from tosashape.ir.symbolic.conditions import AtMost, Condition
from tosashape.ir.symbolic.dims import Atom, Dim, Exp2, Floor, Log2, Min, Poly, Subtotal, Symbol
from tosashape.ir.symbolic.substitution import map_atoms

Range = tuple[float, float]  # of ints, but for the infinities
# Times any coefficient this still fits a float, which an int must do to be added to an infinity.
_FAR = 2**256


def _clamp(low: float, high: float) -> Range:
    return -inf if low < -_FAR else min(low, _FAR), inf if high > _FAR else max(high, -_FAR)


def times(left: Range, right: Range) -> Range:
    if left[0] > 0 and right[0] > 0:
        return _clamp(left[0] * right[0], left[1] * right[1])
    corners = [a * b if a and b else 0 for a in left for b in right]
    return _clamp(min(corners), max(corners))


def floor_divide(end: float, divisor: float) -> float:
    """For a positive divisor."""
    if end in (inf, -inf):
        return end
    return -(end < 0) if divisor == inf else end // divisor


def ceil_divide(end: float, divisor: float) -> float:
    return -floor_divide(-end, divisor)


def of_atom(atom: Atom, args: Sequence[Range]) -> Range:
    """The range of an atom other than a symbol, from those of its arguments."""
    lows, highs = zip(*args)
    if isinstance(atom, Floor):
        if lows[1] < 1:
            return (0, highs[0]) if min(lows) >= 0 else (-inf, inf)
        return min(floor_divide(lows[0], d) for d in args[1]), max(floor_divide(highs[0], d) for d in args[1])
    if isinstance(atom, Exp2 | Log2):
        low, high = (atom.rebuild([int(min(max(end, 0), _FAR))]) for end in args[0])
        assert isinstance(low, int) and isinstance(high, int)
        return low, high
    if isinstance(atom, Min | Subtotal):
        return min(lows), min(highs)
    return max(lows), max(highs)


def _termwise(dim: Dim, range_of: Callable[[Atom], Range]) -> Range:
    if isinstance(dim, int):
        return _clamp(dim, dim)
    low: float = dim.constant
    high = low
    for monomial, coefficient in dim.terms:
        term = _clamp(*range_of(monomial[0]))
        for atom in monomial[1:]:
            term = times(term, range_of(atom))
        low += coefficient * term[coefficient < 0]
        high += coefficient * term[coefficient > 0]
    return _clamp(low, high)


def of_poly(poly: Dim, range_of: Callable[[Atom], Range], effort: int = 8) -> Range:
    """Term by term, then sharpened where terms of both signs are related."""
    if isinstance(poly, Poly) and poly.atom is not None:
        return range_of(poly.atom)
    low, high = _termwise(poly, range_of)
    if isinstance(poly, int) or not effort or len({coefficient > 0 for _, coefficient in poly.terms}) == 1:
        return low, high
    try:
        sharper = _without_a_floor(poly, range_of, effort) or _from_lower_ends(poly, range_of)
    except TooComplex:
        sharper = None
    return (max(low, sharper[0]), min(high, sharper[1])) if sharper else (low, high)


def atom_ranges(of_symbol: Callable[[Symbol], Range]) -> Callable[[Atom], Range]:
    """What `of_poly` takes. It remembers, so the symbols' ranges must not change."""

    @cache
    def range_of(atom: Atom) -> Range:
        if isinstance(atom, Symbol):
            return of_symbol(atom)
        return of_atom(atom, [of_poly(arg, range_of) for arg in atom.args])

    return range_of


def _without_a_floor(poly: Poly, range_of: Callable[[Atom], Range], effort: int) -> Range | None:
    """`c*(x // c)` is `x` less a remainder between 0 and c - 1."""
    for (atom, *others), coefficient in reversed(poly.terms):
        if isinstance(atom, Floor) and not others and isinstance(divisor := atom.args[1], int):
            scaled = (poly - atom.dim * coefficient) * divisor + atom.args[0] * coefficient
            low, high = of_poly(scaled, range_of, effort - 1)
            least, most = times((-coefficient, -coefficient), (0, divisor - 1))
            return ceil_divide(low + least, divisor), floor_divide(high + most, divisor)
    return None


def _from_lower_ends(poly: Poly, range_of: Callable[[Atom], Range]) -> Range | None:
    """Measured from their lower ends, the atoms of `b*s - s` leave no negative term."""
    if not 1 < len(poly.terms[0][0]) <= 4 or len(poly.terms) > 32:
        return None
    starts = {atom: range_of(atom)[0] for monomial, _ in poly.terms for atom in monomial}
    if -inf in starts.values():
        return None
    shifted = map_atoms(poly, lambda atom: atom.dim + int(starts[atom]))
    return _termwise(shifted, lambda atom: (0, range_of(atom)[1] - starts[atom]))


def nearest_in(ends: Range, value: int) -> int:
    low, high = ends
    return value if low <= value <= high else int(low if value < low else high)


def range_conditions(symbol: Symbol, ends: Range) -> list[Condition]:
    low, high = ends
    lower: list[Condition] = [AtMost(int(low), symbol.dim)] if low > -inf else []
    return [*lower, AtMost(symbol.dim, int(high))] if high < inf else lower
