"""Gathers that stand for a resize, a pad, a strided slice, a roll or windows have the questions of that op."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cache

from tosashape.idioms.picks import Edges, Listed, Reading, Resampled, Rolled, Strided, Unfolded
from tosashape.ir.program import Operation
from tosashape.ir.symbolic.dims import Dim, ceildiv, floordiv
from tosashape.resizing.question import NEEDS_NUMBER, Meaning, Misfit, Option, Site, Sizes, unless
from tosashape.resizing.questions import pads, resizes
from tosashape.resizing.questions.common import is_merged, settled
from tosashape.resizing.questions.paddings import Windows
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation
from tosashape.resizing.writer import Writer

_EMPTY = Meaning(1, "empty", obstacle="nothing would be left of its result")
_AS_SPLIT = {"margins:0": "size", "length:start": "count:first", "length:end": "count:last"}
_MOST_MARGINS = 8
_USUAL_PARTS = (2, 3, 4)


class GatheredSites:
    def __init__(self, reach: Reach, windows: Windows) -> None:
        self._reach, self._windows, self._idioms = reach, windows, reach.structure.gathering.idioms
        self._resize = cache(self._resize_of)
        self._phases = Counter(
            (idiom.source, axis, reading.step)
            for idiom in self._idioms.values()
            for axis, reading in idiom.readings.items()
            if isinstance(reading, Strided)
        )

    def site(self, derivation: Derivation) -> Site:
        idiom = self._idioms[derivation.op]
        match reading := idiom.readings[derivation.axis]:
            case Resampled() if idiom.before[derivation.axis] == 1:
                return resizes.loose_tile_site(self._reach, derivation)
            case Resampled():
                return self._resize(derivation.op).site(derivation)
            case Strided(int(start), int(step)):
                is_one_of_many = self._phases[idiom.source, derivation.axis, step] > 1
                return _Along(self._reach, derivation).strided(start, step, is_one_of_many)
            case Rolled(int(start)):
                return _Along(self._reach, derivation).rolled(start)
            case Edges(_, int(before), int(after)):
                is_of_window = self._windows.owns(derivation.factor, before + after)
                return _Along(self._reach, derivation).edges(reading, (before, after), is_of_window)
        assert isinstance(reading, Unfolded)
        return _Along(self._reach, derivation).unfolded(reading)

    def _resize_of(self, op: Operation) -> resizes.Resize:
        idiom = self._idioms[op]
        readings = {axis: each for axis, each in idiom.readings.items() if isinstance(each, Resampled)}
        pairs = {axis: (idiom.before[axis], idiom.after[axis]) for axis in readings if idiom.before[axis] > 1}
        (taps,) = {each.taps for each in readings.values()}
        grids = {axis: readings[axis].grid for axis in pairs}
        return resizes.Resize(
            self._reach, op, taps, pairs, grids, lambda writer, axis, grid: _give(writer, axis, Resampled(grid, taps))
        )


def _give(writer: Writer, axis: int, reading: Reading) -> None:
    writer.gathered[axis] = reading


class _Along:
    """The options along one axis."""

    def __init__(self, reach: Reach, derivation: Derivation) -> None:
        self._reach, self._derivation = reach, derivation
        self._source, self._whole, self._count = (
            derivation.sources[0],
            derivation.sources[0].size,
            derivation.factor.size,
        )
        self._obstacle = "it works along an axis that several dims were merged into" * is_merged(reach, self._source)

    def _meaning(self, size: Dim, reading: Reading) -> Meaning:
        if isinstance(size, int) and size < 1:
            return _EMPTY
        return Meaning(size, reading, lambda writer: _give(writer, self._derivation.axis, reading), self._obstacle)

    def _site(self, kind: str, text: str, options: list[Option], *likeness: Hashable) -> Site:
        op, _, sources, factor = self._derivation
        return Site(kind, op, sources, text, options, (self._whole, self._count, *likeness), factor=factor)

    def strided(self, start: int, step: int, is_one_of_many: bool) -> Site:
        """Over the whole axis, it is a split. Slices that take the elements in turn keep the number of turns."""
        whole, last = self._whole, start + (self._count - 1) * step
        options, is_whole = list(self._strides(start, step, last)), start < step and last + step >= whole
        if is_whole:
            options = [
                each._replace(name=_AS_SPLIT.get(each.name) or each.name.replace("margins", "size")) for each in options
            ]
            options += [each._replace(odds=unless(not is_one_of_many)) for each in self._spacings(start, step, last)]
        text = f"this takes {self._count} of {whole} in steps of {step}, and the file does not say which at {{new}}"
        return self._site("split" if is_whole else "slice", text, options, Strided(start, step), is_one_of_many)

    def _strides(self, start: int, step: int, last: int) -> Iterator[Option]:
        whole = self._whole
        stops = range(min(last + step, whole), last, -1)[:_MOST_MARGINS]
        is_open = stops[0] == whole  # then another stop would have cut off nothing that the step does not

        def option(name: str, first: int, stop: int, is_usual: bool) -> Option:
            """With Python's bounds, and 0 for none."""
            meaning = self._stepping(lambda n: (first + n * (first < 0), stop + n * (stop <= 0), step))
            return Option(name, f"as x[{first or ''}:{stop or ''}:{step}]", meaning, unless(is_usual), "gather")

        for stop in stops:
            yield option(f"margins:{whole - stop}", start, stop - whole, stop == whole or not is_open)
        yield option("length:start", start, stops[0], not is_open or start >= step)
        if start:
            yield option("length:end", start - whole, stops[0] - whole, start >= step)

    def _spacings(self, start: int, step: int, last: int) -> Iterator[Option]:
        """The ways to take a fixed number, evenly spaced."""
        whole, count, parts = self._whole, self._count, self._whole // step
        if whole // parts == step:
            spaced = self._stepping(lambda n: (start, n, floordiv(n, parts)))
            yield Option("count:step", f"about {parts} of them, as x[{start or ''}::n // {parts}]", spaced)
            if start == step // 2:
                centred = self._stepping(lambda n: (floordiv(n, 2 * parts), n, floordiv(n, parts)))
                yield Option("count:middle", f"the middle one of each n // {parts}", centred)
        if not start and count * step == whole:
            yield Option(
                "count:even", f"{count} of them, at i*n // {count}", self._listing(lambda i, n: i * n // count)
            )
        if not start and last == whole - 1:
            text = f"{count} of them, at linspace(0, n - 1, {count}) rounded down"
            yield Option("count:ends", text, self._listing(lambda i, n: i * (n - 1) // (count - 1)))

    def _listing(self, pick: Callable[[int, int], int]) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            if not isinstance(n := sizes.of(self._source), int):
                return Meaning(self._count, obstacle=NEEDS_NUMBER)
            picks = [pick(index, n) for index in range(self._count)]
            is_strided = picks[1] and picks == list(range(0, picks[-1] + 1, picks[1]))
            return self._meaning(self._count, Strided(0, picks[1]) if is_strided else Listed(tuple(picks)))

        return meaning

    def _stepping(self, bounds: Callable[[Dim], tuple[Dim, Dim, Dim]]) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            start, stop, step = bounds(n := sizes.of(self._source))
            if not isinstance(step, int):
                return Meaning(self._count, obstacle=NEEDS_NUMBER)
            if step < 1:
                raise Misfit("its step would be 0")
            if isinstance(n, int) and isinstance(start, int) and isinstance(stop, int):
                start, stop = max(start, 0), min(stop, n)  # as Python does
            return self._meaning(ceildiv(stop - start, step), Strided(start, step))

        return meaning

    def rolled(self, start: int) -> Site:
        whole, rest = self._whole, self._whole - start

        def option(name: str, shift: str, first: Callable[[Dim], Dim], is_usual: bool = True) -> Option:
            def meaning(sizes: Sizes) -> Meaning:
                at = first(n := sizes.of(self._source))
                return self._meaning(n, Rolled(at % n if isinstance(at, int) and isinstance(n, int) else at))

            return Option(name, f"as roll(x, {shift})", meaning, unless(is_usual))

        def shares(parts: int) -> list[tuple[str, str, Callable[[Dim], Dim]]]:
            return [
                ("down", f"-(n // {parts})", lambda n: floordiv(n, parts)),
                ("up", f"-n // {parts}", lambda n: ceildiv(n, parts)),
                ("end", f"n // {parts}", lambda n: n - floordiv(n, parts)),
            ]

        options = [
            option("length:start", str(-start), lambda n: start, rest > 1 or start == 1),
            option("margins:end", str(rest), lambda n: n - rest, start > 1 or rest == 1),
        ]
        for parts in _USUAL_PARTS if min(start, rest) > 1 else ():
            if found := [each for each in shares(parts) if each[2](whole) == start]:
                options += [option(f"fraction:{name}", shift, first) for name, shift, first in found]
                break
        text = f"this rolls {whole} to start at {start}, and the file does not say where {{new}} starts"
        return self._site("slice", text, options, Rolled(start))

    def edges(self, edges: Edges, ends: tuple[int, int], is_of_window: bool) -> Site:
        def place(n: Dim, before: Dim, after: Dim) -> Meaning:
            before, after = (before, after) if any(ends) else (0, before + after)
            if not isinstance(before, int) or not isinstance(after, int):
                return Meaning(n + before + after, before, obstacle=NEEDS_NUMBER)
            if isinstance(n, int) and edges.mode != "replicate" and max(before, after) > n - (edges.mode == "reflect"):
                raise Misfit(f"{n} elements are too few for {edges.mode} padding of {max(before, after)}")
            return self._meaning(n + before + after, Edges(edges.mode, before, after))

        if is_of_window:
            text = "an edge that is mirrored or repeated stays that edge"
            return settled(self._derivation, lambda sizes: place(sizes.of(self._source), *ends), "end", text)
        matches = self._reach.matches(self._derivation)
        return pads.amounts_site(self._reach, self._derivation, self._source, ends, place, matches)

    def unfolded(self, windows: Unfolded) -> Site:
        size, step, count = windows.size, windows.step, self._count

        def sliding(sizes: Sizes) -> Meaning:
            return self._meaning(windows.count_in(sizes.of(self._source)), windows)

        def parted(sizes: Sizes) -> Meaning:
            if isinstance(n := sizes.of(self._source), int) and n // count == size == (n - size) // (count - 1):
                return sliding(sizes)
            return Meaning(count, "wider", obstacle="its windows would have another size: export it at that size")

        options = [Option("size", f"windows of {size} at steps of {step}", sliding, reading="gather")]
        if size == step == self._whole // count and not windows.is_size_first:
            options.append(Option("count", f"{count} windows, as unfold(n // {count}, n // {count})", parted))
        text = f"this takes {self._whole} in {count} windows of {size}, and the file does not say which stays"
        return self._site("split" * (len(options) > 1), text, options, windows)
