"""The name of the layer that an op was exported from."""

from __future__ import annotations

import re

from tosashape.ir.errors import shorten
from tosashape.ir.program import Module, Operation
from tosashape.ir.syntax import BLANK, STRING, Unbalanced, group_end, unquote

_LOC = re.compile(rf"{BLANK}loc{BLANK}(?=\()")
_PART = re.compile(rf"({STRING})(?:\s*+:\s*+([0-9]{{1,9}}))?|(#[\w$.-]++)")


def layer_of(module: Module, op: Operation) -> str | None:
    """The first name in its `loc(...)`, through aliases, call sites and fusions; else the first file and line."""
    text = module.source.text
    if not (module.source.has_lines and (start := _LOC.match(text, op.end))):
        return None
    try:
        work = _PART.findall(text, start.end(), group_end(text, start.end()))[::-1]
    except Unbalanced:
        return None
    seen, file_line = set(), None
    while work:
        string, line, alias = work.pop()
        if alias and alias not in seen:
            seen.add(alias)
            work += _PART.findall(module.aliases.get(alias, ""))[::-1]
        elif string and line:
            file_line = file_line or f"{shorten(unquote(string), 100)}:{line}"
        elif string and (name := unquote(string)):
            return shorten(name, 100)
    return file_line
