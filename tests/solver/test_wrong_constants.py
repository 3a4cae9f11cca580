"""Where one changed constant or attribute makes every type fit, a conflict offers that first."""

import re
from random import Random

import pytest

import tosashape
from support import MODELS, needs_shared, one_op, solve

HEADS = """func.func @main(%x: tensor<20x24xf32>) -> tensor<480xf32> {
  %heads = tosa.const_shape {values = dense<[20, 2, 12]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %flat = tosa.const_shape {values = dense<480> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %x, %heads : (tensor<20x24xf32>, !tosa.shape<3>) -> tensor<20x4x6xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0, 2>} : (tensor<20x4x6xf32>) -> tensor<4x20x6xf32>
  %2 = tosa.reshape %1, %flat : (tensor<4x20x6xf32>, !tosa.shape<1>) -> tensor<480xf32>
  return %2 : tensor<480xf32>
}"""
WINDOW = "kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: {}>"


def advice(text):
    with pytest.raises(tosashape.ShapeConflict) as caught:
        solve(text)
    return caught.value.conflicts[0].advice


def test_the_constant_comes_before_the_type_and_forgetting():
    assert advice(HEADS) == [
        "every type would fit if %heads (line 2) held [20, 4, 6], not [20, 2, 12]",
        "%0 would fit as tensor<20x2x12xf32>",
        "--forget ignores the types that ops and results declare, so if that constant is wrong, its model computes "
        "other values",
    ]


@pytest.mark.parametrize(
    ("text", "offer"),
    [
        (HEADS.replace("20, 2, 12", "20, 4, 7"), "held [20, 4, 6], not"),
        (HEADS.replace("20, 2, 12", "-1, 2, 12"), "held [-1, 4, 6], not"),
        (HEADS.replace("20x4x6", "?x?x?"), "held [20, 4, 6], not"),
        (one_op("tile", ["2x3xf32", [2, 2]], "4x9xf32"), "%v1 (line 2) held [2, 3], not [2, 2]"),
        (one_op("slice", ["8x8xf32", [0, 0], [4, 3]], "4x4xf32"), "%v2 (line 3) held [4, 4], not"),
        (one_op("slice", ["8x8xf32", [0, 5], [4, 4]], "4x4xf32"), "%v1 (line 2) held [0, 4], for example, not"),
        (one_op("pad", ["4xf32", [1, 2], ("1xf32", "0.0")], "6xf32"), ", for example, not [1, 2]"),
        (one_op("resize", ["1x4x4x1xf32", [2, 1, 3, 1], [0, 0], [1, 1]], "1x8x8x1xf32"), "held [2, 1, 2, 1]"),
        (one_op("transpose", ["2x3x4xf32"], "4x2x3xf32", "perms = array<i32: 2, 1, 0>"), "were [2, 0, 1], not"),
        (one_op("transpose", ["2x3xf32", ("2xi32", "[0, 1]")], "3x2xf32"), "held [1, 0], not"),
        (
            one_op("reduce_sum", ["2x3xf32"], "2x1xf32", "axis = 0 : i32"),
            "'axis' of the 'tosa.reduce_sum' (line 2) were 1,",
        ),
        (one_op("concat", ["2x3xf32", "2x4xf32"], "2x7xf32", "axis = 0 : i32"), "were 1, not 0"),
        (one_op("max_pool2d", ["1x16x16x1xf32"], "1x8x8x1xf32", WINDOW.format("2, 1")), "were [2, 2], not [2, 1]"),
        (one_op("reshape", ["2x6xf32"], "3x4xf32", "new_shape = array<i64: 4, 3>"), "were [3, 4], not [4, 3]"),
    ],
)
def test_each_kind_of_constant(text, offer):
    assert offer in advice(text)[0]


def test_a_part_of_a_computed_shape():
    parts = """%rows = tosa.dim %x {axis = 0 : i32} : (tensor<20x24xf32>) -> !tosa.shape<1>
      %rest = tosa.const_shape {values = dense<[2, 12]> : tensor<2xindex>} : () -> !tosa.shape<2>
      %heads = tosa.concat_shape %rows, %rest : (!tosa.shape<1>, !tosa.shape<2>) -> !tosa.shape<3>"""
    assert "%rest (line 3) held [4, 6], not" in advice(re.sub("%heads = .*", parts, HEADS))[0]


def test_a_constant_that_another_op_needs_as_it_is():
    other = "%3 = tosa.reshape %x, %heads : (tensor<20x24xf32>, !tosa.shape<3>) -> tensor<20x2x12xf32>\n  return"
    assert "'tosa.reshape' (line 4) had, in place of %heads, [20, 4, 6]" in advice(HEADS.replace("return", other))[0]


@pytest.mark.parametrize(
    "text",
    [
        HEADS.replace("dense<480>", "dense<481>"),  # two are wrong
        HEADS.replace("20, 2, 12", "20, 4, 6").replace("20x4x6", "20x2x12"),  # the type is
        one_op("max_pool2d", ["1x32x32x1xf32"], "1x8x8x1xf32", WINDOW.format("2, 2")),  # a stale type
        one_op("max_pool2d", ["1x17x16x1xf32"], "1x8x8x1xf32", WINDOW.format("2, 2")),  # a remainder
    ],
)
def test_no_constant_is_offered_unless_every_type_then_fits(text):
    assert not any("constant" in note or "every type" in note for note in advice(text))


def holding(match, entries):
    return match.string[: match.start(1)] + str(entries).strip("[]") + match.string[match.end(1) :]


@needs_shared
@pytest.mark.parametrize("file", ["torch-mlir/vit", "torch-mlir/llama", "tflite/resnet50", "executorch/unet"])
def test_a_slip_in_a_real_model_is_found(file):
    """One number of a list is raised by 1. Either nothing minds, or the offer mends the model."""
    text, random = (MODELS / f"{file}.static.mlir").read_text(), Random(1)
    lists = re.finditer(r"(?:const_shape.*dense<\[|(?:perms|stride|pad)(?: = array<i\d+: |\(\[))([-\d, ]+)", text)
    found = 0
    for match in random.sample(list(lists), 8):
        numbers = list(map(int, match[1].split(",")))
        numbers[random.randrange(len(numbers))] += 1
        try:
            solve(holding(match, numbers))
        except tosashape.ShapeConflict as error:
            offers = "\n".join(error.conflicts[0].advice)
            offer = re.search(rf"(\[[-\d, ]+\])(, for example)?, not {re.escape(str(numbers))}", offers)
            assert offer, error
            assert solve(holding(match, offer[1])).exact
            found += 1
    assert found >= 4
