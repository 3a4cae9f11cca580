"""Looking inside dims: which atoms they hold, and what they become when those are replaced."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from tosashape.ir.symbolic.dims import (
    Atom,
    Broadcast,
    Dim,
    Poly,
    Subtotal,
    Symbol,
    maximum,
    total,
)


def map_atoms(dim: Poly, image: Callable[[Atom], Dim]) -> Dim:
    """The polynomial with each of its own atoms replaced."""
    constant = dim.constant
    parts: list[Dim] = []
    for monomial, coefficient in dim.terms:
        part: Dim = coefficient
        for atom in monomial:
            part = image(atom) * part
        if isinstance(part, int):
            constant += part
        else:
            parts.append(part)
    if not parts:
        return constant
    return (parts[0] if len(parts) == 1 else total(parts)) + constant


class Substitution(dict[Atom, Dim]):
    """Values for some atoms. Calling it puts them into a dim, and remembers the atoms that it met on the way."""

    __slots__ = ()

    def __missing__(self, atom: Atom) -> Dim:
        result = self[atom] = atom.rebuild([self(arg) for arg in atom.args])
        return result

    def __call__(self, dim: Dim) -> Dim:
        if isinstance(dim, int):
            return dim
        return map_atoms(dim, self.__getitem__) if dim.atom is None else self[dim.atom]


class Flattening(Substitution):
    """Writes shared sums out and broadcasts as plain maxima, which is how users see them."""

    __slots__ = ()

    def __missing__(self, atom: Atom) -> Dim:
        if isinstance(atom, Subtotal):
            self[atom] = self(atom.args[0])
        elif isinstance(atom, Broadcast):
            self[atom] = maximum(*map(self, atom.args))
        else:
            return super().__missing__(atom)
        return self[atom]


def atoms_in(dims: Iterable[Dim]) -> list[Atom]:
    """Every atom in these dims, at any depth, once."""
    seen: dict[Atom, None] = {}
    work = list(dims)
    for dim in work:
        if isinstance(dim, Poly):
            for monomial, _ in dim.terms:
                for atom in monomial:
                    if atom not in seen:
                        seen[atom] = None
                        work += atom.args
    return list(seen)


def symbols_in(dims: Iterable[Dim]) -> list[Symbol]:
    return [atom for atom in atoms_in(dims) if isinstance(atom, Symbol)]
