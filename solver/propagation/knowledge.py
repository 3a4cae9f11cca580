"""What propagation has learned, and the simplest form of a dim in its light."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import inf

from tosashape.ir.errors import TooComplex
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.symbolic import dims
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Atom, Broadcast, Dim, Floor, Max, Min, Poly, Symbol, Terms
from tosashape.ir.symbolic.factors import cancel
from tosashape.ir.symbolic.substitution import map_atoms, symbols_in
from tosashape.solver.facts import Gap
from tosashape.solver.propagation import intervals
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.propagation.symbols import Symbols, Tier

Watched = Atom | Poly | Condition
MOST_COMPARED = 6  # members of a maximum that are compared pair by pair


class Knowledge:
    """Results are cached, and each fact forgets just those that were derived from what it changes."""

    def __init__(self, symbols: Symbols, wake: Callable[[Condition], None], give_up: Callable[[str], Gap]) -> None:
        self.symbols = symbols
        self.bindings: dict[Atom, Dim] = {}
        self.ranges: dict[Symbol, Range] = {}
        # These repeat conditions that the store keeps. They simplify dims, never those conditions themselves.
        self.slack: dict[Terms, int] = {}  # terms + slack >= 0
        self.fits: set[tuple[Dim, Dim]] = set()  # x in (1, y)
        self.fitted_numbers: dict[Dim, int] = {}  # the same, where y is a number
        self.multiples: set[tuple[Dim, ...]] = set()
        self.numbers: dict[Atom, int] = {}  # maxima and minima
        self.lender: Knowledge | None = None  # of which this is a part
        self._borrowed: set[Atom] = set()
        self._wake = wake
        self._give_up = give_up
        self._stand_ins: dict[Poly, Poly] = {}
        self._resolved: dict[Watched, Dim] = {}
        self._bounds: dict[Watched, Range] = {}
        self._readers: dict[Watched, list[Watched]] = defaultdict(list)

    def copy_from(self, other: Knowledge) -> None:
        self.bindings, self.ranges, self.slack = dict(other.bindings), dict(other.ranges), dict(other.slack)
        self.fits, self.multiples = set(other.fits), set(other.multiples)
        self.numbers = dict(other.numbers)
        self.fitted_numbers, self._stand_ins = dict(other.fitted_numbers), dict(other._stand_ins)

    def _borrow(self, atom: Atom, lender: Knowledge) -> None:
        """Once only, or what the lender learns later could close a circle with what is learned here."""
        if atom in self._borrowed:
            return
        self._borrowed.add(atom)
        if isinstance(atom, Symbol) and not lender.symbols.has(atom):  # it was made here
            return
        if lender.lender:
            lender._borrow(atom, lender.lender)
        if isinstance(atom, Symbol):
            self.ranges[atom] = lender.ranges.get(atom) or (self.symbols[atom].low, inf)
        if atom in lender.bindings:
            self.bindings[atom] = lender.resolve(atom.dim)
        elif atom in lender.numbers:
            self.numbers[atom] = lender.numbers[atom]

    def forget(self, changed: Watched) -> None:
        work = [changed]
        while work:
            node = work.pop()
            self._resolved.pop(node, None)
            self._bounds.pop(node, None)
            work += self._readers.pop(node, ())
            if isinstance(node, Condition):
                self._wake(node)

    def watch(self, reader: Watched, read: Sequence[Dim]) -> None:
        for dim in read:
            if isinstance(dim, Poly):
                self._readers[dim].append(reader)

    def least_read(self, poly: Poly) -> Atom:
        """Forgetting any one atom reaches all that holds the whole dim. This one disturbs the least besides."""
        return min((monomial[-1] for monomial, _ in poly.terms), key=lambda atom: len(self._readers.get(atom, ())))

    def _watch_atoms(self, poly: Poly) -> None:
        for monomial, _ in poly.terms:
            for atom in monomial:
                self._readers[atom].append(poly)

    def range(self, symbol: Symbol) -> Range:
        if self.lender:
            self._borrow(symbol, self.lender)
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
        """Never fails: a new symbol stands in for a dim that grows past the limits."""
        if isinstance(dim, int):
            return dim
        found = self._resolved.get(dim)
        if found is None:
            try:
                found = self._fixed(self._substitute(dim))
            except TooComplex as error:
                outdated = any(symbol in self.bindings for symbol in symbols_in([dim]))
                found = self.resolve(self._stand_in(dim, error)) if outdated else dim
            self._resolved[dim] = found
            self._watch_atoms(dim)
            if found is not dim:
                self.watch(dim, [found])
        return found

    def _substitute(self, dim: Poly) -> Dim:
        unchanged = all(self._resolve_atom(atom) is atom.dim for monomial, _ in dim.terms for atom in monomial)
        found = dim if unchanged else map_atoms(dim, self._resolve_atom)
        if isinstance(found, int):
            dims.limit_numbers([found])
            return found
        return self._undo_exact_divisions(found) if self.multiples else found

    def _stand_in(self, dim: Poly, error: TooComplex) -> Poly:
        if dim not in self._stand_ins:
            self._stand_ins[dim] = self.symbols.new("unknown", Tier.INNER, -inf, self._give_up(error.message)).dim
        return self._stand_ins[dim]

    def _fixed(self, dim: Dim) -> Dim:
        low, high = self.bounds(dim)
        return int(low) if low == high else dim

    def _resolve_atom(self, atom: Atom) -> Dim:
        found = self._resolved.get(atom)
        if found is None:
            if self.lender:
                self._borrow(atom, self.lender)
            if atom in self.bindings:
                return self._resolve_bound(atom)
            if isinstance(atom, Symbol):
                found = atom.dim
            elif atom in self.numbers:
                found = self.numbers[atom]
            else:
                found = self._rebuild(atom, [self.resolve(arg) for arg in atom.args])
                found = self._fixed(found if found is atom.dim else self.resolve(found))
                self.watch(atom, [*atom.args, found])
            self._resolved[atom] = found
        return found

    def _resolve_bound(self, symbol: Atom) -> Dim:
        """Without recursion, since each of thousands of symbols may be bound to the next. It shortens such chains."""
        work = [symbol]
        while work:
            value = self.bindings[work[-1]]
            inside = [] if isinstance(value, int) or value in self._resolved else symbols_in([value])
            if waiting := [each for each in inside if each in self.bindings and each not in self._resolved]:
                work += waiting
            elif (ready := work.pop()) not in self._resolved:
                self._resolved[ready] = self.bindings[ready] = self.resolve(value)
                self.watch(ready, [self.bindings[ready]])
        return self._resolved[symbol]

    def _rebuild(self, atom: Atom, args: list[Dim]) -> Dim:
        if isinstance(atom, Broadcast):
            above_one = [arg for arg in args if self.bounds(arg)[0] > 1]
            if above_one:
                return min(above_one, key=dims.sort_key)
        if isinstance(atom, Max | Min | Broadcast) and len(args) <= MOST_COMPARED:
            args = list(dict.fromkeys(args))
            for arg in list(args):
                pairs = [(other, arg) if isinstance(atom, Min) else (arg, other) for other in args if other != arg]
                if any(self.is_at_most(*pair) for pair in pairs):
                    args.remove(arg)
        if isinstance(atom, Floor) and isinstance(args[1], Poly):
            left, right = cancel(args[:1], args[1:], self.is_positive)
            args = [dims.product(left), dims.product(right)]
            if self.bounds(args[0])[0] >= 0 and self.is_at_most(args[0] + 1, args[1]):
                return 0
        if isinstance(atom, Floor) and tuple(args) != atom.args and self._never_wraps(*args):
            return 0
        return atom.dim if tuple(args) == atom.args else atom.rebuild(args)

    def _never_wraps(self, numerator: Dim, divisor: Dim) -> bool:
        """What is left of a 64-bit wrap around one size, once the part that could make it wrap has gone."""
        if isinstance(numerator, int) or not isinstance(divisor, int) or divisor <= MAX_DIM:
            return False
        size = dims.atom_of(numerator - numerator.constant)
        is_size = isinstance(size, Symbol) and self.range(size)[0] >= 0
        return is_size and 0 <= numerator.constant < divisor - MAX_DIM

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
