"""A slice of the dataflow, as the boxes and arrows that the page draws."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from tosashape.ir.errors import shorten
from tosashape.ir.program import Value
from tosashape.report.layout import lay_out
from tosashape.report.slices import Edge

_CHARACTER_WIDTH = 7.3  # of the 12px monospace in page.css
_PADDING, _HEIGHT = 24, 44


class ValueRow(NamedTuple):
    """A value, in the table and in the picture."""

    key: str  # unique on the page
    name: str
    op: str
    shape: str
    element: str
    line: int | None


class Box(NamedTuple):
    row: ValueRow
    name: str
    op: str
    shape: str
    role: str  # a class in page.css
    badge: str  # the numbers of a story's steps
    x: int
    y: int
    width: int
    height: int


class Arrow(NamedTuple):
    path: str
    skipped: int
    on_path: bool
    middle: tuple[int, int]


class Picture(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]


def draw(
    rows: Mapping[Value, ValueRow],
    edges: Sequence[Edge],
    roles: Mapping[Value, str],
    badges: Mapping[Value, str],
    path: Collection[Value],
) -> Picture:
    texts = [(shorten(row.name, 24), shorten(row.op, 30), shorten(row.shape, 56)) for row in rows.values()]
    lengths = [max(len(name) + len(op) + 2, len(shape)) for name, op, shape in texts]
    sizes = [(round(length * _CHARACTER_WIDTH) + _PADDING, _HEIGHT) for length in lengths]
    positions = {value: position for position, value in enumerate(rows)}
    whole, corners, curves = lay_out(sizes, [(positions[source], positions[target]) for source, target, _ in edges])
    boxes = [
        Box(row, *text, roles.get(value, ""), badges.get(value, ""), *corner, *size)
        for (value, row), text, corner, size in zip(rows.items(), texts, corners, sizes)
    ]
    arrows = []
    for (source, target, skipped), curve in zip(edges, curves):
        start, *controls, tip = (f"{x},{y}" for x, y in curve)
        on_path = source in path and target in path
        arrows.append(Arrow(f"M{start}C{' '.join(controls)}L{tip}", skipped, on_path, curve[len(curve) // 2]))
    return Picture(*whole, boxes, arrows)
