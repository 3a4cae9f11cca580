"""The driver of the rewrites: what it imports, and the facts that it takes from one rewrite to the next."""

import subprocess
import sys
from pathlib import Path

import pytest

import tosashape
from tosashape.ir.formats.text.reader import read_module
from tosashape.rewrites import MissingFacts

EXAMPLES = Path(__file__).parents[2] / "examples"
UNKNOWN = """func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = "my.op"(%x) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = tosa.abs %0 : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
"""


def test_plain_write_back_imports_no_rewrite():
    code = "import sys, tosashape as t; t.solve(t.load(sys.argv[1]), 'x:1x3x8x8').apply(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, EXAMPLES / "unet.dynamic.mlir"], text=True).split()
    parts = {name.split(".")[2] for name in loaded if name.startswith("tosashape.rewrites.")}
    assert parts == {"table", "writeback"}


def test_a_plain_solve_imports_nothing_that_writes():
    code = "import sys, tosashape as t; str(t.solve(t.load(sys.argv[1]))); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, EXAMPLES / "unet.dynamic.mlir"], text=True).split()
    assert not [name for name in loaded if name.startswith(("tosashape.rewrites", "tosashape.ir.patch"))]


def test_a_name_outlives_the_dim_that_it_stood_for():
    solution = tosashape.solve(tosashape.load(EXAMPLES / "unet.dynamic.mlir"), set="N=2,H=8", assume="W >= 3*H")
    text = solution.apply(annotate=True).text
    assert 'tosashape.inputs = ["[2, 3, 8, W]"]' in text and '"W >= 24"' in text


@pytest.mark.parametrize(("model", "size"), [("unet.dynamic", "H=16"), ("strided_pool", "W=9")])
def test_a_second_run_annotates_with_the_same_names(model, size):
    once = tosashape.solve(tosashape.load(EXAMPLES / f"{model}.mlir"), set=size).apply(annotate=True).text
    assert tosashape.solve(tosashape.parse(once)).apply(annotate=True).text == once


@pytest.mark.parametrize(
    "facts", [{"assume": "v0_0 == arg0_0"}, {"assume": "%0[0] == arg0_0"}, {"shapes": "%0:[arg0_0, ?]"}]
)
@pytest.mark.parametrize("is_solved_again", [False, True])
def test_facts_about_inner_values_reach_the_last_rewrite(facts, is_solved_again):
    text = tosashape.solve(tosashape.parse(UNKNOWN), **facts).apply(reassociate=is_solved_again, annotate=True).text
    assert 'tosashape.results = ["[arg0_0, ' in text


def test_a_fact_about_a_value_that_a_rewrite_removes_still_refines_the_inputs():
    solution = tosashape.solve(tosashape.load(EXAMPLES / "flatten.mlir"), "x:2x?x4x8", shapes="%0:6x4x8")
    assert "(%x: tensor<2x3x4x8xf32>) -> tensor<24x8xf32>" in solution.apply(reassociate=True).text


def test_a_rank_that_rules_out_a_branch_is_followed_up_in_the_same_run():
    text = """func.func @main(%x: tensor<?xf32>, %p: tensor<i1>) -> tensor<?x?xf32> {
  %0 = "tosa.cond_if"(%p, %x) ({
  ^bb0(%a: tensor<?xf32>):
    tosa.yield %a : tensor<?xf32>
  }, {
  ^bb0(%b: tensor<?xf32>):
    %s = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %r = tosa.reshape %b, %s : (tensor<?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
    tosa.yield %r : tensor<?x?xf32>
  }) : (tensor<i1>, tensor<?xf32>) -> tensor<*xf32>
  %1 = tosa.abs %0 : (tensor<*xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}"""
    once = tosashape.solve(tosashape.parse(text)).apply().text
    assert "(%x: tensor<6xf32>, %p: tensor<i1>) -> tensor<2x3xf32>" in once
    assert tosashape.solve(tosashape.parse(once)).apply().text == once


def test_a_repair_does_not_swallow_what_the_op_required_of_its_input():
    text = """func.func @main(%x: tensor<1x3x3x?xf32>) -> tensor<1x1x1x2xf32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}
    : (tensor<1x3x3x?xf32>) -> tensor<1x1x1x2xf32>
  return %0 : tensor<1x1x1x2xf32>
}"""
    written = tosashape.solve(tosashape.parse(text), floor_division=True).apply().text
    assert "tosa.slice" in written and "(%x: tensor<1x3x3x2xf32>)" in written


POOL = """func.func @main(%x: tensor<?x?x?x?xf32>) -> tensor<?x?x?x3xf32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}
    : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %1 = tosa.abs %0 : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x3xf32>
  return %1 : tensor<?x?x?x3xf32>
}"""


@pytest.mark.parametrize(
    ("text", "solving", "applying", "readings"),
    [
        (POOL, {"inputs": ["1x5x5x3"], "floor_division": True}, {}, 1),
        (POOL.replace("x?xf32", "x3xf32", 2), {}, {"annotate": True}, 0),
    ],
)
def test_a_rewrite_that_can_join_write_back_spares_a_reading(text, solving, applying, readings, monkeypatch):
    solution, sources = tosashape.solve(tosashape.parse(text), **solving), []
    monkeypatch.setattr("tosashape.model.read_module", lambda source: sources.append(source) or read_module(source))
    assert "x?xf32" not in solution.apply(**applying).text
    assert len(sources) == readings


def test_a_remainder_is_told_in_the_names_of_the_solution():
    solution = tosashape.solve(tosashape.parse(POOL), floor_division=True)
    with pytest.raises(MissingFacts, match=f"its remainder, {solution.inputs[0][1]} % 2,"):
        solution.apply()
