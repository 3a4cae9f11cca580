"""Synthetic networks of any size, as TOSA text in LLVM 22's syntax."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

SIZE = 225  # a valid height and width: 32k + 1
# With "numbers", every weight, bias and clamp holds a number of its own, so that no two of them are spelled alike.
Weights = Literal["none", "numbers", "inline", "resource"]


class Layer(NamedTuple):
    """One node of a network, in terms that both TOSA and ONNX have."""

    kind: Literal["conv", "relu", "add"]
    inputs: tuple[int, ...]  # earlier layers, by position; -1 is the network's input
    channels: int
    stride: int = 1


def residual_layers(count: int, distinct: bool = False, width: int = 16) -> list[Layer]:
    """Residual blocks with five halvings among them. If `distinct`, no two layers have the same types."""
    layers = [Layer("conv", (-1,), width, stride=2)]
    halvings = [count * part // 5 for part in range(1, 5)]
    while len(layers) < count:
        last = len(layers) - 1
        if halvings and last >= halvings[0]:
            halvings.pop(0)
            layers.append(Layer("conv", (last,), width, stride=2))
            continue
        if distinct:
            width += 1
            layers.append(Layer("conv", (last,), width))
            last += 1
        inner = width + count * distinct
        layers += [Layer("conv", (last,), inner), Layer("relu", (last + 1,), inner), Layer("conv", (last + 2,), width)]
        layers += [Layer("add", (last, last + 3), width), Layer("relu", (last + 4,), width)]
    return layers


def _image(channels: int) -> str:
    return f"tensor<?x?x?x{channels}xf32>"


def _constant(name: str, shape: str, value: str) -> str:
    return f'  {name} = "tosa.const"() <{{values = {value} : tensor<{shape}xf32>}}> : () -> tensor<{shape}xf32>\n'


def residual_network(layers: list[Layer], static_input: bool = False, weights: Weights = "none") -> Iterator[str]:
    """With `static_input` the size is in the signature, since mlir-opt-22 has no other way to be told."""
    types = {-1: f"tensor<1x{SIZE}x{SIZE}x3xf32>" if static_input else _image(3)}
    channels, sizes = {-1: 3}, {}
    yield f"func.func @main(%arg0: {types[-1]}) -> {_image(layers[-1].channels)} {{\n"
    yield _constant("%zero", "1", "dense<0.0>")
    for index, layer in enumerate(layers):
        names = ", ".join(f"%v{each}" if each >= 0 else "%arg0" for each in layer.inputs)
        operands = ", ".join(types[each] for each in layer.inputs)
        channels[index], types[index] = layer.channels, _image(layer.channels)
        number = f"{6 + index / 1000 * (weights == 'numbers'):e}"
        if layer.kind == "conv":
            shape = f"{layer.channels}x3x3x{channels[layer.inputs[0]]}"
            sizes[index] = layer.channels * 9 * channels[layer.inputs[0]]
            yield _constant(f"%w{index}", shape, _weight(weights, index, sizes[index], number))
            bias, biases = (f"%b{index}", layer.channels) if weights == "numbers" else ("%zero", 1)
            if weights == "numbers":
                yield _constant(bias, str(biases), f"dense<{number}>")
            op = (
                f"tosa.conv2d {names}, %w{index}, {bias}, %zero, %zero {{acc_type = f32, dilation = array<i64: 1, 1>, "
                f"pad = array<i64: 1, 1, 1, 1>, stride = array<i64: {layer.stride}, {layer.stride}>}}"
            )
            operands += f", tensor<{shape}xf32>, tensor<{biases}xf32>" + ", tensor<1xf32>" * 2
        elif layer.kind == "relu":
            op = f"tosa.clamp {names} {{max_val = {number} : f32, min_val = 0.000000e+00 : f32}}"
        else:
            op = f"tosa.add {names}"
        yield f"  %v{index} = {op} : ({operands}) -> {types[index]}\n"
    yield f"  return %v{len(layers) - 1} : {types[len(layers) - 1]}\n}}\n"
    if weights == "resource":
        yield "{-#\n  dialect_resources: {\n    builtin: {\n"
        for count, (index, size) in enumerate(sizes.items()):
            yield f'{"," * bool(count)}\n      w{index}: "0x04000000{_hex(index, size)}"'
        yield "\n    }\n  }\n#-}\n"


def _weight(weights: Weights, index: int, floats: int, number: str) -> str:
    if weights == "inline":
        return f'dense<"0x{_hex(index, floats)}">'
    if weights == "numbers":
        return f"dense<{number}>"
    return f"dense_resource<w{index}>" if weights == "resource" else "dense_resource<__elided__>"


def _hex(first: int, floats: int) -> str:
    """The first value differs, since MLIR stores equal constants once, and a repeated value as that value alone."""
    return f"{first:08X}" + "0000803F" * (floats - 1)


def of_ops(ops: int, distinct: bool = False, weights: Weights = "none") -> list[Layer]:
    """Layers that come to about this many ops, their constants included."""
    if weights == "numbers":
        return residual_layers(ops // 2 if distinct else ops * 5 // 9, distinct)
    return residual_layers(ops * 2 // 3 if distinct else ops * 5 // 7, distinct)


def of_megabytes(megabytes: int) -> list[Layer]:
    """Layers whose weights come to about this much text: two in five are convolutions of 4.7 MB each."""
    return residual_layers(round(megabytes / 4.72 * 2.4), width=256)


def wide_network(ops: int) -> Iterator[str]:
    """Many short branches from one input, summed in a tree."""
    image = _image(3)
    yield f"func.func @main(%arg0: {image}) -> {image} {{\n"
    branches = ops // 2
    for index in range(branches):
        yield f"  %v{index} = tosa.tanh %arg0 : ({image}) -> {image}\n"
    for index in range(branches - 1):
        yield f"  %v{branches + index} = tosa.add %v{2 * index}, %v{2 * index + 1} : ({image}, {image}) -> {image}\n"
    yield f"  return %v{2 * branches - 2} : {image}\n}}\n"


def many_inputs(count: int, *ops: Literal["add", "concat"]) -> Iterator[str]:
    """Each input has dims of its own, and joins the chain by the next of the ops."""
    type = "tensor<?x?xf32>"
    yield f"func.func @main(%v0: {type}{''.join(f', %a{index}: {type}' for index in range(1, count))}) -> {type} {{\n"
    for index in range(1, count):
        op = ops[index % len(ops)]
        axis = " {axis = 0 : i32}" if op == "concat" else ""
        yield f"  %v{index} = tosa.{op} %v{index - 1}, %a{index}{axis} : ({type}, {type}) -> {type}\n"
    yield f"  return %v{count - 1} : {type}\n}}\n"


def loops_and_calls(count: int) -> Iterator[str]:
    """A chain of loops, each of which calls one function."""
    image = _image(3)
    yield f"""func.func private @step(%x: {image}) -> {image} {{
  %0 = tosa.add %x, %x : ({image}, {image}) -> {image}
  return %0 : {image}
}}
func.func @main(%v0: {image}, %p: tensor<i1>) -> {image} {{
"""
    for index in range(count):
        yield f"""  %v{index + 1} = tosa.while_loop (%x = %v{index}) : ({image}) -> {image} {{
    tosa.yield %p : tensor<i1>
  }} do {{
  ^bb0(%x: {image}):
    %y = func.call @step(%x) : ({image}) -> {image}
    tosa.yield %y : {image}
  }}
"""
    yield f"  return %v{count} : {image}\n}}\n"


def write(path: Path, text: Iterator[str]) -> Path:
    with path.open("w") as file:
        file.writelines(text)
    return path
