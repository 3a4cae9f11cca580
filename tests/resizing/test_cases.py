"""Small files that each showed a wrong model or a false answer. Each has its command and the right answer on top."""

import json

import numpy as np
import pytest
from interpreter import run
from program_writer import sample

import tosashape
from support import EXAMPLES, ROOT, SHARED, cli, needs_shared

CASES = ROOT / "tests/data/resize"
INTEGER_POOL = CASES / "integer_pool_takes_the_blame.mlir"


def resized(name, inputs, **options):
    return tosashape.solve(tosashape.load(CASES / name), inputs, resize=True, **options)


def asked(name, inputs, **options):
    with pytest.raises(tosashape.ShapeConflict) as raised:
        resized(name, inputs, **options).apply()
    return {each.id: [option.name for option in each.options] for each in raised.value.questions}


@pytest.mark.parametrize(
    ("name", "inputs", "options", "result"),
    [
        ("aligned_integer_resize.mlir", "arg0:1x3x4x2", {"interpolation": "factor"}, (1, 33, 49, 2)),
        ("grouped_cut.mlir", "x:1x13x21x4", {"padding": "symmetric"}, (1, 6, 10, 6)),
        ("halving_an_odd_size.mlir", "x:1x18x22x2", {"interpolation": "factor"}, (1, 9, 11, 2)),
        ("leading_pad.mlir", "x:1x13x20x1", {"choose": "padding=symmetric:kept"}, (1, 6, 10, 1)),
        ("map_of_one_cell.mlir", "arg0:1x8x9x1", {"choose": "one=grows"}, (1, 6, 7, 2)),
        (
            "nearest_to_lateral_size.mlir",
            "arg0:1x30x44x3",
            {"padding": "symmetric", "choose": "resize=match:floor"},
            (1, 330, 2),
        ),
        ("state_with_batch_second.mlir", "arg0:3x4,arg1:2x3x4", {}, (2, 3, 4)),
        ("time_major_result.mlir", "arg0:2x5x6", {"results": "0:5x2x6"}, (5, 2, 6)),
        ("tfl_lstm.mlir", "arg0:1x9x3", {}, (1, 9, 2)),
        ("custom_rule_still_pins.mlir", "x:3x6x8x4", {"rules": CASES / "custom_rule_still_pins.py"}, (3, 12, 16, 1)),
    ],
)
def test_a_case_gives_its_answer(name, inputs, options, result):
    written = resized(name, inputs, **options).apply()
    assert tosashape.solve(tosashape.parse(written.text), rules=options.get("rules", ())).results == [result]


@pytest.mark.parametrize(
    ("name", "inputs", "options", "question", "names"),
    [
        ("decode_position.mlir", "arg2:1x3x40x8", {}, "position.1", {"length", "fixed"}),
        ("leading_pad.mlir", "x:1x13x20x1", {"padding": "symmetric"}, "padding.1", {"symmetric:cut", "symmetric:kept"}),
        ("map_of_one_cell.mlir", "arg0:1x8x9x1", {}, "one.1", {"grows", "stays"}),
        ("pad_to_cache.mlir", "arg0:1x40x6", {}, "pad.1", {"fixed", "total"}),
        ("sliding_window.tosa", "arg0:1x64x6", {}, "mask.1", {"causal", "window:32"}),
        ("time_major_result.mlir", "arg0:2x5x6", {}, "batch.1", {"axis:0", "axis:1"}),
    ],
)
def test_an_ambiguous_one_is_asked_about(name, inputs, options, question, names):
    found = asked(name, inputs, **options)
    assert list(found) == [question]
    assert names <= set(found[question])


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("decode_position.mlir", "position.1=length"),
        ("pad_to_cache.mlir", "pad.1=total"),
        ("sliding_window.tosa", "mask.1=window:24"),
    ],
)
def test_its_data_finds_the_answer(name, flag, tmp_path):
    data, out = (CASES / name).with_suffix(".npz"), tmp_path / name
    done = cli("infer", CASES / name, "--resize", "--check", data, "-o", out)
    assert (done.returncode, f"matches with --choose {flag}: largest error" in done.stderr) == (0, True), done.stderr
    assert cli("run", out, data).returncode == 0


def test_one_cache_takes_the_others_and_the_mask_along():
    solution = resized("decode_position.mlir", "arg3:1x3x40x8", choose={"position": "length"})
    stored = np.load(CASES / "decode_position.npz")
    inputs = [stored[f"new.in{index}"] for index in range(4)]
    assert solution.inputs == [each.shape for each in inputs]
    assert resized("decode_position.mlir", "arg1:1x1x1x41").inputs == solution.inputs
    np.testing.assert_allclose(run(solution.apply().text, *inputs)[0], stored["new.out0"], atol=1e-4)


def test_a_grouped_convolution_reads_the_rows_that_its_cut_took():
    x = sample((1, 13, 21, 4))
    (found,) = run(resized("grouped_cut.mlir", [x.shape], padding="symmetric").apply().text, x)
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (1, 2))[:, ::2, ::2]
    np.testing.assert_allclose(found, windows.reshape(1, 6, 10, 2, -1).sum(-1).repeat(3, -1), 1e-5, 1e-5)


@pytest.mark.parametrize("rows", [4, 12])
def test_the_last_of_a_cumulative_sum_stays_the_last(rows):
    x = np.abs(sample((1, rows, 9))) + 1
    (found,) = resized("cumsum_last.tosa", [x.shape]).apply().run(x)
    np.testing.assert_allclose(found, x.cumsum(1) / x.sum(1, keepdims=True), 1e-5)


def test_a_stride_gets_the_blame_and_not_the_pool():
    done = cli("infer", INTEGER_POOL, "--resize", "-i", "arg0:1x11x12x1")
    assert done.returncode == 1
    for text in "[conv2d.stride]", "-i arg0:1x10x12x1, or -i arg0:1x12x12x1", "fit with --padding same":
        assert text in done.stderr


def test_questions_see_the_symbols_of_a_pool_of_integers():
    solution = tosashape.solve(tosashape.load(INTEGER_POOL), resize=True, assume="H == W and peak_bytes <= 512")
    assert (solution.bounds("H").least.value, solution.bounds("H").greatest.value) == (2, 16)


def test_such_a_pool_is_written_only_for_numbers(tmp_path):
    solution = resized(INTEGER_POOL.name, "arg0:1xHxWx1")
    for write in solution.apply, lambda: solution.model.save(tmp_path / "m.mlir"):
        with pytest.raises(tosashape.ShapeConflict, match="needs its size as a number"):
            write()
    assert solution.at(H=12, W=16).apply().text == resized(INTEGER_POOL.name, "arg0:1x12x16x1").apply().text


def test_apply_without_inputs_is_infer():
    path = EXAMPLES / "resnet.mlir"
    solution = tosashape.solve(tosashape.load(path), resize=True)
    assert solution.apply().text == cli("infer", path, "--resize").stdout
    assert "tensor<2x32x48x3xf32>" in solution.at(N=2, H=32, W=48).apply().text


@pytest.mark.parametrize(("old", "new"), [(16, 9), (16, 20), (16, 64)])
def test_a_mean_of_integers_has_the_converters_multiplier_and_shift(old, new):
    """TFLite's converter shifts by the count's whole logarithm, and then divides by the count."""
    text = (ROOT / "tests/data/deployment/mobilenet_int8.static.mlir").read_text()
    height, width = {9: (48, 48), 20: (64, 80), 64: (128, 128)}[new]

    def mean_of(model):
        ops = model.module.functions[0].body.ops
        (op,) = [op for op in ops if op.name == "tosa.rescale" and op.operands[0].owner.name == "tosa.reduce_sum"]
        return [tosashape.ir.constants.read_constant(model.module, value).first() for value in op.operands[1:3]]

    scales, shift = mean_of(model := tosashape.parse(text))  # a count of 16 leaves the multiplier as it is
    found = mean_of(tosashape.solve(model, [(1, height, width, 3)], resize=True).apply())
    assert found == [(scales << new.bit_length() - 1) // new, shift + new.bit_length() - old.bit_length()]


def test_the_report_shows_what_is_open_what_was_read_and_what_holds_a_dim():
    pytest.importorskip("jinja2")
    page = resized("decode_position.mlir", "arg2:1x3xSx8").report()
    assert "--choose position=length" in page
    assert "Solved exactly" not in page
    page = tosashape.solve(tosashape.load(EXAMPLES / "resnet.mlir"), resize=True).report()
    for text in ">Resized<", "its weights are made for that size", "a mean: 1/n":
        assert text in page


def test_a_question_about_values_holds_up_only_infer():
    facts = CASES / "decode_position.mlir", "--resize", "-i", "arg2:1x3x40x8"
    assert [cli(command, *facts).returncode for command in ("show", "cost", "infer")] == [0, 0, 1]
    (question,) = json.loads(cli("show", *facts, "--json").stdout)["questions"]
    assert (question["id"], question["options"][0]["results"]) == ("position.1", [[1, 1, 50]])


@needs_shared
def test_an_int8_softmax_that_grows_is_asked_about():
    model = tosashape.load(SHARED / "upstream/published/int8_attention_50.tosa")
    assert [each.kind for each in tosashape.solve(model, "arg0:1x250x384", resize=True).questions] == ["range"]
    assert not tosashape.solve(model, "arg0:1x30x384", resize=True).questions
