"""The part of an axis that a slice takes, what several such parts make together, and the shares that give them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from itertools import product
from math import lcm
from typing import NamedTuple, cast

from tosashape.ir.symbolic.dims import Dim, ceildiv, floordiv, minimum

Bounds = Callable[[Dim], tuple[Dim, Dim]]  # the start and the stop, by the length of the axis
_MOST_PARTS = 10
_MOST_UNUSUAL = 4  # rules for one part. A short axis fits dozens
_SHARES = sorted(
    {Fraction(at, parts) for parts in range(2, _MOST_PARTS + 1) for at in range(1, parts)},
    key=lambda s: (s.denominator, s),
)


class Part(NamedTuple):
    whole: int
    start: int
    size: int

    @property
    def stop(self) -> int:
        return self.start + self.size

    @property
    def end(self) -> int:
        """How many elements come after it."""
        return self.whole - self.stop

    @property
    def is_centred(self) -> bool:
        return self.start > 0 and self.end > 0 and abs(self.start - self.end) <= 1


class Rule(NamedTuple):
    """One way to compute a part from the length."""

    name: str
    text: str
    bounds: Bounds
    is_usual: bool = True


class Chunk(NamedTuple):
    parts: int
    size: int  # of the first
    rules: list[Rule]  # that give them all


def cut_of(part: Part, siblings: Collection[Part]) -> int:
    """Where this slice and one other part the axis between them; else 0."""
    cut = part.start or part.size
    both = Part(part.whole, 0, cut), Part(part.whole, cut, part.whole - cut)
    return cut if part in both and all(each in siblings for each in both) else 0


def is_unrolled(part: Part, siblings: Collection[Part]) -> bool:
    """A run of single elements that reaches the far half of the axis from either end."""
    run = [Part(part.whole, part.start + step, 1) for step in (-2, -1, 0, 1, 2)]
    return part.size == 1 and sum(each in siblings for each in run) >= 3 and 2 * len(siblings) > part.whole


def chunkings(siblings: Collection[Part]) -> dict[Part, Chunk]:
    """The slices that take an axis in three or more chunks."""
    whole, found = next(iter(siblings)).whole, dict[Part, Chunk]()
    sizes = {each.size for each in siblings if not each.start}
    counts = {count for size in sizes for count in (whole // size, -(-whole // size)) if 2 < count <= len(siblings)}
    for count in sorted(counts, reverse=True):
        for rules in zip(*[_chunk_rules(at, count) for at in range(count)]):
            ends = cast("list[tuple[int, int]]", [rule.bounds(whole) for rule in rules])
            parts = [Part(whole, start, stop - start) for start, stop in ends]
            for part, rule in zip(parts, rules) if all(each in siblings for each in parts) else ():
                chunk = found.setdefault(part, Chunk(count, parts[0].size, []))
                chunk.rules.extend([rule] * (chunk.parts == count))
    return found


def _chunk_rules(at: int, count: int) -> list[Rule]:
    """For one of so many parts that are as equal as can be."""

    def rule(name: str, text: str, start: Callable[[int, Dim], Dim], takes_rest: bool = True) -> Rule:
        is_last = takes_rest and at + 1 == count
        return Rule(name, f"{count} parts, {text}", lambda n: (start(at, n), n if is_last else start(at + 1, n)))

    def uneven(i: int, n: Dim) -> Dim:
        return i * floordiv(n, count) + minimum(i, n - count * floordiv(n, count))

    return [
        rule("up", f"as chunk({count})", lambda i, n: i * ceildiv(n, count)),
        rule("down", f"of n // {count} each", lambda i, n: i * floordiv(n, count), takes_rest=False),
        rule("rest", f"of n // {count}, and the last takes the rest", lambda i, n: i * floordiv(n, count)),
        rule("even", f"from i*n // {count}", lambda i, n: floordiv(i * n, count)),
        rule("spread", f"as tensor_split({count})", uneven),
    ]


def share_rules(part: Part) -> list[Rule]:
    """Each pair of shares that gives this part, the likeliest first. The others are named by their shares."""
    lows = _shares_at(part.start, part.whole) if part.start else [Fraction(0)]
    highs = _shares_at(part.stop, part.whole) if part.end else [Fraction(1)]
    found = [
        (
            "-".join(str(each) for each in pair if 0 < each < 1),
            rule._replace(is_usual=_is_usual(part, *pair, rule.name)),
        )
        for pair in product(lows, highs)
        for rule in _roundings(*pair)
        if pair[0] < pair[1] and lcm(pair[0].denominator, pair[1].denominator) <= _MOST_PARTS
        if rule.bounds(part.whole) == (part.start, part.stop)
    ]
    unusual = [each for each in found if not each[1].is_usual]
    found = [each for each in found if each[1].is_usual] + unusual[:_MOST_UNUSUAL]
    return [rule if shares == found[0][0] else rule._replace(name=f"{shares}:{rule.name}") for shares, rule in found]


def _shares_at(place: int, whole: int) -> list[Fraction]:
    """Those that come within two elements of it."""
    return [each for each in _SHARES if abs(each.numerator * whole - place * each.denominator) < 2 * each.denominator]


def _is_usual(part: Part, low: Fraction, high: Fraction, rounding: str) -> bool:
    """Halves to quarters are rounded either way. Of sixths and eighths, people write n // 6 and n - n // 6."""
    denominators = {low.denominator, high.denominator}
    if not denominators <= {1, 2, 3, 4, 6, 8}:
        return False
    if max(denominators) <= 4 or (low * part.whole == part.start and high * part.whole == part.stop):
        return True
    ends = [share for share in (low, high) if 0 < share < 1]
    natural = {"down" if share.numerator == 1 else "up" if (1 - share).numerator == 1 else "" for share in ends}
    return natural == {rounding} or (rounding == "margins" and low.numerator == 1 and low + high == 1)


def _roundings(low: Fraction, high: Fraction) -> Iterator[Rule]:
    before, after, length, to_start, to_stop = map(_floored, (low, 1 - high, high - low, 1 - low, high))
    text = f"from {low} to {high} of it" if low else f"the first {high} of it"
    yield Rule("down", f"{text}, rounded down", lambda n: (before(n), to_stop(n)))
    yield Rule("up", f"{text}, rounded up", lambda n: (n - to_start(n), n - after(n)))
    if 0 < low < high < 1:
        yield Rule("margins", f"{text}, with its margins rounded down", lambda n: (before(n), n - after(n)))
        yield Rule("length", f"{text}, with its length rounded down", lambda n: (before(n), before(n) + length(n)))


def _floored(share: Fraction) -> Callable[[Dim], Dim]:
    numerator, denominator = share.as_integer_ratio()
    return lambda n: floordiv(n * numerator, denominator)
