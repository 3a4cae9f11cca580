"""What the user has said of the source model, and so which of a question's options are left."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from tosashape.ir.errors import UsageError, shorten
from tosashape.resizing.question import Odds, Question
from tosashape.resizing.questions import KINDS

Choose = Mapping[str, str] | str | Iterable[str]


def read_answers(choose: Choose) -> dict[str, str]:
    """By a question's id, or by a kind. The same from a mapping, and from words such as `slice.1=length`."""
    words = [choose] if isinstance(choose, str) else choose
    pairs = words.items() if isinstance(words, Mapping) else [word.partition("=")[::2] for word in words if word]
    found: dict[str, str] = {}
    for key, option in [(str(key).strip(), str(option).strip()) for key, option in pairs]:
        kind = key.partition(".")[0]
        if kind not in KINDS:
            example = f"as in --choose slice=length; the kinds are {', '.join(KINDS)}"
            raise UsageError(f"'{shorten(key)}' is no question: give an id or a kind, {example}")
        if option.partition(":")[0] not in KINDS[kind]:
            raise UsageError(f"the options of {kind} are {', '.join(KINDS[kind])}, not '{shorten(option)}'")
        if found.setdefault(key, option) != option:
            raise UsageError(f"{shorten(key)} has two answers: {shorten(found[key])} and {shorten(option)}")
    return found


class Answers(NamedTuple):
    given: Mapping[str, str]
    odds: Odds = Odds.USUAL  # of the least likely options that count unasked
    refuted: Mapping[str, Collection[str]] = {}  # by id, the options that data has ruled out
    are_measured: bool = False  # they come from data, and a note on that names them
    are_checked: bool = False  # data has ruled out what it could
    also_parted: frozenset[str] = frozenset()

    @property
    def parted(self) -> frozenset[str]:
        """The ids of the questions whose ops are answered one by one."""
        return self.also_parted.union([key.rpartition(".")[0] for key in self.given if key.count(".") == 2])

    def own(self, question: Question) -> str | None:
        """The answer for its id, or for the question that it is a part of."""
        whole = question.id.rpartition(".")[0] if question.id.count(".") == 2 else question.id
        return self.given.get(question.id) or self.given.get(whole)

    def applied(self, questions: Sequence[Question]) -> dict[Question, list[str]]:
        """The options that each answer names. One for a kind passes over a question where it is a coincidence."""
        found: dict[Question, list[str]] = {}
        for kind in {key.partition(".")[0] for key in self.given}:
            alike = [each for each in questions if each.kind == kind and not self.own(each)]
            named = {each: names for each in alike if kind in self.given and (names := _named(each, self.given[kind]))}
            if alike and not named and ":" in self.given.get(kind, ""):
                raise _no_option(alike[0], self.given[kind])
            likely = {each: names for each, names in named.items() if each.options[names[0]].odds != Odds.COINCIDENCE}
            found |= named if self.odds == Odds.COINCIDENCE or not likely else likely
        for question, answer in [(each, answer) for each in questions if (answer := self.own(each))]:
            if not (names := _named(question, answer)):
                raise _no_option(question, answer)
            found[question] = names
        return found

    def left(self, question: Question, named: Sequence[str] | None) -> list[str]:
        """If data has ruled out the likely ones, the next likeliest are left."""
        names = [
            name
            for name in (question.options if named is None else named)
            if name not in self.refuted.get(question.id, ())
        ]
        odds = max(self.odds, min([question.options[name].odds for name in names], default=Odds.USUAL))
        return [name for name in names if question.options[name].odds <= odds]

    def require_known(self, questions: Iterable[Question]) -> None:
        ids = {id for each in questions for id in (each.id, each.id.rpartition(".")[0])}
        if unknown := [key for key in self.given if "." in key and key not in ids]:
            raise UsageError(
                f"this model has no question '{shorten(unknown[0])}': leave it out to see those that it has"
            )


def shown_name(name: str, others: Collection[str]) -> str:
    """`length` serves for `length:start`, unless another variant is left."""
    family, _, variant = name.partition(":")
    is_alone = sum(each.partition(":")[0] == family for each in others) == 1
    return family if is_alone and variant.isalpha() and family != "file" else name


def _no_option(question: Question, answer: str) -> UsageError:
    options = ", ".join(list(question.options)[:12])
    return UsageError(f"{question.id} has no option '{shorten(answer)}' that fits the file; it has {options}")


def _named(question: Question, answer: str) -> list[str]:
    """`length` stands for `length:start` and `length:end`. The likeliest come first."""
    question.offer(answer, Odds.SPARE if answer not in question.options else None)
    names = [name for name in question.options if answer in (name, name.partition(":")[0])]
    return sorted(names, key=lambda name: question.options[name].odds)
