"""Reads an op in the custom form of another dialect, from the conventions that those forms share."""

from __future__ import annotations

import re

from tosashape.ir.dialect import QUANT_CASTS
from tosashape.ir.formats.text.op_parts import OpParts
from tosashape.ir.formats.text.scanner import Mention
from tosashape.ir.program import VALUE_NAME, Span
from tosashape.ir.syntax import BLANK, RESULTS, STRING, compiled
from tosashape.ir.type_text import BUILTIN_TYPE

_NEXT_OP = re.compile(
    rf'{RESULTS}|"[\w$.-]++"{BLANK}\(|[A-Za-z_]\w*+\.[A-Za-z_]|(?:return|call|call_indirect|func|module|assert)(?![\w$])'
    rf"|\^[\w$.-]++(?:\([^)^]*+\))?\s*+:|[#!][\w$.-]++\s*+=|\{{-#"
)
_TOKEN = re.compile(rf'{BLANK}({VALUE_NAME.pattern}|{STRING}|->|[#@^]?[\w$.]++|[^"]|"|\Z)')
_DICTIONARY = re.compile(rf"\{{{BLANK}(?:\}}|(?![\w.]*(?:return|yield)\s*+\}})(?:[\w$.-]++|{STRING}){BLANK}[=,}}])")
_BINDING = re.compile(r"\s*+=(?!=)")

_AFFINE = ("affine.apply", "affine.min", "affine.max")
_DIALECTS = ("func.", "tosa.", "tensor.", "arith.", "index.", "math.", "builtin.", "linalg.", "shapex.")
_KNOWN = (*_DIALECTS, "cf.assert", *_AFFINE, *QUANT_CASTS)
_BEFORE_A_TYPE = frozenset((":", "->", ",", "to", "into", "("))


class CustomForm:
    """What one pass over the op's tokens finds."""

    def __init__(self, parts: OpParts) -> None:
        self.parts = parts
        # We know where an op of these dialects ends, whatever the line breaks.
        self.known = parts.form.name.startswith(_KNOWN)
        self.types: list[Mention] = []  # those outside brackets
        self.arrow: int | None = None  # how many of them precede `->`, `to` or `into`
        self.lists: list[tuple[str, Span]] = []  # each outermost `[...]` or alias, with the word before it
        self._brackets: list[tuple[str, int, int]] = []  # the word before each open one, its place, its first operand
        self._paired: list[Mention] = []  # the types in an `ins(...)` or `outs(...)`

    def read(self) -> None:
        parts, scanner, brackets = self.parts, self.parts.scanner, self._brackets
        text, pieces, start = scanner.text, [], scanner.position
        previous = word = ""
        while True:
            match = _TOKEN.match(text, scanner.position)
            assert match
            token, here = match[1], match.start(1)
            if token in ("", "}") or (not brackets and previous != "," and self._starts_next(token, here)):
                break
            if token[0] == "%" and len(token) > 1:
                self._value(token, match.end())
            elif token == "{" and not _DICTIONARY.match(text, here):
                pieces.append(text[start:here])
                parts.step_over_region()
                start = scanner.position
            elif token == "{" or (token == "<" and (self.known or here == scanner.position)):
                scanner.group()
            elif token == "(" and previous in (":", "->") and not brackets and self.known:
                self.types += scanner.bracketed_types()
            elif previous in _BEFORE_A_TYPE and compiled(BUILTIN_TYPE).match(text, here):
                self._type()
            else:
                scanner.position = match.end()
                self._punctuation(token, here, word if previous == "=" else previous)
            previous, word = token, previous
        if brackets:
            raise scanner.expected("a closing bracket")
        parts.form.text = "".join(pieces) + text[start : scanner.position]

    def _starts_next(self, token: str, here: int) -> bool:
        scanner = self.parts.scanner
        if token == "loc":
            return scanner.text[here + 3 : here + 100].lstrip().startswith("(")
        may_end = self.known or scanner.text.find("\n", scanner.position, here) >= 0
        return may_end and bool(_NEXT_OP.match(scanner.text, here))

    def _value(self, name: str, end: int) -> None:
        parts = self.parts
        may_be_new = not self.known or parts.form.name in ("linalg.map", "linalg.reduce")
        if _BINDING.match(parts.scanner.text, end) or (may_be_new and not parts.find(name)):
            parts.scanner.position = end  # an argument of the op's own region
        else:
            parts.operand()

    def _type(self) -> None:
        mention = self.parts.scanner.type()
        if all(word in (":", "->") for word, _, _ in self._brackets):
            self.types.append(mention)
        else:
            self._paired.append(mention)

    def _punctuation(self, token: str, here: int, word: str) -> None:
        parts = self.parts
        if token in ("(", "["):
            self._brackets.append((word, here, len(parts.operands)))
            self._paired.clear()
        elif token in (")", "]"):
            if not self._brackets:
                raise parts.scanner.error(f"unexpected '{token}'", here)
            word, start, first = self._brackets.pop()
            inside = range(first, len(parts.operands))
            if word in ("ins", "outs") and len(inside) == len(self._paired):
                parts.operand_types.update(zip(inside, self._paired))
            if word == "outs":
                parts.form.outs = inside
            if token == "]" and not self._brackets:
                self.lists.append((word, (start, here + 1)))
        elif token[0] == "#" and not self._brackets:
            self.lists.append((word, (here, here + len(token))))
        elif token == '"':
            raise parts.scanner.error("this string is not closed", here)
        elif not self._brackets and (token == "->" or (token in ("to", "into") and self.types)):
            self.arrow = len(self.types)
