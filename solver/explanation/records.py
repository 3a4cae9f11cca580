"""An explanation as data. Text, JSON and HTML are all made from these."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tosashape.ir.errors import Location
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.solver.facts import Fact, Site
from tosashape.solver.problem import format_shape
from tosashape.solver.result import Result

Blame = Literal["override", "annotation", "program"]
InputShapes = dict[str, tuple[int, ...]]  # by argN


def shapes_json(shapes: InputShapes) -> dict[str, list[int]]:
    return {name: list(shape) for name, shape in shapes.items()}


def input_flag(name: str, dims: Sequence[Dim | None]) -> str:
    """To paste into a shell."""
    return "-i " + shlex.quote(f"{name}:{format_shape(dims)}")


class Step(NamedTuple):
    """One fact, one op's work on a dim, or a run of ops."""

    location: Location
    site: Site | None  # None once detached
    op: str | None  # None at an input or a signature
    rule: str | None  # a requirement's id, "declared" or the user's flag; None where a dim is computed or carried
    text: str
    layer: str | None = None  # the name in the op's `loc(...)`
    ops: tuple[Operation, ...] = ()  # the part of the path that this step stands for
    values: tuple[Value, ...] = ()

    @property
    def tags(self) -> str:
        """The requirement's id and the layer's name, as they follow the text."""
        requirement = f" [{self.rule}]" if self.rule and "." in self.rule else ""
        return requirement + (f" (in {self.layer})" if self.layer else "")

    def __str__(self) -> str:
        return f"{self.location}: note: {self.text}{self.tags}"

    def to_json(self) -> dict[str, object]:
        place = {"line": self.location.line, "column": self.location.column}
        return {**place, "op": self.op, "rule": self.rule, "text": self.text, "layer": self.layer}


class Conflict(NamedTuple):
    """One cause, told from where it starts to where it breaks."""

    message: str
    blame: Blame
    location: Location
    function: str
    steps: list[Step]
    core: list[Fact]  # these cannot all hold, and without any one of them the rest can
    accepted: list[str] | None  # conditions on the inputs' symbols; None unless the override is to blame
    suggestions: list[InputShapes]  # the nearest valid inputs, closest first
    advice: list[str]  # the way out, in words: what is accepted, flags to paste, a type that would fit
    without_facts: Result | None = None  # the model's own answer, if the facts are to blame
    nearest: str | None = None  # the note of the advice that gives the suggestions

    def suggesting(self, suggestions: list[InputShapes], flags: Sequence[str], caveat: str = "") -> Conflict:
        """With these as its nearest valid inputs, in place of any that it had."""
        nearest = f"nearest valid inputs{caveat}: {', or '.join(flags)}" if flags else None
        advice = [note for note in self.advice if note != self.nearest] + ([nearest] if nearest else [])
        return self._replace(suggestions=suggestions, advice=advice, nearest=nearest)

    def breaks(self, *requirements: str) -> bool:
        """Whether the core has one of these, of whichever op: "stride" stands for `conv2d.stride` too."""
        return any(fact.name.rpartition(".")[2] in requirements for fact in self.core)

    def sites_among(self, values: Sequence[Value]) -> list[Value]:
        """Those whose types or given shapes are in the core."""
        return [value for value in values if any(fact.site is value for fact in self.core)]

    def detached(self) -> Conflict:
        """Without what refers to the model."""
        steps = [step._replace(site=None, ops=(), values=()) for step in self.steps]
        return self._replace(core=[], steps=steps, without_facts=None)

    def __str__(self) -> str:
        """As MLIR's diagnostics. The source is quoted at the error, and at each other line that asks something."""
        said = [step for step in self.steps if step.location == self.location and self.message.endswith(step.text)]
        lines = [f"{self.location}: error: {self.message}{said[0].tags if said else ''}{self.location.quote()}"]
        for step in [step for step in self.steps if step not in said]:
            asks = step.rule and not step.rule.startswith("--") and step.location != self.location
            lines.append(f"{step}{step.location.quote() if asks else ''}")
        return "\n".join(lines + [f"note: {text}" for text in self.advice])

    def to_json(self) -> dict[str, object]:
        return {
            "message": self.message,
            "blame": self.blame,
            "function": self.function,
            "line": self.location.line,
            "column": self.location.column,
            "steps": [step.to_json() for step in self.steps],
            "accepted": self.accepted,
            "suggestions": list(map(shapes_json, self.suggestions)),
            "advice": self.advice,
        }
