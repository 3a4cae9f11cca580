"""The tables of an MLIR bytecode file that can hold weights: attributes and resources, and the strings that name them.

The layout is that of LLVM's docs/BytecodeFormat.md. Large data is never read, only copied when the file is written.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from tosashape.ir.weights import Weights

_STRINGS, _DIALECTS, _ENTRIES, _ENTRY_SIZES, _RESOURCES, _RESOURCE_SIZES = 0, 1, 2, 3, 5, 6
_LATEST_VERSION = 6
_MAGIC_LENGTH = 4
_IS_ALIGNED, _PADDING = 0x80, b"\xcb"
_MOST_ALIGNED = 1 << 16
_READ_AHEAD = 4096
_BLOB = 0  # the kind of a resource


class UnknownLayout(Exception):
    """The file is damaged, or newer than we are. Either way it is for LLVM's tool to judge."""


class Extent(NamedTuple):
    """Bytes that stay in their file."""

    file: Weights
    start: int
    size: int

    def chunks(self) -> Iterator[bytes]:
        return self.file.read(self.start, self.size)


Piece = bytes | Extent


def size_of(pieces: Iterable[Piece]) -> int:
    return sum([piece.size if isinstance(piece, Extent) else len(piece) for piece in pieces])


def varints(*numbers: int) -> bytes:
    return b"".join(map(_varint, numbers))


def _varint(number: int) -> bytes:
    """It starts with as many zero bits as it has further bytes. Ours all fit 56 bits."""
    further = max(number.bit_length() - 1, 0) // 7
    return ((2 * number + 1) << further).to_bytes(1 + further, "little")


class Cursor:
    def __init__(self, extent: Extent) -> None:
        self._file, self.position, self._end = extent.file, extent.start, extent.start + extent.size
        self._held_from, self._held = extent.start, b""

    @property
    def left(self) -> int:
        return self._end - self.position

    def skip(self, size: int) -> Extent:
        if size > self.left:
            raise UnknownLayout
        self.position += size
        return Extent(self._file, self.position - size, size)

    def take(self, size: int) -> bytes:
        if size > self.left:
            raise UnknownLayout
        start = self.position - self._held_from
        if start + size > len(self._held):
            self._held = b"".join(self._file.read(self.position, max(size, min(self.left, _READ_AHEAD))))
            self._held_from, start = self.position, 0
        self.position += size
        return self._held[start : start + size]

    def number(self) -> int:
        first = self.take(1)
        if first[0] & 1:
            return first[0] >> 1
        if first == b"\0":
            return int.from_bytes(self.take(8), "little")
        width = (first[0] & -first[0]).bit_length()
        return int.from_bytes(first + self.take(width - 1), "little") >> width

    def aligned(self, alignment: int, size: int) -> Extent:
        if not 0 < alignment <= _MOST_ALIGNED:
            raise UnknownLayout
        self.skip(-self.position % alignment)
        return self.skip(size)

    def section(self) -> tuple[int, int, Extent]:
        """Its id, its alignment and its data."""
        code, size = self.take(1)[0], self.number()
        alignment = self.number() if code & _IS_ALIGNED else 1
        return code & ~_IS_ALIGNED, alignment, self.aligned(alignment, size)


class Entry:
    """An attribute or a type. Without a custom encoding it is text."""

    def __init__(self, dialect: int, is_custom: int, extent: Extent) -> None:
        self.dialect, self.is_custom, self.extent = dialect, is_custom, extent
        self.pieces: list[Piece] = [extent]  # what is to be written


class Resource(NamedTuple):
    key: int
    kind: int
    alignment: int  # of a blob; 0 for any other kind, and for a resource that is only declared
    data: Piece
    provider: int | None = None  # the name of an external one, as an index of the strings; None for the builtin dialect


class Tables:
    """Change `strings`, an entry's `pieces` or `resources`, and take the new file from `chunks`."""

    def __init__(self, whole: Extent) -> None:
        cursor = Cursor(whole)
        cursor.skip(_MAGIC_LENGTH)
        if (version := cursor.number()) > _LATEST_VERSION:
            raise UnknownLayout
        while cursor.take(1) != b"\0":  # the producer
            pass
        self._head = whole._replace(size=cursor.position)
        self._sections: dict[int, tuple[int, Extent]] = {}
        while cursor.left:
            code, alignment, extent = cursor.section()
            self._sections[code] = alignment, extent
        if not self._sections.keys() >= {_STRINGS, _DIALECTS, _ENTRIES, _ENTRY_SIZES}:
            raise UnknownLayout
        self.strings = self._read_strings()
        self._builtin = self._find_builtin(version)
        self.attributes, self.types = self._read_entries()
        self.resources = self._read_resources()  # the external ones, and then the others by their handles

    def _cursor(self, code: int) -> Cursor:
        return Cursor(self._sections[code][1])

    def _read_strings(self) -> list[bytes]:
        cursor = self._cursor(_STRINGS)
        sizes = [cursor.number() for _ in range(cursor.number())]
        return [cursor.take(size) for size in reversed(sizes)]

    def _find_builtin(self, version: int) -> int:
        cursor = self._cursor(_DIALECTS)
        for index in range(cursor.number()):
            name, has_version = divmod(cursor.number(), 2 if version else 1)
            if self.strings[name : name + 1] == [b"builtin\0"]:
                return index
            if has_version:
                cursor.section()
        raise UnknownLayout

    def _read_entries(self) -> tuple[list[Entry], list[Entry]]:
        sizes, data, entries = self._cursor(_ENTRY_SIZES), self._cursor(_ENTRIES), []
        attribute_count, _ = sizes.number(), sizes.number()
        while sizes.left:
            dialect = sizes.number()
            for _ in range(sizes.number()):
                size, is_custom = divmod(sizes.number(), 2)
                entries.append(Entry(dialect, is_custom, data.skip(size)))
        return entries[:attribute_count], entries[attribute_count:]

    def _read_resources(self) -> list[Resource]:
        """Only the builtin dialect is known to have any. Those of another dialect may refer to one another."""
        if not self._sections.keys() >= {_RESOURCES, _RESOURCE_SIZES}:
            return []
        sizes, data, resources = self._cursor(_RESOURCE_SIZES), self._cursor(_RESOURCES), list[Resource]()
        for _ in range(sizes.number()):
            resources += _read_group(sizes.number(), sizes, data)
        while sizes.left:
            if sizes.number() != self._builtin:
                raise UnknownLayout
            resources += _read_group(None, sizes, data)
        return resources

    def builtin(self, entry: Entry, kind: int) -> Cursor | None:
        """The fields of an attribute or a type, if it is of this kind in the builtin dialect."""
        cursor = Cursor(entry.extent)
        return cursor if entry.dialect == self._builtin and entry.is_custom and cursor.number() == kind else None

    def chunks(self) -> Iterator[bytes]:
        sections: dict[int, tuple[int, list[Piece]]]
        sections = {code: (alignment, [extent]) for code, (alignment, extent) in self._sections.items()}
        sections[_STRINGS] = 1, [varints(len(self.strings), *map(len, reversed(self.strings))), *self.strings]
        sections |= self._entry_sections()
        if _RESOURCES in sections:
            sections |= self._resource_sections()
        pieces: list[Piece] = [self._head]
        for code, (alignment, data) in sections.items():
            if alignment > 1:
                pieces.append(bytes([code | _IS_ALIGNED]) + varints(size_of(data), alignment))
                pieces.append(_PADDING * (-size_of(pieces) % alignment))
            else:
                pieces.append(bytes([code]) + varints(size_of(data)))
            pieces += data
        for piece in pieces:
            yield from piece.chunks() if isinstance(piece, Extent) else [piece]

    def _entry_sections(self) -> dict[int, tuple[int, list[Piece]]]:
        numbers = [len(self.attributes), len(self.types)]
        for entries in (self.attributes, self.types):
            for dialect, group in groupby(entries, attrgetter("dialect")):
                sizes = [2 * size_of(entry.pieces) + entry.is_custom for entry in group]
                numbers += dialect, len(sizes), *sizes
        data = [piece for entry in self.attributes + self.types for piece in entry.pieces]
        return {_ENTRY_SIZES: (1, [varints(*numbers)]), _ENTRIES: (1, data)}

    def _resource_sections(self) -> dict[int, tuple[int, list[Piece]]]:
        groups = [(provider, list(group)) for provider, group in groupby(self.resources, attrgetter("provider"))]
        sizes: list[Piece] = [varints(sum([provider is not None for provider, _ in groups]))]
        data: list[Piece] = []
        position = 0
        for provider, group in groups:
            sizes.append(varints(self._builtin if provider is None else provider, len(group)))
            for key, kind, alignment, contents, _ in group:
                head = b""
                if alignment:
                    head = varints(alignment, size_of([contents]))
                    head += _PADDING * (-(position + len(head)) % alignment)
                size = size_of([head, contents])
                position += size
                data += head, contents
                sizes.append(varints(key, size) + bytes([kind]))
        alignment = max([1, *[resource.alignment for resource in self.resources]])
        return {_RESOURCE_SIZES: (1, sizes), _RESOURCES: (alignment, data)}


def _read_group(provider: int | None, sizes: Cursor, data: Cursor) -> Iterator[Resource]:
    for _ in range(sizes.number()):
        key, extent, kind = sizes.number(), data.skip(sizes.number()), sizes.take(1)[0]
        alignment = 0
        if kind == _BLOB and extent.size:
            blob = Cursor(extent)
            alignment = blob.number()
            extent = blob.aligned(alignment, blob.number())
        yield Resource(key, kind, alignment, extent, provider)
