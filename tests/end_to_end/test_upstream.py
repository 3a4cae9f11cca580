"""LLVM's own test of `--tosa-infer-shapes`: on each chunk we are at least as refined, and what we write verifies."""

import re

import pytest

import tosashape
from support import SHARED, VALIDATE_1_0, needs_shared, run_tool, solve, verified

pytestmark = needs_shared
FILE = SHARED / "upstream/llvm/tosa-infer-shapes.mlir"
CHUNKS = [chunk for chunk in FILE.read_text().split("// -----") if "func.func" in chunk] if FILE.exists() else []

# Invalid by the specification: the requirement that we report, and what `--tosa-validate` objects to.
INVALID = {
    "test_slice_size_minus_one": ("slice.start", "start"),  # starts at -1, and at the end of a dim
    "test_slice_size_out_of_bound": ("slice.bounds", "size"),  # sizes of 0 and -2, and 9 out of 8
    "test_slice_start_out_of_bound": ("slice.start", "start"),  # starts at -1, and past the end
    "resize_negative_output_dim": ("resize.window", "divisible|height"),  # the height would be negative
}
# A bias of length 1 broadcasts, but mlir-opt-22 takes the result's channels from it, or from the batch.
UPSTREAM_IS_WRONG = {"test_dwconv2d_bias_broadcast", "test_tconv2d_bias_broadcast"}
# mlir-opt-22 crashes on the first and lacks the op of the others, so the chunk's own CHECK line is the judge.
UPSTREAM_CANNOT = re.compile("test_avg_pool2d_unranked_input|test_conv2d_block_scaled_.*")


def name_of(chunk):
    return re.search(r"func\.func @(\w+)", chunk)[1]


def chunks(wanted):
    return pytest.mark.parametrize("chunk", [chunk for chunk in CHUNKS if wanted(name_of(chunk))], ids=name_of)


def result_dims(text):
    """Of each TOSA op, in order. Both sides keep these ops, and differ only in their casts."""
    ops = [op for function in tosashape.parse(text).module.functions for op in function.body.walk()]
    return [value.type.dims for op in ops if op.name.startswith("tosa.") for value in op.results]


def refines(ours, theirs):
    if theirs is None or ours is None:
        return theirs is None
    return len(ours) == len(theirs) and all(other in (None, own) for own, other in zip(ours, theirs))


@chunks(lambda name: name not in INVALID and not UPSTREAM_CANNOT.fullmatch(name))
def test_we_refine_as_much_and_verify(chunk):
    solution = solve(chunk)
    ours, folded = solution.apply(fold=False).text, solution.apply().text
    theirs = verified(chunk, "mlir-opt-22", "--tosa-infer-shapes")
    as_refined = all(refines(*pair) for pair in zip(result_dims(ours), result_dims(theirs), strict=True))
    assert as_refined == (name_of(chunk) not in UPSTREAM_IS_WRONG)
    verified(f"{ours}\n// -----\n{folded}", "mlir-opt-22", "--split-input-file")
    assert solve(folded).apply().text == folded


@chunks(UPSTREAM_CANNOT.fullmatch)
def test_chunks_that_upstream_22_cannot_run(chunk):
    ours = solve(chunk).apply().text
    expected = re.findall(r"CHECK.*-> tensor<([0-9?x]+)x", chunk)[-1]
    assert refines(result_dims(ours)[-1], [None if dim == "?" else int(dim) for dim in expected.split("x")])
    # LLVM 24 has the op, and reads it in generic form.
    generic = re.sub(r"= (tosa\.\w+) +([^{]*?) *\{", r'= "\1"(\2) {', re.sub("//.*", "", ours))
    verified(generic, "tosa-opt")


@chunks(INVALID.__contains__)
def test_invalid_chunks_are_conflicts_and_fail_validation(chunk):
    requirement, objection = INVALID[name_of(chunk)]
    with pytest.raises(tosashape.ShapeConflict, match=requirement):
        solve(chunk)
    static = re.sub("//.*", "", chunk).replace("?", "8").replace("*x", "1x1x1x1x")
    generic = run_tool("mlir-opt-22", static, "--mlir-print-op-generic")
    errors = generic.stderr or run_tool("tosa-opt", generic.stdout, *VALIDATE_1_0).stderr
    assert re.search(f"error: 'tosa.{requirement.split('.')[0]}' op.*({objection})", errors), errors
