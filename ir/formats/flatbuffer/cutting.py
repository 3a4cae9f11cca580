"""A part of a .tosa file's graph. It is written anew, since a new head before the old file would keep every weight."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

from tosashape.ir.errors import Location, UsageError
from tosashape.ir.formats.flatbuffer.contents import Graph, entries_of, is_variable, name_of_variable
from tosashape.ir.formats.flatbuffer.file import OutlineSource
from tosashape.ir.formats.flatbuffer.heads import new_head
from tosashape.ir.formats.flatbuffer.outline import is_declaration
from tosashape.ir.formats.flatbuffer.rebuilding import Rebuilder
from tosashape.ir.formats.flatbuffer.tables import Edit, Kind, Layout, Malformed, Record
from tosashape.ir.formats.flatbuffer.vocabulary import ATTRIBUTES, GRAPH, OPERATOR, REGIONS, op_name
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.limits import MAX_INT32
from tosashape.ir.patch import Signature
from tosashape.ir.program import Value
from tosashape.ir.source import Source

_RELEASE: Layout = {"major": "int", "minor": "int", "micro": "int", "modifier": "string"}
_ROOT: Layout = GRAPH | {
    "software_version": _RELEASE,
    "compatibility": {"min_reader_version": _RELEASE, "features": "ulong"},
}
_NO_DATA = {"data": slice(0, 0), "scale_data": slice(0, 0), "offset": 0, "size": 0, "scale_offset": 0, "scale_size": 0}
_ALIGNMENT = 16
_LONGEST_INLINE = 64  # bytes of data that stand among the tables


class CutSource(OutlineSource):
    """Its outline's main block has the new inputs and outputs, so it no longer tells what the file holds."""

    def with_text(self, text: str) -> Source:
        return CutSource(text, self.name, self.outline, self._file)

    def file_chunks(self) -> Iterator[bytes]:
        graph = self.current_graph()
        try:
            copier = _Copier(graph)
            root = copier.root(Rebuilder(self.outline, read_module(self)).root())
            head = new_head(b"", root, _ROOT, b"TOSA")
            if len(head) + copier.size > MAX_INT32:
                raise Malformed("the flatbuffer would pass its limit of 2 GB")
            if copier.place_outside(len(head)):
                head = new_head(b"", root, _ROOT, b"TOSA")
        except Malformed as error:
            raise UsageError(str(error), Location(self.name)) from None
        yield head
        for prefix, span in copier.tail:
            yield prefix
            yield from self._file.read(span.start, span.stop - span.start)


def as_cut(source: Source, signature: Signature, replaced: Mapping[Value, Value]) -> Source:
    """`source` is the outline with its new signature. `replaced` has the value that each new input stands for."""
    assert isinstance(source, OutlineSource)
    outline = copy(source.outline)
    outline.graph = graph = copy(outline.graph)
    outline.entries, outline.labels, added = dict(outline.entries), dict(outline.labels), {}
    for value, name, _ in signature.inputs:
        if name and value in replaced and (old := outline.entries.get(replaced[value].name)):
            fields = _NO_DATA | {"name": name, "variable": False, "variable_name": ""}
            outline.entries[value.name] = added[name] = _changed(old, fields)
            outline.labels[value.name] = name
    known = outline.main_entries | added
    inputs, outputs = (tuple([port.name for port in ports]) for ports in signature)
    tensors = [entry for entry in known.values() if "rank" not in entry]
    graph.main = _changed(graph.main, {"tensors": tensors, "inputs": inputs, "outputs": outputs})
    outline.main_entries = entries_of(graph.main)
    cut = CutSource(source.text, source.name, outline, source._file)
    cut.edited_from = source.edited_from
    return cut


def _changed(record: Record, fields: Mapping[str, object]) -> Record:
    new = copy(record)
    new.update(fields)
    return new


def _fields(table: Record | Edit) -> Record:
    """Those that are to be written."""
    original, changes, _ = table if isinstance(table, Edit) else Edit(table, {})
    if original is None:
        return Record(changes)
    if original.has_newer_fields:
        raise Malformed("the flatbuffer has fields of a newer schema, which writing it would lose")
    kept = {name: old for name, old in original.items() if name in original.places or isinstance(old, Sequence)}
    return Record(kept | dict(changes))


class _Copier:
    """Makes tables that refer to nothing in the old file. The weights are to follow them, as `tail` lists."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.tail: list[tuple[bytes, slice]] = []  # some bytes, and then a piece of the old file
        self.size: int = 0
        self._positions: dict[tuple[int, int], int] = {}
        self._outside: list[tuple[Record, str, slice]] = []  # data that a file above 2 GB has after its buffer

    def root(self, root: Edit) -> Edit:
        fields = _fields(root)
        regions = list(map(_fields, fields["regions"]))
        for region in regions:
            region["blocks"] = list(map(_fields, region["blocks"]))
        blocks = self._reached(regions)
        variables = {name for block in blocks for name in self._prune(block)}
        for block in blocks:
            self._declare(block, variables)
        for region in regions:
            region["blocks"] = [
                Edit(None, block) for block in region["blocks"] if any(block is each for each in blocks)
            ]
        fields["regions"] = [Edit(None, region) for region in regions if region["blocks"]]
        return self._table(Edit(None, fields), _ROOT)

    def _reached(self, regions: Sequence[Record]) -> list[Record]:
        named = {block.get("name", ""): block for region in regions for block in region["blocks"]}
        main = named[self._graph.main["name"]]
        named |= {region.get("name", ""): region["blocks"][0] for region in regions if region["blocks"]}
        blocks, seen = [main], set[str]()
        for block in blocks:
            for operator in map(_fields, block["operators"]):
                for key in REGIONS.get(op_name(operator.get("op", 0)), ()):
                    if (name := _fields(self._attribute(operator))[key]) not in seen:
                        seen.add(name)
                        blocks.append(named[name])
        return blocks

    def _prune(self, block: Record) -> Iterator[str]:
        """Drops the tensors and shapes that nothing mentions, but for variables. Gives the variables that are used."""
        operators = [_fields(each) for each in block["operators"] if not is_declaration(_fields(each))]
        used = {name for each in [block, *operators] for name in (*each["inputs"], *each["outputs"])}
        for key in ("tensors", "shapes"):
            entries = list(map(_fields, block[key]))
            block[key] = [Edit(None, each) for each in entries if each["name"] in used or is_variable(each)]
            yield from [name_of_variable(each) for each in entries if each["name"] in used and is_variable(each)]

    def _declare(self, block: Record, variables: set[str]) -> None:
        """Any block may declare a variable, or hold its first value."""
        entries = list(map(_fields, block["tensors"]))
        gone = {each["name"] for each in entries if is_variable(each) and name_of_variable(each) not in variables}
        block["tensors"] = [each for each in block["tensors"] if each.changes["name"] not in gone]
        known = {each["name"] for each in entries} - gone
        block["operators"] = [
            each
            for each, fields in zip(block["operators"], map(_fields, block["operators"]))
            if not is_declaration(fields) or (variables and known.issuperset([*fields["inputs"], *fields["outputs"]]))
        ]

    def _attribute(self, operator: Mapping[str, Any]) -> Edit:
        attribute, layout = operator["attribute"], ATTRIBUTES.get(op_name(operator["attribute_type"]), {})
        if isinstance(attribute, Edit):
            return attribute._replace(layout=layout)
        return Edit(self._graph.tables.read(attribute, layout), {}, layout)

    def _table(self, table: Record | Edit, layout: Layout) -> Edit:
        fields = _fields(table)
        if layout is OPERATOR and "attribute" in fields:
            fields["attribute"] = self._attribute(fields)
        for name, value in fields.items():
            if layout[name] == "file_offset" and value > 1:
                self._outside.append((fields, name, self._graph.data(fields, name.removesuffix("offset"))))
            fields[name] = self._value(value, layout[name])
        return Edit(None, fields, layout)

    def _value(self, value: Any, kind: Kind) -> Any:
        if isinstance(kind, list):
            return [self._table(each, kind[0]) for each in value]
        if kind is OPERATOR["location"]:  # its text is read as bytes, which lack a string's final NUL
            text = self._graph.tables.data[value["text"]].decode("utf-8", "surrogateescape")
            return Edit(None, {"text": text}, {"text": "string"})
        if isinstance(kind, dict):
            return self._table(self._graph.tables.read(value, kind) if isinstance(value, int) else value, kind)
        if kind == "table":
            return self._table(value, value.layout)
        if not isinstance(value, slice):
            return value
        if (size := value.stop - value.start) <= _LONGEST_INLINE:
            return self._graph.tables.data[value]
        if (key := (value.start, value.stop)) not in self._positions:
            self._positions[key] = self._append(struct.pack("<I", size), value) - 4
        return self._positions[key]

    def _append(self, prefix: bytes, span: slice) -> int:
        """Where the data starts."""
        prefix = bytes(-(self.size + len(prefix)) % _ALIGNMENT) + prefix
        self.tail.append((prefix, span))
        start = self.size + len(prefix)
        self.size = start + span.stop - span.start
        return start

    def place_outside(self, head_size: int) -> bool:
        """Whether any table has changed."""
        for fields, name, span in self._outside:
            fields[name] = head_size + self._append(b"", span)
        return bool(self._outside)
