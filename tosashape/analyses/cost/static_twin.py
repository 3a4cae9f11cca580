"""How the static model that `infer` writes for given sizes differs from the one that was solved.

With symbols left, `--resize` adds ops that stand in for constants and attributes. `--padding` leaves remainders, which
`infer` cuts off. The figures are those of the static model.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tosashape.analyses.cost.units import CONSTANTS
from tosashape.idioms.windows import Window, may_leave_remainder, shortened
from tosashape.ir.eras import version_of
from tosashape.ir.program import Function, Operation, Value, producer
from tosashape.ir.symbolic.dims import Dim, maximum, minimum, total
from tosashape.rewrites.building.sites import NotKnown, sites
from tosashape.rules import windows
from tosashape.rules.op import Dims
from tosashape.solver.result import Result


def new_ops(resized: Function, original: Function) -> tuple[set[Operation], set[Operation]]:
    """The stand-ins, and the tiles. The static model, too, tiles an activation for a batch above 1."""
    named = original.values_by_name
    new = {op for op in resized.body.walk() if len(op.results) == 1 and op.results[0].name not in named}
    tiles = {op for op in new if op.name == "tosa.tile"}
    return new - tiles, tiles


def constants(answer: Result, original: Function) -> Iterator[tuple[Value, Value | None]]:
    """For each use of a constant in the original: that constant, and what has its new size, unless the use went."""
    resized = answer.function
    for op in original.body.walk():
        twins = resized.values_by_name.get(op.results[0].name, []) if op.results else []
        twin = producer(twins[0], op.name) if len(twins) == 1 else None
        for old, new in zip(op.operands, (twin or op).operands):
            if producer(old, *CONSTANTS) and op.results and not twins:
                yield old, None
            elif producer(old, *CONSTANTS):
                source = new = _for_one_sample(answer, original, new)
                while copying := producer(source, "tosa.reshape", "tosa.tile"):
                    source = copying.operands[0]
                yield old, old if source.name == old.name else new


def _for_one_sample(answer: Result, original: Function, value: Value) -> Value:
    """The static model, too, tiles a constant for a batch as it runs."""
    if not (tile := producer(value, "tosa.tile")) or value.name in original.values_by_name:
        return value
    inputs = zip(original.input_types, answer.function.body.arguments)
    batches = [dims[0] for type, new in inputs if (type.dims or ())[:1] == (1,) and (dims := answer.dims(new))]
    one, many = answer.dims(tile.operands[0]), answer.dims(value)
    return tile.operands[0] if one and any(many == (batch * one[0], *one[1:]) for batch in batches) else value


class Cut(NamedTuple):
    """A slice that `infer` puts before a strided op, to drop the rows that no window reads."""

    kept: Dims
    is_made: Dim  # 1 at the sizes that need it, else 0


class Remainders:
    def __init__(self, answer: Result) -> None:
        self.cuts: dict[Operation, Cut] = {}
        self.shortened: dict[Value, Dims] = {}  # where the rows come off a `tosa.pad` before the op instead
        self._answer, self._spec = answer, answer.options.spec
        may_floor = self._spec.padding or not self._spec.exact_division
        is_cut = may_floor and version_of(answer.module, self._spec.version) != "0.80"
        for site in sites(answer, may_leave_remainder) if is_cut else ():
            is_window = site.op.name != "tosa.resize"
            if site.view is answer and is_window and windows.mode_at(self._spec, site.op.form.attributes):
                with suppress(NotKnown):
                    self._add(Window(site))

    def _add(self, window: Window) -> None:
        mode, rows, most = windows.mode_at(self._spec, window.op.form.attributes), list[Dim](), list[Dim]()
        for axis in [axis.in_source(mode) for axis in window.axes]:
            padding = axis.before + axis.after if mode == "same" else axis.after
            remainder = self._answer.simplify(axis.remainder)
            most.append(maximum(0, (remainder if isinstance(remainder, int) else axis.stride - 1) - padding))
            rows.append(0 if most[-1] == 0 else remainder if padding == 0 else maximum(0, remainder - padding))
        if not any(rows):
            return
        dims = window.site.dims
        for op, axes, _ in (links := window.links_to_pad(most)):
            self.shortened[op.results[0]] = shortened(dims(op.results[0]), dict(zip(axes.values(), rows)))
        if not links:
            kept = shortened(dims(window.op.operands[0]), dict(enumerate(rows, 1)))
            self.cuts[window.op] = Cut(kept, minimum(1, total(rows)))
