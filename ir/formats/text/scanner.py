"""A cursor over MLIR text, which knows its blanks, brackets, strings and types."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tosashape.ir.errors import ReadError, shorten
from tosashape.ir.limits import MAX_ALIAS_GROWTH
from tosashape.ir.source import BOM, Source
from tosashape.ir.syntax import BLANK, BadSyntax, compiled, group_end, without_comments
from tosashape.ir.type_text import TYPE_NAME, parse_dims, parse_type
from tosashape.ir.types import Type, shape_type

Mention = tuple[int, int, Type]

_BLANK = re.compile(BLANK)
_SIMPLE_TYPE = re.compile(r"tensor<((?>[0-9]{1,18}+x|\?x){0,9}+)([if][0-9]++)>|!tosa\.shape<([0-9]{1,2})>")


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.position = 1 if source.text.startswith(BOM) else 0
        self.types: dict[str, Type] = {}  # by their text, aliases included
        self.aliased_signatures: list[Mention] = []  # where an alias stands for all the types of an op or a function
        self._function_types: dict[Type, int] = {}  # where each is spelled out
        self._expansion = 0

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

    def require(self, pattern: str | re.Pattern[str], what: str) -> re.Match[str]:
        if match := self.match(pattern):
            return match
        raise self.expected(what)

    def group(self) -> str:
        """Step over the bracket that comes next, with all that it holds, and give that text."""
        start = self.ahead()
        try:
            self.position = group_end(self.text, start)
        except BadSyntax as error:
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
        if (simple := _SIMPLE_TYPE.match(self.text, start)) and (type := self.known_type(simple[0])):
            self.position = simple.end()
            return start, self.position, type
        if self.at("("):
            self.group()
            self.expect("->")
            _ = self.group() if self.at("(") else self.type()
            type = Type("other", (), self.text[start : self.position])
            self._function_types[type] = start
            return start, self.position, type
        if self.require(TYPE_NAME, "a type")[0] == "tensor" or self.text.startswith("<", self.position):
            if not self.at("<"):
                raise self.expected("'<'")
            self.group()
        text = self.text[start : self.position]
        if text not in self.types:
            try:
                self.types[text] = parse_type(without_comments(text), self.types)
            except BadSyntax as error:
                raise self.error(error.message, start + error.offset) from None
        return start, self.position, self.types[text]

    def known_type(self, text: str) -> Type | None:
        """The type that is all of this text, if it has been read before or is of the commonest kind."""
        if (type := self.types.get(text)) is None and (simple := _SIMPLE_TYPE.fullmatch(text)):
            sizes, element, length = simple.groups()
            self.types[text] = type = shape_type(int(length)) if length else Type("tensor", parse_dims(sizes), element)
        return type

    def type_list(self) -> list[Mention]:
        """One or more types, with commas between them."""
        mentions = [self.type()]
        while self.take(","):
            mentions.append(self.type())
        return mentions

    def bracketed_items(self) -> Iterator[None]:
        """Stops before each item of `(a, b)`, for the caller to read it."""
        self.expect("(")
        if self.take(")"):
            return
        yield
        while self.take(","):
            yield
        if not self.take(")"):
            raise self.expected("',' or ')'")

    def bracketed_types(self) -> list[Mention]:
        return [self.type() for _ in self.bracketed_items()]

    def result_types(self) -> list[Mention]:
        return self.bracketed_types() if self.at("(") else [self.type()]

    def function_type(self) -> tuple[list[Mention], list[Mention]]:
        if self.at("!"):
            return self.aliased_function_type(self.type())
        inputs = self.bracketed_types()
        self.expect("->")
        return inputs, self.result_types()

    def aliased_function_type(self, alias: Mention) -> tuple[list[Mention], list[Mention]]:
        if alias[2] not in self._function_types:
            raise self.error(f"expected '(' or a function type, found '{shorten(str(alias[2]))}'", alias[0])
        self.aliased_signatures.append(alias)
        self._expansion += len(alias[2].element)
        if self._expansion > MAX_ALIAS_GROWTH * len(self.text):
            raise self.error(f"aliases may make the text at most {MAX_ALIAS_GROWTH} times as long", alias[0])
        return self.function_type_at(self._function_types[alias[2]])

    def function_type_at(self, offset: int) -> tuple[list[Mention], list[Mention]]:
        """The cursor stays."""
        resume, self.position = self.position, offset
        found = self.function_type()
        self.position = resume
        return found
