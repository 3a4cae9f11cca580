"""One condition for each maximal set of dims that broadcast together, since one for each op would be quadratic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from tosashape.ir.symbolic.conditions import Broadcastable, Condition
from tosashape.ir.symbolic.dims import Broadcast, Dim, atom_of, broadcast_members


class _Masks(dict[Dim, int]):
    """The members of a dim, with one bit for each."""

    def __missing__(self, dim: Dim) -> int:
        atom = atom_of(dim)
        self[dim] = self.union(atom.args) if isinstance(atom, Broadcast) else 1 << len(self)
        return self[dim]

    def union(self, dims: Iterable[Dim]) -> int:
        return reduce(or_, map(self.__getitem__, dims))


def _some_member(dim: Dim) -> Dim:
    while isinstance(atom := atom_of(dim), Broadcast):
        dim = atom.args[0]
    return dim


def maximal_sets(conditions: Iterable[Condition]) -> Iterator[tuple[Condition, Condition]]:
    """Each of these `Broadcastable` conditions that no other includes, and the same with its members written out."""
    masks = _Masks()
    sets = {masks.union(condition.dims): condition for condition in conditions}
    holders: dict[Dim, list[int]] = {}
    for mask, condition in sorted(sets.items(), key=lambda item: -item[0].bit_count()):
        rivals = min((holders.get(_some_member(dim), []) for dim in condition.dims), key=len)
        if not any(mask & larger == mask for larger in rivals):
            members = broadcast_members(condition.dims)
            for member in members:
                holders.setdefault(member, []).append(mask)
            if len(members) > 1:
                yield condition, Broadcastable(*members)
