"""The factors of a dim, and products without the factors that they share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import gcd

from tosashape.ir.symbolic.dims import Dim, Poly, divide_exactly, numeric_factor, polynomial


def factorize(dim: Dim) -> list[Dim]:
    """A positive number, the atoms that every term has, and what is left: `2*b*s + 2*b*p` gives 2, b and s + p."""
    if isinstance(dim, int):
        return [dim]
    scale = numeric_factor(dim)
    monomials = [list(monomial) for monomial, _ in dim.terms]
    shared: list[Dim] = []
    for atom in () if dim.constant else dim.terms[0][0]:
        if all(atom in monomial for monomial in monomials):
            shared.append(atom.dim)
            for monomial in monomials:
                monomial.remove(atom)
    sums = {tuple(monomial): c // scale for monomial, (_, c) in zip(monomials, dim.terms)}
    constant = sums.pop((), dim.constant // scale)
    return [scale, *shared, polynomial(sums.items(), constant)]


def cancel(
    left: Iterable[Dim], right: Iterable[Dim], nonzero: Callable[[Dim], bool] = lambda _: True
) -> tuple[list[Dim], list[Dim]]:
    """Two products without the nonzero factors that they share. Each list starts with its numeric factor."""
    scales = [1, 1]
    sides: tuple[list[Dim], list[Dim]] = ([], [])
    for side, dims in enumerate((left, right)):
        for dim in dims:
            for factor in factorize(dim):
                if isinstance(factor, int):
                    scales[side] *= factor
                elif factor in sides[1 - side] and nonzero(factor):
                    sides[1 - side].remove(factor)
                else:
                    sides[side].append(factor)
    for mine, theirs in (sides, sides[::-1]):
        for factor in [f for f in mine if isinstance(f, Poly) and f.atom is None and nonzero(f)]:
            for index, other in enumerate(theirs):
                if (rest := divide_exactly(other, factor)) is not None:
                    mine.remove(factor)
                    theirs[index] = rest
                    break
    common = gcd(*scales) or 1
    return [scales[0] // common, *sides[0]], [scales[1] // common, *sides[1]]
