"""Settles small finite questions by trying every point, which is quicker than importing Z3."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product
from math import inf, prod

from tosashape.ir.conditions import AtMost, Condition, OneOf
from tosashape.ir.dims import Substitution, Symbol, atom_of, symbols_in
from tosashape.solver.oracle import Answer, Oracle, Unsatisfiable

_MOST_TESTS = 3000  # points times conditions


def _domains(conditions: Iterable[Condition]) -> dict[Symbol, Sequence[int]]:
    """The values of each symbol that a list, or a pair of bounds, holds to a few."""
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
    return {symbol: range(lows[symbol], highs[symbol] + 1) for symbol in narrow} | listed


def decide(conditions: Sequence[Condition], oracle: Oracle) -> Answer:
    """As `Oracle.check`."""
    domains = _domains(conditions)
    symbols = symbols_in(dim for condition in conditions for dim in condition.dims)
    if len(domains) < len(symbols) or prod(map(len, domains.values())) * len(conditions) > _MOST_TESTS:
        return oracle.check(conditions)
    for values in product(*domains.values()):
        at = Substitution(zip(domains, values))
        if all(condition.holds(at) for condition in reversed(conditions)):
            return dict(zip(domains, values))
    return Unsatisfiable([])
