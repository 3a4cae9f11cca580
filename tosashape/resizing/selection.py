"""The one place that decides: which options are left, given what fits the graph and what the user has said."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing.nogoods import Nogood, Search, Spent
from tosashape.resizing.question import Choices, Obstacle, Question
from tosashape.resizing.questions.paddings import EXPORTED
from tosashape.resizing.sizing import Sizing, Target
from tosashape.resizing.survey import Survey
from tosashape.solver.problem import format_shape

Options = Mapping[Question, Sequence[str]]
Accepts = Callable[[int, Sequence[Dim]], bool]  # whether the result at this position may have these dims for one sample
_NONE: Mapping[Question, Any] = MappingProxyType({})
_STEPS = 100_000  # that a search may take; beyond it, what is not ruled out yet is asked about
_FEWEST_PASSES, _MOST_PASSES = 40, 1000


class Left(NamedTuple):
    sizing: Sizing  # by choices that fit
    options: dict[Question, dict[str, Sizing | None]]  # of each question where they differed, each with such choices


class Selection:
    """A search among the options that give sizes. Each misfit tells which of them do not go together."""

    def __init__(self, survey: Survey, target: Target, options: Options, accepts: Accepts) -> None:
        self.survey, self.options = survey, {each: names for each, names in options.items() if len(each.options) > 1}
        self._target, self._accepts = target, accepts
        self._nogoods: dict[Nogood, None] = {}
        self._tried: dict[tuple[str, ...], Sizing] = {}
        self._live: dict[Question, None] = {}  # whose options were seen to differ
        self._passes = min(max(_STEPS // (len(survey.steps) + 1), _FEWEST_PASSES), _MOST_PASSES)

    @property
    def closest(self) -> Sizing:
        """Where nothing fits: the likeliest choices, with those that give no size at all left aside."""
        tried = list(self._tried.values()) or [self._sizing({})]
        return min(tried, key=lambda each: any(site not in each.meanings for site in each.weighed))

    def fit(
        self, fixed: Options = _NONE, near: Mapping[Question, str] = _NONE, apart: tuple[Question, str] | None = None
    ) -> Sizing | None:
        """Choices that fit. With `apart`, they must give another model than that option would in their place."""
        domains = {
            each: sorted(fixed.get(each, names), key=lambda name: name != near.get(each))
            for each, names in self.options.items()
        }
        search, nogoods = Search(domains), self._nogoods
        while (choices := search.past(nogoods)) is not None:
            sizing = self._sizing(choices)
            if sizing.misfits:
                nogoods = {self._nogood(sizing, misfit.because): None for misfit in sizing.misfits}
                self._nogoods |= nogoods
            elif apart is None or _differs(sizing, *apart):
                return sizing
            else:
                nogoods = {self._nogood(sizing, self._leading_to(sizing, apart[0])): None}
        return None

    def left(self) -> Left | None:
        found: dict[Question, dict[str, Sizing | None]] = {}
        try:
            while first := self.fit({each: list(options) for each, options in found.items()}):
                if not (waiting := [each for each in self._live if each not in found]):
                    return Left(first, found)
                found |= {each: self._distinct(each, first.choices) for each in waiting}
        except Spent:
            if fitting := [each for each in self._tried.values() if not each.misfits]:
                unsettled = {each: [name for name in self.options[each] if name != EXPORTED] for each in self._live}
                return Left(fitting[0], {each: dict.fromkeys(names) for each, names in unsettled.items()} | found)
        return None

    def allow(self, passes: int) -> None:
        self._passes += passes

    def _distinct(self, question: Question, near: Choices) -> dict[str, Sizing | None]:
        """Of two options that give the same model wherever one of them fits, that one goes."""
        fitting = {name: found for name in self.options[question] if (found := self.fit({question: [name]}, near))}
        for name in reversed(list(fitting)):
            alike = [other for other in fitting if other != name and not _differs(fitting[name], question, other)]
            if any(self.fit({question: [name]}, near, (question, other)) is None for other in alike):
                del fitting[name]
        return dict(fitting)

    def _sizing(self, choices: Choices) -> Sizing:
        key = tuple(choices.values())
        if key not in self._tried:
            if len(self._tried) >= self._passes:
                raise Spent
            self._tried[key] = sizing = Sizing(self.survey, self._target, choices, self.options)
            sizing.misfits += [] if sizing.misfits else self._unwanted(sizing)
            live = [site for site in sizing.weighed if len(set(sizing.models(site).values())) > 1]
            self._live.update((self.survey.question_of[site], None) for site in live)
        return self._tried[key]

    def _unwanted(self, sizing: Sizing) -> list[Obstacle]:
        structure, found = self.survey.structure, []
        returned = structure.result.function.body.ops[-1]
        for position, axes in enumerate(structure.operands.get(returned, ())):
            dims = list(map(sizing.of, axes))
            if all(map(sizing.is_sized, axes)) and not self._accepts(position, dims):
                reason = (
                    f"result {position} would be {format_shape(dims)} for one sample, where another shape is wanted"
                )
                found.append(Obstacle(returned, reason, sizing.origins(axes) or sizing.changed, sizing.because(axes)))
        return found

    def _nogood(self, sizing: Sizing, questions: Iterable[Question]) -> Nogood:
        """What these questions chose, and with it each option that would have come to the same."""
        return frozenset([(each, frozenset(self._alike(sizing, each))) for each in questions])

    def _alike(self, sizing: Sizing, question: Question) -> list[str]:
        if not any(site in sizing.weighed for site in question.sites):
            return [sizing.choices[question]]
        return [name for name in self.options[question] if not _differs(sizing, question, name)]

    def _leading_to(self, sizing: Sizing, question: Question) -> frozenset[Question]:
        """The questions that have a say in what this one's options come to."""
        survey, sites = self.survey, question.sites
        near = [each for site in sites for each in (*survey.outer.get(site, ()), *site.inner)]
        because = sizing.because(factor for site in sites for factor in site.over)
        return because.union([question], map(survey.question_of.__getitem__, near)).intersection(sizing.choices)


def _differs(sizing: Sizing, question: Question, other: str) -> bool:
    chosen = sizing.choices[question]
    return any(models[chosen] != models[other] for site in question.sites if (models := sizing.models(site)))
