"""`resize`: a `tosa.resize` keeps its factor, its size, or the size of another map. So may a tile."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from math import prod

from tosashape.idioms.sampling_grid import SAMPLERS, Sampler, SamplingGrid
from tosashape.ir.constants import is_float
from tosashape.ir.program import Operation
from tosashape.ir.symbolic.dims import Dim, floordiv
from tosashape.resizing.factors import Factor
from tosashape.resizing.question import NEEDS_NUMBER, Meaning, Misfit, Odds, Option, Site, Sizes, unless
from tosashape.resizing.questions.common import as_variants, matched
from tosashape.resizing.questions.rescales import scale_by
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation
from tosashape.resizing.writer import Unwritable, Writer
from tosashape.rules.windows import resize_span

Length = Callable[[Sizes, Dim], Dim]  # of the result, by that of the input
_Ends = tuple[tuple[SamplingGrid, tuple[int, int]], ...]  # for each axis, with its lengths before and after
_MOST_DENOMINATOR = 64
_MOST_REMEMBERED = 256


def lengths(
    pairs: Sequence[tuple[int, int]],
    at: int,
    matches: Sequence[Factor] | None,
    may_align: bool,
    given: Sequence[Fraction] = (),
) -> Iterator[tuple[str, str, Length]]:
    """What the source may have told a resize, as a name, a text and a length along axis `at` of the old `pairs`."""
    after = pairs[at][1]
    factors = given or [_simplest_factor(pairs) or _simplest_factor([pair]) or Fraction(*pair[::-1]) for pair in pairs]
    steps = {Fraction(new - 1, old - 1) if old > 2 else Fraction(0) for old, new in pairs}
    step, factor = min(steps), factors[at]

    def scaled(sizes: Sizes, n: Dim) -> Dim:
        return floordiv(n * factor.numerator, factor.denominator)

    if may_align and len(steps) == 1 and step > 1 and step.denominator == step.numerator.bit_count() == 1:
        yield (
            "factor",
            f"{step} steps between each two elements, as in DeepLab",
            lambda sizes, n: (n - 1) * int(step) + 1,
        )
    else:
        text = f"times {' and '.join(map(str, dict.fromkeys(factors)))}"
        yield "factor", text, scaled
    if matches is not None:  # the other axis may be the one that has any
        text = "to the size of the input, or of the map that it joins"
        yield "match", text, lambda sizes, n: matched(sizes, matches) if matches else after
    yield "size", f"to {'x'.join(str(new) for _, new in pairs)}", lambda sizes, n: after
    for kept, side in enumerate(("height", "width")) if len(pairs) == 2 else ():
        text = f"to a {side} of {pairs[kept][1]}, and the other side times {factors[1 - kept]}"
        yield f"size:{side}", text, (lambda sizes, n: after) if kept == at else scaled


def _simplest_factor(pairs: Sequence[tuple[int, int]]) -> Fraction | None:
    """Frameworks round down, so 9 to 4 is a half."""
    for denominator in range(1, _MOST_DENOMINATOR + 1):
        numerator = max(-(-new * denominator // old) for old, new in pairs)
        if all(old * numerator // denominator == new for old, new in pairs):
            return Fraction(numerator, denominator)
    return None


@lru_cache(_MOST_REMEMBERED)
def _samplers_of(ends: _Ends, is_nearest: bool) -> Mapping[str, Sampler]:
    """Those that sample as the file does."""
    return {
        name: sampler
        for name, sampler in SAMPLERS.items()
        if sampler.is_nearest == is_nearest
        and all(
            sampler.grid(*pair).samples(*pair, is_nearest) == grid.samples(*pair, is_nearest) for grid, pair in ends
        )
    }


@lru_cache(_MOST_REMEMBERED)
def _given_factors(ends: _Ends) -> tuple[Fraction, ...]:
    """Steps that do not follow from the lengths, but give them, show the factors."""
    are_rounded = any(old * grid.n != new * grid.d for grid, (old, new) in ends)
    are_given = all(old * grid.n // grid.d == new for grid, (old, new) in ends)
    return tuple([Fraction(grid.n, grid.d) for grid, _ in ends if are_rounded and are_given])


class Resize:
    def __init__(
        self,
        reach: Reach,
        op: Operation,
        taps: int,
        pairs: Mapping[int, tuple[int, int]],
        grids: Mapping[int, SamplingGrid],
        write: Callable[[Writer, int, SamplingGrid], None],
    ) -> None:
        """`pairs` are the old lengths before and after it, by each axis that has more than one element before."""
        self._reach, self._op, self._pairs, self._grids, self._write = reach, op, pairs, grids, write
        self._taps, self._is_nearest = taps, taps == 1
        ends = tuple(zip(grids.values(), pairs.values()))
        self._samplers = _samplers_of(ends, self._is_nearest)
        self._may_align = any(each.aligns_corners for each in self._samplers.values())
        self._given = () if self._may_align else _given_factors(ends)

    @classmethod
    def of(cls, reach: Reach, op: Operation) -> Resize:
        """A `tosa.resize`."""
        structure = reach.structure
        scale, offset, border = (structure.numbers(op, name) for name in ("scale", "offset", "border"))
        ends = zip(structure.operands[op][0][1:3], structure.axes[op.results[0]][1:3])
        pairs = {axis: (old.size, new.size) for axis, (old, new) in enumerate(ends, 1) if old.size > 1}
        grids = {
            axis: SamplingGrid(scale[2 * axis - 2], scale[2 * axis - 1], offset[axis - 1], border[axis - 1])
            for axis in pairs
        }
        return cls(reach, op, 2 if structure.word(op, "mode") == "BILINEAR" else 1, pairs, grids, _write)

    def _samples(self, grid: SamplingGrid, before: int, after: int) -> Hashable:
        return grid.samples(before, after, self._is_nearest)

    def site(self, derivation: Derivation) -> Site:
        op, axis, (source, *loose), factor = derivation
        reach, pairs = self._reach, list(self._pairs.values())
        matches = [*reach.matches(derivation), *loose]
        # The options must be the same for both axes.
        has_match = any(reach.matches(each) or each.sources[1:] for each in reach.derivations_of(op))
        options = []
        for name, text, length in lengths(
            pairs, list(self._pairs).index(axis), matches if has_match else None, self._may_align, self._given
        ):
            options += self._variants(derivation, name, text, length)
        old, new = ("x".join(map(str, each)) for each in zip(*pairs))
        text = f"this resize takes {old} to {new}, and the file does not say what it gives at {{new}}"
        awaits = [factor] * reach.is_joined(derivation)
        likeness = self._taps, *pairs, *self._grids.values(), has_match
        return Site("resize", op, [source, *matches], text, options, likeness, factor=factor, awaits=awaits)

    def _variants(self, derivation: Derivation, name: str, text: str, length: Length) -> list[Option]:
        """Frameworks that agree at the old sizes may sample otherwise at the new ones."""
        samplers: dict[str, Sampler | None] = dict(self._samplers)
        if not samplers or (name == "factor" and (self._given or self._has_factor_in_grid())):
            samplers = {"given": None} | samplers
        reading = "upsampling" if name == "factor" else "interpolation"
        # As in a head that resizes each level to the first one's size, and so the first too.
        is_idle = all(old == new for old, new in self._pairs.values()) and self._reach.is_joined(derivation)
        return [
            Option(
                f"{name}:{key}" if len(samplers) > 1 else name,
                text + f", {sampler.text if sampler else 'sampled at steps of one over that'}" * (len(samplers) > 1),
                self._meaning(derivation, length, sampler, name == "factor"),
                Odds.SPARE if ":" in name else unless(name != "size" or not is_idle),
                reading,
            )
            for key, sampler in samplers.items()
        ]

    def _has_factor_in_grid(self) -> bool:
        """PyTorch steps by the factor that it was given, even where that does not give a whole length."""
        pairs = list(self._pairs.values())
        factor = _simplest_factor(pairs)
        return bool(factor and factor.denominator > 1) and all(
            Fraction(g.n, g.d) == factor for g in self._grids.values()
        )

    def _meaning(
        self, derivation: Derivation, length: Length, sampler: Sampler | None, is_factor: bool
    ) -> Callable[[Sizes], Meaning]:
        axis, source = derivation.axis, derivation.sources[0]
        old = self._grids[axis]

        @cache  # a search comes back to the same lengths many times
        def between(before: Dim, after: Dim, is_generic: bool) -> Meaning:
            as_it_is = floordiv(resize_span(before, old.n, old.offset, old.border), old.d) + 1
            if not isinstance(before, int) or not isinstance(after, int):
                is_kept = is_factor and (after == as_it_is or old.n * source.size == old.d * derivation.factor.size)
                return Meaning(as_it_is) if is_kept else Meaning(after, obstacle=NEEDS_NUMBER)
            if after < 1:
                raise Misfit("nothing would be left of its result")
            grid = old.reaching(before, after)
            if sampler is None and not is_factor:
                return Meaning(after, "unknown", obstacle="no framework that we know samples as it does")
            if sampler and self._samples(new := sampler.grid(before, after), before, after) != self._samples(
                grid, before, after
            ):
                grid = new
            if sampler and self._is_nearest and not is_generic and not sampler.picks_alike(before, after):
                return Meaning(after, sampler, obstacle="the framework rounds in floats, and would pick other elements")
            return Meaning(after, self._samples(grid, before, after), lambda writer: self._write(writer, axis, grid))

        return lambda sizes: between(n := sizes.of(source), length(sizes, n), sizes.is_generic)


def _write(writer: Writer, axis: int, grid: SamplingGrid) -> None:
    writer.edit("scale", {2 * axis - 2: grid.n, 2 * axis - 1: grid.d})
    writer.edit("offset", {axis - 1: grid.offset})
    writer.edit("border", {axis - 1: grid.border})
    if not is_float(writer.op.results[0].type.element) and writer.structure.word(writer.op, "mode") == "BILINEAR":
        writer.at_last(_keep_gain)


def _keep_gain(writer: Writer) -> None:
    """On integers, a bilinear resize multiplies by its two numerators, which a rescale then takes out."""
    old, new = prod(writer.structure.numbers(writer.op, "scale")[::2]), prod(writer.edited("scale")[::2])
    users = writer.structure.users[writer.op.results[0]]
    if new != old and (not isinstance(new, int) or any(user.name != "tosa.rescale" for user in users)):
        raise Unwritable("on integers its scale is in its values, and no rescale follows that could take it out")
    for user in users if isinstance(new, int) and new != old else ():
        writer.later(user, lambda writer: scale_by(writer, Fraction(old, new)))


def loose_tile_site(reach: Reach, derivation: Derivation) -> Site:
    op, axis, sources, factor = derivation

    def following(source: Factor) -> Option:
        text = f"as often as {reach.named([source])} makes it"
        return Option("", text, lambda sizes: Meaning(sizes.of(source)), reading="tile")

    options = [Option("size", f"{factor.size} times", lambda sizes: Meaning(factor.size))]
    options += as_variants("match", list(map(following, sources)))
    text = f"this tile repeats {factor.size} times, and the file does not say whether that is the size that changes"
    return Site("resize", op, sources, text, options, ("tile", axis, factor.size, len(sources)), factor=factor)
