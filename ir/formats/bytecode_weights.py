"""Keeps the weights of a bytecode file away from LLVM's tool, which would print them in hex and parse that again.

The tool gets a file with a short mark in place of each large constant. In its text the marks become holes that
refer to the original file. On the way back the holes become small resources, for which the data is put in.
"""

from __future__ import annotations

import os
import re
from binascii import hexlify
from collections.abc import Iterator
from itertools import chain
from math import prod
from typing import BinaryIO, NamedTuple

from tosashape.ir.attributes import ALIGNMENT_BYTES
from tosashape.ir.formats.bytecode_tables import Extent, Piece, Resource, Tables, size_of, varints
from tosashape.ir.weights import HOLE, Weights

# Kinds of attributes and of types in the builtin dialect's encoding.
_DENSE_RESOURCE, _DENSE, _DENSE_STRINGS, _SPARSE = 16, 18, 19, 20
_INDEX, _RANKED_TENSOR = 1, 13
_SMALLEST = 4096  # bytes of a constant that is left in the file
_PIPE_ALIGNMENT = 8  # the tool refuses a resource that needs more than its copy of standard input has
_FIRST_OFFSET = 1 << 60  # of our holes, beyond those of any file


class _Stored(NamedTuple):
    alignment: int  # of a resource; 0 for a `dense` attribute
    data: Extent

    @property
    def prefix(self) -> bytes:
        return self.alignment.to_bytes(ALIGNMENT_BYTES, "little") if self.alignment else b""


class Marks:
    """The constants that are left in one file, each under a mark that no model holds by chance."""

    def __init__(self) -> None:
        self.stored: list[_Stored] = []
        self._stem = os.urandom(12)

    def _mark(self, index: int) -> bytes:
        return self._stem + index.to_bytes(4, "big")

    def _store(self, alignment: int, data: Extent) -> bytes:
        self.stored.append(_Stored(alignment, data))
        return self._mark(len(self.stored) - 1)

    def _marked(self, data: Piece) -> _Stored | None:
        is_short = isinstance(data, Extent) and data.size == len(self._mark(0))
        mark = b"".join(data.chunks()) if isinstance(data, Extent) and is_short else b""
        return self.stored[int.from_bytes(mark[-4:], "big")] if mark.startswith(self._stem) else None

    def take_out(self, tables: Tables) -> None:
        for index, resource in enumerate(tables.resources):
            alignment, data = resource.alignment, resource.data
            if alignment and isinstance(data, Extent) and (data.size >= _SMALLEST or alignment > _PIPE_ALIGNMENT):
                tables.resources[index] = resource._replace(alignment=1, data=self._store(alignment, data))
        counts, parts = dict(_element_counts(tables)), set(_parts_of_sparse_constants(tables))
        for index, entry in enumerate(tables.attributes):
            if entry.extent.size >= _SMALLEST and index not in parts and (fields := tables.builtin(entry, _DENSE)):
                type, data = fields.number(), fields.skip(fields.number())
                # Booleans are stored as bits, but not every release prints them so.
                if type in counts and data.size >= counts[type]:
                    # A splat of a string, which prints just as data in hex does.
                    entry.pieces = [varints(_DENSE_STRINGS, type, 1, len(tables.strings))]
                    tables.strings.append(b"0x" + hexlify(self._store(0, data)).upper() + b"\0")

    def as_holes(self, text: str) -> str:
        """For the tool's text of the tables that `take_out` left."""

        def hole(mark: re.Match[str]) -> str:
            stored = self.stored[index := int(mark[1], 16)]
            return f'"0x\0{_FIRST_OFFSET + index}+{2 * size_of([stored.prefix, stored.data])}\0"'

        return re.sub(f'"0x(?:[0-9A-F]{{8}})?{self._stem.hex().upper()}([0-9A-F]{{8}})"', hole, text)

    def as_resources(self, text: str) -> str:
        """The text for the tool to parse, in which each of our holes is a resource that holds its mark."""
        added: dict[str, str] = {}

        def resource(hole: re.Match[str]) -> str:
            index = int(hole[2]) - _FIRST_OFFSET
            if index < 0 or bool(hole[1]) == bool(self.stored[index].alignment) or bool(hole[1]) != bool(hole[4]):
                return hole[0]
            blob = f'"0x01000000{self._mark(index).hex()}"'
            if not hole[1]:
                return blob
            added[name := f"w{self._stem[:4].hex()}_{index}"] = blob
            return f"dense_resource<{name}>"

        text = re.sub(f'(dense<)?"0x{HOLE}"(>)?', resource, text)
        blobs = ", ".join([f"{name}: {blob}" for name, blob in added.items()])
        return f"{text}\n{{-# dialect_resources: {{builtin: {{{blobs}}}}} #-}}\n" if added else text

    def put_back(self, tables: Tables) -> None:
        """For the tables that the tool wrote from `as_resources`."""
        marked = [self._marked(each.data) for each in tables.resources]
        kept: list[Resource] = []
        external = sum([each.provider is not None for each in tables.resources])  # these have no handles
        handles = []  # the new one of each
        for resource, stored in zip(tables.resources, marked):
            handles.append(len(kept) - external)
            if stored is None or stored.alignment:
                kept.append(resource._replace(alignment=stored.alignment, data=stored.data) if stored else resource)
        tables.resources = kept
        for entry in tables.attributes:
            if fields := tables.builtin(entry, _DENSE_RESOURCE):
                type, index = fields.number(), external + fields.number()
                if (stored := marked[index]) and not stored.alignment:
                    entry.pieces = [varints(_DENSE, type, stored.data.size), stored.data]
                else:
                    entry.pieces = [varints(_DENSE_RESOURCE, type, handles[index])]


def _parts_of_sparse_constants(tables: Tables) -> Iterator[int]:
    """The attributes that hold their indices and their values."""
    for entry in tables.attributes:
        if fields := tables.builtin(entry, _SPARSE):
            _, indices, values = fields.number(), fields.number(), fields.number()
            yield from (indices, values)


def _element_counts(tables: Tables) -> Iterator[tuple[int, int]]:
    """Of each ranked tensor type, by its index, but for those of `index`: `tosa.const_shape` takes no resource."""
    indices = {index for index, entry in enumerate(tables.types) if tables.builtin(entry, _INDEX)}
    for index, entry in enumerate(tables.types):
        if fields := tables.builtin(entry, _RANKED_TENSOR):
            count = prod([fields.number() >> 1 for _ in range(fields.number())])  # a dim's lowest bit is its sign
            if fields.number() not in indices:
                yield index, count


class StoredWeights(Weights):
    """The tool's text, and behind it the constants that stayed in the bytecode file."""

    def __init__(self, file: BinaryIO, name: str, marks: Marks) -> None:
        super().__init__(file, name)
        self.marks = marks

    def text_with_holes(self) -> str:
        return self.marks.as_holes(super().text_with_holes())

    def read(self, offset: int, length: int) -> Iterator[bytes]:
        if offset < _FIRST_OFFSET:
            yield from super().read(offset, length)
            return
        stored = self.marks.stored[offset - _FIRST_OFFSET]
        for chunk in chain([stored.prefix], stored.data.chunks()):
            yield hexlify(chunk).upper()
