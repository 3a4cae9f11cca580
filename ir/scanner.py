"""A cursor over MLIR text, which knows its blanks, brackets, strings and types."""

from __future__ import annotations

import re

from tosashape.ir.errors import ReadError, shorten
from tosashape.ir.limits import MAX_DIM, MAX_RANK, MAX_SHAPE_LENGTH
from tosashape.ir.source import Source
from tosashape.ir.syntax import BLANK, STRING, Unbalanced, group_end
from tosashape.ir.types import Type, scalar_type, shape_type

Mention = tuple[int, int, Type]

_BLANK = re.compile(BLANK)
_WORD = re.compile(r"[\w$.]++")
_TYPE_NAME = re.compile(r"tensor<[\w?*]++>|(tensor(?=\s)|!?[A-Za-z_][\w$.]*+)")
_TENSOR = re.compile(r"tensor\s*+<\s*+(\*\s*+x\s*+|(?:(?:[0-9]++|\?)\s*+x\s*+)*+)([!A-Za-z_].*)>", re.DOTALL)
_ELEMENT = re.compile(r"!?[A-Za-z_][\w$.]*+")
_SHAPE = re.compile(r"!tosa\.shape<\s*+([0-9]{1,9})\s*+>")
_SCALAR = re.compile(r"index|[su]?i[0-9]++|(?:b|t)?f[0-9]\w*+")
_COMMENT = re.compile(rf"({STRING})|//[^\n]*+")
BUILTIN_TYPE = re.compile(rf"!|(?:tensor|memref|vector|complex|tuple|none|{_SCALAR.pattern})(?![\w.])")


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.position = 1 if source.text.startswith("\ufeff") else 0
        self.types: dict[str, Type] = {}  # by their text, aliases included

    def error(self, message: str, offset: int | None = None) -> ReadError:
        return self.source.error(self.ahead() if offset is None else offset, message)

    def expected(self, what: str) -> ReadError:
        start = self.ahead()
        found = self.text[start : start + 20].split()
        return self.error(f"expected {what}, found " + (f"'{shorten(found[0])}'" if found else "the end of the file"))

    def ahead(self) -> int:
        """Where the next token starts. The cursor stays at the end of the last one."""
        return _BLANK.match(self.text, self.position).end()  # type: ignore[union-attr]

    def at(self, literal: str | tuple[str, ...]) -> bool:
        return self.text.startswith(literal, self.ahead())

    def take(self, literal: str) -> bool:
        start = self.ahead()
        if self.text.startswith(literal, start):
            self.position = start + len(literal)
            return True
        return False

    def take_word(self, word: str) -> bool:
        match = _WORD.match(self.text, self.ahead())
        return bool(match and match[0] == word and self.take(word))

    def expect(self, literal: str) -> None:
        if not self.take(literal):
            raise self.expected(f"'{literal}'")

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.ahead())

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := self.peek(pattern):
            self.position = match.end()
        return match

    def group(self) -> str:
        """Step over the bracket that comes next, with all that it holds, and give that text."""
        start = self.ahead()
        try:
            self.position = group_end(self.text, start)
        except Unbalanced as error:
            raise self.error(error.message, error.offset) from None
        return self.text[start : self.position]

    def skip_location(self) -> None:
        before = self.position
        if self.take("loc") and self.at("("):
            self.group()
        else:
            self.position = before

    def type(self) -> Mention:
        start = self.ahead()
        if self.at("("):
            self.function_type()
            return start, self.position, Type("other", (), self.text[start : self.position])
        match = self.match(_TYPE_NAME)
        if match is None:
            raise self.expected("a type")
        if match[1] and (match[1] == "tensor" or self.text.startswith("<", self.position)):
            if not self.at("<"):
                raise self.expected("'<'")
            self.group()
        text = self.text[start : self.position]
        if text not in self.types:
            self.types[text] = self._parse_type(_COMMENT.sub(r"\1", text) if "//" in text else text, start)
        return start, self.position, self.types[text]

    def _parse_type(self, text: str, start: int) -> Type:
        if text.startswith("tensor"):
            return self._parse_tensor(text, start)
        if text.startswith("!tosa.shape"):
            match = _SHAPE.fullmatch(text)
            if match is None or int(match[1]) > MAX_SHAPE_LENGTH:
                raise self.error(f"expected !tosa.shape<N>, with N at most {MAX_SHAPE_LENGTH}", start)
            return shape_type(int(text[12:-1]))
        if text.startswith("!shapex.ranked_shape"):
            from tosashape.ir.ranked_shape import parse_ranked_shape

            return parse_ranked_shape(self.source, text, start)
        if text.startswith("!") and "." not in text and "<" not in text:
            raise self.error(f"the type alias '{shorten(text)}' is not defined", start)
        if not BUILTIN_TYPE.match(text):
            raise self.error(f"expected a type, found '{shorten(text)}'", start)
        return scalar_type(text) if _SCALAR.fullmatch(text) else Type("other", (), text)

    def _parse_tensor(self, text: str, start: int) -> Type:
        match = _TENSOR.fullmatch(text)
        name = match and _ELEMENT.match(match[2])
        if not match or not name or not BUILTIN_TYPE.match(name[0]):
            raise self.error(f"expected a type such as tensor<1x?x3xf32>, found '{shorten(text)}'", start)
        rest = match[2]
        try:
            cut = group_end(rest, name.end()) if rest.startswith("<", name.end()) else name.end()
        except Unbalanced as error:
            raise self.error(error.message, start) from None
        element, encoding = rest[:cut], rest[cut:].strip()
        if encoding and not encoding.startswith(","):
            raise self.error(f"unexpected '{shorten(encoding)}' after the element type", start)
        if element in self.types:
            element = str(self.types[element])
        if match[1].startswith("*"):
            return Type("tensor", None, element, encoding)
        sizes = "".join(match[1].split()).split("x")[:-1]
        if len(sizes) > MAX_RANK:
            raise self.error(f"a tensor may have at most {MAX_RANK} dims", start)
        if len(text) > 25 and any(len(size) > 18 and (len(size) > 19 or int(size) > MAX_DIM) for size in sizes):
            raise self.error("a dim must fit a signed 64-bit integer", start)
        return Type("tensor", tuple([None if size == "?" else int(size) for size in sizes]), element, encoding)

    def type_list(self) -> list[Mention]:
        """One or more types, with commas between them."""
        mentions = [self.type()]
        while self.take(","):
            mentions.append(self.type())
        return mentions

    def bracketed_types(self) -> list[Mention]:
        self.expect("(")
        if self.take(")"):
            return []
        mentions = self.type_list()
        self.expect(")")
        return mentions

    def result_types(self) -> list[Mention]:
        return self.bracketed_types() if self.at("(") else [self.type()]

    def function_type(self) -> tuple[list[Mention], list[Mention]]:
        inputs = self.bracketed_types()
        self.expect("->")
        return inputs, self.result_types()
