"""Each reading, on a model that a function writes for any length. Resizing it must give what that function writes."""

import json
import re
from random import Random

import numpy as np
import pytest
from interpreter import run
from program_writer import Attribute, Writer, axis_attribute, list_attribute, plain_attribute, sample, tensor_type

import tosashape
from support import EXAMPLES, ROOT, cli, verified

OLD, CHANNELS = 12, 5
CASES = ROOT / "tests/data/resize"


class Exporter(Writer):
    """Writes static types, as an exporter does."""

    def __init__(self):
        super().__init__(Random(0), {})
        self.form = "LLVM 22"

    def loose_type(self, shape, static_odds=5):
        return tensor_type(shape)

    def reshape(self, x, *sizes):
        return self.op("reshape", [x, self.const_shape(*sizes)])

    def part(self, x, start, size):
        return self.op("slice", [x, self.const_shape(0, start, 0), self.const_shape(1, size, CHANNELS)])

    def joined(self, *parts):
        return self.op("concat", parts, axis_attribute(1))

    def column(self, x):
        return self.op("reduce_max", [x], axis_attribute(2))

    def tile(self, x, *multiples):
        return self.op("tile", [x, self.const_shape(*multiples)])

    def plus(self, x, numbers):
        return self.op("add", [x, self.constant(np.asarray(numbers, "f4"))])

    def times(self, x, number):
        return self.op("mul", [x, self.constant([[[float(number)]]]), self.constant([0], "i8")])

    def total(self, x, axis=1):
        return self.op("reduce_sum", [x], axis_attribute(axis))

    def swapped(self, x):
        return self.op("transpose", [x], list_attribute("perms", [0, 2, 1], 32))

    def matmul(self, x, y):
        return self.op("matmul", [x, y, *[self.constant([0.0])] * 2])

    def pool(self, name, x, kernel):
        image, zeros = self.reshape(x, 1, -1, 1, CHANNELS), [self.constant([0.0])] * 2 * (name == "avg")
        lists = [list_attribute(*each) for each in (("kernel", [kernel, 1]), ("stride", [kernel, 1]), ("pad", [0] * 4))]
        return self.op(f"{name}_pool2d", [image, *zeros], *lists, *[plain_attribute("acc_type", "f32")] * bool(zeros))

    def resize(self, image, numerator, denominator, border):
        lists = [self.const_shape(numerator, denominator, 1, 1), self.const_shape(0, 0), self.const_shape(border, 0)]
        return self.op("resize", [image, *lists], Attribute("mode", "NEAREST_NEIGHBOR", ""))

    def positions(self, n):
        counted = self.constant([[[at] for at in range(n)]], "i32")
        return self.op("cast", [counted], declared=tensor_type([1, n, 1]))

    def rows(self, values, indices):
        return self.op("gather", [values, self.constant([list(indices)], "i32")])

    def widened(self, x):
        """To as many channels as the old length."""
        return self.matmul(x, self.constant(table(CHANNELS, OLD)))

    def padded(self, x, before, after):
        return self.op("pad", [x, self.const_shape(0, 0, before, after, 0, 0), self.constant([0.0])])

    def product(self, x, y):
        return self.op("mul", [x, y, self.constant([0], "i8")])

    def shifted_sums(self, x, n):
        """torch-mlir's cumulative sum."""
        for power in range((n - 1).bit_length()):
            x = self.op("add", [x, self.part(self.padded(x, 2**power, 0), 0, n)])
        return x

    def sums_by_ones(self, x, n):
        """ExecuTorch's."""
        zero, lists = self.constant([0.0]), {"pad": [n - 1, n - 1, 0, 0], "stride": [1, 1], "dilation": [1, 1]}
        operands = [self.reshape(x, 1, n, CHANNELS, 1), self.constant(np.ones((n, 1, 1, 1))), zero, zero, zero]
        attributes = [*map(list_attribute, lists, lists.values()), plain_attribute("acc_type", "f32")]
        return self.part(self.reshape(self.op("depthwise_conv2d", operands, *attributes), 1, -1, CHANNELS), 0, n)

    def attention(self, x, keys=None):
        powers = self.op("exp", [self.matmul(self.times(x, 0.01), self.swapped(keys or x))])
        return self.matmul(self.product(powers, self.op("reciprocal", [self.total(powers, 2)])), keys or x)

    def in_windows(self, x, side):
        return self.reshape(self.attention(self.reshape(x, -1, side, CHANNELS)), 1, -1, CHANNELS)


def exported(model, n):
    w = Exporter()
    result = model(w, w.new_input(sample((1, n, CHANNELS))), n)
    return w.function("@main", w.inputs, w.lines, [result])


def table(n, columns=CHANNELS):
    return sample((1, 20, columns))[:, :n]


FOLLOWED = {
    "reshape": lambda w, x, n: w.total(w.reshape(x, n // 2, 2, CHANNELS)),
    "tile": lambda w, x, n: w.op(
        "concat", [x, w.op("tile", [w.part(x, 0, 1), w.const_shape(1, n, 1)])], axis_attribute(2)
    ),
    "whole": lambda w, x, n: w.op("slice", [x, w.const_shape(0, 0, 1), w.const_shape(1, n, 2)]),
    "crop": lambda w, x, n: w.part(x, 1, n - 3),
    "end": lambda w, x, n: w.op("sub", [w.part(x, n - 1, 1), w.part(x, 0, 1)]),
    "uniform": lambda w, x, n: w.plus(x, np.tile(table(1), (1, n, 1))),
    "range": lambda w, x, n: w.op("add", [x, w.positions(n)]),
    "triangle": lambda w, x, n: w.plus(w.matmul(x, w.swapped(x)), np.triu(np.full((1, n, n), -99), 1)),
    "mean": lambda w, x, n: w.times(w.total(w.total(x, 2)), 1 / (n * CHANNELS)),
    "variance": lambda w, x, n: w.times(w.total(x), 1 / (n - 1)),
    "sum": lambda w, x, n: w.total(x),
    "global": lambda w, x, n: w.reshape(w.op("add", [w.pool("avg", x, n), w.pool("max", x, n)]), 1, CHANNELS),
    "upsampling": lambda w, x, n: w.resize(w.reshape(x, 1, n, 1, CHANNELS), 2, 1, 1),
    "stride": lambda w, x, n: w.pool("max", x, 2),
    "gather": lambda w, x, n: w.rows(x, range(n)),
    "cumulative": lambda w, x, n: w.shifted_sums(x, n),
    "pad": lambda w, x, n: w.padded(x, 0, 3),
    "table": lambda w, x, n: w.plus(x, table(n)),
}
# Other ways to write what those readings cover.
VARIANTS = {
    "a crop of over a third": lambda w, x, n: w.part(x, 2, n - 5),
    "every second row": lambda w, x, n: w.rows(x, range(1, n, 2)),
    "a reflected pad": lambda w, x, n: w.joined(w.part(x, 2, 1), w.part(x, 1, 1), x, w.part(x, n - 2, 1)),
    "a circular pad": lambda w, x, n: w.joined(w.part(x, n - 2, 2), x, w.part(x, 0, 2)),
    "repeats in both orders": lambda w, x, n: w.op(
        "add", [w.tile(x, 1, 2, 1), w.reshape(w.tile(x, 1, 1, 2), 1, 2 * n, CHANNELS)]
    ),
    "a cumulative sum by a kernel of ones": lambda w, x, n: w.sums_by_ones(x, n),
    "a cumulative sum of ones": lambda w, x, n: w.op("add", [x, w.shifted_sums(w.constant(np.ones((1, n, 5))), n)]),
    "a mask of ones at each position": lambda w, x, n: w.product(x, w.rows(w.constant(np.ones((1, n, 1))), range(n))),
    "the end of a table": lambda w, x, n: w.op("add", [x, w.part(w.constant(sample((1, 30, CHANNELS))), 30 - n, n)]),
    "a gain on attention": lambda w, x, n: w.times(w.attention(x), 0.3),
    "a mean of attention to fewer rows": lambda w, x, n: w.times(w.total(w.attention(x, w.part(x, 1, n - 3))), 1 / n),
    "a shift to the left": lambda w, x, n: w.part(w.padded(x, 0, 2), 2, n),
    "a mean over as many channels": lambda w, x, n: w.times(
        w.total(w.total(w.reshape(w.widened(x), n, 3, 4), 2)), 1 / OLD
    ),
    "a shift that crops first": lambda w, x, n: w.padded(w.part(x, 1, n - 1), 0, 1),
    "a tile as wide as the weights": lambda w, x, n: w.matmul(w.tile(w.column(x), 1, 1, OLD), w.constant(table(OLD))),
    "as many channels, sliced": lambda w, x, n: w.op(
        "slice",
        [w.op("concat", [w.widened(x), x], axis_attribute(2)), w.const_shape(0, 0, 1), w.const_shape(1, n, OLD)],
    ),
    "a usual slope": lambda w, x, n: w.times(w.part(x, 1, n - 2), 0.1),
    "a mean of the largest sum": lambda w, x, n: w.times(w.column(w.total(x)), 1 / n),
    "a sum of means of as many": lambda w, x, n: w.total(w.times(w.total(w.widened(x), 2), 1 / OLD)),
    "slopes, of which one is 1/length": lambda w, x, n: w.op(
        "add", [x, w.op("mul", [w.positions(n), w.constant([[1 / np.arange(9, 14)]]), w.constant([0], "i8")])]
    ),
}
PINNED = {
    "weights are made": lambda w, x, n: w.matmul(w.swapped(x), w.constant(table(n, 3))),
    "no crop": lambda w, x, n: w.part(x, 0, n // 2),
    "takes a part": lambda w, x, n: w.part(w.joined(w.constant(np.zeros((1, 8, CHANNELS))), x), 0, n),
    "scales a sum of 12 by 0.288": lambda w, x, n: w.times(w.total(x), n**-0.5),
    "before a sum": lambda w, x, n: w.total(w.times(x, 1 / n)),
    "on a sum of 12": lambda w, x, n: w.plus(w.total(x), [[[n]]]),
    "on positions": lambda w, x, n: w.op("add", [x, w.times(w.positions(n), 1 / (n - 1))]),
    "steps that may depend": lambda w, x, n: w.plus(x, np.linspace(-1, 1, n).reshape(1, n, 1)),
    "indices were computed": lambda w, x, n: w.rows(x, reversed(range(n))),
    "fixed size or aligned corners": lambda w, x, n: w.resize(w.reshape(x, 1, n, 1, CHANNELS), 2 * n - 1, n - 1, 0),
    "pools down to 2": lambda w, x, n: w.pool("max", x, n // 2),
    "pools down to 3": lambda w, x, n: w.reshape(w.pool("avg", x, n // 3), 1, -1),
    "fill up a multiple": lambda w, x, n: w.padded(x, 0, -n % 8),
    "12 elements by 0.288": lambda w, x, n: w.times(x, n**-0.5),
    "12 elements by 2.48": lambda w, x, n: w.times(x, np.log(n)),
    "scales 12 elements by 12": lambda w, x, n: w.times(x, n),
    "scales 12 elements by 0.08": lambda w, x, n: w.times(w.op("tanh", [w.total(x)]), 1 / n),
    "12 elements by 12, which": lambda w, x, n: w.times(w.reshape(w.pool("avg", x, n), 1, 1, CHANNELS), n),
    "may be one window": lambda w, x, n: w.attention(w.reshape(w.pool("max", w.in_windows(x, 6), 2), 1, -1, CHANNELS)),
    "or a window function": lambda w, x, n: w.product(x, w.constant(np.hanning(n).reshape(1, n, 1))),
    "a 1 fits anywhere": lambda w, x, n: w.pool("max", x, n),
    "how a reshape divides": lambda w, x, n: w.reshape(x, 10, n // 2),
    "a dim of 12, which may": lambda w, x, n: w.total(w.tile(w.part(x, 0, 1), 1, n, 1)),
    "meant as that size": lambda w, x, n: w.matmul(w.part(w.constant(table(20)), 0, n), w.swapped(x)),
    "uses 0.523599 on": lambda w, x, n: w.op("add", [x, w.times(w.positions(n), 2 * np.pi / n)]),
    "12 elements by 0.0833333,": lambda w, x, n: w.times(w.part(w.shifted_sums(x, n), n - 1, 1), 1 / n),
    "makes a dim of 12": lambda w, x, n: w.op("tile", [w.part(x, 0, 1), w.const_shape(1, n, 1)]),
    "may have been made for that size": lambda w, x, n: w.positions(n),
}


def resize(model, *shape):
    return tosashape.solve(tosashape.parse(exported(model, OLD)), [shape], resize=True)


@pytest.mark.parametrize("kind", FOLLOWED)
@pytest.mark.parametrize("is_dynamic", [False, True])
def test_a_reading_gives_the_model_that_the_source_would(kind, is_dynamic):
    for n in [8] if kind == "table" else [8, 18]:
        solution = resize(FOLLOWED[kind], *(("N", "S") if is_dynamic else (2, n)), CHANNELS)
        assert (kind in [each.kind for each in solution.readings], solution.pins) == (True, [])
        verified(text := solution.apply().text)
        inputs = sample((2, n, CHANNELS))
        expected = [run(exported(FOLLOWED[kind], n), each[None])[0] for each in inputs]
        np.testing.assert_allclose(run(text, inputs)[0], np.concatenate(expected), rtol=1e-5, atol=1e-5, strict=True)


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize("length", [18, "S"])
def test_so_does_a_variant_of_one(name, length):
    verified(text := resize(VARIANTS[name], 1, length, CHANNELS).apply().text)
    inputs = sample((1, 18, CHANNELS))
    np.testing.assert_allclose(run(text, inputs)[0], run(exported(VARIANTS[name], 18), inputs)[0], 1e-5, 1e-5)


@pytest.mark.parametrize(
    ("kind", "model"),
    [
        ("stride", lambda w, x, n: w.pool("avg", x, 4)),
        ("pad", lambda w, x, n: w.in_windows(w.padded(x, 0, -n % 8), 8)),
    ],
)
def test_a_stride_or_a_window_keeps_the_old_remainder(kind, model):
    solution, inputs = resize(model, 1, 28, CHANNELS), sample((1, 28, CHANNELS))
    assert kind in [each.kind for each in solution.readings]
    np.testing.assert_allclose(run(solution.apply().text, inputs)[0], run(exported(model, 28), inputs)[0], 1e-5, 1e-5)
    with pytest.raises(tosashape.ShapeConflict):
        resize(model, 1, 27, CHANNELS)


@pytest.mark.parametrize(
    "model",
    [
        lambda w, x, n: w.times(w.widened(w.total(x)), 1 / n),
        lambda w, x, n: w.times(w.matmul(x, w.matmul(w.swapped(x), x)), 1 / n),
        lambda w, x, n: w.matmul(w.swapped(scaled := w.times(x, n**-0.5)), scaled),
    ],
    ids=["behind a dense layer", "in linear attention", "in a Gram matrix"],
)
def test_a_count_away_from_its_sum_pins_even_if_it_is_a_usual_scale(model):
    with pytest.raises(tosashape.ShapeConflict, match="pins arg0"):
        tosashape.solve(tosashape.parse(exported(model, 16)), [(1, 20, CHANNELS)], resize=True)


def test_another_scale_behind_a_dense_layer_stays():
    def model(w, x, n):
        return w.times(w.widened(w.total(x)), 0.3)

    inputs = sample((1, 18, CHANNELS))
    found = run(resize(model, 1, 18, CHANNELS).apply().text, inputs)[0]
    np.testing.assert_allclose(found, run(exported(model, 18), inputs)[0], 1e-5, 1e-5)


def quantised(gain):
    """ExecuTorch's sum of integers, times a gain. It is a mean where that is one number."""

    summed = tensor_type([1, 1, CHANNELS], "i32")

    def rescale(w, x, ratio):
        shape, zero = list(w.shape_of(x)), w.constant([0], "i32")
        flags = {"scale32": "true", "per_channel": "false", "input_unsigned": "false", "output_unsigned": "false"}
        operands = [x, w.constant([int(ratio * 2**30)], "i32"), w.constant([30], "i8"), zero, zero]
        attributes = [*map(plain_attribute, flags, flags.values()), Attribute("rounding_mode", "SINGLE_ROUND", "")]
        return w.op("rescale", operands, *attributes, declared=tensor_type(shape, "i32"))

    def model(w, x, n):
        whole = w.op("cast", [w.times(x, 7)], declared=tensor_type([1, n, CHANNELS], "i32"))
        total = w.op("reduce_sum", [rescale(w, whole, 1)], axis_attribute(1), declared=summed)
        total = rescale(w, total, 1 / n if gain == [2] else 0.5)
        scaling = [total, w.constant([[gain or [1]]], "i32"), w.constant([0], "i8")]
        return w.op("mul", scaling, declared=summed) if gain else total

    return model


@pytest.mark.parametrize(("kind", "gain"), [("sum", []), ("mean", [2])])
def test_a_sum_of_integers_is_a_mean_only_if_one_number_scales_it(kind, gain):
    solution, inputs = resize(quantised(gain), 1, 18, CHANNELS), sample((1, 18, CHANNELS))
    assert [each.kind for each in solution.readings] == [kind]
    np.testing.assert_equal(run(solution.apply().text, inputs), run(exported(quantised(gain), 18), inputs))
    with pytest.raises(tosashape.ShapeConflict, match="may or may not make a mean"):
        resize(quantised([1, 2, 3, 4, 5]), 1, 18, CHANNELS)


def test_integers_are_spread_from_one_pixel_with_their_scale():
    def model(w, x, n):
        image = w.op("cast", [w.reshape(w.times(x, 7), 1, n, 1, CHANNELS)], declared=tensor_type([1, n, 1, 5], "i8"))
        lists = [w.const_shape(4 * OLD, 2, 1, 1), w.const_shape(0, 0), w.const_shape(2 * n - 2, 0)]
        pixel = w.op("reduce_max", [image], axis_attribute(1), declared=tensor_type([1, 1, 1, CHANNELS], "i8"))
        wide = tensor_type([1, n, 1, CHANNELS], "i32")
        spread = w.op("resize", [pixel, *lists], Attribute("mode", "BILINEAR", ""), declared=wide)
        return w.op("add", [spread, w.op("cast", [image], declared=wide)], declared=wide)

    verified(text := resize(model, 1, 18, CHANNELS).apply().text)
    inputs = sample((1, 18, CHANNELS))
    np.testing.assert_equal(run(text, inputs), run(exported(model, 18), inputs))


def test_two_factors_that_make_a_square_are_a_fixed_size():
    w = Exporter()
    lists = [w.const_shape(3, 1, 2, 1), w.const_shape(0, 0), w.const_shape(2, 1)]
    square = w.op("resize", [w.new_input(sample((1, 4, 6, 1))), *lists], Attribute("mode", "NEAREST_NEIGHBOR", ""))
    with pytest.raises(tosashape.ShapeConflict, match="may be a fixed size"):
        tosashape.solve(tosashape.parse(w.function("@main", w.inputs, w.lines, [square])), ["1x8x6x1"], resize=True)


def counted_rows(w, x, n):
    """As RoBERTa finds its positions."""
    counts = w.op("slice", [w.shifted_sums(w.op("sigmoid", [x]), n), w.const_shape(0, 0, 0), w.const_shape(1, n, 1)])
    indices = w.op("cast", [w.reshape(counts, 1, n)], declared=tensor_type([1, n], "i32"))
    return w.op("gather", [w.constant(table(17)), indices])


def bilinear(length, corners):
    def model(w, x, n):
        after = length(n)
        scale, offset = ((after - 1, n - 1), 0) if corners else ((2 * after, 2 * n), n - after)
        lists = [w.const_shape(*scale, 1, 1), w.const_shape(offset, 0), w.const_shape(-offset, 0)]
        return w.op("resize", [w.reshape(x, 1, n, 1, CHANNELS), *lists], Attribute("mode", "BILINEAR", ""))

    return model


@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize(("given", "length"), [("factor", lambda n: n * 3 // 2), ("size", lambda n: 2 * OLD)])
def test_the_user_can_say_what_the_source_gave_a_resize(given, length, corners):
    source, inputs = bilinear(length, corners), sample((1, 18, CHANNELS))
    solution = tosashape.solve(tosashape.parse(exported(source, OLD)), [inputs.shape], resize=True, interpolation=given)
    verified(text := solution.apply().text)
    np.testing.assert_allclose(run(text, inputs)[0], run(exported(source, 18), inputs)[0], 1e-5, 1e-5)


def test_a_pin_behind_a_crop_reaches_the_input():
    solution = resize(lambda w, x, n: w.part(w.part(x, 1, n - 1), 0, 4), 1, "S", CHANNELS)
    assert solution.inputs == [(1, OLD, CHANNELS)]


def test_a_slice_does_not_round_down_a_dim_that_is_split_later():
    solution = resize(lambda w, x, n: w.rows(FOLLOWED["whole"](w, x, n), range(0, n, 2)), 1, "S", CHANNELS)
    assert list(map(str, solution.conditions)) == ["S % 2 == 0"]


def test_a_count_in_the_shape_of_its_sum_follows_both_dims():
    def export(batch, n):
        w = Exporter()
        total = w.total(w.new_input(sample((batch, n, CHANNELS))))
        mean = w.op("mul", [total, w.constant(np.full((batch, 1, CHANNELS), 1 / n)), w.constant([0], "i8")])
        return w.function("@main", w.inputs, w.lines, [mean])

    text = tosashape.solve(tosashape.parse(export(2, OLD)), [(3, "S", CHANNELS)], resize=True).apply().text
    inputs = sample((3, 7, CHANNELS))
    np.testing.assert_allclose(run(text, inputs)[0], inputs.mean(1, keepdims=True), 1e-5, 1e-5)


def test_an_open_first_dim_is_not_taken_for_a_batch():
    model = tosashape.parse("""func.func @main(%x: tensor<?x4xf32>) -> tensor<1x4xf32> {
      %0 = tosa.reduce_max %x {axis = 0 : i32} : (tensor<?x4xf32>) -> tensor<1x4xf32>
      return %0 : tensor<1x4xf32>
    }""")
    for rows in 3, "N":
        assert tosashape.solve(model, [(rows, 6)], resize=True).results == [(1, 6)]


def test_an_open_dim_is_never_left_at_a_size_that_nobody_gave():
    model = tosashape.parse("""func.func @main(%x: tensor<?x4xf32>, %y: tensor<1x5xf32>) -> tensor<?x4xf32> {
      %0 = tensor.concat dim(0) %x, %x : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
      return %0 : tensor<?x4xf32>
    }""")
    assert tosashape.solve(model, resize=True).inputs == tosashape.solve(model).inputs
    with pytest.raises(tosashape.ShapeConflict, match="not followed through"):
        tosashape.solve(model, "x:Nx4,y:1x6", resize=True)


def test_a_huge_mask_is_refused():
    with pytest.raises(tosashape.ShapeConflict, match="can be at most"):
        resize(FOLLOWED["triangle"], 1, 10**9, CHANNELS)


PAIR = """func.func @main(%a: tensor<1x8xf32>, %b: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %0 = tosa.add %a, %b : (tensor<1x8xf32>, tensor<1x8xf32>) -> tensor<1x8xf32>
  return %0 : tensor<1x8xf32>
}"""


@pytest.mark.parametrize(
    ("facts", "reason", "nearest"),
    [
        ("a:2x8,b:3x8", "must all have the same one", (2, 8)),
        ("a:1x9", "has to change too", (1, 9)),
        ("a:1x9,b:1x10", "would be 10, where the rest of the model needs 9", (1, 9)),
    ],
)
def test_inputs_that_change_together_are_suggested_together(facts, reason, nearest):
    with pytest.raises(tosashape.ShapeConflict, match=reason) as raised:
        tosashape.solve(tosashape.parse(PAIR), facts, resize=True)
    assert raised.value.conflicts[0].suggestions[0] == {"arg0": nearest, "arg1": nearest}
    assert " --" not in str(raised.value)


def test_dims_that_were_one_size_do_not_come_to_broadcast():
    first, second = tosashape.solve(tosashape.parse(PAIR), "a:1xS,b:1xT", resize=True).inputs
    assert first == second


@pytest.mark.parametrize("reason", PINNED)
def test_what_the_file_does_not_determine_is_refused(reason):
    with pytest.raises(tosashape.ShapeConflict, match=reason) as raised:
        resize(PINNED[reason], 1, 2 * OLD, CHANNELS)
    assert raised.value.conflicts[0].suggestions == [{"arg0": (1, OLD, CHANNELS)}]
    assert "--forget" not in str(raised.value)
    solution = resize(PINNED[reason], 1, "S", CHANNELS)
    assert solution.inputs == [(1, OLD, CHANNELS)]
    assert any(reason in pin.reason for pin in solution.pins)


@pytest.mark.parametrize(
    ("model", "longest"),
    [
        (FOLLOWED["table"], OLD),
        (lambda w, x, n: w.op("add", [x, w.rows(w.constant(table(15)), range(n))]), 15),
        (counted_rows, 15),
    ],
)
def test_a_table_bounds_the_length(model, longest):
    assert resize(model, 1, "S", CHANNELS).bounds("S").greatest.value == longest
    with pytest.raises(tosashape.ShapeConflict) as raised:
        resize(model, 1, longest + 1, CHANNELS)
    assert raised.value.conflicts[0].suggestions == [{"arg0": (1, longest, CHANNELS)}]


def test_a_class_token_that_is_dropped_again_gives_the_map_back():
    def export(height, width):
        w = Exporter()
        tokens = w.reshape(w.new_input(sample((1, height, width, CHANNELS))), 1, height * width, CHANNELS)
        tokens = w.part(w.op("concat", [w.constant(table(1)), tokens], axis_attribute(1)), 1, height * width)
        return w.function("@main", w.inputs, w.lines, [w.reshape(tokens, 1, height, width, CHANNELS)])

    solution = tosashape.solve(tosashape.parse(export(4, 4)), [(1, 2, 6, CHANNELS)], resize=True)
    assert solution.apply().text.count("1x2x6x5") == export(2, 6).count("1x2x6x5")


def test_a_refusal_lists_every_op_that_pins():
    with pytest.raises(tosashape.ShapeConflict) as raised:
        resize(lambda w, x, n: w.op("add", [w.times(w.total(x), 0.3), w.total(w.part(x, 0, 4))]), 1, 20, CHANNELS)
    assert [step.op for step in raised.value.conflicts[0].steps] == ["tosa.mul", "tosa.slice"]


def test_a_plain_network_changes_in_its_constants_and_types_only():
    model = tosashape.load(EXAMPLES / "resnet.mlir")
    resized = tosashape.solve(model, "arg0:4x96x128x3", resize=True).apply()
    before, after = ([op.name for op in each.module.functions[0].body.ops] for each in (model, resized))
    assert before == after


def test_the_command_line_gives_readings_and_pins_by_the_files_own_lines():
    (function,) = json.loads(cli("show", EXAMPLES / "resnet.mlir", "--resize", "--json").stdout)["functions"]
    lines = (EXAMPLES / "resnet.mlir").read_text().splitlines()
    (mean,) = [each["lines"] for each in function["readings"] if each["kind"] == "mean"]
    assert ["tosa.mul" in lines[line - 1] for line in mean] == [True]
    assert [(pin["op"], pin["dims"]) for pin in function["pins"]] == [("tosa.conv2d", [{"input": 0, "axis": 3}])]


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        (["bounds", "H", "--assume", "H <= 100"], "96"),
        (["sample", "-n", "1"], "1x16x16x3"),
        (["why", "%69[1]"], "16"),
        (["prove", "%69[1] == H // 16"], "proved"),
        (["report"], "H % 16 == 0"),
        (["infer"], "tensor<1x64x64x3xf32>"),
    ],
)
def test_every_command_works_under_it(words, answer):
    done = cli(words[0], EXAMPLES / "resnet.mlir", "--resize", *words[1:])
    assert (done.returncode, answer in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize(
    ("name", "shape", "result"),
    [("batch_baked_into_reshape", "8x18x4x4", (8, 3, 6, 4, 4)), ("static_pool", "1x12x12x4", (1, 6, 6, 4))],
)
def test_a_clash_names_the_flag_that_resolves_it(name, shape, result):
    model = tosashape.load(CASES / f"{name}.mlir")
    with pytest.raises(tosashape.ShapeConflict, match="fit with --resize"):
        tosashape.solve(model, [shape])
    assert tosashape.solve(model, [shape], resize=True).results == [result]


def test_the_flag_is_not_named_where_it_would_fail():
    with pytest.raises(tosashape.ShapeConflict) as raised:
        tosashape.solve(tosashape.load(EXAMPLES / "lenet.mlir"), ["1x128x128x3"])
    assert "--resize" not in str(raised.value)


def test_a_height_that_leaks_into_the_batch():
    model = tosashape.load(CASES / "pixel_shuffle_baked.mlir")
    assert ["leak into the batch" in each.message for each in tosashape.solve(model, ["1x12x8x4"]).warnings] == [True]
    assert tosashape.solve(model, ["1x6x8x4"]).warnings == []
    assert tosashape.solve(model, ["1x12x8x4"], resize=True).results == [(1, 24, 16, 1)]
    with pytest.raises(tosashape.ShapeConflict) as raised:
        tosashape.solve(model, ["1x11x8x4"])
    assert raised.value.conflicts[0].suggestions[0] == {"arg0": (1, 6, 8, 4)}


@pytest.mark.parametrize(
    ("kind", "size"),
    [("whole", "3x12x5"), ("crop", "1x20x5"), ("mean", "1x20x5"), ("global", "1x24x5"), ("reshape", "1x20x5")],
)
def test_forgetting_types_is_no_way_to_another_size(kind, size):
    edited = exported(FOLLOWED[kind], OLD).replace("1x12x5", size, 1)
    with pytest.raises(tosashape.ShapeConflict, match="with --resize"):
        tosashape.solve(tosashape.parse(edited), forget=True)


def test_forgetting_types_still_repairs_what_holds_no_size():
    edited = exported(FOLLOWED["sum"], OLD).replace("1x12x5", "3x20x5", 1)
    assert tosashape.solve(tosashape.parse(edited), forget=True).results == [(3, 1, 5)]


def test_interpolation_without_resize_is_refused():
    with pytest.raises(tosashape.UsageError, match="give --resize too"):
        tosashape.solve(tosashape.load(EXAMPLES / "resnet.mlir"), interpolation="size")


def test_a_missing_attribute_that_only_resizing_reads_is_a_located_error():
    text = (ROOT / "tests/data/deployment/mobilenet_int8.static.mlir").read_text()
    with pytest.raises(tosashape.ReadError, match=r":\d+:\d+: error: 'tosa.rescale': .*'rounding_mode' is missing"):
        tosashape.solve(tosashape.parse(re.sub(r", rounding_mode = \w+", "", text)), resize=True)
