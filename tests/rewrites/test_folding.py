"""Folding takes away no requirement, and changes no value: each output is run or solved beside its original."""

import numpy as np
import pytest
from interpreter import Interpreter, Refused
from spellings import fault

from support import solve, verified

SHAPE = "!tosa.shape<1>"


def constant(name, number):
    return f"  {name} = tosa.const_shape {{values = dense<{number}> : tensor<1xindex>}} : () -> {SHAPE}\n"


def dim(name, source, type="tensor<?xf32>", axis=0):
    return f"  {name} = tosa.dim {source} {{axis = {axis} : i32}} : ({type}) -> {SHAPE}\n"


def sliced(body, result="tensor<?xf32>", more=""):
    """The body defines %start and %size."""
    return f"""func.func @main(%x: tensor<?xf32>{more}) -> {result} {{
{body}  %y = tosa.slice %x, %start, %size : (tensor<?xf32>, {SHAPE}, {SHAPE}) -> {result}
  return %y : {result}
}}
"""


def outputs(text):
    """By each size that it accepts."""
    found = {}
    for size in range(1, 18):
        try:
            (result,), _ = Interpreter(text).trace(np.arange(size, dtype=np.float32))
        except Refused:
            continue
        found[size] = result.tolist()
    return found


@pytest.mark.parametrize(
    ("name", "facts", "options", "sizes"),
    [
        ("assumption_not_baked_in", {"assume": "arg0_0 % 4 == 0"}, {}, [*range(4, 18)]),
        ("fold_must_not_widen", {}, {}, [4, 5]),
        ("guard_survives", {}, {}, [8, 16]),
        ("kept_signature_must_not_widen", {}, {"keep_signature": True}, [4]),
    ],
)
def test_the_output_runs_as_the_original_does(name, facts, options, sizes):
    written = solve(fault(name), **facts).apply(**options).text
    assert outputs(written) == outputs(fault(name)) and list(outputs(written)) == sizes
    assert solve(written, **facts).apply(**options).text == written


@pytest.mark.parametrize("keep_signature", [False, True])
def test_a_guard_goes_once_the_size_is_a_number(keep_signature):
    written = solve(fault("guard_survives"), "arg0:16").apply(keep_signature=keep_signature).text
    assert "!tosa.shape" not in written and list(outputs(written)) == [16]


def test_a_custom_op_needs_no_cast():
    written = solve(fault("custom_op_made_static"), "arg0:3x4", shapes="%1:3x4").apply(static=True).text
    assert "tensor.cast" not in verified(written) and "?" not in written


def test_a_slice_to_the_end_keeps_its_minus_one_while_the_end_is_open():
    text = sliced(constant("%start", 1) + constant("%size", -1), "tensor<3xf32>")
    assert list(outputs(solve(text).apply(keep_signature=True).text)) == [4]
    assert "dense<3>" in solve(text).apply().text


def test_an_old_slice_to_the_end_keeps_its_minus_one_while_the_end_is_open():
    text = """func.func @main(%x: tensor<?xf32>) -> tensor<3xf32> {
  %y = tosa.slice %x {start = array<i64: 1>, size = array<i64: -1>} : (tensor<?xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}"""
    assert solve(text).apply(keep_signature=True).text == text
    assert "size = array<i64: 3>" in solve(text).apply().text


def test_a_start_that_is_clamped_to_an_open_size_is_folded():
    clamp = f"  %start = tosa.min_shape %zero, %size : ({SHAPE}, {SHAPE}) -> {SHAPE}\n"
    written = solve(sliced(dim("%size", "%x") + constant("%zero", 0) + clamp)).apply().text
    assert "min_shape" not in written and "tosa.dim" in written


def test_a_static_entry_of_a_shape_that_is_partly_open_is_folded():
    one = '"tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>'
    body = f"""{dim("%n", "%x")}{constant("%start", 0)}{constant("%two", 2)}  %one = {one}
  %both = tosa.concat_shape %n, %two : ({SHAPE}, {SHAPE}) -> !tosa.shape<2>
  %size = tosa.slice_shape %both, %one, %one : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> {SHAPE}
"""
    written = solve(sliced(body)).apply().text
    assert "tosa.dim" not in written and outputs(written) == outputs(sliced(body))


def test_a_dim_op_stays_if_nothing_else_refuses_an_empty_tensor():
    body = constant("%start", 0) + dim("%size", "%other", "tensor<?x2xf32>", axis=1)
    written = solve(sliced(body, more=", %other: tensor<?x2xf32>")).apply().text
    assert "tosa.dim" in written and "%start, %shape_size" in written
    assert solve(written).apply().text == written


def test_a_size_operand_stays_if_only_a_user_fixes_it():
    text = """func.func @main(%n: index) -> tensor<4xf32> {
  %0 = tensor.empty(%n) : tensor<?xf32>
  %1 = tosa.abs %0 : (tensor<?xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}"""
    assert solve(text).apply().text == text


FIVE_LESS = dim("%n", "%x") + constant("%start", 0) + constant("%five", 5)
FIVE_LESS += f"  %size = tosa.sub_shape %n, %five : ({SHAPE}, {SHAPE}) -> {SHAPE}\n"


def test_a_size_that_is_computed_to_be_minus_one_does_not_mean_to_the_end():
    assert min(outputs(sliced(FIVE_LESS))) == 6
    assert list(map(str, solve(sliced(FIVE_LESS)).conditions)) == ["arg0_0 >= 6"]


def test_a_computed_minus_one_is_not_folded_into_a_branch_that_it_rules_out():
    text = f"""func.func @main(%x: tensor<?xf32>, %c: i1) -> tensor<?xf32> {{
{FIVE_LESS}  %r = scf.if %c -> (tensor<?xf32>) {{
    %y = tosa.slice %x, %start, %size : (tensor<?xf32>, {SHAPE}, {SHAPE}) -> tensor<?xf32>
    scf.yield %y : tensor<?xf32>
  }} else {{
    scf.yield %x : tensor<?xf32>
  }}
  return %r : tensor<?xf32>
}}
"""
    written = solve(text, "arg0:4").apply().text
    verified(written)
    assert Interpreter(written).run(np.ones(4), np.array(False))[0].shape == (4,)
    with pytest.raises(Refused, match="at least 1"):
        Interpreter(written).run(np.ones(4), np.array(True))
