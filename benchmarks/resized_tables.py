"""`infer --resize` on a large model whose tables have to be made again, beside a plain `infer` of the same file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import TOSASHAPE, processes
from networks import write
from targets import Ratio

_LAYERS, _WIDTH = 24, 768  # with two square weights in each layer, 113 MB
_SIDE, _NEW_SIDE = 32, 48  # of a map of tokens
_SINGLE = "tensor<1xf32>"


def _sines(positions: np.ndarray, width: int) -> np.ndarray:
    angles = positions.astype("f4")[..., None] * (1e4 ** -(np.arange(width // 2) / (width // 2))).astype("f4")
    return np.concatenate([np.sin(angles), np.cos(angles)], -1)


def _tables() -> dict[str, tuple[np.ndarray, str]]:
    """Each by row, column and channel, with its answer."""
    y, x = np.indices((_SIDE, _SIDE))
    turns = [_sines((each + 1) / _SIDE * 2 * np.pi, _WIDTH // 2) for each in (y, x)]
    return {
        "learned positions": (np.random.default_rng(0).normal(size=(_SIDE, _SIDE, _WIDTH)), "bicubic"),
        "sines over the tokens": (_sines(y * _SIDE + x, _WIDTH), "extend"),
        "DETR's sines": (np.concatenate(turns, -1), "stretch"),
        "a grid": (np.tile(np.stack([x, y], -1) + 0.5, _WIDTH // 2), "extend"),
    }


def _constant(name: str, array: np.ndarray) -> str:
    type = f"tensor<{'x'.join(map(str, array.shape))}xf32>"
    values = f'dense<"0x{array.astype("f4").tobytes().hex()}"> : {type}'
    return f'%{name} = "tosa.const"() <{{values = {values}}}> : () -> {type}\n'


def _network(table: np.ndarray) -> Iterator[str]:
    image, tokens = f"tensor<1x{_SIDE}x{_SIDE}x{_WIDTH}xf32>", f"tensor<1x{_SIDE**2}x{_WIDTH}xf32>"
    yield f"func.func @main(%x: {image}) -> {tokens} {{\n"
    yield from (_constant("zero", np.zeros(1)), _constant("table", table.reshape(1, -1, _WIDTH)))
    shape = f"dense<[1, {_SIDE**2}, {_WIDTH}]> : tensor<3xindex>"
    yield f"%shape = tosa.const_shape {{values = {shape}}} : () -> !tosa.shape<3>\n"
    yield f"%tokens = tosa.reshape %x, %shape : ({image}, !tosa.shape<3>) -> {tokens}\n"
    yield f"%h0 = tosa.add %tokens, %table : ({tokens}, {tokens}) -> {tokens}\n"
    types = f"({tokens}, tensor<1x{_WIDTH}x{_WIDTH}xf32>, {_SINGLE}, {_SINGLE}) -> {tokens}"
    for at in range(2 * _LAYERS):
        yield _constant(f"w{at}", np.random.default_rng(at).random((1, _WIDTH, _WIDTH)))
        yield f"%m{at} = tosa.matmul %h{at}, %w{at}, %zero, %zero : {types}\n"
        yield f"%h{at + 1} = tosa.add %h{at}, %m{at} : ({tokens}, {tokens}) -> {tokens}\n"
    yield f"return %h{2 * _LAYERS} : {tokens}\n}}\n"


def resized_tables(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    for name, (table, answer) in _tables().items():
        plain = [TOSASHAPE, "infer", write(scratch / "tables.mlir", _network(table)), "-o", scratch / "out.mlir"]
        resize = ["--resize", "-i", f"x:1x{_NEW_SIDE}x{_NEW_SIDE}x{_WIDTH}", "--choose", f"table={answer}"]
        ours, beside = processes([*plain, *resize], plain, rounds=3)
        yield Ratio(f"infer --resize, {name}", "ms", ours.seconds * 1e3, beside.seconds * 1e3, 3)
