"""--narrow, beside the original and beside LLVM's narrowing passes."""

import re

import numpy as np
import pytest
from interpreter import Interpreter

import tosashape
from support import MODELS, SHARED, VALIDATE_1_0, cli, needs_shared, one_op, solve, verified

WIDE = r"[x<](?:f64|i64)>"
EXPORTS = [
    path for folder in ("weighted", "twins") for path in sorted(SHARED.glob(f"{folder}/torch-mlir/*.static.mlir"))
]
EXPORTS = [path for path in EXPORTS if re.search(WIDE, path.read_text())]
OPTIONS = "=aggressive-rewrite=1 convert-function-boundaries=1"


def narrowed(text):
    return solve(text).apply(narrow=True).text


def with_constant(op, type, literal):
    return one_op(op, [f"2x{type}", (f"2x{type}", literal)], f"2x{type}")


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_an_export_is_valid_and_gives_its_framework_s_numbers(path):
    original = tosashape.load(path)
    model = tosashape.solve(original).apply(narrow=True)
    assert not re.search(WIDE, model.text)
    assert narrowed(model.text) == model.text
    verified(model.text, "mlir-opt-22", *VALIDATE_1_0)
    arrays = np.load(path.with_name(path.name.replace("static.mlir", "npz")))
    inputs = [arrays[name] for name in sorted(arrays) if name.startswith("own.in")]
    outputs = model.run(*[each.astype(np.int32) if each.dtype == np.int64 else each for each in inputs])
    for index, (found, before) in enumerate(zip(outputs, original.run(*inputs), strict=True)):
        np.testing.assert_allclose(found, before, rtol=1e-4, atol=1e-5)
        np.testing.assert_allclose(found, arrays[f"own.out{index}"], rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        with_constant("add", "i64", "[-2147483648, 2147483647]"),
        with_constant("sub", "f64", "[0.1, 1.0e-5]"),
        with_constant("maximum", "f64", "0xFFF0000000000000"),
        one_op("reduce_sum", ["2xf64"], "1xf64", "axis = 0 : i32"),
        one_op("cast", ["2xi64"], "2xf64"),
        one_op("cast", ["2xf32"], "2xi64"),
    ],
)
def test_llvm_s_passes_give_the_same_program(text):
    passes = f"--tosa-narrow-f64-to-f32{OPTIONS}", f"--tosa-narrow-i64-to-i32{OPTIONS}"
    assert verified(narrowed(text)) == verified(text, "mlir-opt-22", *passes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_constant("add", "i64", "[1, 2147483648]"), "holds 2147483648, which does not fit i32"),
        (with_constant("minimum", "i64", "-2147483649"), "holds -2147483649,"),
        (with_constant("add", "f64", "1.0e39"), "holds 1e+39, which does not fit f32"),
        (with_constant("add", "f64", "[0.0, 1.0e-60]"), "holds 1e-60,"),
        (with_constant("logical_right_shift", "i64", "1"), "would change what"),
    ],
)
def test_what_does_not_fit_is_refused_with_its_place(text, words):
    with pytest.raises(tosashape.UsageError, match=re.escape(words)) as caught:
        narrowed(text)
    assert caught.value.location.line in (2, 3)


def test_no_bound_stays_no_bound():
    assert "dense<-2147483648>" in narrowed(with_constant("maximum", "i64", -(2**63)))
    clamp = verified(narrowed(one_op("clamp", ["2xi64"], "2xi64", f"min_val = 0 : i64, max_val = {2**63 - 1} : i64")))
    assert "max_val = 2147483647 : i32, min_val = 0 : i32" in clamp


def test_calls_branches_and_other_ops_agree_on_their_types():
    text = """func.func private @twice(%x: T) -> T {
      %0 = tosa.add %x, %x : (T, T) -> T
      return %0 : T
    }
    func.func @main(%x: T, %c: tensor<i1>) -> T {
      %0 = call @twice(%x) : (T) -> T
      %1 = arith.addf %0, %x : T
      %2 = "tosa.cond_if"(%c, %1) ({
      ^bb0(%a: T):
        %3 = tosa.abs %a : (T) -> T
        tosa.yield %3 : T
      }, {
      ^bb0(%b: T):
        tosa.yield %b : T
      }) : (tensor<i1>, T) -> T
      return %2 : T
    }""".replace("T", "tensor<2xf64>")
    with pytest.warns(UserWarning, match="'arith.addf' keeps its f64 or i64"):
        written = narrowed(text)
    assert all("tosa.cast" in line or "arith" in line for line in written.splitlines() if "f64" in line)
    assert "@main(%arg0: tensor<2xf32>, %arg1: tensor<i1>) -> tensor<2xf32>" in verified(written)
    assert Interpreter(written).run(np.array([-1, 2], np.float32), np.array(True))[0].tolist() == [3, 6]


@needs_shared
def test_a_hybrid_stays_valid():
    with pytest.warns(UserWarning, match="keeps its f64 or i64"):
        verified(narrowed((MODELS / "torch-mlir/bert.dynbatch.mlir").read_text()))


def test_the_error_of_a_flatbuffer_suggests_it_and_a_note_tells_the_new_signature(tmp_path):
    text = one_op("abs", ["2xf64"], "2xf64")
    assert "--narrow" in cli("infer", "-", "-o", tmp_path / "m.tosa", stdin=text).stderr
    assert "note: arg0 is now f32, result 0 is now f32" in cli("infer", "-", "--narrow", stdin=text).stderr
    assert cli("infer", "-", "--narrow", "--keep-signature", stdin=text).returncode == 2
