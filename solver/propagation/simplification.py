"""The simplest form of a condition, in the light of what propagation has learned."""

from __future__ import annotations

from math import gcd

from tosashape.ir.symbolic import dims
from tosashape.ir.symbolic.conditions import (
    AllOf,
    AnyOf,
    AtMost,
    Broadcastable,
    Claim,
    Condition,
    Equal,
    Multiple,
    OneOf,
    SameProduct,
    Unequal,
    all_of,
    any_of,
)
from tosashape.ir.symbolic.dims import Broadcast, Dim, Poly, Subtotal
from tosashape.ir.symbolic.factors import cancel, factorize
from tosashape.ir.symbolic.substitution import map_atoms
from tosashape.solver.propagation.knowledge import MOST_COMPARED, Knowledge


def _may_cancel(gap: Poly) -> bool:
    """Whether writing its shared sums out could bring two terms together."""
    shared = [monomial for monomial, _ in gap.terms if isinstance(monomial[-1], Subtotal)]
    if not shared:
        return False
    parts = dims.monomials_by_term(gap)
    return len(shared[0]) > 1 or len(frozenset().union(*parts)) < sum(map(len, parts))


class Simplifier(Knowledge):
    def difference(self, left: Dim, right: Dim) -> Dim:
        """Resolved, with shared sums written out where they can cancel."""
        gap = self.resolve(left - right)
        if isinstance(gap, Poly) and len({coefficient > 0 for _, coefficient in gap.terms}) == 2:
            while _may_cancel(gap):
                gap = map_atoms(gap, lambda atom: atom.args[0] if isinstance(atom, Subtotal) else atom.dim)
                if isinstance(gap, int):
                    break
        return gap

    def simplify(self, condition: Condition) -> Claim:
        """True or False if that is known. Otherwise a normal form: equations and inequalities have 0 on one side."""
        match condition:
            case AtMost(dims=(low, high)):
                if isinstance(low, int) and low <= self.bounds(self.resolve(high))[0]:
                    return True
                return self._non_negative(self.difference(high, low))
            case Equal(dims=(left, right)):
                return self._zero(self.difference(left, right))
            case Unequal(dims=(left, right)):
                return self._nonzero(self.difference(left, right))
            case Multiple(dims=(dim, divisor)):
                return self._multiple(self.resolve(dim), self.resolve(divisor))
            case OneOf(dims=(dim, *options)):
                return self._one_of(self.resolve(dim), [self.resolve(option) for option in options])
            case Broadcastable():
                return self._broadcastable([self.resolve(dim) for dim in condition.dims])
            case SameProduct():
                factors = [[self.resolve(dim) for dim in side] for side in (condition.left, condition.right)]
                left_factors, right_factors = cancel(factors[0], factors[1], self.is_positive)
                plain = self._zero(self.difference(dims.product(left_factors), dims.product(right_factors)))
                return plain if isinstance(plain, bool) else SameProduct(left_factors, right_factors)
        assert isinstance(condition, AllOf | AnyOf)
        return (all_of if isinstance(condition, AllOf) else any_of)(map(self.simplify, condition.parts))

    def _non_negative(self, gap: Dim) -> Claim:
        low, high = self.bounds(gap)
        if low >= 0 or high < 0 or isinstance(gap, int):
            return low >= 0
        if high == 0:
            return self._zero(gap)
        if fraction := dims.as_fraction(gap):
            return self._non_negative(self.resolve(fraction[0]))
        if (scale := dims.content(gap)) > 1:
            return self._non_negative(gap // scale)
        if gap.constant in (0, -1) and len(gap.terms[0][0]) > 1:
            return self._sign_of_product(gap - gap.constant, -gap.constant)
        return AtMost(0, gap)

    def _sign_of_product(self, whole: Dim, least: int) -> Claim:
        """`b*(s - 1) >= 1` just when both factors are at least 1, given that b is not negative."""
        _, *shared, rest = factorize(whole)
        signed = [factor for factor in shared if self.bounds(factor)[0] >= 1 - least]
        if not signed:
            return AtMost(0, whole - least)
        rest *= dims.product([factor for factor in shared if factor not in signed])
        return all_of([self._non_negative(factor - least) for factor in (*signed, rest)])

    def _zero(self, gap: Dim) -> Claim:
        low, high = self.bounds(gap)
        if isinstance(gap, int) or low > 0 or high < 0 or low == high:
            return low == high == 0
        if gap.constant % dims.content(gap):
            return False
        _, *factors = factorize(gap)
        reduced = dims.product([factor for factor in factors if not self.is_positive(factor)])
        if reduced is not gap:
            return self._zero(reduced)
        return Equal(gap if gap.terms[0][1] > 0 else -gap, 0)

    def _nonzero(self, gap: Dim) -> Claim:
        zero = self._zero(gap)
        if isinstance(zero, bool):
            return not zero
        low, high = self.bounds(gap)
        return self._non_negative(gap - 1 if low == 0 else -gap - 1) if 0 in (low, high) else zero.negated()

    def _multiple(self, dim: Dim, divisor: Dim) -> Claim:
        if isinstance(divisor, Poly):
            dim, divisor = map(dims.product, cancel([dim], [divisor], self.is_positive))
        if isinstance(divisor, Poly):
            # A positive number has no divisor above itself.
            too_large = isinstance(dim, int) and 0 < dim < self.bounds(divisor)[0]
            return dim == 0 or (not too_large and Multiple(dim, divisor))
        if isinstance(dim, int) or divisor == 0:
            return self._zero(dims.mod(dim, divisor))
        divisor = abs(divisor)
        dim = dims.polynomial([term for term in dim.terms if term[1] % divisor], dim.constant % divisor)
        if isinstance(dim, int):
            return dim == 0
        common = gcd(dims.content(dim), divisor)
        return dim.constant % common == 0 and Multiple(dim // common, divisor // common)

    def _one_of(self, dim: Dim, options: list[Dim]) -> Claim:
        verdicts = {option: self._zero(self.difference(dim, option)) for option in options}
        if any(verdict is True for verdict in verdicts.values()):
            return True
        possible = [option for option, verdict in verdicts.items() if verdict is not False]
        if len(possible) <= 1:
            return verdicts[possible[0]] if possible else False
        whole = dims.atom_of(possible[-1])
        if possible[0] == 1 and len(possible) == 2 and isinstance(whole, Broadcast) and dim in whole.args:
            return self._broadcastable(list(whole.args))
        return OneOf(dim, *possible)

    def _broadcastable(self, members: list[Dim]) -> Claim:
        members = sorted({member for member in members if member != 1}, key=dims.sort_key)
        numbers = set(map(self.fitted_numbers.get, members))
        if len(numbers) == 1 and None not in numbers:
            return True
        if len(members) <= MOST_COMPARED:
            for member in list(members):
                if any((member, other) in self.fits for other in members if other != member):
                    members.remove(member)
        largest = next((member for member in members if self.bounds(member)[0] > 1), None)
        if largest is None and len(members) == 2 and not any(isinstance(dims.atom_of(m), Broadcast) for m in members):
            largest = next((big for small, big in (members, members[::-1]) if self.is_at_most(small, big)), None)
        if largest is not None:
            parts = dims.broadcast_members(member for member in members if member != largest)
            return all_of([self._one_of(part, [1, largest]) for part in parts])
        return len(members) <= 1 or Broadcastable(*members)
