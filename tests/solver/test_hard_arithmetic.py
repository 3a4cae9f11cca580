"""Arithmetic past what the solver can follow ends as inexact or undecided, and long chains need no recursion."""

import pytest

import tosashape
from support import evaluate, solve, texts

BUDGET = 50_000
IMAGE = "tensor<1x?x1x1xf32>"


def function(inputs, lines, result):
    """The last line defines the result."""
    arguments = ", ".join(f"%x{index}: {type}" for index, type in enumerate(inputs))
    ending = f"return {lines[-1].split()[0]} : {result}"
    return "\n".join([f"func.func @main({arguments}) -> {result} {{", *lines, ending, "}"])


def scalars(count, steps):
    """The length of each input is x0, x1, ...; a step is (op, left, right), and the result is as long as the last.

    As an operand, "." is the step before and ".." the one before that.
    """
    vector, one = "tensor<?xf32>", "!tosa.shape<1>"
    lines = [f"%sx{at} = tosa.dim %x{at} {{axis = 0 : i32}} : ({vector}) -> {one}" for at in range(count)]
    for number in sorted({each for _, *operands in steps for each in operands if isinstance(each, int)}):
        lines.append(f"%s{number} = tosa.const_shape {{values = dense<{number}> : tensor<1xindex>}} : () -> {one}")
    for index, (op, left, right) in enumerate(steps):
        operands = ", ".join(f"%t{index - len(each)}" if "." in str(each) else f"%s{each}" for each in (left, right))
        lines.append(f"%t{index} = tosa.{op}_shape {operands} : ({one}, {one}) -> {one}")
    lines.append('%one = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>')
    lines.append(f"%r = tosa.tile %one, %t{len(steps) - 1} : (tensor<1xf32>, {one}) -> {vector}")
    return function([vector] * count, lines, vector)


def product_of(op, number, count):
    steps = [(op, "x0", number)]
    for at in range(1, count):
        steps += [(op, f"x{at}", number), ("mul", ".", "..")]
    return steps


def pools(count, stride=2):
    lines = [
        f"%x{at + 1} = tosa.max_pool2d %x{at} {{kernel = array<i64: 1, 1>, stride = array<i64: {stride}, 1>, "
        f"pad = array<i64: 0, 0, 0, 0>}} : ({IMAGE}) -> {IMAGE}"
        for at in range(count)
    ]
    return function([IMAGE], lines, IMAGE)


def answer(text, *args, **options):
    """With everything printed. None if it is undecided."""
    try:
        solution = solve(text, *args, budget=BUDGET, **options)
    except tosashape.Undecided:
        return None
    texts([*solution.conditions, *map(solution.__getitem__, solution.tensors())])
    return solution


# The number of inputs, the steps, and the length of the result where every input has length 2.
HARD = {
    "product of sums": (14, product_of("add", 1, 14), 3**14),
    "product of differences": (14, product_of("sub", 1, 14), 1),
    "squares": (1, [("sub", "x0", 1), *[("mul", ".", ".")] * 12], 1),
    "squares in divisions": (1, [("sub", "x0", 1), *[("mul", ".", "."), ("div_ceil", ".", 3)] * 50], 1),
    "huge coefficient": (1, [("sub", "x0", 2), *[("mul", ".", 2**62)] * 40, ("add", ".", 1)], 1),
    "huge divisor": (1, [("add", "x0", 0), *[("div_ceil", ".", 2**62)] * 40], 1),
    "deep mod": (2, [("add", "x0", 0), *[("mod", ".", 7), ("add", ".", "x1")] * 70], 2),
    "deep mod by symbols": (2, [("add", "x0", 0), *[("mod", ".", "x1"), ("add", ".", "x0")] * 8], 2),
    "deep max": (2, [("add", "x0", 0), *[("add", ".", "x0"), ("add", "..", "x1"), ("max", ".", "..")] * 70], 142),
    "deep min and max": (3, [("add", "x0", 0), *[("max", ".", "x1"), ("add", ".", 1), ("min", ".", "x2")] * 70], 2),
}


@pytest.mark.parametrize("name", HARD)
def test_hard_arithmetic_makes_no_wrong_claim(name):
    count, steps, length = HARD[name]
    solution = answer(scalars(count, steps))
    if solution is not None:
        ((dim,),), sizes = solution.results, {f"arg{at}_0": 2 for at in range(count)}
        assert not solution.exact or all(evaluate(each, **sizes) for each in solution.conditions)
        assert not (solution.exact or isinstance(dim, int)) or evaluate(dim, **sizes) == length
        assert solution.at(sizes).inputs == [(2,)] * count


def test_only_one_size_survives_thousands_of_strided_layers():
    solution = solve(pools(2000))
    assert solution.exact
    assert solution.inputs == solution.results == [(1, 1, 1, 1)]


def test_sixty_strided_layers_keep_their_residue():
    assert texts(solve(pools(60)).conditions) == [f"arg0_1 % {2**60} == 1"]


def test_thousands_of_flooring_layers_are_inexact():
    solution = answer(pools(2000), floor_division=True)
    assert "512 bits" in solution.reasons[0].message


def test_a_dim_that_outgrows_the_limits_only_after_an_equation():
    facts = [f"%x{at}[0] == 2*%x{at + 16}[0] + 1" for at in range(16)]
    solution = answer(scalars(32, product_of("add", 0, 16)), assume=facts)
    assert not solution.exact
    assert solution.at({f"arg{at}_0": 3 for at in range(16)}).inputs == [(3,)] * 16 + [(1,)] * 16


def test_a_product_of_many_residue_classes_prints():
    steps = product_of("div_floor", 2, 16)
    solution = answer(scalars(16, steps), assume=[f"arg{at}_0 % 2 == 1" for at in range(16)])
    assert evaluate(solution.results[0][0], **{f"arg{at}_0": 7 for at in range(16)}) == 3**16


def test_each_of_many_symbols_may_be_bound_to_the_next():
    count = 1500
    facts = [f"arg{at}_0 == arg{at - 1}_0 + 1" for at in range(count - 1, 0, -1)]
    solution = solve(scalars(count, [("add", f"x{count - 1}", 0)]), assume=facts)
    assert texts(solution.results) == [f"(arg0_0 + {count - 1},)"]
