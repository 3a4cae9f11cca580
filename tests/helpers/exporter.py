"""Writes a model for any length, as an exporter would. Resizing one such export must give what another computes."""

from random import Random

import numpy as np
from interpreter import run
from program_writer import Attribute, Writer, axis_attribute, list_attribute, plain_attribute, sample, tensor_type

import tosashape
from support import verified

OLD, CHANNELS = 12, 5


class Exporter(Writer):
    """Writes static types, as an exporter does."""

    most_elements = 2**16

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

    def strided(self, x, taps, stride, before, after):
        """A convolution along the length."""
        zero, lists = self.constant([0.0]), {"pad": [before, after, 0, 0], "stride": [stride, 1], "dilation": [1, 1]}
        weights = self.constant(sample((taps, 1, CHANNELS, 1)) / 64)
        attributes = [*map(list_attribute, lists, lists.values()), plain_attribute("acc_type", "f32")]
        image = x if len(self.shape_of(x)) == 4 else self.reshape(x, 1, -1, 1, CHANNELS)
        return self.op("depthwise_conv2d", [image, weights, zero, zero, zero], *attributes)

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


def resize(model, *shape, old=OLD, **options):
    return tosashape.solve(tosashape.parse(exported(model, old)), [shape], resize=True, **options)


def asked(model, length, **options):
    """By kind, the options of the open questions."""
    try:
        questions = resize(model, 1, length, CHANNELS, **options).questions
    except tosashape.ShapeConflict as conflict:
        if not (questions := conflict.questions):
            raise
    found = {}
    for question in questions:
        found.setdefault(question.kind, []).extend(option.name for option in question.options)
    return found


def assert_is_source(solution, model, n, batch=1):
    """The output verifies, and gives for each sample what the source's own export at that length does."""
    verified(text := solution.apply().text)
    inputs = sample((batch, n, CHANNELS))
    expected = np.concatenate([run(exported(model, n), each[None])[0] for each in inputs])
    np.testing.assert_allclose(run(text, inputs)[0], expected, rtol=1e-5, atol=1e-5, strict=True)
