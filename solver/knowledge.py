"""What propagation has learned, and the simplest form of a dim or a condition in its light."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import gcd, inf

from tosashape.ir import dims
from tosashape.ir.conditions import (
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
from tosashape.ir.dims import Atom, Broadcast, Dim, Floor, Max, Min, Poly, Subtotal, Symbol, Terms
from tosashape.solver import intervals
from tosashape.solver.intervals import Range
from tosashape.solver.symbols import Symbols

Node = Atom | Poly | Condition
_MOST_COMPARED = 6  # members of a maximum that are compared pair by pair


class Knowledge:
    """Results are cached, and each fact forgets just those that were derived from what it changes."""

    def __init__(self, symbols: Symbols, wake: Callable[[Condition], None]) -> None:
        self.symbols = symbols
        self.bindings: dict[Atom, Dim] = {}
        self.ranges: dict[Symbol, Range] = {}
        # These three repeat conditions that the store keeps. They simplify dims, never those conditions themselves.
        self.slack: dict[Terms, int] = {}  # terms + slack >= 0
        self.fits: set[tuple[Dim, Dim]] = set()  # x in (1, y)
        self.multiples: set[tuple[Dim, ...]] = set()
        self._wake = wake
        self._resolved: dict[Node, Dim] = {}
        self._bounds: dict[Node, Range] = {}
        self._readers: dict[Node, list[Node]] = defaultdict(list)

    def copy_from(self, other: Knowledge) -> None:
        self.bindings, self.ranges, self.slack = dict(other.bindings), dict(other.ranges), dict(other.slack)
        self.fits, self.multiples = set(other.fits), set(other.multiples)

    def forget(self, changed: Node) -> None:
        work = [changed]
        while work:
            node = work.pop()
            self._resolved.pop(node, None)
            self._bounds.pop(node, None)
            work += self._readers.pop(node, ())
            if isinstance(node, Condition):
                self._wake(node)

    def watch(self, reader: Node, read: Sequence[Dim]) -> None:
        for dim in read:
            if isinstance(dim, Poly):
                self._readers[dim].append(reader)

    def _watch_atoms(self, poly: Poly) -> None:
        for monomial, _ in poly.terms:
            for atom in monomial:
                self._readers[atom].append(poly)

    def range(self, symbol: Symbol) -> Range:
        return self.ranges.get(symbol) or (self.symbols[symbol].low, inf)

    def bounds(self, dim: Dim) -> Range:
        """For a resolved dim."""
        if isinstance(dim, int):
            return dim, dim
        found = self._bounds.get(dim)
        if found is None:
            found = self._bounds[dim] = intervals.of_poly(dim, self._atom_bounds)
            self._watch_atoms(dim)
        return found

    def _atom_bounds(self, atom: Atom) -> Range:
        if isinstance(atom, Symbol):
            return self.range(atom)
        found = self._bounds.get(atom)
        if found is None:
            found = self._bounds[atom] = intervals.of_atom(atom, [self.bounds(arg) for arg in atom.args])
            self.watch(atom, atom.args)
        return found

    def is_at_most(self, low: Dim, high: Dim) -> bool:
        if (low, high) in self.fits or self.bounds(low)[1] <= self.bounds(high)[0]:
            return True
        above, below = dims.atom_of(high), dims.atom_of(low)
        if isinstance(above, Max | Broadcast):
            members = below.args if isinstance(below, Max | Broadcast) else [low]
            if all(member in above.args for member in members):
                return True
        if isinstance(below, Min) and high in below.args:
            return True
        gap = high - low
        return self.bounds(gap)[0] >= 0 or (isinstance(gap, Poly) and self.slack.get(gap.terms, inf) <= gap.constant)

    def resolve(self, dim: Dim) -> Dim:
        if isinstance(dim, int):
            return dim
        found = self._resolved.get(dim)
        if found is None:
            unchanged = all(self._resolve_atom(atom) is atom.dim for monomial, _ in dim.terms for atom in monomial)
            found = dim if unchanged else dims.map_atoms(dim, self._resolve_atom)
            if self.multiples and isinstance(found, Poly):
                found = self._undo_exact_divisions(found)
            found = self._resolved[dim] = self._fixed(found)
            self._watch_atoms(dim)
            if found is not dim:
                self.watch(dim, [found])
        return found

    def _fixed(self, dim: Dim) -> Dim:
        low, high = self.bounds(dim)
        return int(low) if low == high else dim

    def _resolve_atom(self, atom: Atom) -> Dim:
        found = self._resolved.get(atom)
        if found is None:
            if atom in self.bindings:
                found = self.resolve(self.bindings[atom])
                self.watch(atom, [self.bindings[atom]])
            elif isinstance(atom, Symbol):
                found = atom.dim
            else:
                found = self._rebuild(atom, [self.resolve(arg) for arg in atom.args])
                found = self._fixed(found if found is atom.dim else self.resolve(found))
                self.watch(atom, [*atom.args, found])
            self._resolved[atom] = found
        return found

    def _rebuild(self, atom: Atom, args: list[Dim]) -> Dim:
        if isinstance(atom, Broadcast):
            above_one = [arg for arg in args if self.bounds(arg)[0] > 1]
            if above_one:
                return min(above_one, key=dims.sort_key)
        if isinstance(atom, Max | Min | Broadcast) and len(args) <= _MOST_COMPARED:
            args = list(dict.fromkeys(args))
            for arg in list(args):
                pairs = [(other, arg) if isinstance(atom, Min) else (arg, other) for other in args if other != arg]
                if any(self.is_at_most(*pair) for pair in pairs):
                    args.remove(arg)
        if isinstance(atom, Floor) and isinstance(args[1], Poly):
            left, right = dims.cancel(args[:1], args[1:], self.is_positive)
            args = [dims.product(left), dims.product(right)]
            if self.bounds(args[0])[0] >= 0 and self.is_at_most(args[0] + 1, args[1]):
                return 0
        return atom.dim if tuple(args) == atom.args else atom.rebuild(args)

    def _undo_exact_divisions(self, poly: Poly) -> Dim:
        """`c*(x // c)` is `x` where c is known to divide it."""
        for monomial, coefficient in poly.terms:
            for atom in monomial:
                if isinstance(atom, Floor) and atom.args in self.multiples:
                    term = dims.polynomial([(monomial, coefficient)])
                    whole = atom.dim * atom.args[1]
                    if isinstance(whole, Poly) and (rest := dims.divide_exactly(term, whole)) is not None:
                        return self.resolve(poly - term + rest * atom.args[0])
        return poly

    def is_positive(self, dim: Dim) -> bool:
        return self.bounds(dim)[0] >= 1

    def difference(self, left: Dim, right: Dim) -> Dim:
        """Resolved, with shared sums written out so that they can cancel."""
        gap = self.resolve(left - right)
        if isinstance(gap, Poly) and len({coefficient > 0 for _, coefficient in gap.terms}) == 2:
            while any(isinstance(monomial[-1], Subtotal) for monomial, _ in gap.terms):
                gap = dims.map_atoms(gap, lambda atom: atom.args[0] if isinstance(atom, Subtotal) else atom.dim)
                if isinstance(gap, int):
                    break
        return gap

    def simplify(self, condition: Condition) -> Claim:
        """True or False if that is known. Otherwise a normal form: equations and inequalities have 0 on one side."""
        match condition:
            case AtMost(dims=(low, high)):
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
                left_factors, right_factors = dims.cancel(factors[0], factors[1], self.is_positive)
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
        return AtMost(0, gap)

    def _zero(self, gap: Dim) -> Claim:
        low, high = self.bounds(gap)
        if isinstance(gap, int) or low > 0 or high < 0 or low == high:
            return low == high == 0
        if gap.constant % dims.content(gap):
            return False
        _, *factors = dims.factorize(gap)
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
            dim, divisor = map(dims.product, dims.cancel([dim], [divisor], self.is_positive))
        if isinstance(divisor, int) and divisor > 0 and isinstance(dim, Poly):
            dim = dims.polynomial([term for term in dim.terms if term[1] % divisor], dim.constant % divisor)
        remainder = self._zero(self.resolve(dims.mod(dim, divisor))) if isinstance(dim, int) else None
        if isinstance(remainder, bool):
            return remainder
        if isinstance(divisor, int) and divisor > 0 and isinstance(dim, Poly):
            common = gcd(dims.content(dim), divisor)
            if dim.constant % common:
                return False
            return Multiple(dim // common, divisor // common)
        return Multiple(dim, divisor)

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
        if len(members) <= _MOST_COMPARED:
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
