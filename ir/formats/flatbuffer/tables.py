"""Flatbuffer tables by layout: reading them within bounds, and writing changed copies in front of the original."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from mmap import mmap
from typing import Any, Literal, NamedTuple, TypeAlias

import flatbuffers
from flatbuffers import number_types

Scalar = Literal["bool", "byte", "int", "uint", "ulong", "file_offset"]
# A layout lists a table's fields in their order. In a list of one, it stands for a vector of such tables.
# "bytes" are read as the slice that they take, and a "table" that has no layout here as its position.
Layout: TypeAlias = "dict[str, Kind]"
Kind: TypeAlias = "Scalar | Literal['string', 'strings', 'ints', 'bytes', 'table'] | Layout | list[Layout]"

_SCALARS = {
    "bool": number_types.BoolFlags,
    "byte": number_types.Uint8Flags,
    "int": number_types.Int32Flags,
    "uint": number_types.Uint32Flags,
    "ulong": number_types.Uint64Flags,
    "file_offset": number_types.Uint64Flags,  # counts from the start of the file, if above 1
}
_EMPTY = {"string": "", "strings": (), "ints": (), "bytes": slice(0, 0), "table": None}
_ALIGNMENT = 64  # what is put in front keeps all data that was aligned so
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
        self._file = flatbuffers.Table(data, 0)
        self._budget = _MOST_READS * len(data)
        self._vtables: dict[tuple[int, int], tuple[dict[str, int], bool, dict[str, Any]]] = {}

    def root(self, layout: Layout) -> Record:
        return self.read(self._file.Indirect(0), layout)

    def read(self, position: int, layout: Layout) -> Record:
        try:
            return self._record(position, layout)
        except (struct.error, TypeError):  # the runtime's answers to an offset past the end, and before the start
            raise Malformed("the flatbuffer is cut short or damaged: an offset points outside it") from None

    def spend(self, size: int) -> None:
        self._budget -= size
        if self._budget < 0:
            raise Malformed(f"the flatbuffer's shared parts unfold to more than {_MOST_READS} times its size")

    def span(self, start: int, size: int) -> slice:
        if start + size > len(self.data):
            raise Malformed("the flatbuffer is cut short or damaged: some data reaches past its end")
        return slice(start, start + size)

    def _vtable(self, position: int, layout: Layout) -> tuple[dict[str, int], bool, dict[str, Any]]:
        key = position - self._file.Get(number_types.SOffsetTFlags, position), id(layout)
        if key not in self._vtables:
            table, size = flatbuffers.Table(self.data, position), self._file.Get(number_types.VOffsetTFlags, key[0])
            self.spend(size)
            offsets = [table.Offset(slot) for slot in range(4, size, 2)]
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
            return self._record(self._file.Indirect(position), kind)
        if isinstance(kind, list):
            return [self._record(self._file.Indirect(each), kind[0]) for each in self._vector(position, 4)]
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
        return self._file.Indirect(position) if kind == "table" else self._file.Get(_SCALARS[kind], position)

    def _vector(self, position: int, width: int) -> range:
        """Where its items lie."""
        start = self._file.Indirect(position)
        span = self.span(start + 4, width * self._file.Get(number_types.UOffsetTFlags, start))
        if width > 1:
            self.spend(span.stop - span.start)
        return range(span.start, span.stop, width)

    def _string(self, position: int) -> str:
        items = self._vector(position, 1)
        self.spend(len(items))
        return self.data[items.start : items.stop].decode("utf-8", "surrogateescape")


def _empty(kind: Kind) -> object:
    return _EMPTY.get(kind, 0) if isinstance(kind, str) else () if isinstance(kind, list) else None


def new_head(data: bytes | mmap, root: Edit, layout: Layout, identifier: bytes) -> bytes:
    """What makes a file with this root when the whole of `data` follows it.

    A flatbuffer's references point forwards, so new tables can refer to whatever has not changed. Weights are
    therefore never copied in memory, and fields that we do not know survive.
    """
    head = _HeadWriter(data, 0).finish(root, layout, identifier)
    if root.original is None or root.original.movable:
        return head
    return _HeadWriter(data, len(head)).finish(root, layout, identifier)


class _HeadWriter:
    """The builder counts back from the end of what it writes, so a position in the original is a negative offset."""

    def __init__(self, data: bytes | mmap, shift: int) -> None:
        self.file = flatbuffers.Table(data, 0)
        self.builder = flatbuffers.Builder()
        self.shift = shift

    def finish(self, root: Edit, layout: Layout, identifier: bytes) -> bytes:
        self.builder.Prep(_ALIGNMENT, 0)
        self.builder.Finish(self._table(root, layout), identifier)
        return bytes(self.builder.Output())

    def _table(self, table: Record | Edit, layout: Layout) -> int:
        original, changes, own_layout = table if isinstance(table, Edit) else Edit(table, {})
        layout = own_layout or layout
        if original is not None and original.movable and not changes:
            return -original.position
        if original is not None and original.has_newer_fields:
            raise Malformed("the flatbuffer has fields of a newer schema, which writing it would lose")
        fields = []
        for slot, (name, kind) in enumerate(layout.items()):
            if name in changes:
                fields.append((slot, kind, self._value(changes[name], kind)))
            elif original is not None and name in original.places:
                fields.append((slot, kind, self._kept(original, name, kind)))
        self.builder.StartObject(len(layout))
        for slot, kind, value in fields:
            if isinstance(kind, str) and kind in _SCALARS:
                self.builder.PrependSlot(_SCALARS[kind], slot, value, None)
            else:
                self.builder.PrependUOffsetTRelativeSlot(slot, value, None)
        return int(self.builder.EndObject())

    def _kept(self, original: Record, name: str, kind: Kind) -> Any:
        if isinstance(kind, str) and kind in _SCALARS:
            return original[name] + self.shift if kind == "file_offset" and original[name] > 1 else original[name]
        if isinstance(kind, list) and not original.movable:
            return self._value(original[name], kind)
        return -self.file.Indirect(original.position + original.places[name])

    def _value(self, value: Any, kind: Kind) -> Any:
        builder = self.builder
        if isinstance(kind, list):
            return self._offsets([self._table(each, kind[0]) for each in value])
        if isinstance(kind, dict) or kind == "table":
            return self._table(value, kind if isinstance(kind, dict) else {})
        if kind == "string":
            return builder.CreateSharedString(value.encode("utf-8", "surrogateescape"))
        if kind == "strings":
            return self._offsets([self._value(each, "string") for each in value])
        if kind == "bytes" and isinstance(value, int):  # the position of a vector in what follows the head
            return -value
        if kind == "bytes":
            builder.Prep(8, len(value))
            return builder.CreateByteVector(value)
        if kind == "ints":
            builder.StartVector(4, len(value), 4)
            for each in reversed(value):
                builder.PrependInt32(each)
            return builder.EndVector()
        return value

    def _offsets(self, offsets: list[int]) -> int:
        self.builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.builder.PrependUOffsetTRelative(offset)
        return int(self.builder.EndVector())
