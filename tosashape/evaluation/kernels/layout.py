"""Ops that move elements about."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.evaluation.step import Step, kernel


@kernel("tosa.reshape", "tensor.reshape", "tensor.collapse_shape", "tensor.expand_shape")
def reshape(step: Step, x: Array, *sizes: Array) -> Array:
    return x.reshape(step.shape)


@kernel("tosa.concat", "tensor.concat")
def concat(step: Step, *parts: Array) -> Array:
    return np.concatenate(parts, step.attributes.integer("axis" if step.name == "tosa.concat" else "dim"))


@kernel("tosa.pad")
def pad(step: Step, x: Array, padding: Array, pad_const: Array) -> Array:
    result = np.full(step.shape, pad_const.reshape(()), x.dtype)
    result[_box(step.integers("padding")[::2], x.shape)] = x
    return result


@kernel("tosa.slice")
def slice_(step: Step, x: Array, *lists: Array) -> Array:
    return x[_box(step.integers("start"), step.shape)]


def _box(starts: list[int], sizes: tuple[int, ...]) -> tuple[slice, ...]:
    return tuple([slice(start, start + size) for start, size in zip(starts, sizes)])


@kernel("tosa.tile")
def tile(step: Step, x: Array, *lists: Array) -> Array:
    """What is repeated along a dim of 1 stays a view."""
    repeats = [1 if size == 1 else tiled // size for size, tiled in zip(x.shape, step.shape)]
    return np.broadcast_to(np.tile(x, repeats), step.shape)


@kernel("tosa.transpose")
def transpose(step: Step, x: Array, *lists: Array) -> Array:
    return x.transpose(step.integers("perms"))


@kernel("tosa.reverse")
def reverse(step: Step, x: Array) -> Array:
    return np.flip(x, step.attributes.integer("axis"))
