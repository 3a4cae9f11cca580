"""Errors and warnings on standard error, and JSON on standard output."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable

from tosashape.findings import Note
from tosashape.ir.errors import Error

_STYLES = {"error": "1;31", "warning": "1;35", "note": "1;36", "^": "1;32"}
# The first label of a line that is no quoted source, or a caret.
_MARKED = r"(?m)^(?:(?! )(.*?: )??(error|warning|note)(?=: )|( +)(\^)$)"


def _coloured(match: re.Match[str]) -> str:
    place = f"\033[1m{match[1]}\033[0m" if match[1] else match[3] or ""
    mark = match[2] or match[4]
    return f"{place}\033[{_STYLES[mark]}m{mark}\033[0m"


def diagnose(text: str) -> None:
    """In colour on a terminal, unless NO_COLOR says otherwise."""
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        text = re.sub(_MARKED, _coloured, text)
    print(text, file=sys.stderr)


def report(error: Error) -> None:
    diagnose(str(error) if error.location else f"tosashape: error: {error}")


def report_warnings(warnings: Iterable[Note]) -> None:
    for warning in warnings:
        diagnose(f"{warning.location}: warning: {warning.message}{warning.location.quote()}")


def print_json(data: object) -> None:
    import json

    print(json.dumps(data))
