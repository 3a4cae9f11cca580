"""Reads MLIR text into a module: aliases, modules and functions here, their ops in `op_reader`."""

from __future__ import annotations

import re
from collections.abc import Callable

from tosashape.ir.attributes import Attributes, BadAttribute
from tosashape.ir.dialect import ANNOTATED_INPUTS, todays_name
from tosashape.ir.errors import shorten
from tosashape.ir.formats.text.op_reader import OpReader
from tosashape.ir.formats.text.scanner import Mention, Scanner
from tosashape.ir.program import VALUE_NAME, Function, Module, Span, TopLevel
from tosashape.ir.source import Source
from tosashape.ir.syntax import BLANK, COMMENT, OP_NAME, STRING, SYMBOL, VERBATIM, spliced, unquote, without_comments

_ALIAS = rf"([#!][\w$.-]++){BLANK}={BLANK}(?:type\s)?"
_ALIAS_TOKEN = rf"{SYMBOL}(?>::@(?:[\w$.-]++|{STRING}))*+|{STRING}|(?:-\s*+|[#!])?[\w$.+-]++"
# Debug information has thousands of these, which nothing here reads.
_LOCATIONS = r'(?>#loc[0-9]*+ = loc\((?>[^()"/]++|"[^"\\\n]*+"|\([^()"/]*+\))*+\)\s*+)++'
_FUNCTION_TYPE = rf'(?<![\w.])("?)(?P<key>(?:function_)?type)\1{BLANK}=(?={BLANK}[(!])|{VERBATIM}|{COMMENT}'


def read_module(source: Source, reuse_forms: bool = True) -> Module:
    """`reuse_forms=False` reads every op through the full grammar, for tests to compare with."""
    reader = _Reader(source, reuse_forms)
    try:
        reader.items(0)
    except BadAttribute as error:
        raise reader.scanner.error(str(error), reader.item_start) from None
    if reader.scanner.aliased_signatures:
        return read_module(_with_signatures_written_out(source, reader.scanner.aliased_signatures), reuse_forms)
    reader.ops.settle_types()
    return reader.module


def _with_signatures_written_out(source: Source, aliases: list[Mention]) -> Source:
    """Each type of an op needs a place of its own, where it can be refined. Every line keeps its number."""
    edits = [(start, end, re.sub("[\r\n]", " ", without_comments(type.element))) for start, end, type in aliases]
    return source.with_text(spliced(source.text, sorted(edits)))


def _add_result(function: Function, mention: Mention, name: str | None) -> None:
    function.result_spans.append(mention[:2])
    function.result_types.append(mention[2])
    function.result_names.append(name)


class _Reader:
    def __init__(self, source: Source, reuse_forms: bool) -> None:
        self.scanner = Scanner(source)
        self.module = Module(source)
        self.module.definitions.types = self.scanner.types
        self.ops = OpReader(self.scanner, self.module, reuse_forms)
        self.item_start = 0
        self.names: set[tuple[int, str]] = set()

    def items(self, scope: int) -> None:
        """Read to the end of a module's body, or for scope 0, of the file."""
        scanner = self.scanner
        while not (scanner.take("}") if scope else scanner.ahead() == len(scanner.text)):
            start = self.item_start = scanner.ahead()
            if scanner.at(("#", "!")):
                if not scanner.match(_LOCATIONS):
                    self.alias()
            elif scanner.at("{-#"):
                self.module.definitions.metadata.append(scanner.group())
            else:
                attributes_span, generic = self.item(scope)
                if not scope:
                    self.module.top_level.append(TopLevel((start, scanner.position), attributes_span, generic))

    def item(self, scope: int) -> tuple[Span | None, bool]:
        """Gives the place of a module's attributes, and whether the item is in generic form."""
        head = self.scanner.peek(OP_NAME)
        name = todays_name(head) if head else ""
        if not head or name not in ("builtin.module", "func.func"):
            self.module.ops.append(op := self.ops.op())
            return None, op.form.generic
        self.scanner.position = head.end()
        attributes_span, generic = None, bool(head[1])
        if name == "builtin.module":
            attributes_span = self.nested_module(generic)
        else:
            self.module.old_functions |= (head[1] or head[2]) in ("func", "builtin.func")
            self.function(scope, generic)
        self.scanner.skip_location()
        return attributes_span, generic

    def alias(self) -> None:
        scanner = self.scanner
        name = scanner.require(_ALIAS, "an alias and '='")[1]
        if name.startswith("!"):
            scanner.types[name] = scanner.type()[2]
            return
        start = scanner.ahead()
        if scanner.at(("[", "{")):
            scanner.group()
        elif scanner.at("("):
            scanner.type()
        else:
            scanner.require(_ALIAS_TOKEN, "an attribute")
        while scanner.at(("<", "(", "[")):
            scanner.group()
        if scanner.take(":"):
            scanner.type()
        text = without_comments(scanner.text[start : scanner.position])
        self.module.aliases[name] = self.module.aliases.get(text, text)

    def group_if(self, is_present: bool) -> Span:
        """The bracket that comes next, or the empty place where one would go."""
        length = len(self.scanner.group()) if is_present else 0
        return self.scanner.position - length, self.scanner.position

    def nested_module(self, generic: bool) -> Span:
        scanner = self.scanner
        if generic:
            _, (start, end) = self.generic_item(self.module_body)
        else:
            scanner.match(SYMBOL)
            start, end = self.group_if(scanner.take_word("attributes"))
            self.module_body()
        self.module.attributes.append(self.module.attributes_of(scanner.text[start:end]))
        return start, end

    def module_body(self) -> None:
        scanner = self.scanner
        scanner.expect("{")
        if scanner.take("^bb0"):
            scanner.expect(":")
        self.ops.enter()
        self.items(scope=scanner.position)
        self.ops.depth -= 1

    def generic_item(self, read_region: Callable[[], object]) -> tuple[Span, Span]:
        """All after the name of a module or a function. Gives the places of its properties and its dictionary."""
        scanner = self.scanner
        scanner.expect("(")
        scanner.expect(")")
        properties = self.group_if(scanner.at("<"))
        scanner.expect("(")
        read_region()
        scanner.expect(")")
        dictionary = self.group_if(scanner.at("{"))
        scanner.expect(":")
        scanner.function_type()
        return properties, dictionary

    def function(self, scope: int, generic: bool) -> None:
        function = Function("", self.item_start)
        function.scope, function.generic = scope, generic
        outer, self.ops.scope = self.ops.scope, {}
        attributes = self.generic_function(function) if generic else self.custom_function(function)
        self.ops.scope = outer
        if ANNOTATED_INPUTS in attributes:
            function.annotated_inputs = attributes[ANNOTATED_INPUTS]
        entry = attributes.dictionary("tf.entry_function")
        for names, key in ((function.input_names, "inputs"), (function.result_names, "outputs")):
            listed = (entry.string(key) or "").split(",")
            if len(listed) == len(names):
                names[:] = [name or other or None for name, other in zip(names, listed)]
        if (scope, function.name) in self.names:
            raise self.scanner.error(f"@{shorten(function.name)} is defined twice", function.start)
        self.names.add((scope, function.name))
        self.check_end(function)
        self.module.functions.append(function)

    def check_end(self, function: Function) -> None:
        body = function.body
        if not function.has_body or (body.ops and body.ops[-1].name.startswith("^")):
            return
        if len(body.arguments) != len(function.input_types):
            raise self.scanner.error("the function's type and its block differ in their arguments", function.start)
        if body.terminator is None:
            raise self.scanner.error(f"@{shorten(function.name)} does not end with a return", function.start)
        given = body.terminator.operands
        if [value.type.kind for value in given] != [type.kind for type in function.result_types]:
            message = f"this returns {len(given)} values that do not match the {len(function.result_types)} declared"
            raise self.scanner.error(message, body.terminator.start)

    def tensor_name(self, dictionary: str) -> str | None:
        attributes = self.module.attributes_of(dictionary)
        return attributes.string("tosa.tensor_name") or attributes.string("ml_program.identifier")

    def custom_function(self, function: Function) -> Attributes:
        scanner = self.scanner
        function.public = scanner.take_word("public") or not any(map(scanner.take_word, ("private", "nested")))
        function.name = unquote(scanner.require(SYMBOL, "the function's name, such as '@main'")[1])
        for _ in scanner.bracketed_items():
            named = scanner.peek(VALUE_NAME)
            function.input_types.append(self.ops.argument(function.body).type if named else scanner.type()[2])
            function.input_names.append(self.tensor_name(scanner.optional_group("{")))
            scanner.skip_location()
        if scanner.take("->"):
            if scanner.at("("):
                for _ in scanner.bracketed_items():
                    _add_result(function, scanner.type(), self.tensor_name(scanner.optional_group("{")))
            else:
                _add_result(function, scanner.type(), None)
        start, end = function.attributes_span = self.group_if(scanner.take_word("attributes"))
        function.has_body = scanner.at("{") and not scanner.at("{-#")
        if function.has_body:
            self.ops.region(block=function.body)
        return self.module.attributes_of(scanner.text[start:end])

    def generic_function(self, function: Function) -> Attributes:
        scanner = self.scanner
        spans = self.generic_item(lambda: self.ops.region(block=function.body))
        function.has_body, function.attributes_span = bool(function.body.ops), spans[1]
        attributes = self.module.attributes_of("".join([scanner.text[start:end] for start, end in spans]))
        function.name = unquote(attributes["sym_name"])
        function.public = attributes.string("sym_visibility") in (None, "public")
        keys = [key for span in spans for key in re.compile(_FUNCTION_TYPE).finditer(scanner.text, *span) if key["key"]]
        if not keys:
            raise BadAttribute("the attribute 'function_type' is missing")
        inputs, results = scanner.function_type_at(keys[0].end())
        function.input_spans = [mention[:2] for mention in inputs]
        function.input_types = [mention[2] for mention in inputs]
        function.input_names = self.listed_names(attributes, "arg_attrs", len(inputs))
        for mention, name in zip(results, self.listed_names(attributes, "res_attrs", len(results))):
            _add_result(function, mention, name)
        return attributes

    def listed_names(self, attributes: Attributes, key: str, count: int) -> list[str | None]:
        names = [self.tensor_name(item) for item in attributes.items(key)] if key in attributes else []
        return (names + [None] * count)[:count]
