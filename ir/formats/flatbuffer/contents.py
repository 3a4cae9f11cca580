"""The graph in a .tosa file: its blocks, their tensors and operators, and the data of small constants."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from math import prod
from mmap import mmap

from tosashape.ir.errors import shorten
from tosashape.ir.formats.flatbuffer.tables import Malformed, Record, TableReader
from tosashape.ir.formats.flatbuffer.vocabulary import ATTRIBUTES, GRAPH, VERSION, element_name, op_name
from tosashape.ir.types import Type, shape_type


class Graph:
    def __init__(self, data: bytes | mmap) -> None:
        self.tables = TableReader(data)
        # Before 1.0 the other tables had other fields, so the version is read on its own first.
        version = self.tables.root({"version": VERSION})["version"]
        if version is None or version["major"] != 1:
            found = "no version" if version is None else "the version {major}.{minor}".format_map(version)
            raise Malformed(f"the flatbuffer has {found}; only those of TOSA 1.x can be read, older graphs as MLIR")
        self.root = self.tables.root(GRAPH)
        regions = [region for region in self.root["regions"] if region["blocks"]]
        if not regions:
            raise Malformed("the flatbuffer holds no graph")
        # An operator names a region, or in files from older tools, a block.
        self.blocks: dict[str, Record] = {block["name"]: block for region in regions for block in region["blocks"]}
        self.blocks |= {region["name"]: region["blocks"][0] for region in regions}
        entry = next((region for region in regions if region["name"] == "main"), regions[0])
        self.main: Record = next((block for block in entry["blocks"] if block["name"] == "main"), entry["blocks"][0])

    def block(self, name: str) -> Record:
        if name not in self.blocks:
            raise Malformed(f"there is no region '{shorten(name)}'")
        return self.blocks[name]

    def attribute(self, operator: Record) -> Record | None:
        layout = ATTRIBUTES.get(op_name(operator["op"]))
        if layout is None:
            return None
        if operator["attribute"] is not None and operator["attribute_type"] == operator["op"]:
            return self.tables.read(operator["attribute"], layout)
        # A table of nothing but flags and modes may be left out, as each of them may.
        if any(kind != "bool" and name != "nan_mode" for name, kind in layout.items()):
            raise Malformed(f"{describe(operator)} lacks its attributes")
        return None

    def data(self, entry: Record, prefix: str = "") -> slice:
        """Where a constant's bytes lie, or with the prefix "scale_" its scales. Above 2 GB they follow the buffer."""
        if entry.get(f"{prefix}offset", 0) > 1:
            return self.tables.span(entry[f"{prefix}offset"], entry[f"{prefix}size"])
        inside: slice = entry.get(f"{prefix}data", slice(0, 0))
        return inside

    def first_bytes(self, span: slice, count: int) -> bytes:
        return self.tables.data[span.start : min(span.stop, span.start + count)]


def entries_of(block: Record) -> dict[str, Record]:
    """A block's tensors and shapes, by name."""
    return {entry["name"]: entry for entry in (*block["tensors"], *block["shapes"])}


def is_variable(entry: Record) -> bool:
    return bool(entry.get("variable"))


def name_of_variable(entry: Record) -> str:
    return str(entry["variable_name"] or entry["name"])


def data_size(type: Type) -> int:
    """The bytes of a constant. Elements of 4 or 6 bits are packed, but a boolean has a byte."""
    return -(-prod(type.sizes) * (8 if type.element == "i1" else type.storage_bits) // 8)


def type_of(entry: Record) -> Type:
    if "rank" in entry:
        return shape_type(entry["rank"])
    element, shape = element_name(entry["type"]), entry["shape"]
    if element == "index":
        return shape_type(max(shape[0], 0) if shape else 0)
    if entry["block_shape"]:
        scale = element_name(entry["scale_type"])
        element = f"!tosa.block_scaled<BLOCK_SHAPE_{entry['block_shape']}:{scale}:{element}>"
    unknown = (-1, 0) if entry["variable"] else (-1,)  # tosa-translate writes a variable's ? as 0
    if entry["is_unranked"]:
        return Type("tensor", None, element)
    # MLIR cannot write a negative dim. 0 conflicts just the same, and the encoding shows what the file has.
    dims = tuple([None if size in unknown else max(size, 0) for size in shape])
    written = f', "written as {"x".join(map(str, shape))}"' if min(shape, default=0) < -1 else ""
    return Type("tensor", dims, element, written)


def describe(operator: Record) -> str:
    """An operator has no name of its own, so it goes by its first output, or failing that, its first input."""
    names = operator["outputs"] or operator["inputs"]
    link = "" if operator["outputs"] else " of"
    return op_name(operator["op"]).upper() + (f"{link} '{shorten(names[0], 200)}'" if names else "")


def in_running_order(block: Record, entries: Mapping[str, Record]) -> Iterator[Record]:
    """The file's order, except that an operator comes after those that it needs. The format does not ask for that."""
    operators = block["operators"]
    producers = {
        name: index
        for index, operator in enumerate(operators)
        for name in operator["outputs"]
        if name in entries and not is_variable(entries[name])
    }
    seen: set[int] = set()
    stack = [(index, False) for index in reversed(range(len(operators)))]
    while stack:
        index, is_due = stack.pop()
        if is_due:
            yield operators[index]
        elif index not in seen:
            seen.add(index)
            needed = [(producers[name], False) for name in operators[index]["inputs"] if name in producers]
            stack += [(index, True), *reversed(needed)]
