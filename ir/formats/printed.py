"""The text that an outside program prints for a binary model."""

from __future__ import annotations

import re

from tosashape.ir.errors import Location
from tosashape.ir.source import Source

_OP = re.compile(r'\s*+(?:(%[\w$.-]++)[^="]*+= )?"?([\w.]++)')


class PrintedSource(Source):
    """Text that only we have seen, so a place in it is told by its op and not by its line."""

    has_lines = False

    def with_text(self, text: str) -> Source:
        return PrintedSource(text, self.name, self.weights)

    def _locate(self, offset: int) -> Location:
        match = _OP.match(self.text, self.text.rfind("\n", 0, offset) + 1)
        return Location(self.name, excerpt=" = ".join(filter(None, match.groups())) if match else "")
