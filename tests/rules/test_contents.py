"""The contents that are followed through TOSA's ops, against NumPy."""

import numpy as np
import pytest

from support import one_op, solve

A, B = np.array([[7, -7, 0], [2**31 - 1, -1, 5]], "i4"), np.array([[2, -3, 5]], "i4")
LEFT, RIGHT, ZERO = ("2x3xi32", A.tolist()), ("1x3xi32", B.tolist()), ("1xi8", 0)
MASK = ("2x1xi1", "[[true], [false]]")


def contents(*args, **options):
    solution = solve(one_op(*args, **options))
    entries = solution.answer.contents(solution.answer.function.results[0])
    return entries and [-1 if entry is None else entry for entry in entries]


@pytest.mark.parametrize(
    ("name", "operands", "element", "wanted"),
    [
        ("sub", [LEFT, RIGHT], "i32", A - B),
        ("mul", [LEFT, RIGHT, ZERO], "i32", A * B),
        ("intdiv", [LEFT, RIGHT], "i32", np.trunc(A / B)),
        ("maximum", [LEFT, RIGHT], "i32", np.maximum(A, B)),
        ("minimum", [LEFT, RIGHT], "i32", np.minimum(A, B)),
        ("abs", [LEFT], "i32", abs(A)),
        ("greater", [LEFT, RIGHT], "i1", A > B),
        ("greater_equal", [LEFT, RIGHT], "i1", A >= B),
        ("equal", [LEFT, RIGHT], "i1", A == B),
        ("select", [MASK, LEFT, RIGHT], "i32", np.where([[True], [False]], A, B)),
        ("cast", [LEFT], "i8", A.astype("i1")),
        ("cast", [LEFT], "i1", A != 0),
        ("slice", [LEFT, [0, 1], [2, -1]], "i32", A[:, 1:]),
    ],
)
def test_entries_are_computed(name, operands, element, wanted):
    assert contents(name, operands, f"*x{element}") == wanted.ravel().tolist()


@pytest.mark.parametrize("axis", [0, 1])
def test_a_concat_along_either_axis(axis):
    found = contents("concat", [LEFT, ("2x3xi32", (A // 2).tolist())], "*xi32", f"axis = {axis} : i32")
    assert found == np.concatenate([A, A // 2], axis).ravel().tolist()


@pytest.mark.parametrize(
    ("name", "operands", "element"),
    [
        ("mul", [LEFT, RIGHT, ("1xi8", 1)], "i32"),
        ("intdiv", [RIGHT, LEFT], "i32"),
        ("add", [LEFT, "1x3xi32"], "i32"),
        ("cast", [LEFT], "f32"),
        ("reciprocal", [LEFT], "i32"),
    ],
)
def test_what_cannot_be_told_is_not_followed(name, operands, element):
    assert contents(name, operands, f"*x{element}") is None
