"""The ops of the tensor dialect that have no twin in TOSA."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.evaluation.step import Step, kernel
from tosashape.rules.mixed_lists import static_list


@kernel("tensor.empty")
def empty(step: Step, *sizes: Array) -> Array:
    """Its contents may be anything."""
    return np.broadcast_to(np.zeros((), step.dtype), step.shape)


@kernel("tensor.splat")
def splat(step: Step, element: Array, *sizes: Array) -> Array:
    return np.broadcast_to(element, step.shape)


@kernel("tensor.from_elements")
def from_elements(step: Step, *elements: Array) -> Array:
    return np.array(elements).reshape(step.shape)


@kernel("tensor.extract")
def extract(step: Step, source: Array, *indices: Array) -> Array:
    return np.asarray(source[indices])


@kernel("tensor.insert")
def insert(step: Step, element: Array, destination: Array, *indices: Array) -> Array:
    result = destination.copy()
    result[indices] = element
    return result


def _places(step: Step, operands: tuple[Array, ...]) -> tuple[Array, ...]:
    dynamic = map(int, operands)
    offsets, sizes, strides = (
        [next(dynamic) if number is None else number for number in static_list(step.op.form, f"static_{name}")]
        for name in ("offsets", "sizes", "strides")
    )
    return np.ix_(*[offset + stride * np.arange(size) for offset, size, stride in zip(offsets, sizes, strides)])


@kernel("tensor.extract_slice")
def extract_slice(step: Step, source: Array, *operands: Array) -> Array:
    return source[_places(step, operands)].reshape(step.shape)


@kernel("tensor.insert_slice")
def insert_slice(step: Step, source: Array, destination: Array, *operands: Array) -> Array:
    result, places = destination.copy(), _places(step, operands)
    result[places] = source.reshape([axis.size for axis in places])
    return result
