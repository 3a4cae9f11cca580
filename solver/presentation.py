"""Dims and conditions as users see them: over the inputs' own symbols."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import MutableMapping
from math import gcd, inf, lcm

from tosashape.ir.errors import TooComplex
from tosashape.ir.symbolic import dims
from tosashape.ir.symbolic.conditions import AtMost, Condition, Equal, Junction, Multiple, Unequal
from tosashape.ir.symbolic.dims import Atom, Dim, Floor, Poly, Symbol
from tosashape.ir.symbolic.substitution import Flattening, map_atoms
from tosashape.solver.propagation.intervals import Range, range_conditions
from tosashape.solver.propagation.store import Store


class Presentation(Flattening):
    """Calling it on a resolved dim gives the public one. The k of H = 32*k + 1 goes back in as (H - 1)/32."""

    __slots__ = ("_plain", "members", "quotients", "store")

    def __init__(self, store: Store, members: dict[Atom, Dim], outer: Presentation | None = None) -> None:
        """`outer` is that of the store of which this is a part. It knows the symbols that this has not met."""
        self.store = store
        self.members = members
        # The members follow from the conditions, so they must not simplify those.
        self._plain = Presentation(store, {}, outer) if members else None
        # For each remaining symbol k, the public symbol that stands for it, which is scale*k + offset.
        self.quotients: MutableMapping[Atom, tuple[Symbol, int, int]] = {}
        if outer is not None:
            self.quotients = ChainMap({}, outer.quotients)
        symbols = store.symbols
        for symbol in sorted((s for s, info in symbols.items() if not info.root), key=symbols.seniority):
            dim = store.resolve(symbol.dim)
            if isinstance(dim, Poly) and len(dim.terms) == 1:
                (remaining, *others), scale = dim.terms[0]
                if isinstance(remaining, Symbol) and not others:
                    root = symbols[remaining].root or remaining
                    if dim is store.resolve(root.dim):
                        self.quotients.setdefault(remaining, (symbol, scale, dim.constant))

    def __missing__(self, atom: Atom) -> Dim:
        if atom in self.members:
            return self.setdefault(atom, self(self.members[atom]))
        if atom in self.quotients:
            symbol, _, offset = self.quotients[atom]
            return self.setdefault(atom, symbol.dim - offset)
        return super().__missing__(atom)

    def fraction(self, dim: Dim) -> tuple[Dim, int]:
        """The public dim as an exact division."""
        if isinstance(dim, int):
            return dim, 1
        try:
            return self._over_one_denominator(dim)
        except TooComplex:
            # Each k can also stay a factor of its own, which never adds a term.
            return map_atoms(dim, self._divided), 1

    def _divided(self, atom: Atom) -> Dim:
        return self[atom] if self._scale(atom) == 1 else Floor.of(self[atom], self._scale(atom)).dim

    def _over_one_denominator(self, dim: Poly) -> tuple[Dim, int]:
        if all(self._scale(atom) == 1 for monomial, _ in dim.terms for atom in monomial):
            return map_atoms(dim, self.__getitem__), 1
        scales = [dims.product([self._scale(atom) for atom in monomial]) for monomial, _ in dim.terms]
        common = lcm(*[scale for scale in scales if isinstance(scale, int)])
        terms = [dims.product([self[atom] for atom in m]) * c * (common // s) for (m, c), s in zip(dim.terms, scales)]
        return dims.total([*terms, dim.constant * common]), common

    def _scale(self, atom: Atom) -> int:
        return self.quotients[atom][1] if atom in self.quotients else 1

    def __call__(self, dim: Dim) -> Dim:
        if (atom := dims.atom_of(dim)) and self._scale(atom) == 1:
            return self[atom]
        return dims.floordiv(*self.fraction(dim))

    def condition(self, condition: Condition) -> Condition:
        if self._plain is not None:
            return self._plain.condition(condition)
        if isinstance(condition, Junction):
            return type(condition)(map(self.condition, condition.parts))
        if isinstance(condition, Multiple):
            numerator, denominator = self.fraction(condition.dims[0])
            divisor = self(condition.dims[1]) * denominator
            common = gcd(dims.numeric_factor(numerator), dims.numeric_factor(divisor)) or 1
            return Multiple(numerator // common, divisor // common)
        if isinstance(condition, Equal | Unequal | AtMost):
            return _balanced(type(condition), self.fraction(condition.dims[1] - condition.dims[0])[0])
        return condition.map(self)

    def least(self, symbol: Symbol) -> float:
        """The lower end of a public symbol's range."""
        dim = self.store.resolve(symbol.dim)
        assert isinstance(dim, Poly)
        (remaining,), scale = dim.terms[0]
        assert isinstance(remaining, Symbol)
        return self.store.range(remaining)[0] * scale + dim.constant

    def range_conditions(self, implied: dict[Symbol, Range]) -> list[Condition]:
        """Each symbol's residue and range, less the lower end that goes without saying."""
        found: list[Condition] = []
        for remaining, (symbol, scale, offset) in self.quotients.items():
            assert isinstance(remaining, Symbol)
            low, high = (end * scale + offset for end in self.store.range(remaining))
            if scale > 1:
                found.append(Multiple(symbol.dim - offset, scale))
            needed = low - scale >= implied[symbol][0]
            found += range_conditions(symbol, (low if needed else -inf, high))
        return found


def _balanced(kind: type[Condition], gap: Dim) -> Condition:
    """`0 <relation> gap`, with no negative term on either side."""
    if isinstance(gap, int):
        return kind(0, gap)
    gap //= dims.content(gap) if kind is AtMost else dims.numeric_factor(gap)
    assert isinstance(gap, Poly)
    if found := dims.as_remainder(gap):
        numerator, denominator, sign, rest = found
        sides = dims.mod(numerator, denominator), -sign * rest
        return kind(*sides[::-1]) if kind is AtMost and sign > 0 else kind(*sides)
    right = dims.polynomial([term for term in gap.terms if term[1] > 0])
    left = right - (gap - gap.constant)
    if isinstance(right, int) or (isinstance(left, Poly) and gap.constant > 0):
        right += gap.constant
    else:
        left -= gap.constant
    return kind(right, left) if kind is not AtMost and isinstance(left, int) else kind(left, right)
