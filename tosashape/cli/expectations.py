"""The `expected-error {{...}}` comments that `--verify-diagnostics` holds a run to."""

from __future__ import annotations

import re
from typing import NamedTuple

from tosashape.conflict import ShapeConflict
from tosashape.ir.errors import Error, Location, ReadError, shorten

_EXPECTED = re.compile(
    r"expected-(error|warning|note|remark)(-re)? *+(?:@([+-][0-9]{1,9}|above|below|unknown))? *+\{\{(.*)\}\}\s*$"
)


class Expectation(NamedTuple):
    severity: str
    text: str
    pattern: re.Pattern[str]
    line: int | None  # where the diagnostic must be, if that is known
    comment: Location

    def matches(self, error: Error) -> bool:
        line = error.location.line if error.location else None
        return self.severity == "error" and line == self.line and any(map(self.pattern.search, _wordings(error)))

    def unmet(self) -> Error:
        return Error(f'expected {self.severity} "{shorten(self.text, 200)}" was not produced', self.comment)


def _wordings(error: Error) -> list[str]:
    """Its message; for a conflict, also with the id of each requirement that is broken there, as that is printed."""
    steps = error.conflicts[0].steps if isinstance(error, ShapeConflict) else []
    return [error.message, *[error.message + step.tags for step in steps if step.location == error.location]]


def read_expectations(text: str, name: str, first_line: int) -> list[Expectation]:
    matches = {number: _EXPECTED.search(line) for number, line in enumerate(text.split("\n"), first_line)}
    found = []
    for number, match in matches.items():
        if match:
            line, comment = number, Location(name, number, match.start() + 1)
            if match[3] in ("above", "below"):
                while matches.get(line):  # the nearest line that is no expectation itself
                    line += 1 if match[3] == "below" else -1
            elif match[3] != "unknown":
                line += int(match[3] or 0)
            pattern = _pattern(match[4], bool(match[2]), comment)
            found.append(Expectation(match[1], match[4], pattern, None if match[3] == "unknown" else line, comment))
    return found


def _pattern(text: str, has_regexes: bool, comment: Location) -> re.Pattern[str]:
    pieces = re.split(r"\{\{(.*?)\}\}", text) if has_regexes else [text]
    try:
        return re.compile("".join(f"(?:{piece})" if at % 2 else re.escape(piece) for at, piece in enumerate(pieces)))
    except re.error as error:
        raise ReadError(f"invalid regex: {shorten(error.msg)}", comment) from None
