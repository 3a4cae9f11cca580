"""Rank equalisation, against NumPy's broadcasting and each era's verifier; and the shape-constant helpers."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tosashape
from support import cli, one_op, solve, texts, verified
from tosashape.rewrites import const_shape, equalize_ranks, fits_integer, read_const_shape

shapes = st.lists(st.integers(1, 3), max_size=4).map(tuple)


def tensor(shape, element="f32"):
    return "".join(f"{size}x" for size in shape) + element


def operand_shapes(solution, name):
    (op,) = [op for op in solution.answer.function.body.walk() if op.name == name]
    return [solution[value].dims for value in op.operands]


@settings(max_examples=150, deadline=None)
@given(st.lists(shapes, min_size=2, max_size=3), st.randoms())
def test_equalised_operands_broadcast_as_in_numpy(operands, random):
    name = "tosa.add" if len(operands) == 2 else "tosa.select"
    text = one_op(name, [tensor([random.choice([size, "?"]) for size in shape]) for shape in operands])
    try:
        expected = np.broadcast_shapes(*operands)
    except ValueError:
        with pytest.raises(tosashape.ShapeConflict):
            solve(text, operands, equalize_ranks=True)
        return
    solution = tosashape.solve(solve(text, equalize_ranks=True).apply(), operands, spec="1.0")
    assert solution.results == [expected]
    assert operand_shapes(solution, name) == [np.array(np.ones(each), ndmin=len(expected)).shape for each in operands]


@pytest.mark.parametrize(
    ("lower", "written"),
    [("4", "dense<[1, 1, 4]>"), ("", "dense<1> : tensor<3xindex>"), ("?x4", "dense<[1, -1, 4]>"), ("?x?", "tosa.dim")],
)
def test_apply_repairs_ranks_by_default(lower, written):
    text = one_op("mul", ["2x?x?xf32", f"{lower}xf32".lstrip("x"), ("1xi8", 0)])
    with pytest.raises(tosashape.ShapeConflict):
        solve(text)
    repaired = solve(text, equalize_ranks=True).apply().text
    assert written in repaired
    assert repaired.count("tosa.reshape") == 1
    assert solve(repaired, equalize_ranks=True).apply().text == repaired
    verified(repaired)
    verified(repaired, "tosa-opt")


REVEALED = """func.func @main(%a: tensor<2x3x4xf32>, %b: tensor<3x4xf32>) -> tensor<*xf32> {
  %0 = tosa.reverse %b AXIS : (tensor<3x4xf32>) -> tensor<*xf32>
  %1 = tosa.sub %0, %a : (tensor<*xf32>, tensor<2x3x4xf32>) -> tensor<*xf32> // kept
  return %1 : tensor<*xf32>
}
"""


@pytest.mark.parametrize(("axis", "tool"), [("{axis = 0 : i32}", "mlir-opt-22"), ("axis(0)", "tosa-opt")])
def test_alone_it_leaves_types_and_uses_a_rank_that_solving_reveals(axis, tool):
    text = REVEALED.replace("AXIS", axis)
    repaired = equalize_ranks(solve(text, equalize_ranks=True)).text
    assert "tosa.sub %reshape, %a : (tensor<1x3x4xf32>, tensor<2x3x4xf32>) -> tensor<*xf32> // kept" in repaired
    assert repaired.splitlines()[:2] == text.splitlines()[:2]
    verified(repaired, tool)


@pytest.mark.parametrize(("lower", "op"), [("?x4", "tosa.reshape"), ("?x?", "tensor.expand_shape")])
@pytest.mark.parametrize(("function", "tool"), [("func", "mlir-opt-14"), ("func.func", "mlir-opt-19")])
def test_files_before_1_0_change_only_when_asked(lower, op, function, tool):
    text = one_op("add", ["2x?x?xf32", f"{lower}xf32"], "2x?x?xf32").replace("func.func", function)
    solution = solve(text, spec="0.80")
    assert op not in solution.apply().text
    repaired = cli("infer", "-", "--spec", "0.80", "--equalize-ranks", stdin=text).stdout
    assert op in repaired
    assert texts(solve(repaired, spec="0.80").results) == texts(solution.results)
    verified(repaired, tool)


def test_a_reshape_to_solved_sizes_takes_no_other_shape_of_that_count():
    repaired = equalize_ranks(solve(one_op("add", ["?x?x?xf32", "?x?xf32"]), "arg1:2x3", equalize_ranks=True)).text
    assert solve(repaired).inputs[1] == (2, 3)


NESTED = """func.func @main(%p: tensor<i1>, %a: tensor<?x4xf32>, %b: tensor<?xf32>) -> tensor<?x4xf32> {
  %0 = tosa.cond_if %p : tensor<i1> -> tensor<?x4xf32> {
    %1 = tosa.add %a, %b : (tensor<?x4xf32>, tensor<?xf32>) -> tensor<?x4xf32>
    tosa.yield %1 : tensor<?x4xf32>
  } else {
    %1 = func.call @f(%a, %b) : (tensor<?x4xf32>, tensor<?xf32>) -> tensor<?x4xf32>
    %2 = tosa.add %1, %b : (tensor<?x4xf32>, tensor<?xf32>) -> tensor<?x4xf32>
    tosa.yield %2 : tensor<?x4xf32>
  }
  return %0 : tensor<?x4xf32>
}
func.func private @f(%a: tensor<?x4xf32>, %b: tensor<?xf32>) -> tensor<?x4xf32> {
  %0 = tosa.sub %a, %b : (tensor<?x4xf32>, tensor<?xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}
"""


@pytest.mark.parametrize("inputs", ["", "arg1:2x4,arg2:4"])
def test_regions_and_callees_are_repaired(inputs):
    repaired = solve(NESTED, inputs, equalize_ranks=True).apply().text
    assert repaired.count("tosa.reshape") == 3
    verified(repaired)


def test_a_branch_that_cannot_run_is_repaired_from_its_types():
    text = NESTED.replace(
        "%1 = func.call @f(%a, %b) : (tensor<?x4xf32>, tensor<?xf32>)", "%1 = tosa.abs %a : (tensor<?x4xf32>)"
    )
    text = re.sub(r"%1 = tosa.add.*", "%1 = tosa.abs %a : (tensor<?x4xf32>) -> tensor<?x4xf32>", text)
    repaired = solve(text[: text.index("func.func private")], "arg2:3", equalize_ranks=True).apply().text
    assert repaired.count("tosa.reshape") == 1
    verified(repaired)


@given(
    st.lists(st.none() | st.integers(0, 2**63 - 1), max_size=6), st.sampled_from(["generic", "dictionary", "clauses"])
)
def test_a_shape_constant_reads_back(dims, style):
    assert read_const_shape(const_shape(dims, style=style)) == tuple(dims)


@given(st.sampled_from([8, 16, 32, 64]), st.booleans(), st.integers(-2, 2), st.booleans())
def test_fits_integer_agrees_with_numpy(bits, unsigned, step, upper):
    limits = np.iinfo(f"{'u' * unsigned}int{bits}")
    value = (limits.max if upper else limits.min) + step
    expected = limits.min <= value <= limits.max
    assert fits_integer(value, f"{'u' if unsigned else 's'}i{bits}") == expected
    assert fits_integer(value, f"i{bits}", unsigned=unsigned) == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda: const_shape([2**63]),
        lambda: const_shape([1.5]),
        lambda: const_shape([1], name="%a = b"),
        lambda: const_shape([1], style="fancy"),
        lambda: fits_integer(1, "f32"),
        lambda: read_const_shape('%0 = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>'),
        lambda: read_const_shape("%0 = tosa.const_shape : () -> !tosa.shape<1>"),
    ],
)
def test_helpers_refuse_bad_input(call):
    with pytest.raises(tosashape.UsageError):
        call()


def test_a_function_that_main_does_not_call_is_equalised_too():
    unequal = one_op("add", ["2x4xf32", "4xf32"], "2x4xf32")
    text = solve(unequal + unequal.replace("@main", "@other"), equalize_ranks=True).apply().text
    assert verified(text).count("tosa.reshape") == 2


def test_a_one_beside_an_unranked_operand_verifies():
    text = one_op("maximum", ["?xf32", "*xf32"], "3xf32")
    once = solve(text, "arg0:1", equalize_ranks=True).apply(equalize_ranks=True).text
    verified(once)
    assert solve(once, equalize_ranks=True).apply(equalize_ranks=True).text == once
