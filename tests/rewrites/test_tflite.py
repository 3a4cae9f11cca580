"""Dynamic exports of tosa-converter-for-tflite, judged by what TensorFlow computed for their source models."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from interpreter import run

import tosashape
from support import ROOT, SHARED, VALIDATE_1_0, cli, needs_shared, one_op, solve, texts, tool, verified
from tosashape.rewrites.building.missing import MissingFacts
from tosashape.vocabulary import rule

DATA = ROOT / "tests" / "data" / "tflite"
with np.load(DATA / "tensorflow.npz") as stored:
    ARRAYS = dict(stored)
CASES = sorted({key.rpartition(".")[0] for key in ARRAYS})
MEANS = [case for case in CASES if case.startswith("mean")]
WEIGHTED = SHARED / "weighted" / "tflite"
IMAGE = "arg0:1x7x6x3"


def source(name):
    return (DATA / f"{name.partition('.')[0]}.mlir").read_text()


def facts(array):
    return "arg0:" + "x".join(map(str, array.shape))


def assert_right(text, case, batch=1):
    given, wanted = (np.repeat(ARRAYS[f"{case}.{side}"], batch, axis=0) for side in ("in", "out"))
    (found,) = run(text, given)
    assert found.shape == wanted.shape
    np.testing.assert_allclose(found.astype(float), wanted, atol=1 if wanted.dtype == np.int8 else 1e-5)


def reason_of(text, *args, fold=True):
    with pytest.raises(MissingFacts) as caught:
        solve(text, *args).apply(static=True, fold=fold)
    assert "missing" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("case", CASES)
def test_an_export_becomes_tosa_with_tensorflows_numbers(case):
    assert solve(source(case)).exact
    text = solve(source(case), facts(ARRAYS[f"{case}.in"])).apply(static=True).text
    assert "tfl." not in text
    assert "tosa.slice" not in text or case.startswith(("convolutions", "grouped", "pools"))
    verified(text, "mlir-opt-22", *VALIDATE_1_0)
    assert_right(text, case)
    assert solve(text).apply().text == text


@pytest.mark.parametrize("name", ["convolutions", "grouped", "transposed", "upsampling", "mean"])
def test_the_batch_may_stay_open(name):
    text = solve(source(name), "arg0:?x7x6x3").apply().text
    assert "tfl." not in verified(text)
    assert_right(text, f"{name}.7x6", batch=3)


@pytest.mark.parametrize("name", ["convolutions", "transposed", "mean"])
def test_under_a_kept_signature(name):
    text = solve(source(name), IMAGE).apply(keep_signature=True).text
    assert "%arg0: tensor<?x?x?x3xf32>" in verified(text)
    assert "tfl." not in text
    assert_right(text, f"{name}.7x6")


@pytest.mark.parametrize("name", ["convolutions", "transposed", "upsampling", "mean"])
def test_resizing_a_batch_of_one(name):
    fixed = source(name).replace("tensor<?x", "tensor<1x")
    assert_right(solve(fixed, "arg0:2x7x6x3", resize=True).apply(static=True).text, f"{name}.7x6", batch=2)


def test_resizing_to_no_one_size_keeps_what_the_ops_say():
    assert texts(solve(source("convolutions"), resize=True).inputs) == ["(N, H, W, 3)"]


def test_ops_stay_while_their_sizes_are_open():
    model = solve(source("transposed")).apply()
    assert model.text.count('"tfl.transpose_conv"') == 2
    assert not model.changes
    with pytest.raises(MissingFacts, match="2 facts are missing"):
        solve(source("transposed"), "arg0:1x?x?x3").apply(static=True)


def test_a_users_rule_wins_and_its_op_stays():
    own = rule("tfl.max_pool_2d", retypes=True)(lambda op: (1, 9, 9, 3))
    text = solve(source("pools"), IMAGE, rules=own).apply(static=True).text
    assert "-> tensor<1x9x9x3xf32>" in text
    assert re.findall(r"tfl\.\w+", text) == ["tfl.max_pool_2d"]


def test_a_shape_that_is_still_used_becomes_a_constant():
    text = solve(one_op("tfl.shape", ["?x3xf32"], "2xi32"), "arg0:5x3").apply(static=True).text
    assert run(text, np.zeros((5, 3), "f4"))[0].tolist() == [5, 3]


def resize(name, old, new, attributes="half_pixel_centers = true"):
    return one_op(f"tfl.resize_{name}", [f"1x{old}x2x1xf32", ("2xi32", [new, 2])], attributes=attributes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (source("convolutions_int8"), "'tfl.conv_2d' cannot be lowered: it is quantised"),
        (source("dilated"), "'tfl.space_to_batch_nd' cannot be lowered: there is no rule"),
        (source("pools").replace("f32", "i8"), "it is quantised"),
        (source("pools").replace("RELU6", "SIGN_BIT"), "no activation SIGN_BIT"),
        (resize("bilinear", 64, 2), "from 64 to 2 is beyond"),
        (resize("nearest_neighbor", 2, 41), "picks other elements"),
        (resize("bilinear", 4, 8, "half_pixel_centers = true, align_corners = true"), "both"),
        (resize("bilinear", 4, 8, "align_corners = maybe"), "'align_corners' must be true or false"),
        (source("mean_int8"), "multiplier of 0"),
    ],
    ids=range(9),
)
def test_static_says_why_not_and_asks_for_no_facts(text, words):
    assert words in reason_of(text)


def test_no_fold_lowers_nothing_but_still_repairs():
    assert '"tfl.conv_2d"' in solve(source("convolutions"), IMAGE).apply(fold=False).text
    assert "--no-fold" in reason_of(source("convolutions"), IMAGE, fold=False)
    assert_right(solve(source("mean"), IMAGE).apply(fold=False).text, "mean.7x6")


@pytest.mark.parametrize("case", MEANS)
def test_an_open_count_is_computed_at_run_time(case):
    solution = solve(solve(source(case)).apply().text)
    assert not solution.warnings
    assert "any" in repr(solution)
    assert solution.apply().text == solution.model.text
    assert_right(solution.model.text, case, batch=2)
    static = solve(solution.model.text, facts(ARRAYS[f"{case}.in"])).apply(static=True).text
    assert_right(verified(static, "mlir-opt-22", *VALIDATE_1_0), case)


def sums_and_means(steps, constant, channels=3):
    """Each step is the axes that are summed and then scaled by the one constant. Each starts from the input."""
    type = f"tensor<1x?x?x{channels}xf32>"
    lines, results = [], {}
    for step, axes in enumerate(steps):
        value, dims = "%x", ["1", "?", "?", str(channels)]
        for axis in axes:
            before, dims[axis] = f"tensor<{'x'.join(dims)}xf32>", "1"
            after = f"tensor<{'x'.join(dims)}xf32>"
            lines.append(f"%s{step}_{axis} = tosa.reduce_sum {value} {{axis = {axis} : i32}} : ({before}) -> {after}")
            value = f"%s{step}_{axis}"
        lines.append(f"%m{step} = tosa.mul {value}, %c, %z : ({after}, tensor<1x1x1x1xf32>, tensor<1xi8>) -> {after}")
        results[f"%m{step}"] = after
    body, types = "\n".join(lines), ", ".join(results.values())
    return f"""func.func @main(%x: {type}) -> ({types}) {{
%c = "tosa.const"() <{{values = dense<{constant}> : tensor<1x1x1x1xf32>}}> : () -> tensor<1x1x1x1xf32>
%z = "tosa.const"() <{{values = dense<0> : tensor<1xi8>}}> : () -> tensor<1xi8>
{body}
return {", ".join(results)} : {types}
}}"""


@pytest.mark.parametrize("inputs", [IMAGE, "arg0:1x7x?x3", None])
def test_a_shared_constant_is_split_and_a_plain_sum_is_not_counted(inputs):
    text = solve(sums_and_means([[1], [2], [1, 2]], "-1.08420217E-19"), inputs).apply().text
    assert "E-19" not in verified(text)
    x = ARRAYS["mean.7x6.in"]
    wanted = x.mean(1, keepdims=True), x.mean(2, keepdims=True), x.sum(1, keepdims=True).mean(2, keepdims=True)
    for found, each in zip(run(text, x), wanted, strict=True):
        np.testing.assert_allclose(found, each, atol=1e-5)


def test_forgotten_types_are_no_evidence_of_what_a_mean_covers():
    assert_right(solve(source("mean"), IMAGE, forget=True).apply().text, "mean.7x6")
    with pytest.raises(MissingFacts, match="which of the sums"):
        solve(sums_and_means([[2, 3]], "-1.08420217E-19"), IMAGE, forget=True).apply()


@pytest.mark.parametrize("name", ["mean", "transposed"])
def test_in_a_callee(name):
    image, result = re.search(r"@main\(%arg0: (.*?)\) -> (\S+)", source(name)).groups()
    call = f"%0 = func.call @inner(%x) : ({image}) -> {result}"
    caller = f"func.func @main(%x: {image}) -> {result} {{\n{call}\nreturn %0 : {result}\n}}\n"
    text = source(name).replace("func.func @main", caller + "func.func private @inner")
    assert_right(solve(text, IMAGE).apply(static=True).text, f"{name}.7x6")


def test_a_mean_that_reads_two_ways_is_refused():
    """With an even number of channels, a mean over the last two axes is written as infinity too."""
    assert "which of the sums" in reason_of(sums_and_means([[1, 2, 3]], "0x7F800000", channels=4))


@pytest.mark.parametrize(("constant", "warnings"), [("0.25", 1), ("1.0", 0)])
def test_a_finite_constant_stays(constant, warnings):
    solution = solve(sums_and_means([[1]], constant), IMAGE)
    assert len(solution.warnings) == warnings
    assert f"dense<{constant}>" in solution.apply().text


def test_infer_says_what_it_changed_in_place_of_the_warning():
    assert "warning: this constant scales a sum" in cli("show", DATA / "mean.mlir").stderr
    done = cli("infer", DATA / "mean.mlir", "-i", IMAGE, "--strict")
    assert done.returncode == 0
    assert re.fullmatch(r".*mean.mlir: note: repaired 1 mean .* \(line 4\)\n", done.stderr)
    (change,) = texts(solve(source("pools"), IMAGE).apply().changes)
    assert change == "lowered 1 tfl.max_pool_2d, 1 tfl.average_pool_2d to TOSA (lines 3, 4)"


@pytest.mark.parametrize("inputs", [IMAGE, None])
def test_a_mean_in_a_flatbuffer(tmp_path, inputs):
    translate, path = tool("tosa-translate"), tmp_path / "model.tosa"
    text = verified(source("mean_of_rows"), "mlir-opt-22", "--mlir-print-op-generic")
    subprocess.run([translate, "--serialize", "-o", path], input=text, text=True, capture_output=True, check=True)
    tosashape.solve(tosashape.load(path), inputs).apply().save(path)
    done = subprocess.run([translate, "--deserialize", path], capture_output=True, text=True, check=True)
    assert_right(done.stdout, "mean_of_rows.7x6")


def test_other_models_import_none_of_this():
    program = (
        "import json, sys, tosashape\n"
        "tosashape.solve(tosashape.load('examples/unet.dynamic.mlir'), 'arg0:1x3x8x8').apply(static=True)\n"
        "print(json.dumps(list(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)
    assert [name for name in json.loads(done.stdout) if name.endswith((".tflite", ".means"))] == []


@needs_shared
@pytest.mark.parametrize("path", sorted(WEIGHTED.glob("*.dynamic.mlir")), ids=lambda path: path.stem)
def test_the_weighted_exports_give_the_frameworks_numbers(path):
    name = path.name.partition(".")[0]
    if name == "deeplab":
        assert "space_to_batch_nd" in reason_of(path.read_text(), "arg0:1x48x48x3")
        return
    padding = "symmetric" if name in ("resnet", "probe_valid_s2") else None
    with np.load(WEIGHTED / f"{name}.npz") as arrays:
        for case in [key.removesuffix(".out0") for key in arrays if key.endswith(".out0")]:
            given, wanted = arrays[f"{case}.in0"], arrays[f"{case}.out0"]
            text = solve(path.read_text(), facts(given), padding=padding).apply(static=True).text
            np.testing.assert_allclose(run(text, given)[0], wanted, atol=2e-4 * np.abs(wanted).max())


def test_resizing_tells_what_it_had_to_repair_and_lower():
    for name, kind in ("mean", "mean"), ("pools", "lowering"):
        text = source(name).replace("<?x", "<2x")
        changes = solve(text, IMAGE, resize=True).apply().changes
        plain = solve(source(name), IMAGE).apply().changes
        assert [each.kind for each in changes] == [kind]
        assert list(map(str, changes)) == list(map(str, plain))
