"""Propagation: each condition eliminates a symbol, narrows one, splits into simpler ones, or stays open for Z3."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from math import inf

from tosashape.ir.errors import TooComplex
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.symbolic import dims
from tosashape.ir.symbolic.conditions import (
    AllOf,
    AnyOf,
    AtMost,
    Broadcastable,
    Condition,
    Equal,
    Multiple,
    OneOf,
    SameProduct,
    all_of,
    any_of,
    as_condition,
)
from tosashape.ir.symbolic.dims import Atom, Broadcast, Dim, Floor, Max, Min, Poly, Symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.facts import Contradiction, Fact, Gap
from tosashape.solver.problem import Stage
from tosashape.solver.propagation.intervals import Range, range_conditions
from tosashape.solver.propagation.mentions import Mentions
from tosashape.solver.propagation.products import equal_factors
from tosashape.solver.propagation.simplification import Simplifier
from tosashape.solver.propagation.store import Store
from tosashape.solver.propagation.symbols import Symbols, Tier

_MOST_SKIPPED = 256


class Propagator(Store):
    def __init__(self, symbols: Symbols, stage: Stage = Stage.Z3) -> None:
        super().__init__(symbols)
        self.stage = stage
        self.known = Simplifier(symbols, self._wake, self._give_up)
        self._queue: deque[tuple[Condition, Fact]] = deque()
        self._fact: Fact  # the one whose consequences are being drawn
        self._mentions = Mentions()
        self._lessons = 0
        self._finished = True

    def resolve(self, dim: Dim) -> Dim:
        return self.known.resolve(dim)

    def range(self, symbol: Symbol) -> Range:
        return self.known.range(symbol)

    def implies(self, condition: Condition) -> bool:
        simplest = self.known.simplify(condition)
        return simplest is True or simplest in self.open

    def fork(self) -> Propagator:
        copy = Propagator(Symbols(self.symbols), self.stage)
        copy.known.copy_from(self.known)
        copy.gaps, copy._finished = list(self.gaps), self._finished
        if self.known.bindings:
            copy._fact = self._fact  # to blame, should a dim outgrow the limits as it is resolved
        for condition, fact in self.open.items():
            copy._keep(condition, fact)
        return copy

    def part(self, dims: Sequence[Dim], most: int) -> Propagator:
        if len(self.symbols) <= most and len(self.open) <= most and not self.known.lender:
            return self.fork()
        return _Part(self, self._mentions.connected(map(self.resolve, dims), self.open, most))

    def add(self, condition: Condition, fact: Fact) -> None:
        self._finished = False
        self._queue.append((condition, fact))
        while self._queue:
            condition, self._fact = self._queue.popleft()
            try:
                self._absorb(condition)
            except TooComplex as error:
                self._give_up(error.message)

    def _give_up(self, reason: str) -> Gap:
        """Knowing less is sound, so long as the answer says so."""
        gap = Gap(self._fact.site, reason)
        if gap not in self.gaps[-1:]:
            self.gaps.append(gap)
        return gap

    def finish(self) -> None:
        """A relation between dims wakes only some of the conditions that it bears on, so go over them all."""
        if self._finished:
            return
        lessons = -1
        while lessons != self._lessons:
            lessons = self._lessons
            self._merge_broadcasts()
            for condition in list(self.open):
                if condition in self.open:
                    self.add(condition, self.open.pop(condition))
        self._merge_broadcasts()
        self._finished = True

    def _merge_broadcasts(self) -> None:
        broadcasts: list[Condition] = [each for each in self.open if isinstance(each, Broadcastable)]
        if not broadcasts:
            return
        from tosashape.solver.propagation.broadcasts import maximal_sets

        facts = {each: self.open.pop(each) for each in broadcasts}
        for condition, flat in maximal_sets(facts):
            self._keep(flat, facts[condition])

    def _wake(self, condition: Condition) -> None:
        if condition in self.open:
            self._queue.append((condition, self.open.pop(condition)))

    def _derive(self, *conditions: Condition) -> None:
        self._queue.extendleft((condition, self._fact) for condition in reversed(conditions))

    def _keep(self, condition: Condition, fact: Fact | None = None) -> None:
        if condition not in self.open:
            self.open[condition] = fact or self._fact
            self._mentions.unsorted.append(condition)
            for dim in condition.dims:
                self.resolve(dim)  # links the dim to its symbols
            self.known.watch(condition, condition.dims)

    def _learned(self, about: Atom) -> None:
        self._lessons += 1
        self.known.forget(about)

    def _absorb(self, stated: Condition) -> None:
        match condition := self.known.simplify(stated):
            case True:
                pass
            case False:
                self._queue.clear()
                raise Contradiction(self._fact)
            case AllOf():
                self._derive(*condition.parts)
            case Condition() if self.stage == Stage.FORWARD:
                self._keep(condition)
            case AnyOf():
                self._alternatives(condition)
            case AtMost(dims=(_, Poly() as gap)):
                self._inequality(gap)
            case Equal(dims=(Poly() as gap, _)):
                self._equation(gap)
            case Multiple(dims=(dim, divisor)) if self.stage >= Stage.RESIDUES:
                self._multiple(dim, divisor)
            case SameProduct():
                if not self._pair_factors(condition.left, condition.right):
                    self._derive(condition.meaning())
            case OneOf(dims=(dim, 1, whole)) if self.known.is_positive(whole):
                self._fits(dim, whole)
                self._keep(condition)
            case Condition():
                self._keep(condition)

    def _alternatives(self, condition: AnyOf) -> None:
        """What every alternative needs holds anyway."""
        options = [part.parts if isinstance(part, AllOf) else (part,) for part in condition.parts]
        shared = [part for part in options[0] if all(part in option for option in options)]
        if shared:
            rest = any_of([all_of([part for part in option if part not in shared]) for option in options])
            self._derive(*shared, as_condition(rest))
        else:
            self._keep(condition)

    def _fits(self, dim: Dim, whole: Dim) -> None:
        if (dim, whole) not in self.known.fits:
            self.known.fits.add((dim, whole))
            if isinstance(whole, int):
                self.known.fitted_numbers[dim] = whole
            if isinstance(gap := whole - dim, Poly):
                self._note_slack(gap)
                self._learned(self.known.least_read(gap))

    def _note_slack(self, gap: Poly) -> None:
        slack = self.known.slack
        if gap.constant < slack.get(gap.terms, inf):
            slack[gap.terms] = gap.constant
            self._learned(self.known.least_read(gap))
            if isinstance(opposite := -gap, Poly) and slack.get(opposite.terms, inf) <= opposite.constant:
                self._derive(Equal(gap, 0))

    def _inequality(self, gap: Poly) -> None:
        """`gap >= 0`."""
        (atom, *others), sign = gap.terms[0]
        if len(gap.terms) == 1 and not others:
            if isinstance(atom, Symbol):
                return self._narrow(atom, *((-gap.constant, inf) if sign > 0 else (-inf, gap.constant)))
            if isinstance(atom, Min if sign > 0 else Max | Broadcast):
                return self._derive(*[AtMost(0, member * sign + gap.constant) for member in atom.args])
        if self.known.slack.get(gap.terms, inf) >= gap.constant:
            self._note_slack(gap)
            self._keep(AtMost(0, gap))
            self._skip_wrapping_sizes(gap)
        return None

    def _skip_wrapping_sizes(self, gap: Poly) -> None:
        """`H - 2`, read as unsigned, wraps only at the least few sizes. With those ruled out, the wrap folds away."""
        if any(abs(coefficient) > MAX_DIM for _, coefficient in gap.terms):
            symbol, *others = symbols_in([gap])
            if not others and (low := self.range(symbol)[0]) > -inf:
                sizes = range(int(low), int(low) + _MOST_SKIPPED)
                first = next((size for size in sizes if AtMost(0, gap).holds(Substitution({symbol: size}))), low)
                if first > low:
                    self._derive(AtMost(int(first), symbol.dim))

    def _narrow(self, symbol: Symbol, low: float, high: float) -> None:
        old_low, old_high = self.range(symbol)
        low, high = self.known.ranges[symbol] = max(low, old_low), min(high, old_high)
        if low == high:
            self.known.bindings[symbol] = int(low)
        self._learned(symbol)

    def _bind(self, symbol: Symbol, value: Dim) -> None:
        low, high = self.range(symbol)
        self.known.bindings[symbol] = value
        self._learned(symbol)
        if low > -inf:
            self._derive(AtMost(int(low), value))
        if high < inf:
            self._derive(AtMost(value, int(high)))

    def _equation(self, gap: Poly) -> None:
        """`gap == 0`."""
        if not (self._solve_for_symbol(gap) or self._solve_for_atom(gap) or self._split_products(gap)):
            self._keep(Equal(gap, 0))

    def _solve_for_symbol(self, gap: Poly) -> bool:
        linear = {m[0]: c for m, c in gap.terms if len(m) == 1 and isinstance(m[0], Symbol)}
        others = dims.polynomial([term for term in gap.terms if term[0][0] not in linear or len(term[0]) > 1])
        entangled = set(symbols_in([others]))
        free = [symbol for symbol in linear if symbol not in entangled]
        if any(self.symbols[symbol].tier == Tier.INNER for symbol in entangled):
            free = [symbol for symbol in free if self.symbols[symbol].tier == Tier.INNER]
        if not free:
            return False
        positives = sum(coefficient > 0 for _, coefficient in gap.terms)

        def preference(symbol: Symbol) -> tuple[object, ...]:
            tier, *age = self.symbols.seniority(symbol)
            # In m == s + p it is m that goes, since a sum needs no condition to stay positive.
            alone = (positives if linear[symbol] > 0 else len(gap.terms) - positives) == 1
            return tier, abs(linear[symbol]) == 1, alone, *age

        symbol = max(free, key=preference)
        scale = abs(linear[symbol])
        scaled = (symbol.dim * linear[symbol] - gap) * (linear[symbol] // scale)
        self._bind(symbol, dims.floordiv(scaled, scale))
        if scale > 1:
            self._derive(Multiple(scaled, scale))
        return True

    def _solve_for_atom(self, gap: Poly) -> bool:
        match dims.as_remainder(gap):
            case (numerator, divisor, _, 0):
                self._derive(Multiple(numerator, divisor))
                return True
            case (numerator, int(modulus), sign, offset):
                remainder = -sign * offset
                self._derive(as_condition(0 <= remainder < modulus and Multiple(numerator - remainder, modulus)))
                return True
        for (atom, *others), coefficient in reversed(gap.terms):
            if others:
                continue
            rest = gap - atom.dim * coefficient
            if isinstance(atom, Floor) and self._solve_for_floor(atom, coefficient, rest):
                return True
            value = rest * -coefficient
            if isinstance(atom, Max | Min | Broadcast) and abs(coefficient) == 1:
                members = dims.broadcast_members(atom.args) if isinstance(atom, Broadcast) else atom.args
                if isinstance(value, int) or value in members:
                    self._fix_extremum(atom, members, value)
                    return True
        return False

    def _solve_for_floor(self, atom: Floor, coefficient: int, rest: Dim) -> bool:
        numerator, divisor = atom.args
        if isinstance(rest, int) and abs(coefficient) == 1 and self.known.is_positive(divisor):
            start = divisor * (rest * -coefficient)
            self._derive(AtMost(start, numerator), AtMost(numerator, start + divisor - 1))
            return True
        return False

    def _fix_extremum(self, atom: Atom, members: Sequence[Dim], value: Dim) -> None:
        if isinstance(atom, Broadcast):
            self._derive(*[OneOf(member, 1, value) for member in members])
        else:
            self._derive(*[AtMost(m, value) if isinstance(atom, Max) else AtMost(value, m) for m in members])
        self._derive(OneOf(value, *members))
        if isinstance(value, int):
            self.known.numbers[atom] = value
            self._learned(atom)

    def _split_products(self, gap: Poly) -> bool:
        sides: list[list[Dim]] = [[c, *[atom.dim for atom in monomial]] for monomial, c in gap.terms]
        sides += [[gap.constant]] if gap.constant else []
        return len(sides) == 2 and self._pair_factors(sides[0], [-sides[1][0], *sides[1][1:]])

    def _pair_factors(self, left: Sequence[Dim], right: Sequence[Dim]) -> bool:
        self._derive(*(equations := equal_factors(left, right, self.known)))
        return bool(equations)

    def _multiple(self, dim: Dim, divisor: Dim) -> None:
        if isinstance(dim, Poly) and isinstance(divisor, int) and divisor > 1 and len(dim.terms) == 1:
            (symbol, *others), coefficient = dim.terms[0]
            if isinstance(symbol, Symbol) and not others:
                residue = -dim.constant * pow(coefficient, -1, divisor) % divisor
                only = self._is_too_sparse(symbol, divisor)
                self._bind(symbol, residue if only else self.symbols.quotient_of(symbol).dim * divisor + residue)
                return
        if (dim, divisor) not in self.known.multiples:
            self.known.multiples.add((dim, divisor))
            self._learned(Floor.of(dim, divisor))
        self._keep(Multiple(dim, divisor))

    def _is_too_sparse(self, symbol: Symbol, divisor: int) -> bool:
        """Whether only the least member of the residue class is a size that 64 bits can hold."""
        root = self.symbols[symbol].root or symbol
        size = self.resolve(root.dim)
        return self.symbols[root].low >= 0 and isinstance(size, Poly) and dims.content(size) * divisor > MAX_DIM


class _Part(Propagator):
    """It has some of a store's open conditions, and takes over what that knows of a symbol on first meeting it."""

    def __init__(self, whole: Propagator, conditions: dict[Condition, Fact] | None) -> None:
        super().__init__(Symbols(whole.symbols, on_demand=True), whole.stage)
        self._whole, self.known.lender = whole, whole.known
        self.is_cut_off = whole.is_cut_off or conditions is None
        if hasattr(whole, "_fact"):
            self._fact = whole._fact
        for condition, fact in (conditions or {}).items():
            self.add(condition, fact)

    def fork(self) -> Propagator:
        """With all that was left out. Raises `Contradiction` if that leaves nothing valid."""
        copy = self._whole.fork()
        copy.symbols.update(self.symbols)
        for symbol, value in self.known.bindings.items():
            copy.add(Equal(symbol.dim, value), self._fact)
        for symbol, ends in self.known.ranges.items():
            for condition in range_conditions(symbol, ends):
                copy.add(condition, self._fact)
        for condition, fact in self.open.items():
            copy.add(condition, fact)
        return copy
