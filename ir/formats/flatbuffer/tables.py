"""Reads flatbuffer tables by layout, within bounds. The flatbuffers package would load NumPy, and double a run."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from mmap import mmap
from typing import Any, Literal, NamedTuple, TypeAlias

Scalar = Literal["bool", "byte", "int", "uint", "ulong", "file_offset"]
# A layout lists a table's fields in their order. In a list of one, it stands for a vector of such tables.
# "bytes" are read as the slice that they take, and a "table" that has no layout here as its position.
Layout: TypeAlias = "dict[str, Kind]"
Kind: TypeAlias = "Scalar | Literal['string', 'strings', 'ints', 'bytes', 'table'] | Layout | list[Layout]"

# A "file_offset" counts from the start of the file, if above 1.
_FORMATS = {"bool": "<?", "byte": "<B", "int": "<i", "uint": "<I", "ulong": "<Q", "file_offset": "<Q"}
_EMPTY = {"string": "", "strings": (), "ints": (), "bytes": slice(0, 0), "table": None}
_MOST_READS = 16  # times the file's size; parts may be shared, so a small file can describe a huge one


class Malformed(Exception):
    """The file cannot be read or written as a flatbuffer. Whoever knows its name adds that."""


class Record(dict[str, Any]):
    """A table of the file, with a value for each field of its layout."""

    __slots__ = ("has_newer_fields", "movable", "places", "position")
    position: int
    places: Mapping[str, int]  # of the fields that are present, from `position`
    has_newer_fields: bool
    movable: bool  # neither it nor a table below it holds a file offset


class Edit(NamedTuple):
    """A table to write: `original` with some fields changed."""

    original: Record | None
    changes: Mapping[str, Any]
    layout: Layout | None = None  # where the field that holds it has none


class TableReader:
    def __init__(self, data: bytes | mmap) -> None:
        self.data = data
        self._budget = _MOST_READS * len(data)
        self._vtables: dict[tuple[int, int], tuple[dict[str, int], bool, dict[str, Any]]] = {}

    def root(self, layout: Layout) -> Record:
        return self.read(self.target(0), layout)

    def read(self, position: int, layout: Layout) -> Record:
        try:
            return self._record(position, layout)
        except struct.error:
            raise Malformed("the flatbuffer is cut short or damaged: an offset points outside it") from None

    def target(self, position: int) -> int:
        """Where the reference at this position points."""
        return position + self._number("<I", position)

    def _number(self, format: str, position: int) -> int:
        number: int = struct.unpack_from(format, self.data, position)[0]
        return number

    def spend(self, size: int) -> None:
        self._budget -= size
        if self._budget < 0:
            raise Malformed(f"the flatbuffer's shared parts unfold to more than {_MOST_READS} times its size")

    def span(self, start: int, size: int) -> slice:
        if start + size > len(self.data):
            raise Malformed("the flatbuffer is cut short or damaged: some data reaches past its end")
        return slice(start, start + size)

    def _vtable(self, position: int, layout: Layout) -> tuple[dict[str, int], bool, dict[str, Any]]:
        key = position - self._number("<i", position), id(layout)
        if key not in self._vtables:
            if key[0] < 0:
                raise struct.error  # `struct` itself would count from the end
            self.spend(size := self._number("<H", key[0]))
            offsets = [self._number("<H", key[0] + slot) for slot in range(4, size, 2)]
            places = {name: offset for name, offset in zip(layout, offsets) if offset}
            self._vtables[key] = places, any(offsets[len(layout) :]), {name: _empty(layout[name]) for name in layout}
        return self._vtables[key]

    def _record(self, position: int, layout: Layout) -> Record:
        places, has_newer_fields, absent = self._vtable(position, layout)
        record = Record(absent)
        record.position, record.places, record.has_newer_fields = position, places, has_newer_fields
        record.movable = True
        for name, place in places.items():
            kind = layout[name]
            value = record[name] = self._field(position + place, kind)
            if isinstance(kind, list):
                record.movable &= all(each.movable for each in value)
            elif kind == "file_offset" and value > 1:
                record.movable = False
        return record

    def _field(self, position: int, kind: Kind) -> Any:
        if isinstance(kind, dict):
            return self._record(self.target(position), kind)
        if isinstance(kind, list):
            return [self._record(self.target(each), kind[0]) for each in self._vector(position, 4)]
        if kind == "string":
            return self._string(position)
        if kind == "strings":
            return tuple(map(self._string, self._vector(position, 4)))
        if kind == "ints":
            items = self._vector(position, 4)
            return struct.unpack_from(f"<{len(items)}i", self.data, items.start)
        if kind == "bytes":
            items = self._vector(position, 1)
            return slice(items.start, items.stop)
        return self.target(position) if kind == "table" else self._number(_FORMATS[kind], position)

    def _vector(self, position: int, width: int) -> range:
        """Where its items lie."""
        start = self.target(position)
        span = self.span(start + 4, width * self._number("<I", start))
        if width > 1:
            self.spend(span.stop - span.start)
        return range(span.start, span.stop, width)

    def _string(self, position: int) -> str:
        items = self._vector(position, 1)
        self.spend(len(items))
        return self.data[items.start : items.stop].decode("utf-8", "surrogateescape")


def _empty(kind: Kind) -> object:
    return _EMPTY.get(kind, 0) if isinstance(kind, str) else () if isinstance(kind, list) else None
