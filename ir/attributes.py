"""An op's attributes by name, from dictionaries, properties or keyword clauses. Nothing is decoded until asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from tosashape.ir.errors import shorten
from tosashape.ir.limits import MAX_DIGITS, MAX_SHAPE_LENGTH
from tosashape.ir.syntax import BLANK, STRING, Unbalanced, group_end, unquote

_NAME = rf"(?:[\w$.-]++|{STRING})"
_PIECE = re.compile(rf"{BLANK}(?:<{BLANK}(?=\{{)|>|@({_NAME})|([\w$.]++){BLANK}(?=[(<])|(?=(\{{))|{_NAME}|\S)")
_KEY = re.compile(rf"{BLANK}({_NAME}){BLANK}(=?){BLANK}")
# Up to the next comma or bracket, stepping over brackets that hold no others.
_FLAT = re.compile(rf'(?:[^][(){{}}<>",/-]++|<[^][(){{}}<>"/]*+>|{STRING}|//[^\n]*+|->|[/-])*+')
_COMMENT = re.compile(rf"({STRING})|//[^\n]*+")
_INTEGER = re.compile(
    rf"\s*+(-?(?:0x[0-9A-Fa-f]{{1,{MAX_DIGITS}}}|[0-9]{{1,{MAX_DIGITS}}})|true|false)\s*+(?::[\s\w]++)?"
)
_LIST = re.compile(r"array\s*+<\s*+\w++\s*+:?([^>]*+)>|\[([^]]*+)\]")
_DENSE = re.compile(r'dense\s*+<\s*+(?:"0x([0-9A-Fa-f]*+)"\s*+|([^>"]*+))>')
_LIST_TYPE = re.compile(r":\s*+tensor\s*+<\s*+([0-9]++)\s*+x\s*+i")
_WORD = re.compile(r'(\w++)[">\s]*+$')


class BadAttribute(Exception):
    """An attribute is missing or malformed. Whoever knows the op adds the place."""


class Attributes:
    __slots__ = ("_aliases", "_entries", "text")

    def __init__(self, text: str, aliases: Mapping[str, str]) -> None:
        self.text = text
        self._aliases = aliases
        self._entries: dict[str, str] | None = None

    @property
    def entries(self) -> dict[str, str]:
        """The text of each attribute. A leading `@name` is under "@"."""
        if self._entries is None:
            try:
                self._entries = dict(_read_entries(self.text))
            except Unbalanced as error:
                raise BadAttribute(error.message) from None
        return self._entries

    def __contains__(self, name: str) -> bool:
        return name in self.text and name in self.entries

    def __getitem__(self, name: str) -> str:
        text = self.entries.get(name)
        if text is None:
            raise BadAttribute(f"the attribute '{name}' is missing")
        return self._aliases.get(text, text)

    def _malformed(self, name: str, what: str) -> BadAttribute:
        return BadAttribute(f"'{name}' must be {what}, not '{shorten(self[name])}'")

    def integer(self, name: str) -> int:
        return self._integer(name, self[name], "an integer")

    def flag(self, name: str) -> bool:
        return name in self and (not self[name] or bool(self._integer(name, self[name], "true or false")))

    def _integer(self, name: str, text: str, what: str) -> int:
        match = _INTEGER.fullmatch(text)
        if match is None:
            raise self._malformed(name, what)
        digits = match[1]
        return int(digits == "true") if digits.isalpha() else int(digits, 16 if "x" in digits else 10)

    def _split(self, name: str, text: str) -> tuple[int, ...]:
        if text.count(",") >= MAX_SHAPE_LENGTH:
            raise BadAttribute(f"'{name}' may have at most {MAX_SHAPE_LENGTH} entries")
        return (
            tuple([self._integer(name, item, "a list of integers") for item in text.split(",")]) if text.strip() else ()
        )

    def integers(self, name: str) -> tuple[int, ...]:
        """A list written as `array<i64: 1, 2>` or `[1, 2]`."""
        match = _LIST.fullmatch(self[name])
        if match is None:
            raise self._malformed(name, "a list of integers")
        return self._split(name, match[1] or match[2] or "")

    def elements(self, name: str, count: int, bits: int, signed: bool = True) -> tuple[int, ...] | None:
        """The entries of a small `dense` integer constant, in a flat list. None for a resource, which is not read."""
        match = _DENSE.match(self[name])
        if match is None:
            return None
        if match[1] is None:
            found = self._split(name, match[2].replace("[", " ").replace("]", " "))
            splat = "[" not in match[2]
        elif bits % 8 or not bits or len(match[1]) % (bits // 4):
            return None
        else:
            data, size = bytes.fromhex(match[1]), bits // 8
            found = tuple(int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size))
            splat = True
        if signed and 1 < bits <= 64:
            found = tuple([entry - (1 << bits) if entry >> (bits - 1) == 1 else entry for entry in found])
        return found * count if splat and len(found) == 1 else found

    def element_count(self, name: str) -> int:
        """The length in the type of a `dense` list."""
        match = _LIST_TYPE.search(self[name])
        if match is None:
            raise self._malformed(name, "a dense list with its type")
        if len(match[1]) > 9 or int(match[1]) > MAX_SHAPE_LENGTH:
            raise BadAttribute(f"'{name}' may have at most {MAX_SHAPE_LENGTH} entries")
        return int(match[1])

    def word(self, name: str) -> str:
        """An enum's case, whether it is bare, quoted or in `#tosa.kind<...>`."""
        match = _WORD.search(self[name][-200:])
        if match is None:
            raise self._malformed(name, "a keyword")
        return match[1]

    def string(self, name: str) -> str | None:
        return unquote(self[name]) if name in self else None

    def symbol(self, name: str) -> str | None:
        """The symbol that a custom form writes first, or that the generic form holds under `name`."""
        key = name if name in self else "@"
        return unquote(self[key].removeprefix("@")) if key in self else None

    def dictionary(self, name: str) -> Attributes:
        text = self.entries.get(name, "")
        return Attributes(self._aliases.get(text, text), self._aliases)

    def items(self, name: str) -> list[str]:
        """The text of each item of a list such as `[#map, {a = 1}]`, aliases resolved."""
        text = self[name]
        if not text.startswith("["):
            raise self._malformed(name, "a list")
        found, position = [], 0
        while text[position : position + 1] in ("[", ","):
            start, position = position + 1, _item_end(text, position + 1)
            if item := _clean(text[start:position]):
                found.append(self._aliases.get(item, item))
        return found


def _clean(text: str) -> str:
    return (_COMMENT.sub(r"\1", text) if "//" in text else text).strip()


def _item_end(text: str, position: int) -> int:
    while True:
        position = _FLAT.match(text, position).end()  # type: ignore[union-attr]
        if not text.startswith(("(", "[", "{", "<"), position):
            return position
        position = group_end(text, position)


def _read_entries(text: str) -> Iterator[tuple[str, str]]:
    position = 0
    while piece := _PIECE.match(text, position):
        position = piece.end()
        if piece[1]:
            yield "@", piece[1]
        elif piece[2]:
            position = group_end(text, position)
            yield piece[2], _clean(text[piece.end() + 1 : position - 1])
        elif piece[3]:
            while text[position : position + 1] in ("{", ",") and (key := _KEY.match(text, position + 1)):
                position = _item_end(text, key.end())
                yield unquote(key[1]), _clean(text[key.end() : position])
            position += 1
