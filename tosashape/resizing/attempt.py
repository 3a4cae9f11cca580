"""One try at new sizes for a function's inputs: the other dims first, then the batch. What is pinned stays as it is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

from tosashape.ir.errors import shorten
from tosashape.ir.patch import Patch
from tosashape.ir.program import Function, Module, Operation
from tosashape.ir.symbolic.conditions import Equal
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.readings import InputAxis, OpenQuestion, Pin, Reading
from tosashape.resizing.answers import shown_name
from tosashape.resizing.batching import batch
from tosashape.resizing.decision import Decision, Open
from tosashape.resizing.inquiry import Inquiry
from tosashape.resizing.question import NEEDS_NUMBER, Obstacle
from tosashape.resizing.request import Request
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Given, GivenCondition, Problem, input_name
from tosashape.solver.result import Result

TIE = "--resize"  # the flag of the facts that an attempt adds


class Attempt:
    """Each of the request's sizes is a number or a symbol. A symbol that meets an obstacle keeps its old size."""

    def __init__(self, request: Request) -> None:
        self.request, own = request, request.own
        self.pins: list[Pin] = []  # at symbols
        self.questions: list[OpenQuestion] = []  # all that are open
        self._position = own.module.functions.index(own.function)
        soft = {place for place, dim in request.sizes.items() if not isinstance(dim, int)} - request.kept_open
        frozen: set[InputAxis] = set()
        while True:
            obstacles = self._try(Decision(Inquiry(request, frozen)))
            holding = [each for each in self.decision.open if each.holds_shapes]
            pinned = (
                soft.intersection(chain(*[each.axes for each in obstacles], *[each.axes for each in holding])) - frozen
            )
            if not pinned:
                break
            self.pins += _located(own.module, [each for each in obstacles if each.axes & pinned])
            self.questions += (asked := self._published([each for each in holding if each.axes & pinned]))
            self.pins += [each.as_pin() for each in asked]
            frozen |= pinned
        self.refusals = _located(own.module, obstacles)  # at numbers
        self.is_open = bool(holding)  # so that the shapes are not known
        self.unsettled = self._published(self.decision.open)  # these hold up the output, at the least
        self.questions += self.unsettled

    @property
    def is_whole(self) -> bool:
        """Else the model is of no use."""
        return not (self.refusals or self.is_open)

    @property
    def ties(self) -> list[GivenCondition]:
        """What the new model takes for granted of its inputs' symbols, and a broadcast would not require."""
        firsts: dict[Dim, Dim] = {}
        claims = []
        for place, dim in {**self._sizes, **self.followers}.items():
            name = symbol(input_name(*place))
            if not isinstance(dim, int):
                claims.append(Equal(name, firsts.setdefault(dim, dim if place in self.followers else name)))
            elif place in self._sizes and place in self.followers:
                claims.append(Equal(name, dim))
        return [GivenCondition(each, TIE, str(each)) for each in claims if each.dims[0] != each.dims[1]]

    @property
    def function(self) -> Function:
        return self.model.module.functions[self._position]

    def problem(self, facts: list[Given] | None = None) -> Problem:
        """By default, with the user's facts."""
        facts = self.request.facts(self.model.module, self.function) if facts is None else facts
        return Problem(self.model.module, self.function, [*facts, *self.ties], self._options)

    def _published(self, found: Sequence[Open]) -> list[OpenQuestion]:
        if not found:
            return []
        from tosashape.resizing.asking import published

        return published(self.request.own.module, found)

    def _try(self, decision: Decision) -> list[Obstacle]:
        inquiry, own = decision.inquiry, self.request.own
        self.decision, self.model, self._options = decision, self.request.model, own.options
        self.readings: list[Reading] = []
        self.stand_ins: list[Pin] = []  # ops that only numbers could write
        self.followers: dict[InputAxis, Dim] = {}  # input dims that others determine, with the size that those ask
        self._sizes = dict(inquiry.others)  # those that the model has so far
        if decision.misfits or any(each.holds_shapes for each in decision.open):
            return decision.misfits
        if obstacles := self._stretch(decision):
            return obstacles
        try:
            obstacles = (
                self._batch(Result.of(self.problem([])) if inquiry.others else own, decision) if inquiry.batch else []
            )
        except Contradiction:
            obstacles = []  # the solve of the whole says why
        self._sizes |= inquiry.batch
        self.readings += _readings(own.module, decision)
        return obstacles

    def _stretch(self, decision: Decision) -> list[Obstacle]:
        if (sizing := decision.sizing) is None:
            return []
        from tosashape.resizing.stretching import READINGS, Stretching

        module, inputs = self.request.own.module, sizing.survey.reach.inputs
        written = Stretching(sizing, decision.meanings, decision.stand_ins, patch := Patch(module))
        if written.obstacles:
            return written.obstacles
        dims = {place: sizing.of(factor) for place, factor in inputs.items()}
        self.followers = {at: dim for at, dim in dims.items() if dim != self._sizes.get(at, inputs[at].size)}
        self.model = self.model.patched(patch, keep_places=True)
        if written.writer.has_marks:
            self._options = self._options._replace(
                spec=self._options.spec._replace(padding=self._options.spec.padding or "marked")
            )
        asked = {site for each in decision.open for site in each.sites}
        needing = [(site.op, NEEDS_NUMBER) for site in decision.stand_ins if site not in asked]
        needing += [(op, f"{what} needs its size as a number") for op, what in written.writer.stand_ins]
        axes = frozenset([place for place, dim in self._sizes.items() if not isinstance(dim, int)])
        self.stand_ins = _located(module, [Obstacle(op, reason, axes) for op, reason in needing])
        self.readings += [
            Reading(kind, READINGS[kind], [(module, op) for op in ops], False)
            for kind, ops in written.readings.items()
            if ops
        ]
        if following := [f"arg{index}[{axis}]" for index, axis in self.followers if (index, axis) not in self._sizes]:
            count = f" and {len(following) - 1} more dims follow" if len(following) > 1 else " follows"
            self.readings.append(
                Reading("follows", f"{following[0]}{count}, since the graph ties them to one that changes", [])
            )
        return []

    def _batch(self, result: Result, decision: Decision) -> list[Obstacle]:
        sizes, size = decision.inquiry.batch, decision.inquiry.batch_size
        arguments, axes, own = result.function.body.arguments, frozenset(sizes), self.request.own
        inputs = {arguments[index]: axis for index, axis in sizes}
        self.followers |= {place: size for place, dim in sizes.items() if dim != size}
        for (index, axis), dim in sizes.items():
            if (dim != size and isinstance(dim, int)) or inputs[arguments[index]] != axis:
                reason = "the inputs whose batch changes must all have the same one"
                reason = reason if inputs[arguments[index]] == axis else "only one of its 1s can be a batch"
                return [Obstacle(own.function.body.arguments[index], reason, axes)]
        placed = {position: axis for position, axis in decision.inquiry.result_axes(decision.choices).items() if axis}
        patch = Patch(result.module)
        refusals = batch(result, inputs, size if isinstance(size, int) else symbol("the batch"), patch, placed)
        if not refusals:
            text = "each sample is run as the model ran its one"
            self.readings.insert(0, Reading("batch", text, [(own.module, own.function.body.ops[-1])], False))
            self.model = self.model.patched(patch, keep_places=True)
        return [Obstacle(op, reason, axes, module=result.module) for op, reason in refusals]


def _readings(module: Module, decision: Decision) -> list[Reading]:
    """One for each option that was taken. Only what the user chose, or could not foresee, is notable."""
    found: dict[tuple[str, str, bool], dict[Operation, None]] = {}
    asked = {each.question for each in decision.open}
    for question, site in decision.taken():
        option = site.options[decision.choices.get(question) or next(iter(site.options))]
        kind, text = option.reading or question.kind, option.text
        if question in decision.notable and question.kind and option.reading != "samples":
            how = "as chosen" if question in decision.inquiry.named else "since nothing else fits"
            text = f"{question.id} is '{shown_name(option.name, [option.name])}', {how}: {text}"
            kind = "interpolation" if kind == "upsampling" else kind
        if kind and text and question not in asked and (kind != "batch" or question in decision.notable):
            found.setdefault((kind, module.source.shown(text), question in decision.notable), {})[site.op] = None
    return [
        Reading(kind, text, [(module, op) for op in ops], is_notable) for (kind, text, is_notable), ops in found.items()
    ]


def _located(module: Module, obstacles: Iterable[Obstacle]) -> list[Pin]:
    merged: dict[tuple[object, str], Pin] = {}
    for site, reason, axes, _, own in sorted(obstacles, key=lambda each: (each.module or module).place(each.site)):
        name = shorten(site.form.written_name) if isinstance(site, Operation) else None
        known = merged.get((site, reason))
        places = tuple(sorted(axes.union(known.axes if known else ())))
        merged[site, reason] = Pin((own or module).locate(site), name, module.source.shown(reason), places)
    return list(merged.values())
