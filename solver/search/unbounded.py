"""Proves that a dim has no least value, by a ray of valid runs along which it keeps falling."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import lcm

from tosashape.ir.errors import TooComplex, Undecided
from tosashape.ir.symbolic.conditions import AtMost
from tosashape.ir.symbolic.dims import Dim, Floor, Symbol, product
from tosashape.ir.symbolic.substitution import Substitution, atoms_in, symbols_in
from tosashape.solver.propagation.intervals import range_conditions
from tosashape.solver.search.runs import BEYOND, Runs

_STEPS = Symbol.named("#steps")
_FAR = 2**24  # a symbol above this has most likely been pushed there by the search


def falls_forever(runs: Runs, far: Runs, dim: Dim) -> bool:
    """`far` are some of the runs, with an example where the dim is very low. False means that no proof was found."""
    store, dim = runs.store, runs.store.resolve(dim)
    dims = [dim, *[each for condition in store.open for each in condition.dims]]
    start = {each: far.number(each.dim) for each in symbols_in(dims)}
    ranges = [bound for each in start for bound in range_conditions(each, store.range(each))]
    claims = [*store.open, *ranges, AtMost(dim, -_STEPS.dim)]
    # Steps of this length leave every remainder as it is.
    divisors = [atom.args[1] for atom in atoms_in(dims) if isinstance(atom, Floor)]
    period = lcm(*[divisor for divisor in divisors if isinstance(divisor, int)])
    ray = runs.afresh([_STEPS], 0)
    for point in _curves(start, period * _STEPS.dim):
        with suppress(Undecided, TooComplex):
            if not any(ray.where(claim.map(point).negated()) for claim in claims):
                return True
    return False


def _curves(start: dict[Symbol, int], steps: Dim) -> Iterator[Substitution]:
    """The far symbols move on in proportion, in step or one at a time; or each at the power of its size."""
    far = {each: size for each, size in start.items() if abs(size) > _FAR}
    signs = {each: BEYOND if size > 0 else -BEYOND for each, size in far.items()}
    moves: list[dict[Symbol, Dim]] = [{each: steps * rate for each, rate in rates.items()} for rates in (far, signs)]
    moves += [{each: steps * rate} for each, rate in signs.items()]
    least = min([size.bit_length() for size in far.values()], default=1)
    powers = {each: product([1 + steps] * round(size.bit_length() / least)) for each, size in far.items()}
    moves.append({each: far[each] * (power - 1) for each, power in powers.items()})
    return (Substitution({each: size + move.get(each, 0) for each, size in start.items()}) for move in moves)
