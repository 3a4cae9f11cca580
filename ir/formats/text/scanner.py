"""A cursor over MLIR text, which knows its blanks, brackets, strings and types."""

from __future__ import annotations

import re

from tosashape.ir.errors import ReadError, shorten
from tosashape.ir.limits import MAX_DIM, MAX_RANK, MAX_SHAPE_LENGTH
from tosashape.ir.source import Source
from tosashape.ir.syntax import BLANK, Unbalanced, compiled, group_end, without_comments
from tosashape.ir.types import DeclaredDims, Type, scalar_type, shape_type

Mention = tuple[int, int, Type]

_BLANK = re.compile(BLANK)
_SIMPLE_TYPE = re.compile(r"tensor<((?>[0-9]{1,18}+x|\?x){0,9}+)([if][0-9]++)>|!tosa\.shape<([0-9]{1,2})>")
_TYPE_NAME = r"!?[A-Za-z_][\w$.]*+"
_TENSOR = r"(?s)tensor\s*+<\s*+(\*\s*+x\s*+|(?>(?:[0-9]++|\?)\s*+x\s*+)*+)([!A-Za-z_].*)>"
_SHAPE = r"!tosa\.shape<\s*+([0-9]{1,9})\s*+>"
_SCALAR = r"index|[su]?i[0-9]++|(?:b|t)?f[0-9]\w*+"
BUILTIN_TYPE = re.compile(rf"!|(?:tensor|memref|vector|complex|tuple|none|{_SCALAR})(?![\w.])")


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
        after = self.ahead() + len(word)
        following = self.text[after : after + 1]
        return not (following.isalnum() or following in ("_", "$", ".")) and self.take(word)

    def expect(self, literal: str) -> None:
        if not self.take(literal):
            raise self.expected(f"'{literal}'")

    def peek(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        return compiled(pattern).match(self.text, self.ahead())

    def match(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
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

    def optional_group(self, opener: str) -> str:
        return self.group() if self.at(opener) else ""

    def skip_location(self) -> None:
        before = self.position
        if self.take("loc") and self.at("("):
            self.group()
        else:
            self.position = before

    def type(self) -> Mention:
        start = self.ahead()
        if simple := _SIMPLE_TYPE.match(self.text, start):
            self.position = simple.end()
            return start, self.position, self.types.get(simple[0]) or self._simple_type(simple)
        if self.at("("):
            self.group()
            self.expect("->")
            _ = self.group() if self.at("(") else self.type()
            return start, self.position, Type("other", (), self.text[start : self.position])
        match = self.match(_TYPE_NAME)
        if match is None:
            raise self.expected("a type")
        if match[0] == "tensor" or self.text.startswith("<", self.position):
            if not self.at("<"):
                raise self.expected("'<'")
            self.group()
        text = self.text[start : self.position]
        if text not in self.types:
            self.types[text] = self._parse_type(without_comments(text), start)
        return start, self.position, self.types[text]

    def known_type(self, text: str) -> Type | None:
        """The type that is all of this text, if it has been read before or is of the commonest kind."""
        return self.types.get(text) or (self._simple_type(simple) if (simple := _SIMPLE_TYPE.fullmatch(text)) else None)

    def _simple_type(self, match: re.Match[str]) -> Type:
        text, sizes, element, length = match.group(0, 1, 2, 3)
        self.types[text] = type = shape_type(int(length)) if length else Type("tensor", _dims(sizes), element)
        return type

    def _parse_type(self, text: str, start: int) -> Type:
        if text.startswith("tensor"):
            return self._parse_tensor(text, start)
        if text.startswith("!tosa.shape"):
            match = compiled(_SHAPE).fullmatch(text)
            if match is None or int(match[1]) > MAX_SHAPE_LENGTH:
                raise self.error(f"expected !tosa.shape<N>, with N at most {MAX_SHAPE_LENGTH}", start)
            return shape_type(int(match[1]))
        if text.startswith("!shapex.ranked_shape"):
            from tosashape.ir.formats.text.ranked_shape import parse_ranked_shape

            return parse_ranked_shape(self.source, text, start)
        if text.startswith("!") and "." not in text and "<" not in text:
            raise self.error(f"the type alias '{shorten(text)}' is not defined", start)
        if not BUILTIN_TYPE.match(text):
            raise self.error(f"expected a type, found '{shorten(text)}'", start)
        return scalar_type(text) if compiled(_SCALAR).fullmatch(text) else Type("other", (), text)

    def _parse_tensor(self, text: str, start: int) -> Type:
        match = compiled(_TENSOR).fullmatch(text)
        name = match and compiled(_TYPE_NAME).match(match[2])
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
        if element.startswith("!") and "." not in element and "<" not in element:
            element = str(self.types.get(element) or self._parse_type(element, start))
        if element.startswith("tensor"):
            raise self.error("a tensor cannot hold tensors", start)
        if match[1].startswith("*"):
            return Type("tensor", None, element, encoding)
        sizes = "".join(match[1].split())
        if sizes.count("x") > MAX_RANK:
            raise self.error(f"a tensor may have at most {MAX_RANK} dims", start)
        if any(len(size) > 19 or (len(size) == 19 and int(size) > MAX_DIM) for size in sizes.split("x")):
            raise self.error("a dim must fit a signed 64-bit integer", start)
        return Type("tensor", _dims(sizes), element, encoding)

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


def _dims(sizes: str) -> DeclaredDims:
    """Of `1x?x3x`."""
    return tuple([None if size == "?" else int(size) for size in sizes.split("x")[:-1]])
