"""What a slice's own numbers say of its purpose. `--forget` goes by this alone, and so need not load the rest."""

from __future__ import annotations

from typing import Literal

# A first or a last part keeps its size, and its distance from that end.
Kind = Literal["first", "last", "crop"]


def slice_kind(whole: int, start: int, size: int) -> Kind | None:
    """A crop keeps more than a half, or takes one off each end. One of two may be anything."""
    if size == 1:
        ends: dict[int, Kind] = {0: "first", whole - 1: "last"}
        return ends.get(start) if whole > 2 else None
    return "crop" if 2 * size > whole + 1 or whole - size == 1 or (start, whole - size) == (1, 2) else None
