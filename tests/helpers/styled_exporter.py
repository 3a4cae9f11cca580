"""Writes a framework's layers in the manner of one of three exporters, and notes what each line stood for."""

from contextlib import contextmanager
from itertools import pairwise
from math import gcd

import numpy as np
from exporter import Exporter
from interpreter_ops import need
from program_writer import Attribute, axis_attribute, list_attribute, plain_attribute, sample, tensor_type

STYLES = ("tflite", "executorch", "torch-mlir")
CHANNELS = 3
# What an op means, unless its layer says otherwise.
_PLAIN = {
    "slice": "margins",
    "pad": "fixed",
    "scale": "fixed",
    "position": "fixed",
    "padding": "symmetric",
    "one": "grows",
}


class StyledExporter(Exporter):
    """Of one sequence or image. torch-mlir keeps the channels first, and transposes around each window."""

    def __init__(self, style, lengths):
        super().__init__()
        self.style, self.form = style, "LLVM 24" if style == "executorch" else "LLVM 22"
        self.channel_axis = 1 if style == "torch-mlir" else len(lengths) + 1
        self.spatial = [axis for axis in range(1, len(lengths) + 2) if axis != self.channel_axis]
        self.results, self.truths, self._truth = [], {}, _PLAIN
        self.is_coincidence = False  # one of those that only `strict` asks about
        self.takes_back, self._pieces = False, set()  # whether a slice is just one piece of a concatenation
        self._trimmed, self.habits = set(), {}
        self.shape = (1, CHANNELS, *lengths) if style == "torch-mlir" else (1, *lengths, CHANNELS)
        self.new_input(sample(self.shape) / 50)

    @property
    def text(self):
        return self.function("@main", self.inputs, self.lines, self.results)

    def truths_at(self, line):
        """By kind, the true answer for the op on this line of the text."""
        return self.truths[line - 2]

    def meaning(self, **answers):
        """Of the ops that follow."""
        self._truth = _PLAIN | answers
        return self

    def write(self, text):
        self.truths[len(self.lines)] = self._truth
        super().write(text)

    @contextmanager
    def trial(self):
        before = list(self.lines), list(self.results), set(self._pieces)
        try:
            yield
        finally:
            self.lines, self.results, self._pieces = before

    def lengths(self, x):
        return [self.shape_of(x)[axis] for axis in self.spatial]

    def reshape(self, x, *sizes):
        need(self.known[x].size % abs(np.prod(sizes)) == 0, "it must divide")
        return super().reshape(x, *self.known[x].reshape(sizes).shape)

    def transpose(self, x, *perms):
        return self.op("transpose", [x], list_attribute("perms", perms, 32))

    def concat(self, axis, *parts):
        ends = np.cumsum([0, *[self.shape_of(part)[axis] for part in parts]]).tolist()
        self._pieces.update((axis, ends[-1], *each) for each in pairwise(ends))
        return self.op("concat", parts, axis_attribute(axis))

    def reduce(self, kind, x, axis):
        return self.op(f"reduce_{kind}", [x], axis_attribute(axis))

    def times(self, x, number):
        return self.product(x, self.constant(np.full([1] * len(self.shape_of(x)), float(number))))

    def cut(self, x, axis, start, stop):
        """As in Python."""
        starts, sizes = [0] * len(self.shape_of(x)), list(self.shape_of(x))
        need(rows := range(sizes[axis])[start:stop], "nothing is left")
        self.takes_back |= (axis, sizes[axis], rows.start, rows.stop) in self._pieces
        starts[axis], sizes[axis] = rows[0], len(rows)
        y = self.op("slice", [x, self.const_shape(*starts), self.const_shape(*sizes)])
        self._trimmed.update([y] * (rows.start == 0 or x in self._trimmed))
        return y

    def pad(self, x, ends):
        amounts = [each for axis in range(len(self.shape_of(x))) for each in ends.get(axis, (0, 0))]
        self._trimmed.add(y := self.op("pad", [x, self.const_shape(*amounts), self.constant([0.0])]))
        return y

    def counted(self, x, axis):
        shape = [n if at == axis else 1 for at, n in enumerate(self.shape_of(x))]
        numbers = self.constant(np.arange(shape[axis]).reshape(shape), "i32")
        return self.op("cast", [numbers], declared=tensor_type(shape))

    def with_row(self, x, position):
        row = self.rows(self.constant(sample((1, 150, CHANNELS)) / 50), [position])
        shape = [CHANNELS if axis == self.channel_axis else 1 for axis in range(len(self.shape_of(x)))]
        return self.op("add", [x, self.reshape(row, *shape)])

    def attend(self, x, window):
        x = self.swapped(x) if self.channel_axis == 1 else x
        distances = np.subtract.outer(*[range(self.shape_of(x)[1])] * 2)
        scores = self.op("tanh", [self.matmul(x, self.swapped(x))])
        powers = self.op("exp", [self.plus(scores, [np.where((distances >= 0) & (distances < window), 0, -99)])])
        y = self.matmul(self.product(powers, self.op("reciprocal", [self.total(powers, 2)])), x)
        return self.swapped(y) if self.channel_axis == 1 else y

    def _on_image(self, x, layer):
        """A sequence becomes an image of one column, or for TFLite and ExecuTorch, of one row."""
        is_first = self.channel_axis == 1
        if len(self.spatial) == 2:
            y = layer(self.transpose(x, 0, 2, 3, 1) if is_first else x, [1, 2])
            return self.transpose(y, 0, 3, 1, 2) if is_first else y
        if is_first:
            y = layer(self.transpose(self.reshape(x, 1, CHANNELS, -1, 1), 0, 2, 3, 1), [1])
            return self.reshape(self.transpose(y, 0, 3, 1, 2), 1, CHANNELS, -1)
        return self.reshape(layer(self.reshape(x, 1, 1, -1, CHANNELS), [2]), 1, -1, CHANNELS)

    def _window_op(self, name, image, kernel, **lists):
        zero, attributes = self.constant([0.0]), list(map(list_attribute, lists, lists.values()))
        if name.endswith("conv2d"):
            operands = [self.constant(sample((CHANNELS, *kernel, CHANNELS)) / 128), zero, zero, zero]
            attributes += [list_attribute("dilation", [1, 1])] * (name == "conv2d")
        else:
            operands = [zero, zero] * (name == "avg_pool2d")
            attributes.append(list_attribute("kernel", kernel))
        return self.op(name, [image, *operands], *attributes, *[plain_attribute("acc_type", "f32")] * bool(operands))

    def windows(self, name, x, taps, stride, padding):
        """The padding is fitted to the size, and rows that no window reads are cut off."""
        self.is_coincidence |= x in self._trimmed

        def layer(image, axes):
            # Keras has a layer for it, and PyTorch counts the padding in a mean.
            is_apart = padding not in (0, "same", "ceil") and (self.style == "tflite" or name == "avg_pool2d")
            if is_apart:
                image = self.pad(image, dict.fromkeys(axes, (padding, padding)))
            ends = {}
            for axis in axes:
                n = self.shape_of(image)[axis]
                before, after = _fitted(n, taps, stride, 0 if is_apart else padding)
                image, ends[axis] = self.cut(image, axis, 0, after) if after < 0 else image, (before, max(after, 0))
            pads = [*ends.get(1, (0, 0)), *ends.get(2, (0, 0))]
            return self._window_op(name, image, _along(axes, taps), stride=_along(axes, stride), pad=pads)

        return self._on_image(x, layer)

    def spread(self, x, taps, padding):
        """A transposed convolution, whose padding torch-mlir takes off with a slice."""

        def layer(image, axes):
            is_sliced = self.style == "torch-mlir" and padding > 0
            pads = [-padding * (axis in axes and not is_sliced) for axis in (1, 1, 2, 2)]
            y = self._window_op("transpose_conv2d", image, _along(axes, taps), stride=_along(axes, 2), out_pad=pads)
            starts = [padding * (axis in axes) for axis in range(4)]
            sizes = [n - 2 * start for n, start in zip(self.shape_of(y), starts)]
            return self.op("slice", [y, self.const_shape(*starts), self.const_shape(*sizes)]) if is_sliced else y

        return self._on_image(x, layer)

    def cells(self, kind, x, count):
        """An adaptive pool."""
        self.is_coincidence |= x in self._trimmed and count > 1

        def layer(image, axes):
            sizes = {axis: self.shape_of(image)[axis] for axis in axes}
            if not any(n % count for n in sizes.values()):
                kernel = [sizes.get(axis, count) // count for axis in (1, 2)]
                return self._window_op(f"{kind}_pool2d", image, kernel, stride=kernel, pad=[0] * 4)
            for axis, n in sizes.items():
                parts = [self.cut(image, axis, at * n // count, -(-(at + 1) * n // count)) for at in range(count)]
                if kind == "avg":
                    parts = [self.times(part, 1 / self.shape_of(part)[axis]) for part in parts]
                image = self.concat(axis, *[self.reduce(kind.replace("avg", "sum"), part, axis) for part in parts])
            return image

        return self._on_image(x, layer)

    def some_grid(self, random):
        return random.choice(["BILINEAR", "BILINEAR", "aligned", "NEAREST_NEIGHBOR"])

    def interpolate(self, x, lengths, grid):
        def layer(image, axes):
            scale, offset = [1, 1, 1, 1], [0, 0]
            for axis, new in zip(axes, lengths):
                need(min(old := self.shape_of(image)[axis], new) > 1, "too short")
                common = gcd(old - 1, new - 1) if grid == "aligned" else gcd(old, new)
                up, down = (new - 1, old - 1) if grid == "aligned" else (2 * new, 2 * old)
                scale[2 * axis - 2 : 2 * axis] = up // common, down // common
                offset[axis - 1] = 0 if grid == "aligned" else (old - new) // common
            lists = [self.const_shape(*each) for each in (scale, offset, np.negative(offset))]
            mode = "BILINEAR" if grid == "aligned" else grid
            return self.op("resize", [image, *lists], Attribute("mode", mode, f"<{mode}>"))

        return self._on_image(x, layer)


def _along(axes, number):
    return [number if axis in axes else 1 for axis in (1, 2)]


def _fitted(n, taps, stride, padding):
    """The padding before and after. Less than none is a cut."""
    if padding == "same":
        total = (-(-n // stride) - 1) * stride + taps - n
        return max(total, 0) // 2, total - max(total, 0) // 2
    if padding == "ceil":
        need(n >= taps, "too short")
        return 0, (taps - n) % stride
    need(n + 2 * padding >= taps, "too short")
    return padding, padding - (n + 2 * padding - taps) % stride
