"""`run` beside the frameworks that exported the models, and beside Arm's tools."""

import json
import re

import conformance
import numpy as np
import pytest
from arm_tools import evaluated

import tosashape
from support import SHARED, needs_shared, tool
from tosashape.evaluation.comparison import compare
from tosashape.evaluation.data import cases_of
from tosashape.evaluation.elements import dtype_of
from tosashape.evaluation.step import KERNELS

EXPORTS = sorted(path for name in ("weighted", "twins") for path in (SHARED / name).glob("*/*.static.*"))
PUBLISHED = SHARED / "upstream" / "published"


def assert_matches(model, path, name, **options):
    (function,) = model.module.functions
    (case,) = [case for case in cases_of(path, model.module, function) if case.name == name]
    outputs = tosashape.run(model, case.inputs, **options)
    for got, wanted, type in zip(outputs, case.outputs, function.result_types, strict=True):
        comparison = compare(got, wanted, type, tolerance=1e-5)
        assert comparison.matches, comparison


@needs_shared
@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_export_gives_its_frameworks_outputs(path):
    assert_matches(tosashape.load(path), path.with_name(f"{path.name.partition('.')[0]}.npz"), "own")


@needs_shared
@pytest.mark.parametrize(
    ("name", "case", "padding"),
    [
        ("tflite/unet", "larger", None),  # it has tfl ops
        ("tflite/probe_gap1d", "own", None),  # its mean is broken
        ("executorch/probe_s2", "odd", None),  # it computes its padding
        ("tflite/resnet", "odd", "symmetric"),
        ("tflite/mobilenet", "smaller", "same"),
    ],
)
def test_a_dynamic_export_is_lowered_and_repaired_first(name, case, padding):
    model = tosashape.load(SHARED / "weighted" / f"{name}.dynamic.mlir")
    assert_matches(model, SHARED / "weighted" / f"{name}.npz", case, padding=padding)


def before_the_decision(text):
    """On noise, a softmax or an argmax gives so few values that it would hide a fault in the layers before it."""
    name, type = re.findall(r"(%\d+) = tosa\.conv2d .* -> (tensor<\S+>)", text)[-1]
    text = re.sub(r"(func\.func .*?\) -> )tensor<\S+>", rf"\1{type}", text, count=1)
    return re.sub(r"return %\d+ : tensor<\S+>", f"return {name} : {type}", text)


@needs_shared
@pytest.mark.parametrize("name", ["kws_int8.tflite", "vww_int8.tflite", "deeplab_u8.tflite", "int8_attention_50.tosa"])
def test_a_published_int8_model_equals_the_reference_model(name, tmp_path):
    if name.endswith(".tflite"):
        tool("tosa-converter-for-tflite")
    whole = tosashape.load(PUBLISHED / name)
    (type,) = whole.module.functions[0].input_types
    x = np.random.default_rng(0).integers(0, 256, [size or 1 for size in type.dims]).astype(dtype_of(type.element))
    for model in [whole, tosashape.parse(before_the_decision(whole.text))] if name.endswith(".tflite") else [whole]:
        (ours,) = model.run(x)
        tosashape.solve(model, [x.shape]).apply().save(path := tmp_path / "model.tosa")
        (input_name,) = tosashape.load(path).module.functions[0].input_names
        np.testing.assert_array_equal(ours, evaluated(path, {input_name: x.view("int8")})[0])
    assert len(np.unique(ours)) > 1


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    """A sample of what `python tests/helpers/conformance.py` judges."""
    pytest.importorskip("ml_dtypes")
    ops = "argmax|avg_pool2d|cast|clamp|conv2d|erf|matmul|max_pool2d|rescale|resize|scatter|table|while_loop"
    arguments = f"{conformance.VALID} --tensor-dim-range 1,6 --target-rank 1 3 4 --conv-kernel 2,2 --filter ^({ops})$"
    return conformance.graphs_of(tmp_path_factory.mktemp("arm") / "graphs", arguments)


def test_arms_graphs_give_what_arms_tools_accept(graphs):
    assert len(graphs) > 500
    assert [(graph.name, fault) for graph in graphs[::4] if (fault := conformance.judge(graph))] == []


@pytest.mark.parametrize(("type", "fault"), [("FP32", "not compliant"), ("INT32", "other integers")])
def test_arms_tools_notice_a_wrong_kernel(graphs, monkeypatch, type, fault):
    def is_chosen(graph):
        return json.loads((graph / "desc.json").read_text())["test_details"]["output_types"] == [type]

    monkeypatch.setitem(KERNELS, "tosa.cast", lambda step, x: x.astype(step.dtype) // 2)
    casts = [graph for graph in graphs if graph.name.startswith("cast_") and "_i8_" in graph.name and is_chosen(graph)]
    assert fault in map(conformance.judge, casts)
