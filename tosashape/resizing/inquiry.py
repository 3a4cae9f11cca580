"""All the questions of one request, with the options that the user's answers leave."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from tosashape.ir.errors import UsageError
from tosashape.ir.symbolic.dims import Dim
from tosashape.readings import InputAxis
from tosashape.resizing.batching import batched_results
from tosashape.resizing.question import (
    OWN_TABLE,
    Choices,
    Meaning,
    Misfit,
    Question,
    Site,
    Sizes,
    distinct_values,
    questions_of,
)
from tosashape.resizing.questions import batches
from tosashape.resizing.request import Request, size_at

if TYPE_CHECKING:
    from tosashape.resizing.selection import Left, Selection
    from tosashape.resizing.sizing import Sizing, Target


class Values(NamedTuple):
    """Of a question that gives no size: the sites that change, and what they come to under each distinct option."""

    sites: list[Site]
    options: dict[str, list[Meaning]]
    misfit: str = ""  # why there is none


class Inquiry:
    def __init__(self, request: Request, frozen: Collection[InputAxis] = ()) -> None:
        """The dims in `frozen` keep their old sizes."""
        own, self.request = request.own, request
        sizes = {place: dim for place, dim in request.sizes.items() if place not in frozen}
        ones = {place: dim for place, dim in sizes.items() if size_at(own, place) == 1}
        self.doubtful = batches.doubtful_ones(own, ones)
        given = request.answers.given
        cells = frozenset(self.doubtful if given.get("batch.1", given.get("batch")) == batches.LENGTH else ())
        self.batch = {place: dim for place, dim in ones.items() if place not in cells}
        self.others = {place: dim for place, dim in sizes.items() if place not in self.batch}
        numbers = [dim for dim in self.batch.values() if isinstance(dim, int)]
        self.batch_size: Dim = numbers[0] if numbers else next(iter(self.batch.values()), 1)
        batched = (
            batched_results(own, [own.function.body.arguments[index] for index, _ in self.batch]) if self.batch else []
        )
        self._places = {position: batches.places_for_samples(own, position, self.batch) for position in batched}
        self._placing = {
            at: batches.result_site(own, at, axes, self.batch_size, request.results.get(at))
            for at, axes in self._places.items()
        }
        self.of_batch = questions_of(
            [*([batches.input_site(own, self.doubtful)] if self.doubtful else ()), *self._placing.values()]
        )
        self.of_inputs = self.of_batch[0] if self.doubtful else None  # whether there is a batch at all
        self.survey = request.surveyed(cells, request.answers.parted) if self.others else None
        questions = [*self.of_batch, *(self.survey.of_sizes + self.survey.of_values if self.survey else ())]
        if self.survey:
            request.answers.require_known(questions)
        self.named = request.answers.applied(questions)

    def left(self, question: Question) -> list[str]:
        return self.request.answers.left(question, self.named.get(question))

    def target(self, is_generic: bool = False) -> Target:
        """Symbols cannot tell what fits. Sizes that are far from the old ones, at the same remainders, stand in."""
        from tosashape.resizing.sizing import Target

        assert self.survey
        inputs, given = self.survey.reach.inputs, self.request.given
        sizes: dict[InputAxis, Dim] = {place: inputs[place].size for place in given if place in inputs} | self.others
        soft = [place for place, dim in sizes.items() if not isinstance(dim, int)]
        steps = {dim: step for step, dim in enumerate(dict.fromkeys(map(sizes.__getitem__, soft)), 1)}
        probes = {place: inputs[place].size + steps[sizes[place]] * self.survey.period for place in soft if is_generic}
        return Target(sizes | probes, soft, bool(probes))

    def select(self) -> tuple[Selection, Left | None]:
        """An answer for a whole kind passes over the questions where it does not fit, if it does at another."""
        selection = self.selection()
        if found := selection.left():
            return selection, found
        answered = [each for each in self.named if each in selection.options and not self.request.answers.own(each)]
        answered = [each for each in answered if each.kind != "padding"]  # which is a fact about the framework
        named, self.named = self.named, {each: names for each, names in self.named.items() if each not in answered}
        free = self.selection()
        fits = {
            each: free.fit({each: [name for name in named[each] if name in free.options[each]]}) for each in answered
        }
        kept = [each for each, sizing in fits.items() if sizing and any(site in sizing.meanings for site in each.sites)]
        if answered and {each.kind for each in kept} == {each.kind for each in answered}:
            self.named |= {each: named[each] for each in kept}
            return (selection := self.selection()), selection.left()
        self.named = named
        return selection, None

    def selection(self) -> Selection:
        from tosashape.resizing.selection import Selection

        assert self.survey
        options = {each: self.left(each) for each in self.survey.of_sizes}
        return Selection(self.survey, self.target(is_generic=True), options, self._accepts)

    def _accepts(self, position: int, dims: Sequence[Dim]) -> bool:
        wanted = self.request.results.get(position)
        shapes = [batches.with_samples(dims, axis, self.batch_size) for axis in self._places.get(position, ())]
        is_generic = any(not isinstance(dim, int) for dim in self.others.values())
        return wanted is None or is_generic or any(batches.fits(shape, wanted) for shape in shapes or [list(dims)])

    def values(self, sizing: Sizing | None) -> dict[Question, Values]:
        found = {each: self._values(each, each.sites, cast("Sizes", sizing)) for each in self.of_batch}
        for question in self.survey.of_values if self.survey and sizing else ():
            if sizing and (sites := [site for site in question.sites if any(map(sizing.moves, site.over))]):
                for name, odds in sites[0].names_at(sizing).items() if sites[0].names_at else ():
                    question.offer(name, odds)
                found[question] = self._values(question, sites, sizing)
        return found | self._passed_over(found, cast("Sizes", sizing))

    def _passed_over(self, found: dict[Question, Values], sizes: Sizes) -> dict[Question, Values]:
        """An answer for all tables passes over those that it does not fit, if it fits another."""
        answers, given = self.request.answers, self.request.answers.given
        answered = [each for each in found if each.kind == "table" and each in self.named and not answers.own(each)]
        fitting = [each.id for each in answered if found[each].options]
        if len(fitting) > 1 and given["table"].startswith(f"{OWN_TABLE}:"):
            raise UsageError(f"that file fits {' and '.join(fitting[:2])}, which differ: answer each by its id")
        passed = [each for each in answered if fitting and not found[each].options]
        self.named = {each: names for each, names in self.named.items() if each not in passed}
        return {each: self._values(each, found[each].sites, sizes) for each in passed}

    def _values(self, question: Question, sites: list[Site], sizes: Sizes) -> Values:
        try:
            return Values(sites, distinct_values(sites, self.left(question), sizes))
        except Misfit as misfit:
            if question.kind == "batch" and self.request.results and question not in self.named:
                self.named[question] = [name for name, option in question.options.items() if option.odds]
                return self._values(question, sites, sizes)  # the shape that is wanted shows a coincidence
            return Values(sites, {}, str(misfit))

    def result_axes(self, choices: Choices) -> dict[int, int]:
        """Where the samples lie, in each result that has them."""
        names = {site: choices.get(each) for each in self.of_batch for site in each.sites}
        return {
            at: int((names[site] or next(iter(site.options))).partition(":")[2]) for at, site in self._placing.items()
        }

    def results(self, sizing: Sizing | None, choices: Choices) -> list[Sequence[Dim] | None]:
        own, axes = self.request.own, self.result_axes(choices)
        shapes: list[Sequence[Dim] | None] = list(map(own.dims, own.function.results))
        if sizing and shapes:
            operands = sizing.survey.structure.operands[own.function.body.ops[-1]]
            shapes = [list(map(sizing.of, each)) if each else old for each, old in zip(operands, shapes)]
        return [
            dims if dims is None or at not in axes else batches.with_samples(dims, axes[at], self.batch_size)
            for at, dims in enumerate(shapes)
        ]
