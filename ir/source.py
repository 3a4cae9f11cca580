"""A model's text, with its weights left in the file that they came from."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import BinaryIO

from tosashape.ir.errors import Location, ReadError, shorten
from tosashape.ir.syntax import compiled
from tosashape.ir.weights import CHUNK, HOLE, Weights

BOM = "\ufeff"  # some editors start a file with it, and LLVM's tools refuse it
_EXCERPT = 110
_OP_START = r"[ \t]*(?:%[\w$.-]+ = )?"
_CUT_HOLE = "\0?[0-9+]*+\0"


class Source:
    """Text in which each long hex string is a hole, as `weights` describes.

    A binary format is a subclass, whose text stands in for its file.
    """

    suffix = ".mlir"  # of its format
    has_lines = True
    edited_from: tuple[Source, list[tuple[int, int, str]]] | None = None  # where places are told in an earlier text

    def __init__(self, text: str, name: str, weights: Weights | None = None) -> None:
        self.text = text
        self.name = name
        self.weights = weights

    @classmethod
    def read(cls, file: BinaryIO, name: str) -> Source:
        """Read a seekable file, which the source now owns."""
        weights = Weights(file, name)
        text = weights.text_with_holes()
        return cls(text, name, weights if "\0" in text else None)

    def with_text(self, text: str) -> Source:
        return Source(text, self.name, self.weights)

    def shown(self, text: str) -> str:
        """A value's name, or text that mentions values, as the user knows them: a flatbuffer has its own names."""
        return text

    def spelled(self, name: str) -> str:
        """What the text calls the value that the user knows by this name."""
        return name

    @property
    def reserved(self) -> set[str]:
        """Names that no new value may take, although the text may have lost them."""
        return set()

    def stored(self, name: str, size: int) -> bytes | None:
        """The first bytes of a constant that the text leaves in the file, by the name of its value."""
        return None

    def file_chunks(self) -> Iterator[bytes]:
        """The file in its own format."""
        return self.chunks()

    def chunks(self) -> Iterator[bytes]:
        """The whole text, weights included, in pieces large enough to write without a buffer."""
        batch, size = [], 0
        for piece in self.filled(self.text):
            batch.append(piece)
            size += len(piece)
            if size >= CHUNK:
                yield b"".join(batch)
                batch, size = [], 0
        yield b"".join(batch)

    def filled(self, text: str) -> Iterator[bytes]:
        """Some of the text, with its holes filled from the file."""
        for index, piece in enumerate(text.split("\0")):
            if index % 2 and self.weights:
                yield from self.weights.read(*map(int, piece.split("+")))
            else:
                yield piece.encode("utf-8", "surrogateescape")

    @cached_property
    def _holes(self) -> tuple[list[int], list[int]]:
        """Where each starts, and how many characters all those before it hide."""
        holes = list(re.finditer(HOLE, self.text)) if self.weights else []
        return [hole.start() for hole in holes], [0, *accumulate(int(hole[2]) - len(hole[0]) for hole in holes)]

    @cached_property
    def _line_starts(self) -> list[int]:
        first = 1 if self.text.startswith(BOM) else 0
        return [first, *[match.end() for match in re.finditer("\n", self.text)]]

    @cached_property
    def _edit_starts(self) -> list[int]:
        edits = self.edited_from[1] if self.edited_from else []
        growth = accumulate([len(new) - (end - start) for start, end, new in edits], initial=0)
        return [start + grown for (start, _, _), grown in zip(edits, growth)]

    def _earlier(self, offset: int) -> tuple[Source, int]:
        """The text that places are told in, and this place there. New text stands for the op that it is beside."""
        if self.edited_from is None:
            return self, offset
        source, edits = self.edited_from
        if (index := bisect_right(self._edit_starts, offset) - 1) >= 0:
            start, end, new = edits[index]
            beyond = offset - self._edit_starts[index] - len(new)
            if beyond < 0 and new.startswith(("\r", "\n")):
                start = source.text.rfind("\n", 0, start) + 1
            offset = end + beyond if beyond >= 0 else compiled(_OP_START).match(source.text, start).end()  # type: ignore[union-attr]
        return source._earlier(offset)

    def line(self, offset: int) -> int | None:
        source, offset = self._earlier(offset)
        return max(bisect_right(source._line_starts, offset), 1) if self.has_lines else None

    def locate(self, offset: int) -> Location:
        source, offset = self._earlier(offset)
        return source._locate(offset)

    def _locate(self, offset: int) -> Location:
        line = self.line(offset)
        if line is None:
            return Location(self.name)
        start = self._line_starts[line - 1]
        places, hidden = self._holes
        skipped = hidden[bisect_left(places, offset)] - hidden[bisect_left(places, start)]
        first = max(start, offset - _EXCERPT // 2)
        before = ("..." if first > start else "") + re.sub(_CUT_HOLE, "...", self.text[first:offset]).lstrip()
        after = re.sub(_CUT_HOLE, "...", self.text[offset : offset + 2 * _EXCERPT].partition("\n")[0]).rstrip()
        return Location(self.name, line, offset - start + skipped + 1, shorten(before + after, _EXCERPT), len(before))

    def error(self, offset: int, message: str) -> ReadError:
        return ReadError(message, self.locate(offset))
