"""The repair of inexact divisions: Arm's reference model on the repaired op, against NumPy in floor mode."""

import itertools
import random
import subprocess

import numpy as np
import pytest
from interpreter import Refused, run
from windows_in_numpy import arrays, windows

import tosashape
from support import MODELS, VALIDATE_1_0, cli, needs_shared, one_op, run_tool, solve, texts, tool, verified
from tosashape.rewrites import MissingFacts, divide_exactly

ZERO = ("1xf32", "0.0")


def type_of(array):
    return "".join(f"{size}x" for size in array.shape) + "f32"


def constant(array):
    return type_of(array), array.tolist()


def random_case(name, seed):
    """The program, its input, and what floor mode computes."""
    draw, numbers = random.Random(seed).randint, np.random.default_rng(seed)
    axes, is_pool = range(3 if name == "conv3d" else 2), "pool" in name
    kernel, stride = [draw(1, 3) for _ in axes], [draw(2, 4) for _ in axes]
    dilation = [1 if is_pool else draw(1, 2) for _ in axes]
    pad = [draw(0, size - 1 if is_pool else 3) for size in kernel for _ in range(2)]
    sizes = [max((kernel[a] - 1) * dilation[a] + 1 - pad[2 * a] - pad[2 * a + 1], 1) + draw(0, 5) for a in axes]
    image = numbers.integers(-9, 9, (2, *sizes, 2)).astype(np.float32)
    view = windows(image, kernel, stride, pad, dilation, np.nan if is_pool else 0)
    if is_pool:
        is_average = name.startswith("avg")
        operands = [type_of(image), *[ZERO, ZERO] * is_average]
        attributes = ["acc_type = f32"] * is_average
        if name.endswith("adaptive"):
            operands += [kernel, stride, pad]
        else:
            attributes.append(arrays(kernel=kernel, stride=stride, pad=pad))
        expected = (np.nanmean if is_average else np.nanmax)(view, axis=(-2, -1))
        return one_op(name, operands, attributes=", ".join(attributes)), image, expected
    if name == "depthwise_conv2d":
        weight = numbers.integers(-3, 3, (*kernel, 2, 1)).astype(np.float32)
        expected = np.einsum("nhwcij,ijc->nhwc", view, weight[..., 0])
    else:
        weight = numbers.integers(-3, 3, (2, *kernel, 2)).astype(np.float32)
        expected = np.tensordot(view, np.moveaxis(weight, [0, -1], [-1, 0]), len(kernel) + 1)
    attributes = "acc_type = f32, " + arrays(stride=stride, pad=pad, dilation=dilation)
    return one_op(name, [type_of(image), constant(weight), ZERO, ZERO, ZERO], attributes=attributes), image, expected


def reference_values(text, image, folder):
    done = run_tool("tosa-translate", text, "--serialize", "-o", str(folder / "m.tosa"))
    assert done.returncode == 0, done.stderr
    np.save(folder / "in.npy", image)
    flags = "--tosa_file m.tosa --ifm_name TosaInput_0 --ifm_file in.npy --ofm_name TosaOutput_0 --ofm_file out.npy"
    command = [tool("tosa_reference_model"), "--flatbuffer_dir", ".", "--output_dir", ".", *flags.split()]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return np.load(folder / "out.npy")


OPS = "conv2d conv3d depthwise_conv2d max_pool2d avg_pool2d max_pool2d_adaptive avg_pool2d_adaptive"


@pytest.mark.parametrize(("name", "seed"), list(itertools.product(OPS.split(), range(6))))
def test_the_repaired_op_computes_what_floor_mode_does(name, seed, tmp_path):
    text, image, expected = random_case(name, seed)
    repaired = solve(text, padding="as-written").apply(fold=seed % 2 == 0).text
    np.testing.assert_allclose(reference_values(repaired, image, tmp_path), expected, rtol=1e-6)


def test_windows_that_lie_wholly_in_the_padding(tmp_path):
    attributes = "acc_type = f32, " + arrays(stride=[4, 2], pad=[5, 0, 0, 0], dilation=[1, 1])
    text = one_op(
        "conv2d", ["1x1x4x1xf32", ("1x1x1x1xf32", "2.0"), ("1xf32", "3.0"), ZERO, ZERO], attributes=attributes
    )
    repaired = solve(text, padding="as-written").apply().text
    assert reference_values(repaired, np.ones((1, 1, 4, 1), np.float32), tmp_path).tolist() == [[[[3], [3]]] * 2]


@pytest.mark.parametrize(("n", "d", "offset", "border"), [(2, 3, 0, 0), (4, 5, -1, 2), (1, 7, 0, -16), (2, 9, 1, -32)])
def test_a_repaired_resize_samples_the_same_places(n, d, offset, border, tmp_path):
    image = np.random.default_rng(0).integers(-9, 9, (1, 30, 1, 1)).astype(np.float32)
    operands = [type_of(image), [n, d, 1, 1], [offset, 0], [border, 0]]
    text = one_op("resize", operands, attributes="mode = #tosa.resize_mode<BILINEAR>")
    with pytest.raises(tosashape.ShapeConflict):
        solve(text)
    expected = np.interp(np.arange(offset, 29 * n + border + 1, d) / n, range(30), image.ravel())
    repaired = solve(text, padding="as-written").apply().text
    np.testing.assert_allclose(reference_values(repaired, image, tmp_path).ravel(), expected, atol=1e-5)
    assert solve(repaired).apply().text == repaired


POOL = """func.func @main(%x: tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32> {
  %0 = tosa.max_pool2d %x ATTRIBUTES : (tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32>
  return %0 : tensor<?x?x?x3xf32>
}
"""
DICTIONARY = POOL.replace("ATTRIBUTES", "{" + arrays(kernel=[3, 3], pad=[1, 1, 0, 0], stride=[2, 2]) + "}")
STAMPED = f'module attributes {{tosa.fbs_version = "1.0.0"}} {{\n{POOL}}}'
CLAUSES = STAMPED.replace("ATTRIBUTES", "kernel([3, 3]) stride([2, 2]) pad([1, 1, 0, 0])")


@pytest.mark.parametrize(("text", "verifier"), [(DICTIONARY, "mlir-opt-22"), (CLAUSES, "tosa-opt")])
@pytest.mark.parametrize("facts", [{"inputs": "arg0:?x8x8x3"}, {"assume": ["H % 2 == 0", "W % 2 == 0"]}])
def test_symbols_may_remain_where_the_remainder_is_a_number(text, verifier, facts):
    solution = solve(text, padding="as-written", **facts)
    for repaired in solution.apply(), solution.apply(keep_signature=True), divide_exactly(solution):
        assert "1, 0, 0, 0" in repaired.text
        assert tosashape.solve(repaired, "arg0:5x8x8x3").results == [(5, 4, 3, 3)]
        verified(repaired.text, verifier)
    assert texts(tosashape.solve(solution.apply()).results) == texts(solution.results)


def test_a_remainder_that_depends_on_a_symbol_fails_and_writes_nothing(tmp_path):
    with pytest.raises(MissingFacts, match=r"<string>:2:8: error: .* its remainder, .*H.*, is not one number"):
        solve(DICTIONARY, padding="as-written").apply()
    done = cli("infer", "-", "--padding", "as-written", "-o", tmp_path / "out.mlir", stdin=DICTIONARY)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])


def test_the_rules_of_0_80_repair_a_new_file_and_leave_an_old_one():
    assert "tosa.slice" in solve(CLAUSES, "arg0:1x8x8x3", spec="0.80").apply().text
    old = solve(DICTIONARY, "arg0:1x8x8x3", spec="0.80").apply().text
    assert "tosa.slice" not in old
    verified(old, "mlir-opt-19")


def test_padding_that_is_computed_is_trimmed_by_shape_arithmetic():
    text = """func.func @main(%x: tensor<1x8x9x3xf32>) -> tensor<*xf32> {
      %k = tosa.const_shape values(dense<3> : tensor<2xindex>) : () -> !tosa.shape<2>
      %s = tosa.const_shape values(dense<2> : tensor<2xindex>) : () -> !tosa.shape<2>
      %pad = tosa.concat_shape %s, %s : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<4>
      %0 = tosa.max_pool2d_adaptive %x, %k, %s, %pad
        : (tensor<1x8x9x3xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<*xf32>
      return %0 : tensor<*xf32>
    }"""
    repaired = solve(text, padding="as-written").apply(fold=False).text
    assert "tosa.sub_shape %pad" in repaired
    assert solve(repaired).results == [(1, 5, 6, 3)]
    verified(repaired, "tosa-opt")


def test_a_block_scaled_convolution_has_its_scale_sliced_too():
    image, weight = ["1x4x3x32xf8E4M3FN", "1x4x3x1xf8E8M0FNU"], ["2x1x1x32xf8E4M3FN", "2x1x1x1xf8E8M0FNU"]
    operands = [*image, *weight, "2xf32", [0, 0, 0, 0], [2, 2], [1, 1]]
    text = one_op("conv2d_block_scaled", operands, attributes="block_size = #tosa.block_size<BLOCK_SIZE_32>")
    repaired = solve(text, padding="as-written").apply().text
    assert (repaired.count("tosa.slice"), solve(repaired).results) == (2, [(1, 2, 2, 2)])
    verified(repaired, "tosa-opt")


@needs_shared
def test_resnet50_at_224_passes_strict_validation():
    model = tosashape.load(MODELS / "tflite/resnet50.dynamic.mlir")
    text = tosashape.solve(model, "arg0:1x224x224x3", padding="as-written").apply(static=True).text
    verified(verified(text, "mlir-opt-22", "--mlir-print-op-generic"), "tosa-opt", *VALIDATE_1_0)
    assert solve(text).apply().text == text


@pytest.mark.parametrize("mode", ["symmetric", "as-written"])
def test_a_cut_under_a_kept_signature_cuts_no_batch(mode):
    attributes = "kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>"
    text = one_op("max_pool2d", ["?x9x9x1xf32"], "2x4x4x1xf32", attributes)
    written = solve(text, padding=mode).apply(keep_signature=True).text
    verified(written)
    assert run(written, np.ones((2, 9, 9, 1)))[0].shape == (2, 4, 4, 1)
    with pytest.raises(Refused):
        run(written, np.ones((3, 9, 9, 1)))
