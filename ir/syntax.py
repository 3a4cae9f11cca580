"""The lexical pieces of MLIR that the readers of ops and of attributes share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache

from tosashape.ir.limits import MAX_DIGITS

# Python 3.11.0 to 3.11.4 mismatch a group that repeats possessively unless it is atomic (CPython issue 106052).
# Patterns are kept as text and compiled when first used, since compiling them all takes longer than reading a model.
compiled: Callable[[str | re.Pattern[str]], re.Pattern[str]] = cache(re.compile)

COMMENT = r"//[^\r\n]*+"
BLANK = rf"\s*+(?>{COMMENT}\s*+)*+"
STRING = r'"[^"\\\n]*+(?>\\.[^"\\\n]*+)*+"'
# A dialect's attribute or type, in which `//` starts no comment.
_DIALECT_BODY = r"[#!][\w$.-]++<(?>->|[^<>\n]|<(?>->|[^<>\n]|<[^<>\n]*+>)*+>)*+>"
VERBATIM = rf"{STRING}|{_DIALECT_BODY}"
INTEGER = rf"-?\s*+(?:0x[0-9A-Fa-f]{{1,{MAX_DIGITS}}}|[0-9]{{1,{MAX_DIGITS}}})"
SYMBOL = rf"@([\w$.-]++|{STRING})"
_RESULT = rf"%[\w$.-]++{BLANK}(?::{BLANK}[0-9]++{BLANK})?"
RESULTS = rf"{_RESULT}(?>,{BLANK}{_RESULT})*+="
OP_NAME = r'"([\w$.-]++)"|([A-Za-z_][\w$.]*+)'  # in generic form, or else in custom form

_FLAT = r'[^][(){}<>"/]*+'
_RUN = r'[^][(){}<>"/-]*+'
# Up to a `//`, or a bracket that holds others. The `>` of `->` and `>=` is no bracket, nor is the `<` of `<=`.
_PLAIN = re.compile(
    rf"{_RUN}(?>(?:<(?!=)(?:\[{_FLAT}\]|{_FLAT})(?<!-)>(?!=)"
    rf'|{STRING}|->|<=|>=(?!\s*+["\w]++\s*+:)|-|/(?!/)){_RUN})*+'
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.-"
_LONGEST_NAME = 200
_ESCAPE = rb"\\([0-9A-Fa-f]{2}|.)"


class BadSyntax(Exception):
    def __init__(self, offset: int, message: str) -> None:
        self.offset, self.message = offset, message


def group_end(text: str, start: int) -> int:
    """Where the bracket that opens at `start` has been closed."""
    opened: list[int] = []
    position, dialect_depth = start, 0  # how many brackets are open, up to the one of a dialect's attribute or type
    while True:
        char = text[position : position + 1]
        if char in _CLOSERS:
            opened.append(position)
            if char == "<" and not dialect_depth and _follows_dialect_name(text, position):
                dialect_depth = len(opened)
        elif char == '"':
            raise BadSyntax(position, "this string is not closed")
        elif not opened:
            raise BadSyntax(position, "expected a bracket")
        elif char == "/":
            if not dialect_depth:
                position = compiled(COMMENT).match(text, position).end() - 1  # type: ignore[union-attr]
        elif not char:
            raise BadSyntax(opened[-1], f"this '{text[opened[-1]]}' is not closed")
        elif char != (closer := _CLOSERS[text[opened.pop()]]):
            raise BadSyntax(position, f"expected '{closer}', found '{char}'")
        elif not opened:
            return position + 1
        elif len(opened) < dialect_depth:
            dialect_depth = 0
        position = _PLAIN.match(text, position + 1).end()  # type: ignore[union-attr]


def is_flat(text: str, opener: str, closer: str) -> bool:
    """Whether it is one group with no deeper one inside than `<[...]>`. That is quicker to tell than `group_end`."""
    if not text.startswith(opener) or not text.endswith(closer):
        return False
    return _PLAIN.match(text, len(opener)).end() == len(text) - len(closer)  # type: ignore[union-attr]


def _follows_dialect_name(text: str, position: int) -> bool:
    return text[max(position - _LONGEST_NAME, 0) : position].rstrip(_NAME_CHARACTERS).endswith(("#", "!"))


def parse_integer(text: str) -> int:
    """Of what `INTEGER` matches."""
    return int("".join(text.split()), 16 if "x" in text else 10)


def without_comments(text: str) -> str:
    return re.sub(rf"({VERBATIM})|{COMMENT}", r"\1", text) if "//" in text else text


def spliced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """With new text from each start to its end. The edits come in order."""
    pieces, done = [], 0
    for start, end, new in edits:
        assert start >= done, "two edits overlap"
        pieces += [text[done:start], new]
        done = end
    pieces.append(text[done:])
    return "".join(pieces)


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
