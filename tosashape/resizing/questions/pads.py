"""`pad`: padding that is no window's own: a `tosa.pad`, a uniform constant at one end, or a convolution's surplus."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from tosashape.ir.symbolic.dims import Dim, floordiv, mod
from tosashape.resizing import scans
from tosashape.resizing.factors import Factor
from tosashape.resizing.question import NEEDS_NUMBER, Meaning, Option, Site, Sizes
from tosashape.resizing.questions.common import matched, merge_obstacle, settled
from tosashape.resizing.questions.paddings import NOT_OWN, Slide
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation

Placing = Callable[[Dim, Dim, Dim], Meaning]  # of the axis's length, and what comes before and after it
_MOST_MULTIPLE = 4096
_SHARES = (Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2), Fraction(3))


def pad_site(reach: Reach, derivation: Derivation, is_restored: bool) -> Site:
    """A pad `is_restored` if `--padding` has already made it what the source gives its window."""
    op, axis, (source,), factor = derivation
    structure = reach.structure
    before, after = structure.numbers(op, "padding")[2 * axis : 2 * axis + 2]
    obstacle = merge_obstacle(reach, source)

    def place(n: Dim, before: Dim, after: Dim) -> Meaning:
        is_static = isinstance(before, int) and isinstance(after, int)
        entries = {2 * axis: before, 2 * axis + 1: after}
        reason = obstacle if is_static else NEEDS_NUMBER
        return Meaning(n + before + after, before, lambda writer: writer.edit("padding", entries), reason)

    users = structure.users[op.results[0]]
    is_undone = all(
        user.name == "tosa.slice" and structure.axes[user.results[0]][axis].size == source.size for user in users
    )
    cropped = op.operands[0].owner
    undoes = (
        cropped in structure.operands
        and cropped.name == "tosa.slice"
        and structure.operands[cropped][0][axis].size == factor.size
    )
    is_shift = (is_undone or undoes) and not (before and after)
    if is_restored:
        return settled(derivation, lambda sizes: place(sizes.of(source), before, after))
    if is_shift and (2 * (before + after) < source.size or any(scans.is_step(structure, user) for user in users)):
        text = "a pad that only shifts keeps its amount"
        return settled(derivation, lambda sizes: place(sizes.of(source), before, after), "pad", text)
    return amounts_site(reach, derivation, source, (before, after), place, reach.matches(derivation))


def filling_site(reach: Reach, derivation: Derivation) -> Site:
    op, axis, (source,), factor = derivation
    is_last = factor is reach.structure.operands[op][-1][axis]

    def place(n: Dim, before: Dim, after: Dim) -> Meaning:
        if before + after == 0:
            return Meaning(1, "none", obstacle="nothing would be left of the constant that pads it")
        return Meaning(before + after)

    return amounts_site(reach, derivation, source, (0, factor.size) if is_last else (factor.size, 0), place, [])


def merged_site(reach: Reach, derivation: Derivation, slide: Slide) -> Site:
    """What is equal at both ends is taken for the convolution's own, as far as it keeps the size."""
    axis, own = derivation.axis, min(slide.before, slide.after, (slide.extent - 1) // 2)

    def place(n: Dim, before: Dim, after: Dim) -> Meaning:
        span = n + before + after + 2 * own - slide.extent
        entries = {2 * axis - 2: before + own, 2 * axis - 1: after + own}
        reason = "" if isinstance(before + after, int) else NEEDS_NUMBER
        if isinstance(span, int) and span % slide.stride:
            reason = NOT_OWN
        return Meaning(floordiv(span, slide.stride) + 1, before, lambda writer: writer.edit("pad", entries), reason)

    source, ends = derivation.sources[0], (slide.before - own, slide.after - own)
    if scans.counts_all(reach.structure, derivation.op):
        return settled(derivation, lambda sizes: place(sizes.of(source), *ends))
    return amounts_site(reach, derivation, source, ends, place, [])


def amounts_site(
    reach: Reach,
    derivation: Derivation,
    source: Factor,
    ends: tuple[int, int],
    place: Placing,
    matches: Sequence[Factor],
) -> Site:
    amounts = _Amounts(source, ends, place)
    text = f"this pads {source.size} to {amounts.total}, and the file does not say by how much it pads {{new}}"
    awaits = [derivation.factor] * (derivation.factor in matches)
    options, likeness = amounts.options(matches), (derivation.op.name, source.size, ends)
    return Site(
        "pad", derivation.op, [source, *matches], text, options, likeness, factor=derivation.factor, awaits=awaits
    )


class _Amounts:
    def __init__(self, source: Factor, ends: tuple[int, int], place: Placing) -> None:
        self._source, self._place = source, place
        self._before, self._after = ends
        self._amount, self.total = sum(ends), source.size + sum(ends)

    def options(self, matches: Sequence[Factor]) -> Iterator[Option]:
        amount, total, old = self._amount, self.total, self._source.size
        yield Option("fixed", f"by {amount}", self._by("fixed", lambda sizes, n: amount), reading="pad")
        if matches:
            text = "up to the size of the map that it joins"
            yield Option("match", text, self._by("", lambda sizes, n: matched(sizes, matches) - n))
        yield Option("total", f"up to {total}", self._by("total", lambda sizes, n: total - n))
        multiples = [each for each in range(amount + 1, min(total, _MOST_MULTIPLE) + 1) if total % each == 0]
        for multiple in sorted(multiples, key=lambda each: (each.bit_count() > 1, each)):
            yield self._multiple(multiple)
        for share in _SHARES:
            if old * share // 1 == amount > 2:
                yield Option("fraction", f"by {share} times its length", self._share(share))
                break

    def _multiple(self, multiple: int) -> Option:
        name = f"multiple:{multiple}"
        return Option(name, f"up to a multiple of {multiple}", self._by(name, lambda sizes, n: mod(-n, multiple)))

    def _share(self, share: Fraction) -> Callable[[Sizes], Meaning]:
        return self._by("", lambda sizes, n: floordiv(n * share.numerator, share.denominator))

    def _by(self, name: str, amount_at: Callable[[Sizes, Dim], Dim]) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            amount = amount_at(sizes, n := sizes.of(self._source))
            if isinstance(amount, int) and amount < 0 and not (sizes.is_generic and name == "total"):
                # The source may then cut, as PyTorch's pad does, so this rules nothing out.
                size = self._place(n + amount, 0, 0).size
                return Meaning(size, "cut", obstacle=f"{n} is more than the {n + amount} that it pads up to")
            found = self._place(n, *self._shared_out(amount))
            # Amounts that agree at one remainder need not at the next.
            return found._replace(detail=name) if sizes.is_generic and name.startswith("multiple") else found

        return meaning

    def _shared_out(self, amount: Dim) -> tuple[Dim, Dim]:
        before, after = self._before, self._after
        if before and after and abs(before - after) <= 1 and amount != self._amount:
            first = floordiv(amount + (before > after), 2)
            return first, amount - first
        return (before, amount - before) if after > before else (amount - after, after)
