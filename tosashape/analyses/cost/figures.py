"""The cost of a function, as users get it."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from tosashape.analyses.cost.counting import Count, CountedLayer, Tally
from tosashape.facts import FIGURES
from tosashape.findings import Findings, Note
from tosashape.ir.errors import Location, shorten
from tosashape.ir.symbolic.dims import Dim, maximum, total

_MOST_OMITTED = 5


class Layer(NamedTuple):
    """One step: an op, with the rescale and the clamp that are fused to it."""

    name: str  # of the first op's result
    ops: tuple[str, ...]
    location: Location
    macs: Dim
    alive_bytes: Dim

    def __str__(self) -> str:
        ops = " + ".join(op.removeprefix("tosa.") for op in self.ops)
        line = f" (line {self.location.line})" if self.location.line else ""
        return f"{self.name} = {ops}{line}" if self.name else ops + line

    def to_json(self) -> dict[str, object]:
        figures = {"macs": _json(self.macs), "alive_bytes": _json(self.alive_bytes)}
        return {"name": self.name, "op": self.ops[0], "fused": self.ops[1:], "line": self.location.line, **figures}


class Cost:
    """`macs`, `weight_bytes` and `peak_bytes`, each a number or an expression of the symbols."""

    def __init__(self, solution: Findings) -> None:
        self._solution, answer, tally = solution, solution.answer, Tally()
        self.steps = Count(answer, tally, solution.model.resized_from).steps(with_inputs=True)
        self.omissions = list(tally.omissions)
        self.macs = answer.public(total(step.macs for step in self.steps))
        self.weight_bytes = answer.public(total(tally.weights.values()))
        firsts = {step.alive: step for step in reversed(self.steps)}
        winning = set(answer.winners(list(reversed(firsts))))
        self.peak_steps = [step for step in self.steps if step.alive in winning and firsts[step.alive] is step]
        self.peak_bytes = maximum(*[answer.public(step.alive) for step in self.peak_steps] or [0])

    @property
    def peaks(self) -> list[Layer]:
        """The layer at the peak. Where that depends on the sizes, one for each member of the `max`."""
        return list(map(self._layer, self.peak_steps))

    @cached_property
    def layers(self) -> list[Layer]:
        return list(map(self._layer, self.steps))

    @property
    def omitted(self) -> list[Note]:
        """What the figures leave out."""
        module = self._solution.model.module
        return [Note(module.locate(each.site), module.source.shown(each.reason)) for each in self.omissions]

    @property
    def exact(self) -> bool:
        return not self.omissions and self._solution.exact

    def _layer(self, step: CountedLayer) -> Layer:
        module, public, first = self._solution.model.module, self._solution.answer.public, step.ops[0]
        name = shorten(module.source.shown(first.results[0].name), 100) if first.results else ""
        ops = tuple([shorten(op.name) for op in step.ops])
        return Layer(name, ops, module.locate(first), public(step.macs), public(step.alive))

    def to_json(self, layers: bool = False) -> dict[str, object]:
        return {
            "exact": self.exact,
            **{name: _json(getattr(self, name)) for name in FIGURES},
            "peaks": [layer.to_json() for layer in self.peaks],
            "omitted": [{"line": at.line, "column": at.column, "text": text} for at, text in self.omitted],
            **({"layers": [layer.to_json() for layer in self.layers]} if layers else {}),
        }

    def __repr__(self) -> str:
        lines = [f"macs          {self.macs}"]
        lines += [f"{name:<14}{with_unit(getattr(self, name))}" for name in FIGURES[1:]]
        peaks = self.peaks
        lines += [f"  at {layer}" + (f": {layer.alive_bytes}" if len(peaks) > 1 else "") for layer in peaks]
        omitted = list({note.message: note for note in self.omitted}.values())
        lines += [f"omitted       {note}" for note in omitted[:_MOST_OMITTED]]
        lines += [f"omitted       and {len(omitted) - _MOST_OMITTED} more"] * (len(omitted) > _MOST_OMITTED)
        return "\n".join(lines)


def _json(dim: Dim) -> int | str:
    return dim if isinstance(dim, int) else str(dim)


def with_unit(size: Dim) -> str:
    for power, unit in ((30, "GiB"), (20, "MiB"), (10, "KiB")):
        if isinstance(size, int) and size >> power:
            return f"{size} ({size / 2**power:.1f} {unit})"
    return str(size)
