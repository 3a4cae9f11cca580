"""Random sources, each exported at two sizes. Resizing the first export gives what the second computes, or asks."""

import os
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from interpreter import Interpreter
from random_sources import Source, random_input

import tosashape
from support import bind

SEEDS = range(int(os.environ.get("TOSASHAPE_EXAMPLES", "0")) or 100)


class Pair:
    def __init__(self, seed):
        self.source = source = Source(seed)
        self.old, self.new = source.export(source.old), source.at_another_size()
        self.model = tosashape.parse(self.old.text)
        self.name = f"seed {seed}, at {self.new and self.new.shape}\n{self.old.text}"

    def solve(self, shape=None, **options):
        shapes = [shape] if shape else ()
        return tosashape.solve(self.model, shapes, resize=True, strict=self.source.is_coincidence, **options)

    def data(self, seed):
        inputs = random_input(self.new.shape, seed)
        return inputs, Interpreter(self.new.text).run(inputs)

    def is_source(self, solution, seed=0):
        inputs, expected = self.data(seed)
        found = Interpreter(solution.apply().text).run(inputs)
        return all(
            one.shape == other.shape and np.allclose(one, other, 0, 1e-4 * (1 + np.abs(other).max()))
            for one, other in zip(found, expected, strict=True)
        )

    def outcomes(self, shape, answers):
        """Of answering truly. Where the truth is a family of options, each of its variants has an outcome."""
        try:
            solution = self.solve(shape, choose=answers)
            if not (questions := solution.questions):
                yield self._judged(solution)
        except tosashape.ShapeConflict as conflict:
            if not (questions := conflict.questions):
                yield f"refused: {conflict.message}"
        for question in questions[:1]:
            truths = {self.old.truths_at(line).get(question.kind) for line in question.lines}
            if question.id in answers:
                names = [option.name for option in question.options]
                assert answers[question.id] not in names, f"{question.id} is asked again, {self.name}"
            elif question.kind == "table":
                yield "taken for a table"
                return
            elif question.kind == "padding" and self.source.is_coincidence:
                names = [option.name for option in question.options]  # of the model's pad and the window's together
            elif len(truths) > 1:
                yield "ops that are alike differ"
                return
            else:
                names = truths
            for name in names:
                yield from self.outcomes(shape, answers | {question.id: name})

    def _judged(self, solution):
        if bind(solution, [self.new.shape]) is None:
            return "another size"
        return "right" if self.is_source(solution) else "wrong"


def outcome_of(outcomes):
    """One of the variants of the true answers must be right, or else be refused."""
    found = set()
    for outcome in islice(outcomes, 200):
        if outcome == "right":
            return outcome
        found.add(outcome)
    return min(found, key=lambda each: (each == "wrong", each))


def static(pair):
    return outcome_of(pair.outcomes(pair.new.shape, {}))


def dynamic(pair):
    shape = [f"S{axis}" if axis in pair.new.spatial else n for axis, n in enumerate(pair.new.shape)]
    return outcome_of(pair.outcomes(tuple(shape), {}))


def checked(pair):
    """One input may hide a difference, as behind a global maximum, so it is judged on another too."""
    inputs, outputs = pair.data(1)
    try:
        solution = pair.solve(check={"in0": inputs} | {f"out{at}": each for at, each in enumerate(outputs)})
    except tosashape.ShapeConflict as conflict:
        return f"refused: {conflict.message}"
    if solution.questions:
        return "the data leaves a question"
    if not pair.is_source(solution, seed=1):
        return "wrong"
    return "right" if pair.is_source(solution) else "right on its data only"


@pytest.mark.parametrize(("outcome", "least_share"), [(static, 0.95), (checked, 0.95), (dynamic, 0.4)])
def test_a_resized_export_is_never_wrong_and_mostly_written(outcome, least_share):
    found = Counter()
    for pair in filter(lambda pair: pair.new, map(Pair, SEEDS)):
        found[last := outcome(pair)] += 1
        assert last != "wrong", pair.name
    assert found["right"] >= least_share * len(SEEDS), found
