"""`slice`: part of a changing axis. Each end keeps its distance from the start or the end, or its share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from tosashape.idioms.means import behind
from tosashape.idioms.pools import adaptive_cells
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, ceildiv, floordiv
from tosashape.resizing import families, scans
from tosashape.resizing.factors import Factor
from tosashape.resizing.question import Meaning, Option, Site, Sizes, unless
from tosashape.resizing.questions.common import is_merged, matched, settled
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation
from tosashape.resizing.writer import Writer

Bounds = Callable[[Dim], tuple[Dim, Dim]]  # the start and the stop, by the length of the axis
_USUAL_PARTS = (2, 3, 4, 6, 8)
_MOST_PARTS = 10


class Part(NamedTuple):
    whole: int
    start: int
    size: int

    @property
    def stop(self) -> int:
        return self.start + self.size

    @property
    def end(self) -> int:
        return self.whole - self.stop

    @property
    def is_centred(self) -> bool:
        return self.start > 0 and self.end > 0 and abs(self.start - self.end) <= 1


class Slices:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._structure = reach, reach.structure
        self._siblings: dict[tuple[Value, int], set[Part]] = defaultdict(set)  # what is taken of each value's axis
        self._longest = cache(lambda value, axis: max(self._factors[value, axis], key=lambda each: each.factor.size))
        self._ties = cache(self._ties_of)
        self._factors: dict[tuple[Value, int], list[Derivation]] = defaultdict(list)
        for each in reach.derivations:
            if each.op.name == "tosa.slice":
                self._factors[each.op.operands[0], each.axis].append(each)
                self._siblings[each.op.operands[0], each.axis].add(self._part(each))

    def _ties_of(self, value: Value, axis: int) -> frozenset[tuple[bool, bool]]:
        return frozenset(
            [(self._reach.is_joined(each), self._reach.may_change(each.factor)) for each in self._factors[value, axis]]
        )

    def _part(self, derivation: Derivation) -> Part:
        start = self._structure.numbers(derivation.op, "start")[derivation.axis]
        return Part(derivation.sources[0].size, start, derivation.factor.size)

    def site(self, derivation: Derivation) -> Site:
        reach, part, (op, axis, sources, factor) = self._reach, self._part(derivation), derivation
        siblings, ends = self._siblings[op.operands[0], axis], _Ends(derivation, part)
        if is_merged(reach, sources[0]) and part.size + min(part.start, part.end) > 1:
            ends.obstacle = "it works along an axis that several dims were merged into"
        if scan := scans.scan_at(self._structure, op):
            return settled(derivation, ends.scanned(scan), "cumulative", "a cumulative sum reaches back to the start")
        if (scan := self._scan_beside(derivation)) and part.stop <= (length := part.whole - scan.window + 1):
            part = part._replace(whole=length)
            ends = _Ends(derivation, part, scan)
            text = f"this slice takes {part.size} of {length} cumulative sums, and the file does not say which"
            return Site("slice", op, sources, text, list(ends.alone(is_shift=False)), (part, "sums"), factor=factor)
        if self.is_cell(op):
            count, at = len(siblings), sorted(siblings).index(part)
            text = "a pool to a fixed number of cells keeps that number"
            return settled(derivation, ends.cell(at, count), "pool", text)
        matches, awaits = [*reach.matches(derivation), *sources[1:]], [factor] * reach.is_joined(derivation)
        text = f"this slice takes {part.size} of {part.whole}, and the file does not say which it takes at {{new}}"
        likeness: object = part
        if not reach.may_change(sources[0]):
            options = [*ends.matching(matches, of_table=True), ends.option("length", "as it is", ends.from_start)]
        elif _pads_its_source(reach, op, axis) and 2 * part.size < part.whole:
            bounds = ends.from_start if part.start < part.end else ends.from_end
            return settled(
                derivation, ends.between(bounds), "end", "an edge that is mirrored or repeated stays that edge"
            )
        elif (count := _equal_parts(part, siblings)) > 2:
            options, likeness = list(ends.of_equal_parts(count)), (part.whole, count)
            text = (
                f"these slices take {part.whole} in {count} parts of {part.size}, and the file does not say which stays"
            )
        elif _is_unrolled(part, siblings):
            reason = "the slices take the elements one by one, as a loop does that was unrolled for that size"
            return settled(derivation, lambda sizes: Meaning(1, obstacle=reason))
        elif cut := _cut_of(part, siblings):
            options, likeness = list(ends.of_two_parts(cut)), (part.whole, "cut", cut)
            text = (
                f"these slices part {part.whole} at {cut}, as a roll does, and the file does not say where at {{new}}"
            )
        else:
            options = [*ends.alone(self._undoes_padding(derivation)), *ends.matching(matches, of_table=False)]
        over = [*sources, *matches] if likeness is part else sources
        if likeness is not part:  # the parts of one value fit or not together
            likeness = likeness, self._ties(op.operands[0], axis)
        return Site(
            "slice",
            op,
            over,
            text,
            options,
            likeness,
            factor=factor,
            awaits=awaits * (likeness is part),
            is_one_of_many=likeness is not part,
        )

    def _scan_beside(self, derivation: Derivation) -> scans.Scan | None:
        """ExecuTorch merges a slice of a cumulative sum with the one that ends the sum."""
        others = self._factors[derivation.op.operands[0], derivation.axis]
        longest = self._longest(derivation.op.operands[0], derivation.axis) if len(others) > 1 else None
        return longest and scans.scan_at(self._structure, longest.op)

    def is_cell(self, op: Operation) -> bool:
        """ExecuTorch writes a pool to a fixed size as a slice and a whole pool for each cell."""
        structure = self._structure
        users = structure.users[op.results[0]] if op.name == "tosa.slice" else []
        if (
            len(users) != 1
            or users[0].name not in families.POOLS
            or (structure.sizes(users[0].results[0]) or ())[1:3] != (1, 1)
        ):
            return False
        grids = [sorted(parts) for axis in (1, 2) if (parts := self._siblings.get((op.operands[0], axis)))]
        is_joined = [user.name for user in structure.users[users[0].results[0]]] == ["tosa.concat"]
        is_grid = all([part[1:] for part in parts] == adaptive_cells(parts[0].whole, len(parts)) for parts in grids)
        return bool(grids) and is_joined and is_grid

    def _undoes_padding(self, derivation: Derivation) -> bool:
        """Whether it takes off a transposed convolution's padding, or what a pad adds just before or after."""
        structure, (op, axis, (source, *_), factor) = self._structure, derivation
        before, after = op.operands[0].owner, structure.users[op.results[0]]
        if spread := behind(op.operands[0], "tosa.transpose_conv2d"):
            part = self._part(derivation)
            return max(part.start, part.end) < max((structure.sizes(spread.operands[1]) or (0, 0))[1:3])
        if isinstance(before, Operation) and before.name == "tosa.pad":
            return structure.operands[before][0][axis].size == factor.size
        return [user.name for user in after] == ["tosa.pad"] and structure.axes[after[0].results[0]][
            axis
        ].size == source.size


class _Ends:
    """The options for one slice along one axis."""

    def __init__(self, derivation: Derivation, part: Part, scan: scans.Scan | None = None) -> None:
        """With a `scan`, the part is of the cumulative sums, which are the start of the operand."""
        self._scan, self._surplus = scan, derivation.sources[0].size - part.whole
        self._axis, self._source, self._part = derivation.axis, derivation.sources[0], part
        self.obstacle = ""

    def from_start(self, n: Dim) -> tuple[Dim, Dim]:
        return self._part.start, self._part.stop

    def from_end(self, n: Dim) -> tuple[Dim, Dim]:
        return n - self._part.end - self._part.size, n - self._part.end

    def margins(self, n: Dim) -> tuple[Dim, Dim]:
        return self._part.start, n - self._part.end

    def meaning(self, start: Dim, size: Dim) -> Meaning:
        def write(writer: Writer) -> None:
            if self._scan:
                scans.widen(writer, self._scan, writer.dim(self._source) - self._surplus)
            writer.edit("start", {self._axis: start})
            writer.edit("size", {self._axis: size})  # even if its users fix that size, which then fixes the source's

        return Meaning(size, start, write, self.obstacle)

    def between(self, bounds: Bounds) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            start, stop = bounds(n := sizes.of(self._source) - self._surplus)
            if isinstance(n, int) and isinstance(start, int) and isinstance(stop, int):
                start, stop = max(start, 0), min(stop, n)  # as Python does
                if stop <= start:  # which a framework may well take
                    return Meaning(1, "empty", obstacle="nothing would be left of its result")
            return self.meaning(start, stop - start)

        return meaning

    def option(self, name: str, text: str, bounds: Bounds, is_usual: object = True) -> Option:
        reading = "crop" if name == "margins" else "end" if name.startswith("length") else ""
        return Option(name, text, self.between(bounds), unless(is_usual), reading)

    def alone(self, is_shift: bool) -> Iterator[Option]:
        whole, start, size = part = self._part
        near, far = sorted([start, part.end])
        is_edge = size == 1 < whole - 1  # nobody writes x[:-19] for x[0]
        is_either = near > 0 and far <= 2 * near + 4 and not part.is_centred
        code = f"as x[{start or ''}:{-part.end or ''}]"
        if not is_edge:
            yield self.option("margins", f"all but {whole - size}, {code}", self.margins)
        first = f"the first {size}" if not start else f"{size} from {start} on"
        last = f"the last {size}" if not part.end else f"{size} that end {part.end} before the end"
        from_start = self.option("length:start", f"{first}, as x[{start or ''}:{part.stop}]", self.from_start)
        from_end = self.option("length:end", f"{last}, as x[{start - whole}:{-part.end or ''}]", self.from_end)
        for option, distance in (from_start, start), (from_end, part.end):
            is_likely = (distance == near and not part.is_centred) or is_either or (size == 1 and part.is_centred)
            yield option._replace(odds=unless(is_likely and not is_shift))
        if part.is_centred:
            yield from self._centred()
        if is_edge:
            yield self.option("margins", f"all but {whole - 1}, {code}", self.margins, is_usual=False)
        else:
            yield from self._fractions(is_usual=not is_shift)

    def _centred(self) -> Iterator[Option]:
        whole, start, size = self._part
        starts: list[tuple[str, str, Callable[[Dim], Dim]]] = [
            ("centre", f"(n - {size}) // 2", lambda n: floordiv(n - size, 2)),
            ("middle", f"n // 2 - {size // 2}", lambda n: floordiv(n, 2) - size // 2),
            ("rounded", f"round((n - {size}) / 2), as in torchvision", lambda n: _half_to_even(n - size)),
        ]
        for name, code, first in starts:
            if first(whole) == start:
                yield self.option(f"length:{name}", f"the {size} in the middle, from {code}", _from(first, size))

    def _fractions(self, is_usual: bool) -> Iterator[Option]:
        whole, start, _ = part = self._part
        for parts in range(2, _MOST_PARTS + 1):
            low, high = (Fraction(round(at * parts / whole), parts) for at in (start, part.stop))
            found = [each for each in _roundings(low, high) if each[2](whole) == (start, part.stop)]
            for name, text, bounds in found:
                yield self.option(f"fraction:{name}", text, bounds, is_usual and parts in _USUAL_PARTS)
            if found:
                return

    def matching(self, matches: Sequence[Factor], of_table: bool) -> Iterator[Option]:
        """Of a table, what leaves out less than it takes may start at a fixed offset as well as end at the end."""
        whole, start, size = part = self._part
        starts: dict[str, tuple[Callable[[Dim, Dim], Dim], bool]] = {
            "start": (lambda n, k: start, (start <= part.end and not part.is_centred) or (of_table and start <= size)),
            "end": (lambda n, k: n - part.end - k, part.end < start and not part.is_centred),
            "centre": (lambda n, k: floordiv(n - k, 2), part.is_centred and (whole - size) // 2 == start),
        }
        for name, (first, is_likely) in starts.items() if matches and size > 1 else ():
            if is_likely:
                text = f"as many as the map that it joins has, from the {name}"
                yield Option(f"match:{name}", text, self._matched(matches, first), reading="table" * of_table)

    def _matched(self, matches: Sequence[Factor], first: Callable[[Dim, Dim], Dim]) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            n, size = sizes.of(self._source), matched(sizes, matches)
            start = first(n, size)
            if sizes.moves(self._source) and isinstance(stop := start + size, int) and isinstance(n, int):
                return self.between(lambda n: (start, stop))(sizes)
            return self.meaning(start, size)  # the solver says where a table is too short

        return meaning

    def of_two_parts(self, cut: int) -> Iterator[Option]:
        whole, is_first = self._part.whole, self._part.start == 0

        def option(name: str, text: str, at: Callable[[Dim], Dim], is_usual: object = True) -> Option:
            return self.option(name, text, lambda n: (0, at(n)) if is_first else (at(n), n), is_usual)

        rest = whole - cut
        yield option("length:start", f"after the first {cut}, as x[:{cut}]", lambda n: cut, rest > 1 or cut == 1)
        yield option("margins:end", f"before the last {rest}, as x[:-{rest}]", lambda n: n - rest, cut > 1 or rest == 1)
        if cut == rest:
            bounds = self.from_start if is_first else self.from_end
            yield self.option("length:both", f"{cut} at each end, as x[:{cut}] and x[-{cut}:]", bounds)
            yield self.option("margins:both", f"all but {cut} at each end, as x[:-{cut}] and x[{cut}:]", self.margins)
        for parts in range(2, _MOST_PARTS + 1) if min(cut, rest) > 1 else ():
            share = Fraction(round(cut * parts / whole), parts)
            found = [(name, text, _stop_of(bounds)) for name, text, bounds in _roundings(Fraction(0), share)[:2]]
            found = [each for each in found if each[2](whole) == cut]
            yield from (option(f"fraction:{name}", text, at, parts in _USUAL_PARTS) for name, text, at in found)
            if found:
                return

    def of_equal_parts(self, count: int) -> Iterator[Option]:
        size, at = self._part.size, self._part.start // self._part.size
        steps: list[tuple[str, str, Bounds]] = [
            (
                "up",
                f"as chunk({count})",
                lambda n: (at * ceildiv(n, count), n if at + 1 == count else (at + 1) * ceildiv(n, count)),
            ),
            ("down", f"of n // {count} each", lambda n: (at * floordiv(n, count), (at + 1) * floordiv(n, count))),
            ("even", f"from i*n // {count}", lambda n: (floordiv(at * n, count), floordiv((at + 1) * n, count))),
        ]
        for name, text, bounds in steps if size > 1 else ():
            yield self.option(f"fraction:{name}", f"{count} parts, {text}", bounds)
        reason = "another number of parts needs other ops, as when a loop was unrolled: export it at that size"
        more = Meaning(size, "more parts", obstacle=reason)
        yield Option("length", f"as many parts of {size} as there are, as split({size})", lambda sizes: more)

    def cell(self, at: int, count: int) -> Callable[[Sizes], Meaning]:
        return self.between(lambda n: (floordiv(at * n, count), ceildiv((at + 1) * n, count)))

    def scanned(self, scan: scans.Scan) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            plain = self.between(self.margins)(sizes)

            def write(writer: Writer) -> None:
                writer.edit("size", {self._axis: plain.size})
                scans.widen(writer, scan, plain.size)

            return plain._replace(write=write)

        return meaning


def _from(first: Callable[[Dim], Dim], size: int) -> Bounds:
    return lambda n: (first(n), first(n) + size)


def _stop_of(bounds: Bounds) -> Callable[[Dim], Dim]:
    return lambda n: bounds(n)[1]


def _half_to_even(n: Dim) -> Dim:
    """Python's round(n / 2)."""
    return floordiv(n + 1, 4) + floordiv(n + 2, 4)


def _roundings(low: Fraction, high: Fraction) -> list[tuple[str, str, Bounds]]:
    def down(n: Dim, share: Fraction) -> Dim:
        return floordiv(n * share.numerator, share.denominator)

    text = f"from {low} to {high} of it" if low else f"the first {high} of it"
    found: list[tuple[str, str, Bounds]] = [
        ("down", f"{text}, rounded down", lambda n: (down(n, low), down(n, high))),
        ("up", f"{text}, rounded up", lambda n: (n - down(n, 1 - low), n - down(n, 1 - high))),
    ]
    if 0 < low < high < 1:
        found.append(
            ("margins", f"{text}, with its margins rounded down", lambda n: (down(n, low), n - down(n, 1 - high)))
        )
        found.append(
            (
                "length",
                f"{text}, with its length rounded down",
                lambda n: (down(n, low), down(n, low) + down(n, high - low)),
            )
        )
    return found


def _equal_parts(part: Part, siblings: set[Part]) -> int:
    """How many parts of this size the slices of one value take it in, if they do."""
    count, rest = divmod(part.whole, part.size)
    if rest or part.start % part.size or count > len(siblings):
        return 0
    return count * all(Part(part.whole, at * part.size, part.size) in siblings for at in range(count))


def _is_unrolled(part: Part, siblings: set[Part]) -> bool:
    """A run of single elements that reaches the far half of the axis from either end."""
    run = [Part(part.whole, part.start + step, 1) for step in (-2, -1, 0, 1, 2)]
    return part.size == 1 and sum(each in siblings for each in run) >= 3 and 2 * len(siblings) > part.whole


def _cut_of(part: Part, siblings: set[Part]) -> int:
    """Where this slice and one other part the axis between them; else 0."""
    cut = part.start or part.size
    both = {Part(part.whole, 0, cut), Part(part.whole, cut, part.whole - cut)}
    return cut if part in both and both <= siblings else 0


def _pads_its_source(reach: Reach, op: Operation, axis: int) -> bool:
    """Whether it is only put beside the whole, as in a reflected or a circular pad."""
    users = reach.structure.users[op.results[0]]
    if [user.name for user in users] in (["tosa.reverse"], ["tosa.tile"]):
        users = reach.structure.users[users[0].results[0]]
    return bool(users) and all(
        user.name == "tosa.concat" and user.form.attributes.integer("axis") == axis and op.operands[0] in user.operands
        for user in users
    )
