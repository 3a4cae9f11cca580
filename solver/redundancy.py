"""Drops each condition that the others imply."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import lcm

from tosashape.ir.conditions import AnyOf, AtMost, Condition, Equal, Junction, Multiple
from tosashape.ir.dims import Dim, Floor, Poly, Symbol, atoms_in, sort_key, symbols_in
from tosashape.solver.enumeration import decide
from tosashape.solver.intervals import Range
from tosashape.solver.oracle import Oracle, Unsatisfiable
from tosashape.solver.space import Component, Values, components, holds_at, range_conditions

_MOVES = (1, -1, 2, -2, 4, -4, 8, -8, 16, -16, 32, -32, 64, -64, 2**14, 2**20)
_MOVED_SYMBOLS = 4


def without_redundant(
    conditions: Iterable[Condition], ranges: Mapping[Symbol, Range], examples: Sequence[Values], oracle: Oracle
) -> list[Condition]:
    """`ranges` go without saying. `examples` are valid points, near which most conditions show that they are needed."""
    places = {symbol: place for place, symbol in enumerate(ranges)}
    listed = sorted(dict.fromkeys(conditions), key=lambda condition: _order(condition, places))
    dropped = {
        condition
        for component in components(listed)
        for condition in _Pruning(component, ranges, examples, oracle).dropped
    }
    return [condition for condition in listed if condition not in dropped]


def _order(condition: Condition, places: Mapping[Symbol, int]) -> tuple[object, ...]:
    """The same whatever the order of the ops. What keeps a divisor from 0 comes before the division."""
    symbols = sorted((places[symbol] for symbol in symbols_in(condition.dims)), reverse=True)
    kind = type(condition)
    rank = 0 if kind is Multiple else 1 if kind is AtMost else 2
    return len(_divisors(condition)), len(symbols), symbols, rank, list(map(sort_key, condition.dims)), kind.__name__


def _divisors(condition: Condition) -> list[Dim]:
    if isinstance(condition, Junction):
        return list(dict.fromkeys(divisor for part in condition.parts for divisor in _divisors(part)))
    found = [atom.args[1] for atom in atoms_in(condition.dims) if isinstance(atom, Floor)]
    found += condition.dims[1:] if isinstance(condition, Multiple) else ()
    return [divisor for divisor in dict.fromkeys(found) if isinstance(divisor, Poly)]


def _where_defined(condition: Condition) -> Condition:
    """Python cannot evaluate a division by 0, so a condition refuses nothing there."""
    zeros = [Equal(divisor, 0) for divisor in _divisors(condition)]
    return AnyOf([*zeros, condition]) if zeros else condition


def _tries(size: int, condition: Condition, others: Iterable[Condition]) -> list[int]:
    """Sizes near this one and near the condition's own numbers, in steps that keep the others' residues."""
    step = lcm(*[each.dims[1] for each in others if isinstance(each, Multiple) and isinstance(each.dims[1], int)])
    numbers = [dim for dim in condition.dims if isinstance(dim, int)]
    return [size + move * step for move in _MOVES] + [number + move for number in numbers for move in (step, -step)]


class _Pruning:
    def __init__(
        self, component: Component, ranges: Mapping[Symbol, Range], examples: Sequence[Values], oracle: Oracle
    ) -> None:
        self.ranges = ranges
        self.mentions = component.conditions
        self.premises = {condition: _where_defined(condition) for condition in self.mentions}
        self.dropped: set[Condition] = set()
        self.users: dict[Symbol, list[Condition]] = {}
        for condition, symbols in self.mentions.items():
            for symbol in symbols:
                self.users.setdefault(symbol, []).append(condition)
        implied = [bound for symbol in component.symbols for bound in range_conditions(symbol, ranges[symbol])]
        for condition in sorted(self.mentions, key=self._reading_effort)[::-1]:
            if not any(self._breaks_alone(condition, example) for example in examples):
                others = [self.premises[each] for each in self.mentions if self._is_other(each, condition)]
                if isinstance(decide([*implied, *others, self.premises[condition].negated()], oracle), Unsatisfiable):
                    self.dropped.add(condition)

    def _reading_effort(self, condition: Condition) -> tuple[int, int]:
        """Where conditions imply each other, the hardest to read is the first to go."""
        return len(atoms_in(condition.dims)), len(condition.dims)

    def _is_other(self, other: Condition, condition: Condition) -> bool:
        return other is not condition and other not in self.dropped

    def _breaks_alone(self, condition: Condition, values: Values) -> bool:
        """Whether moving one symbol from a valid point breaks this condition and no other."""
        for symbol in sorted(self.mentions[condition], key=lambda each: len(self.users[each]))[:_MOVED_SYMBOLS]:
            old, (low, high) = values[symbol], self.ranges[symbol]
            others = [other for other in self.users[symbol] if self._is_other(other, condition)]
            try:
                for size in _tries(old, condition, others):
                    values[symbol] = size
                    broken = low <= size <= high and not self._holds(condition, values)
                    if broken and all(self._holds(other, values) for other in others):
                        return True
            finally:
                values[symbol] = old
        return False

    def _holds(self, condition: Condition, values: Values) -> bool:
        return holds_at(self.premises[condition], self.mentions[condition], values)
