"""`slice`: part of a changing axis. Finds what the slice is a piece of, which settles the options that it has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from tosashape.idioms.means import behind
from tosashape.idioms.pools import adaptive_cells
from tosashape.ir.program import Operation, Value, producer
from tosashape.resizing import families, scans
from tosashape.resizing.question import Meaning, Option, Site, unless, unwritable
from tosashape.resizing.questions.common import merge_obstacle, settled
from tosashape.resizing.questions.edges import is_edge
from tosashape.resizing.questions.parts import Chunk, Part, chunkings, cut_of, is_unrolled
from tosashape.resizing.questions.slice_options import SliceOptions
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation

_UNROLLED = "the slices take the elements one by one, as a loop does that was unrolled for that size"


class _Siblings:
    """All that is taken of one axis of one value."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self.derivations: list[Derivation] = []
        self.parts: set[Part] = set()

    @cached_property
    def chunks(self) -> dict[Part, Chunk]:
        return chunkings(self.parts)

    @cached_property
    def scan(self) -> scans.Scan | None:
        """ExecuTorch merges a slice of a cumulative sum with the one that ends the sum."""
        longest = max(self.derivations, key=lambda each: each.factor.size)
        return scans.scan_at(self._reach.structure, longest.op)

    @cached_property
    def places(self) -> dict[Part, int]:
        return {part: at for at, part in enumerate(sorted(self.parts))}

    @cached_property
    def are_cells(self) -> bool:
        first = next(iter(self.places))
        return [part[1:] for part in self.places] == adaptive_cells(first.whole, len(self.parts))

    @cached_property
    def ties(self) -> Hashable:
        """The parts fit the graph or not together."""
        reach = self._reach
        return frozenset([(reach.is_joined(each), reach.may_change(each.factor)) for each in self.derivations])


class Slices:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._structure = reach, reach.structure
        self._siblings: dict[tuple[Value, int], _Siblings] = defaultdict(lambda: _Siblings(reach))
        for each in reach.derivations:
            if each.op.name == "tosa.slice":
                siblings = self._siblings[each.op.operands[0], each.axis]
                siblings.derivations.append(each)
                siblings.parts.add(self._part(each))

    def _part(self, derivation: Derivation) -> Part:
        start = self._structure.numbers(derivation.op, "start")[derivation.axis]
        return Part(derivation.sources[0].size, start, derivation.factor.size)

    def site(self, derivation: Derivation) -> Site:
        part, (op, axis, (source, *_), _) = self._part(derivation), derivation
        siblings, is_end = self._siblings[op.operands[0], axis], part.size + min(part.start, part.end) == 1
        options = SliceOptions(derivation, part, "" if is_end else merge_obstacle(self._reach, source))
        if scan := scans.scan_at(self._structure, op):
            text = "a cumulative sum reaches back to the start"
            return settled(derivation, options.scanned(scan), "cumulative", text)
        if (scan := siblings.scan) and part.stop <= (length := part.whole - scan.window + 1):
            sums = part._replace(whole=length)
            found = list(SliceOptions(derivation, sums, scan=scan).alone(undoes_padding=False))
            text = f"this slice takes {part.size} of {length} cumulative sums, and the file does not say which"
            return Site("slice", op, derivation.sources, text, found, (sums, "sums"), factor=derivation.factor)
        if self.is_cell(op):
            text = "a pool to a fixed number of cells keeps that number"
            return settled(derivation, options.cell(siblings.places[part], len(siblings.parts)), "pool", text)
        if not self._reach.may_change(source):
            return self._alone(derivation, part, options)
        if is_edge(self._structure, op, axis):
            edge = options.between(options.from_start if part.start < part.end else options.from_end)
            return settled(derivation, edge, "end", "an edge that is mirrored or repeated stays that edge")
        if chunk := siblings.chunks.get(part):
            count, size, rules = chunk
            text = f"these slices take {part.whole} in {count} parts of {size}, and the file does not say which stays"
            return _one_of_many(derivation, text, options.of_chunks(count, size, rules), siblings)
        if is_unrolled(part, siblings.parts):
            return settled(derivation, lambda sizes: Meaning(1, obstacle=_UNROLLED))
        if cut := cut_of(part, siblings.parts):
            text = (
                f"these slices part {part.whole} at {cut}, as a roll does, and the file does not say where at {{new}}"
            )
            return _one_of_many(derivation, text, options.of_two_parts(cut), siblings)
        return self._alone(derivation, part, options)

    def _alone(self, derivation: Derivation, part: Part, options: SliceOptions) -> Site:
        reach, (op, _, sources, factor) = self._reach, derivation
        matches = [*reach.matches(derivation), *sources[1:]]
        if reach.may_change(sources[0]):
            found = [*options.alone(self._undoes_padding(derivation)), *options.matching(matches, of_table=False)]
        else:
            found = [
                *options.matching(matches, of_table=True),
                options.option("length", "as it is", options.from_start),
            ]
        text = f"this slice takes {part.size} of {part.whole}, and the file does not say which it takes at {{new}}"
        awaits = [factor] * reach.is_joined(derivation)
        return Site("slice", op, [*sources, *matches], text, found, part, factor=factor, awaits=awaits)

    def is_cell(self, op: Operation) -> bool:
        """ExecuTorch writes a pool to a fixed size as a slice and a whole pool for each cell."""
        structure = self._structure
        users = structure.users[op.results[0]] if op.name == "tosa.slice" else []
        if len(users) != 1 or users[0].name not in families.POOLS:
            return False
        cell = users[0].results[0]
        is_whole = (structure.sizes(cell) or ())[1:3] == (1, 1)
        is_joined = [user.name for user in structure.users[cell]] == ["tosa.concat"]
        grids = [each for axis in (1, 2) if (each := self._siblings.get((op.operands[0], axis)))]
        return is_whole and is_joined and bool(grids) and all(each.are_cells for each in grids)

    def _undoes_padding(self, derivation: Derivation) -> bool:
        """Whether it takes off a transposed convolution's padding, or what a pad adds just before or after."""
        structure, (op, axis, (source, *_), factor) = self._structure, derivation
        if spread := behind(op.operands[0], "tosa.transpose_conv2d"):
            part, kernel = self._part(derivation), (structure.sizes(spread.operands[1]) or (0, 0))[1:3]
            return max(part.start, part.end) < max(kernel)
        if pad := producer(op.operands[0], "tosa.pad"):
            return structure.operands[pad][0][axis].size == factor.size
        users = structure.users[op.results[0]]
        is_shift = [user.name for user in users] == ["tosa.pad"] and 2 * factor.size > source.size
        return is_shift and structure.axes[users[0].results[0]][axis].size == source.size


def piece_sites(reach: Reach) -> Iterator[Site]:
    """A slice that takes just one piece of a concatenation may be a memory of fixed length, if it is beside another."""
    for op, piece, pieces in reach.structure.taken_back:
        if reach.may_change(piece):
            reason = "export it at a size where it is not as long as that piece"
            odds = unless(sum(map(reach.may_change, pieces)) > 1)
            options = [
                Option("match", "that piece, however long it is", lambda sizes: Meaning(), reading="piece"),
                unwritable("length", f"{piece.size} at any size", reason, odds),
            ]
            text = f"this slice takes {piece.size}, one piece of a concatenation, and the file does not say which stays"
            yield Site("slice", op, [piece], text, options, ("piece", piece.size, odds))


def _one_of_many(derivation: Derivation, text: str, options: Iterable[Option], siblings: _Siblings) -> Site:
    op, _, sources, factor = derivation
    return Site("slice", op, sources, text, list(options), (text, siblings.ties), factor=factor, is_one_of_many=True)
