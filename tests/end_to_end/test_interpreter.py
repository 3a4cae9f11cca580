"""The interpreter that judges rewrites is itself held to the frameworks' numbers, and to what TOSA refuses."""

import numpy as np
import pytest
from interpreter import Refused, Unreadable, run

from support import SHARED, one_op, verified

EXPORTS = sorted((SHARED / "weighted").glob("*/*.static.mlir"))
POOL = "kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>"
ZERO = ("1xf32", "0.0")
CONTROL_FLOW = """
func.func private @twice(%a: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.concat %a, %a {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @main(%x: tensor<?xf32>, %go: tensor<i1>) -> tensor<?xf32> {
  %0:2 = tosa.while_loop (%a = %go, %b = %x) : (tensor<i1>, tensor<?xf32>) -> (tensor<i1>, tensor<?xf32>) {
    tosa.yield %a : tensor<i1>
  } do {
  ^bb0(%a: tensor<i1>, %b: tensor<?xf32>):
    %stop = tosa.logical_not %a : (tensor<i1>) -> tensor<i1>
    %long = func.call @twice(%b) : (tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %stop, %long : tensor<i1>, tensor<?xf32>
  }
  %1 = tosa.cond_if %go (%a = %0#1) : tensor<i1> (tensor<?xf32>) -> tensor<?xf32> {
  ^bb0(%a: tensor<?xf32>):
    tosa.yield %a : tensor<?xf32>
  } else {
  ^bb0(%a: tensor<?xf32>):
    %back = tosa.reverse %a {axis = 0 : i32} : (tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %back : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}
"""


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_an_export_gives_its_frameworks_numbers(path):
    arrays = np.load(path.with_name(path.name.replace("static.mlir", "npz")))
    inputs, expected = ([arrays[key] for key in sorted(arrays) if f"own.{kind}" in key] for kind in ("in", "out"))
    results = run(path.read_text(), *inputs)
    for result, wanted in zip(sorted(results, key=np.shape), sorted(expected, key=np.shape), strict=True):
        tolerance = 2 if wanted.dtype.kind == "i" else 2e-4 * np.abs(wanted).max()
        np.testing.assert_allclose(result.astype(float), wanted.astype(float), rtol=0, atol=tolerance, strict=True)


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"], ["--mlir-print-debuginfo"]])
@pytest.mark.parametrize("tool", ["mlir-opt-22", "tosa-opt"])
def test_control_flow_runs_in_each_form(tool, flags):
    text = verified(verified(CONTROL_FLOW, "mlir-opt-22", "--mlir-print-op-generic"), tool, *flags)
    assert run(text, [1, 2], True)[0].tolist() == [1, 2, 1, 2]
    assert run(text, [1, 2], False)[0].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("text", "accepted", "refused"),
    [
        (one_op("abs", ["*xf32"], "2xf32"), (2,), (3,)),
        (one_op("abs", ["*xf32"]), (1,), (0,)),
        (one_op("add", ["*xf32", ("2xf32", "1.0")]), (1,), (3,)),
        (one_op("add", ["*xf32", ("2xf32", "1.0")]), (2,), (1, 2)),
        (one_op("reshape", ["*xf32", [-1, 2]]), (4,), (3,)),
        (one_op("slice", ["*xf32", [1], [2]]), (3,), (2,)),
        (one_op("slice", ["*xf32", [1], [-1]]), (2,), (1,)),
        (one_op("max_pool2d", ["*xf32"], attributes=POOL), (1, 4, 2, 1), (1, 5, 2, 1)),
        (one_op("matmul", ["*xf32", ("2x3x1xf32", "1.0"), ZERO, ZERO]), (2, 1, 3), (1, 1, 3)),
    ],
)
def test_a_requirement_refuses(text, accepted, refused):
    run(text, np.ones(accepted))
    with pytest.raises(Refused):
        run(text, np.ones(refused))


def test_conv3d_sums_each_window():
    attributes = "stride = array<i64: 2, 1, 1>, dilation = array<i64: 1, 1, 1>, pad = array<i64: 1, 0, 0, 0, 0, 0>"
    text = one_op("conv3d", ["*xf32", ("1x2x1x1x1xf32", "1.0"), ZERO, ZERO, ZERO], attributes=attributes)
    assert run(text, np.reshape([1, 2, 4], (1, 3, 1, 1, 1)))[0].ravel().tolist() == [1, 6]


def test_scatter_replaces_rows():
    text = one_op("scatter", ["*xf32", ("1x2xi32", "[[2, 0]]"), ("1x2x1xf32", "[[[7.0], [8.0]]]")])
    assert run(text, np.ones((1, 3, 1)))[0].ravel().tolist() == [8, 1, 7]


def test_a_foreign_op_is_the_callers_to_define():
    text = one_op("my.op", ["*xf32"])
    with pytest.raises(Unreadable, match=r"what my\.op computes"):
        run(text, [1])
    assert run(text, [1], foreign={"my.op": np.negative})[0].tolist() == [-1]


def test_an_unknown_tosa_op_is_no_refusal():
    with pytest.raises(Unreadable):
        run(one_op("no_such_op", ["*xf32"]), [1])
