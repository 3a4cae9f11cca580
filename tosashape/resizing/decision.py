"""One option for each question of a request; or else the questions that are still open, and the ops that pin a dim."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tosashape.ir.symbolic.dims import Dim
from tosashape.readings import InputAxis
from tosashape.resizing.inquiry import Inquiry, Values
from tosashape.resizing.question import NEEDS_NUMBER, OWN_TABLE, Choices, Meaning, Obstacle, Question, Site

if TYPE_CHECKING:
    from tosashape.resizing.selection import Left
    from tosashape.resizing.sizing import Sizing

_MOST_OTHERS = 8  # sizings by other options, whose questions about values are asked in the same run


class Open(NamedTuple):
    question: Question
    sites: Sequence[Site]  # where its options differ
    options: Mapping[str, list[Sequence[Dim] | None] | None]  # each with the results that it gives, if they are known
    obstacles: Mapping[str, str]  # of the options that cannot be written
    axes: frozenset[InputAxis]
    new: Sequence[Dim]  # the sizes that it is about
    holds_shapes: bool  # else all its options give the same ones
    hidden: Collection[str] = ()  # variants that come to the same as an option of another family


class Decision:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        self.choices: Choices = {}
        self.meanings: dict[Site, Meaning] = {}
        self.open: list[Open] = []
        self.misfits: list[Obstacle] = []
        self.stand_ins: list[Site] = []  # what they write has the right shape, and no more
        self.notable: set[Question] = set()  # where the answer or the fit made a difference
        self.sizing: Sizing | None = None
        self._others: list[Sizing] = []  # by the other options of open questions
        if inquiry.survey:
            selection, left = inquiry.select()
            if left is None:
                closest = selection.closest
                self.misfits = list(map(_without_numbers, closest.misfits)) if closest.is_generic else closest.misfits
                return
            self._settle_sizes(left)
        found = inquiry.values(self.sizing)
        self.choices |= {each: _first_writable(values.options) for each, values in found.items() if values.options}
        for question, values in found.items():
            self._settle_values(question, values, self.sizing)
            if question is inquiry.of_inputs and _is_open(values):
                return  # until it is known whether there is a batch, nothing else is
        if inquiry.request.answers.are_measured:
            self.notable.clear()
        for sizing in self._others:  # so that all open questions come in one run
            asked = {each.question for each in self.open}
            for question, values in inquiry.values(sizing).items():
                self._ask_values(question, values, sizing) if question not in asked and _is_open(values) else None

    def _settle_sizes(self, left: Left) -> None:
        inquiry, first = self.inquiry, left.sizing
        self.sizing = self._real(first)
        self.choices |= first.choices
        self.meanings |= self.sizing.meanings
        self.misfits += self.sizing.misfits
        for question, options in left.options.items():
            if len(options) > 1:
                self._ask_sizes(question, options, first)
            elif any(_was_ruled_out(first, site) for site in question.sites) and question.kind != "padding":
                self.notable.add(question)
        for question in inquiry.named:
            taken = [self.meanings[site] for site in question.sites if site in self.meanings]
            if any(each.write or question.kind != "padding" for each in taken):
                self.notable.add(question)

    def _real(self, sizing: Sizing) -> Sizing:
        """With the symbols in place of the numbers that stood in for them."""
        return type(sizing)(sizing.survey, self.inquiry.target(), sizing.choices, {}) if sizing.is_generic else sizing

    def _ask_sizes(self, question: Question, options: Mapping[str, Sizing | None], first: Sizing) -> None:
        found = {name: sizing for name, sizing in options.items() if sizing}
        seen = next((each for each in [first, *found.values()] if _differing(each, question, options)), first)
        sites = _differing(seen, question, options) or question.sites
        real = {name: self._real(sizing) for name, sizing in found.items()}
        results = {name: self.inquiry.results(real[name], {}) if name in real else None for name in options}
        reasons = {
            name: _obstacle([sizing.meanings[site] for site in sites if site in sizing.meanings])
            for name, sizing in real.items()
        }
        holds_shapes = len(found) < len(options) or len({sizing.shapes for sizing in found.values()}) > 1
        axes = seen.origins(factor for site in sites for factor in site.over) or seen.changed
        hidden = _hidden(
            {name: [seen.models(site).get(name) for site in sites] for name in seen.models(sites[0])}, options
        )
        self.open.append(
            Open(question, sites, results, reasons, axes, _new(self._real(seen), sites), holds_shapes, hidden)
        )
        self._others += [sizing for sizing in real.values() if not sizing.is_generic][
            : _MOST_OTHERS - len(self._others)
        ]

    def _settle_values(self, question: Question, values: Values, sizing: Sizing | None) -> None:
        sites, options, misfit = values
        if not options:
            self.misfits += [Obstacle(site.op, misfit, self._axes([site], sizing)) for site in sites]
            return
        if _is_open(values):
            self._ask_values(question, values, sizing)
        elif question in self.inquiry.named or question.options[self.choices[question]].reading == "samples":
            self.notable.add(question)
        for site, meaning in zip(sites, options[self.choices[question]]) if question.kind != "batch" else ():
            is_unsettled = _is_open(values) and (question.kind == "table" or meaning.obstacle)
            if is_unsettled or meaning.obstacle == NEEDS_NUMBER:
                self.stand_ins.append(site)
            else:
                self.meanings[site] = meaning

    def _ask_values(self, question: Question, values: Values, sizing: Sizing | None) -> None:
        sites, options, _ = values
        is_known = question is not self.inquiry.of_inputs
        results = {
            name: self.inquiry.results(sizing, self.choices | {question: name}) if is_known else None
            for name in options
        }
        reasons = {name: _obstacle(meanings) * (name != OWN_TABLE) for name, meanings in options.items()}
        new = _new(sizing, sites) if sizing and sites[0].over else []
        names = self.inquiry.left(question) if sizing and question.kind != "table" else []
        found = {name: [sizing.meaning_if_any(site, name) for site in sites if sizing] for name in names}
        hidden = _hidden({name: [each and each.model for each in found[name]] for name in found}, options)
        axes = self._axes(sites, sizing)
        self.open.append(Open(question, sites, results, reasons, axes, new, question.kind == "batch", hidden))

    def _axes(self, sites: Sequence[Site], sizing: Sizing | None) -> frozenset[InputAxis]:
        if sizing is None or sites[0].kind == "batch":
            return frozenset([*self.inquiry.batch, *self.inquiry.doubtful])
        return sizing.origins(factor for site in sites for factor in site.over) or sizing.changed

    def taken(self) -> Iterator[tuple[Question, Site]]:
        """The sites that changed, each with its question."""
        survey = self.inquiry.survey
        yield from ((survey.question_of[site], site) for site in (self.meanings if survey else ()) if survey)
        yield from (
            (question, site)
            for question in self.inquiry.of_batch
            for site in question.sites
            if question in self.choices
        )


def _without_numbers(misfit: Obstacle) -> Obstacle:
    """Those that stood in for symbols would mean nothing to the user."""
    has_numbers = any(map(str.isdigit, misfit.reason))
    return misfit._replace(reason="at another size it does not fit the rest of the model") if has_numbers else misfit


def _is_open(values: Values) -> bool:
    return len(values.options) > 1 or OWN_TABLE in values.options


def _hidden(models: Mapping[str, object], listed: Collection[str]) -> list[str]:
    shown = [(name.partition(":")[0], models[name]) for name in listed if name in models]
    others = {name: model for name, model in models.items() if (name.partition(":")[0], model) not in shown}
    return [name for name, model in others.items() if any(model == each for _, each in shown)]


def _obstacle(meanings: Sequence[Meaning]) -> str:
    return next((each.obstacle for each in meanings if each.obstacle), "")


def _first_writable(options: Mapping[str, Sequence[Meaning]]) -> str:
    return min(options, key=lambda name: bool(_obstacle(options[name])))


def _was_ruled_out(sizing: Sizing, site: Site) -> bool:
    """Whether the likeliest option would have given another model."""
    models = sizing.models(site)
    return bool(models) and next(iter(models.values())) != sizing.meanings[site].model


def _differing(sizing: Sizing, question: Question, names: Collection[str]) -> list[Site]:
    return [
        site
        for site in question.sites
        if len({model for name, model in sizing.models(site).items() if name in names}) > 1
    ]


def _new(sizing: Sizing, sites: Sequence[Site]) -> list[Dim]:
    """Along each axis of the first op that changes."""
    own = [site for site in sites if site.op is sites[0].op]
    return [sizing.of(next(filter(sizing.moves, site.over), site.over[0])) for site in own]
