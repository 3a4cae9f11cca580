"""Kernels beside the tests' interpreter, at sizes that Arm's generator does not reach, and their refusals."""

import math

import interpreter
import numpy as np
import pytest

import tosashape
from support import one_op
from tosashape.evaluation.kernels import convolutions, matrices, pools, resize, scaling

ZERO = ("1xf32", "0.0")


def run(text, *arrays):
    return tosashape.parse(text).run(*arrays)


def lists(**named):
    return ", ".join(f"{name} = array<i64: {', '.join(map(str, numbers))}>" for name, numbers in named.items())


def noise(element, *shape):
    random = np.random.default_rng(shape)
    return random.standard_normal(shape, "float32") if element == "f32" else random.integers(-128, 128, shape, "int8")


def assert_as_interpreted(text, *arrays):
    (ours,), (theirs,) = run(text, *arrays), interpreter.run(text, *arrays)
    assert ours.dtype == theirs.dtype
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


@pytest.fixture(params=[1, 400, 10**6], ids=["rows", "bands", "whole"])
def pieces(request, monkeypatch):
    for module, name in ((convolutions, "_PATCHES"), (convolutions, "_CACHED"), (pools, "_BAND"), (scaling, "_PIECE")):
        monkeypatch.setattr(module, name, request.param)
    monkeypatch.setattr(resize, "_BAND", request.param)
    monkeypatch.setattr(matrices, "_CONVERTED", request.param)
    monkeypatch.setattr(matrices, "_LEAST_CHANNELS", 2)


@pytest.mark.parametrize("element", ["f32", "i8"])
@pytest.mark.parametrize(
    ("name", "weight", "attributes"),
    [
        ("conv2d", (5, 3, 2, 4), lists(pad=(1, 1, 0, 1), stride=(2, 1), dilation=(1, 2))),
        ("conv2d", (5, 1, 1, 4), lists(pad=(0, 0, 0, 0), stride=(1, 1), dilation=(1, 1))),
        ("conv2d", (5, 1, 1, 4), lists(pad=(5, 7, 3, 3), stride=(3, 2), dilation=(1, 1))),
        ("depthwise_conv2d", (3, 3, 4, 2), lists(pad=(2, 2, 1, 1), stride=(2, 2), dilation=(2, 1))),
        ("transpose_conv2d", (5, 3, 4, 4), lists(out_pad=(-2, 1, 2, -3), stride=(2, 3))),
    ],
)
def test_a_convolution_is_the_same_in_any_pieces(pieces, element, name, weight, attributes):
    wide, zero_points = ("f32", [ZERO] * 2) if element == "f32" else ("i32", [("1xi8", "-7"), ("1xi8", "3")])
    text = one_op(
        name,
        [f"*x{element}"] * 2 + [(f"1x{wide}", "5.0" if wide == "f32" else "5"), *zero_points],
        f"*x{wide}",
        attributes,
    )
    assert_as_interpreted(text, noise(element, 3, 13, 9, 4), noise(element, *weight))


@pytest.mark.parametrize("kernel", [3, 5])
@pytest.mark.parametrize("operands", [["*xi8"], ["*xf32", ZERO, ZERO]], ids=["max", "avg"])
def test_a_pool_is_the_same_in_any_pieces(pieces, operands, kernel):
    name, attributes = (
        "avg_pool2d" if operands[1:] else "max_pool2d",
        lists(kernel=[kernel] * 2, stride=(2, 1), pad=(2, 0, 1, 2)),
    )
    assert_as_interpreted(one_op(name, operands, operands[0], attributes), noise(operands[0][2:], 3, 13, 9, 4))


@pytest.mark.parametrize("mode", ["BILINEAR", "NEAREST_NEIGHBOR"])
def test_a_resize_is_the_same_in_any_pieces(pieces, mode):
    text = one_op("resize", ["*xf32", [6, 2, 4, 2], [-2, -1], [2, 1]], attributes=f"mode = #tosa.resize_mode<{mode}>")
    assert_as_interpreted(text, noise("f32", 2, 5, 4, 3))


def test_a_product_is_the_same_in_any_pieces(pieces):
    text = one_op("matmul", ["*xi8", "*xi8", ("1xi8", "-7"), ("1xi8", "3")], "*xi32")
    assert_as_interpreted(text, noise("i8", 2, 3, 40), noise("i8", 2, 40, 7))


def test_a_rescale_is_the_same_in_any_pieces(pieces):
    numbers = [
        ("3xi32", "[1073741824, 1500000000, 2147483647]"),
        ("3xi8", "[31, 33, 36]"),
        ("1xi32", "0"),
        ("1xi8", "-5"),
    ]
    text = one_op(
        "rescale", ["*xi32", *numbers], "*xi8", "per_channel = true, rounding_mode = #tosa.rounding_mode<DOUBLE_ROUND>"
    )
    assert_as_interpreted(text, np.arange(-1800, 1800, dtype="int32").reshape(-1, 3))


@pytest.mark.parametrize(("element", "result", "count"), [("i8", "i32", 2001), ("i16", "i48", 2001), ("i32", "i64", 1)])
def test_a_sum_of_integers_is_exact_where_a_float_would_round(element, result, count):
    largest, zero = 2 ** (int(element[1:]) - 1) - 1, (f"1x{element}", "0")
    a = np.full((1, 1, count), largest)
    (product,) = run(one_op("matmul", [f"*x{element}"] * 2 + [zero] * 2, f"*x{result}"), a, a.transpose(0, 2, 1))
    assert product.item() == count * largest**2


def test_erf_is_within_two_ulps():
    x = np.concatenate([np.linspace(-5, 5, 100_001), np.geomspace(1e-30, 1, 1000)]).astype("float32")
    wanted = np.array([math.erf(each) for each in x.tolist()])
    assert np.all(
        np.abs(run(one_op("erf", ["*xf32"]), x)[0] - wanted) <= 2 * np.spacing(np.abs(wanted).astype("float32"))
    )


def test_a_long_sum_across_rows_does_not_drift():
    (total,) = run(one_op("reduce_sum", ["*xf32"], attributes="axis = 0 : i32"), np.full((1_000_000, 2), 0.1))
    np.testing.assert_allclose(total, 100_000, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "types", "operands", "wanted"),
    [
        ("tosa.cast", "f32 i64", [[1e30, -1e30, 2.5, -3.5]], [2**63 - 1, -(2**63), 2, -4]),
        ("tosa.clz", "i64 i64", [[0, 1, -1, 2**62 - 1]], [64, 63, 0, 2]),
        ("arith.divsi", "i32 i32 i32", [[-7, 7], [2, -2]], [-3, -3]),
        ("arith.divui", "i8 i8 i8", [[-2], [2]], [127]),
        ("arith.ceildivsi", "i32 i32 i32", [[-7, 7, 6], [2, 2, 2]], [-3, 4, 3]),
        ("arith.floordivsi", "i32 i32 i32", [[-7], [2]], [-4]),
        ("arith.remsi", "i32 i32 i32", [[-7], [2]], [-1]),
        ("arith.shrui", "i8 i8 i8", [[-128], [7]], [1]),
        ("arith.minui", "i8 i8 i8", [[-1], [3]], [3]),
        ("arith.addi", "i1 i1 i1", [[1, 1, 0], [1, 0, 0]], [False, True, False]),
        ("arith.extui", "i8 i32", [[-1]], [255]),
        ("arith.extsi", "i1 i32", [[1, 0]], [-1, 0]),
        ("arith.trunci", "i32 i1", [[2, 3]], [False, True]),
        ("arith.uitofp", "i1 f32", [[1, 0]], [1, 0]),
        ("arith.fptosi", "f32 i32", [[-1.9, 1.9]], [-1, 1]),
        ("math.sqrt", "f64 f64", [[2.25]], [1.5]),
        ("quant.qcast", "f32 !quant.uniform<i8:f32,0.5:-3>", [[1.0, 1000.0]], [-1, 127]),
        ("quant.dcast", "!quant.uniform<u8:f32:0,{0.5:128,2.0}> f32", [[130, 130]], [1, 260]),
    ],
)
def test_values(name, types, operands, wanted):
    *inputs, result = [f"{len(wanted)}x{each}" for each in types.split()]
    assert run(one_op(name, inputs, result), *operands)[0].tolist() == wanted


def test_tensor_and_arith_ops_in_their_custom_forms():
    text = """func.func @main(%x: tensor<?x4xf32>) -> (tensor<?x4xf32>, tensor<2xi1>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %half = arith.constant 5.000000e-01 : f32
      %n = tensor.dim %x, %c0 : tensor<?x4xf32>
      %last = arith.subi %n, %c1 : index
      %row = tensor.extract_slice %x[%last, 1] [1, 2] [1, 2] : tensor<?x4xf32> to tensor<2xf32>
      %halves = tensor.splat %half[%n] : tensor<?x4xf32>
      %put = tensor.insert_slice %row into %halves[0, 0] [1, 2] [1, 1] : tensor<2xf32> into tensor<?x4xf32>
      %first = tensor.extract %x[%c0, %c1] : tensor<?x4xf32>
      %y = tensor.insert %first into %put[%last, %c0] : tensor<?x4xf32>
      %less = arith.cmpf olt, %first, %half : f32
      %more = arith.cmpi ugt, %n, %c1 : index
      %flags = tensor.from_elements %less, %more : tensor<2xi1>
      return %y, %flags : tensor<?x4xf32>, tensor<2xi1>
    }"""
    y, flags = run(text, np.arange(8).reshape(2, 4))
    assert (y.tolist(), flags.tolist()) == ([[5, 7, 0.5, 0.5], [1, 0.5, 0.5, 0.5]], [False, True])


@pytest.mark.parametrize(
    ("text", "arrays", "reason"),
    [
        (one_op("my.op", ["1xf32"]), [[1]], "does not run this op"),
        (one_op("custom", ["1xf32"], attributes='operator_name = "f"'), [[1]], "does not say what it does"),
        (one_op("intdiv", ["1xi32"] * 2, "1xi32"), [[1], [0]], "divides by 0"),
        (one_op("gather", ["1x2x1xf32", "1x1xi32"]), [[[[1], [2]]], [[-1]]], "index is -1"),
        (one_op("scatter", ["1x2x1xf32", "1x2xi32", "1x2x1xf32"]), [[[[1], [2]]], [[1, 1]], [[[1], [2]]]], "twice"),
        (one_op("logical_left_shift", ["1xi8"] * 2, "1xi8"), [[1], [8]], "shift is 8"),
        (one_op("tanh", ["1xi8"], "1xi8"), [[1]], "takes floats"),
        (one_op("bitwise_not", ["1xf32"]), [[1]], "not defined for these operands, of f32"),
        (one_op("negate", ["1xi8"], "1xi8"), [[1]], "before TOSA 1.0"),
        (one_op("builtin.unrealized_conversion_cast", ["1xf32"], "1xi32"), [[1]], "how it converts"),
        (one_op("tensor.reshape", ["4xf32", "2xi32"], "?x?xf32"), [[1, 2, 3, 4], [3, 2]], "as many elements"),
        (one_op("tensor.reshape", ["4xf32", "2xi32"], "1x4xf32"), [[1, 2, 3, 4], [2, 2]], "gives 2x2"),
    ],
)
def test_what_has_no_value_is_a_located_error(text, arrays, reason):
    with pytest.raises(tosashape.Error, match=reason) as caught:
        run(text, *arrays)
    assert caught.value.location.line == 2
