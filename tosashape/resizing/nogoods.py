"""Finds one option for each question, past the sets of options that are known not to go together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tosashape.resizing.question import Choices, Question

Nogood = frozenset[tuple[Question, frozenset[str]]]  # not all of these questions can take one of their options here


def first_choices(domains: Mapping[Question, Sequence[str]], nogoods: Iterable[Nogood]) -> Choices | None:
    """A dead end jumps back to the last question that has a part in it."""
    questions = list(domains)
    order = {question: position for position, question in enumerate(questions)}
    rests: dict[tuple[Question, str], list[Nogood]] = defaultdict(list)  # of the nogoods that end with an option
    choices: Choices = {}
    waiting, position = list(nogoods), 0
    while waiting or position < len(questions):
        if waiting:
            if not (nogood := waiting.pop()):
                return None
            last = max([question for question, _ in nogood], key=order.__getitem__)
            rest = frozenset([each for each in nogood if each[0] is not last])
            for name in frozenset.intersection(*[names for _, names in nogood - rest]):
                rests[last, name].append(rest)
            position = min(position, order[last])
            continue
        question, reasons = questions[position], list[Nogood]()
        for name in domains[question]:
            broken = (rest for rest in rests[question, name] if all(choices[each] in names for each, names in rest))
            if (reason := next(broken, None)) is None:
                choices[question], position = name, position + 1
                break
            reasons.append(reason)
        else:
            waiting.append(frozenset().union(*reasons))
    return choices
