"""Writes every TOSA op in generic form, which toolchains share although they refuse each other's custom forms.

Attributes go into the plain dictionary. Every release takes an op's own from there, and keeps those that it lacks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import read_constant
from tosashape.ir.dialect import values_attribute
from tosashape.ir.eras import version_of
from tosashape.ir.errors import ReadError
from tosashape.ir.formats.text.attribute_edits import value_of
from tosashape.ir.formats.text.op_printer import array, dense
from tosashape.ir.formats.text.patching import finish_for_tosa_opt
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.formats.text.special_forms import SpecialForms
from tosashape.ir.formats.text.splicer import Splice, Splicer
from tosashape.ir.formats.text.unread_ops import unread_tosa_ops
from tosashape.ir.program import Form, Function, Module, Operation, Span
from tosashape.ir.source import Source
from tosashape.ir.syntax import BLANK, compiled

_ENUMS = {name: name for name in ("nan_mode", "rounding_mode", "block_size")} | {"mode": "resize_mode"}
_CASE = r'["<]?\s*+([A-Z][A-Z0-9_]*+)\s*+[">]?'
_CLAUSE = rf"(\w++)(?={BLANK}[(<])"
_HEX_BOOLEANS = r'dense\s*+<\s*+"0x[^"]*+"\s*+>\s*+:\s*+tensor\s*+<[0-9x\s]*+i1\s*+>'


def generic_form(module: Module, keep_places: bool = False) -> Source:
    """With `keep_places`, diagnostics about the new text point into the old one."""
    writer = _Writer(module)
    writer.ops(module.ops, None)
    for function in module.functions:
        writer.ops(function.body.walk(), function)
    if any(form.written_name.startswith("tensor.") and not form.generic for form in module.forms):
        return finish_for_tosa_opt(writer.splicer, keep_places)
    return writer.splicer.finish(keep_places)


class _Writer:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.splicer = Splicer(module)
        self._scanner = Scanner(module.source)
        self._is_old = version_of(module) == "0.80"  # no later tool reads such ops, so they keep their era's attributes
        self._special = SpecialForms(self.splicer, self._is_old)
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
                    if self._special.write(op, function):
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
        if op.name == "tosa.const" and op.results and op.results[0].type.element == "i1":
            # In hex, booleans are bits up to LLVM 22, and bytes after it.
            name = values_attribute(op.form)
            is_hex = compiled(_HEX_BOOLEANS).fullmatch(attributes[name])
            if is_hex and (contents := read_constant(self._module, op.results[0])):
                yield name, dense(contents)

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


def _typed(name: str, value: str) -> str:
    """A clause leaves out the type that its op implies."""
    if entries := re.fullmatch(r"\s*+\[(.*)\]\s*+", value, re.DOTALL):
        return array(name, entries[1])
    return f"{value} : i32" if name == "axis" and ":" not in value and "#" not in value else value
