"""Drops each condition that the others imply."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from tosashape.ir.conditions import Condition
from tosashape.ir.dims import Symbol
from tosashape.solver.intervals import Range
from tosashape.solver.oracle import Oracle, Unsatisfiable
from tosashape.solver.space import Component, Values, components, holds_at, range_conditions

_MOVES = (1, -1, 2, -2, 4, -4, 8, -8, 16, -16, 32, -32, 64, -64, 2**14, 2**20)
_MOVED_SYMBOLS = 4


def without_redundant(
    conditions: Iterable[Condition], ranges: Mapping[Symbol, Range], examples: Sequence[Values], oracle: Oracle
) -> list[Condition]:
    """`ranges` go without saying. `examples` are valid points, near which most conditions show that they are needed."""
    listed = list(dict.fromkeys(conditions))
    dropped = {
        condition
        for component in components(listed)
        for condition in _Pruning(component, ranges, examples, oracle).dropped
    }
    return [condition for condition in listed if condition not in dropped]


class _Pruning:
    def __init__(
        self, component: Component, ranges: Mapping[Symbol, Range], examples: Sequence[Values], oracle: Oracle
    ) -> None:
        self.ranges = ranges
        self.mentions = component.conditions
        self.dropped: set[Condition] = set()
        self.users: dict[Symbol, list[Condition]] = {}
        for condition, symbols in self.mentions.items():
            for symbol in symbols:
                self.users.setdefault(symbol, []).append(condition)
        implied = [bound for symbol in component.symbols for bound in range_conditions(symbol, ranges[symbol])]
        # The more symbols a condition has, the harder it is to read, so those are the first to go.
        for condition in sorted(self.mentions, key=lambda each: len(self.mentions[each]))[::-1]:
            if not any(self._breaks_alone(condition, example) for example in examples):
                others = [other for other in self.mentions if other is not condition and other not in self.dropped]
                if isinstance(oracle.check([*implied, *others, condition.negated()]), Unsatisfiable):
                    self.dropped.add(condition)

    def _breaks_alone(self, condition: Condition, values: Values) -> bool:
        """Whether moving one symbol from a valid point breaks this condition and no other."""
        for symbol in sorted(self.mentions[condition], key=lambda each: len(self.users[each]))[:_MOVED_SYMBOLS]:
            old, (low, high) = values[symbol], self.ranges[symbol]
            others = [other for other in self.users[symbol] if other is not condition and other not in self.dropped]
            try:
                for move in _MOVES:
                    values[symbol] = old + move
                    broken = low <= old + move <= high and not self._holds(condition, values)
                    if broken and all(self._holds(other, values) for other in others):
                        return True
            finally:
                values[symbol] = old
        return False

    def _holds(self, condition: Condition, values: Values) -> bool:
        return holds_at(condition, self.mentions[condition], values)
