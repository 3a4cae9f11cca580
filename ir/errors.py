"""The errors that users can cause, and where in a file they lie."""

from __future__ import annotations

from typing import NamedTuple


class Location(NamedTuple):
    """A place in a model. Binary files have no line or column."""

    file: str
    line: int | None = None
    column: int | None = None
    excerpt: str = ""  # the source line, cut to a readable length; in a binary file, the operator
    caret: int = 0  # where the column lies in the excerpt

    def __str__(self) -> str:
        if self.line is None:
            return f"{self.file}: {self.excerpt}" if self.excerpt else self.file
        return f"{self.file}:{self.line}:{self.column}"

    def quote(self) -> str:
        """The source line with a caret under the column, each on a new line."""
        return f"\n    {self.excerpt}\n    {' ' * self.caret}^" if self.excerpt and self.line is not None else ""


class Error(Exception):
    """The base of every error that tosashape raises on purpose."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        if self.location is None:
            return self.message
        return f"{self.location}: error: {self.message}{self.location.quote()}"


class ReadError(Error):
    """The model cannot be read."""


class UsageError(Error, ValueError):
    """A fact, an option or a question is malformed, or names something that the model lacks."""


class UnknownName(UsageError, KeyError):
    """The model has no value of this name."""


class TooComplex(UsageError):
    """An expression grew past the limits."""


class Undecided(Error):
    """The question could not be settled within the budget."""


def shorten(text: str, length: int = 60) -> str:
    """Users' text as a message may quote it: on one line, bounded, and free of control characters."""
    cut = text if len(text) <= length else text[:length] + "..."
    return cut if cut.isprintable() else "".join(c if c.isprintable() else " " for c in cut)
