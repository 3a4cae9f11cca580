"""What a rewrite took a file to mean or changed in it; and under `--resize`, what is open and what holds a dim."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tosashape.ir.errors import Location
from tosashape.ir.program import Module, Operation
from tosashape.ir.symbolic.dims import Dim

InputAxis = tuple[int, int]  # an input's position, and one of its axes
_MOST_LISTED = 4


def _listed(items: Sequence[str]) -> str:
    return ", ".join(items[:_MOST_LISTED]) + f" and {len(items) - _MOST_LISTED} more" * (len(items) > _MOST_LISTED)


class Reading(NamedTuple):
    """One way in which the file was read, and each op where it was."""

    kind: str
    text: str
    ops: list[tuple[Module, Operation]]
    is_notable: bool = True  # else it is what anyone would expect, and is not printed unasked

    @property
    def lines(self) -> list[int]:
        """Empty for a binary file."""
        return sorted({line for module, op in self.ops if (line := module.source.line(module.place(op)))})

    def __str__(self) -> str:
        if lines := self.lines:
            return f"{self.text} (line{'s' * (len(lines) > 1)} {_listed(list(map(str, lines)))})"
        # A flatbuffer has no operator that stands for `return`.
        named = next(filter(None, (module.locate(op).excerpt for module, op in self.ops)), None)
        others = f" and {len(self.ops) - 1} more" * (len(self.ops) > 1)
        return f"{self.text} ({named}{others})" if named else self.text

    def to_json(self) -> dict[str, object]:
        return {"kind": self.kind, "text": self.text, "lines": self.lines}


class Pin(NamedTuple):
    """An op, or an input, that the file does not determine at another size of some input dims."""

    location: Location
    op: str | None  # None at an input
    reason: str
    axes: tuple[InputAxis, ...]

    @property
    def dims(self) -> str:
        return _listed([f"arg{index}[{axis}]" for index, axis in self.axes])

    @property
    def message(self) -> str:
        subject = f"'{self.op}'" if self.op else "input"
        return f"this {subject} pins {self.dims}: {self.reason}"

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"

    def to_json(self) -> dict[str, object]:
        dims = [{"input": index, "axis": axis} for index, axis in self.axes]
        return {
            "line": self.location.line,
            "column": self.location.column,
            "op": self.op,
            "text": self.reason,
            "dims": dims,
        }


class OpenOption(NamedTuple):
    """One thing that the source may have meant."""

    name: str
    text: str  # the code that it stands for
    results: list[tuple[Dim, ...] | None] | None  # the shapes that it gives; None if they were not worked out
    flag: str  # to paste
    obstacle: str  # why it cannot be written, if so

    def to_json(self) -> dict[str, object]:
        shapes = [dims and [dim if isinstance(dim, int) else str(dim) for dim in dims] for dims in self.results or ()]
        results = None if self.results is None else [list(dims) if dims == () else dims for dims in shapes]
        return {"name": self.name, "text": self.text, "results": results, "refused": self.obstacle or None}


class OpenQuestion(NamedTuple):
    """Ops that hold the old size, where the file does not say what the source does at the new one."""

    id: str
    kind: str
    text: str
    options: list[OpenOption]
    location: Location  # of the first op
    op: str
    layer: str | None  # the name in its `loc(...)`
    lines: list[int]
    axes: tuple[InputAxis, ...]
    op_count: int  # of those that could each have an answer of their own

    @property
    def message(self) -> str:
        return f"{self.text}: give {' or '.join(option.flag for option in self.options if not option.obstacle)}"

    def as_pin(self) -> Pin:
        return Pin(self.location, self.op, self.message, self.axes)

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"

    def to_json(self) -> dict[str, object]:
        options = [option.to_json() for option in self.options]
        return {"id": self.id, "kind": self.kind, "lines": self.lines, "text": self.text, "options": options}
