"""`--check` for one case: a search for the answers that give the source's outputs."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from math import inf
from typing import NamedTuple

from tosashape.conflict import ShapeConflict
from tosashape.evaluation.data import Case
from tosashape.evaluation.elements import CannotCompute
from tosashape.ir.errors import Error, shorten
from tosashape.resizing.answers import shown_name
from tosashape.resizing.attempt import Attempt
from tosashape.resizing.candidates import Candidate, Candidates
from tosashape.resizing.decision import Decision
from tosashape.resizing.inquiry import Inquiry
from tosashape.resizing.nogoods import Spent
from tosashape.resizing.question import Odds
from tosashape.resizing.questions.paddings import EXPORTED
from tosashape.resizing.refusal import refusal
from tosashape.resizing.request import Request
from tosashape.resizing.trial import Errors, errors_of, written
from tosashape.solver.explanation.explain import Conflict, Step
from tosashape.solver.problem import format_shape

MOST_RUNS = 500  # for one case
_TRIES_A_RUN = 4  # candidates, since some cannot be written
_CLEAR = 0.05  # of the tolerance. A model that is this close needs no rival
_ROUNDING = 10  # how much farther off one of two right models may be
Progress = Callable[[str], None]


class Run(NamedTuple):
    candidate: Candidate
    errors: Errors | None  # None if it could not be written or run

    @property
    def matches(self) -> bool:
        return bool(self.errors and self.errors.worst.matches)

    @property
    def is_clear(self) -> bool:
        return bool(self.errors and self.matches and self.errors.worst.error <= _CLEAR * self.errors.worst.tolerance)

    @property
    def rank(self) -> tuple[bool, float]:
        return not self.matches, self.errors.distance if self.errors else inf


class Check:
    """From the best model so far, it changes one answer at a time, the likely ones first."""

    def __init__(self, request: Request, case: Case, tolerance: float | None, progress: Progress) -> None:
        self._request, self._case, self._tolerance, self._progress = request, case, tolerance, progress
        self._candidates = Candidates(request, _TRIES_A_RUN * MOST_RUNS)
        self._runs: dict[Hashable, Run] = {}
        self._failure: Attempt | CannotCompute | None = None  # of the first candidate that could not be run
        self._count = 0  # of runs

    def best(self) -> Run:
        """Raises `ShapeConflict` unless it matches."""
        if (first := self._candidates.likeliest()) is None:
            raise self._without_candidates()
        best, unfinished = self._run(first), {first.model: self._candidates.neighbours(first)}
        with suppress(Spent):
            while unfinished and not best.is_clear and not self._is_spent():
                origin = min(unfinished, key=lambda model: self._runs[model].rank)
                odds, candidate = next(unfinished[origin], (Odds.SPARE, None))
                if best.matches and (odds > Odds.USUAL or origin != best.candidate.model):
                    break
                if candidate is None:
                    del unfinished[origin]
                elif candidate.model not in self._runs:
                    best = min(best, self._run(candidate), key=lambda run: run.rank)
                    unfinished[candidate.model] = self._candidates.neighbours(candidate)
        if not best.matches:
            raise self._mismatch(best, was_cut_short=bool(unfinished))
        return best

    def refuted(self, best: Run) -> dict[str, set[str]]:
        """By id, the options that this case rules out. One of a long series is not run: it fails if it differs."""
        found: dict[str, set[str]] = {}
        for question in best.candidate.models:
            for name in self._candidates.inquiry.left(question):
                with suppress(Spent):
                    other = self._candidates.changed(best.candidate, {question: name})
                    if other is None or not self._is_as_good(other, best, question.options[name].odds):
                        found.setdefault(question.id, set()).add(name)
        return found

    def flags(self, run: Run) -> list[str]:
        """The answers that `--resize` would need to give this model."""
        request = self._request._replace(results={}, answers=self._request.answers._replace(refuted={}))
        asked = {each.question.id: each.options for each in Decision(Inquiry(request)).open}
        return [
            f"--choose {question.id}={shown_name(name, {name, *asked.get(question.id, question.options)})}"
            for question, name in run.candidate.choices.items()
            if question in run.candidate.models
            and name != EXPORTED  # the other answers leave its remainder as it was
            and (question.id in asked or question.options[name].odds or question in self._candidates.inquiry.named)
        ]

    def _is_spent(self) -> bool:
        return self._count >= MOST_RUNS or len(self._runs) >= _TRIES_A_RUN * MOST_RUNS

    def _is_as_good(self, other: Candidate, best: Run, odds: Odds) -> bool:
        if other.model == best.candidate.model or odds == Odds.SPARE or self._is_spent():
            return other.model == best.candidate.model or odds != Odds.SPARE
        run = self._run(other)
        return run.matches and run.rank[1] <= _ROUNDING * best.rank[1] + 1e-7

    def _run(self, candidate: Candidate) -> Run:
        if candidate.model not in self._runs:
            self._runs[candidate.model] = Run(candidate, self._errors(candidate))
        return self._runs[candidate.model]

    def _errors(self, candidate: Candidate) -> Errors | None:
        answers = self._request.answers._replace(given=candidate.answers, refuted={})
        if (solution := written(attempt := Attempt(self._request._replace(answers=answers)))) is None:
            self._failure = self._failure or attempt
            return None
        self._count += 1
        name = f"the case {shorten(self._case.name)}, " if self._case.name else ""
        self._progress(f"checking {name}run {self._count} of at most {MOST_RUNS}")
        try:
            return errors_of(solution, self._case, self._tolerance)
        except CannotCompute as error:
            self._failure = self._failure or error
            return None

    def _why_not(self) -> Error:
        failure = self._failure or Attempt(self._request)
        return refusal(failure) if isinstance(failure, Attempt) else failure

    def _without_candidates(self) -> Error:
        """What keeps the model from that size says more than that its results have other shapes."""
        unguided = Attempt(self._request._replace(results={}))
        if unguided.refusals:
            error = refusal(unguided)
            error.conflicts[0].advice[:0] = self._layout_advice()
            return error
        shapes = shorten(", ".join(format_shape(each.shape) for each in self._case.outputs or ()), 200)
        advice = [pin.message for pin in Attempt(self._request).refusals[:1]]
        advice.append("check the layout of the outputs, and that any --choose and other case is of the same model")
        return self._conflict(
            f"no model at that size gives outputs shaped {shapes}, as those{self._name or ' of the data'} are", advice
        )

    def _layout_advice(self) -> list[str]:
        own = self._request.own
        for position, (value, array) in enumerate(zip(own.function.body.arguments, self._case.inputs)):
            old, new = own.sizes(value) or (), array.shape
            if len(old) == len(new) > 2 and (new[1] == old[-1] != new[-1] or new[-1] == old[1] != new[1]):
                shapes = f"in{position} is {format_shape(new)}, and the model was made for {format_shape(old)}"
                return [f"the data's {shapes}: if its channels lie on another axis, transpose it"]
        return []

    @property
    def _name(self) -> str:
        return f" of the case '{shorten(self._case.name)}'" if self._case.name else ""

    def _mismatch(self, closest: Run, was_cut_short: bool) -> Error:
        if closest.errors is None:
            return self._why_not()
        runs = f"{self._count} {'was' if self._count == 1 else 'were'} run"
        advice = [f"the closest{''.join(f' {flag}' for flag in self.flags(closest))}: {closest.errors.worst}"]
        if was_cut_short:
            advice.append(f"the search stops at {MOST_RUNS} runs: narrow it with --choose")
        if self._failure:
            advice.append(f"another could not be run: {self._why_not().message}")
        advice.append(
            "the exporter may have left out an op that did nothing at the old size; then export at the new one"
        )
        advice.append("tosashape run, on data at the model's own size, shows what --tolerance a right model needs")
        return self._conflict(f"no model at that size gives the outputs{self._name}: {runs}", advice)

    def _conflict(self, message: str, advice: list[str]) -> ShapeConflict:
        own = self._request.own
        location = own.module.locate(own.function)
        step = Step(location, None, None, "resize.check", message)
        conflict = Conflict(message, "override", location, own.function.name, [step], [], None, [], advice)
        return ShapeConflict([conflict], [own.problem])
