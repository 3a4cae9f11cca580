"""Ops that read or write rows by index."""

from __future__ import annotations

from tosashape.ir.symbolic.conditions import at_most, equal
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules.op import Dims, Op
from tosashape.rules.registry import rule

BATCH = {"batch": "the values and the indices must have the same batch"}
ROWS = BATCH | {"row_count": "row_count must be at least 1, and no more than the rows that there are"}


def _indexed(op: Op, indices: int = 1) -> tuple[Dim, Dim, Dim, Dim]:
    N, K, C = op.operand(0, rank=3)
    indices_N, W = op.operand(indices, rank=2)
    op.require("batch", equal(N, indices_N))
    return N, K, C, W


def gather_rows(op: Op, indices: int) -> Dims:
    N, K, C, W = _indexed(op, indices)
    op.operand(indices + 1, rank=1)
    (row_count,) = op.values("row_count", 1)
    op.require_range("row_count", "row count", [row_count], 1, K)
    return N, W * row_count, C


@rule("tosa.gather", operands="values indices", requires=BATCH)
def gather(op: Op) -> Dims:
    N, _, C, W = _indexed(op)
    return N, W, C


@rule("tosa.row_gather", operands="values indices row_count", requires=ROWS)
def row_gather(op: Op) -> Dims:
    return gather_rows(op, indices=1)


@rule(
    "tosa.scatter",
    operands="values indices input",
    requires=BATCH
    | {
        "input": "the input must have one row of the values' width for each index",
        "rows": "no row may be written twice, so there must be no more indices than rows",
    },
)
def scatter(op: Op) -> Dims:
    N, K, C, W = _indexed(op)
    op.require_same("input", op.operand(2, rank=3), (N, W, C))
    op.require("rows", at_most(W, K), ("there are {} indices for {} rows", W, K))
    return N, K, C
