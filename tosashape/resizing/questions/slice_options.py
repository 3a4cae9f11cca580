"""What one slice may mean along one axis. Each end keeps its distance from the start or the end, or its share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from tosashape.ir.symbolic.dims import Dim, ceildiv, floordiv, symbol
from tosashape.resizing import scans
from tosashape.resizing.factors import Factor
from tosashape.resizing.question import Meaning, Option, Sizes, unless
from tosashape.resizing.questions.common import matched
from tosashape.resizing.questions.parts import Bounds, Part, Rule, share_rules
from tosashape.resizing.structure import Derivation
from tosashape.resizing.writer import Writer

Start = Callable[[Dim, Dim], Dim]  # by the length of the axis, and that of the part
_MORE_PARTS = "another number of parts needs other ops, as when a loop was unrolled: export it at that size"


class SliceOptions:
    def __init__(self, derivation: Derivation, part: Part, obstacle: str = "", scan: scans.Scan | None = None) -> None:
        """With a `scan`, the part is of the cumulative sums, which are the start of the operand."""
        self._scan, self._surplus = scan, derivation.sources[0].size - part.whole
        self._axis, self._source, self._part, self._obstacle = derivation.axis, derivation.sources[0], part, obstacle

    def from_start(self, n: Dim) -> tuple[Dim, Dim]:
        return self._part.start, self._part.stop

    def from_end(self, n: Dim) -> tuple[Dim, Dim]:
        return n - self._part.end - self._part.size, n - self._part.end

    def margins(self, n: Dim) -> tuple[Dim, Dim]:
        return self._part.start, n - self._part.end

    def between(self, bounds: Bounds) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            start, stop = bounds(n := sizes.of(self._source) - self._surplus)
            if isinstance(n, int) and isinstance(start, int) and isinstance(stop, int):
                start, stop = max(start, 0), min(stop, n)  # as Python does
                if stop <= start:  # which a framework may well take
                    return Meaning(1, "empty", obstacle="nothing would be left of its result")
            return self._taking(start, stop - start)

        return meaning

    def _taking(self, start: Dim, size: Dim) -> Meaning:
        def write(writer: Writer) -> None:
            if self._scan:
                scans.widen(writer, self._scan, writer.dim(self._source) - self._surplus)
            writer.edit("start", {self._axis: start})
            writer.edit("size", {self._axis: size})  # even if its users fix that size, which then fixes the source's

        return Meaning(size, start, write, self._obstacle)

    def option(self, name: str, text: str, bounds: Bounds, is_usual: object = True) -> Option:
        reading = "crop" if name == "margins" else "end" if name.startswith("length") else ""
        return Option(name, text, self.between(bounds), unless(is_usual), reading)

    def _rounding(self, family: str, rule: Rule, is_usual: bool = True) -> Option:
        """Rules that agree at the number which stands in for a symbol need not at its other values."""
        plain = self.option(f"{family}:{rule.name}", rule.text, rule.bounds, is_usual and rule.is_usual)

        def meaning(sizes: Sizes) -> Meaning:
            found = plain.meaning(sizes)
            return found._replace(detail=rule.bounds(symbol("n"))) if sizes.is_generic else found

        return plain._replace(meaning=meaning)

    def alone(self, undoes_padding: bool) -> Iterator[Option]:
        """A length counts from the nearer end, or from either where they are about as near."""
        whole, start, size = part = self._part
        near, far = sorted([start, part.end])
        is_index = size == 1 < whole - 1  # nobody writes x[:-19] for x[0]
        is_either = near > 0 and far <= 2 * near + 4
        before, after = start or "", -part.end or ""
        margins = self.option("margins", f"all but {whole - size}, as x[{before}:{after}]", self.margins, not is_index)
        first = f"{size} from {start} on" if start else f"the first {size}"
        last = f"{size} that end {part.end} before the end" if part.end else f"the last {size}"
        lengths = [
            ("start", f"{first}, as x[{before}:{part.stop}]", self.from_start, is_either or start == near),
            ("end", f"{last}, as x[{start - whole}:{after}]", self.from_end, is_either or part.end == near),
        ]
        yield from [margins] * (not is_index)
        for name, text, bounds, is_likely in lengths:
            yield self.option(f"length:{name}", text, bounds, is_likely and not undoes_padding)
        for rule in self._centred():
            yield self._rounding("length", rule, part.is_centred and not undoes_padding)
        yield from [margins] * is_index
        for rule in () if is_index else share_rules(part):
            yield self._rounding("fraction", rule, not undoes_padding)

    def _centred(self) -> Iterator[Rule]:
        whole, start, size = self._part
        starts: list[tuple[str, str, Callable[[Dim], Dim]]] = [
            ("centre", f"(n - {size}) // 2", lambda n: floordiv(n - size, 2)),
            ("middle", f"n // 2 - {size // 2}", lambda n: floordiv(n, 2) - size // 2),
            ("rounded", f"round((n - {size}) / 2), as in torchvision", lambda n: _half_to_even(n - size)),
        ]
        for name, code, first in starts:
            if first(whole) == start:
                yield Rule(name, f"the {size} in the middle, from {code}", _from(first, size))

    def matching(self, matches: Sequence[Factor], of_table: bool) -> Iterator[Option]:
        """Of a table, what leaves out less than it takes may start at a fixed offset as well as end at the end."""
        whole, start, size = part = self._part
        starts: dict[str, tuple[Start, bool]] = {
            "start": (lambda n, k: start, (start <= part.end and not part.is_centred) or (of_table and start <= size)),
            "end": (lambda n, k: n - part.end - k, part.end < start and not part.is_centred),
            "centre": (
                lambda n, k: floordiv(n - k, 2),
                (whole - size) // 2 == start and (part.is_centred or not of_table),
            ),
        }
        for name, (first, is_likely) in starts.items():
            if is_likely and matches and size > 1:
                text = f"as many as the map that it joins has, from the {name}"
                yield Option(f"match:{name}", text, self._matched(matches, first), reading="table" * of_table)

    def _matched(self, matches: Sequence[Factor], first: Start) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            n, size = sizes.of(self._source), matched(sizes, matches)
            start = first(n, size)
            if sizes.moves(self._source) and isinstance(stop := start + size, int) and isinstance(n, int):
                return self.between(lambda n: (start, stop))(sizes)
            return self._taking(start, size)  # the solver says where a table is too short

        return meaning

    def of_two_parts(self, cut: int) -> Iterator[Option]:
        whole, is_first = self._part.whole, self._part.start == 0
        rest = whole - cut

        def own(first: Bounds) -> Bounds:
            return first if is_first else lambda n: (first(n)[1], n)

        text = f"after the first {cut}, as x[:{cut}]"
        yield self.option("length:start", text, own(lambda n: (0, cut)), rest > 1 or cut == 1)
        text = f"before the last {rest}, as x[:-{rest}]"
        yield self.option("margins:end", text, own(lambda n: (0, n - rest)), cut > 1 or rest == 1)
        if cut == rest:
            bounds = self.from_start if is_first else self.from_end
            yield self.option("length:both", f"{cut} at each end, as x[:{cut}] and x[-{cut}:]", bounds)
            yield self.option("margins:both", f"all but {cut} at each end, as x[:-{cut}] and x[{cut}:]", self.margins)
        for rule in share_rules(Part(whole, 0, cut)):
            yield self._rounding("fraction", rule._replace(bounds=own(rule.bounds)), min(cut, rest) > 1)

    def of_chunks(self, count: int, size: int, rules: Sequence[Rule]) -> Iterator[Option]:
        """`size` is the first one's."""
        own = self.between(self.from_start if self._part.end else self.margins)

        def as_split(sizes: Sizes) -> Meaning:
            if isinstance(n := sizes.of(self._source), int) and ceildiv(n, size) == count:
                return own(sizes)
            return Meaning(self._part.size, "more parts", obstacle=_MORE_PARTS)

        for rule in rules if size > 1 else ():
            yield self._rounding("fraction", rule)
        if rules[0].name == "up":
            yield Option("length", f"as many parts of {size} as there are, as split({size})", as_split)
        if size > 1:
            yield Option("margins", "the last part takes the rest, and the others stay", own)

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


def _half_to_even(n: Dim) -> Dim:
    """Python's round(n / 2)."""
    return floordiv(n + 1, 4) + floordiv(n + 2, 4)
