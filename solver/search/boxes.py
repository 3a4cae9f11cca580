"""Branch and prune: looks for a valid point by cutting the symbols' ranges into boxes, and ruling boxes out.

It settles small questions in less time than Z3 takes to import, and products of bounded sizes, on which Z3 gives up.
Each inequality is kept as a gap: a dim that must not be negative.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import inf, isqrt
from typing import NamedTuple

from tosashape.ir.errors import TooComplex
from tosashape.ir.symbolic.conditions import AllOf, AnyOf, AtMost, Condition, Equal, Unequal
from tosashape.ir.symbolic.dims import Atom, Dim, Floor, Poly, Symbol, content, polynomial, product
from tosashape.ir.symbolic.substitution import Flattening, Substitution, atoms_in, symbols_in
from tosashape.solver.propagation.intervals import Range, of_atom, of_poly

_WINDOW = 5000  # points near the corner that are tried where ranges have no end
_WIDE = 16  # ranges whose ends differ by this factor are cut before any is enumerated
_MOST_TERMS = 1000
_MOST_SUMS = 32


class _Ranges(dict[Atom, Range]):
    """Made from the ranges of symbols. Those of other atoms follow, and are remembered."""

    def __missing__(self, atom: Atom) -> Range:
        return self.setdefault(atom, of_atom(atom, list(map(self.of, atom.args))))

    def of(self, dim: Dim) -> Range:
        return of_poly(dim, self.__getitem__, effort=0)


class _Box(NamedTuple):
    ranges: dict[Symbol, Range]
    stated: list[Dim]  # gaps
    choices: list[AnyOf]
    gaps: list[Dim] | None = None  # those stated and those that follow; None where they are yet to be derived

    def given(self, conditions: Sequence[Condition]) -> _Box:
        stated, choices, work = list(self.stated), list(self.choices), list(conditions)
        for condition in work:
            match condition:
                case AtMost(dims=(low, high)):
                    stated.append(high - low)
                case Equal(dims=(left, right)):
                    stated += [left - right, right - left]
                case Unequal(dims=(left, right)):
                    choices.append(AnyOf([AtMost(left + 1, right), AtMost(right + 1, left)]))
                case AnyOf():
                    choices.append(condition)
                case _:
                    work += condition.parts if isinstance(condition, AllOf) else [condition.meaning()]
        return _Box(dict(self.ranges), stated, choices)


class Boxes:
    """A search that can be taken up again where it stopped."""

    def __init__(self, conditions: Sequence[Condition]) -> None:
        self._conditions = conditions
        self._split = cache(_split)
        self._effort = 0
        dims = [dim for condition in conditions for dim in condition.dims]
        inner = [arg for atom in atoms_in(dims) for arg in atom.args]
        monomials = [monomial for dim in dims + inner if isinstance(dim, Poly) for monomial, _ in dim.terms]
        self.has_products = any(len(monomial) > 1 for monomial in monomials)
        self.is_complete = len(monomials) <= _MOST_TERMS  # whether no point has been passed over
        # As a choice of one, the conditions are taken apart within the search, which catches what is too complex.
        whole = _Box(dict.fromkeys(symbols_in(dims), (-inf, inf)), [], [AnyOf([AllOf(conditions)])])
        self._stack = [whole] if self.is_complete else []

    @property
    def is_empty(self) -> bool:
        return self.is_complete and not self._stack

    def search(self, effort: int, in_part: bool = False) -> dict[Symbol, int] | None:
        """A point, if this much work finds one. Unless `in_part`, it stops where it could not try every value."""
        self._effort = effort
        try:
            while self._stack and self._effort > 0 and (self.is_complete or in_part):
                if box := self._narrowed(self._stack.pop()):
                    corner = {symbol: int(min(max(low, 0), high)) for symbol, (low, high) in box.ranges.items()}
                    at = Substitution(corner.items())
                    if all(condition.holds(at) for condition in reversed(self._conditions)):
                        return corner
                    self._stack += reversed(self._options(box, at) if box.choices else self._halves(box))
        except TooComplex:
            self.is_complete = False
        return None

    def _narrowed(self, box: _Box) -> _Box | None:
        ranges, stated, choices, gaps = box
        if gaps is None:
            fixed = Flattening({symbol: int(low) for symbol, (low, high) in ranges.items() if low == high})
            if (unsettled := self._narrow(ranges, [_reduced(fixed(gap)) for gap in stated])) is None:
                return None
            stated, gaps = unsettled, self._consequences(unsettled, _Ranges(ranges.items()))
        self._effort -= 1 + len(choices)
        gaps = self._narrow(ranges, gaps)
        return None if gaps is None else _Box(ranges, stated, choices, gaps)

    def _narrow(self, ranges: dict[Symbol, Range], gaps: list[Dim]) -> list[Dim] | None:
        """Shrinks the ranges to what each gap allows. The gaps that may still fail, or None if one must."""
        known, unsettled = _Ranges(ranges.items()), []
        for gap in gaps:
            least, most = known.of(gap)
            self._effort -= 1
            if most < 0:
                return None
            if least >= 0:
                continue
            unsettled.append(gap)
            for symbol in _factors(gap):
                if isinstance(symbol, Symbol) and ranges[symbol][0] < ranges[symbol][1]:
                    self._effort -= 1
                    rest, factor = map(known.of, self._split(gap, symbol))
                    low, high = ranges[symbol] = known[symbol] = _solved(rest, factor, ranges[symbol])
                    if low > high:
                        return None
        return unsettled

    def _consequences(self, stated: list[Dim], known: _Ranges) -> list[Dim]:
        """Ranges alone cannot see that `H*W >= 10` and `N*H*W <= 9` clash. A sum in which the products cancel can."""
        smooth = [self._without_floors(gap, known) for gap in stated]
        compound = [gap for gap in smooth if isinstance(gap, Poly) and len(_factors(gap)) > 1]
        compound.sort(key=lambda gap: -len(gap.terms[0][0]))
        pairs = [(rising, other) for rising in compound if rising.terms[0][1] > 0 for other in compound]
        sums = [_cancelled(rising, other, known) for rising, other in pairs[:_MOST_SUMS]]
        self._effort -= 10 * len(sums) + len(stated)
        return list(dict.fromkeys([*sums, *stated, *smooth]))

    def _without_floors(self, gap: Dim, known: _Ranges) -> Dim:
        """A weaker gap, with the fraction on the safe side in place of each `x // c`."""
        for atom in _factors(gap):
            if isinstance(atom, Floor) and isinstance(divisor := atom.args[1], int):
                rest, factor = self._split(gap, atom)
                low, high = known.of(factor)
                if low >= 0 or high <= 0:
                    gap = rest * divisor + factor * (atom.args[0] - (0 if low >= 0 else divisor - 1))
        return _reduced(gap)

    def _options(self, box: _Box, corner: Substitution) -> list[_Box]:
        choice = min(box.choices, key=lambda each: each.holds(corner))
        rest = box._replace(choices=[each for each in box.choices if each is not choice])
        return [rest.given([option]) for option in choice.parts]

    def _halves(self, box: _Box) -> list[_Box]:
        free = [symbol for symbol in symbols_in(box.gaps or ()) if box.ranges[symbol][0] < box.ranges[symbol][1]]
        if not free:  # the gap that fails at the corner fails throughout
            return []
        if lowered := _lowered(box, free):
            return [box._replace(ranges=box.ranges | lowered, gaps=None)]
        symbol = min(free, key=lambda each: _turn(*box.ranges[each]))
        low, high = box.ranges[symbol]
        if high - low == inf:
            self.is_complete = False
            start, side = min(max(low, 0), high), round(_WINDOW ** (1 / len(box.ranges)))
            parts = [(max(low, start - side), min(high, start + side))]
        else:
            middle = isqrt(int((low + 1) * (high + 1))) - 1 if 0 <= 2 * low < high else (low + high) // 2
            parts = [(low, middle), (middle + 1, high)]
        # With one symbol fixed, a product of the others may have to be a multiple that it cannot be.
        gaps = [None if low == high and len(free) > 2 else box.gaps for low, high in parts]
        return [box._replace(ranges=box.ranges | {symbol: part}, gaps=each) for part, each in zip(parts, gaps)]


def _lowered(box: _Box, free: list[Symbol]) -> dict[Symbol, Range]:
    """Symbols that only use up room, as the batch does in a question about the image, each at its low end."""
    known, unsettled = _Ranges(box.ranges.items()), set(box.gaps or ())
    terms = [term for gap in box.stated if isinstance(gap, Poly) and gap in unsettled for term in gap.terms]
    needed = set(atoms_in(arg for monomial, _ in terms for atom in monomial for arg in atom.args))
    for monomial, coefficient in terms:
        if coefficient > 0 or any(known[atom][0] < 0 for atom in monomial):
            needed.update(monomial)
    lows = {symbol: box.ranges[symbol][0] for symbol in free if symbol not in needed}
    return {symbol: (low, low) for symbol, low in lows.items() if low > -inf}


def _turn(low: float, high: float) -> tuple[int, float]:
    """First ranges that span magnitudes, then the one with the fewest values, and last those with no end."""
    if high - low == inf:
        return 2, 0
    ratio = (high + 1) // (max(low, 0) + 1)
    return (0, -ratio) if ratio >= _WIDE else (1, high - low)


def _factors(gap: Dim) -> dict[Atom, None]:
    return {atom: None for monomial, _ in gap.terms for atom in monomial} if isinstance(gap, Poly) else {}


def _reduced(gap: Dim) -> Dim:
    return gap // content(gap) if isinstance(gap, Poly) else gap


def _split(gap: Dim, atom: Atom) -> tuple[Dim, Dim]:
    """The gap as `rest + factor*atom`."""
    if isinstance(gap, int):
        return gap, 0
    rest = polynomial([term for term in gap.terms if atom not in term[0]], gap.constant)
    return rest, (gap - rest) // atom.dim


def _solved(rest: Range, factor: Range, x: Range) -> Range:
    """The part of x's range in which `rest + factor*x` can reach 0."""
    (low, high), most, slope = x, rest[1], factor[1]
    if inf in (most, slope) or slope == 0 or (low < 0 and factor[0] < slope):
        return x
    return (low, min(high, most // -slope)) if slope < 0 else (max(low, -(most // slope)), high)


def _cancelled(rising: Poly, other: Poly, known: _Ranges) -> Dim:
    """A sum of multiples of two gaps, in which the first one's leading term cancels. 0 if there is none."""
    first, rise = rising.terms[0]
    second, fall = min(other.terms, key=lambda term: len(set(first).symmetric_difference(term[0])))
    if fall > 0 or set(first).isdisjoint(second) or any(known[atom][0] < 0 for atom in first + second):
        return 0
    mine, theirs = Counter(atom.dim for atom in first), Counter(atom.dim for atom in second)
    up, down = product((theirs - mine).elements()), product((mine - theirs).elements())
    return _reduced(rising * up * -fall + other * down * rise)
