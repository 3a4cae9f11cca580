"""If products of positive factors are equal, and each factor is at most its partner, all pairs are equal."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from tosashape.ir.symbolic.conditions import Equal
from tosashape.ir.symbolic.dims import Dim, Floor, atom_of
from tosashape.solver.propagation.knowledge import Knowledge

_MOST_PAIRED = 8  # factors of a product


def equal_factors(left: Sequence[Dim], right: Sequence[Dim], known: Knowledge) -> list[Equal]:
    """The equations that say as much as the products' being equal, or none if the factors do not pair off."""
    equations = _paired(left, right, known)
    if not equations and (rounded := (_with_divisors(left), _with_divisors(right))) != (list(left), list(right)):
        equations = _paired(*rounded, known)
    return equations


def _with_divisors(factors: Sequence[Dim]) -> list[Dim]:
    """Splitting an image into windows gives `49*(H // 7)*(W // 7)`, and it is `7*(H // 7)` that compares with H."""
    scale = prod(factor for factor in factors if isinstance(factor, int))
    found: list[Dim] = []
    for factor in factors:
        atom = atom_of(factor)
        if isinstance(atom, Floor) and isinstance(divisor := atom.args[1], int) and scale % divisor == 0:
            scale //= divisor
            found.append(factor * divisor)
        elif not isinstance(factor, int):
            found.append(factor)
    return [scale, *found]


def _paired(left: Sequence[Dim], right: Sequence[Dim], known: Knowledge) -> list[Equal]:
    left, right = ([factor for factor in side if factor != 1] for side in (left, right))
    size = max(len(left), len(right))
    if not 1 < size <= _MOST_PAIRED or not all(map(known.is_positive, (*left, *right))):
        return []
    left, right = ([*side, *[1] * (size - len(side))] for side in (left, right))
    for small, large in ((left, right), (right, left)):
        partners = [[j for j, big in enumerate(large) if known.is_at_most(factor, big)] for factor in small]
        if order := _matching(partners, []):
            return [Equal(factor, large[j]) for factor, j in zip(small, order)]
    return []


def _matching(partners: list[list[int]], chosen: list[int]) -> list[int] | None:
    """A different partner for each."""
    if len(chosen) == len(partners):
        return chosen
    if not all(partners):
        return None
    for partner in partners[len(chosen)]:
        if partner not in chosen and (found := _matching(partners, [*chosen, partner])):
            return found
    return None
