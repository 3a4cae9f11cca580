"""Writes changed copies of a flatbuffer's tables in front of the original."""

from __future__ import annotations

from mmap import mmap
from typing import Any

import flatbuffers
from flatbuffers import number_types

from tosashape.ir.formats.flatbuffer.tables import Edit, Kind, Layout, Malformed, Record, TableReader

_SCALARS = {
    "bool": number_types.BoolFlags,
    "byte": number_types.Uint8Flags,
    "int": number_types.Int32Flags,
    "uint": number_types.Uint32Flags,
    "ulong": number_types.Uint64Flags,
    "file_offset": number_types.Uint64Flags,
}
_ALIGNMENT = 64  # what is put in front keeps all data that was aligned so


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
        self.file = TableReader(data)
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
        return -self.file.target(original.position + original.places[name])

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
