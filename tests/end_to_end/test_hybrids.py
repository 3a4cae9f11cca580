"""Real exports that mix TOSA with tensor, arith and linalg ops."""

import re

import pytest

import tosashape
from support import MANIFEST, MODELS, bind, evaluate, needs_shared, solve, texts, verified

pytestmark = needs_shared
MIXED = [entry for entry in MANIFEST if entry["file"].endswith(".mlir") and not entry.get("pure_tosa")]
HYBRIDS = [entry for entry in MIXED if entry.get("export") == "hybrid"]


def each(entries):
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry["file"])


@each(HYBRIDS)
def test_hybrids_are_exact_and_agree_with_the_framework(entry):
    solution = tosashape.solve(tosashape.load(MODELS / entry["file"]))
    assert solution.exact
    for run in entry["framework_shapes"]:
        symbols = bind(solution, run["inputs"])
        assert [[evaluate(dim, **symbols) for dim in shape] for shape in solution.results] == run["outputs"]


@each(HYBRIDS)
@pytest.mark.parametrize("flags", [None, ["--mlir-print-op-generic"]], ids=["custom", "generic"])
def test_infer_leaves_nothing_dynamic(entry, flags):
    text = (MODELS / entry["file"]).read_text()
    text = solve(verified(text, "mlir-opt-22", *flags) if flags else text, entry["twin_inputs"]).apply().text
    assert not re.search(r"tensor<[0-9x]*[?*]|tensor\.cast", text)
    verified(text)
    assert solve(text).apply().text == text


@each([entry for entry in MIXED if entry not in HYBRIDS])
def test_only_ops_without_a_rule_make_the_rest_inexact(entry):
    reasons = texts(tosashape.solve(tosashape.load(MODELS / entry["file"])).reasons)
    assert bool(reasons) == (entry["file"] == "tflite/lstm.static.mlir")
    assert all("tfl." in reason or "region" in reason for reason in reasons)
