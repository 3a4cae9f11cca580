"""Static exports with many layers of one kind, on which careless resizing is quadratic, and the rows that time them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import networks
from measure import TOSASHAPE, processes
from networks import write
from targets import Ratio


class Tensor(NamedTuple):
    name: str
    dims: tuple[int, ...]
    element: str = "f32"

    @property
    def type(self) -> str:
        if self.element == "shape":
            return f"!tosa.shape<{self.dims[0]}>"
        return f"tensor<{''.join(f'{dim}x' for dim in self.dims)}{self.element}>"


class Stack:
    def __init__(self, *dims: int) -> None:
        self.input, self.lines = Tensor("%x", dims), list[str]()

    def op(
        self, name: str, operands: list[Tensor], dims: tuple[int, ...], attributes: str = "", element: str = "f32"
    ) -> Tensor:
        result = Tensor(f"%{len(self.lines)}", dims, element)
        names, types = ", ".join(each.name for each in operands), ", ".join(each.type for each in operands)
        self.lines.append(f'  {result.name} = "{name}"({names}) {{{attributes}}} : ({types}) -> {result.type}\n')
        return result

    def shape(self, *entries: int) -> Tensor:
        values = f"values = dense<{list(entries)}> : tensor<{len(entries)}xindex>"
        return self.op("tosa.const_shape", [], (len(entries),), values, "shape")

    def constant(self, number: float, dims: tuple[int, ...] = (1,), element: str = "f32") -> Tensor:
        return self.op("tosa.const", [], dims, f"values = dense<{number}> : {Tensor('', dims, element).type}", element)

    def padded(self, x: Tensor, before: int, after: int) -> Tensor:
        padding = self.shape(0, 0, before, after, 0, 0, 0, 0)
        return self.op("tosa.pad", [x, padding, self.constant(0.0)], _with_rows(x, x.dims[1] + before + after))

    def rows(self, x: Tensor, start: int, count: int) -> Tensor:
        dims = _with_rows(x, count)
        return self.op("tosa.slice", [x, self.shape(0, start, 0, 0), self.shape(*dims)], dims)

    def pooled(self, x: Tensor, kernel: int, stride: int) -> Tensor:
        lists = f"kernel = array<i64: {kernel}, 1>, stride = array<i64: {stride}, 1>, pad = array<i64: 0, 0, 0, 0>"
        return self.op("tosa.max_pool2d", [x], _with_rows(x, (x.dims[1] - kernel) // stride + 1), lists)

    def added(self, x: Tensor, y: Tensor) -> Tensor:
        return y if x.dims != y.dims else self.op("tosa.add", [x, y], y.dims)

    def text(self, result: Tensor) -> Iterator[str]:
        yield f"func.func @main(%x: {self.input.type}) -> {result.type} {{\n"
        yield from self.lines
        yield f"  return {result.name} : {result.type}\n}}\n"


def _with_rows(x: Tensor, rows: int) -> tuple[int, ...]:
    return x.dims[0], rows, *x.dims[2:]


def _cumulative_sum(stack: Stack, x: Tensor) -> Tensor:
    for shift in 1, 2, 4, 8, 16:
        x = stack.added(x, stack.rows(stack.padded(x, shift, 0), 0, x.dims[1]))
    return x


def _wide_mean(stack: Stack, x: Tensor) -> Tensor:
    """As torch-mlir writes a norm."""
    wide, one = stack.op("tosa.cast", [x], x.dims, element="f64"), _with_rows(x, 1)
    total = stack.op("tosa.reduce_sum", [wide], one, "axis = 1 : i32", "f64")
    scale, shift = stack.constant(1 / x.dims[1], (1, 1, 1, 1), "f64"), stack.constant(0, element="i8")
    mean = stack.op("tosa.mul", [total, scale, shift], one, element="f64")
    return stack.op("tosa.sub", [x, stack.op("tosa.cast", [mean], one)], x.dims)


def _mediapipe(stack: Stack, x: Tensor) -> Tensor:
    """Its options say SAME, with strides of 1."""
    names = 'domain_name = "TFL", operator_name = "Convolution2DTransposeBias"'
    options = 'implementation_attrs = "\\01\\00\\00\\00\\01\\00\\00\\00\\01\\00\\00\\00"'
    operands = [x, stack.constant(0.1, (3, 3, 3, 3)), stack.constant(0.0, (3,))]
    return stack.op("tosa.custom", operands, x.dims, f"{names}, {options}")


Layer = Callable[[Stack, Tensor], Tensor]
# Each with the answers that it needs. In the last, no two layers are alike, so each is a question of its own.
LAYERS: dict[str, tuple[Layer, list[str]]] = {
    "padded pools": (lambda stack, x: stack.added(x, stack.pooled(stack.padded(stack.input, 0, 1), 3, 2)), []),
    "pools that tile": (lambda stack, x: stack.added(x, stack.pooled(stack.input, 4, 4)), ["--choose", "pool=kernel"]),
    "shifts": (lambda stack, x: stack.rows(stack.padded(x, 0, 3), 3, x.dims[1]), []),
    "cumulative sums": (_cumulative_sum, []),
    "means": (_wide_mean, []),
    "pads that all differ": (lambda stack, x: stack.padded(x, 0, 3), ["--choose", "pad=fixed"]),
}


def stacked(layer: Layer, count: int) -> Iterator[str]:
    stack = Stack(1, 24, 20, 3)
    x = stack.input
    for _ in range(count):
        x = layer(stack, x)
    return stack.text(x)


def _ratio(work: str, ours: list[object], beside: list[object], target: float) -> Ratio:
    first, second = (cost.seconds * 1e3 for cost in processes(ours, beside, rounds=3))
    return Ratio(work, "ms", first, second, target)


def resizing_in_depth(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    for name, (layer, answers) in LAYERS.items():
        paths = [write(scratch / f"{count}.mlir", stacked(layer, count)) for count in (2000, 200)]
        commands: list[list[object]] = [
            [TOSASHAPE, "infer", path, "--resize", "-i", "x:2x48x40x3", *answers] for path in paths
        ]
        yield _ratio(f"infer --resize, 2,000 beside 200 {name}", *commands, 12)


def reaching(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    """What takes a published file to a device, each beside a plain `infer`."""
    residual = write(scratch / "residual.mlir", networks.residual_network(networks.of_ops(7000), static_input=True))
    means = write(scratch / "means.mlir", stacked(_wide_mean, 1000))
    custom = write(scratch / "custom.mlir", stacked(_mediapipe, 2000))
    for work, path, flags, plain in (
        ("--to", residual, ["--to", "%v3000"], []),
        ("--from", residual, ["--from", "%v5"], []),
        ("--narrow", means, ["--narrow"], []),
        ("lowering MediaPipe's op", custom, [], ["--no-fold"]),
    ):
        infer = [TOSASHAPE, "infer", path]
        yield _ratio(f"{work}, about 7,000 ops, beside a plain infer", [*infer, *flags], [*infer, *plain], 3)
