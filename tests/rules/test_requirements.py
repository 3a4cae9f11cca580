"""Rules that once concluded too much or too little, and the words of their conflicts."""

import re

import pytest
from rule_cases import BY_NAME
from spellings import fault, rewritten

import tosashape
from support import bind, evaluate, solve, verified


def test_a_scalar_condition_leaves_the_two_tensors_apart():
    text = fault("select_on_a_scalar")
    solution = solve(text, "arg1:3")
    assert not isinstance(solution.inputs[2][0], int)
    assert not isinstance(solution.results[0][0], int)
    assert "%arg2: tensor<?xf32>) -> tensor<?xf32>" in verified(rewritten(text, "arg1:3"))
    assert not solve(text, "arg1:3,arg2:5").exact
    assert solve(text, "arg1:3,arg2:3").results == [(3,)]
    assert "?" not in verified(rewritten(text, "arg1:3,arg2:3"))


CHOICE = """func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  %n = tensor.dim %a, %zero : tensor<?xf32>
  %c = arith.cmpi slt, %n, %three : index
  %r = arith.select %c, %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}"""


@pytest.mark.parametrize(("a", "b"), [(2, 7), (3, 7), (9, 1)])
def test_a_condition_on_sizes_picks_the_shape(a, b):
    solution, size = solve(CHOICE), a if a < 3 else b
    assert evaluate(solution.results[0][0], **bind(solution, [(a,), (b,)])) == size
    assert f"-> tensor<{size}xf32>" in verified(rewritten(CHOICE, f"arg0:{a},arg1:{b}"))


@pytest.mark.parametrize(("storage", "size"), [("i8", 256), ("i8<-127:127>", 256), ("u8", 256), ("i16", 513)])
def test_a_quantised_table_has_the_size_of_its_storage(storage, size):
    assert solve(fault("quantised_table").replace("<i8:", f"<{storage}:")).inputs[1] == (size,)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("wording_scale", "the numerator 6000 exceeds 2048"),
        ("wording_table", "has 256 entries and i16 needs 513"),
    ],
)
def test_a_conflict_has_the_numbers_in_words(name, words):
    with pytest.raises(tosashape.ShapeConflict, match=words):
        solve(fault(name))


@pytest.mark.parametrize("name", [name for name, case in BY_NAME.items() if case.broken])
def test_no_conflict_is_a_bare_formula(name):
    for broken in BY_NAME[name].broken.values():
        with pytest.raises(tosashape.ShapeConflict) as caught:
            solve(BY_NAME[name].program(name, broken))
        assert not re.search("cannot hold|not so here", caught.value.message)
