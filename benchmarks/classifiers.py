"""Two well-known image classifiers with random weights, as TOSA text in generic form: networks to be run."""

from __future__ import annotations

from math import prod, sqrt
from typing import NamedTuple

import numpy as np

SIZE = 224
_DTYPES = {"f32": np.float32, "i8": np.int8, "i32": np.int32}
# Of MobileNetV2: the expansion, the channels, the number of blocks and the first stride of each stage.
_INVERTED = ((1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1))


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    element: str

    @property
    def type(self) -> str:
        if self.element == "index":
            return f"!tosa.shape<{self.shape[0]}>"
        return f"tensor<{'x'.join(map(str, self.shape))}x{self.element}>"


def _lists(**lists: tuple[int, ...]) -> str:
    return ", ".join(f"{name} = array<i64: {', '.join(map(str, numbers))}>" for name, numbers in lists.items())


class Network:
    """Its layers are of f32, or of i8 as TFLite's converter writes them: with zero points and a scale per channel."""

    def __init__(self, element: str) -> None:
        self.input = Tensor("%image", (1, SIZE, SIZE, 3), element)
        self._is_float = element == "f32"
        self._wide = "f32" if self._is_float else "i32"
        self._lines: list[str] = []
        self._random = np.random.default_rng(0)
        self._zero = self._constant([0], element)
        self._zero_point = self._constant([0 if self._is_float else -3], element)

    def _op(self, name: str, operands: list[Tensor], shape: tuple[int, ...], element: str, text: str = "") -> Tensor:
        result = Tensor(f"%{len(self._lines)}", shape, element)
        names, types = ", ".join(each.name for each in operands), ", ".join(each.type for each in operands)
        self._lines.append(f'  {result.name} = "tosa.{name}"({names}) {{{text}}} : ({types}) -> {result.type}\n')
        return result

    def _constant(self, numbers: object, element: str) -> Tensor:
        array = np.asarray(numbers).astype(_DTYPES[element])
        values = f'values = dense<"0x{array.tobytes().hex()}"> : {Tensor("", array.shape, element).type}'
        return self._op("const", [], array.shape, element, values)

    def _window(self, x: Tensor, kernel: int, stride: int) -> tuple[tuple[int, ...], str]:
        """Padded as SAME does."""
        size = -(-x.shape[1] // stride)
        pad = (size - 1) * stride + kernel - x.shape[1]
        return (1, size, size), _lists(pad=(pad // 2, pad - pad // 2) * 2, stride=(stride, stride))

    def _rescaled(self, x: Tensor, scales: np.ndarray, element: str) -> Tensor:
        fractions, exponents = np.frexp(scales)
        zero_points = [self._zero_point if each == "i8" else self._constant([0], each) for each in (x.element, element)]
        operands = [x, self._constant(fractions * 2**31, "i32"), self._constant(31 - exponents, "i8"), *zero_points]
        text = "input_unsigned = false, output_unsigned = false, rounding_mode = #tosa.rounding_mode<DOUBLE_ROUND>, "
        text += f"per_channel = {str(len(scales) > 1).lower()}, scale32 = true"
        return self._op("rescale", operands, x.shape, element, text)

    def convolved(self, x: Tensor, channels: int | None, kernel: int = 1, stride: int = 1) -> Tensor:
        """Depthwise if no channels are given. The weights keep the activations at about one size."""
        name, count = ("conv2d", channels) if channels else ("depthwise_conv2d", x.shape[3])
        shape = (count, kernel, kernel, x.shape[3]) if channels else (kernel, kernel, count, 1)
        gain, spread = sqrt(1.5 * count / prod(shape)), 40
        weights = self._random.standard_normal(shape, np.float32)
        weights = weights * gain if self._is_float else np.clip(weights * spread, -127, 127)
        bias = self._constant(self._random.standard_normal(count) * (0.1 if self._is_float else 100), self._wide)
        places, text = self._window(x, kernel, stride)
        operands = [x, self._constant(weights, x.element), bias, self._zero_point, self._zero]
        text += f", acc_type = {self._wide}, {_lists(dilation=(1, 1))}"
        sums = self._op(name, operands, (*places, count), self._wide, text)
        scales = gain / spread * self._random.uniform(0.9, 1.1, count)
        return sums if self._is_float else self._rescaled(sums, scales, "i8")

    def relu(self, x: Tensor) -> Tensor:
        low, high = ("0.0", "3.0e38") if self._is_float else ("-3", "127")
        text = f"min_val = {low} : {x.element}, max_val = {high} : {x.element}"
        return self._op("clamp", [x], x.shape, x.element, text)

    def added(self, a: Tensor, b: Tensor) -> Tensor:
        if self._is_float:
            return self._op("add", [a, b], a.shape, "f32")
        total = self._op("add", [self._rescaled(each, np.array([2.0**19]), "i32") for each in (a, b)], a.shape, "i32")
        return self._rescaled(total, np.array([0.7 / 2**19]), "i8")

    def cut(self, x: Tensor) -> Tensor:
        """Without the last row and column, which a 1x1 kernel at stride 2 does not read."""
        shape = (1, x.shape[1] - 1, x.shape[2] - 1, x.shape[3])
        texts = [f"values = dense<{list(numbers)}> : tensor<4xindex>" for numbers in ((0, 0, 0, 0), shape)]
        lists = [self._op("const_shape", [], (4,), "index", text) for text in texts]
        return self._op("slice", [x, *lists], shape, x.element)

    def max_pooled(self, x: Tensor) -> Tensor:
        places, text = self._window(x, 3, 2)
        return self._op("max_pool2d", [x], (*places, x.shape[3]), x.element, f"{text}, {_lists(kernel=(3, 3))}")

    def classified(self, x: Tensor) -> str:
        """The program, once a global pool and a dense layer end it."""
        text = f"acc_type = {self._wide}, {_lists(kernel=x.shape[1:3], pad=(0, 0, 0, 0), stride=(1, 1))}"
        means = self._op("avg_pool2d", [x, self._zero_point, self._zero_point], (1, 1, 1, x.shape[3]), x.element, text)
        scores = self.convolved(means, 1000)
        head = f"func.func @main({self.input.name}: {self.input.type}) -> {scores.type} {{\n"
        return f"{head}{''.join(self._lines)}  return {scores.name} : {scores.type}\n}}\n"


def resnet50() -> str:
    """In f32, of 4.1 GMACs."""
    net = Network("f32")
    x = net.max_pooled(net.relu(net.convolved(net.input, 64, kernel=7, stride=2)))
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            inner = net.relu(net.convolved(net.relu(net.convolved(x, width)), width, 3, stride))
            shortcut = x if block else net.convolved(net.cut(x) if stride > 1 else x, 4 * width, 1, stride)
            x = net.relu(net.added(shortcut, net.convolved(inner, 4 * width)))
    return net.classified(x)


def mobilenet_v2() -> str:
    """In int8, of 0.3 GMACs."""
    net = Network("i8")
    x = net.relu(net.convolved(net.input, 32, kernel=3, stride=2))
    for expansion, channels, blocks, stride in _INVERTED:
        for block in range(blocks):
            inner = net.relu(net.convolved(x, expansion * x.shape[3])) if expansion > 1 else x
            inner = net.convolved(net.relu(net.convolved(inner, None, 3, 1 if block else stride)), channels)
            x = net.added(x, inner) if block else inner
    return net.classified(net.relu(net.convolved(x, 1280)))
