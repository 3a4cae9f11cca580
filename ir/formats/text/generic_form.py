"""Writes every TOSA op in generic form, which toolchains share although they refuse each other's custom forms.

Attributes go into the plain dictionary. Every release takes an op's own from there, and keeps those that it lacks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import read_constant
from tosashape.ir.eras import version_of
from tosashape.ir.errors import ReadError
from tosashape.ir.formats.text.attribute_edits import value_of
from tosashape.ir.formats.text.op_printer import array, dense, signature
from tosashape.ir.formats.text.patching import finish_for_tosa_opt
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.formats.text.splicer import Splice, Splicer
from tosashape.ir.formats.text.unread import unread_tosa_ops
from tosashape.ir.program import Block, Form, Function, Module, Operation, Span
from tosashape.ir.source import BOM, Source
from tosashape.ir.syntax import BLANK, COMMENT, STRING, SYMBOL, VERBATIM, compiled, quote, spliced, without_comments
from tosashape.ir.variables import variable_name

_ENUMS = {name: name for name in ("nan_mode", "rounding_mode", "block_size")} | {"mode": "resize_mode"}
_CASE = r'["<]?\s*+([A-Z][A-Z0-9_]*+)\s*+[">]?'
_CLAUSE = rf"(\w++)(?={BLANK}[(<])"
_TOKEN = rf"{STRING}|->|\w++|\S"
_IN_HEX = r'(dense\s*+<\s*+"0x[^"]*+"\s*+>)\s*+:\s*+(tensor\s*+<[0-9x\s]*+(?:i1|![\w$.]++)\s*+>|![\w$.]++)'
_BOOLEANS = r"tensor\s*+<[0-9x\s]*+i1\s*+>"


def generic_form(module: Module, keep_places: bool = False) -> Source:
    """With `keep_places`, diagnostics about the new text point into the old one."""
    writer = _Writer(module)
    writer.ops(module.ops, None)
    for function in module.functions:
        writer.ops(function.body.walk(), function)
    if any(form.written_name.startswith("tensor.") and not form.generic for form in module.forms):
        source = finish_for_tosa_opt(writer.splicer, keep_places)
    else:
        source = writer.splicer.finish(keep_places)
    edits = [(0, len(BOM), "")] * source.text.startswith(BOM) + list(_listed_booleans(module, source.text))
    if not edits:
        return source
    portable = source.with_text(spliced(source.text, edits))
    portable.edited_from = (source, edits) if keep_places else None
    return portable


def _listed_booleans(module: Module, text: str) -> Iterator[Splice]:
    """In hex, booleans are bits up to LLVM 22, and bytes after it. Constants, variables and aliases all hold them."""
    for found in compiled(_IN_HEX).finditer(text):
        if compiled(_BOOLEANS).fullmatch(type := module.definitions.resolved(found[2])):
            alone = read_module(module.source.with_text(f"%c = arith.constant {found[1]} : {type}"))
            if contents := read_constant(alone, alone.ops[0].results[0]):
                yield *found.span(), dense(contents)


class _Writer:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.splicer = Splicer(module)
        self._scanner = Scanner(module.source)
        self._is_old = version_of(module) == "0.80"  # no later tool reads such ops, so they keep their era's attributes
        self._splices: dict[Form, list[Splice]] = {}

    def ops(self, ops: Iterable[Operation], function: Function | None) -> None:
        edits = self.splicer.edits
        for op in ops:
            form = op.form
            if (splices := self._splices.get(form)) is None:
                if not form.name.startswith("tosa."):
                    self.ops(unread_tosa_ops(self._module, op), None)
                    continue
                try:
                    if self._special(op, function):
                        continue
                    splices = self._splices[form] = self._after_name(op)
                except BadAttribute as error:
                    raise ReadError(f"'{form.written_name}': {error}", self._module.locate(op)) from None
            if not form.generic:
                start = self._module.place(op)
                end = start + len(form.written_name)
                has_space = bool(op.operands) and self.splicer.text[end] == " "
                edits.append((start, end + has_space, f'"{form.written_name}"('))
            for start, end, text in splices:
                edits.append((op.end + start, op.end + end, text))

    def _after_name(self, op: Operation) -> list[Splice]:
        """The edits from the end of the operands on, which serve for each op of this form."""
        module, edits = self._module, []
        clauses: dict[str, Span] = {}
        values = dict(self._portable_values(op))
        if not op.form.generic:
            uses = module.uses(op)
            start = uses[-1][1] if uses else module.place(op) + len(op.form.written_name)
            is_padded = self.splicer.text.startswith("  ", start)  # as LLVM prints an op without operands
            edits.append(((start, start + is_padded), ")"))
            clauses = self._clauses(start)
            edits += self._as_dictionary(clauses, values)
        for name in values.keys() - clauses.keys():
            if found := value_of(module, op, name):
                edits.append((found[0], values[name]))
        return [(start - op.end, end - op.end, text) for (start, end), text in edits]

    def _portable_values(self, op: Operation) -> Iterator[tuple[str, str]]:
        """The attributes that releases spell differently, each as they all read it."""
        attributes = op.form.attributes
        for name, enum in () if self._is_old else _ENUMS.items():
            is_own = name in attributes and (name != "mode" or op.name == "tosa.resize")
            if is_own and (case := compiled(_CASE).fullmatch(attributes[name])):
                yield name, f"#tosa.{enum}<{case[1]}>"

    def _clauses(self, start: int) -> dict[str, Span]:
        """The keyword clauses from here on, by name. The scanner stops after them."""
        scanner, found = self._scanner, {}
        scanner.position = start
        while name := scanner.match(_CLAUSE):
            scanner.group()
            found[name[1]] = name.start(), scanner.position
        return found

    def _as_dictionary(self, clauses: dict[str, Span], values: dict[str, str]) -> Iterator[tuple[Span, str]]:
        """The clauses become the first entries of the dictionary that may follow them."""
        scanner, last = self._scanner, "}"
        if clauses and scanner.take("{"):
            yield (scanner.position - 1, scanner.position), ""
            last = "" if scanner.at("}") else ","
        for index, (name, (start, end)) in enumerate(clauses.items()):
            scanner.position = start + len(name)
            value = values.get(name) or _typed(name, scanner.group()[1:-1].strip(" "))
            yield (start, end), f"{'' if index else '{'}{name} = {value}{',' if index + 1 < len(clauses) else last}"

    def _special(self, op: Operation, function: Function | None) -> bool:
        """Write control flow and variables, which have a syntax of their own. Whether the op is one of these."""
        if op.name == "tosa.variable":
            self._variable(op, function)
        elif op.form.generic:
            return False
        elif op.regions or op.name == "tosa.yield":
            self._write_anew(op, [])
        elif op.name in ("tosa.variable_read", "tosa.variable_write"):
            self._write_anew(op, [f"name = {quote(variable_name(op.form))}"])
        else:
            return False
        return True

    def _replace(self, span: Span, text: str) -> None:
        self.splicer.replace(span, self._comments(span) + text)

    def _comments(self, span: Span) -> str:
        found = compiled(rf"{VERBATIM}|({COMMENT}\s*+)").finditer(self.splicer.text, *span)
        return "".join([each[1] for each in found if each[1]])

    def _skip_to(self, marks: tuple[str, ...], end: int) -> None:
        scanner = self._scanner
        while scanner.ahead() < end and not scanner.at(marks):
            _ = scanner.group() if scanner.at(("(", "<", "[")) else scanner.match(_TOKEN)

    def _signature(self, op: Operation) -> str:
        """A type keeps its spelling, where the op has written it."""
        form, text = op.form, self.splicer.text
        types = list(map(str, form.operand_types + form.result_types))
        for start, end, slot in form.mentions:
            types[slot] = without_comments(text[op.end + start : op.end + end])
        return " " + signature(types[: len(op.operands)], types[len(op.operands) :])

    def _write_anew(self, op: Operation, entries: list[str]) -> None:
        """All but the ops of its regions. The entries go ahead of those in its dictionary."""
        scanner, text = self._scanner, self.splicer.text
        start = scanner.position = self._module.place(op)
        head = f'"{op.form.written_name}"({", ".join([text[a:b] for a, b in self._module.uses(op)])})'
        for index, region in enumerate(op.regions):
            self._skip_to(("{",), op.end)
            scanner.expect("{")
            self._replace((start, scanner.position), (", {" if index else f"{head} ({{") + _label(region))
            start = self._close(region)
        self._skip_to(("{", ":"), op.end)
        lead = ", {}" * (2 - len(op.regions)) + ")" if op.regions else head
        self._replace((start, op.end), lead + _dictionary(entries, scanner.optional_group("{")) + self._signature(op))

    def _close(self, region: Block) -> int:
        """Step past the region's end. Only a custom form may leave out a yield of nothing."""
        scanner = self._scanner
        scanner.position = region.ops[-1].end if region.ops else region.start
        scanner.skip_location()
        scanner.expect("}")
        if region.terminator is None:
            self.splicer.replace((scanner.position - 1, scanner.position - 1), '"tosa.yield"() : () -> () ')
        return scanner.position

    def _variable(self, op: Operation, function: Function | None) -> None:
        splicer, span, attributes = self.splicer, (op.start, op.end), op.form.attributes
        text = splicer.text[op.start : op.end]
        if not op.form.generic:
            text = self._comments(span) + self._declaration(op)
        elif not self._is_old and "sym_name" not in attributes:  # LLVM 21 called the symbol `name`
            key = compiled(rf"(?<![\w.])name(?=\s*+=)|{VERBATIM}")
            text = key.sub(lambda found: "sym_name" if found[0] == "name" else found[0], text)
        if function is None or self._is_old:
            splicer.replace(span, text)
            return
        # From LLVM 22 a variable stands in the module.
        splicer.replace((function.start, function.start), f"{text}{splicer.text[op.end : splicer.end_of(op)]}\n")
        splicer.remove(op)

    def _declaration(self, op: Operation) -> str:
        scanner, type = self._scanner, op.form.attributes.type("type")
        name, sizes = quote(variable_name(op.form)), [-1 if size is None else size for size in type.dims or ()]
        if self._is_old:
            entries = [f"name = {name}", f"type = {type}"]
        else:
            shape = f"dense<{sizes or ''}> : tensor<{len(sizes)}xindex>"
            entries = [f"sym_name = {name}", f"var_shape = {shape}", f"type = {type.element}"]
        scanner.position = op.start + len(op.form.written_name)
        scanner.match(SYMBOL)
        written = scanner.optional_group("{")
        if scanner.take("="):
            entries.append(f"initial_value = {without_comments(scanner.text[scanner.ahead() : op.end])}")
        return f'"tosa.variable"(){_dictionary(entries, written)} : () -> ()'


def _dictionary(entries: list[str], written: str) -> str:
    listed = ", ".join(filter(None, [*entries, without_comments(written)[1:-1].strip()]))
    return listed and f" {{{listed}}}"


def _label(region: Block) -> str:
    """For a region whose arguments only its op has named."""
    if region.argument_spans or not region.arguments:
        return ""
    return f" ^bb0({', '.join([f'{value.name}: {value.type}' for value in region.arguments])}):"


def _typed(name: str, value: str) -> str:
    """A clause leaves out the type that its op implies."""
    if entries := re.fullmatch(r"\s*+\[(.*)\]\s*+", value, re.DOTALL):
        return array(name, entries[1])
    return f"{value} : i32" if name == "axis" and ":" not in value and "#" not in value else value
