"""The error raised when a valid solution is too open for the output that was asked for."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.errors import Error, Location


class MissingFacts(Error):
    """The output needs a number where the solution has a symbol. `notes` say which facts would help."""

    def __init__(self, message: str, location: Location | None = None, notes: Sequence[str] = ()) -> None:
        super().__init__(message, location)
        self.notes = list(notes)

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self.notes])
