"""Turns an edited outline back into the tables of a .tosa file. What has not changed is referred to, not rebuilt."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import Any

from tosashape.ir.constants import read_constant
from tosashape.ir.eras import version_of
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.formats.flatbuffer.contents import entries_of, is_variable, type_of
from tosashape.ir.formats.flatbuffer.outline import ORIGIN, Origin, Outline, is_declaration, text_name
from tosashape.ir.formats.flatbuffer.tables import Edit, Record
from tosashape.ir.formats.flatbuffer.vocabulary import ATTRIBUTES, ELEMENTS, ENUMS, OPS, REGIONS
from tosashape.ir.limits import MAX_INT32
from tosashape.ir.program import Block, Module, Operation, Value, producer
from tosashape.ir.types import Type


def _edit(original: Record | None, fields: Mapping[str, Any]) -> Edit:
    """Leaves out the fields that stay as they are."""
    if original is None:
        return Edit(None, fields)
    return Edit(original, {name: new for name, new in fields.items() if not _is_same(new, original[name])})


def _is_same(new: object, old: object) -> bool:
    if isinstance(new, list) and isinstance(old, Sequence):
        return len(new) == len(old) and all(map(_is_same, new, old))
    return new.original is old and not new.changes if isinstance(new, Edit) else new is old or new == old


def _unused(name: str, taken: Container[str]) -> str:
    count, found = 0, name
    while found in taken:
        count += 1
        found = f"{name}_{count}"
    return found


def _cast_of_identity(value: Value) -> Value | None:
    """The identity's result. It can have the cast's type itself, so a second run adds no further identity."""
    cast = producer(value, "tensor.cast")
    return cast.operands[0] if cast and producer(cast.operands[0], "tosa.identity") else None


class Rebuilder:
    def __init__(self, outline: Outline, module: Module) -> None:
        self.outline = outline
        self.graph = outline.graph
        self.module = module
        self._blocks: dict[int, Edit] = {}  # by the position of the original
        self._copies: dict[str, Edit] = {}  # new regions, where two operators shared one

    def root(self) -> Edit:
        root, main = self.graph.root, self.graph.main
        self._blocks[main.position] = _BlockBuilder(self, main).run(self.module.functions[0].body)
        regions = [
            _edit(region, {"blocks": [self._blocks.get(block.position, block) for block in region["blocks"]]})
            for region in root["regions"]
        ]
        fields: dict[str, object] = {"regions": [*regions, *self._copies.values()]}
        version, minor = version_of(self.module), root["version"]["minor"]
        if version == "1.0" and minor != 0:
            fields["version"] = Edit(None, {"major": 1, "minor": 0, "patch": 0, "draft": False})
        elif version == "1.1" and minor == 0:
            fields["version"] = Edit(None, {"major": 1, "minor": 1, "patch": 0, "draft": True})
        return _edit(root, fields)

    def region(self, name: str, block: Block) -> str:
        """The name under which it has been written."""
        original = self.graph.block(name)
        edit = _BlockBuilder(self, original).run(block)
        if original.position not in self._blocks:
            self._blocks[original.position] = edit
        elif edit != self._blocks[original.position]:
            name = _unused(f"{name}_{len(self._copies) + 1}", self.graph.blocks)
            copy = Edit(original, {**edit.changes, "name": name})
            self._copies[name] = Edit(None, {"name": name, "blocks": [copy]})
        return name

    def origin(self, op: Operation) -> Origin | None:
        match = ORIGIN.match(self.module.source.text, op.end)
        return self.outline.origins[int(match[1])] if match else None

    def refusal(self, what: str, place: Operation | Value) -> UsageError:
        return UsageError(f"a .tosa file cannot hold {what}", self.module.locate(place))

    def int32s(self, numbers: Sequence[int], place: Operation | Value) -> tuple[int, ...]:
        for number in numbers:
            if not -MAX_INT32 - 1 <= number <= MAX_INT32:
                raise self.refusal(f"{number}: its dims and attributes are 32-bit, at most {MAX_INT32}", place)
        return tuple(numbers)


class _BlockBuilder:
    def __init__(self, rebuilder: Rebuilder, original: Record) -> None:
        self.rebuilder = rebuilder
        self.original = original
        self.old_entries = entries_of(original)
        self.taken = set(self.old_entries)
        self.names: dict[Value, str] = {}
        self.entries: dict[str, dict[str, Edit]] = {"tensors": {}, "shapes": {}}
        self.operators = [Edit(operator, {}) for operator in original["operators"] if is_declaration(operator)]
        self.displaced: dict[str, Value] = {}  # outputs of the graph that another value now gives
        self.heirs: dict[Value, str] = {}  # a new value takes the name of the first such output that it gives
        self.loosened: dict[Value, Value] = {}  # an identity's result, and the cast whose type it keeps
        self.needed: set[Value] = set()  # a cast that gives one of these becomes an identity

    def run(self, block: Block) -> Edit:
        original, (*ops, terminator) = self.original, block.ops
        if original is self.rebuilder.graph.main:
            self._find_displaced(terminator.operands)
        self._find_needed_casts(block)
        inputs = tuple(map(self._define, block.arguments))
        for op in ops:
            self._op(op)
        for name, value in self.displaced.items():
            if self.names[value] != name:
                self._add_entry(name, self.old_entries[name], value)
                self._identity(self.names[value], name)
        outputs = [
            name if name in self.displaced else new for name, new in zip(original["outputs"], self._uses(terminator))
        ]
        fields = {"operators": self.operators, "inputs": inputs, "outputs": tuple(outputs)}
        return _edit(original, fields | {key: self._listed(key) for key in self.entries})

    def _find_displaced(self, results: Sequence[Value]) -> None:
        """Callers know the graph's outputs by name, so those names stay."""
        for name, value in zip(self.original["outputs"], results):
            if (entry := self.old_entries.get(name)) is None:  # a cut may end at a value that an edit made
                continue
            is_computed = not is_variable(entry) and name not in self.original["inputs"]
            if is_computed and value.type.kind == "tensor" and self._entry(value) is not entry:
                source = _cast_of_identity(value)
                if source and self._entry(source) is entry:
                    self.loosened[source] = value
                else:
                    self.displaced[name] = value
                    self.heirs.setdefault(value, name)

    def _find_needed_casts(self, block: Block) -> None:
        """Most casts are left out. But one that refines an argument is what holds it to the sizes that were folded,
        and what enters or leaves a region must have a type that fits the others there.
        """
        for op in block.ops:
            if op.name == "tensor.cast" and op.operands[0].owner is block:
                self.needed.update(value for value in op.results if not op.operands[0].type.implies(value.type))
        passed = [value for op in block.ops if op.regions or op.name == "tosa.yield" for value in op.operands]
        for value in passed:
            source = _cast_of_identity(value)
            if source is None or self.loosened.setdefault(source, value) is not value:
                self.needed.add(value)

    def _identity(self, source: str, result: str) -> None:
        self.operators.append(Edit(None, _new_operator("identity", {}) | {"inputs": (source,), "outputs": (result,)}))

    def _listed(self, key: str) -> list[Edit]:
        """In the old order. An entry goes if its operator went, and stays if it never had one."""
        new = dict(self.entries[key])
        computed = {name for operator in self.original["operators"] for name in operator["outputs"]}
        kept = [
            new.pop(entry["name"], Edit(entry, {}))
            for entry in self.original[key]
            if entry["name"] in new or entry["name"] not in computed or is_variable(entry)
        ]
        return [*kept, *new.values()]

    def _entry(self, value: Value) -> Record | None:
        return self.rebuilder.outline.entries.get(value.name)

    def _uses(self, op: Operation) -> tuple[str, ...]:
        if not all(value in self.names for value in op.operands):
            raise self.rebuilder.refusal("a region that uses a value from outside it", op)
        return tuple([self.names[value] for value in op.operands])

    def _define(self, value: Value, data: bytes | None = None) -> str:
        entry = self._entry(value)
        name: str = value.name[1:] if entry is None else entry["name"]
        if entry is None and value in self.heirs:
            name = self.heirs[value]
        elif entry is None or name in self.displaced:
            self.taken.add(name := _unused(name, self.taken))
        if entry is None or not is_variable(entry):
            self._add_entry(name, entry, self.loosened.get(value, value), data)
        self.names[value] = name
        return name

    def _add_entry(self, name: str, entry: Record | None, value: Value, data: bytes | None = None) -> None:
        type, fields = value.type, dict[str, object](name=name)
        if data is not None:
            fields["data"] = data
            if entry and entry.get("offset"):
                fields |= {"offset": 0, "size": 0}
        if type.kind == "shape" and type.dims and (entry is None or type != type_of(entry)):
            fields = {"rank": type.dims[0], "data": b""} | fields
        elif entry is None:
            fields = self._element(type, value) | {"data": b""} | fields
        if type.kind == "tensor" and (entry is None or type != type_of(entry)):
            dims = self.rebuilder.int32s([-1 if size is None else size for size in type.dims or ()], value)
            fields |= {"shape": dims, "is_unranked": type.dims is None}
        is_shape = type.kind == "shape" if entry is None else "rank" in entry
        self.entries["shapes" if is_shape else "tensors"][name] = _edit(entry, fields)

    def _element(self, type: Type, value: Value) -> dict[str, object]:
        if type.kind == "tensor" and type.element in ELEMENTS:
            return {"type": ELEMENTS.index(type.element)}
        for entry in self.original["tensors"]:
            if type_of(entry).element == type.element:
                return {key: entry[key] for key in ("type", "scale_type", "block_shape")}
        raise self.rebuilder.refusal(f"the type {shorten(str(type))}", value)

    def _op(self, op: Operation) -> None:
        if op.name == "tensor.cast" and op.results[0] in self.needed:
            self._identity(self._uses(op)[0], self._define(op.results[0]))
        elif op.name == "tensor.cast":
            (self.names[op.results[0]],) = self._uses(op)
        elif op.name == "tosa.variable_read":
            self._define(op.results[0])
        elif op.name != "tosa.variable_write":
            self._operator(op)

    def _operator(self, op: Operation) -> None:
        origin = self.rebuilder.origin(op)
        same = origin if origin and text_name(origin.operator) == op.name else None
        name, data = op.name.removeprefix("tosa."), None
        fields: dict[str, object] = {"inputs": self._uses(op)}
        if same is None and (name not in OPS or op.regions):
            raise self.rebuilder.refusal(f"a new '{shorten(op.name)}'", op)
        if same is None or op.regions or op.form.text != same.text:
            data = self._data(op.results[0]) if name in ("const", "const_shape") else None
            changes = self._attributes(op, same) if data is None else {}
            if same is None:
                fields |= _new_operator(name, changes)
            elif (edit := _edit(same.attribute, changes)).changes:
                fields["attribute"] = edit._replace(layout=ATTRIBUTES[name])
        fields["outputs"] = tuple([self._define(value, data) for value in op.results])
        self.operators.append(_edit(origin.operator if origin else None, fields))

    def _data(self, value: Value) -> bytes:
        if (contents := read_constant(self.rebuilder.module, value)) is None:
            raise self.rebuilder.refusal(f"this new constant of the type {shorten(str(value.type))}", value)
        return contents.in_full()

    def _attributes(self, op: Operation, same: Origin | None) -> dict[str, object]:
        """Those that are new or were changed."""
        name = op.name.removeprefix("tosa.")
        fields: dict[str, object] = {}
        if same and same.attribute:
            for key, region in zip(REGIONS.get(name, ()), op.regions):
                fields[key] = self.rebuilder.region(same.attribute[key], region)
        before, attributes = self.rebuilder.module.attributes_of(same.text if same else "").entries, op.form.attributes
        for key, text in attributes.entries.items():
            if before.get(key) == text:
                continue
            kind = ATTRIBUTES.get(name, {}).get(key)
            if kind == "ints":
                fields[key] = self.rebuilder.int32s(attributes.integers(key), op)
            elif kind == "int":
                fields[key] = attributes.integer(key)
            elif kind == "bool":
                fields[key] = attributes.flag(key)
            elif kind == "uint":
                fields[key] = {case: code for code, case in ENUMS[key][1].items()}[attributes.word(key)]
            else:
                raise self.rebuilder.refusal(f"the attribute '{shorten(key)}'", op)
        return fields


def _new_operator(name: str, attributes: Mapping[str, object]) -> dict[str, object]:
    code = OPS.index(name)
    return {"op": code, "attribute_type": code, "attribute": Edit(None, attributes, ATTRIBUTES.get(name))}
