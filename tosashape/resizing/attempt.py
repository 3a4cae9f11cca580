"""One try at new sizes for a function's inputs: the other dims first, then the batch. What is pinned stays as it is."""

from __future__ import annotations

from collections.abc import Mapping

from tosashape.ir.errors import shorten
from tosashape.ir.patch import Patch
from tosashape.ir.program import Function, Module, Operation
from tosashape.ir.symbolic.conditions import Equal
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.model import Model
from tosashape.readings import InputAxis, Pin, Reading
from tosashape.resizing.ledger import READINGS, Ledger, Obstacle
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Given, GivenCondition, Problem, input_name
from tosashape.solver.result import Result

TIE = "--resize"  # the flag of the facts that an attempt adds


class Attempt:
    def __init__(self, model: Model, own: Result, sizes: Mapping[InputAxis, Dim]) -> None:
        """`own` is the model's answer at its old sizes. Each of `sizes` is a number or a symbol."""
        self.model = model
        self.pins: list[Pin] = []
        self.misfits: list[Pin] = []  # where two numbers do not agree
        self.followers: dict[InputAxis, Dim] = {}  # input dims that others determine, with the size that those ask
        self.left_out: dict[InputAxis, Dim] = {}  # those of them that were not asked to change
        self.is_whole = True  # else the model is of no use
        self._readings = [Reading(kind, text, []) for kind, text in READINGS.items()]
        self._options = own.options
        self._position = own.module.functions.index(own.function)
        arguments = own.function.body.arguments
        batch = {at: dim for at, dim in sizes.items() if at[1] == 0 and (own.sizes(arguments[at[0]]) or ())[0] == 1}
        others = {place: dim for place, dim in sizes.items() if place not in batch}
        self._sizes = dict(others)  # those that the model has so far
        if others:
            self._stretch(own, others)
        if batch and self.is_whole:
            try:
                self._batch(Result.of(self.problem([])) if others else own, batch)
            except Contradiction:
                self.is_whole = False
        self._sizes |= batch

    @property
    def readings(self) -> list[Reading]:
        return [reading for reading in self._readings if reading.ops]

    @property
    def ties(self) -> list[GivenCondition]:
        """What the new model takes for granted of its inputs' symbols, and a broadcast would not require."""
        firsts: dict[Dim, Dim] = {}
        claims = []
        for place, dim in {**self._sizes, **self.followers}.items():
            name = symbol(input_name(*place))
            if not isinstance(dim, int):
                claims.append(Equal(name, firsts.setdefault(dim, dim if place in self.followers else name)))
            elif place in self.followers:
                claims.append(Equal(name, dim))
        return [GivenCondition(each, TIE, str(each)) for each in claims if each.dims[0] != each.dims[1]]

    @property
    def function(self) -> Function:
        return self.model.module.functions[self._position]

    def problem(self, facts: list[Given]) -> Problem:
        return Problem(self.model.module, self.function, [*facts, *self.ties], self._options)

    def _stretch(self, own: Result, sizes: Mapping[InputAxis, Dim]) -> None:
        from tosashape.resizing.sizing import Cause, Sizing
        from tosashape.resizing.stretching import stretch
        from tosashape.resizing.structure import Structure

        structure, frozen = Structure(own), set[Cause]()
        while True:
            sizing, patch = Sizing(structure, sizes, frozen), Patch(own.module)
            self.misfits = _located(own.module, sizing.misfits)
            if not sizing.misfits:
                stretch(sizing, patch)
                self.pins += _located(own.module, sizing.ledger.pins)
            self.left_out |= {place: dim for place, dim in sizing.followers.items() if place not in sizes}
            if sizing.misfits or sizing.pinned <= frozen:
                break
            frozen |= sizing.pinned
        self.is_whole = not (sizing.misfits or sizing.pinned)
        self.followers.update(sizing.followers)
        if self.is_whole:
            self._accept(sizing.ledger, patch)

    def _batch(self, result: Result, sizes: Mapping[InputAxis, Dim]) -> None:
        from tosashape.resizing.batching import batch, batched_results

        inputs = [result.function.body.arguments[index] for index, _ in sizes]
        first = min(sizes, key=lambda place: not isinstance(sizes[place], int))  # a number, if there is one
        size = sizes[first]
        for (place, dim), value in zip(sizes.items(), inputs):
            if dim != size:
                self.followers[place] = size
            if dim != size and isinstance(dim, int):
                reason = "the inputs whose batch changes must all have the same one"
                self.misfits += _located(result.module, [Obstacle(value, reason, frozenset([first, place]))])
        if self.misfits:
            self.is_whole = False
            return
        patch = Patch(result.module)
        ledger, returned = Ledger(), result.function.body.ops[-1]
        refusals = batch(
            result, dict.fromkeys(inputs, 0), size if isinstance(size, int) else symbol("the batch"), patch, {}
        )
        ledger.pins += [Obstacle(op, reason, frozenset(sizes)) for op, reason in refusals]
        for position in batched_results(result, inputs):
            ledger.read("batch", returned)
            if (result.dims(returned.operands[position]) or ())[:1] != (1,):
                ledger.read("samples", returned)
        self.pins += _located(result.module, ledger.pins)
        if not ledger.pins:
            self._accept(ledger, patch)

    def _accept(self, ledger: Ledger, patch: Patch) -> None:
        for reading in self._readings:
            reading.ops.extend((patch.module, op) for op in ledger.readings[reading.kind])
        self.model = self.model.patched(patch, keep_places=True)


def _located(module: Module, obstacles: list[Obstacle]) -> list[Pin]:
    pins = []
    for site, reason, axes in sorted(dict.fromkeys(obstacles), key=lambda each: module.place(each.site)):
        name = shorten(site.form.written_name) if isinstance(site, Operation) else None
        pins.append(Pin(module.locate(site), name, module.source.shown(reason), tuple(sorted(axes))))
    return pins
