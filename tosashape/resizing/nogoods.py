"""Finds one option for each question, past the sets of options that are known not to go together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tosashape.resizing.question import Choices, Question

Nogood = frozenset[tuple[Question, frozenset[str]]]  # not all of these questions can take one of their options here
_DEAD_ENDS = 500  # that one search may meet, beside ten for each question


class Spent(Exception):
    """The search has taken all its steps."""


class Search:
    """A dead end jumps back to the last question that has a part in it."""

    def __init__(self, domains: Mapping[Question, Sequence[str]]) -> None:
        self._domains, self._questions = domains, list(domains)
        self._order = {question: position for position, question in enumerate(domains)}
        self._rests: dict[tuple[Question, str], list[Nogood]] = defaultdict(list)  # by the option that ends a nogood
        self._choices: Choices = {}
        self._position = 0
        self._dead_ends = _DEAD_ENDS + 10 * len(domains)

    def past(self, nogoods: Iterable[Nogood]) -> Choices | None:
        """The first choices that hold none of these, nor of those that were given before."""
        if not all(map(self._learn, nogoods)):
            return None
        while self._position < len(self._questions):
            question, reasons = self._questions[self._position], list[Nogood]()
            for name in self._domains[question]:
                if (reason := next(filter(self._holds, self._rests[question, name]), None)) is None:
                    self._choices[question], self._position = name, self._position + 1
                    break
                reasons.append(reason)
            else:
                if not self._learn(frozenset().union(*reasons)):
                    return None
                self._dead_ends -= 1
                if not self._dead_ends:
                    raise Spent
        return dict(self._choices)

    def _holds(self, nogood: Nogood) -> bool:
        return all(self._choices[question] in names for question, names in nogood)

    def _learn(self, nogood: Nogood) -> bool:
        """False if it leaves no choices at all."""
        if not nogood:
            return False
        last = max([question for question, _ in nogood], key=self._order.__getitem__)
        rest = frozenset([each for each in nogood if each[0] is not last])
        for name in frozenset.intersection(*[names for _, names in nogood - rest]):
            self._rests[last, name].append(rest)
        self._position = min(self._position, self._order[last])
        return True
