"""What a slice of part of an axis was meant to take."""

from __future__ import annotations

from tosashape.ir.program import Operation, producer
from tosashape.resizing.scans import scan_at
from tosashape.resizing.slice_kinds import Kind, slice_kind
from tosashape.resizing.structure import Structure


def _extent(structure: Structure, op: Operation, axis: int) -> tuple[int, int, int]:
    whole, part = structure.operands[op][0][axis], structure.axes[op.results[0]][axis]
    return whole.size, structure.numbers(op, "start")[axis], part.size


def table_end(structure: Structure, op: Operation, axis: int) -> Kind | None:
    """Of a table that stays as it is. What leaves out less than it takes may start at a fixed offset instead."""
    whole, start, size = _extent(structure, op, axis)
    return "first" if start == 0 else "last" if size < start == whole - size else None


def kind_along(structure: Structure, op: Operation, axis: int) -> Kind | None:
    if scan_at(structure, op):
        return "crop"
    whole, start, size = _extent(structure, op, axis)
    is_padded = producer(op.operands[0], "tosa.pad", "tosa.concat") is not None
    kind = slice_kind(whole, start, size)
    if kind == "crop" and is_padded and 3 * size <= 2 * whole:
        return None  # a shift by half the length or more, which may have been computed from it
    if kind:
        return kind
    if not _pads_its_source(structure, op, axis):
        return None
    if 2 * (start + size) < whole:
        return "first"
    return "last" if 2 * start > whole else None


def _pads_its_source(structure: Structure, op: Operation, axis: int) -> bool:
    """Whether it is only put beside the whole, as in a reflected or a circular pad."""
    users = structure.users[op.results[0]]
    if [user.name for user in users] == ["tosa.reverse"]:
        users = structure.users[users[0].results[0]]
    return bool(users) and all(
        user.name == "tosa.concat" and user.form.attributes.integer("axis") == axis and op.operands[0] in user.operands
        for user in users
    )
