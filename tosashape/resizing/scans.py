"""Cumulative sums. TOSA has no such op, so exporters write one that reaches back only as far as the old length.

torch-mlir adds copies that are shifted by 1, 2, 4 and so on, and ExecuTorch convolves with as many ones as there are
elements. Both end in a slice of sums over a window, and more shifted copies make that window as long as is needed.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from math import prod
from typing import NamedTuple

from tosashape.idioms.means import behind, scalar
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Operation, Value, producer
from tosashape.ir.symbolic.dims import Dim, minimum
from tosashape.resizing import families
from tosashape.resizing.structure import Structure
from tosashape.resizing.writer import Unwritable, Writer
from tosashape.rules.op import declared

_LONGEST = 2**16
_FIRST_POSITION = 2  # at most. RoBERTa and OPT keep the first two rows of their tables


class Scan(NamedTuple):
    """A slice along an axis, whose operand holds the sums over a window."""

    op: Operation
    axis: int
    window: int


def scan_at(structure: Structure, op: Operation) -> Scan | None:
    """If this slice is the last one of a cumulative sum."""
    axis, taken = _cut_end(structure, op)
    if not taken or (length := structure.axes[op.results[0]][axis].size) < 3:
        return None
    if taken == length - 1 and _is_sum_by_ones(structure, op, axis, length):
        return Scan(op, axis, length)
    users = structure.users[op.results[0]]
    is_last = taken < length <= 2 * taken and len(users) == 1
    return Scan(op, axis, taken) if is_last and _is_doubled(structure, users[0].results, axis, taken) else None


def counts_all(structure: Structure, conv: Operation) -> bool:
    """Whether this is the convolution of a cumulative sum, whose kernel and padding have the old length."""
    slices = [op for op in structure.reached(conv.results[0], MOVES) if op.name == "tosa.slice"]
    return any(scan_at(structure, op) for op in slices)


def is_step(structure: Structure, op: Operation) -> bool:
    """Whether this slice shifts one of the copies that torch-mlir's cumulative sum adds up."""
    axis, taken = _cut_end(structure, op)
    users = structure.users[op.results[0]] if taken else []
    return len(users) == 1 and _is_doubled(structure, users[0].results, axis, taken)


def _cut_end(structure: Structure, op: Operation) -> tuple[int, int]:
    """The axis whose end is all that a slice takes off, and how much that is; else 0."""
    if op.name != "tosa.slice" or op in structure.opaque or any(structure.numbers(op, "start")):
        return 0, 0
    pairs = enumerate(zip(structure.operands[op][0], structure.axes[op.results[0]]))
    cuts = [(axis, whole.size - part.size) for axis, (whole, part) in pairs if whole.size != part.size]
    return cuts[0] if len(cuts) == 1 else (0, 0)


def _is_sum_by_ones(structure: Structure, op: Operation, axis: int, length: int) -> bool:
    conv = behind(op.operands[0], "tosa.conv2d", "tosa.depthwise_conv2d")
    if conv is None or structure.axes[conv.results[0]][1].leaves() != structure.operands[op][0][axis].leaves():
        return False
    entries = [scalar(structure.module, value) for value in conv.operands[1:3]]
    is_ones = entries == [1, 0] and prod(structure.sizes(conv.operands[1]) or ()) == length
    return is_ones and structure.numbers(conv, "pad") == (length - 1, length - 1, 0, 0)


def _is_doubled(structure: Structure, results: Sequence[Value], axis: int, shift: int) -> bool:
    """Whether the one result is x + (x after that many zeros), and x came about in that way by half as many."""
    add = producer(results[0], "tosa.add") if results else None
    for source, shifted in permutations(add.operands) if add else ():
        crop = producer(shifted, "tosa.slice")
        pad = crop and producer(crop.operands[0], "tosa.pad")
        if crop and pad and pad.operands[0] is source and _cut_end(structure, crop) == (axis, shift):
            padding, filling = structure.numbers(pad, "padding"), scalar(structure.module, pad.operands[-1])
            if padding[2 * axis : 2 * axis + 1] == (shift,) == (sum(padding),) and filling == 0:
                return shift == 1 or (shift % 2 == 0 and _is_doubled(structure, [source], axis, shift // 2))
    return False


def longest(structure: Structure, scan: Scan) -> int:
    """A cumulative sum of a mask counts positions, which must stay within each table that they index."""
    users = structure.reached(scan.op.results[0], (*families.ELEMENTWISE, *MOVES, "tosa.slice"))
    made = {value for op in (scan.op, *users) if op.name != "tosa.gather" for value in op.results}
    tables = [structure.operands[op][0][1] for op in users if op.name == "tosa.gather" and op.operands[1] in made]
    found = min([_LONGEST, *[rows.size - _FIRST_POSITION for rows in tables]])
    return max(found, structure.axes[scan.op.results[0]][scan.axis].size)


def widen(writer: Writer, scan: Scan, length: Dim) -> None:
    """Give the slice an operand with a window of the new length."""
    run_time, dims, most = writer.run_time, writer.source_dims, longest(writer.structure, scan)
    if isinstance(length, int) and length > most:
        raise Unwritable(f"it ends a cumulative sum, which can count at most {most} positions")
    new, axis, window = run_time.new, scan.axis, scan.window
    value = new.patch.operands(writer.op)[0]
    zero = run_time.scalar(0, value.type.element, len(dims))

    def with_length(size: Dim) -> list[Dim]:
        return [*dims[:axis], size, *dims[axis + 1 :]]

    if not isinstance(length, int):  # the second slice fails beyond the bound
        value = run_time.cut(run_time.cut(value, with_length(dims[axis] - length + minimum(length, most))), dims)
    while window < (length if isinstance(length, int) else most):
        shift = minimum(window, length)
        zeros = run_time.tile(zero, [1] * len(dims), with_length(shift))  # LLVM 22 pads only by constants
        padded = new.like("tosa.concat", [zeros, value], declared(with_length(dims[axis] + shift)), axis=axis)
        value, window = new.like("tosa.add", [value, run_time.cut(padded, dims)], declared(dims)), 2 * window
    new.set_operand(0, value)
