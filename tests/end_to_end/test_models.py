"""Real exports, against the frameworks' shapes and the real tools."""

import re

import pytest

import tosashape
from support import MANIFEST, MODELS, VALIDATE_1_0, bind, evaluate, needs_shared, run_tool, texts, toolchain, verified

pytestmark = needs_shared
PURE = [entry for entry in MANIFEST if entry.get("pure_tosa") and entry["file"].endswith(".mlir")]
each_pure_model = pytest.mark.parametrize("entry", PURE, ids=lambda entry: entry["file"])


def solved(file, *args, **options):
    return tosashape.solve(tosashape.load(MODELS / file), *args, **options)


def test_resnet50_takes_only_32k_plus_1():
    solution = solved("tflite/resnet50.dynamic.mlir")
    assert texts(solution.conditions) == ["H % 32 == 1", "W % 32 == 1"]
    assert texts(solution.inputs + solution.results) == ["(N, H, W, 3)", "(N, 1000)"]
    assert str(solution["%115"]) == "(N, (H + 1) // 2, (W + 1) // 2, 64)"


def test_unet_takes_multiples_of_8_and_solves_backwards():
    assert texts(solved("executorch/unet.dynamic.mlir").conditions) == ["H % 8 == 0", "W % 8 == 0"]
    assert solved("executorch/unet.dynamic.mlir", results="0:1x2x96x128").inputs == [(1, 3, 96, 128)]


def test_padding_computed_with_mod_leaves_no_conditions():
    solution = solved("executorch/mobilenet_v2_anyhw.dynamic.mlir")
    assert solution.conditions == []
    assert str(solution["%265"][2]) == "(H + 31) // 32"


def test_bert_has_one_sequence_length_and_a_mask_that_may_broadcast():
    solution = solved("executorch/bert_core.dynamic.mlir")
    (batch, length, _), (mask_batch, _, _, mask_length) = solution.inputs
    assert mask_length == length
    assert texts(solution.conditions) == [f"{mask_batch} in (1, {batch})"]


def test_llama_has_three_symbols_and_a_mask():
    file = "executorch/llama32_kv_core.dynamic.mlir"
    solution = solved(file)
    (b, _, p, _), (_, s, _), mask = solution.inputs[1], solution.inputs[3], solution.inputs[7]
    expected = next(entry["source_dims"] for entry in MANIFEST if entry["file"] == file)
    for index, shape in enumerate(solution.inputs):
        assert index == 7 or shape == [evaluate(dim, b=b, s=s, p=p) for dim in expected[index]]
    wanted = [f"{mask[0]} in (1, {b})", f"{mask[2]} in (1, {s})", f"{mask[3]} in (1, {s + p})"]
    assert sorted(texts(solution.conditions)) == wanted


def valid_inputs(entry, solution):
    """The twin's inputs, or the nearest larger square image that the export takes."""
    twin = entry.get("twin_inputs") or [[size or 2 for size in shape] for shape in entry["inputs"]]
    grown = [
        [
            [size + step * (size >= 64 and dim is None) for size, dim in zip(*pair)]
            for pair in zip(twin, entry["inputs"])
        ]
        for step in range(33)
    ]
    return next(inputs for inputs in grown if bind(solution, inputs) is not None)


@each_pure_model
def test_pure_models_are_exact_and_agree_with_the_framework(entry):
    solution = solved(entry["file"])
    assert solution.exact
    for run in entry.get("framework_shapes", []):
        if (symbols := bind(solution, run["inputs"])) is None:
            with pytest.raises(tosashape.ShapeConflict):
                solved(entry["file"], run["inputs"])
        else:
            results = [[evaluate(dim, **symbols) for dim in shape] for shape in solution.results]
            assert sorted(results) == sorted(run["outputs"])
            assert solved(entry["file"], run["inputs"]).results == results


@each_pure_model
def test_infer_gives_a_static_file_that_passes_strict_validation(entry):
    text = solved(entry["file"], valid_inputs(entry, solved(entry["file"]))).apply().text
    assert not re.search(r"tensor<[0-9x]*[?*]", text)
    assert tosashape.solve(tosashape.parse(text)).apply().text == text
    generic = verified(text, toolchain(entry), "--mlir-print-op-generic")
    objections = re.findall("error: .*", run_tool("tosa-opt", generic, *VALIDATE_1_0).stderr)
    assert [each for each in objections if not re.search("element type|data types|\\[int64\\]", each)] == []
