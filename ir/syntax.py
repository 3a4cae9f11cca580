"""The lexical pieces of MLIR that the readers of ops and of attributes share."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

# Python 3.11.0 to 3.11.4 mismatch a group that repeats possessively unless it is atomic (CPython issue 106052).
# Patterns are kept as text and compiled when first used, since compiling them all takes longer than reading a model.
compiled: Callable[[str | re.Pattern[str]], re.Pattern[str]] = cache(re.compile)

COMMENT = r"//[^\r\n]*+"
BLANK = rf"\s*+(?>{COMMENT}\s*+)*+"
STRING = r'"[^"\\\n]*+(?>\\.[^"\\\n]*+)*+"'
SYMBOL = rf"@([\w$.-]++|{STRING})"
_RESULT = rf"%[\w$.-]++{BLANK}(?::{BLANK}[0-9]++{BLANK})?"
RESULTS = rf"{_RESULT}(?>,{BLANK}{_RESULT})*+="
OP_NAME = r'"([\w$.-]++)"|([A-Za-z_][\w$.]*+)'  # in generic form, or else in custom form

_FLAT = r'[^][(){}<>"/]*+'
# Up to the next bracket that holds others. The `>` of `->` and `>=` is no bracket, nor is the `<` of `<=`.
_PLAIN = re.compile(
    rf'(?>[^][(){{}}<>"/-]++|<(?!=)(?:\[{_FLAT}\]|{_FLAT})(?<!-)>(?!=)'
    rf'|{STRING}|{COMMENT}|->|<=|>=(?!\s*+["\w]++\s*+:)|[/-])*+'
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ESCAPE = rb"\\([0-9A-Fa-f]{2}|.)"


class Unbalanced(Exception):
    def __init__(self, offset: int, message: str) -> None:
        self.offset, self.message = offset, message


def group_end(text: str, start: int) -> int:
    """Where the bracket that opens at `start` has been closed."""
    opened: list[int] = []
    position = start
    while True:
        char = text[position : position + 1]
        if char in _CLOSERS:
            opened.append(position)
        elif char == '"':
            raise Unbalanced(position, "this string is not closed")
        elif not opened:
            raise Unbalanced(position, "expected a bracket")
        elif not char:
            raise Unbalanced(opened[-1], f"this '{text[opened[-1]]}' is not closed")
        elif char != (closer := _CLOSERS[text[opened.pop()]]):
            raise Unbalanced(position, f"expected '{closer}', found '{char}'")
        elif not opened:
            return position + 1
        position = _PLAIN.match(text, position + 1).end()  # type: ignore[union-attr]


def without_comments(text: str) -> str:
    return re.sub(rf"({STRING})|{COMMENT}", r"\1", text) if "//" in text else text


def unquote(text: str) -> str:
    """The characters of a string literal; a bare name stays as it is."""
    if not text.startswith('"'):
        return text
    data = text[1:-1].encode("utf-8", "surrogateescape")
    return (re.sub(_ESCAPE, _unescape, data) if "\\" in text else data).decode("utf-8", "replace")


def _unescape(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes.fromhex(code.decode()) if len(code) == 2 else {b"n": b"\n", b"t": b"\t"}.get(code, code)


def quote(text: str) -> str:
    """A string literal for any text."""
    data = text.encode("utf-8", "surrogateescape")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data) + '"'
