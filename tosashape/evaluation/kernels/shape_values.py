"""Ops that compute with shapes. Their rules know their results already."""

from __future__ import annotations

import numpy as np

from tosashape.evaluation.elements import Array
from tosashape.evaluation.step import Step, kernel, require
from tosashape.ir.dialect import INDEX_OPS
from tosashape.ir.limits import MAX_DIM
from tosashape.rules import BUILTIN_RULES

_ASSERTIONS = ("tosa.assert_equal_shape", "cf.assert")
_OF_TOSA = [name for name in BUILTIN_RULES if name.endswith("_shape") and name not in _ASSERTIONS]
_OTHERS = ("tosa.dim", "tensor.dim", "tensor.rank", "tfl.shape", "affine.apply", "affine.min", "affine.max")


@kernel(*_OF_TOSA, *_OTHERS, *[name for name, alike in INDEX_OPS.items() if alike in ("arith.constant", "arith.cmpi")])
def by_rule(step: Step, *operands: Array) -> Array:
    require(step.entries is not None, "its result is not defined for these operands")
    require(all(abs(entry) <= MAX_DIM for entry in step.entries or ()), "its result does not fit in 64 bits")
    return np.array(step.entries, np.int64).reshape(step.shape)


@kernel(*_ASSERTIONS)
def assertion(step: Step, *operands: Array) -> list[Array]:
    """Its rule has checked it."""
    return []
