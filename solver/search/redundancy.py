"""Says the same in fewer conditions: joins residues, and drops each condition that the others imply."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from math import lcm

from tosashape.ir.limits import MAX_DIM
from tosashape.ir.symbolic.conditions import AnyOf, AtMost, Condition, Equal, Junction, Multiple
from tosashape.ir.symbolic.dims import Dim, Floor, Poly, Symbol, Terms, sort_key
from tosashape.ir.symbolic.substitution import atoms_in, symbols_in
from tosashape.solver.propagation.intervals import Range, nearest_in, range_conditions
from tosashape.solver.search.components import Component, Point, Values, components, holds_at
from tosashape.solver.search.oracle import Oracle, Unsatisfiable

_MOVES = (1, -1, 2, -2, 4, -4, 8, -8, 16, -16, 32, -32, 64, -64, 2**14, 2**20)
_MOVED_SYMBOLS = 4


def without_redundant(
    conditions: Iterable[Condition], ranges: Mapping[Symbol, Range], examples: Sequence[Values], oracle: Oracle
) -> list[Condition]:
    """`ranges` go without saying. `examples` are valid points, near which most conditions show that they are needed."""
    places = {symbol: place for place, symbol in enumerate(ranges)}
    divisors = {condition: _divisors(condition) for condition in _join_residues(conditions)}
    # What keeps a divisor from 0 comes before the division.
    listed = sorted(divisors, key=lambda condition: (len(divisors[condition]), *_order(condition, places)))
    dropped = {
        condition
        for component in components(listed)
        for condition in _Pruning(component, divisors, ranges, examples, oracle).dropped
    }
    return [condition for condition in listed if condition not in dropped]


def _join_residues(conditions: Iterable[Condition]) -> list[Condition]:
    """`x % 2 == 0` and `(x // 2) % 3 == 1` are `x % 6 == 2`."""
    residues: dict[Terms, tuple[Poly, int]] = {}
    others = []
    for condition in dict.fromkeys(conditions):
        match condition:
            case Multiple(dims=(Poly() as dim, int(divisor))) if divisor > 1 and dim.terms not in residues:
                residues[dim.terms] = dim, divisor
            case _:
                others.append(condition)
    for terms in list(residues):
        while terms in residues:
            dim, divisor = residues[terms]
            # The quotient is the same whether the constant comes off before the division or after it.
            forms = dim // divisor, (dim - dim.constant) // divisor - -dim.constant // divisor
            quotient = next((each for each in forms if isinstance(each, Poly) and each.terms in residues), None)
            if quotient is None or divisor > MAX_DIM:
                break
            following, further = residues.pop(quotient.terms)
            joined = dim + (following.constant - quotient.constant) * divisor
            assert isinstance(joined, Poly)
            residues[terms] = joined, divisor * further
    return [*others, *starmap(Multiple, residues.values())]


def _order(condition: Condition, places: Mapping[Symbol, int]) -> tuple[object, ...]:
    """The same whatever the order of the ops."""
    symbols = sorted((places[symbol] for symbol in symbols_in(condition.dims)), reverse=True)
    kind = type(condition)
    rank = 0 if kind is Multiple else 1 if kind is AtMost else 2
    return len(symbols), symbols, rank, list(map(sort_key, condition.dims)), kind.__name__


def _divisors(condition: Condition) -> list[Dim]:
    if isinstance(condition, Junction):
        return list(dict.fromkeys(divisor for part in condition.parts for divisor in _divisors(part)))
    found = [atom.args[1] for atom in atoms_in(condition.dims) if isinstance(atom, Floor)]
    found += condition.dims[1:] if isinstance(condition, Multiple) else ()
    return [divisor for divisor in dict.fromkeys(found) if isinstance(divisor, Poly)]


def _where_defined(condition: Condition, divisors: list[Dim]) -> Condition:
    """Python cannot evaluate a division by 0, so a condition refuses nothing there."""
    zeros = [Equal(divisor, 0) for divisor in divisors]
    return AnyOf([*zeros, condition]) if zeros else condition


def _period(conditions: Iterable[Condition]) -> int:
    """A step that keeps all their residues."""
    return lcm(*[each.dims[1] for each in conditions if isinstance(each, Multiple) and isinstance(each.dims[1], int)])


class _Pruning:
    def __init__(
        self,
        component: Component,
        divisors: Mapping[Condition, list[Dim]],
        ranges: Mapping[Symbol, Range],
        examples: Sequence[Values],
        oracle: Oracle,
    ) -> None:
        self.component = component
        self.ranges = ranges
        self.mentions = component.conditions
        self.premises = {condition: _where_defined(condition, divisors[condition]) for condition in self.mentions}
        self.dropped: set[Condition] = set()
        self.users = component.users
        self.periods = {symbol: _period(users) for symbol, users in self.users.items()}
        implied = [bound for symbol in component.symbols for bound in range_conditions(symbol, ranges[symbol])]
        for condition in sorted(self.mentions, key=self._reading_effort)[::-1]:
            if self._breaks_alone(condition, examples):
                continue
            if not oracle.affords(component.size):
                break
            if not any(self._breaks_with_what_follows(condition, each) for each in examples[:1]):
                others = [self.premises[each] for each in self.mentions if self._is_other(each, condition)]
                if isinstance(oracle.attempt([*implied, *others, self.premises[condition].negated()]), Unsatisfiable):
                    self.dropped.add(condition)

    def _reading_effort(self, condition: Condition) -> tuple[int, int]:
        """Where conditions imply each other, the hardest to read is the first to go."""
        return len(atoms_in(condition.dims)), len(condition.dims)

    def _is_other(self, other: Condition, condition: Condition) -> bool:
        return other is not condition and other not in self.dropped

    def _breaks_alone(self, condition: Condition, examples: Sequence[Values]) -> bool:
        """Whether moving from a valid point breaks this condition and no other."""
        return any(move(condition, each) for move in (self._breaks_by_one, self._breaks_by_all) for each in examples)

    def _breaks_by_all(self, condition: Condition, values: Values) -> bool:
        symbols = self.mentions[condition]
        lowest = ChainMap({symbol: int(max(self.ranges[symbol][0], 0)) for symbol in symbols}, values)
        others = (other for symbol in symbols for other in self.users[symbol])
        return not self._holds(condition, lowest) and self._others_hold(condition, others, lowest)

    def _others_hold(self, condition: Condition, others: Iterable[Condition], values: Mapping[Symbol, int]) -> bool:
        point = Point({}, values.__getitem__)
        return all(self.premises[other].holds(point) for other in others if self._is_other(other, condition))

    def _breaks_by_one(self, condition: Condition, values: Values) -> bool:
        for symbol in sorted(self.mentions[condition], key=lambda each: len(self.users[each]))[:_MOVED_SYMBOLS]:
            old, (low, high) = values[symbol], self.ranges[symbol]
            step = 1 if isinstance(condition, Multiple) else self.periods[symbol]
            numbers = [dim + move for dim in condition.dims if isinstance(dim, int) for move in (step, -step)]
            try:
                for size in [*[old + move * step for move in _MOVES], *numbers]:
                    values[symbol] = size
                    broken = low <= size <= high and not self._holds(condition, values)
                    if broken and self._others_hold(condition, self.users[symbol], values):
                        return True
            finally:
                values[symbol] = old
        return False

    def _breaks_with_what_follows(self, condition: Condition, example: Values) -> bool:
        """In a chain, a move breaks the next condition too, until that one's own symbols have moved along."""
        order = self.component.order
        others = [each for each in order if self._is_other(each, condition)]
        for symbol in order[condition][:_MOVED_SYMBOLS]:
            values = {each: example[each] for each in self.component.symbols}
            for move in _MOVES:
                values[symbol] = self._nearest(symbol, example[symbol] + move)
                if not self._holds(condition, values):
                    broken = self.component.settle(values, self._nearest, lambda _: 0, others)
                    return not broken and not self._holds(condition, values)
        return False

    def _nearest(self, symbol: Symbol, size: int) -> int:
        return nearest_in(self.ranges[symbol], size)

    def _holds(self, condition: Condition, values: Mapping[Symbol, int]) -> bool:
        return holds_at(self.premises[condition], values)
