"""Situations from public bug reports. Each file in cases/ states its answer on top."""

import pytest

import tosashape
from support import ROOT, texts, verified


def solved(name, *args, **options):
    return tosashape.solve(tosashape.load(ROOT / "tests/data/cases" / f"{name}.mlir"), *args, **options)


def test_batch_fixed_by_result():
    assert "@main(%arg0: tensor<1x112x112x64xf32>" in solved("batch_fixed_by_result").apply().text


def test_bias_add_may_broadcast():
    solution = solved("bias_add_may_broadcast", ["NxHxWxC"])
    assert texts(solution.conditions) == ["C in (1, 5)"]
    assert solution.apply().text == solution.model.text


def test_bias_of_length_one():
    solution = solved("bias_of_length_one")
    assert (texts(solution.results), solution.conditions) == (["(1, 8, 8, arg1_0)"], [])


def test_padded_pool_needs_odd():
    solution = solved("padded_pool_needs_odd")
    assert texts(solution.conditions) == ["H % 2 == 1", "W % 2 == 1"]
    assert texts(solution.results) == ["(N, (H + 1) // 2, (W + 1) // 2, 64)"]
    with pytest.raises(tosashape.ShapeConflict):
        solved("padded_pool_needs_odd", ["1x112x112x64"])
    assert solved("padded_pool_needs_odd", ["1x112x112x64"], floor_division=True).results == [(1, 56, 56, 64)]


def test_pool_remainder():
    assert texts(solved("pool_remainder").conditions) == ["H % 2 == 0", "W % 2 == 0"]
    with pytest.raises(tosashape.ShapeConflict) as conflict:
        solved("pool_remainder", ["1x60x59x5"])
    assert conflict.value.location[1:3] == (4, 8)


def test_shape_arithmetic():
    solution = solved("shape_arithmetic", ["Nx16"])
    assert (texts(solution.results), solution.conditions) == (["(2*N, 8)"], [])
    model = solution.at(N=3).apply()
    assert [op.name for op in model.module.functions[0].body.ops] == ["tosa.const_shape", "tosa.reshape", "func.return"]
    assert "-> tensor<6x8xf32>" in verified(model.text)


def test_slice_to_the_end():
    solution = solved("slice_to_the_end")
    assert solution.results == [(2, 60, 58, 5)]
    assert "dense<[2, 60, 58, 5]>" in solution.apply().text
    assert "tensor.extract_slice" in verified(solution.apply().text, "mlir-opt-22", "--tosa-to-tensor")


@pytest.mark.parametrize(
    ("name", "result"),
    [("index_arithmetic", (6, 4)), *[(name, (3, 4)) for name in ("quant_casts", "scf_for", "scf_if", "util_func")]],
)
def test_other_dialects_are_solved_and_written(name, result):
    solution = solved(name, "arg0:3x4")
    assert (solution.results, solution.exact) == ([result], True)
    written = solution.apply().text
    assert "?" not in written[written.index("@main") :]
    verified(written.replace("util.", "func."))  # only IREE's tools read that dialect


def test_no_tensor_touched():
    assert solved("no_tensor_touched").exact


def test_blocks():
    solution = solved("blocks", "arg0:3x4")
    assert solution["%0"] == (3, 4)
    assert [str(each).count("several blocks") for each in solution.reasons] == [1]
    verified(solution.apply().text)


def test_scf_if_static_conflict():
    with pytest.raises(tosashape.ShapeConflict, match=r"reshape\.count") as conflict:
        solved("scf_if_static_conflict")
    assert conflict.value.location[1:3] == (5, 10)
    assert "other branch" not in str(conflict.value)
