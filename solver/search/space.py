"""The set of points that satisfy some conditions, and questions about it.

Most questions are settled by one example, so guessed points are tried before Z3 is asked.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from math import inf
from random import Random

from tosashape.ir.errors import Undecided
from tosashape.ir.limits import MAX_COEFFICIENT
from tosashape.ir.symbolic.conditions import AtMost, Condition, OneOf
from tosashape.ir.symbolic.dims import Atom, Dim, Poly, Symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.propagation.intervals import Range
from tosashape.solver.search.oracle import Answer, Oracle, Unsatisfiable

Values = dict[Symbol, int]
_GUESSES = 12  # and two more each time that the number of symbols doubles
_REPAIRED_SYMBOLS = 6
_MOST_FOUND = 16  # of the points that Z3 found, since each later question tries them all


class Empty(Exception):
    """No point satisfies these conditions."""

    def __init__(self, ranges: list[Condition], conditions: list[Condition], oracle: Oracle) -> None:
        self._ranges, self._conditions, self._oracle = ranges, conditions, oracle

    @cached_property
    def core(self) -> list[Condition]:
        """Fewer that leave none. That takes Z3, and most searches need not know."""
        found = self._oracle.check(self._ranges, self._conditions)
        return [self._conditions[at] for at in found.core] if isinstance(found, Unsatisfiable) else self._conditions


class Component:
    """Conditions that share symbols, directly or through each other."""

    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        self.conditions: dict[Condition, list[Symbol]] = {}
        self.users: dict[Symbol, list[Condition]] = {}
        self.lowest: Values = {}
        self.listed: dict[Symbol, Sequence[int]] = {}
        self.example: Values = {}


class Point(Substitution):
    """A number for every symbol. Those that no condition mentions are chosen when first asked for."""

    __slots__ = ("choose",)

    def __init__(self, values: Values, choose: Callable[[Symbol], int]) -> None:
        super().__init__(values.items())
        self.choose = choose

    def __missing__(self, atom: Atom) -> Dim:
        return self.setdefault(atom, self.choose(atom)) if isinstance(atom, Symbol) else super().__missing__(atom)

    def number(self, dim: Dim) -> int:
        value = self(dim)
        assert isinstance(value, int)
        return value


def components(conditions: Iterable[Condition]) -> list[Component]:
    """Not through networkx, whose import alone costs more than most solves."""
    mentions = {condition: symbols_in(condition.dims) for condition in conditions}
    users: dict[Symbol, list[Condition]] = {}
    for condition, symbols in mentions.items():
        for symbol in symbols:
            users.setdefault(symbol, []).append(condition)
    found = []
    for first in list(mentions):
        if first in mentions:
            found.append(component := Component())
            work = [first]
            for condition in work:
                if condition in mentions:
                    component.conditions[condition] = mentions.pop(condition)
                    for symbol in component.conditions[condition]:
                        if symbol in users:
                            component.symbols.append(symbol)
                            component.users[symbol] = users.pop(symbol)
                            work += component.users[symbol]
    return found


def range_conditions(symbol: Symbol, ends: Range) -> list[Condition]:
    low, high = ends
    lower: list[Condition] = [AtMost(int(low), symbol.dim)] if low > -inf else []
    return [*lower, AtMost(symbol.dim, int(high))] if high < inf else lower


def holds_at(condition: Condition, symbols: Iterable[Symbol], values: Values) -> bool:
    return condition.holds(Substitution({symbol: values[symbol] for symbol in symbols}))


def _listed_values(conditions: Iterable[Condition]) -> dict[Symbol, Sequence[int]]:
    """For each symbol that a condition such as `2*k + 1 in (1, 5)` holds to a few values, those."""
    listed: dict[Symbol, Sequence[int]] = {}
    for condition in conditions:
        match condition:
            case OneOf(dims=(Poly(terms=[([Symbol() as symbol], scale)]) as dim, *options)):
                steps = [option - dim.constant for option in options if isinstance(option, int)]
                if len(steps) == len(options):
                    listed[symbol] = [step // scale for step in steps if step % scale == 0]
    return listed


class Space:
    """Raises `Empty` if there is no point, and `Undecided` if it cannot find out."""

    def __init__(
        self, conditions: Iterable[Condition], range_of: Callable[[Symbol], Range], oracle: Oracle, guess: bool = True
    ) -> None:
        self.range_of = range_of
        self.oracle = oracle
        self.components = components(conditions)
        self._component_of = {symbol: each for each in self.components for symbol in each.symbols}
        self._random = Random(0)
        self._guesses = _GUESSES + 2 * len(self._component_of).bit_length() if guess else 0
        self._guessed = 0
        for component in self.components:
            component.lowest = {symbol: self.lowest(symbol) for symbol in component.symbols}
            for symbol, sizes in _listed_values(component.conditions).items():
                component.listed[symbol] = [self._nearest(symbol, size) for size in sizes]
            component.example = self._example(component)
        self.points = [self._point({}, self.lowest)]

    def lowest(self, symbol: Symbol) -> int:
        return self._nearest(symbol, 0)

    def _nearest(self, symbol: Symbol, value: int) -> int:
        low, high = self.range_of(symbol)
        return value if low <= value <= high else int(low if value < low else high)

    def _point(self, values: Values, choose: Callable[[Symbol], int]) -> Point:
        def pick(symbol: Symbol) -> int:
            return self._component_of[symbol].example[symbol] if symbol in self._component_of else choose(symbol)

        return Point(values, pick)

    def _example(self, component: Component) -> Values:
        for size in range(min(self._guesses, _GUESSES)):
            if (values := self._guess(component, size, 1 if size in (2, 3) else 0.6)) is not None:
                return values
        conditions = list(component.conditions)
        answer = self._check(self._ranges(component.symbols) + conditions)
        if answer is None:
            raise Undecided("Z3 could not tell within its budget whether any input is valid")
        if isinstance(answer, Unsatisfiable):
            raise Empty(self._ranges(component.symbols), conditions, self.oracle)
        return {symbol: answer.get(symbol, self.lowest(symbol)) for symbol in component.symbols}

    def _check(self, conditions: list[Condition]) -> Answer:
        return self.oracle.decide(conditions) if self._guesses else self.oracle.check(conditions)

    def _ranges(self, symbols: Iterable[Symbol]) -> list[Condition]:
        return [condition for symbol in symbols for condition in range_conditions(symbol, self.range_of(symbol))]

    def _guess(self, component: Component, size: int, share: float = 0.6) -> Values | None:
        """Each symbol is as low as it can be or has one shared size, as broadcasts want; then mend what that breaks."""
        if size % 2:
            size += max(component.lowest.values(), default=0)
        values = dict(component.lowest)
        for symbol in component.symbols if size else ():
            if self._random.random() < share:
                listed = component.listed.get(symbol)
                values[symbol] = self._random.choice(listed) if listed else self._nearest(symbol, size)
        for _ in range(3):
            broken = [each for each in component.conditions.items() if not holds_at(*each, values)]
            if not broken:
                return values
            if not all(self._mend(condition, symbols, values, size) for condition, symbols in broken):
                break
        return None

    def _mend(self, condition: Condition, symbols: list[Symbol], values: Values, size: int) -> bool:
        at = Substitution({symbol: values[symbol] for symbol in symbols})
        if condition.holds(at):
            return True
        # The sizes at hand come before the lowest, which the guesses take often enough.
        sizes = [*{abs(number): None for dim in condition.dims if isinstance(number := at(dim), int) and number != 1}]
        sizes = [*sizes[:_REPAIRED_SYMBOLS], size, 0]
        count = min(len(symbols), _REPAIRED_SYMBOLS)
        # The lowest guess moves the latest symbols, which fewest dims depend on.
        for symbol in self._random.sample(symbols, count) if size else symbols[::-1][:count]:
            old = values[symbol]
            for candidate in [*sizes, *range(old + 1, old + 8)]:
                values[symbol] = self._nearest(symbol, candidate)
                if holds_at(condition, symbols, values):
                    return True
            values[symbol] = old
        return False

    def samples(self) -> Iterator[Point]:
        """The points found so far, then new guesses."""
        yield from self.points
        while self._guessed < self._guesses:
            self._guessed += 1
            # One early guess is huge, because a dim behind many strides changes only then.
            size = 1 + self._guessed
            scale = MAX_COEFFICIENT**2 if self._guessed == 9 else 2 ** (self._guessed % 14 + 2)
            values: Values = {}
            for component in self.components:
                values |= self._guess(component, size) or self._guess(component, 2) or {}
            self.points.append(self._point(values, self._chooser(scale)))
            yield self.points[-1]

    def moves_alone(self, symbol: Symbol) -> bool:
        """Whether the example stays valid with just this symbol one larger, so that it is equal to no other."""
        component = self._component_of[symbol]
        values, size = component.example, component.example[symbol]
        if not self._guesses or size >= self.range_of(symbol)[1]:
            return False
        moved = Point({symbol: size + 1}, values.__getitem__)
        return all(condition.holds(moved) for condition in component.users[symbol])

    def _chooser(self, scale: int) -> Callable[[Symbol], int]:
        return lambda symbol: self._nearest(symbol, self.lowest(symbol) + self._random.randrange(scale))

    def constraints_on(self, symbols: Sequence[Symbol]) -> list[Condition]:
        """All that bears on these symbols."""
        touched = dict.fromkeys(self._component_of[symbol] for symbol in symbols if symbol in self._component_of)
        involved = dict.fromkeys([*symbols, *[symbol for each in touched for symbol in each.symbols]])
        return self._ranges(involved) + [condition for each in touched for condition in each.conditions]

    def counterexample(self, claim: Condition) -> Point | None:
        """A point where the claim fails, or None if it always holds. Raises `Undecided`."""
        for point in self.samples():
            if not claim.holds(point):
                return point
        answer = self._check([*self.constraints_on(symbols_in(claim.dims)), claim.negated()])
        if answer is None:
            raise Undecided("Z3 could not settle this within its budget")
        if isinstance(answer, Unsatisfiable):
            return None
        if len(self.points) > self._guessed + _MOST_FOUND:
            del self.points[self._guessed + 1]
        self.points.append(self._point(answer, self.lowest))
        return self.points[-1]
