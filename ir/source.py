"""A model's text, with its weights left in the file that they came from."""

from __future__ import annotations

import io
import os
import re
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from threading import Lock
from typing import BinaryIO

from tosashape.ir.errors import Location, ReadError, shorten

_CHUNK = 1 << 20
_LONGEST_KEPT = 16_384  # a longer hex string holds weights, never a shape
_HOLE = re.compile("\0([0-9]+)\\+([0-9]+)\0")
_EXCERPT = 110


class Weights:
    """The open file that holds the long hex strings."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        self._stamp = self._current_stamp()
        self._lock = Lock()
        weakref.finalize(self, file.close)

    def _current_stamp(self) -> tuple[int, int] | None:
        if isinstance(self._file, io.BytesIO):
            return None
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns

    def read(self, offset: int, length: int) -> Iterator[bytes]:
        for start in range(offset, offset + length, _CHUNK):
            with self._lock:
                self._file.seek(start)
                chunk = self._file.read(min(_CHUNK, offset + length - start))
            if self._current_stamp() != self._stamp:
                raise ReadError("the file changed after it was loaded; load it again", Location(self._name))
            yield chunk


class Source:
    """Text in which each long hex string is a hole, written as NUL, offset, `+`, length, NUL."""

    def __init__(self, text: str, name: str, weights: Weights | None = None, has_lines: bool = True) -> None:
        self.text = text
        self.name = name
        self.weights = weights
        self.has_lines = has_lines  # False for text that stands in for a binary file

    @classmethod
    def read(cls, file: BinaryIO, name: str) -> Source:
        """Read a seekable file, which the source now owns."""
        weights = Weights(file, name)
        text = b"".join(_without_weights(file, name)).decode("utf-8", "surrogateescape")
        return cls(text, name, weights if "\0" in text else None)

    def with_text(self, text: str) -> Source:
        return Source(text, self.name, self.weights, self.has_lines)

    def shown(self, text: str) -> str:
        """A value's name, or text that mentions values, as the user knows them: a flatbuffer has its own names."""
        return text

    def spelled(self, name: str) -> str:
        """What the text calls the value that the user knows by this name."""
        return name

    def chunks(self) -> Iterator[bytes]:
        """The whole file again, weights included."""
        for index, piece in enumerate(self.text.split("\0")):
            if index % 2 and self.weights:
                yield from self.weights.read(*map(int, piece.split("+")))
            else:
                yield piece.encode("utf-8", "surrogateescape")

    @cached_property
    def _line_starts(self) -> list[int]:
        first = 1 if self.text.startswith("\ufeff") else 0
        return [first, *[match.end() for match in re.finditer("\n", self.text)]]

    def line(self, offset: int) -> int | None:
        return max(bisect_right(self._line_starts, offset), 1) if self.has_lines else None

    def locate(self, offset: int) -> Location:
        line = self.line(offset)
        if line is None:
            return Location(self.name)
        start = self._line_starts[line - 1]
        skipped = sum(int(hole[2]) - len(hole[0]) for hole in _HOLE.finditer(self.text, start, offset))
        first = max(start, offset - _EXCERPT // 2)
        before = ("..." if first > start else "") + _HOLE.sub("...", self.text[first:offset]).lstrip()
        after = _HOLE.sub("...", self.text[offset : offset + 2 * _EXCERPT].partition("\n")[0]).rstrip()
        return Location(self.name, line, offset - start + skipped + 1, shorten(before + after, _EXCERPT), len(before))

    def error(self, offset: int, message: str) -> ReadError:
        return ReadError(message, self.locate(offset))


def _without_weights(file: BinaryIO, name: str) -> Iterator[bytes]:
    offset = 0
    while chunk := _read_at(file, offset):
        done = position = 0
        # A search for one byte runs many times faster than one for `"0x`.
        while (position := chunk.find(b'"', position) + 1) and position < _CHUNK - 2:
            if chunk.startswith(b"0x", position):
                start = position + 2
                end = _string_end(file, chunk, offset, start)
                if end - start > _LONGEST_KEPT:
                    yield _checked(chunk[done:start], name)
                    yield b"\0%d+%d\0" % (offset + start, end - start)
                    done = end
                position = end
        stop = max(done, position - 1 if position else len(chunk))
        yield _checked(chunk[done:stop], name)
        offset += stop


def _read_at(file: BinaryIO, offset: int) -> bytes:
    file.seek(offset)
    return file.read(_CHUNK)


def _string_end(file: BinaryIO, chunk: bytes, offset: int, start: int) -> int:
    """Where the plain characters of a string stop, counted from the start of `chunk`."""
    passed = 0
    while chunk:
        end = len(chunk)
        for stopper in (b'"', b"\n", b"\\"):
            if (found := chunk.find(stopper, start, end)) >= 0:
                end = found
        if end < len(chunk):
            return passed + end
        passed += len(chunk)
        chunk, start = _read_at(file, offset + passed), 0
    return passed


def _checked(piece: bytes, name: str) -> bytes:
    if b"\0" in piece:
        raise ReadError("this is not MLIR text in UTF-8: it holds NUL bytes", Location(name))
    return piece
