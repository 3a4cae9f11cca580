"""Replaces pieces of a module's text. The rest stays byte for byte as it was."""

from __future__ import annotations

import re
from operator import itemgetter

from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.program import VALUE_NAME, Block, Module, Operation, Span
from tosashape.ir.source import Source
from tosashape.ir.syntax import compiled, spliced

Splice = tuple[int, int, str]  # a start and an end, counted back from an op's end, and the new text
_REST_OF_LINE = r"[ \t]*+(//[^\r\n]*+)?(?=(\r?\n))"
_LONGEST_INDENT = 1000


class Splicer:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.text = module.source.text
        self.edits: list[tuple[int, int, str]] = []
        self._scanner = Scanner(module.source)
        self._counts: dict[str, int] = {}
        self._names: set[str] = set()  # those that are taken, once a new one has been asked for

    def new_name(self, hint: str) -> str:
        """A value name that the file does not use."""
        if not self._names:
            used = {name.partition("#")[0] for name in VALUE_NAME.findall(self.text)}
            self._names = used | self.module.source.reserved
        stem = name = "%" + re.sub(r"^(?=[0-9])|[^A-Za-z0-9_]", "_", hint.replace("%", ""))
        while name in self._names:
            self._counts[stem] = count = self._counts.get(stem, 0) + 1
            name = f"{stem}_{count}"
        self._names.add(name)
        return name

    def replace(self, span: Span, text: str) -> None:
        self.edits.append((*span, text))

    def end_of(self, op: Operation) -> int:
        """With its location."""
        self._scanner.position = op.end
        self._scanner.skip_location()
        return self._scanner.position

    def _indent_before(self, offset: int) -> str | None:
        """None if something else stands before it on its line."""
        start = self.text.rfind("\n", max(offset - _LONGEST_INDENT, 0), offset) + 1
        return self.text[start:offset] if start and not self.text[start:offset].strip(" \t") else None

    def remove(self, op: Operation) -> None:
        """An op that has its line to itself takes the line with it."""
        start, end = op.start, self.end_of(op)
        indent, rest = self._indent_before(start), compiled(_REST_OF_LINE).match(self.text, end)
        if indent is not None and rest and not rest[1]:
            start, end = start - len(indent), rest.end() + len(rest[2])
        self.replace((start, end), "")

    def insert_after(self, place: Operation | Block, text: str) -> None:
        """A new op right after another, or first in a block."""
        offset = self.end_of(place) if isinstance(place, Operation) else place.start
        if rest := compiled(_REST_OF_LINE).match(self.text, offset):
            neighbour = place if isinstance(place, Operation) else place.ops[0]
            self.replace((rest.end(), rest.end()), f"{rest[2]}{self._indent_before(neighbour.start) or ''}{text}")
        else:
            self.replace((offset, offset), f" {text} ")

    def insert_before(self, op: Operation, text: str) -> None:
        indent = self._indent_before(op.start)
        if indent is None:
            self.replace((op.start, op.start), f"{text} ")
        else:
            start = op.start - len(indent)
            self.replace((start, start), indent + text + ("\r\n" if self.text[start - 2] == "\r" else "\n"))

    def finish(self, keep_places: bool = False) -> Source:
        # Insertions at one place keep the order in which they were made, ahead of a replacement that starts there.
        self.edits.sort(key=itemgetter(0, 1))
        source = self.module.source.with_text(spliced(self.text, self.edits))
        if keep_places:
            source.edited_from = self.module.source, self.edits
        return source
