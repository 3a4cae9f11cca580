"""The models that a request's questions leave, and the ways from one of them to the next."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from tosashape.resizing.inquiry import Inquiry
from tosashape.resizing.question import Meaning, Odds, Question
from tosashape.resizing.request import Request
from tosashape.resizing.sizing import Sizing


class Candidate(NamedTuple):
    sizing: Sizing | None  # None where only the batch changes
    choices: Mapping[Question, str]
    models: Mapping[Question, Hashable]  # what each question that matters comes to

    @property
    def model(self) -> Hashable:
        return frozenset(self.models.items())

    @property
    def answers(self) -> dict[str, str]:
        return {each.id: name for each, name in self.choices.items() if len(each.options) > 1}


class Candidates:
    """Every option counts here, however unlikely. Those that do not fit the graph or the results' shapes are out."""

    def __init__(self, request: Request, passes: int) -> None:
        """`passes` is how many sizings the search may try."""
        self.inquiry = Inquiry(request._replace(answers=request.answers._replace(odds=Odds.SPARE)))
        self._values = cache(self.inquiry.values)
        self._selection = None
        if self.inquiry.survey:  # `select` also settles where an answer for a whole kind applies, which takes long
            self._selection = self.inquiry.select()[0] if self.inquiry.named else self.inquiry.selection()
        if self._selection:
            self._selection.allow(passes)

    def likeliest(self) -> Candidate | None:
        if (selection := self._selection) is None:
            return self._candidate(None, {})
        usual = {each: _with_odds(each, names, Odds.USUAL) or names for each, names in selection.options.items()}
        sizing = selection.fit(usual) or selection.fit()
        return self._candidate(sizing, {}) if sizing else None

    def changed(self, candidate: Candidate, changes: Mapping[Question, str]) -> Candidate | None:
        """Its other answers stay, as far as they still fit."""
        sizing, selection = candidate.sizing, self._selection
        fixed = {each: [name] for each, name in changes.items() if selection and each in selection.options}
        if sizing and selection and fixed:
            likely = {  # to go through the unlikely ones too, for each that cannot fit, would use up the search
                each: [name for name in names if not each.options[name].odds or name == candidate.choices[each]]
                for each, names in selection.options.items()
            }
            if (sizing := selection.fit(likely | fixed, sizing.choices)) is None:
                return None
        return self._candidate(sizing, {**candidate.choices, **changes})

    def neighbours(self, candidate: Candidate) -> Iterator[tuple[Odds, Candidate]]:
        """The likely ones first. A source is often consistent, so an option is first tried at all of its kind."""
        values = self._values(candidate.sizing)
        names = {each: values[each].options if each in values else self.inquiry.left(each) for each in candidate.models}
        for odds in Odds:
            singles = [{each: name} for each in names for name in _with_odds(each, list(names[each]), odds)]
            by_kind: dict[tuple[str, str], dict[Question, str]] = {}
            for question, name in [pair for single in singles for pair in single.items()]:
                by_kind.setdefault((question.kind, name), {})[question] = name
            for changes in [*[each for each in by_kind.values() if len(each) > 1], *singles]:
                if other := self.changed(candidate, changes):
                    yield odds, other

    def _candidate(self, sizing: Sizing | None, wanted: Mapping[Question, str]) -> Candidate | None:
        choices, meanings = (dict(sizing.choices), sizing.meanings) if sizing else ({}, {})
        taken = {each: [meanings[site] for site in each.sites if site in meanings] for each in choices}
        for question, (sites, options, _) in self._values(sizing).items():
            if not options:
                return None
            name = choices[question] = wanted.get(question) or _likeliest(question, options)
            if name in options:
                taken[question] = options[name]
            elif sizing and None not in (found := [sizing.meaning_if_any(site, name) for site in sites]):
                taken[question] = list(filter(None, found))  # the same model as another option
            else:
                return None
        models: dict[Question, Hashable] = {
            key: tuple([each.model for each in own]) for key, own in taken.items() if own
        }
        return Candidate(sizing, choices, models)


def _with_odds(question: Question, names: Sequence[str], odds: Odds) -> list[str]:
    return [name for name in names if question.options[name].odds == odds]


def _likeliest(question: Question, options: Mapping[str, Sequence[Meaning]]) -> str:
    """Of those that can be written."""
    return min(options, key=lambda name: (any(each.obstacle for each in options[name]), question.options[name].odds))
