"""A shape that is known becomes a constant."""

from __future__ import annotations

from tosashape.ir.constants import Dense
from tosashape.ir.program import Value
from tosashape.rewrites.tflite.lowering import CannotLower, Lowering, known_sizes


def shape(at: Lowering) -> Value:
    dims = known_sizes(at.operands[0].type)
    known_sizes(at.type)  # which raises unless the result's length is known
    if max(dims, default=0) >= 2**31:
        raise CannotLower("a dim does not fit 32 bits")
    at.new.released.update(at.op.results)
    return at.new.constant(Dense.of(at.type, dims))
