"""The name of the layer that an op was exported from."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property

from tosashape.ir.errors import shorten
from tosashape.ir.program import Operation
from tosashape.ir.source import Source
from tosashape.ir.syntax import BLANK, STRING, BadSyntax, group_end, unquote

_ALIAS = r"#[\w$.-]++"
_LOC = rf"{BLANK}loc{BLANK}(?=\()"
_PART = rf"({STRING})(?:\s*+:\s*+([0-9]{{1,9}}))?|({_ALIAS})"


class LayerNames:
    """The reader skips the aliases of locations, so they are found in the text, once one is asked for."""

    def __init__(self, source: Source) -> None:
        self.text = "" if source.suffix == ".tosa" else source.text  # an outline's locations are our own

    @cached_property
    def _aliases(self) -> dict[str, int]:
        return {match[1]: match.end() for match in re.finditer(rf"({_ALIAS})\s*+={_LOC}", self.text)}

    def _parts(self, start: int) -> list[tuple[str, str, str]]:
        """The strings, lines and aliases in the brackets that open there, last one first."""
        with suppress(BadSyntax):
            return re.findall(_PART, self.text[start : group_end(self.text, start)])[::-1]
        return []

    def of(self, op: Operation) -> str | None:
        """The first name in its `loc(...)`, through aliases, call sites and fusions; else the first file and line."""
        loc = re.compile(_LOC).match(self.text, op.end)
        work = self._parts(loc.end()) if loc else []
        seen, file_line = set(), None
        while work:
            string, line, alias = work.pop()
            if alias and alias not in seen and alias in self._aliases:
                seen.add(alias)
                work += self._parts(self._aliases[alias])
            elif string and line:
                file_line = file_line or f"{shorten(unquote(string), 100)}:{line}"
            elif string and (name := unquote(string)):
                return shorten(name, 100)
        return file_line
