"""Settles small finite questions by trying every point, which is quicker than importing Z3."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product
from math import prod

from tosashape.ir.symbolic.conditions import AtMost, Condition, OneOf
from tosashape.ir.symbolic.dims import Poly, Symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.search.oracle import Answer, Oracle, Unsatisfiable

_MOST_TESTS = 3000  # points times conditions
_LAST_RESORT = 20  # times as many, after Z3 has given up


def listed_values(conditions: Iterable[Condition]) -> dict[Symbol, Sequence[int]]:
    """For each symbol that a condition such as `2*k + 1 in (1, 5)` holds to a few values, those."""
    listed: dict[Symbol, Sequence[int]] = {}
    for condition in conditions:
        match condition:
            case OneOf(dims=(Poly(terms=[([Symbol() as symbol], scale)]) as dim, *options)):
                steps = [option - dim.constant for option in options if isinstance(option, int)]
                if len(steps) == len(options):
                    listed[symbol] = [step // scale for step in steps if step % scale == 0]
    return listed


def _domains(conditions: Sequence[Condition]) -> tuple[dict[Symbol, int], dict[Symbol, Sequence[int]]]:
    """The lower bounds, and the values of each symbol that a list or a pair of bounds holds to a few."""
    lows: dict[Symbol, int] = {}
    highs: dict[Symbol, int] = {}
    for condition in conditions:
        match condition:
            case AtMost(dims=(int(low), Poly(atom=Symbol() as symbol))):
                lows[symbol] = max(low, lows.get(symbol, low))
            case AtMost(dims=(Poly(atom=Symbol() as symbol), int(high))):
                highs[symbol] = min(high, highs.get(symbol, high))
    narrow = [symbol for symbol in highs if symbol in lows and highs[symbol] - lows[symbol] < _MOST_TESTS]
    return lows, {symbol: range(lows[symbol], highs[symbol] + 1) for symbol in narrow} | listed_values(conditions)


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
