"""A model that is a .tosa file."""

from __future__ import annotations

import mmap
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import BinaryIO

from tosashape.ir.errors import Location, ReadError, UsageError, shorten
from tosashape.ir.formats.flatbuffer.contents import Graph, data_size, describe, type_of
from tosashape.ir.formats.flatbuffer.outline import ORIGIN, Outline
from tosashape.ir.formats.flatbuffer.rebuilding import Rebuilder
from tosashape.ir.formats.flatbuffer.tables import Edit, Malformed
from tosashape.ir.formats.flatbuffer.vocabulary import GRAPH, op_name
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.limits import MAX_INT32
from tosashape.ir.source import Source
from tosashape.ir.weights import Weights

_VALUE = re.compile(r"%[A-Za-z0-9_$.-]++")
_DATA_ALIGNMENT = 8  # Arm's tools pad a constant to a multiple of it
_OP = re.compile(r'"tosa\.(\w++)"')


class OutlineSource(Source):
    """Text that speaks to users in the flatbuffer's own names."""

    suffix, has_lines = ".tosa", False

    def __init__(self, text: str, name: str, outline: Outline, file: Weights) -> None:
        super().__init__(text, name)
        self.outline, self._file = outline, file

    def with_text(self, text: str) -> Source:
        return OutlineSource(text, self.name, self.outline, self._file)

    @property
    def reserved(self) -> set[str]:
        return set(self.outline.entries)

    def current_graph(self) -> Graph:
        """To read data from. A mapped file shows what was since written over it, and past its new end it crashes."""
        self._file.require_unchanged()
        return self.outline.graph

    def stored(self, name: str, size: int) -> bytes | None:
        graph, entry = self.current_graph(), self.outline.entries.get(name)
        return None if entry is None else graph.first_bytes(graph.data(entry), size)

    def shown(self, text: str) -> str:
        if text in self.outline.labels:
            return self.outline.labels[text]
        return _VALUE.sub(self._label, text)

    def _label(self, match: re.Match[str]) -> str:
        """A name may end in a full stop, and so may a sentence."""
        labels = self.outline.labels
        name = match[0] if match[0] in labels else match[0].rstrip(".")
        return shorten(labels[name], 200) + match[0][len(name) :] if name in labels else match[0]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Where blocks share a name, it means the one in the main block."""
        outline = self.outline
        main = {entry.position for entry in outline.main_entries.values()}
        names = sorted(outline.labels, key=lambda name: outline.entries[name].position not in main)
        named = {outline.labels[name]: name for name in reversed(names)}
        return {
            f"arg{at}": named[name] for at, name in enumerate(outline.graph.main["inputs"]) if name in named
        } | named

    def spelled(self, name: str) -> str:
        return self._spellings.get(name) or self._spellings.get(name.removeprefix("%"), name)

    def _locate(self, offset: int) -> Location:
        text = self.text
        start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
        if origin := ORIGIN.search(text, start, end):
            return Location(self.name, excerpt=describe(self.outline.origins[int(origin[1])].operator))
        # An argument, an op with regions, or one that was added: the last value named up to here says which.
        names, op = _VALUE.findall(text, start, offset), _OP.match(text, offset)
        words = [op[1].upper()] if op else ["tensor"] if names else []
        words += [f"'{shorten(self.shown(name), 200)}'" for name in names[-1:]]
        return Location(self.name, excerpt=" ".join(words))

    def check_data(self) -> None:
        """Raises `ReadError` unless each constant has as many bytes as its type takes."""
        graph = self.outline.graph
        for block in graph.blocks.values():
            names = {name for each in block["operators"] if op_name(each["op"]) == "const" for name in each["outputs"]}
            for entry in block["tensors"]:
                if entry["name"] in names and (type := type_of(entry)).is_static:
                    span, needed = graph.data(entry), data_size(type)
                    if not needed <= (size := span.stop - span.start) <= needed + -needed % _DATA_ALIGNMENT:
                        raise ReadError(f"a constant of type {type} has {size} bytes in place of {needed}")

    def file_chunks(self) -> Iterator[bytes]:
        return self.chunks_with_root(lambda: Rebuilder(self.outline, read_module(self)).root())

    def chunks_with_root(self, new_root: Callable[[], Edit]) -> Iterator[bytes]:
        from tosashape.ir.formats.flatbuffer.heads import new_head  # which loads NumPy

        graph = self.current_graph()
        data = graph.tables.data
        try:
            root = new_root()
            head = new_head(data, root, GRAPH, b"TOSA") if root.changes else b""
        except Malformed as error:
            raise UsageError(str(error), Location(self.name)) from None
        if graph.root.movable and len(head) + len(data) > MAX_INT32:
            raise UsageError("the flatbuffer would pass its limit of 2 GB", Location(self.name))
        yield head
        yield from self._file.read(0, len(data))


def read_flatbuffer(file: BinaryIO, name: str) -> Source:
    """A large file is mapped, not read, so weights cost neither time nor memory."""
    whole = Weights(file, name)
    data = whole.held or mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        outline = Outline(Graph(data))
    except Malformed as error:
        raise ReadError(str(error), Location(name)) from None
    return OutlineSource(outline.text, name, outline, whole)
