"""A program as the reader leaves it: functions, ops and values, each tied to its place in the text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tosashape.ir.attributes import Attributes, Definitions
from tosashape.ir.errors import Location, UnknownName, shorten
from tosashape.ir.source import Source
from tosashape.ir.syntax import BLANK, RESULTS, compiled
from tosashape.ir.types import UNKNOWN_TYPE, Type

Span = tuple[int, int]
VALUE_NAME = re.compile(r"%[\w$.-]++(?:#[0-9]++)?")
_NO_OPERANDS = range(0)
TERMINATORS = ("func.return", "tosa.yield", "scf.yield", "scf.condition")


class Value:
    __slots__ = ("name", "owner", "type")

    def __init__(self, name: str, type: Type, owner: Operation | Block) -> None:
        self.name = name
        self.type = type
        self.owner = owner

    def __repr__(self) -> str:
        return self.name


class Form:
    """All of an op but its place and the names of its values. Ops that are spelled alike share one."""

    def __init__(self, name: str, written_name: str, generic: bool) -> None:
        self.name = name  # today's, with its dialect
        self.written_name = written_name
        self.generic = generic
        self.text = ""  # of the attributes; in another dialect's custom form, all after the name but the regions
        self.attributes: Attributes
        self.operand_types: tuple[Type, ...] = ()
        self.result_types: tuple[Type, ...] = ()
        # Where types are written, counted back from the op's end, with their index among operands and then results.
        self.mentions: Sequence[tuple[int, int, int]] = ()
        self.outs = _NO_OPERANDS  # the operands in an `outs(...)` clause
        self.guessed = False  # a custom form whose grammar we do not know: it has no mentions, so its types must stay

    @property
    def is_typed(self) -> bool:
        return UNKNOWN_TYPE not in self.operand_types + self.result_types


class Operation:
    """An op. Its text runs from `start` to `end`; a `loc(...)` may follow."""

    __slots__ = ("end", "form", "operands", "regions", "results", "start", "uses")
    results: tuple[Value, ...]

    def __init__(self, form: Form, operands: tuple[Value, ...], start: int, end: int) -> None:
        self.form = form
        # Ends with the outer values that a region which we step over uses.
        self.operands = operands
        self.start = start
        self.end = end
        self.regions: Sequence[Block] = ()
        self.uses: Sequence[Span] | None = None  # None for `%result = name %first, %second ...`, spaced just so

    @property
    def name(self) -> str:
        return self.form.name

    def inputs(self) -> tuple[Value, ...]:
        """Its operands, and the values from outside that its regions use."""
        return (*self.operands, *[value for region in self.regions for value in region.captured()])

    def __repr__(self) -> str:
        return f"{', '.join(value.name for value in self.results)} = {self.name}" if self.results else self.name


def producer(value: Value, *names: str) -> Operation | None:
    """The op that gives the value, if it has one of these names."""
    return value.owner if isinstance(value.owner, Operation) and value.owner.name in names else None


class Block:
    """The one block of a region. `start` lies after its brace or label."""

    __slots__ = ("argument_spans", "arguments", "ops", "start")

    def __init__(self, start: int) -> None:
        self.start = start
        self.arguments: list[Value] = []
        self.argument_spans: list[Span] = []  # of their types; empty where they take the types of the op's operands
        self.ops: list[Operation] = []

    def walk(self) -> Iterator[Operation]:
        """Every op, at any depth, in the order of the text."""
        for op in self.ops:
            yield op
            for region in op.regions:
                yield from region.walk()

    def values(self) -> Iterator[Value]:
        yield from self.arguments
        for op in self.ops:
            yield from op.results
            for region in op.regions:
                yield from region.values()

    def captured(self) -> list[Value]:
        """The values from outside that it uses."""
        own = set(self.values())
        return list(dict.fromkeys(value for op in self.walk() for value in op.operands if value not in own))

    @property
    def terminator(self) -> Operation | None:
        return self.ops[-1] if self.ops and self.ops[-1].form.name in TERMINATORS else None

    @property
    def yielded(self) -> tuple[Value, ...]:
        """scf leaves out a terminator that passes nothing on."""
        return terminator.operands if (terminator := self.terminator) else ()


class Function:
    def __init__(self, name: str, start: int) -> None:
        self.name = name
        self.start = start
        self.public = True
        self.has_body = False
        self.body = Block(start)
        self.input_types: list[Type] = []
        self.result_types: list[Type] = []
        self.input_spans: list[Span] = []  # in a generic function's type, which repeats its block's argument types
        self.result_spans: list[Span] = []
        self.input_names: list[str | None] = []
        self.result_names: list[str | None] = []
        self.annotated_inputs = ""  # the text of the inputs' shapes, if `--annotate` has written them
        self.attributes_span: Span = (start, start)  # its dictionary, or the empty place where one would go
        self.generic = False
        self.scope = 0  # functions of one module share it
        self._values_by_name: dict[str, list[Value]] | None = None
        self._stand_ins: dict[int, Value] = {}

    @property
    def values_by_name(self) -> dict[str, list[Value]]:
        if self._values_by_name is None:
            named: dict[str, list[Value]] = {}
            for value in self.body.values():
                named.setdefault(value.name, []).append(value)
            self._values_by_name = named
        return self._values_by_name

    @property
    def results(self) -> tuple[Value, ...]:
        """What it returns. Where that happens in later blocks, which are stepped over, these stand for it."""
        if terminator := self.body.terminator:
            return terminator.operands
        if self.has_body and len(self._stand_ins) < len(self.result_types):
            for index, type in enumerate(self.result_types):
                self._stand_ins.setdefault(index, Value(f"%result{index}", type, self.body.ops[-1]))
        return tuple(self._stand_ins.values())

    def __repr__(self) -> str:
        return f"@{self.name}"


class TopLevel(NamedTuple):
    """A module, function or op that no module holds."""

    span: Span  # with its location
    attributes_span: Span | None  # a module's dictionary, or the empty place where one would go
    generic: bool


class Module:
    """Everything in one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.functions: list[Function] = []
        self.ops: list[Operation] = []  # outside functions: variables, and what we step over
        self.top_level: list[TopLevel] = []
        self.forms: list[Form] = []
        self.definitions = Definitions(source)
        self.aliases = self.definitions.aliases
        self.attributes: list[Attributes] = []  # of each `module`
        self.old_functions = False  # written `func @f`, as before LLVM 15
        self._attributes: dict[str, Attributes] = {}
        self._argument_places: dict[Value, int] = {}
        self._functions_by_name: dict[tuple[int, str], Function] = {}
        self._forms_by_name: dict[str, list[Form]] | None = None

    def attributes_of(self, text: str) -> Attributes:
        """Equal texts share one, so that each is decoded once."""
        found = self._attributes.get(text)
        if found is None:
            found = self._attributes[text] = Attributes(text, self.definitions)
        return found

    def add_form(self, form: Form) -> None:
        form.attributes = self.attributes_of(form.text)
        self.forms.append(form)

    def place(self, item: Operation | Value | Function) -> int:
        """The offset that diagnostics point at: an op's name, or the type of an argument."""
        if isinstance(item, Function):
            return item.start
        owner = item.owner if isinstance(item, Value) else item
        if isinstance(owner, Operation):
            return self._name_start(owner)
        assert isinstance(item, Value)
        if item not in self._argument_places:
            self._argument_places.update(zip(owner.arguments, (start for start, _ in owner.argument_spans)))
        return self._argument_places.get(item, owner.start)

    def _name_start(self, op: Operation) -> int:
        if op.uses is None:
            return op.start + len(op.results[0].name) + len(" = ")
        results = compiled(RESULTS + BLANK).match(self.source.text, op.start)
        return results.end() if results else op.start

    def locate(self, item: Operation | Value | Function) -> Location:
        return self.source.locate(self.place(item))

    def uses(self, op: Operation) -> Sequence[Span]:
        """Where each operand's name is written."""
        if op.uses is not None:
            return op.uses
        names = VALUE_NAME.finditer(self.source.text, self._name_start(op), op.end)
        return [name.span() for _, name in zip(op.operands, names)]

    def value(self, function: Function, name: str) -> Value:
        """A value by its name. One that sibling regions both define is asked for with its line, as `%58@77`."""
        bare, _, line = self.source.spelled(name).partition("@")
        bare = bare if bare.startswith("%") else f"%{bare}"
        named = function.values_by_name
        found = named.get(bare) or named.get(bare[:-2] if bare.endswith("#0") else f"{bare}#0", [])
        lines = [str(self.source.line(self.place(value))) for value in found] if line or len(found) > 1 else []
        found = [value for value, place in zip(found, lines) if place == line] if line else found
        if not found:
            raise UnknownName(f"@{shorten(function.name)} has no value '{shorten(name)}'")
        if len(found) > 1:
            choices = shorten(", ".join(f"{bare}@{place}" for place in lines), 200)
            raise UnknownName(f"'{shorten(name)}' is defined more than once; add its line: {choices}")
        return found[0]

    @property
    def forms_by_name(self) -> dict[str, list[Form]]:
        """A large model has thousands of forms, and a few dozen names."""
        if self._forms_by_name is None:
            named: defaultdict[str, list[Form]] = defaultdict(list)
            for form in self.forms:
                named[form.name].append(form)
            self._forms_by_name = dict(named)
        return self._forms_by_name

    @property
    def has_calls(self) -> bool:
        return "func.call" in self.forms_by_name

    def callee(self, caller: Function, call: Operation) -> Function | None:
        if not self._functions_by_name:
            self._functions_by_name = {(function.scope, function.name): function for function in self.functions}
        return self._functions_by_name.get((caller.scope, call.form.attributes.symbol("callee") or ""))

    def first_call_of(self, function: Function) -> Operation | None:
        for caller in self.functions if self.has_calls else ():
            for op in caller.body.walk():
                if op.name == "func.call" and self.callee(caller, op) is function:
                    return op
        return None
