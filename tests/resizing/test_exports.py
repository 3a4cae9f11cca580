"""Real exports at other sizes, beside the numbers of the frameworks that they came from."""

import json
import re

import numpy as np
import pytest
from arm_tools import as_json, evaluated, main_block
from interpreter import run

import tosashape
from support import MANIFEST, MODELS, SHARED, VALIDATE_1_0, run_tool, toolchain, verified

WEIGHTED = SHARED / "weighted"
ENTRIES = json.loads((WEIGHTED / "manifest.json").read_text()) if WEIGHTED.is_dir() else []
EXPORTS = [entry for entry in ENTRIES if (WEIGHTED / f"{entry['name']}.static.mlir").exists()]
each_export = pytest.mark.parametrize("entry", EXPORTS, ids=lambda entry: entry["name"])


def load(entry, suffix="mlir"):
    return tosashape.load(WEIGHTED / f"{entry['name']}.static.{suffix}")


def arrays(entry, case, kind):
    stored = np.load(WEIGHTED / f"{entry['name']}.npz")
    return [stored[key] for key in sorted(stored) if key.startswith(f"{case}.{kind}")]


def assert_right(outputs, entry, case):
    expected = arrays(entry, case, "out")
    for found, wanted in zip(sorted(outputs, key=np.shape), sorted(expected, key=np.shape), strict=True):
        tolerance = 2 if wanted.dtype.kind == "i" else 2e-4 * np.abs(wanted).max()
        assert found.shape == wanted.shape
        assert np.abs(found.astype("f8") - wanted).max() <= tolerance


# What the sources do, where their files do not say.
ANSWERS = {
    "executorch/probe_tx": {"table": "cut", "scale": "count"},
    "executorch/probe_up": {"resize": "factor"},
    "tflite/probe_up": {"resize": "factor"},
    "tflite/deeplab": {"resize": "factor"},
}


def resized(entry, case, suffix="mlir", padded=True):
    """None if it is refused, which only the cases that the file does not determine may be."""
    padding, choose = entry["padding"] if case == "odd" and padded else None, ANSWERS.get(entry["name"], {})
    try:
        shapes = entry["cases"][case]["inputs"]
        model = tosashape.solve(load(entry, suffix), shapes, resize=True, padding=padding, choose=choose).apply()
    except tosashape.ShapeConflict:
        assert entry["cases"][case]["outputs"] is None or case in entry["may_refuse"] or not padded
        return None
    assert entry["cases"][case]["outputs"] is not None
    return model


def with_symbols(entry, case, suffix="mlir"):
    pairs = zip(entry["cases"][case]["inputs"], entry["cases"]["own"]["inputs"])
    shapes = [[old if new == old else f"d{old}_{new}" for new, old in zip(*pair)] for pair in pairs]
    return tosashape.solve(load(entry, suffix), shapes, resize=True, choose=ANSWERS.get(entry["name"], {})).apply()


def objections(text, entry):
    generic = verified(text, toolchain({"file": entry["name"]}), "--mlir-print-op-generic")
    return set(re.findall(r"error: ('[\w.]+' op \w+ \w+)", run_tool("tosa-opt", generic, *VALIDATE_1_0).stderr))


@each_export
def test_a_static_output_gives_the_frameworks_numbers(entry):
    for case, padded in [*[(case, True) for case in entry["cases"]], ("odd", False)]:
        if model := resized(entry, case, padded=padded):
            assert_right(run(model.text, *arrays(entry, case, "in")), entry, case)
    assert resized(entry, "own").text == load(entry).text


@each_export
def test_a_static_output_is_as_valid_as_its_original(entry):
    own = objections(load(entry).text, entry)
    for model in filter(None, [resized(entry, case) for case in ("batch", "smaller") if case in entry["cases"]]):
        assert own or not objections(model.text, entry)
        verified(model.text, toolchain({"file": entry["name"]}))


@each_export
def test_a_dynamic_output_gives_them_too_and_so_does_a_later_infer(entry):
    for case in [case for case in ("batch", "smaller") if case in entry["cases"] and resized(entry, case)]:
        shapes = entry["cases"][case]["inputs"]
        dynamic = with_symbols(entry, case).text
        verified(dynamic, toolchain({"file": entry["name"]}))
        later = tosashape.solve(tosashape.parse(dynamic), shapes).apply(static=True).text
        for text in dynamic, later:
            assert_right(run(text, *arrays(entry, case, "in")), entry, case)


@pytest.mark.parametrize(
    "entry", [each for each in EXPORTS if "executorch" in each["name"]], ids=lambda each: each["name"]
)
def test_the_reference_model_runs_a_resized_flatbuffer(entry, tmp_path):
    for case in [case for case in ("batch", "smaller", "odd") if case in entry["cases"]]:
        if model := resized(entry, case, "tosa"):
            model.save(path := tmp_path / f"{case}.tosa")
            names = main_block(as_json(path))["inputs"]
            assert_right(evaluated(path, dict(zip(names, arrays(entry, case, "in")))), entry, case)


@pytest.mark.parametrize(
    "entry", [each for each in EXPORTS if "executorch" in each["name"]], ids=lambda each: each["name"]
)
def test_it_runs_a_dynamic_flatbuffer_after_a_later_infer(entry, tmp_path):
    case = next(each for each in ("smaller", "batch", "own") if each in entry["cases"] and resized(entry, each))
    dynamic = with_symbols(entry, case, "tosa")
    dynamic.save(path := tmp_path / "dynamic.tosa")
    later = tosashape.solve(tosashape.load(path), entry["cases"][case]["inputs"]).apply(static=True)
    later.save(path := tmp_path / "later.tosa")
    names = main_block(as_json(path))["inputs"]
    assert_right(evaluated(path, dict(zip(names, arrays(entry, case, "in")))), entry, case)


STATIC_MODELS = [entry for entry in MANIFEST if ".static" in entry["file"] and entry["file"].endswith(".mlir")]
PINNED = {"executorch/vit.static.mlir": "does not hold the contents"}


@pytest.mark.parametrize("entry", STATIC_MODELS, ids=lambda entry: entry["file"])
def test_a_model_takes_another_batch(entry):
    model, batch = tosashape.load(MODELS / entry["file"]), max(shape[0] for shape in entry["inputs"])
    shapes = [[3 if shape[0] == batch else shape[0], *shape[1:]] for shape in entry["inputs"]]
    if entry["file"] in PINNED:
        with pytest.raises(tosashape.ShapeConflict, match=PINNED[entry["file"]]):
            tosashape.solve(model, shapes, resize=True)
        return
    solution = tosashape.solve(model, shapes, resize=True)
    assert solution.results == [(3, *shape[1:]) for shape in tosashape.solve(model).results]
    verified(solution.apply().text, toolchain(entry))
    twins = [
        each for each in MANIFEST if each.get("static_twin") == entry["file"] and each["twin_inputs"] == entry["inputs"]
    ]
    for case in [each for twin in twins for each in twin["framework_shapes"] if each.get("outputs")]:
        if [shape[1:] for shape in case["inputs"]] == [shape[1:] for shape in entry["inputs"]]:
            results = tosashape.solve(model, case["inputs"], resize=True).results
            assert sorted(map(list, results)) == sorted(case["outputs"])
