"""Reads an op in the custom form of another dialect, from the conventions that those forms share."""

from __future__ import annotations

import re

from tosashape.ir.op_parts import OpParts
from tosashape.ir.program import VALUE_NAME
from tosashape.ir.scanner import BUILTIN_TYPE, Mention
from tosashape.ir.syntax import BLANK, STRING
from tosashape.ir.types import UNKNOWN_TYPE, Type, scalar_type

_RESULT = rf"%[\w$.-]++(?:{BLANK}:{BLANK}[0-9]++)?{BLANK}"
RESULTS = rf"{_RESULT}(?:,{BLANK}{_RESULT})*+="
_NEXT_OP = re.compile(
    rf'{RESULTS}|"[\w$.-]++"{BLANK}\(|[A-Za-z_]\w*+\.[A-Za-z_]|(?:return|call|func|module|assert)(?![\w$])'
    rf"|\^[\w$.-]++(?:\([^)]*+\))?\s*+:|[#!][\w$.-]++\s*+=|\{{-#"
)
_END = re.compile(rf"\}}|loc{BLANK}\(|\Z")
_TOKEN = re.compile(rf"{STRING}|->|[#@^]?[\w$.]++|[^\"]")
_DICTIONARY = re.compile(rf"\{{{BLANK}(?:\}}|(?![\w.]*(?:return|yield)\s*+\}})(?:[\w$.-]++|{STRING}){BLANK}[=,}}])")
_BINDING = re.compile(r"%[\w$.-]++\s*+=(?!=)")

# We know where an op of these dialects ends, whatever the line breaks.
_KNOWN_DIALECTS = ("tensor.", "arith.", "func.", "tosa.", "builtin.", "cf.assert", "linalg.", "shapex.")
_TYPES_ARE_OPERANDS = ("func.return", "tosa.yield")
_FIRST_TYPE_IS_SOURCE = ("tensor.cast", "tensor.dim", "tensor.rank", "tensor.extract")


def read_foreign(parts: OpParts) -> None:
    scanner, form = parts.scanner, parts.form
    known = form.name.startswith(_KNOWN_DIALECTS)
    pieces: list[str] = []
    start = scanner.position
    types: list[Mention] = []  # those outside brackets
    arrow: int | None = None  # how many of them precede `->`
    brackets: list[str] = []
    previous = ""
    while not (_at_end(parts, known) and (not brackets or scanner.at("}") or scanner.ahead() == len(scanner.text))):
        here = scanner.ahead()
        if name := scanner.peek(VALUE_NAME):
            if scanner.peek(_BINDING) or (not known and not parts.find(name[0])):
                scanner.match(VALUE_NAME)  # an argument of the op's own region
            else:
                parts.operand()
        elif scanner.at("{") and not scanner.peek(_DICTIONARY):
            pieces.append(scanner.text[start:here])
            parts.step_over_region()
            start = scanner.position
        elif scanner.at(("{", "<")):
            scanner.group()
        elif previous in (":", "->") and not brackets and scanner.at("(") and known:
            types += scanner.bracketed_types()
        elif previous in (":", "->", ",", "to", "into", "(") and scanner.peek(BUILTIN_TYPE):
            mention = scanner.type()
            types += [mention] if all(opener in (":", "->") for opener in brackets) else []
        elif token := scanner.match(_TOKEN):
            if token[0] in ("(", "["):
                brackets.append(previous)
                form.outs = range(len(parts.operands), 0) if previous == "outs" else form.outs
            elif token[0] in (")", "]"):
                if not brackets:
                    raise scanner.error(f"unexpected '{token[0]}'", here)
                form.outs = range(form.outs.start, len(parts.operands)) if brackets.pop() == "outs" else form.outs
            elif token[0] == "->" and not brackets:
                arrow = len(types)
            previous = token[0]
            continue
        else:
            raise scanner.error("this string is not closed")
        previous = ""
    if brackets:
        raise scanner.expected("a closing bracket")
    form.text = "".join(pieces) + scanner.text[start : scanner.position]
    _assign_types(parts, types, arrow, known)


def _at_end(parts: OpParts, known: bool) -> bool:
    scanner = parts.scanner
    if scanner.peek(_END):
        return True
    new_line = scanner.text.find("\n", scanner.position, scanner.ahead()) >= 0
    return (known or new_line) and bool(scanner.peek(_NEXT_OP))


def _assign_types(parts: OpParts, types: list[Mention], arrow: int | None, known: bool) -> None:
    name, count = parts.form.name, parts.result_count
    if name in _TYPES_ARE_OPERANDS:
        parts.typed(types, [])
        return
    if name == "func.call" or name in ("tensor.concat", "tensor.reshape"):
        parts.typed(types[:arrow], types[arrow:])
        return
    if name in _FIRST_TYPE_IS_SOURCE and types and parts.operands:
        parts.operand_types = {0: types[0]}
    implied = _implied_result(parts, types[-1][2] if types else None)
    if implied:
        parts.result_types = [(0, 0, type) for type in implied]
    elif count:
        parts.result_types = [(0, 0, UNKNOWN_TYPE)] * (count - len(types)) + types[-count:]
        parts.form.guessed = not known or len(types) < count


def _implied_result(parts: OpParts, trailing: Type | None) -> list[Type]:
    """The result types of the ops that do not end with them."""
    name = parts.form.name
    if trailing is None:
        if name == "arith.constant":
            return [scalar_type("i1")]
        return [parts.operands[index].type for index in parts.form.outs] if parts.result_count else []
    if name in ("tensor.dim", "tensor.rank"):
        return [scalar_type("index")]
    if name == "tensor.extract":
        return [parts.scanner.types.get(trailing.element) or scalar_type(trailing.element)]
    if name in ("arith.cmpi", "arith.cmpf"):
        return [trailing._replace(element="i1")] if trailing.kind != "other" else [UNKNOWN_TYPE]
    return []
