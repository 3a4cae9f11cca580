"""`pad`, where it is written as slices of a value that are put beside it, as mirrored and repeated edges are."""

from __future__ import annotations

from tosashape.ir.program import Operation, Value, producer
from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing.question import Meaning, Site
from tosashape.resizing.questions.paddings import Windows
from tosashape.resizing.questions.pads import amounts_site
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation, Structure

_ARRANGING = ("tosa.reverse", "tosa.tile")
_OTHER_OPS = "a mirrored or repeated edge of another width needs other ops: export it at that size"


def is_edge(structure: Structure, op: Operation, axis: int) -> bool:
    """Whether the slice is under half of its source, and is only put beside the whole."""
    users = structure.users[op.results[0]]
    if len(users) == 1 and users[0].name in _ARRANGING:
        users = structure.users[users[0].results[0]]
    joins = [user for user in users if user.name == "tosa.concat" and user.form.attributes.integer("axis") == axis]
    is_small = 2 * structure.axes[op.results[0]][axis].size < structure.operands[op][0][axis].size
    return is_small and bool(users) and joins == users and all(op.operands[0] in user.operands for user in joins)


def joining_site(reach: Reach, derivation: Derivation, windows: Windows) -> Site | None:
    """None unless the concatenation pads one of its operands with edges that are no window's own."""
    op, axis, _, factor = derivation
    pieces = [axes[axis] for axes in reach.structure.operands[op]]
    middle = max(range(len(pieces)), key=lambda at: pieces[at].size)
    edges = [_slice_behind(value) for at, value in enumerate(op.operands) if at != middle]
    ends = sum(piece.size for piece in pieces[:middle]), sum(piece.size for piece in pieces[middle + 1 :])
    if not edges or not reach.may_change(pieces[middle]) or windows.owns(factor, sum(ends)):
        return None
    if not all(
        edge and edge.operands[0] is op.operands[middle] and is_edge(reach.structure, edge, axis) for edge in edges
    ):
        return None

    def place(n: Dim, before: Dim, after: Dim) -> Meaning:
        return Meaning(n + before + after, before, obstacle="" if (before, after) == ends else _OTHER_OPS)

    return amounts_site(reach, derivation, pieces[middle], ends, place, [])


def _slice_behind(value: Value) -> Operation | None:
    arranged = producer(value, *_ARRANGING)
    return producer(arranged.operands[0] if arranged else value, "tosa.slice")
