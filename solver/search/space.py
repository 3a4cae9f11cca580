"""The set of points that satisfy some conditions, and questions about it.

Most questions are settled by one example, so guessed points are tried before Z3 is asked.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from random import Random

from tosashape.ir.errors import Undecided
from tosashape.ir.limits import MAX_COEFFICIENT
from tosashape.ir.symbolic.conditions import Condition, OneOf
from tosashape.ir.symbolic.dims import Poly, Symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.propagation.intervals import Range, nearest_in, range_conditions
from tosashape.solver.search.components import Component, Point, Values, components, holds_at
from tosashape.solver.search.oracle import Answer, Oracle, Unsatisfiable, are_linear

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
        self.points = [Point({}, self._in_example)]

    def lowest(self, symbol: Symbol) -> int:
        return self._nearest(symbol, 0)

    def _nearest(self, symbol: Symbol, value: int) -> int:
        return nearest_in(self.range_of(symbol), value)

    def _in_example(self, symbol: Symbol) -> int:
        return self._component_of[symbol].example[symbol] if symbol in self._component_of else self.lowest(symbol)

    def _example(self, component: Component) -> Values:
        for size in range(min(self._guesses, _GUESSES)):
            if (values := self._guess(component, size, 1 if size in (2, 3) else 0.6)) is not None:
                return values
        conditions = list(component.conditions)
        ask = self.oracle.decide if self._guesses else self.oracle.check
        answer = ask(self._ranges(component.symbols) + conditions)
        if answer is None:
            raise Undecided("Z3 could not tell within its budget whether any input is valid")
        if isinstance(answer, Unsatisfiable):
            raise Empty(self._ranges(component.symbols), conditions, self.oracle)
        return {symbol: answer.get(symbol, self.lowest(symbol)) for symbol in component.symbols}

    def _ranges(self, symbols: Iterable[Symbol]) -> list[Condition]:
        return [condition for symbol in symbols for condition in range_conditions(symbol, self.range_of(symbol))]

    def _guess(self, component: Component, size: int, share: float = 0.6) -> Values | None:
        """Each symbol is as low as it can be or has one shared size, as broadcasts want; then mend what that breaks."""
        pick = partial(self._pick, size)
        if size % 2:
            size += max(component.lowest.values(), default=0)
        values = dict(component.lowest)
        for symbol in component.symbols if size else ():
            if self._random.random() < share:
                listed = component.listed.get(symbol)
                values[symbol] = self._random.choice(listed) if listed else self._nearest(symbol, size)
        for _ in range(3):
            broken = component.settle(values, self._nearest, pick, component.order)
            if not broken:
                return values
            if not all(self._mend(each, component.conditions[each], values, size) for each in broken):
                break
        return None

    def _pick(self, size: int, count: int) -> int:
        """The first guesses take the same alternative throughout, which tells the symbols of a chain apart at once."""
        return (size + 1) % count if size <= 3 else self._random.randrange(count)

    def _mend(self, condition: Condition, symbols: list[Symbol], values: Values, size: int) -> bool:
        at = Point({}, values.__getitem__)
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
                if holds_at(condition, values):
                    return True
            values[symbol] = old
        return False

    def samples(self) -> Iterator[Point]:
        """The points found so far, then new guesses."""
        yield from self.points
        while self._guessed < self._guesses:
            self._guessed += 1
            self.points.append(Point({}, partial(self._sampled, self._guessed, {})))
            yield self.points[-1]

    def _sampled(self, turn: int, values: Values, symbol: Symbol) -> int:
        """A sample guesses at a component only once it is asked for one of its symbols."""
        component = self._component_of.get(symbol)
        if component is None:
            # One early guess is huge, because a dim behind many strides changes only then.
            scale = MAX_COEFFICIENT**2 if turn == 9 else 2 ** (turn % 14 + 2)
            return self._nearest(symbol, self.lowest(symbol) + self._random.randrange(scale))
        if symbol not in values:
            guess = self._guess(component, 1 + turn, 1 if turn == 1 else 0.6) or self._guess(component, 2)
            values |= guess or component.example
        return values[symbol]

    def moves_alone(self, symbol: Symbol) -> bool:
        """Whether the example stays valid with just this symbol one larger, so that it is equal to no other."""
        component = self._component_of[symbol]
        values, size = component.example, component.example[symbol]
        if not self._guesses or size >= self.range_of(symbol)[1]:
            return False
        moved = Point({symbol: size + 1}, values.__getitem__)
        return all(condition.holds(moved) for condition in component.users[symbol])

    def constraints_on(self, symbols: Sequence[Symbol]) -> list[Condition]:
        """All that bears on these symbols."""
        touched = dict.fromkeys(self._component_of[symbol] for symbol in symbols if symbol in self._component_of)
        involved = dict.fromkeys([*symbols, *[symbol for each in touched for symbol in each.symbols]])
        return self._ranges(involved) + [condition for each in touched for condition in each.conditions]

    def _refute(self, claim: Condition) -> Answer:
        symbols = symbols_in(claim.dims)
        touched = {self._component_of[symbol] for symbol in symbols if symbol in self._component_of}
        if self._guesses and not self.oracle.affords(sum(each.size for each in touched)):
            return None
        conditions = [*self.constraints_on(symbols), claim.negated()]
        if not self._guesses:
            return self.oracle.check(conditions)
        answer = self.oracle.attempt(conditions)
        return self._along_one(symbols, conditions) if answer is None else answer

    def _along_one(self, symbols: Sequence[Symbol], conditions: list[Condition]) -> Values | None:
        """A point that differs from the example in just one of these symbols. With the rest fixed, products go."""
        example = {each: self.points[0].number(each.dim) for each in symbols_in(d for c in conditions for d in c.dims)}
        for symbol in symbols[:_REPAIRED_SYMBOLS]:
            fixed = Substitution([*example.items(), (symbol, symbol.dim)])
            line = [each.map(fixed) for each in conditions]
            if are_linear(line) and isinstance(answer := self.oracle.decide(line), dict):
                return example | answer
        return None

    def counterexample(self, claim: Condition) -> Point | None:
        """A point where the claim fails, or None if it always holds. Raises `Undecided`."""
        for point in self.samples():
            if not claim.holds(point):
                return point
        answer = self._refute(claim)
        if answer is None:
            raise Undecided("Z3 could not settle this within its budget")
        if isinstance(answer, Unsatisfiable):
            return None
        if len(self.points) > self._guessed + _MOST_FOUND:
            del self.points[self._guessed + 1]
        self.points.append(Point(answer, self._in_example))
        return self.points[-1]
