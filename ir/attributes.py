"""An op's attributes by name, from dictionaries, properties or keyword clauses. Nothing is decoded until asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from tosashape.ir.errors import shorten
from tosashape.ir.limits import MAX_SHAPE_LENGTH
from tosashape.ir.source import Source
from tosashape.ir.syntax import (
    INTEGER,
    STRING,
    BadSyntax,
    compiled,
    group_end,
    parse_integer,
    unquote,
    without_comments,
)
from tosashape.ir.type_text import parse_type
from tosashape.ir.types import DYNAMIC, Type
from tosashape.ir.weights import HOLE

_NAME = rf"[\w$.-]++|{STRING}"
# A symbol, the name of a clause, the start of a dictionary, an alias, or anything else.
_PIECE = rf"\s*+(?:@({_NAME})|([\w$.]++)\s*+(?=[(<])|(?=(\{{))|(#[\w$.-]++)|{_NAME}|\S)"
_SIMPLE = r'[^][(){}<>"]*+'
# Up to the next comma, or bracket that holds others.
_FLAT = rf'(?>[^][(){{}}<>",-]++|<(?:\[{_SIMPLE}\]|{_SIMPLE})(?<!-)>|{STRING}|->|-)*+'
_ENTRY = rf"\s*+({_NAME})\s*+=?({_FLAT})"
_INTEGER = rf"\s*+({INTEGER}|true|false)\s*+(?::[\s\w]++)?"
_DECIMALS = r"(?> *+-?[0-9]{1,18}+ *+(?:,(?!\Z)|\Z))++"
_LIST = r"array\s*+<\s*+\w++\s*+:?([^>]*+)>|\[([^]]*+)\]"
_DENSE = r'dense(_resource)?\s*+<\s*+(?:"([^"]*+)"\s*+|([^>"]*+))>'
_LIST_TYPE = r":\s*+tensor\s*+<\s*+([0-9]++)\s*+x\s*+i"
_WORD = r'(?:#[\w.]++\s*+<\s*+)?"?(\w++)"?\s*+>?\s*+(?::[\s\w]++)?'
_RESOURCE = rf'({_NAME})\s*+(?::\s*+"(0x[^"]*+)")?'
_TYPE_ALIAS = rf"{STRING}|![\w$.]++"
ALIGNMENT_BYTES = 4  # in text, a resource starts with them


class BadAttribute(Exception):
    """An attribute is missing or malformed. Whoever knows the op adds the place."""


class Definitions:
    """What attributes refer to elsewhere in their file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.aliases: dict[str, str] = {}  # the text of each `#name`
        self.types: dict[str, Type] = {}  # by their text, each `!name` included
        self.metadata: list[str] = []  # the text of each `{-# ... #-}`
        # Many ops hold the same lists, so each text is decoded once.
        self.lists: dict[str, tuple[int, ...]] = {}
        self.constants: dict[tuple[str, int, int, bool], tuple[int, ...] | None] = {}
        self._resources: dict[str, str] | None = None

    @property
    def resources(self) -> dict[str, str]:
        if self._resources is None:
            found = [pair for text in self.metadata for pair in re.findall(_RESOURCE, without_comments(text))]
            self._resources = {unquote(name): blob for name, blob in found if blob}
        return self._resources

    def resolved(self, text: str) -> str:
        """An attribute's text, for its alias, and with the types for theirs."""
        text = self.aliases.get(text, text)
        if "!" not in text:
            return text
        return compiled(_TYPE_ALIAS).sub(lambda name: str(self.types.get(name[0], name[0])), text)

    def literal(self, text: str, most: int) -> str | bytes | None:
        """What a `dense` or `dense_resource` holds: its entries as written, or up to `most` bytes that are in hex."""
        match = compiled(_DENSE).match(text)
        if match is None:
            return None
        resource, quoted, bare = match.groups()
        if not resource:
            return self._decode(quoted, most) if bare is None else bare
        data = self._decode(self.resources.get(quoted or (bare or "").strip(), ""), ALIGNMENT_BYTES + most)
        return data and data[ALIGNMENT_BYTES:]

    def _decode(self, blob: str, most: int) -> bytes | None:
        """The bytes of `0x...`, unless it is malformed or too long."""
        hole = re.fullmatch(f"0x{HOLE}", blob) if "\0" in blob else None
        if not blob.startswith("0x") or (int(hole[2]) if hole else len(blob) - 2) > 2 * most:
            return None
        try:
            return bytes.fromhex(b"".join(self.source.filled(blob[2:])).decode())
        except ValueError:
            return None


class Attributes:
    __slots__ = ("_definitions", "_entries", "text")

    def __init__(self, text: str, definitions: Definitions) -> None:
        self.text = text
        self._definitions = definitions
        self._entries: dict[str, str] | None = None

    @property
    def entries(self) -> dict[str, str]:
        """The text of each attribute. A leading `@name` is under "@"."""
        if self._entries is None:
            text = without_comments(self.text)
            try:
                # Properties are read last, since they win over a dictionary's entries.
                cut = group_end(text, 0) if text.startswith("<") else 0
                text = text[cut:] + text[:cut]
                self._entries = dict(_read_entries(text, self._definitions.aliases))
            except BadSyntax as error:  # any stage may be the first to look, so the place is found here
                source, broken = self._definitions.source, text[: error.offset].rpartition("{")[2]
                raise source.error(max(source.text.find(broken), 0), error.message) from None
        return self._entries

    def __contains__(self, name: str) -> bool:
        return (name in self.text or "#" in self.text) and name in self.entries

    def __getitem__(self, name: str) -> str:
        text = self.entries.get(name)
        if text is None:
            raise BadAttribute(f"the attribute '{name}' is missing")
        return self._definitions.resolved(text)

    def _malformed(self, name: str, what: str) -> BadAttribute:
        return BadAttribute(f"'{name}' must be {what}, not '{shorten(self[name])}'")

    def integer(self, name: str) -> int:
        return self._integer(name, self[name], "an integer")

    def flag(self, name: str) -> bool:
        return name in self and (not self[name] or bool(self._integer(name, self[name], "true or false")))

    def _integer(self, name: str, text: str, what: str) -> int:
        match = compiled(_INTEGER).fullmatch(text)
        if match is None:
            raise self._malformed(name, what)
        return int(match[1] == "true") if match[1].isalpha() else parse_integer(match[1])

    def _split(self, name: str, text: str) -> tuple[int, ...]:
        if text.count(",") >= MAX_SHAPE_LENGTH:
            raise BadAttribute(f"'{name}' may have at most {MAX_SHAPE_LENGTH} entries")
        if compiled(_DECIMALS).fullmatch(text):
            return tuple(map(int, text.split(",")))
        items = [item.strip() for item in text.split(",")] if text.strip() else []
        return tuple([self._integer(name, self._definitions.resolved(item), "a list of integers") for item in items])

    def integers(self, name: str) -> tuple[int, ...]:
        """A list written as `array<i64: 1, 2>` or `[1, 2]`."""
        written, lists = self.entries.get(name, ""), self._definitions.lists
        if written not in lists:
            match = compiled(_LIST).fullmatch(self[name])
            if match is None:
                raise self._malformed(name, "a list of integers")
            found = self._split(name, match[1] or match[2] or "")
            lists[written] = tuple([-1 if entry == DYNAMIC else entry for entry in found])  # as some exporters wrote it
        return lists[written]

    def elements(self, name: str, count: int, bits: int, signed: bool = True) -> tuple[int, ...] | None:
        """The entries of a small integer constant, in a flat list. None if they are elided, or packed in bits."""
        key, constants = (self[name], count, bits, signed), self._definitions.constants
        if key not in constants:
            constants[key] = self._elements(name, count, bits, signed)
        return constants[key]

    def _elements(self, name: str, count: int, bits: int, signed: bool) -> tuple[int, ...] | None:
        text, size = self[name], bits // 8
        literal = self._definitions.literal(text, count * size)
        if isinstance(literal, str):
            found = self._split(name, literal.replace("[", " ").replace("]", " "))
            splat = "[" not in literal
        elif literal is None or bits % 8 or not size or len(literal) % size:
            return None
        else:
            found = tuple(int.from_bytes(literal[at : at + size], "little") for at in range(0, len(literal), size))
            splat = not text.startswith("dense_resource")
        if signed and 1 < bits <= 64 and max(found, default=0) >> (bits - 1) > 0:
            found = tuple([entry - (1 << bits) if entry >> (bits - 1) == 1 else entry for entry in found])
        return found * count if splat and len(found) == 1 else found

    def dense_list(self, name: str, count: int) -> tuple[int, ...]:
        found = self.elements(name, count, bits=64)
        if found is None or len(found) != count:
            raise BadAttribute(f"'{name}' must be a dense list of {count} integers")
        return found

    def element_count(self, name: str) -> int:
        """The length in the type of a `dense` list."""
        match = compiled(_LIST_TYPE).search(self[name])
        if match is None:
            raise self._malformed(name, "a dense list with its type")
        if len(match[1]) > 9 or int(match[1]) > MAX_SHAPE_LENGTH:
            raise BadAttribute(f"'{name}' may have at most {MAX_SHAPE_LENGTH} entries")
        return int(match[1])

    def word(self, name: str) -> str:
        """An enum's case, whether it is bare, quoted or in `#tosa.kind<...>`."""
        match = compiled(_WORD).fullmatch(self[name])
        if match is None:
            raise self._malformed(name, "a keyword")
        return match[1]

    def string(self, name: str) -> str | None:
        return unquote(self[name]) if name in self else None

    def symbol(self, name: str) -> str | None:
        """The symbol that a custom form writes first, or that the generic form holds under `name`."""
        key = "@" if "@" in self else name
        return unquote(self[key].removeprefix("@")) if key in self else None

    def dictionary(self, name: str) -> Attributes:
        return Attributes(self._definitions.resolved(self.entries.get(name, "")), self._definitions)

    def type(self, name: str) -> Type:
        try:
            return parse_type(self[name], self._definitions.types)
        except BadSyntax as error:
            raise BadAttribute(error.message) from None

    def items(self, name: str) -> list[str]:
        """The text of each item of a list such as `[#map, {a = 1}]`, aliases resolved."""
        text = self[name]
        if not text.startswith("["):
            raise self._malformed(name, "a list")
        found, position = [], 0
        while text[position : position + 1] in ("[", ","):
            start, position = position + 1, _item_end(text, _after_flat(text, position + 1))
            if item := text[start:position].strip():
                found.append(self._definitions.resolved(item))
        return found


def _after_flat(text: str, position: int) -> int:
    return compiled(_FLAT).match(text, position).end()  # type: ignore[union-attr]


def _item_end(text: str, position: int) -> int:
    while text.startswith(("(", "[", "{", "<"), position):
        position = _after_flat(text, group_end(text, position))
    return position


def _read_entries(text: str, aliases: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    position, next_piece, next_entry = 0, compiled(_PIECE).match, compiled(_ENTRY).match
    while piece := next_piece(text, position):
        position = piece.end()
        if piece[1]:
            yield "@", piece[1]
        elif piece[2]:
            position = group_end(text, position)
            yield piece[2], text[piece.end() + 1 : position - 1].strip()
        elif piece[3]:
            while text[position : position + 1] in ("{", ",") and (entry := next_entry(text, position + 1)):
                position = _item_end(text, entry.end())
                yield unquote(entry[1]), text[entry.start(2) : position].strip()
            position += 1
        elif (aliased := aliases.get(piece[4], "")).startswith(("{", "@")):
            yield from _read_entries(aliased, {})
