"""Conditions that share symbols, and an order in which most of them can be met one after another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from tosashape.ir.symbolic.conditions import AllOf, AnyOf, AtMost, Condition, Equal, OneOf
from tosashape.ir.symbolic.dims import Atom, Dim, Poly, Symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in

Values = dict[Symbol, int]


class Point(Substitution):
    """A number for every symbol. Those that it was not given are chosen when first asked for."""

    __slots__ = ("choose",)

    def __init__(self, values: Values, choose: Callable[[Symbol], int]) -> None:
        super().__init__(values.items())
        self.choose = choose

    def __missing__(self, atom: Atom) -> Dim:
        return self.setdefault(atom, self.choose(atom)) if isinstance(atom, Symbol) else super().__missing__(atom)

    def __call__(self, dim: Dim) -> int:
        if isinstance(dim, int):
            return dim
        total = dim.constant
        for monomial, term in dim.terms:
            for atom in monomial:
                term *= self[atom]  # type: ignore[assignment]  # all its values are numbers
            total += term
        return total

    number = __call__

    def back_to(self, count: int) -> None:
        """Forget all but the atoms that it met first."""
        while len(self) > count:
            self.popitem()


def holds_at(condition: Condition, values: Mapping[Symbol, int]) -> bool:
    return condition.holds(Point({}, values.__getitem__))


class _Move(NamedTuple):
    """A part of a condition holds where `gap` is 0, and this symbol adds to the gap `slope` times itself."""

    part: Condition
    gap: Poly
    symbol: Symbol
    slope: int


def _moves(alternative: Condition, own: Sequence[Symbol]) -> Iterator[_Move]:
    unused = list(own)
    for part in alternative.parts if isinstance(alternative, AllOf) else [alternative]:
        if isinstance(part, Equal | AtMost) and isinstance(gap := part.dims[0] - part.dims[1], Poly):
            slopes = {monomial[0]: slope for monomial, slope in gap.terms if len(monomial) == 1}
            if movable := [symbol for symbol in unused if symbol in slopes]:
                # One that is a side to itself can take any size that the other side has.
                symbol = min(movable, key=lambda each: each.dim not in part.dims)
                yield _Move(part, gap, symbol, slopes[symbol])
                if isinstance(part, Equal):
                    unused.remove(symbol)


class Component:
    """Conditions that share symbols, directly or through each other."""

    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        self.conditions: dict[Condition, list[Symbol]] = {}
        self.users: dict[Symbol, list[Condition]] = {}
        self.lowest: Values = {}
        self.listed: dict[Symbol, Sequence[int]] = {}
        self.example: Values = {}
        self._ways: dict[Condition, list[list[_Move]]] = {}

    @cached_property
    def size(self) -> int:
        """How often a condition mentions a symbol."""
        return sum(map(len, self.conditions.values()))

    @cached_property
    def order(self) -> dict[Condition, list[Symbol]]:
        """Each condition with its own symbols, which none before it mentions. Those that have none come first."""
        left = {symbol: len(users) for symbol, users in self.users.items()}
        peeled: dict[Condition, list[Symbol]] = {}
        work = [symbol for symbol, count in left.items() if count == 1]
        while work:
            if left[symbol := work.pop()]:
                condition = next(each for each in self.users[symbol] if each not in peeled)
                peeled[condition] = [each for each in self.conditions[condition] if left[each] == 1]
                for each in self.conditions[condition]:
                    left[each] -= 1
                    if left[each] == 1:
                        work.append(each)
        return {each: [] for each in self.conditions if each not in peeled} | dict(reversed(peeled.items()))

    def settle(
        self,
        values: Values,
        nearest: Callable[[Symbol, int], int],
        pick: Callable[[int], int],
        conditions: Iterable[Condition],
    ) -> list[Condition]:
        """Meet the conditions, which are in `order`, by changing their own symbols. Gives those that stay broken.

        `nearest` keeps a symbol in its range, and `pick` says which of so many alternatives to try first.
        """
        point, broken = Point({}, values.__getitem__), []
        for condition in conditions:
            count = len(point)
            if condition.holds(point):
                continue
            ways = self._ways_to_meet(condition)
            first = pick(len(ways)) if len(ways) > 1 else 0
            for way in ways[first:] + ways[:first]:
                for part, gap, symbol, slope in way:
                    if not part.holds(point):
                        values[symbol] = nearest(symbol, values[symbol] - point.number(gap) // slope)
                        point.back_to(count)
                if condition.holds(point):
                    break
            else:
                broken.append(condition)
        return broken

    def _ways_to_meet(self, condition: Condition) -> list[list[_Move]]:
        if condition not in self._ways:
            plain = condition.meaning() if isinstance(condition, OneOf) else condition
            own = self.order[condition]
            ways = [list(_moves(each, own)) for each in (plain.parts if isinstance(plain, AnyOf) else [plain]) if own]
            self._ways[condition] = list(filter(None, ways))
        return self._ways[condition]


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
