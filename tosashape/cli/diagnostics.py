"""Errors and warnings, on standard error."""

from __future__ import annotations

import sys

from tosashape.ir.errors import Error


def report(error: Error) -> None:
    print(error if error.location else f"tosashape: error: {error}", file=sys.stderr)
