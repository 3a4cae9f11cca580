"""Leaves a model's weights in its file, so that memory does not grow with them.

In the text, each long hex string becomes a hole: NUL, its offset in the file, `+`, its length, NUL.
"""

from __future__ import annotations

import io
import os
from _thread import allocate_lock  # threading's Lock, without the time that it takes to import
from collections.abc import Iterator
from typing import BinaryIO

from tosashape.ir.errors import Location, ReadError

CHUNK = 1 << 18
HOLE = "\0([0-9]++)\\+([0-9]++)\0"
LONGEST_KEPT = 256
_SEEKING = allocate_lock()  # not each file's own, which would keep a model from being pickled
_LARGEST_HELD = 1 << 22


class Weights:
    """The file that holds the long hex strings. A small one is held in memory; a large one stays open."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        if not isinstance(file, io.BytesIO) and file.seek(0, os.SEEK_END) <= _LARGEST_HELD:
            with file:
                file.seek(0)
                self._file = io.BytesIO(file.read(_LARGEST_HELD + 1))
        self._stamp = self._current_stamp()
        self._window = 0, b""  # the piece last read, from which small neighbours are served

    def __del__(self) -> None:
        self._file.close()

    @property
    def held(self) -> bytes | None:
        """All of the file, if it is in memory. They are not copied."""
        return self._file.getvalue() if isinstance(self._file, io.BytesIO) else None

    def _current_stamp(self) -> tuple[int, int] | None:
        if isinstance(self._file, io.BytesIO):
            return None
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns

    def _read_at(self, offset: int) -> bytes:
        """Forked processes share a file's position, so it is not used. Windows has neither `fork` nor `pread`."""
        if (held := self.held) is not None:
            return held[offset : offset + CHUNK]
        if hasattr(os, "pread"):
            return os.pread(self._file.fileno(), CHUNK, offset)
        with _SEEKING:
            self._file.seek(offset)
            return self._file.read(CHUNK)

    def require_unchanged(self) -> None:
        if self._current_stamp() != self._stamp:
            raise ReadError("the file changed after it was opened; load it again", Location(self._name))

    def _chunk_at(self, offset: int) -> bytes:
        chunk = self._read_at(offset)
        self.require_unchanged()
        return chunk

    def read(self, offset: int, length: int) -> Iterator[bytes]:
        for position in range(offset, offset + length, CHUNK):
            size = min(CHUNK, offset + length - position)
            start, chunk = self._window
            if not start <= position <= start + len(chunk) - size:
                start, chunk = self._window = position, self._chunk_at(position)
            yield chunk[position - start : position - start + size]

    def text_with_holes(self) -> str:
        pieces: list[bytes] = []
        offset = 0
        while chunk := self._chunk_at(offset):
            done = position = 0
            # A search for one byte runs many times faster than one for `"0x`.
            while (position := chunk.find(b'"', position) + 1) and position < CHUNK - 2:
                if chunk.startswith(b"0x", position):
                    start = position + 2
                    position, closed = self._string_end(chunk, offset, start)
                    if closed and position - start > LONGEST_KEPT:
                        pieces += self._checked(chunk[done:start]), b"\0%d+%d\0" % (offset + start, position - start)
                        done = position
                    position = min(position, len(chunk))
            stop = max(done, position - 1 if position and len(chunk) == CHUNK else len(chunk))
            pieces.append(self._checked(chunk[done:stop]))
            offset += stop
        return b"".join(pieces).decode("utf-8", "surrogateescape")

    def _checked(self, piece: bytes) -> bytes:
        if b"\0" in piece:
            raise ReadError("this is not MLIR text in UTF-8: it holds NUL bytes", Location(self._name))
        return piece

    def _string_end(self, chunk: bytes, offset: int, start: int) -> tuple[int, bool]:
        """Where the plain characters of a string stop, counted from the start of `chunk`, and whether at a quote."""
        passed = 0
        while chunk:
            end = len(chunk)
            for stopper in b'"\n\r\\':
                if (found := chunk.find(stopper, start, end)) >= 0:
                    end = found
            if end < len(chunk):
                return passed + end, chunk.startswith(b'"', end)
            passed += len(chunk)
            chunk, start = self._chunk_at(offset + passed), 0
        return passed, False
