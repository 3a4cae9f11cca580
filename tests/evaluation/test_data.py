"""Data as users save it, and how outputs are compared with it."""

import numpy as np
import pytest

import tosashape
from support import one_op
from tosashape.evaluation.comparison import compare
from tosashape.evaluation.data import cases_of
from tosashape.ir.types import Type

NAMED = tosashape.parse("""
func.func @main(%a: tensor<2xf32> {tosa.tensor_name = "input.1"}, %b: tensor<2xf32> {tosa.tensor_name = "self"})
    -> (tensor<2xf32> {tosa.tensor_name = "y"}) {
  %0 = tosa.sub %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}""")
A, B, Y = [5, 7], [1, 2], [4, 5]
QUANTISED = "!quant.uniform<i8:f32, 0.5:-3>"


def cases(data):
    found = cases_of(data, NAMED.module, NAMED.module.functions[0])
    return [(name, np.array(inputs).tolist(), outputs and outputs[0].tolist()) for name, inputs, outputs in found]


def test_inputs_go_by_position_or_by_any_name():
    runs = NAMED.run(A, B), NAMED.run(A, self=B), NAMED.run(arg1=B, **{"input.1": A}), NAMED.run(in0=A, in1=B)
    assert [outputs[0].tolist() for outputs in runs] == [Y] * 4


@pytest.mark.parametrize(
    ("inputs", "named", "message"),
    [([A], {}, "got 1 array"), ([A, B, B], {}, "got 3"), ([A, B], {"a": A}, "twice"), ([A], {"c": B}, "not exist")],
)
def test_other_inputs_are_told_what_the_model_takes(inputs, named, message):
    with pytest.raises(tosashape.UsageError, match=message) as caught:
        NAMED.run(*inputs, **named)
    assert "takes in0 (input.1), in1 (self)" in caught.value.message


@pytest.mark.parametrize(
    ("data", "wanted"),
    [
        ({"in1": B, "in0": A, "out0": Y, "labels": [1]}, [("", [A, B], Y)]),
        ({"a.in0": A, "a.in1": B, "a.out0": Y, "a.conv.1": [1]}, [("a", [A, B], Y)]),
        ({"arr_0": A, "arr_1": B}, [("", [A, B], None)]),
        ({"v1.5.input.1": A, "v1.5.self": B, "v1.5.y": Y, "note": 1}, [("v1.5", [A, B], Y)]),
        ({"b.in0": B, "a.in0": A, "a.in1": B, "b.in1": A, "a.out0": Y}, [("b", [B, A], None), ("a", [A, B], Y)]),
        ({"in0": [A, A], "in1": [B, B]}, [("", [[A, A], [B, B]], None)]),
    ],
)
def test_cases(data, wanted):
    assert cases(data) == wanted


@pytest.mark.parametrize(
    ("data", "found"),
    [
        ({}, "the data has no arrays"),
        ({"in0": A, "x": B}, "the data has in0, x,"),
        ({"in0": A, "in1": B, "expected": Y}, "has in0, in1, expected,"),
        ({"in0": A, "in1": B, "out0": Y, "out1": Y}, "out0, out1,"),
        ({"a.in0": A, "a.in1": B, "b.in2": A}, "the case 'b' has in2,"),
        ({"a.in0": A, "a.in1": B, "a.out0": Y, "b.x0": A, "b.x1": B, "b.y0": A}, "the case 'b' has x0, x1, y0,"),
        ({"in0": A, "in1": B, "expected.scores": Y}, "has in0, in1, expected.scores,"),
    ],
)
def test_other_keys_are_told_what_is_wanted(data, found):
    with pytest.raises(tosashape.UsageError, match=rf"{found}.* wants in0 \(input.1\), in1 \(self\) and.* out0 \(y\)"):
        cases(data)


def passed(element, numbers):
    return tosashape.parse(one_op("identity", [f"?x{element}"], f"?x{element}")).run(numbers)[0]


@pytest.mark.parametrize(
    ("element", "given", "wanted"),
    [
        ("f32", np.array([0.1, np.inf]), np.array([0.1, np.inf], "float32")),
        ("f32", np.array([1, 2], ">f4"), np.array([1, 2], "float32")),
        ("i32", np.array([-(2**31), 5]), np.array([-(2**31), 5], "int32")),
        ("i64", np.array([3.0], "float32"), np.array([3], "int64")),
        ("i1", np.array([0, 1]), np.array([False, True])),
        (QUANTISED, np.array([1.0, 900.0]), np.array([-1, 127], "int8")),
        ("!quant.uniform<i8<-127:127>:f32, 0.5>", np.array([-900.0]), np.array([-127], "int8")),
    ],
)
def test_an_input_is_converted_if_only_rounding_is_lost(element, given, wanted):
    np.testing.assert_array_equal(passed(element, given), wanted, strict=True)


@pytest.mark.parametrize(
    ("element", "given", "message"),
    [
        ("f16", [1e6], "too large for the model's f16"),
        ("i32", [2**31], "runs from -2147483648 to 2147483647"),
        ("i32", [np.nan], "such as nan"),
        ("i8", [0.5], "scale and zero point"),
        ("i8", np.array([200], "uint8"), "holds 200"),
        ("i4", np.array([8], "int8"), "from -8 to 7"),
        ("i1", [2], "from 0 to 1"),
        ("f32", [1j], "complex"),
        ("!quant.uniform<i8:f32:0, {0.5, 0.25}>", [1.0], "is 1, and the model has 2 scales along axis 0"),
        ("!quant.uniform<i8:f32:0, {0.5, 0.25}>", [1.0] * 3, "is 3, and the model has 2 scales"),
        ("f32", [[1], [2, 3]], "not an array"),
    ],
)
def test_an_input_that_would_lose_more_is_refused(element, given, message):
    with pytest.raises(tosashape.UsageError, match=message):
        passed(element, given)


def test_bytes_that_a_rescale_reads_as_unsigned_may_be_saved_so():
    halving = [("1xi32", "1073741824"), ("1xi8", "31"), ("1xi8", "0"), ("1xi8", "0")]
    model = tosashape.parse(one_op("rescale", ["1xi8", *halving], "1xi8", "input_unsigned = true"))
    assert [model.run(np.array([200]).astype(dtype))[0].item() for dtype in ("uint8", "int8", "int64")] == [100] * 3


@pytest.mark.parametrize(
    ("shape", "advice"), [((1, 3, 8, 8), r"NCHW.*x.transpose\(0, 2, 3, 1\)"), ((8, 8, 3), "add the batch axis")]
)
def test_another_layout_is_named(shape, advice):
    with pytest.raises(tosashape.ShapeConflict, match=f"the model has 1x8x8x3: .*{advice}"):
        tosashape.parse(one_op("abs", ["1x8x8x3xf32"])).run(np.ones(shape))


def compared(element, got, wanted, tolerance=None):
    dtype = {"f32": "float32", "f16": "float16", "i32": "int32", "i64": "int64"}.get(element, "int8")
    return compare(np.array(got, dtype), np.asarray(wanted), Type("tensor", None, element), tolerance)


@pytest.mark.parametrize(
    ("element", "got", "wanted", "tolerance", "matches"),
    [
        ("f32", [1000.01, 0.01], [1000.0, 0], None, True),
        ("f32", [1.001e-9], [1e-9], None, False),
        ("f32", [1.02], [1.0], 0.03, True),
        ("f32", [1.0], np.array([1.001], "float16"), None, True),
        ("f16", [1.001], [1.0], None, True),
        ("f16", [1.02], [1.0], None, False),
        ("f32", [np.nan, np.inf, 0], [np.nan, np.inf, 0], None, True),
        ("f32", [np.nan, 1], [1.0, 1], 1e30, False),
        ("f32", [1, 1], [np.nan, 1], 1e30, False),
        ("f32", [np.inf, 1], [-np.inf, 1], None, False),
        ("f32", [-1e9, 2], [-1e9, 1], None, False),
        ("f32", [1, 1], [[1.0, 1]], None, False),
        ("f32", 1, 1.0, None, True),
        ("i8", [100], [101], None, True),
        ("i8", [100], [101], 0, False),
        ("i8", [100], [102], None, False),
        ("i8", [100], [102], 2, True),
        ("i8", [100], [103], 2, False),
        ("i8", [100], [103], 0.05, True),
        ("i8", [-128], np.array([127], "int8"), None, False),
        ("ui8", [-56], np.array([200], "uint8"), 0, True),
        ("ui8", [-56], np.array([-56], "int8"), 0, True),
        ("i32", [100_000], [100_001], None, False),
        ("i64", [2**62], [2**62 + 1], None, False),
        (QUANTISED, [1], [2.2], None, True),
        (QUANTISED, [1], [3.0], None, False),
    ],
)
def test_verdicts(element, got, wanted, tolerance, matches):
    assert compared(element, got, wanted, tolerance).matches is matches


def test_a_comparison_has_its_figures():
    assert compared("f32", [-4, 1.5], [-4.0, 1], 0.25)[:4] == (0.5, 4, 1, True)


def test_a_mismatch_of_labels_says_how_many_differ():
    assert str(compared("i64", [0, 0, 15, 15], [0, 15, 15, 15])).endswith("(1 of 4 elements differ): MISMATCH")
    assert "differ" not in str(compared("i8", [0, 1], [0, 0]))


def test_the_advice_on_uint8_data_for_an_int8_result_makes_it_match():
    got, y = [-128, -1, 127], np.array([0, 127, 255], "uint8")
    assert "save (y - 128).astype('int8')): MISMATCH" in str(compared("i8", got, y))
    assert compared("i8", got, (y - 128).astype("int8"), 0).matches


def test_real_numbers_cannot_be_compared_with_integers_of_no_known_scale():
    with pytest.raises(tosashape.UsageError, match="scale and zero point"):
        compared("i8", [1], [0.25])
