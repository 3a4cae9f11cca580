"""One try at new sizes for a function's inputs: the other dims first, then the batch. What is pinned stays as it is."""

from __future__ import annotations

from collections.abc import Mapping

from tosashape.ir.errors import shorten
from tosashape.ir.patch import Patch
from tosashape.ir.program import Module, Operation
from tosashape.ir.symbolic.conditions import Equal
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.model import Model
from tosashape.readings import InputAxis, Pin, Reading
from tosashape.rewrites.resizing.ledger import READINGS, Ledger, Obstacle
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import GivenCondition, Problem, input_name
from tosashape.solver.result import Result


def ties(sizes: Mapping[InputAxis, Dim]) -> list[GivenCondition]:
    """That the input dims which have one symbol are equal."""
    firsts: dict[Dim, InputAxis] = {}
    pairs = [(firsts.setdefault(dim, place), place) for place, dim in sizes.items() if not isinstance(dim, int)]
    claims = [Equal(*[symbol(input_name(*place)) for place in pair]) for pair in pairs if pair[0] != pair[1]]
    return [GivenCondition(claim, "--assume", str(claim)) for claim in claims]


class Attempt:
    def __init__(self, model: Model, own: Result, sizes: Mapping[InputAxis, Dim]) -> None:
        """`own` is the model's answer at its old sizes. Each of `sizes` is a number or a symbol."""
        self.model = model
        self.pins: list[Pin] = []
        self.misfits: list[Pin] = []  # where two numbers do not agree
        self.is_whole = True  # else the model is of no use
        self._readings: dict[str, list[tuple[Module, Operation]]] = {}
        self._position = own.module.functions.index(own.function)
        arguments = own.function.body.arguments
        batch = {at: dim for at, dim in sizes.items() if at[1] == 0 and (own.sizes(arguments[at[0]]) or ())[0] == 1}
        others = {place: dim for place, dim in sizes.items() if place not in batch}
        if others:
            self._stretch(own, others)
        if batch and self.is_whole:
            try:
                self._batch(Result.of(self.problem(own, ties(others))) if others else own, batch)
            except Contradiction:
                self.is_whole = False

    @property
    def readings(self) -> list[Reading]:
        return [Reading(kind, text, self._readings[kind]) for kind, text in READINGS.items() if kind in self._readings]

    def problem(self, own: Result, givens: list[GivenCondition]) -> Problem:
        module = self.model.module
        return Problem(module, module.functions[self._position], givens, own.options)

    def _stretch(self, own: Result, sizes: Mapping[InputAxis, Dim]) -> None:
        from tosashape.rewrites.resizing.sizing import Cause, Sizing
        from tosashape.rewrites.resizing.stretching import stretch
        from tosashape.rewrites.resizing.structure import Structure

        structure, frozen = Structure(own), set[Cause]()
        while True:
            sizing, patch = Sizing(structure, sizes, frozen), Patch(own.module)
            self.misfits = _located(own.module, sizing.misfits)
            if not sizing.misfits:
                stretch(sizing, patch)
                self.pins += _located(own.module, sizing.ledger.pins)
            if sizing.misfits or sizing.pinned <= frozen:
                break
            frozen |= sizing.pinned
        self.is_whole = not (sizing.misfits or sizing.pinned)
        if self.is_whole:
            self._accept(sizing.ledger, patch)

    def _batch(self, result: Result, sizes: Mapping[InputAxis, Dim]) -> None:
        from tosashape.rewrites.resizing.batching import batch

        inputs = [result.function.body.arguments[index] for index, _ in sizes]
        numbers = {dim for dim in sizes.values() if isinstance(dim, int)}
        patch = Patch(result.module)
        ledger = batch(result, inputs, numbers.pop() if len(numbers) == 1 else symbol("the batch"), patch)
        self.pins += _located(result.module, ledger.pins)
        if not ledger.pins:
            self._accept(ledger, patch)

    def _accept(self, ledger: Ledger, patch: Patch) -> None:
        for kind, ops in ledger.readings.items():
            self._readings.setdefault(kind, []).extend((patch.module, op) for op in ops)
        self.model = self.model.patched(patch, keep_places=True)


def _located(module: Module, obstacles: list[Obstacle]) -> list[Pin]:
    pins = []
    for site, reason, axes in sorted(dict.fromkeys(obstacles), key=lambda each: module.place(each.site)):
        name = shorten(site.form.written_name) if isinstance(site, Operation) else None
        pins.append(Pin(module.locate(site), name, module.source.shown(reason), tuple(sorted(axes))))
    return pins
