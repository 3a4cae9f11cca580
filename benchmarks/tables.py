"""Rows of figures, printed as they come and kept as CSV."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from pathlib import Path

Row = dict[str, object]


def _cell(value: object) -> str:
    return format(value, ".3g" if value < 1000 else ".0f") if isinstance(value, float) else str(value)


def table(path: Path, rows: Iterable[Row]) -> list[Row]:
    """Prints Markdown, which the docs take as it is."""
    kept: list[Row] = []
    for row in rows:
        if not kept:
            print(f"\n{path.stem}\n\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
        print(f"| {' | '.join(map(_cell, row.values()))} |", flush=True)
        kept.append(row)
    if kept:
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(kept[0]))
            writer.writeheader()
            writer.writerows(kept)
    return kept
