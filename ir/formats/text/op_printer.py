"""New ops and attributes, as text in a file's own syntax and era."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import isfinite, prod
from typing import Any

from tosashape.ir.constants import Dense, is_float, storage
from tosashape.ir.eras import Style, has_bracket_lists, has_forms_before_1_0, shows, shows_quoted_cases, style_of
from tosashape.ir.patch import Attribute, Case
from tosashape.ir.program import Module
from tosashape.ir.syntax import quote
from tosashape.ir.types import DYNAMIC, Type

_MOST_LISTED = 64  # elements of a constant; more are written in hex
# Custom forms outside TOSA, from their operands, types and attributes. Other ops are written generically.
_CUSTOM_FORMS = {
    "tensor.cast": "{uses[0]} : {types[0]} to {types[1]}",
    "builtin.unrealized_conversion_cast": "{uses[0]} : {types[0]} to {types[1]}",
    "tensor.dim": "{uses[0]}, {uses[1]} : {types[0]}",
    "tensor.collapse_shape": "{uses[0]} {reassociation} : {types[0]} into {types[1]}",
    "tensor.expand_shape": "{uses[0]} {reassociation}{output_shape} : {types[0]} into {result}",
    "arith.constant": "{value}",
    "constant": "{value}",
    "arith.divsi": "{uses[0]}, {uses[1]} : {types[0]}",
    "shapex.const_ranked_shape": ": {types[0]}",
}


class OpPrinter:
    def __init__(self, module: Module) -> None:
        self._module = module

    @cached_property
    def style(self) -> Style:
        return style_of(self._module)

    @cached_property
    def _has_bracket_lists(self) -> bool:
        return has_bracket_lists(self._module)

    @cached_property
    def _has_wide_axes(self) -> bool:
        return self._has_bracket_lists or shows(self._module, r"\baxis\s*=\s*-?[0-9]+\s*:\s*i64")

    @cached_property
    def _has_quoted_cases(self) -> bool:
        return shows_quoted_cases(self._module) or self._is_before_1_0

    @cached_property
    def _is_before_1_0(self) -> bool:
        return has_forms_before_1_0(self._module)

    def attribute(self, name: str, value: Attribute, style: Style) -> str:
        """What follows the `=` in a dictionary, or stands inside a keyword clause."""
        match value:
            case bool():
                return str(value).lower()
            case int():
                return str(value) if style == "clauses" else f"{value} : i{64 if self._has_wide_axes else 32}"
            case str():
                return quote(value)
            case Case() if self._has_quoted_cases:
                return quote(value.name)
            case Case():
                return f"#tosa.{value.enum}<{value.name}>" if style == "generic" else value.name
            case Type():
                return str(value)
            case Dense():
                return dense(value)
        items: Sequence[Any] = value
        if name == "reassociation":
            return str(list(map(list, items)))
        if "." in name or style == "clauses" or self._has_bracket_lists:
            return f"[{', '.join([quote(item) if isinstance(item, str) else str(item) for item in items])}]"
        return array(name, ", ".join(map(str, items)))

    def op(
        self,
        name: str,
        uses: Sequence[str],
        types: Sequence[Type],
        attributes: Mapping[str, Attribute],
        style: Style,
        kept: str = "",
    ) -> str:
        """All that follows the `=`. `types` are the operands' and then the results'; `kept` is more attribute text."""
        if name == "arith.constant" and self._has_standard_constants:
            name = "std.constant" if style == "generic" else "constant"
        if style != "generic" and not name.startswith("tosa."):
            if name in _CUSTOM_FORMS:
                return f"{name} {self._custom_form(name, uses, types, attributes)}"
            style = "generic"
        if name == "tosa.const" and style == "dictionary":
            style = "generic"  # it has no custom form before LLVM 24
        if "values" in attributes and self._is_before_1_0:
            attributes = {"value": attributes["values"]}
        head = f'"{name}"({", ".join(uses)})' if style == "generic" else f"{name} {', '.join(uses)}".rstrip()
        parts = head, self._attributes(attributes, style, kept), signature(types[: len(uses)], types[len(uses) :])
        return " ".join(filter(None, parts))

    @cached_property
    def _has_standard_constants(self) -> bool:
        """As before LLVM 14 moved them to arith."""
        constants = self._module.forms_by_name.get("arith.constant", [])
        return any(form.written_name in ("constant", "std.constant") for form in constants[:1])

    def _attributes(self, attributes: Mapping[str, Attribute], style: Style, kept: str) -> str:
        clauses, entries = [], []
        for name, value in attributes.items():
            text = self.attribute(name, value, style)
            if style != "clauses" or "." in name:
                entries.append(f"{name} = {text}")
            else:
                clauses.append(f"{name}<{text}>" if isinstance(value, Case) else f"{name}({text})")
        kept, listed = kept.strip(" "), ", ".join(entries)
        if entries and (brace := re.search(r"\{(\s*\})?", kept)):
            kept = f"{kept[: brace.start()]}{{{listed}{'}' if brace[1] else ', '}{kept[brace.end() :]}"
        elif entries:
            kept = f"{kept} {{{listed}}}".lstrip()
        return " ".join([*clauses, kept]).strip(" ")

    def _custom_form(
        self, name: str, uses: Sequence[str], types: Sequence[Type], attributes: Mapping[str, Attribute]
    ) -> str:
        texts = {key: self.attribute(key, value, "clauses") for key, value in attributes.items()}
        dynamic = iter(uses[1:])
        sizes = re.sub(str(DYNAMIC), lambda _: next(dynamic), texts.get("static_output_shape", ""))
        return _CUSTOM_FORMS[name].format(
            uses=uses, types=types, result=types[-1], output_shape=sizes and f" output_shape {sizes}", **texts
        )


def signature(inputs: Sequence[Type | str], results: Sequence[Type | str]) -> str:
    listed = ", ".join(map(str, results))
    return f": ({', '.join(map(str, inputs))}) -> {listed if len(results) == 1 else f'({listed})'}"


def array(name: str, entries: str) -> str:
    """The list of integers that TOSA's attribute of this name holds."""
    return f"array<i{32 if name == 'perms' else 64}{': ' if entries.strip() else ''}{entries}>"


def dense(contents: Dense) -> str:
    """With its type. A scalar is a plain number."""
    type, sizes = contents.type, contents.sizes
    element = storage(type.element)
    if contents.is_splat:
        body = _number(contents.first(), contents.data[: contents.width], element)
    elif element == "i1" or (prod(sizes) <= _MOST_LISTED and not is_float(element)) or type.kind == "shape":
        # Releases disagree on whether booleans in hex are packed, so they are always listed.
        body = _nested([_number(number, b"", element) for number in contents.numbers()], sizes)
    else:
        body = f'"0x{contents.data.hex().upper()}"'
    return f"{body} : {type}" if type.kind == "scalar" else f"dense<{body}> : {Type('tensor', sizes, element)}"


def _number(number: float, data: bytes, element: str) -> str:
    if not is_float(element):
        return str(bool(number)).lower() if element == "i1" else str(number)
    if not isfinite(number):
        return f"0x{data[::-1].hex().upper()}"
    return f"{number:.{16 if element == 'f64' else 8}e}"


def _nested(items: list[str], sizes: Sequence[int]) -> str:
    for size in reversed(sizes) if items else ():
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return "".join(items)
