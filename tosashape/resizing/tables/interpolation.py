"""A learned table, resampled as `torch.nn.functional.interpolate` does it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from math import ceil

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.resizing.question import unless
from tosashape.resizing.tables.generator import Block, Generator

_VARIANTS = {
    "centres": "",
    "corners": ", align_corners=True",
    "antialias": ", antialias=True",
    "offset": ", scale_factor=(new + 0.1) / old",  # DINO, DINOv2, and ViTs in older transformers
}


def interpolations(block: Block) -> Iterator[Generator]:
    """Indices and masks have nothing between their entries. Narrow integers may be quantised."""
    dtype, is_map = block.array.dtype, len(block.positions) > 1
    if block.rows or dtype.kind == "b" or (dtype.kind in "iu" and dtype.itemsize > 2):
        return
    for mode in "bilinear", "bicubic":
        written = mode if is_map or mode == "bicubic" else "linear"
        for variant, arguments in list(_VARIANTS.items())[: 2 if len(block.positions) > 2 else None]:
            odds = unless(variant == "centres" and (is_map or mode == "bilinear"))
            text = f'interpolated, as F.interpolate(mode="{written}"{arguments})'
            yield Generator(f"{mode}:{variant}", text, odds, block.positions, partial(_made, block, mode, variant))


def _made(block: Block, mode: str, variant: str, sizes: Sequence[int], growth: int) -> Array:
    array = block.array
    for axis in block.positions:
        if sizes[axis] != array.shape[axis] or (mode, variant) == ("bicubic", "offset"):
            lines = np.moveaxis(array, axis, -1)
            taps, weights = _taps(array.shape[axis], sizes[axis], mode == "bicubic", variant)
            array = np.moveaxis(
                reduce(np.add, (lines[..., at] * each for at, each in zip(taps.T, weights.T))), -1, axis
            )
    return array


def _taps(old: int, new: int, is_cubic: bool, variant: str) -> tuple[Array, Array]:
    """For each new position, the old ones that it reads and their weights."""
    scale = old / (new + 0.1 * (variant == "offset"))
    centres = np.linspace(0, old - 1, new) if variant == "corners" else (np.arange(new) + 0.5) * scale - 0.5
    width = max(scale, 1) if variant == "antialias" else 1
    radius = ceil((1 + is_cubic) * width)
    taps = np.floor(centres).astype(int)[:, None] + np.arange(1 - radius, radius + 1)
    far = np.abs(taps - centres[:, None]) / width
    weights = _cubic(far, -0.5 if variant == "antialias" else -0.75) if is_cubic else np.maximum(1 - far, 0)
    if variant == "antialias":  # it leaves out what lies beyond the edge, where the others repeat the edge
        weights = weights * (taps >= 0) * (taps < old)
    return taps.clip(0, old - 1), weights / weights.sum(1, keepdims=True)


def _cubic(far: Array, a: float) -> Array:
    """Keys's kernel."""
    return np.where(far <= 1, ((a + 2) * far - a - 3) * far**2 + 1, a * (far - 1) * (far - 2) ** 2 * (far < 2))
