"""Reassociations: the groups of axes that collapse a shape into one of lower rank, as in MLIR."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules.op import Dims
from tosashape.shape_syntax import ShapeLike, read_shape

Groups = list[list[int]]
GroupsLike = Sequence[Sequence[int]]

_MAP = re.compile(r"(?:affine_map\s*+<\s*+)?\(([\w\s,$.]*+)\)\s*+->\s*+\(([\w\s,$.]*+)\)\s*+>?")


def find_groups(one: Dims, other: Dims, equal: Callable[[Dim, Dim], bool] = operator.eq) -> Groups | None:
    """Each group is as short as it can be, so a 1 joins the group after it, or else the last."""
    if len(one) == len(other):
        return None
    low, high = sorted((one, other), key=len)
    if not low:
        return [] if all(equal(dim, 1) for dim in high) else None

    @cache
    def rest(group: int, start: int) -> Groups | None:
        if group == len(low):
            return [] if start == len(high) else None
        size: Dim = 1
        for end in range(start + 1, len(high) - len(low) + group + 2):
            size *= high[end - 1]
            if equal(size, low[group]) and (later := rest(group + 1, end)) is not None:
                return [list(range(start, end)), *later]
        return None

    return rest(0, 0)


def _named_dims(shape: ShapeLike) -> Dims:
    dims = read_shape(shape)
    if None in dims:
        raise UsageError("nothing can be proved of a ?: give each dim a name, as in Bx4xSx16")
    return tuple([dim for dim in dims if dim is not None])


def reassociation(one: ShapeLike, other: ShapeLike) -> Groups | None:
    """The groups that collapse the shape of higher rank into the other, whatever the symbols stand for.

    None for equal ranks, and for shapes that no grouping relates.
    """
    return find_groups(_named_dims(one), _named_dims(other))


def first_bad_group(groups: GroupsLike, rank: int | None = None) -> int | None:
    """The position of the first group that is empty, out of order or not contiguous; None if all are good.

    Given a rank, the groups must also hold just its axes. Where some are left over, the last group is the bad one.
    """
    count = 0
    for position, group in enumerate(groups):
        start, count = count, count + len(group)
        if count == start or list(group) != list(range(start, count)) or (rank is not None and count > rank):
            return position
    return len(groups) - 1 if groups and rank is not None and count < rank else None


def check_reassociation(groups: GroupsLike, rank: int | None = None) -> None:
    """Raise a `UsageError` that names the first bad group, if there is one."""
    if (bad := first_bad_group(groups, rank)) is not None:
        axes = "the axes" if rank is None else f"all {rank} axes"
        listed = shorten(str(list(groups[bad])))
        raise UsageError(f"group {bad}, {listed}, is bad: the groups must list {axes} in order, with none empty")


def compose_reassociations(one: GroupsLike, other: GroupsLike) -> Groups | None:
    """The groups of two collapses, or two expansions, in a row. None if neither continues the other."""
    check_reassociation(one)
    check_reassociation(other)
    for fine, coarse in ((one, other), (other, one)):
        if not coarse or sum(map(len, coarse)) == len(fine):
            return [[axis for position in group for axis in fine[position]] for group in coarse]
    return None


def to_affine_maps(groups: GroupsLike) -> list[str]:
    """One map for each group, from all the axes to its own."""
    check_reassociation(groups)
    names = [", ".join(f"d{axis}" for axis in group) for group in groups]
    return [f"affine_map<({', '.join(names)}) -> ({each})>" for each in names]


def from_affine_maps(maps: Iterable[str]) -> Groups:
    groups, ranks = [], set()
    for text in [maps] if isinstance(maps, str) else maps:
        match = _MAP.fullmatch(text.strip())
        axes, results = ([name.strip() for name in side.split(",")] for side in (match.groups() if match else ("", "")))
        positions = {name: axis for axis, name in enumerate(axes) if name}
        if len(positions) < len(axes) or not positions.keys() >= set(results):
            raise UsageError(f"expected a map such as affine_map<(d0, d1, d2) -> (d0, d1)>, found '{shorten(text)}'")
        groups.append([positions[name] for name in results])
        ranks.add(len(axes))
    if len(ranks) > 1:
        raise UsageError("the maps of a reassociation must all have the same number of dims")
    check_reassociation(groups, min(ranks, default=None))
    return groups
