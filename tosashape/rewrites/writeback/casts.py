"""The type that each value has after write-back, and the casts that let a use see another."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from tosashape.ir.formats.text import printing
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.program import Block, Function, Operation, Value
from tosashape.ir.source import Source
from tosashape.ir.syntax import COMMENT
from tosashape.ir.types import Type


def _parsed(text: str) -> Type:
    return Scanner(Source(text, "")).type()[2]


def loosened(type: str, other: str) -> str:
    """The type without those of its dims, or the rank, that the other one contradicts."""
    own, theirs = (None, None) if type == other else (_parsed(type).dims, _parsed(other).dims)
    if own is None or theirs is None:
        return type
    agreed = tuple([size if their in (None, size) else None for size, their in zip(own, theirs)])
    dims = agreed if len(own) == len(theirs) else None
    return type if dims == own else str(_parsed(type).with_dims(dims))


def _claims_more(type: str, known: str) -> bool:
    own, theirs = _parsed(type).dims, _parsed(known).dims
    if own is None or theirs is None:
        return own is not None
    return len(own) != len(theirs) or any(size not in (None, their) for size, their in zip(own, theirs))


def load_tosa_first(editor: Editor) -> None:
    """tosa-opt knows `tensor.cast` only once it has met TOSA, which an alias can see to. Its files have clauses."""
    if editor.style == "clauses":
        first = next(match for match in re.finditer(rf"{COMMENT}|(tosa\.)", editor.text) if match[1])
        if any(start <= first.start() and "tensor.cast" in text for start, _, text in editor.edits):
            start = editor.module.top_level[0].span[0]
            editor.replace((start, start), "#load_tosa = {tosa.loaded}  // lets tosa-opt read the first cast\n")


class Casts:
    def __init__(self, editor: Editor, function: Function) -> None:
        self.editor = editor
        self.function = function
        self.types: dict[Value, str] = {}
        self.sources: dict[Value, Value] = {}  # for the result of each cast that was dropped
        self.wanted_as_declared: set[Value] = set()  # values that some use needs at their old type
        self.added = False  # whether any cast was
        self.depth = 0  # of the regions around the op that is being retyped
        self._names: dict[tuple[Value, str, Operation | None], str] = {}

    def typed(self, value: Value) -> printing.Typed:
        return self.sources.get(value, value).name, self.types[value]

    def drop(self, cast: Operation) -> None:
        (source,), (result,) = cast.operands, cast.results
        self.types[result] = self.types[source]
        self.sources[result] = self.sources.get(source, source)
        self.editor.remove(cast)

    def refine_by_cast(self, value: Value, type: str) -> None:
        """From here on the value is used through a cast, except where its old type is wanted."""
        refined = Value(self.name_as(value, type), value.type, value.owner)
        self._names[refined, self.types[value], None] = value.name
        self.sources[value] = refined
        self.types[value] = self.types[refined] = type

    def set_operands(self, op: Operation, types: Sequence[str]) -> None:
        for index, (value, type) in enumerate(zip(op.operands, types)):
            if (name := self.name_as(value, type, op)) is not value.name:
                self.editor.set_operand(op, index, name)

    def name_as(self, value: Value, type: str, user: Operation | None = None) -> str:
        """The name for a use at this type. There is one cast for each value and type, right after the definition.

        But a cast that adds a dim or a rank claims something. Inside a region, which may not run, it stays by its user.
        """
        if type != self.types[value] and type == str(value.type):
            self.wanted_as_declared.add(value)
        value = self.sources.get(value, value)
        if self.types[value] == type or not value.type.refinable:
            return value.name
        user = user if self.depth and _claims_more(type, self.types[value]) else None
        if (value, type, user) not in self._names:
            source = value.name, self.types[value]
            if loosened(type, self.types[value]) != type:
                # Only code that cannot run asks for this, but it must still verify.
                unranked = str(value.type.with_dims(None))
                source = self.name_as(value, unranked), unranked
            name = self._names[value, type, user] = self.editor.new_name(f"cast_{value.name}")
            text = printing.tensor_cast(source, (name, type), self.function.generic)
            if value.type.kind != "tensor":
                text = text.replace("tensor.cast", "builtin.unrealized_conversion_cast", 1)
            self.added = True
            if user:
                self.editor.insert_before(user, text)
            else:
                self.editor.insert_after(self._place_of(value), text)
        return self._names[value, type, user]

    def _place_of(self, value: Value) -> Operation | Block:
        """Bytecode keeps no alias for `load_tosa_first`, so there an argument's cast follows a leading constant."""
        if value.owner is not self.function.body or self.editor.module.source.has_lines:
            return value.owner
        leading = takewhile(lambda op: not op.operands and not op.regions, self.function.body.ops)
        return next((op for op in leading if op.name == "tosa.const"), value.owner)
