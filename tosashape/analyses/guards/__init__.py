"""A function in C or Python, with no dependencies, that checks input shapes and gives the result shapes."""

from __future__ import annotations

from tosashape.analyses.guards.in_c import in_c
from tosashape.analyses.guards.in_python import in_python
from tosashape.findings import Findings
from tosashape.ir.errors import UsageError, shorten

_WRITERS = {"c": in_c, "python": in_python}


def guard(solution: Findings, language: str) -> str:
    if language not in _WRITERS:
        raise UsageError(f"a guard is written in 'c' or 'python', not '{shorten(str(language))}'")
    return _WRITERS[language](solution)
