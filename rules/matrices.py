"""Matrix products and Fourier transforms."""

from __future__ import annotations

from tosashape.ir.symbolic.conditions import Claim, equal, one_of, power_of_two
from tosashape.ir.symbolic.dims import Dim, floordiv
from tosashape.rules.common import BLOCKS, SINGLE, aligned_operands, broadcast_shapes, require_scale, require_single
from tosashape.rules.op import Dims, Op, Outcomes
from tosashape.rules.registry import rule

PRODUCT = {
    "inner": "the dims that are summed over must be equal",
    "batch": "the batches must be equal, or where the version lets them broadcast, 1",
}
FFT = {"power_of_two": "the height and the width must be powers of two"}


def _matrices(op: Op) -> tuple[Dims, Dims]:
    require_single(op, "a_zp", "b_zp")
    if not op.spec.matmul_broadcasts:
        return op.operand(0, rank=3), op.operand(1, rank=3)
    a, b = aligned_operands(op, 2, least_rank=2)
    op.require("rank", min(len(a), len(b)) >= 2, ("the operands have ranks {} and {}", len(a), len(b)))
    return a, b


def _product(op: Op, a: Dims, b: Dims, W: Dim, same_batch: Claim) -> Dims:
    """`same_batch` is what the op requires where batches do not broadcast."""
    if op.spec.matmul_broadcasts:
        return *broadcast_shapes(op, "batch", [a[:-2], b[:-2]]), a[-2], W
    op.require("batch", same_batch, ("they are {} and {}", a[0], b[0]))
    return a[0], a[-2], W


def _require_inner(op: Op, left: Dim, right: Dim) -> None:
    detail = "the first operand's rows hold {} entries, the second's columns {}", left, right
    op.require("inner", equal(left, right), detail)


@rule("tosa.matmul", operands="a b a_zp? b_zp?", requires=PRODUCT | SINGLE)
def matmul(op: Op) -> Dims:
    a, b = _matrices(op)
    C, W = b[-2:]
    _require_inner(op, a[-1], C)
    return _product(op, a, b, W, equal(a[0], b[0]))


@rule("tosa.matmul_t", operands="a b a_zp b_zp", requires=PRODUCT | SINGLE)
def matmul_t(op: Op) -> Dims:
    a, b = _matrices(op)
    W, C = b[-2:]
    _require_inner(op, a[-1], C)
    return _product(op, a, b, W, one_of(b[0], 1, a[0]))


@rule("tosa.matmul_t_block_scaled", operands="a a_scale b b_scale", requires=PRODUCT | BLOCKS)
def matmul_t_block_scaled(op: Op) -> Dims:
    N, H, C = a = op.operand(0, rank=3)
    D, W, b_C = b = op.operand(2, rank=3)
    _require_inner(op, C, b_C)
    op.require("batch", one_of(D, 1, N), ("they are {} and {}", N, D))
    require_scale(op, 1, a)
    require_scale(op, 3, b)
    return N, H, W


def _signal(op: Op) -> Dims:
    _, H, W = shape = op.operand(0, rank=3)
    op.require("power_of_two", power_of_two(H), ("the height is {}", H))
    op.require("power_of_two", power_of_two(W), ("the width is {}", W))
    op.limit("kernel", (H, W))
    return shape


@rule("tosa.fft2d", operands="real imaginary", requires=FFT | {"same": "both parts must have one shape"})
def fft2d(op: Op) -> Outcomes:
    shape = _signal(op)
    op.require_same("same", op.operand(1, rank=3), shape)
    return [shape, shape]


@rule("tosa.rfft2d", operands="input", requires=FFT)
def rfft2d(op: Op) -> Outcomes:
    N, H, W = _signal(op)
    return [(N, H, floordiv(W, 2) + 1)] * 2
