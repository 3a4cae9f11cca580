"""MACs, weights and the peak of memory, against a plain count of the static model at each size."""

import json

import pytest
from plain_count import plain_count

import tosashape
from support import EXAMPLES, MANIFEST, MODELS, SHARED, cli, evaluate, needs_shared, one_op, solve

UNET = EXAMPLES / "unet.dynamic.mlir"
PURE = [entry["file"] for entry in MANIFEST if entry.get("pure_tosa")]


def figures(solution, **symbols):
    cost = solution.cost
    return tuple(evaluate(figure, **symbols) for figure in (cost.macs, cost.weight_bytes, cost.peak_bytes))


def function(arguments, result, *lines, name="main"):
    """`T` is a tensor of `?x8` floats."""
    text = f"func.func @{name}({arguments}) -> ({result}) {{\n" + "\n".join(lines) + "\n}\n"
    return text.replace("T", "tensor<1x?x8xf32>")


WEIGHT = '%w = "tosa.const"() <{values = dense<1.0> : tensor<1x8x8xf32>}> : () -> tensor<1x8x8xf32>'
ZERO = '%z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>'
CLAMP = "{min_val = 0.0 : f32, max_val = 6.0 : f32} : (T) -> T"


def matmul(result, operand):
    return f"{result} = tosa.matmul {operand}, %w, %z, %z : (T, tensor<1x8x8xf32>, tensor<1xf32>, tensor<1xf32>) -> T"


@needs_shared
@pytest.mark.parametrize("file", PURE)
def test_formulas_agree_with_a_plain_count(file):
    solution = tosashape.solve(tosashape.load(MODELS / file))
    if (repaired := solution.apply()).changes:  # a cost is that of the file as written, and a repair adds constants
        solution = tosashape.solve(repaired)
    assert not solution.cost.omitted
    for example in solution.sample(2, seed=1, largest=300) + solution.sample(2)[-1:] * bool(solution.conditions):
        point = solution.at(example.symbols)
        counted = plain_count(point.apply().text)
        assert figures(solution, **example.symbols) == figures(point) == counted


@needs_shared
@pytest.mark.parametrize(
    ("file", "padding"),
    [
        ("tflite/mobilenet_int8", None),  # its mean divides at run time
        ("tflite/mobilenet_int8", "same"),
        ("tflite/probe_valid_s2", "symmetric"),  # a slice drops the remainder
        ("tflite/resnet", "symmetric"),
        ("executorch/unet", "symmetric"),
        ("torch-mlir/mobilenet", "symmetric"),  # its global pool becomes sums
        ("torch-mlir/gpt2", None),  # its mask is computed
    ],
)
def test_a_resized_model_costs_what_its_static_form_does(file, padding):
    model = tosashape.load(SHARED / "weighted" / f"{file}.static.mlir")
    solution = tosashape.solve(model, resize=True, padding=padding)
    for example in solution.sample(4, seed=2, largest=64):
        sized = tosashape.solve(model, example, resize=True, padding=padding)
        macs, weights, peak = plain_count(sized.apply().text)
        for found in figures(solution, **example.symbols), figures(sized):
            assert found == (macs, pytest.approx(weights, abs=32), peak)


@needs_shared
def test_members_that_never_win_are_dropped():
    solution = tosashape.solve(tosashape.load(MODELS / "tflite/resnet50.dynamic.mlir"))
    small, large = sorted((str(layer.alive_bytes) for layer in solution.cost.peaks), key=len, reverse=True)
    at = [{"N": 1, "H": size, "W": size} for size in (1, 225)]
    assert {evaluate(f"{small} > {large}", **each) for each in at} == {True, False}


def test_the_peak_is_named():
    cost = tosashape.solve(tosashape.load(UNET)).cost
    assert (str(cost.peak_bytes), [str(each) for each in cost.peaks]) == ("128*H*N*W", ["%72 = concat (line 75)"])
    assert sum(layer.macs for layer in cost.layers) == cost.macs


@pytest.mark.parametrize(("returned", "peak"), [("%1, %1", 2), ("%0, %1", 2), ("%x, %1", 2), ("%x, %0", 3)])
def test_only_an_op_that_feeds_nothing_else_is_fused(returned, peak):
    lines = [WEIGHT, ZERO, matmul("%0", "%x"), f"%1 = tosa.clamp %0 {CLAMP}", f"return {returned} : T, T"]
    solution = solve(function("%x: T", "T, T", *lines), ["1xLx8"])
    assert figures(solution, L=5) == (5 * 64, 260, peak * 5 * 32)
    assert len(solution.cost.layers) == 1 + ("%0" in returned)


@pytest.mark.parametrize(
    ("element", "size"),
    [
        ("i1", 96),
        ("i4", 48),
        ("i48", 576),
        ("bf16", 192),
        ("f6E2M3FN", 72),
        ("!quant.uniform<i8:f32, 0.5>", 96),
        ("!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>", 51),
    ],
)
def test_bytes_of_each_type(element, size):
    assert solve(one_op("identity", [f"3x32x{element}"], f"3x32x{element}")).cost.peak_bytes == 2 * size


def test_a_last_half_byte_counts():
    assert figures(solve(one_op("identity", ["?xi4"], "?xi4"), ["[L]"]), L=3) == (0, 0, 4)


@pytest.mark.parametrize(
    ("op", "operands", "result", "macs"),
    [
        ("tfl.conv_2d", ["1x8x8x3xf32", "5x3x3x3xf32", "5xf32"], "1x8x8x5xf32", 320 * 27),
        ("tfl.depthwise_conv_2d", ["1x8x8x3xf32", "1x3x3x6xf32", "6xf32"], "1x8x8x6xf32", 384 * 9),
        ("tosa.fully_connected", ["2x3xf32", "5x3xf32", "5xf32"], "2x5xf32", 30),
        ("tosa.matmul_t", ["1x2x3xf32", "1x5x3xf32", "1xf32", "1xf32"], "1x2x5xf32", 30),
    ],
)
def test_macs_of_other_products(op, operands, result, macs):
    steps = [f"{name}{axis} = 1 : i32" for name in ("stride_", "dilation_") for axis in "hw"]
    attributes = ", ".join(steps).replace("dilation_h", "dilation_h_factor").replace("dilation_w", "dilation_w_factor")
    attributes += ', padding = "SAME", fused_activation_function = "NONE", depth_multiplier = 2 : i32'
    assert solve(one_op(op, operands, result, attributes if "tfl" in op else "")).cost.macs == macs


def test_a_branch_costs_its_dearer_side():
    then = [matmul("%a", "%x"), matmul("%b", "%a"), "tosa.yield %b : T"]
    otherwise = [matmul("%d", "%x"), "tosa.yield %d : T"]
    branch = ['%0 = "tosa.cond_if"(%c) ({', *then, "}, {", *otherwise, "}) : (tensor<i1>) -> T"]
    solution = solve(function("%x: T, %c: tensor<i1>", "T", WEIGHT, ZERO, *branch, "return %0 : T"), ["1xLx8"])
    assert figures(solution, L=5) == (2 * 5 * 64, 260, 3 * 160 + 1)
    assert not solution.cost.omitted


def test_a_loop_counts_once_and_says_so():
    test = ["^bb0(%a: T):", "tosa.yield %c : tensor<i1>"]
    body = ["^bb0(%b: T):", matmul("%d", "%b"), "tosa.yield %d : T"]
    loop = ['%0 = "tosa.while_loop"(%x) ({', *test, "}, {", *body, "}) : (T) -> T"]
    solution = solve(function("%x: T, %c: tensor<i1>", "T", WEIGHT, ZERO, *loop, "return %0 : T"), ["1xLx8"])
    assert figures(solution, L=5) == (5 * 64, 260, 2 * 160 + 1)
    assert not solution.cost.exact
    with pytest.raises(tosashape.Undecided, match="one pass of this loop"):
        solution.prove("macs <= 64*L")
    assert solution.prove("peak_bytes == 64*L + 1")


def test_each_call_counts_and_its_weights_once():
    text = function("%x: T", "T", WEIGHT, ZERO, matmul("%0", "%x"), "return %0 : T", name="f0")
    for depth in range(1, 31):
        calls = [f"%0 = call @f{depth - 1}(%x) : (T) -> T", f"%1 = call @f{depth - 1}(%0) : (T) -> T", "return %1 : T"]
        text += function("%x: T", "T", *calls, name=f"f{depth}")
    assert figures(solve(text, ["1xLx8"], function="f30"), L=5) == (2**30 * 5 * 64, 260, 31 * 160)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("%0 = call @main(%x) : (T) -> T", "what this calls is not counted"),
        ('%0 = "other.op"(%x) : (T) -> T', "the MACs of 'other.op' are not counted"),
    ],
)
def test_what_is_left_out_is_named(line, reason):
    text = function("%x: T", "T", line, "return %0 : T")
    assert [note.message for note in solve(text).cost.omitted] == [reason]
    with pytest.raises(tosashape.Undecided, match=reason):
        solve(text, assume="macs < 100")


def test_an_unranked_tensor_is_left_out():
    assert "left out of peak_bytes" in str(solve(one_op("abs", ["*xf32"])).cost)


def test_too_many_unrelated_sizes_are_refused():
    with pytest.raises(tosashape.Undecided, match="over 200 unrelated sizes"):
        str(solve(one_op("concat", ["?xf32"] * 300, attributes="axis = 0 : i32")).cost)


def test_figures_in_questions():
    model = tosashape.load(UNET)
    solution = tosashape.solve(model)
    assert solution.bounds("macs").least.value == solution.at(N=1, H=8, W=8).cost.macs
    assert solution.prove("peak_bytes >= 8192") and not solution.prove("peak_bytes > 8192")
    assert len(solution.sample(9, where="peak_bytes <= 2 * 8192")) == 4
    limited = tosashape.solve(model, assume=["peak_bytes <= 512 * 1024", "H == W"])
    assert limited.bounds("H").greatest.value == 64
    assert not limited.accepts(N=1, H=72)
    assert "tensor<1x2x64x64xf32>" in limited.at(N=1, H=64).apply(annotate=True).text


def test_a_users_own_symbol_wins():
    solution = tosashape.solve(tosashape.load(UNET), ["[macs, 3, 8, 8]"], assume="macs <= 4 and peak_bytes <= 30000")
    assert solution.bounds("macs").greatest.value == 3


@needs_shared
@pytest.mark.parametrize(("padding", "step"), [(None, 16), ("same", 1)])
def test_the_largest_image_for_a_budget(padding, step):
    model, budget = tosashape.load(SHARED / "weighted/tflite/mobilenet_int8.static.mlir"), 512 * 1024
    options = {"resize": True, "padding": padding}
    side = tosashape.solve(model, assume=["H == W", f"peak_bytes <= {budget}"], **options).bounds("H").greatest.value
    fitting, larger = (tosashape.solve(model, [(1, size, size, 3)], **options).apply() for size in (side, side + step))
    assert plain_count(fitting.text)[2] <= budget < plain_count(larger.text)[2]


@pytest.mark.parametrize(("inputs", "text"), [((), "is at least 8192"), (["1x3x16x8"], "is 16384")])
def test_a_budget_that_nothing_meets(inputs, text):
    with pytest.raises(tosashape.ShapeConflict) as caught:
        tosashape.solve(tosashape.load(UNET), inputs, assume="peak_bytes <= 1000")
    assert caught.value.message == f"--assume 'peak_bytes <= 1000' cannot hold: peak_bytes {text}"
    assert [step["op"] for step in caught.value.to_json()["conflicts"][0]["steps"]] == ["tosa.concat", None]
    assert "unsat-core" in caught.value.to_smtlib()


def test_json():
    data = json.loads(cli("cost", UNET, "--json", "--all", "--set", "N=1").stdout)
    assert (data["format"], data["status"], data["exact"]) == (1, "ok", True)
    assert (data["macs"], data["weight_bytes"], data["peak_bytes"]) == ("8968*H*W", 483340, "128*H*W")
    assert data["peaks"][0] in data["layers"]
    assert data["layers"][1]["fused"] == ["tosa.clamp"]
