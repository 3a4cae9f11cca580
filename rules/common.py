"""Requirements that several families of ops share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from tosashape.ir.symbolic.conditions import Claim, between, broadcastable, equal
from tosashape.ir.symbolic.dims import Dim, broadcast
from tosashape.rules.op import Dims, Op

AXIS = {"axis": "the axis must be one of the operand's"}
SAME = {"same": "the operands must have one shape"}
SINGLE = {"single": "a zero point, a shift or a padding value must have shape [1]"}
BLOCKS = {
    "block_size": "the block size must be above 1 just where there are scales",
    "blocks": "the last dim must be a multiple of the block size",
    "scale": "a scale must have its data's shape, with the last dim divided by the block size",
}


def axis_of(op: Op, rank: int, name: str = "axis") -> int:
    axis = op.axis(name)
    require_axis(op, axis, rank)
    return axis


def require_axis(op: Op, axis: Dim, rank: int) -> None:
    """A plain False ends the rule even in a walk that judges nothing, so the rule may go on to index by it."""
    is_inside = 0 <= axis < rank if isinstance(axis, int) else between(0, axis, rank - 1)
    op.require("axis", is_inside, ("axis {} of a tensor of rank {}", axis, rank))


def is_old_scalar(op: Op, shape: Dims) -> bool:
    """Before 1.0, some ops took axis 0 of a tensor of rank 0."""
    return not shape and op.spec.version == "0.80" and op.attributes.integer("axis") == 0


def require_single(op: Op, *names: str) -> None:
    """Before 1.0 these were attributes, or tensors of rank 0."""
    for name in names:
        index = op.operand_index(name)
        if index is not None and (op.spec.version != "0.80" or op.known_rank(index) == 1):
            (length,) = op.operand(index, rank=1)
            if length != 1:
                op.require("single", equal(length, 1), (f"'{name}' has length {{}}", length))


def same_shape(op: Op) -> Dims:
    """The one shape of the operands that are tensors."""
    tensors = [index for index, type in enumerate(op.form.operand_types) if type.kind == "tensor"]
    if not tensors:
        return ()
    rank = op.shared_rank(tensors)
    shape = op.operand(tensors[0], rank)
    for index in tensors[1:]:
        op.require_same("same", op.operand(index, rank), shape)
    return shape


def aligned_operands(op: Op, count: int, least_rank: int = 0) -> list[Dims]:
    """The first ones, of which the highest rank is the result's. An unranked one has it if nothing else can."""
    result, ranks = op.result_rank(), list(map(op.known_rank, range(count)))
    lower = [rank for rank in ranks if rank is not None and result is not None and rank < result]
    is_forced = result == least_rank or len(lower) == count - 1
    return [op.operand(index, result if is_forced and rank is None else None) for index, rank in enumerate(ranks)]


class Requirer(Protocol):
    """A user's rule gets a stand-in for its op, which compiled code would refuse as an `Op`."""

    def require(self, name: str, claim: Claim) -> None: ...


def broadcast_shapes(op: Requirer, name: str, shapes: Sequence[Dims]) -> Dims:
    """NumPy's rule: shapes align at the right, and along each axis the dims other than 1 agree."""
    if shapes.count(shapes[0]) == len(shapes):
        return shapes[0]
    rank = max(map(len, shapes))
    columns = list(zip(*[(1,) * (rank - len(shape)) + shape for shape in shapes]))
    for column in columns:
        op.require(name, broadcastable(column))
    return tuple(map(broadcast, columns))


def block_size(op: Op, has_scales: bool = True) -> int:
    word = op.attributes.word("block_size").removeprefix("BLOCK_SIZE_")
    size = int(word) if word.isascii() and word.isdigit() else 0
    op.require("block_size", size > 1 if has_scales else size == 1, ("the block size is {}", size))
    return size


def scale_shape(op: Op, data: Dims) -> Dims:
    op.require("rank", len(data) > 0, ("block-scaled data has rank {}", 0))
    size = block_size(op)
    return (*data[:-1], op.divide("blocks", data[-1], size, ("it is {}, for blocks of {}", data[-1], size)))


def require_scale(op: Op, index: int, data: Dims) -> None:
    op.require_same("scale", op.operand(index, rank=len(data)), scale_shape(op, data))
