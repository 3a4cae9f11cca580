"""Reads MLIR text into a module: aliases, modules and functions here, their ops in `op_reader`."""

from __future__ import annotations

from tosashape.ir.attributes import Attributes, BadAttribute
from tosashape.ir.dialect import ANNOTATED_INPUTS, todays_name
from tosashape.ir.errors import shorten
from tosashape.ir.formats.text.op_reader import OpReader
from tosashape.ir.formats.text.scanner import Mention, Scanner
from tosashape.ir.program import VALUE_NAME, Function, Module, Span, TopLevel
from tosashape.ir.source import Source
from tosashape.ir.syntax import BLANK, COMMENT, OP_NAME, STRING, SYMBOL, VERBATIM, compiled, unquote, without_comments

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
    pieces: list[str] = []
    done = 0
    for start, end, type in sorted(aliases):
        pieces += source.text[done:start], without_comments(type.element).replace("\r", " ").replace("\n", " ")
        done = end
    return source.with_text("".join(pieces) + source.text[done:])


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
        if not (definition := scanner.match(_ALIAS)):
            raise scanner.expected("an alias and '='")
        name = definition[1]
        if name.startswith("!"):
            scanner.types[name] = scanner.type()[2]
            return
        start = scanner.ahead()
        if scanner.at(("[", "{")):
            scanner.group()
        elif scanner.at("("):
            scanner.type()
        elif not scanner.match(_ALIAS_TOKEN):
            raise scanner.expected("an attribute")
        while scanner.at(("<", "(", "[")):
            scanner.group()
        if scanner.take(":"):
            scanner.type()
        text = without_comments(scanner.text[start : scanner.position])
        self.module.aliases[name] = self.module.aliases.get(text, text)

    def own_dictionary(self, generic: bool) -> Span:
        """The dictionary of a module or a function, or the empty place where one would go."""
        scanner = self.scanner
        present = scanner.at("{") if generic else scanner.take_word("attributes")
        length = len(scanner.group()) if present else 0
        return scanner.position - length, scanner.position

    def nested_module(self, generic: bool) -> Span:
        scanner = self.scanner
        if generic:
            self.generic_start()
            scanner.expect("(")
            self.module_body()
            scanner.expect(")")
            start, end = self.own_dictionary(generic)
            self.generic_end()
        else:
            scanner.match(SYMBOL)
            start, end = self.own_dictionary(generic)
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

    def generic_start(self) -> str:
        self.scanner.expect("(")
        self.scanner.expect(")")
        return self.scanner.optional_group("<")

    def generic_end(self) -> None:
        self.scanner.expect(":")
        self.scanner.function_type()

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
        name = scanner.match(SYMBOL)
        if name is None:
            raise scanner.expected("the function's name, such as '@main'")
        function.name = unquote(name[1])
        scanner.expect("(")
        while not scanner.take(")"):
            if function.input_types:
                scanner.expect(",")
            named = scanner.peek(VALUE_NAME)
            function.input_types.append(self.ops.argument(function.body).type if named else scanner.type()[2])
            function.input_names.append(self.tensor_name(self.scanner.optional_group("{")))
            scanner.skip_location()
        if scanner.take("->"):
            self.custom_results(function)
        start, end = function.attributes_span = self.own_dictionary(generic=False)
        function.has_body = scanner.at("{") and not scanner.at("{-#")
        if function.has_body:
            self.ops.region(block=function.body)
        return self.module.attributes_of(scanner.text[start:end])

    def custom_results(self, function: Function) -> None:
        scanner = self.scanner
        if not scanner.take("("):
            self.add_result(function, scanner.type(), None)
            return
        while not scanner.take(")"):
            if function.result_types:
                scanner.expect(",")
            self.add_result(function, scanner.type(), self.tensor_name(self.scanner.optional_group("{")))

    @staticmethod
    def add_result(function: Function, mention: Mention, name: str | None) -> None:
        function.result_spans.append(mention[:2])
        function.result_types.append(mention[2])
        function.result_names.append(name)

    def generic_function(self, function: Function) -> Attributes:
        scanner = self.scanner
        properties = self.generic_start()
        spans = [(scanner.position - len(properties), scanner.position)]
        scanner.expect("(")
        self.ops.region(block=function.body)
        function.has_body = bool(function.body.ops)
        scanner.expect(")")
        start, end = function.attributes_span = self.own_dictionary(generic=True)
        spans.append(function.attributes_span)
        self.generic_end()
        attributes = self.module.attributes_of(properties + scanner.text[start:end])
        function.name = unquote(attributes["sym_name"])
        function.public = attributes.string("sym_visibility") in (None, "public")
        keys = [key for span in spans for key in compiled(_FUNCTION_TYPE).finditer(scanner.text, *span) if key["key"]]
        if not keys:
            raise BadAttribute("the attribute 'function_type' is missing")
        inputs, results = scanner.function_type_at(keys[0].end())
        function.input_spans = [mention[:2] for mention in inputs]
        function.input_types = [mention[2] for mention in inputs]
        function.input_names = self.listed_names(attributes, "arg_attrs", len(inputs))
        for mention, name in zip(results, self.listed_names(attributes, "res_attrs", len(results))):
            self.add_result(function, mention, name)
        return attributes

    def listed_names(self, attributes: Attributes, key: str, count: int) -> list[str | None]:
        names = [self.tensor_name(item) for item in attributes.items(key)] if key in attributes else []
        return (names + [None] * count)[:count]
