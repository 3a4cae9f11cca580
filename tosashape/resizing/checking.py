"""`--check`: runs the models that the open questions leave, and keeps the answers that give the source's outputs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from math import inf
from typing import NamedTuple

import numpy as np

from tosashape.conflict import ShapeConflict
from tosashape.evaluation.comparison import Comparison, compare
from tosashape.evaluation.data import Case
from tosashape.evaluation.elements import Array
from tosashape.evaluation.outputs import outputs_of
from tosashape.evaluation.ports import result_types
from tosashape.ir.errors import Error, shorten
from tosashape.model import Model
from tosashape.resizing.answers import shown_name
from tosashape.resizing.attempt import Attempt
from tosashape.resizing.decision import Decision
from tosashape.resizing.inquiry import Inquiry, Values
from tosashape.resizing.question import Meaning, Odds, Question
from tosashape.resizing.refusal import refusal
from tosashape.resizing.request import Request
from tosashape.resizing.selection import Spent
from tosashape.resizing.sizing import Sizing
from tosashape.solution import Solution
from tosashape.solver.explanation.explain import Conflict, Step
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result

MOST_RUNS = 500  # for one case
_CLEAR = 0.05  # of the tolerance. A model that is this close needs no rival
Progress = Callable[[str], None]


class Candidate(NamedTuple):
    sizing: Sizing | None
    choices: Mapping[Question, str]
    models: Mapping[Question, Hashable]  # what each question that matters comes to

    @property
    def model(self) -> Hashable:
        return frozenset(self.models.items())

    @property
    def answers(self) -> dict[str, str]:
        return {each.id: name for each, name in self.choices.items() if len(each.options) > 1}


class Run(NamedTuple):
    candidate: Candidate
    worst: Comparison | None  # None if it could not be written or run
    distance: float = inf  # by all the elements, which shows better than the largest error whether an option helped

    @property
    def matches(self) -> bool:
        return bool(self.worst and self.worst.matches)

    @property
    def rank(self) -> tuple[bool, float]:
        return not self.matches, self.distance


class Check:
    """A search for one case. From the best model so far, it changes one answer at a time, the likely ones first."""

    def __init__(self, request: Request, case: Case, tolerance: float | None, progress: Progress) -> None:
        self._request, self._case, self._tolerance, self._progress = request, case, tolerance, progress
        self._inquiry = Inquiry(request._replace(answers=request.answers._replace(odds=Odds.SPARE)))
        self._selection = self._inquiry.select()[0] if self._inquiry.survey else None
        self._values: dict[Sizing | None, dict[Question, Values]] = {}
        self._runs: dict[Hashable, Run] = {}
        self._failure: Error | None = None  # of the first candidate that could not be run
        self.count = 0  # of runs

    def best(self) -> Run:
        """Raises `ShapeConflict` unless it matches."""
        first = self._first()
        unfinished = {first.model: self._neighbours(first)} if first else {}
        best = self._run(first) if first else None
        with suppress(Spent):
            while (
                best
                and unfinished
                and self.count < MOST_RUNS
                and len(self._runs) < 4 * MOST_RUNS
                and not _is_clear(best)
            ):
                origin = min(unfinished, key=lambda model: self._runs[model].rank)
                odds, candidate = next(unfinished[origin], (Odds.SPARE, None))
                if best.matches and (odds > Odds.USUAL or origin != best.candidate.model):
                    break
                if candidate is None:
                    del unfinished[origin]
                elif candidate.model not in self._runs:
                    best = min(best, self._run(candidate), key=lambda run: run.rank)
                    unfinished[candidate.model] = self._neighbours(candidate)
        if best and best.matches:
            return best
        raise self._refusal(best, is_spent=bool(unfinished))

    def refuted(self, best: Run, rivals: Callable[[Question], Sequence[str]]) -> dict[str, set[str]]:
        """The options that this case rules out. Only the `rivals` are run; any other that differs is taken to fail."""
        found: dict[str, set[str]] = {}
        for question, model in best.candidate.models.items():
            for name in [name for name in self._inquiry.left(question) if name != best.candidate.choices[question]]:
                other = self._changed(best.candidate, {question: name})
                if other and other.models.get(question, model) == model and other.model == best.candidate.model:
                    continue
                if other is None or name not in rivals(question) or not _is_as_good(self._run(other), best):
                    found.setdefault(question.id, set()).add(name)
        return found

    def flags(self, run: Run) -> list[str]:
        """The answers that `--resize` would need to give this model."""
        inquiry, found = (
            Inquiry(self._request._replace(results={}, answers=self._request.answers._replace(refuted={}))),
            [],
        )
        asked = {each.question.id: list(each.options) for each in Decision(inquiry).open}
        for question, name in run.candidate.choices.items():
            is_needed = (
                question.id in asked or question.options[name].odds > Odds.USUAL or question in self._inquiry.named
            )
            name = shown_name(name, {name, *asked.get(question.id, question.options)})
            found += [f"--choose {question.id}={name}"] * (is_needed and question in run.candidate.models)
        return found

    def _first(self) -> Candidate | None:
        if self._selection is None:
            return self._candidate(None, {})
        self._selection.allow(4 * MOST_RUNS)
        likely = {
            each: [name for name in names if each.options[name].odds == Odds.USUAL] or names
            for each, names in self._selection.options.items()
        }
        sizing = self._selection.fit(likely) or self._selection.fit()
        return self._candidate(sizing, {}) if sizing else None

    def _values_at(self, sizing: Sizing | None) -> dict[Question, Values]:
        if sizing not in self._values:
            self._values[sizing] = self._inquiry.values(sizing)
        return self._values[sizing]

    def _candidate(self, sizing: Sizing | None, wanted: Mapping[Question, str]) -> Candidate | None:
        choices, models = dict(sizing.choices if sizing else {}), dict[Question, Hashable]()
        for question in choices if sizing else ():
            if taken := [sizing.meanings[site].model for site in question.sites if sizing and site in sizing.meanings]:
                models[question] = tuple(taken)
        for question, (sites, options, _) in self._values_at(sizing).items():
            if not options:
                return None
            ranked = sorted(
                options, key=lambda name: (any(each.obstacle for each in options[name]), question.options[name].odds)
            )
            name = choices[question] = wanted.get(question, ranked[0])
            meanings: Sequence[Meaning | None] = options.get(name) or [
                sizing.meaning_if_any(site, name) if sizing else None for site in sites
            ]
            if None in meanings:
                return None
            models[question] = tuple([each.model for each in meanings if each])
        return Candidate(sizing, choices, models)

    def _changed(self, candidate: Candidate, changes: Mapping[Question, str]) -> Candidate | None:
        sizing, selection = candidate.sizing, self._selection
        if (
            sizing
            and selection
            and (fixed := {each: [name] for each, name in changes.items() if each in selection.options})
        ):
            sizing = selection.fit(fixed, sizing.choices)
            if sizing is None:
                return None
        return self._candidate(sizing, {**candidate.choices, **changes})

    def _neighbours(self, candidate: Candidate) -> Iterator[tuple[Odds, Candidate | None]]:
        """A source is often consistent, so an option is first tried at every question of its kind."""
        values = self._values_at(candidate.sizing)
        names = {
            each: list(values[each].options) if each in values else self._inquiry.left(each)
            for each in candidate.models
        }
        for odds in Odds:
            singles = [(each, name) for each in names for name in names[each] if each.options[name].odds == odds]
            kinds: dict[tuple[str, str], dict[Question, str]] = {}
            for question, name in singles:
                kinds.setdefault((question.kind, name), {})[question] = name
            for changes in chain(
                filter(lambda each: len(each) > 1, kinds.values()), ({each: name} for each, name in singles)
            ):
                if other := self._changed(candidate, changes):
                    yield odds, other

    def _run(self, candidate: Candidate) -> Run:
        if candidate.model not in self._runs:
            self._runs[candidate.model] = self._judged(candidate)
        return self._runs[candidate.model]

    def _judged(self, candidate: Candidate) -> Run:
        request, case = self._request, self._case
        attempt = Attempt(request._replace(answers=request.answers._replace(given=candidate.answers, refuted={})))
        try:
            if not attempt.is_whole or attempt.unsettled:
                raise refusal(attempt) if self._failure is None else Error("")
            written = Solution(attempt.model, [Result.of(attempt.problem())]).apply()
        except Contradiction:
            self._failure = self._failure or refusal(attempt)
            return Run(candidate, None)
        except Error as error:
            self._failure = self._failure or error
            return Run(candidate, None)
        self.count += 1
        self._progress(
            f"checking {f'the case {shorten(case.name)}, ' * bool(case.name)}run {self.count} of at most {MOST_RUNS}"
        )
        model, own = Model(written.placed), request.own
        function = model.module.functions[own.module.functions.index(own.function)]
        answer = Result.of(Problem(model.module, function, request.facts(model.module, function), own.options))
        outputs = outputs_of(Solution(model, [answer]), case.inputs)
        triples = zip(outputs, case.outputs or (), result_types(function))
        found = [
            (compare(got, wanted, type, self._tolerance, f"out{at}"), got, wanted)
            for at, (got, wanted, type) in enumerate(triples)
        ]
        worst = max([each[0] for each in found], key=lambda each: (not each.matches, each.relative_error))
        return Run(candidate, worst, sum(_distance(*each) for each in found))

    def _refusal(self, closest: Run | None, is_spent: bool) -> Error:
        if closest is None or closest.worst is None:
            return self._failure or refusal(Attempt(self._request))
        own, name = self._request.own, f" of the case '{shorten(self._case.name)}'" * bool(self._case.name)
        message = (
            f"no model at that size gives the outputs{name}: {self.count} {'was' if self.count == 1 else 'were'} run"
        )
        advice = [f"the closest{''.join(f' {flag}' for flag in self.flags(closest))}: {closest.worst}"]
        advice += [f"the search stops at {MOST_RUNS} runs: narrow it with --choose"] * is_spent
        advice += [f"another could not be written: {self._failure.message}"] if self._failure else []
        advice += ["the exporter may have left out an op that did nothing at the old size; then export at the new one"]
        advice += ["tosashape run, on data at the model's own size, shows what --tolerance a right model needs"]
        location = own.module.locate(own.function)
        step = Step(location, None, None, "resize.check", message)
        return ShapeConflict(
            [Conflict(message, "override", location, own.function.name, [step], [], None, [], advice)], [own.problem]
        )


def _distance(comparison: Comparison, got: Array, wanted: Array) -> float:
    if comparison.fault or (got.dtype.kind == "f") != (wanted.dtype.kind == "f"):
        return min(comparison.relative_error, np.finfo("f4").max.item())
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.abs(got.astype("f8") - wanted), posinf=0).mean() / (comparison.scale or 1))


def _is_clear(run: Run) -> bool:
    return bool(run.worst and run.matches and run.worst.error <= _CLEAR * run.worst.tolerance)


def _is_as_good(run: Run, best: Run) -> bool:
    """Rounding cannot make one of two right models ten times as far off as the other."""
    return run.matches and run.distance <= 10 * best.distance + 1e-7
