"""A .tosa graph as generic MLIR text without its weights, which is what gets solved and edited."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from tosashape.ir.constants import Dense
from tosashape.ir.errors import shorten
from tosashape.ir.formats.flatbuffer.contents import (
    Graph,
    describe,
    entries_of,
    in_running_order,
    is_variable,
    name_of_variable,
    type_of,
)
from tosashape.ir.formats.flatbuffer.tables import Malformed, Record
from tosashape.ir.formats.flatbuffer.vocabulary import ENUMS, REGIONS, op_name
from tosashape.ir.formats.text.op_printer import array, dense, signature
from tosashape.ir.limits import MAX_FOLLOWED, MAX_NESTING, MAX_SHAPE_LENGTH
from tosashape.ir.syntax import quote
from tosashape.ir.types import Type, shape_type

ORIGIN = re.compile(r" loc\(#op([0-9]+)\)")  # follows each op, and leads back to its operator
_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_$.-]")
_LONGEST_NAME = 100
_LONGEST_OPAQUE = 4096  # bytes of a custom operator's attributes that a user's rule gets to see
_ELIDED = "dense_resource<__elided__>"

Typed = tuple[str, str]  # a value's name in the text, and its type


class Origin(NamedTuple):
    operator: Record
    attribute: Record | None
    text: str  # of its attributes


def text_name(operator: Record) -> str:
    """Any operator may use a variable as a tensor, so the text reads and writes variables around it."""
    name = op_name(operator["op"])
    return "tosa.identity" if name in ("variable_read", "variable_write") else f"tosa.{name}"


def is_declaration(operator: Record) -> bool:
    return op_name(operator["op"]) == "variable"


class Outline:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.origins: list[Origin] = []
        self.entries: dict[str, Record] = {}  # the tensor or shape behind each value
        self.labels: dict[str, str] = {}  # what users call each value
        self.variables: dict[str, str] = {}  # the type of each
        self.main_entries = entries_of(graph.main)
        self._open: list[int] = []
        arguments, lines, results = self.block(graph.main)
        version = "{major}.{minor}.{patch}".format_map(graph.root["version"])
        inputs = [f"{name}: {type} {self._named(name)}" for name, type in arguments]
        outputs = [f"{type} {self._named(name)}" for name, type in results]
        whole = [
            f'module attributes {{tosa.fbs_version = "{version}"}} {{',
            *[f"tosa.variable @{name} : {type}" for name, type in self.variables.items()],
            f"func.func @main({', '.join(inputs)}) -> ({', '.join(outputs)}) {{",
            *lines,
            _op("func.return", results),
            "}\n}\n",
        ]
        self.text = "\n".join(whole)

    def _named(self, name: str) -> str:
        return f"{{tosa.tensor_name = {quote(self.entries[name]['name'])}}}"

    def new_value(self, entry: Record) -> Typed:
        stem = _NOT_IN_NAMES.sub("_", entry["name"][:_LONGEST_NAME])
        # MLIR's names do not start with a digit, and `%arg1` would be taken for the second input.
        name = f"%_{stem}" if re.fullmatch(r"[0-9].*|(?:arg|result)[0-9]+|", stem) else f"%{stem}"
        while name in self.entries or (name[1:] != entry["name"] and name[1:] in self.main_entries):
            name += f"_{len(self.entries)}"
        self.entries[name] = entry
        self.labels[name] = entry["name"]
        return name, str(type_of(entry))

    def block(self, block: Record) -> tuple[list[Typed], list[str], list[Typed]]:
        """Its arguments, its ops and its results."""
        if block.position in self._open:
            raise Malformed(f"the block '{shorten(block['name'])}' holds itself")
        if len(self._open) >= MAX_NESTING:
            raise Malformed(f"regions may nest at most {MAX_NESTING} deep")
        self._open.append(block.position)
        printed = _BlockPrinter(self, block).run()
        self._open.pop()
        return printed


class _BlockPrinter:
    def __init__(self, outline: Outline, block: Record) -> None:
        self.outline = outline
        self.graph = outline.graph
        self.block = block
        self.entries = entries_of(block)
        self.values: dict[str, Typed] = {}
        self.lines: list[str] = []

    def run(self) -> tuple[list[Typed], list[str], list[Typed]]:
        block = self.block
        self.graph.tables.spend(4 * (len(self.entries) + len(block["operators"]) + 1))
        for entry in block["tensors"]:
            if not entry.movable:
                self.graph.data(entry)
                self.graph.data(entry, "scale_")
        arguments = [self._define(name, None) for name in block["inputs"]]
        self._write_variables(arguments)
        for operator in in_running_order(block, self.entries):
            if not is_declaration(operator):
                self._operator(operator)
        return arguments, self.lines, [self._use(name, None) for name in block["outputs"]]

    def _fault(self, user: Record | None, name: str, fault: str) -> Malformed:
        who = f"the block '{shorten(self.block['name'])}'" if user is None else describe(user)
        return Malformed(f"{who} names '{shorten(name)}', {fault}")

    def _new_value(self, name: str, user: Record | None) -> Typed:
        if name not in self.entries:
            raise self._fault(user, name, "which is not among the block's tensors or shapes")
        value = self.outline.new_value(self.entries[name])
        self.graph.tables.spend(len(name) + len(value[1]))
        return value

    def _define(self, name: str, user: Record | None) -> Typed:
        if name in self.values:
            raise self._fault(user, name, "which already has a value")
        value = self._new_value(name, user)
        if not is_variable(self.entries[name]):
            self.values[name] = value
        return value

    def _use(self, name: str, user: Record | None) -> Typed:
        if value := self.values.get(name):
            self.graph.tables.spend(len(value[1]) // 8)
            return value
        value = self._new_value(name, user)
        if not is_variable(self.entries[name]):
            raise self._fault(user, name, "which is no input, and which no operator computes before it")
        self.lines.append(_op("tosa.variable_read", [], [value], self._variable(value)))
        return value

    def _variable(self, value: Typed) -> str:
        entry = self.outline.entries[value[0]]
        name = quote(name_of_variable(entry))
        self.outline.variables.setdefault(name, value[1])
        return f"<{{name = {name}}}>"

    def _write_variables(self, values: list[Typed]) -> None:
        for value in values:
            if is_variable(self.outline.entries[value[0]]):
                self.lines.append(_op("tosa.variable_write", [value], [], self._variable(value)))

    def _operator(self, operator: Record) -> None:
        operands = [self._use(name, operator) for name in operator["inputs"]]
        results = [self._define(name, operator) for name in operator["outputs"]]
        name, attribute = text_name(operator), self.graph.attribute(operator)
        text = regions = ""
        if name in ("tosa.const", "tosa.const_shape") and results:
            text = f"<{{values = {self._constant(operator)}}}>"
        elif attribute is not None and (keys := REGIONS.get(op_name(operator["op"]))):
            regions = f"({', '.join([self._region(attribute[key]) for key in keys])})"
        elif attribute is not None:
            texts = [(key, self._attribute(key, value)) for key, value in attribute.items()]
            text = f"<{{{', '.join([f'{key} = {value}' for key, value in texts if value])}}}>"
        self.lines.append(f"{_op(name, operands, results, text + regions)} loc(#op{len(self.outline.origins)})")
        self.outline.origins.append(Origin(operator, attribute, text))
        self._write_variables(results)

    def _region(self, name: str) -> str:
        arguments, lines, results = self.outline.block(self.graph.block(name))
        label = f"^bb0({', '.join(map(': '.join, arguments))}):"
        return "\n".join(["{", label, *lines, _op("tosa.yield", results), "}"])

    def _attribute(self, key: str, value: object) -> str:
        """Empty for what the text has no use for. That stays in the file."""
        if key in ENUMS:
            spelling, cases = ENUMS[key]
            return spelling.format(cases[value]) if value and isinstance(value, int) and value in cases else ""
        if isinstance(value, slice):
            shown = key == "implementation_attrs" and value.stop - value.start <= _LONGEST_OPAQUE
            return quote(self.graph.tables.data[value].decode("utf-8", "surrogateescape")) if shown else ""
        if isinstance(value, tuple):
            return array(key, ", ".join(map(str, value)))
        if isinstance(value, str):
            return quote(value)
        return f"{value} : i32" if key == "axis" else "true" if value else "false"

    def _constant(self, operator: Record) -> str:
        entry = self.entries[operator["outputs"][0]]
        type, span = type_of(entry), self.graph.data(entry)
        if type.kind != "shape":
            return f"{self._literal(type, span)} : {type}"
        count = min(prod(type.sizes), MAX_SHAPE_LENGTH + 1)
        data = self.graph.first_bytes(span, 8 * count)
        if len(data) < 8 * count:
            raise Malformed(f"{describe(operator)} has too little data for its length")
        return dense(Dense(shape_type(count), data))

    def _literal(self, type: Type, span: slice) -> str:
        """Only small integers can bear on a shape."""
        bits = type.integer_bits
        count = prod(type.sizes[: MAX_FOLLOWED + 1]) if bits and type.dims is not None else 0
        if bits is None or bits == 4 or not 0 < count <= (1 if bits == 1 else MAX_FOLLOWED):
            return _ELIDED
        data = self.graph.first_bytes(span, size := count * type.element_bytes)
        if len(data) < size:
            return _ELIDED
        return f"dense<{'true' if data[0] else 'false'}>" if bits == 1 else f'dense<"0x{data.hex()}">'


def _op(name: str, operands: Sequence[Typed], results: Sequence[Typed] = (), middle: str = "") -> str:
    uses, names = ", ".join([use for use, _ in operands]), ", ".join([result for result, _ in results])
    types = signature([type for _, type in operands], [type for _, type in results])
    return " ".join(filter(None, [names and f"{names} =", f'"{name}"({uses})', middle, types]))
