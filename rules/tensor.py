"""Ops of the tensor dialect."""

from __future__ import annotations

from tosashape.rules.op import Known, Op
from tosashape.rules.registry import rule


@rule("tensor.cast", operands="source")
def cast(op: Op) -> Known:
    return Known(op.operand(0, rank=op.shared_rank([0])), op.known_entries(0))
