"""The dialect of LLVM 14 to 20, judged by the tools of its time."""

import re

import pytest
from spellings import rewritten, sample

import tosashape
from support import SHARED, needs_shared, one_op, solve, texts, verified
from tosashape.ir.eras import version_of

UPSTREAM = sorted(SHARED.glob("upstream/iree-*/*.mlir"))


def in_era(text, release):
    """`one_op` writes today's functions and constants."""
    text = text.replace("<{values", "{value").replace("}> :", "} :")
    return text.replace("func.func", "func") if release == 14 else text


def declared_shapes(text):
    """Of the results of the TOSA ops, as written."""
    ops = [op for each in tosashape.parse(text).module.functions for op in each.body.walk()]
    return [value.type.dims for op in ops if op.name.startswith("tosa.") for value in op.results]


def resize(output_size="-1, -1", stride="0, 0", offset="0, 0", shift=0, stride_fp=(0, 0), offset_fp=(0, 0)):
    floats = [", ".join(f"{number:.9e} : f32" for number in pair) for pair in (stride_fp, offset_fp)]
    return (
        f'mode = "BILINEAR", output_size = [{output_size}], stride = [{stride}], offset = [{offset}], '
        f"shift = {shift} : i32, stride_fp = [{floats[0]}], offset_fp = [{floats[1]}]"
    )


IMAGE = "1x8x7x4xf32"
FILTER = [IMAGE, "2x3x4x4xf32", "2xf32"]
OPEN = "out_shape = [-1, -1, -1, -1], stride = [2, 3]"
CASES = [
    (14, "fully_connected", ["5x3xf32", "7x3xf32", "7xf32"], "", (5, 7)),
    (14, "reluN", [IMAGE], "max_fp = 6.0 : f32, max_int = 6", (1, 8, 7, 4)),
    (14, "add", [IMAGE, "8x1x1xf32"], "", (1, 8, 7, 4)),
    (14, "conv2d", FILTER, "dilation = [1, 1], pad = [0, 0, 0, 0], stride = [2, 2]", (1, 3, 2, 2)),
    (14, "max_pool2d", [IMAGE], "kernel = [3, 2], pad = [0, 0, 0, 0], stride = [2, 2]", (1, 3, 3, 4)),
    (14, "transpose_conv2d", FILTER, f"dilation = [2, 3], out_pad = [1, 2], {OPEN}", (1, 18, 26, 2)),
    (14, "transpose_conv2d", FILTER,
        "dilation = [1, 1], out_pad = [0, 0], out_shape = [1, 16, -1, 2], stride = [2, 3]", (1, 16, 22, 2)),
    (15, "transpose_conv2d", FILTER, f"out_pad = [1, 2, 0, 5], {OPEN}", (1, 14, 17, 2)),
    (14, "resize", [IMAGE], resize("11, 30", "128, 128", shift=8), (1, 11, 30, 4)),
    (14, "resize", [IMAGE], resize(stride="128, 300", offset="0, -64", shift=8), (1, 15, 6, 4)),
    (14, "resize", [IMAGE], resize(stride_fp=(0.5, 1.5), offset_fp=(-0.25, 0.5)), (1, 15, 4, 4)),
    (14, "resize", [IMAGE], resize(stride_fp=(1 / 3, 0.3)), (1, 22, 21, 4)),
    (14, "reshape", [IMAGE], "new_shape = [4, -1]", (4, 56)),
    (14, "tile", ["2x3xf32"], "multiples = [2, 3]", (4, 9)),
    (14, "transpose", ["2x3xf32", ("2xi64", "[1, 0]")], "", (3, 2)),
    (14, "pad", ["2x3xf32", ("2x2xi32", "[[1, 2], [0, 4]]")], "", (5, 7)),
    (19, "fully_connected", ["5x3xf32", "7x3xf32", "7xf32"], "", (5, 7)),
    (19, "transpose_conv2d", FILTER, "out_pad = array<i64: 1, 2, 0, -1>, "
        "out_shape = array<i64: -1, -1, -1, -1>, stride = array<i64: 2, 3>", (1, 20, 21, 2)),
    (19, "resize", [IMAGE], 'mode = "BILINEAR", scale = array<i64: 4, 3, 2, 1>, '
        'offset = array<i64: -1, 0>, border = array<i64: 0, 1>', (1, 10, 14, 4)),
    (19, "pad", ["2x3xf32", ("2x2xi64", "1"), "f32"], "", (4, 5)),
    (19, "mul", ["2x3xf32", "f32"], "shift = 0 : i8", (2, 3)),
    (19, "matmul", ["1x2x3xf32", "1x3x5xf32"], "", (1, 2, 5)),
    (19, "slice", ["5x6xf32"], "start = array<i64: 1, 2>, size = array<i64: 2, 3>", (2, 3)),
    (19, "reduce_prod", ["5x6xf32"], "axis = 0 : i32", (1, 6)),
    (19, "reduce_prod", ["f32"], "axis = 0 : i32", ()),
    (19, "tile", ["f32"], "multiples = array<i64>", ()),
    (19, "slice", ["f32"], "start = array<i64>, size = array<i64>", ()),
    (19, "reshape", ["1x1xf32"], "new_shape = array<i64>", ()),
]  # fmt: skip


def program(release, name, operands, attributes, rank):
    return in_era(one_op(name, operands, "?x" * rank + "f32", attributes), release)


@pytest.mark.parametrize(("release", "name", "operands", "attributes", "expected"), CASES)
def test_an_old_form(release, name, operands, attributes, expected):
    text = program(release, name, operands, attributes, len(expected))
    solution = solve(text)
    assert (solution.spec, solution.exact, tuple(solution.results[0])) == ("0.80", True, expected)
    assert declared_shapes(verified(text, f"mlir-opt-{release}", "--tosa-infer-shapes"))[-1] == expected
    verified(solution.apply().text, f"mlir-opt-{release}")


@pytest.mark.parametrize(
    ("name", "operands", "attributes", "requirement"),
    [
        ("fully_connected", ["5x3xf32", "7x4xf32", "7xf32"], "", "channels"),
        ("fully_connected", ["5x3xf32", "7x3xf32", "6xf32"], "", "bias"),
        ("transpose_conv2d", [IMAGE, "2x3x4x5xf32", "2xf32"], f"out_pad = [0, 0, 0, 0], {OPEN}", "channels"),
        ("transpose_conv2d", [IMAGE, "2x3x4x4xf32", "3xf32"], f"out_pad = [0, 0, 0, 0], {OPEN}", "bias"),
        ("transpose_conv2d", FILTER, f"dilation = [0, 1], out_pad = [0, 0], {OPEN}", "dilation"),
        ("transpose_conv2d", FILTER, "out_pad = [0, 0, 0, 0], out_shape = [1, 9, 9, 3], stride = [1, 1]", "out_shape"),
        ("transpose_conv2d", FILTER, "out_pad = [0, 0, 0, 0], out_shape = [1, 9, 9, 2], stride = [0, 1]", "step"),
        ("resize", [IMAGE], resize(), "step"),
        ("resize", [IMAGE], resize(stride="1, 1", offset="8, 0"), "window"),
        ("resize", [IMAGE], resize(stride="1, 1", shift=10**9), "shift"),
    ],
)
def test_a_broken_requirement(name, operands, attributes, requirement):
    with pytest.raises(tosashape.ShapeConflict, match=rf"{name}\.{requirement}"):
        solve(in_era(one_op(name, operands, attributes=attributes), 14))


def test_a_float_stride_gives_an_expression_only_where_rounding_cannot_matter():
    text = program(14, "resize", ["1x?x?x4xf32"], resize(stride_fp=(0.5, 0.3)), 4)
    solution = solve(text, "arg0:1xHxWx4")
    assert (str(solution.results[0][1]), solution.exact) == ("2*H - 1", False)
    assert tuple(solve(text, "arg0:1x8x7x4").results[0]) == (1, 15, 21, 4)


@pytest.mark.parametrize("release", [14, 19])
def test_a_whole_model_is_written_back_in_its_era(release):
    text, tool = sample(f"llvm{release}"), f"mlir-opt-{release}"
    assert solve(text).exact
    written = rewritten(text, "arg0:1x6x8x3")
    assert "?" not in written
    assert "const_shape" not in written
    assert rewritten(written) == written
    static = text.replace("?x?x8x3", "1x6x8x3")
    assert declared_shapes(verified(written, tool)) == declared_shapes(verified(static, tool, "--tosa-infer-shapes"))
    verified(solve(text, "arg0:1x6x8x3").apply(keep_signature=True).text, tool)


@pytest.mark.parametrize(
    ("name", "attributes", "filled"),
    [
        ("reshape", "new_shape = array<i64: -1, 3>", "new_shape = array<i64: 10, 3>"),
        ("reshape", "new_shape = array<i64: -9223372036854775808, 3>", "new_shape = array<i64: 10, 3>"),
        ("slice", "start = array<i64: 1, 2>, size = array<i64: 2, -1>", "size = array<i64: 2, 4>"),
    ],
)
def test_a_minus_one_in_an_attribute_becomes_its_number(name, attributes, filled):
    text = program(19, name, ["?x?xf32"], attributes, 2)
    assert rewritten(text).count(attributes) == 1
    assert filled in verified(rewritten(text, "arg0:5x6"), "mlir-opt-19")


def test_the_mixture_of_llvm_20():
    text = """func.func @main(%x: tensor<?x3xf32>, %shift: tensor<i8>) -> tensor<?xf32> {
      %m = tosa.const_shape {value = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
      %p = tosa.const_shape {value = dense<[0, 1, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
      %0 = tosa.tile %x, %m : (tensor<?x3xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
      %1 = tosa.pad %0, %p : (tensor<?x?xf32>, !tosa.shape<4>) -> tensor<?x?xf32>
      %2 = tosa.mul %1, %1, %shift : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<i8>) -> tensor<?x?xf32>
      %3 = tosa.mul %2, %1 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
      %4 = tosa.reshape %3 {new_shape = array<i64: -1>} : (tensor<?x?xf32>) -> tensor<?xf32>
      return %4 : tensor<?xf32>
    }"""
    assert texts(solve(text, "arg0:Nx3").results[0]) == ["8*N + 4"]
    assert "values" not in rewritten(text, "arg0:2x3")


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
def test_variables_with_a_dot_in_their_names(flags):
    text = """tosa.variable @v = dense<0.0> : tensor<2x3xf32>
    func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
      tosa.variable.write @v, %x : tensor<?x?xf32>
      %0 = tosa.variable.read @v : tensor<?x?xf32>
      return %0 : tensor<?x?xf32>
    }"""
    solution = solve(verified(text, "mlir-opt-19", *flags))
    assert list(map(tuple, solution.inputs + solution.results)) == [(2, 3), (2, 3)]
    verified(solution.apply().text, "mlir-opt-19")


@pytest.mark.parametrize(
    ("text", "version"),
    [
        (one_op("abs", ["2xf32"]), "1.0"),
        (one_op("reshape", ["2xf32", [2]]), "1.0"),
        (one_op("reshape", ["2xf32"], attributes="new_shape = [2]"), "0.80"),
        (one_op("reduce_sum", ["2xf32"], attributes="axis = 0 : i64"), "0.80"),
        (one_op("reduce_sum", ["2xf32"], attributes="axis = 0 : i32"), "1.0"),
        (one_op("clamp", ["2xf32"], attributes="max_fp = 1.0 : f32"), "0.80"),
        (one_op("max_pool2d", [IMAGE], attributes="kernel = [1, 1]"), "0.80"),
        (one_op("int_div", ["2xi32", "2xi32"]), "0.80"),
        (one_op("dim", ["2xf32"], 1, "axis = 0 : i32"), "1.1"),
        (one_op("matmul", ["2x2xf32", "2x2xf32", "1xf32", "1xf32"]), "1.1"),
        (one_op("abs", ["2xf32"], module='tosa.fbs_version = "1.1.0"'), "1.1"),
        (
            one_op("dim", ["2xf32"], 1, module='tosa.target_env = #tosa.target_env<specification_version = "1.0">'),
            "1.0",
        ),
    ],
)
def test_the_version_is_read_from_the_file(text, version):
    assert version_of(tosashape.parse(text).module) == version


def with_results_erased(text):
    """Each mention of the type of a TOSA op's result becomes unranked, but for constants and their foreign users."""
    module, edits = tosashape.parse(text).module, []
    ops = [op for each in module.functions for op in each.body.walk() if op.name.startswith("tosa.")]
    erased = {value for op in ops if op.name != "tosa.const" for value in op.results}
    for op in ops:
        values = op.operands + op.results
        edits += [
            (op.end + a, op.end + b, values[slot].type) for a, b, slot in op.form.mentions if values[slot] in erased
        ]
    for start, end, type in sorted(edits, reverse=True):
        text = f"{text[:start]}{type.with_dims(None)}{text[end:]}"
    # The checks name the expected type, which would give the answer away.
    return re.sub(r"check\.expect_\w*(?:eq|const)\w*\(.*?\)\s*:\s*tensor<\w*>", "", text, flags=re.DOTALL)


@needs_shared
@pytest.mark.parametrize("path", UPSTREAM, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_erased_result_types_are_recovered(path):
    text = path.read_text()
    assert declared_shapes(rewritten(text)) == declared_shapes(text)
    erased = with_results_erased(text)
    assert None in declared_shapes(erased) or path.stem == "const"
    assert declared_shapes(rewritten(erased)) == declared_shapes(text)
