"""Drops the members of a maximum that can never win. Coefficients settle most, and a short search the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from math import inf

from tosashape.ir.errors import TooComplex, Undecided
from tosashape.ir.symbolic.conditions import AnyOf, AtMost
from tosashape.ir.symbolic.dims import Atom, Dim, Floor, Min, Monomial, Poly, sort_key, symbol
from tosashape.ir.symbolic.substitution import map_atoms
from tosashape.solver.propagation import intervals
from tosashape.solver.propagation.store import Store
from tosashape.solver.search.oracle import Oracle
from tosashape.solver.search.space import Space

_MOST_RIVALS = 32  # that a member is held against, so that the work stays linear
_MOST_SEARCHED = 16
_SHARE_OF_BUDGET = 50  # a member too many does no harm


def winners(members: Iterable[Dim], store: Store, budget: int) -> list[Dim]:
    """Of resolved dims, some whose maximum is that of all in every valid run."""
    range_of = intervals.atom_ranges(store.range)
    kept = list(dict.fromkeys(members))
    if all(range_of(atom)[0] >= 0 for atom in _atoms(kept)):
        kept = _undominated(kept, lambda dim: dim)
    with suppress(TooComplex):
        if len(kept) > 1 and all(range_of(atom)[0] > -inf for atom in _atoms(kept)):
            slack = _as_slack(_atoms(kept), range_of)
            kept = _undominated(kept, lambda dim: map_atoms(dim, slack.__getitem__) if isinstance(dim, Poly) else dim)
    # A product with a `min` of divisions only uses up the budget.
    plain = [member for member in kept if not any(isinstance(atom, Min) for atom in _atoms([member]))]
    with suppress(Undecided):
        if 1 < len(plain) <= _MOST_SEARCHED:
            losers = _losers(plain, Space(store.open, store.range, Oracle(1 + budget // _SHARE_OF_BUDGET)))
            return [member for member in kept if member not in losers]
    return kept


def _atoms(dims: list[Dim]) -> list[Atom]:
    polys = [dim for dim in dims if isinstance(dim, Poly)]
    return list(dict.fromkeys(atom for poly in polys for monomial, _ in poly.terms for atom in monomial))


def _undominated(members: list[Dim], rewritten: Callable[[Dim], Dim]) -> list[Dim]:
    """`rewritten` gives each over atoms that are never negative. The heaviest come first, and so does the answer."""
    weights: dict[Dim, dict[Monomial, int]] = {}
    for member in members:
        dim = rewritten(member)
        weights[member] = {(): dim} if isinstance(dim, int) else {(): dim.constant, **dict(dim.terms)}

    def is_below(low: dict[Monomial, int], high: dict[Monomial, int]) -> bool:
        return all(low.get(term, 0) <= high.get(term, 0) for term in low.keys() | high.keys())

    kept: list[Dim] = []
    for member in sorted(members, key=lambda each: -sum(weights[each].values())):
        if not any(is_below(weights[member], weights[rival]) for rival in kept[:_MOST_RIVALS]):
            kept.append(member)
    return kept


def _as_slack(atoms: list[Atom], range_of: Callable[[Atom], intervals.Range]) -> dict[Atom, Dim]:
    """Each atom as a lower bound, plus a new symbol for the rest.

    Along strided ops the bound comes from the next smaller map: `(H + 1) // 2` is at least `2*((H + 3) // 4) - 1`.
    """
    found: dict[Atom, Dim] = {}
    coarser: dict[Dim, tuple[Atom, int, int]] = {}
    for atom in sorted(atoms, key=lambda each: (-_division(each)[2], sort_key(each.dim))):
        base, offset, divisor = _division(atom)
        least: Dim = int(range_of(atom)[0])
        if base in coarser and coarser[base][2] % divisor == 0:
            other, other_offset, other_divisor = coarser[base]
            least = found[other] * (other_divisor // divisor) + (offset - other_offset) // divisor
        found[atom] = least + symbol(f"slack{len(found)}")
        coarser[base] = atom, offset, divisor
    return found


def _division(atom: Atom) -> tuple[Dim, int, int]:
    """The atom as `(base + offset) // divisor`."""
    match atom:
        case Floor(args=(Poly() as numerator, int(divisor))):
            return numerator - numerator.constant, numerator.constant, divisor
    return atom.dim, 0, 1


def _losers(members: list[Dim], space: Space) -> set[Dim]:
    """A member may also lose to one rival at some sizes, and to another at the rest."""
    losers: set[Dim] = set()
    for member in reversed(members):
        rivals = [rival for rival in members if rival != member and rival not in losers]
        with suppress(Undecided):
            if space.counterexample(AnyOf(AtMost(member, rival) for rival in rivals)) is None:
                losers.add(member)
    return losers
