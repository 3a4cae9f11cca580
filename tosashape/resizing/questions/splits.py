"""`split`: a reshape that splits a changing dim. One of the parts grows, and the others stay."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import isqrt

from tosashape.ir.program import Operation
from tosashape.ir.symbolic.dims import Dim, floordiv, product
from tosashape.resizing import families
from tosashape.resizing.factors import Factor
from tosashape.resizing.question import NEEDS_NUMBER, Meaning, Misfit, Option, Site, Sizes, unwritable
from tosashape.resizing.reach import Reach


class Splits:
    """A site for each factor that an input or an op gives whole, and that has several leaves."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        made = [*reach.inputs.values(), *[each.factor for each in reach.derivations]]
        split = {tuple(factor.leaves()): factor for factor in made if len(reach.changing([factor])) > 1}
        self._splitters = self._first_apart({leaf for leaves in split for leaf in leaves}) if split else {}
        self.sites = {leaves: self._site(factor) for leaves, factor in split.items()}

    def _first_apart(self, leaves: set[Factor]) -> dict[Factor, Operation]:
        """The first op whose result has an axis that starts with each."""
        structure, found = self._reach.structure, dict[Factor, Operation]()
        for op in structure.operands:
            for axis in structure.axes[op.results[0]] if op.results else ():
                if (first := axis.leaves()[:1]) and first[0] in leaves:
                    found.setdefault(first[0], op)
        return found

    def _site(self, factor: Factor) -> Site:
        leaves, reach = factor.leaves(), self._reach
        ops = [self._splitters[leaf] for leaf in leaves[::-1] if leaf in self._splitters]
        op = ops[0] if ops else next(iter(reach.structure.operands))
        sizes = [leaf.size for leaf in leaves]
        parts = " x ".join(map(str, sizes))
        text = f"this '{op.name}' splits {factor.size} into {parts}, and the file does not say how it splits {{new}}"
        options = list(self._options(factor))
        return Site("split", op, [factor], text, options, (*sizes, *[option.name for option in options]))

    def _options(self, factor: Factor) -> Iterator[Option]:
        leaves = factor.leaves()
        for at, leaf in enumerate(leaves):
            if self._reach.may_change(leaf) and leaves.count(leaf) == 1:
                rest, count = factor.size // leaf.size, factor.size // leaves[-1].size
                name, text = f"part:{at}", f"the {leaf.size} in the middle changes"
                if at == 0:
                    name, text = "size", f"parts of {rest}, as reshape(-1, {rest})"
                elif at == len(leaves) - 1:
                    name, text = "count", f"{count} parts, as reshape({count}, -1)"
                yield Option(name, text, _growing(factor, at), reading="reshape")
        if len(leaves) == 2 and leaves[0].size == leaves[1].size:
            yield Option("square", "a square, whose side is the root of the length", _square(factor))
        if len(set(leaves)) < len(leaves) or len({axis for _, axis in self._reach.origins([factor])}) > 1:
            reason = "several dims make this one, and the file does not say how a reshape splits it again"
            yield Option("other", "by the sizes of other dims", _otherwise(factor, reason))


def _sizes_so_far(sizes: Sizes, leaves: list[Factor]) -> list[Dim]:
    return [sizes.of(leaf) if sizes.is_known(leaf) else leaf.size for leaf in leaves]


def _growing(factor: Factor, at: int) -> Callable[[Sizes], Meaning]:
    def meaning(sizes: Sizes) -> Meaning:
        n, parts = sizes.of(factor), _sizes_so_far(sizes, factor.leaves())
        rest = product(parts[:at] + parts[at + 1 :])
        if isinstance(n, int) and isinstance(rest, int) and n % rest:
            reason = f"it splits off {rest}, which does not divide {n}"
            if at and n >= rest and n % (n // rest) == 0 and len(parts) == 2:  # as reshape(-1, n // count)
                return Meaning(n, (n // (n // rest), n // rest), parts=(n // (n // rest), n // rest))
            if at:
                raise Misfit(reason)
            # A stride or a window takes such a length too, and an exporter then writes a pad or a cut as well.
            return Meaning(n, "remainder", obstacle=reason, parts=tuple(parts))
        parts[at] = floordiv(n, rest)
        return Meaning(n, tuple(parts), parts=tuple(parts))

    return meaning


def _square(factor: Factor) -> Callable[[Sizes], Meaning]:
    def meaning(sizes: Sizes) -> Meaning:
        n = sizes.of(factor)
        if sizes.is_generic or not isinstance(n, int):
            return _otherwise(factor, NEEDS_NUMBER)(sizes)
        if isqrt(n) ** 2 != n:
            raise Misfit(f"it makes a square, and {n} is none")
        return Meaning(n, (isqrt(n),) * 2, parts=(isqrt(n),) * 2)

    return meaning


def _otherwise(factor: Factor, reason: str) -> Callable[[Sizes], Meaning]:
    def meaning(sizes: Sizes) -> Meaning:
        if any(map(sizes.is_known, factor.leaves())):
            raise Misfit("other ops give its parts their sizes")
        return Meaning(sizes.of(factor), "other", obstacle=reason, parts=tuple([leaf.size for leaf in factor.leaves()]))

    return meaning


def lone_windows(reach: Reach, splits: Splits) -> Iterator[Site]:
    """Where a map has shrunk to one window of attention, the exporter has dropped the split of earlier layers."""
    structure = reach.structure
    inner = {leaf for leaves in splits.sites for leaf in leaves[1:]}
    parts = {leaf for leaves in splits.sites for leaf in leaves}
    sides: dict[int, set[int]] = {0: set(), -1: set()}  # by the axis of a matmul that has them
    for op in structure.operands if inner else ():
        if op.name not in families.MATMULS or not structure.dependent.issuperset(op.operands[:2]):
            continue
        for place, seen in sides.items():  # a window's elements attend to each other, or each to its like in the others
            for leaf in reach.changing([structure.operands[op][0][place]]):
                if leaf in inner:
                    seen.add(leaf.size)
                elif leaf.size in seen and leaf not in parts:
                    reason = "the exporter has left out the split into one window: export it at a larger size"
                    options = [
                        Option("count", "all of the map at once", lambda sizes: Meaning()),
                        unwritable("size", f"in windows of {leaf.size}", reason),
                    ]
                    text = f"this matmul works on a map of {leaf.size}, which may be one window, as in earlier layers"
                    yield Site("split", op, [leaf], text, options, ("lone", leaf.size))
