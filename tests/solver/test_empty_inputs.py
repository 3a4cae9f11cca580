"""An input that no TOSA op touches may be empty."""

import pytest

import tosashape
from support import ROOT, solve, texts, verified

UNTOUCHED = (ROOT / "tests/data/faults/empty_input.mlir").read_text()
V = "tensor<?xf32>"


def test_the_answer_says_so_and_write_back_keeps_the_size_open():
    solution = solve(UNTOUCHED)
    assert (texts(solution.results), texts(solution.conditions)) == (["(min(1, arg0_0),)"], ["arg0_0 >= 0"])
    assert "tensor<1xf32>" not in verified(solution.apply().text)


@pytest.mark.parametrize("shape", ["N", "[2*N]"])
def test_a_user_s_name_may_be_0_too(shape):
    solution = solve(UNTOUCHED, [shape])
    assert texts(solution.conditions) == ["N >= 0"]
    assert solution.at(N=0).results == [(0,)]
    assert solution.bounds("N").least.value == 0
    assert dict(solution.sample(1)[0]) == {"arg0": (0,)}


def test_naming_a_result_does_not_rule_0_out():
    assert solve(UNTOUCHED, ["0"], results=["R"]).results == [(0,)]


def test_an_assumption_rules_it_out():
    solution = solve(UNTOUCHED, ["N"], assume="N >= 1")
    assert (solution.results, solution.conditions) == ([(1,)], [])


@pytest.mark.parametrize(
    ("type", "lines"),
    [
        (V, f"%y = tensor.cast %x : {V} to {V}"),
        ("tensor<?x?xf32>", f"%y = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xf32> into {V}"),
    ],
)
def test_a_tosa_op_further_on_rules_it_out(type, lines):
    solution = solve(f"func.func @main(%x: {type}) {{\n{lines}\n%r = tosa.abs %y : ({V}) -> {V}\nreturn\n}}")
    assert (solution.conditions, solution.exact) == ([], True)
    with pytest.raises(tosashape.ShapeConflict):
        solution.at(arg0_0=0)
