"""Settles small finite questions by trying every point, which is quicker than importing Z3."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product
from math import inf, prod

from tosashape.ir.conditions import AtMost, Condition, OneOf
from tosashape.ir.dims import Substitution, Symbol, atom_of, symbols_in
from tosashape.solver.oracle import Answer, Oracle, Unsatisfiable

_MOST_TESTS = 3000  # points times conditions
_LAST_RESORT = 20  # times as many, after Z3 has given up


def _domains(conditions: Iterable[Condition]) -> tuple[dict[Symbol, int], dict[Symbol, Sequence[int]]]:
    """The lower bounds, and the values of each symbol that a list, or a pair of bounds, holds to a few."""
    listed: dict[Symbol, Sequence[int]] = {}
    lows: dict[Symbol, int] = {}
    highs: dict[Symbol, int] = {}
    for condition in conditions:
        match condition:
            case OneOf(dims=(dim, *options)) if isinstance(symbol := atom_of(dim), Symbol):
                if len(numbers := [option for option in options if isinstance(option, int)]) == len(options):
                    listed[symbol] = numbers
            case AtMost(dims=(int(low), dim)) if isinstance(symbol := atom_of(dim), Symbol):
                lows[symbol] = max(low, lows.get(symbol, low))
            case AtMost(dims=(dim, int(high))) if isinstance(symbol := atom_of(dim), Symbol):
                highs[symbol] = min(high, highs.get(symbol, high))
    narrow = [symbol for symbol, high in highs.items() if high - lows.get(symbol, -inf) < _MOST_TESTS]
    return lows, {symbol: range(lows[symbol], highs[symbol] + 1) for symbol in narrow} | listed


def decide(conditions: Sequence[Condition], oracle: Oracle) -> Answer:
    """As `Oracle.check`. Where Z3 gives up, a small point may still do."""
    symbols = symbols_in(dim for condition in conditions for dim in condition.dims)
    lows, domains = _domains(conditions)
    points = _MOST_TESTS // max(len(conditions), 1)
    if len(domains) == len(symbols) and prod(map(len, domains.values())) <= points:
        found = _search(conditions, domains)
        return Unsatisfiable([]) if found is None else found
    if (answer := oracle.check(conditions)) is not None:
        return answer
    side = int((_LAST_RESORT * points) ** (1 / max(len(symbols), 1)))
    box = {symbol: range(lows.get(symbol, 0), lows.get(symbol, 0) + side) for symbol in symbols}
    return _search(conditions, {symbol: domains.get(symbol, sizes)[:side] for symbol, sizes in box.items()})


def _search(conditions: Sequence[Condition], domains: dict[Symbol, Sequence[int]]) -> dict[Symbol, int] | None:
    for values in product(*domains.values()):
        at = Substitution(zip(domains, values))
        if all(condition.holds(at) for condition in reversed(conditions)):
            return dict(zip(domains, values))
    return None
