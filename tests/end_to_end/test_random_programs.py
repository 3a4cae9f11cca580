"""The three promises on random programs, judged by concrete evaluation and by a separate use of Z3."""

import re
from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from judges import examples, find, names_in
from random_programs import programs

import tosashape
from support import solve, texts
from tosashape.solver.problem import Stage
from tosashape.solver.result import Result

# The sizes that each variable takes, by the number of variables.
SIDES = [0, 40, 16, 8, 5, 3]


class Answer:
    """What a solution prints, and nothing else of it."""

    def __init__(self, program, solution):
        self.program, self.solution = program, solution
        self.exact, self.conditions = solution.exact, texts(solution.conditions)
        shapes = {name: solution[f"%{name}"].dims for name in program.tensors}
        self.dims = {(name, axis): str(dim) for name, dims in shapes.items() for axis, dim in enumerate(dims or ())}
        self.inputs = {place: dim for place, dim in self.dims.items() if place[0] in program.inputs}
        self.numbers = {place: dim for place, dim in self.dims.items() if dim.isdigit()}
        self.symbols = names_in(*self.dims.values(), *self.conditions)
        self.unsaid = [f"{dim} >= 1" for dim in self.inputs.values() if re.fullmatch(r"([0-9]+\*)?\w+", dim)]
        self.unsaid += [f"{name} >= 0" for name in self.symbols if name in program.variables]
        self.ranked = all(dims is not None for dims in shapes.values())
        assert all(dims is None or len(dims) == len(program.known[name]) for name, dims in shapes.items())

    def at(self, variables):
        """The dims at these inputs, or None if they are refused. For an exact answer."""
        value_of, inputs = self.program.value_of, self.program.inputs
        sizes = [(dim, value_of(inputs[name][axis], variables)) for (name, axis), dim in self.inputs.items()]
        symbols = variables | {dim: size for dim, size in sizes if dim.isidentifier()}
        if any(size < 1 for _, size in sizes):
            return None
        try:
            if not all(value_of(condition, symbols) for condition in self.conditions):
                return None
        except ZeroDivisionError:
            raise AssertionError(f"{self.conditions} divide by zero at {symbols}") from None
        # One input's dim may be a quotient of another's, which has a value only where the conditions hold.
        if not all(value_of(dim, symbols) == size for dim, size in sizes):
            return None
        return {place: value_of(dim, symbols) for place, dim in self.dims.items()}

    def sizes_in(self, run):
        return {(name, axis): run[name][axis] for name, axis in self.dims}

    def check_sound(self):
        known = [f"{self.dims[place]} == {size}" for place, size in self.sizes_in(self.program.known).items()]
        assert find(*known, *self.conditions) is not False

    def check_exact(self):
        program = self.program
        assert self.ranked
        assert all(name in self.inputs.values() or name in program.variables for name in self.symbols)
        side = SIDES[len(program.variables)]
        named = names_in(*[dim for dims in program.named.values() for dim in dims])
        box = [
            sorted({*range(name not in named, side + 1), known, known + 1, 2 * known})
            for name, known in program.variables.items()
        ]
        for point in product(*box):
            variables = dict(zip(program.variables, point))
            if run := program.run(variables):
                assert self.at(variables) == self.sizes_in(run), variables
            elif not program.hidden:
                assert self.at(variables) is None, variables

    def check_most_refined(self):
        """With `check_exact`, this shows that a dim is a number just when all runs agree."""
        valid = self.unsaid + self.conditions
        known = self.sizes_in(self.program.known)
        for dim, size in {dim: known[place] for place, dim in self.dims.items() if place not in self.numbers}.items():
            assert find(*valid, f"{dim} != {size}") is not False, f"{dim} is always {size}"
        for condition in self.conditions:
            others = [each for each in self.conditions if each is not condition]
            if not re.search(r"(%|//) [^0-9]", " ".join(others)):  # else it may be there to keep a divisor from 0
                assert find(*self.unsaid, *others, f"not ({condition})") is not False, f"{condition} is redundant"

    def check(self):
        self.check_sound()
        if self.exact:
            self.check_exact()
            self.check_most_refined()
        return self


def answer(program, text=None, **changes):
    """None where Z3's budget does not reach."""
    try:
        return Answer(program, solve(text or program.text(), **program.options() | changes))
    except tosashape.Undecided:
        return None


@examples(150)
@given(programs())
def test_answers_are_sound_exact_and_most_refined(program):
    if found := answer(program):
        found.check()


@examples(40)
@given(programs())
def test_the_engines_agree(program):
    default, plain = answer(program), answer(program, engine="z3")
    if default and plain and plain.check().exact and default.exact:
        assert default.numbers == plain.numbers


@examples(60)
@given(programs(), st.data())
def test_a_true_fact_never_loses_precision(program, data):
    before = answer(program)
    program.integer = lambda low, high: data.draw(st.integers(low, high))
    program.assumptions.append(program.true_fact())
    after = answer(program)
    if before and after and not any("budget" in note.message for note in after.solution.reasons):
        assert before.numbers.items() <= after.numbers.items()
        assert before.dims.keys() <= after.dims.keys()
        assert after.exact >= before.exact


@examples(60)
@given(programs(), st.data())
def test_the_order_of_ops_and_facts_changes_nothing(program, data):
    text = program.text(program.shuffled_steps(lambda low, high: data.draw(st.integers(low, high))))
    first, second = answer(program), answer(program, text, assume=program.assumptions[::-1])
    if first and second and first.exact and second.check().exact:
        assert first.numbers == second.numbers


@examples(40)
@given(programs(), st.sampled_from(Stage))
def test_each_stage_alone_is_sound(program, stage):
    if full := answer(program):
        whole = full.solution.answer
        part = Result.of(whole.problem._replace(options=whole.options._replace(stage=stage)))
        found = Answer(program, tosashape.Solution(full.solution.model, [part]))
        found.check_sound()
        if full.exact:
            assert found.numbers.items() <= full.numbers.items()


@examples(60)
@given(programs())
def test_write_back_is_idempotent(program):
    program.floors = False
    if program.run(program.variables) and (found := answer(program)) and found.exact:
        text = found.solution.apply().text
        assert solve(text, spec=program.spec).apply().text == text
