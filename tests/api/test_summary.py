"""How a solution is put into words."""

import json

import pytest

import tosashape
from support import ROOT, cli, one_op, solve

MEMREF = ROOT / "tests/data/faults/memref_is_no_scalar.mlir"


def test_a_memref_is_no_scalar():
    model = tosashape.load(MEMREF)
    solution = tosashape.solve(model)
    assert [shape.rank for shape in solution.inputs + solution.at().inputs] == [None, 0, None, 0]
    assert tosashape.declared_shape(model, "%m").rank is None
    assert repr(solution).splitlines()[1:] == [
        "  input   arg0  memref<2x4xf32>",
        "  input   arg1  ()",
        "  result  0     memref<2x4xf32>",
    ]
    assert json.loads(cli("show", MEMREF, "--json").stdout)["functions"][0]["inputs"] == [None, []]


def test_only_the_free_symbols_are_said_to_take_any_size():
    text = one_op("abs", ["?x3x?x?xf32"])
    assert repr(solve(text, ["Nx3x224x224"])).endswith("\n  accepts any N")
    assert repr(solve(text, ["Nx3xHxH"])).endswith("\n  accepts any N, H")
    assert "accepts" not in repr(solve(text, ["1x3x2x2"]))


def test_the_rules_before_1_0_are_llvm_s():
    solution = solve(one_op("abs", ["4xf32"]), spec="0.80")
    assert repr(solution).startswith("@main: exact, by LLVM's rules from before TOSA 1.0\n")
    assert solution.spec == "0.80"


def test_a_size_that_no_input_can_have_is_a_broken_export():
    solution = solve(one_op("slice", ["?xf32", [0], [2**63 - 1]]), ["H"])
    assert repr(solution).endswith(f"accepts no real input: this is a broken export\n  needs   H >= {2**63 - 1}")
    assert [(each.location.line, "broken export" in each.message) for each in solution.warnings] == [(3, True)]


def test_a_size_that_the_user_asks_for_is_not():
    solution = solve(one_op("abs", ["?xf32"]), ["H"], assume=f"H >= {2**63 - 1}")
    assert "broken" not in repr(solution) and not solution.warnings


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("util.func public @main(%a: tensor<?xf32>) -> %a {\n  util.return %a : tensor<?xf32>\n}", "util.func"),
        ('module {\n"tosa.variable"() {name = "v", type = tensor<f32>} : () -> ()\nllvm.func @f()\n}', "llvm.func"),
        ("gpu.module @kernels {\n  gpu.func @k() kernel {\n    gpu.return\n  }\n}", "gpu.module"),
    ],
)
def test_an_op_that_is_like_a_function_is_named(text, name):
    with pytest.raises(tosashape.UsageError, match=f"no function to solve: this '{name}' is not read as one"):
        solve(text)
