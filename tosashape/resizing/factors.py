"""Axes as ordered products of factors, so that H*W tokens split back into H and W. All sizes here are the old ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod


class Factor:
    """An axis, or a part of one. Factors that were joined have one size, whatever that becomes."""

    __slots__ = ("_joined", "_parts", "is_cell", "size")

    def __init__(self, size: int, parts: Sequence[Factor] = (), is_cell: bool = False) -> None:
        self.size = size
        self.is_cell = is_cell  # a 1 that a window made of a map, and that may grow with the map
        self._parts = parts  # outermost first
        self._joined: Factor | None = None

    def root(self) -> Factor:
        root = self
        while root._joined:
            root = root._joined
        if root is not self:
            self._joined = root
        return root

    def leaves(self) -> list[Factor]:
        """The factors that nothing splits, outermost first. A 1 has none, unless it is a cell."""
        root = self.root()
        return leaves_of(root._parts) if root._parts else [root] if root.size != 1 or root.is_cell else []

    def join(self, other: Factor) -> None:
        """Of two leaves."""
        if other is not self:
            other._joined = self

    def split(self, outer: Factor) -> Factor:
        """Make a leaf the product of `outer` and what is left, which is given."""
        self._parts = outer, Factor(self.size // outer.size)
        return self._parts[1]


Axes = tuple[Factor, ...]
ONE = Factor(1)


def leaves_of(axes: Iterable[Factor]) -> list[Factor]:
    return [leaf for axis in axes for leaf in axis.leaves()]


def cells_of(axes: Iterable[Factor]) -> list[Factor]:
    return [leaf for leaf in leaves_of(axes) if leaf.is_cell]


def strides(leaves: Sequence[Factor]) -> dict[Factor, int]:
    """How far one step along each goes, once they are merged."""
    return {leaf: prod(each.size for each in leaves[at + 1 :]) for at, leaf in enumerate(leaves)}


def new_axes(sizes: Iterable[int]) -> Axes:
    return tuple([ONE if size == 1 else Factor(size) for size in sizes])


def align(left: Sequence[Factor], right: Sequence[Factor]) -> list[Factor]:
    """Join two lists of factors with one product. Gives those that cannot be paired, as in 4*6 beside 6*4."""
    ones, others = ([leaf for leaf in leaves_of(axes)[::-1] if not leaf.is_cell] for axes in (left, right))
    tangled: list[Factor] = []
    while ones and others:
        one, other = _next_leaf(ones), _next_leaf(others)
        if one.size == other.size:
            one.join(other)
        elif one.size % other.size == 0:
            ones.append(one.split(other))
        elif other.size % one.size == 0:
            others.append(other.split(one))
        else:
            runs = [one], [other]
            while difference := prod(each.size for each in runs[0]) - prod(each.size for each in runs[1]):
                runs[difference > 0].append(_next_leaf((ones, others)[difference > 0]))
            tangled += runs[0] + runs[1]
    return tangled


def unshared(one: Factor, other: Factor) -> tuple[list[Factor], list[Factor]]:
    """What is left to align of each. 2*L and L*2 are equal at any size, and to align them whole would split L."""
    ones, others = one.leaves(), other.leaves()
    shared = set(ones) & set(others)
    are_alike = [leaf.size for leaf in ones] == [leaf.size for leaf in others]
    if are_alike or any(ones.count(leaf) != others.count(leaf) for leaf in shared):
        return ones, others
    return [leaf for leaf in ones if leaf not in shared], [leaf for leaf in others if leaf not in shared]


def _next_leaf(stack: list[Factor]) -> Factor:
    """A factor that stands in both lists may have been split since it was put here."""
    first, *rest = stack.pop().leaves()
    stack += reversed(rest)
    return first


def regroup(axes: Axes, sizes: Sequence[int]) -> tuple[Axes, list[Factor]]:
    """The axes that a reshape makes of these, and the factors that it tangles."""
    sources = [axis for axis in axes if axis.size != 1]
    result = [ONE] * len(sizes)
    places = [place for place, size in enumerate(sizes) if size != 1]
    for end in (0, -1):  # most axes pass through whole
        while places and sources[end].size == sizes[places[end]]:
            result[places.pop(end)] = sources.pop(end)
    for place in places:
        result[place] = Factor(sizes[place])
    return tuple(result), align(sources, [result[place] for place in places]) if places else []
