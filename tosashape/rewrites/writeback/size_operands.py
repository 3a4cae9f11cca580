"""An op such as `tensor.empty` has an operand for each `?` of its type. A size that became known loses its operand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tosashape.ir.program import Operation
from tosashape.ir.types import DeclaredDims
from tosashape.rules.mixed_lists import segment_sizes, static_list

# Where the size operands start, in the ops that have nothing else to tell their sizes by.
_BY_TYPE = {"tensor.empty": 0, "tensor.generate": 0, "tensor.splat": 1, "shapex.make_ranked_shape": 0}


class KnownSizes(NamedTuple):
    numbers: dict[int, int | None]  # for each size operand, the number that replaces it
    lists: dict[str, Sequence[int | None]]  # the entries that change with them, in the attributes of a generic form


def known_sizes(op: Operation, dims: Sequence[DeclaredDims]) -> KnownSizes | None:
    """From the solved dims of the operands and results. None if the op cannot be brought into line with them."""
    form, inserts = op.form, op.name == "tensor.insert_slice"
    is_slice = inserts or form.name == "tensor.extract_slice"
    name = "static_sizes" if is_slice or form.written_name == "linalg.init_tensor" else "static_output_shape"
    if not (is_slice or form.name in _BY_TYPE or (form.name == "tensor.expand_shape" and name in form.attributes)):
        return KnownSizes({}, {})
    declared = (form.operand_types[0] if inserts else form.result_types[0]).dims or ()
    static = declared if form.name in _BY_TYPE else static_list(form, name)
    first = 1 + inserts + static_list(form, "static_offsets").count(None) if is_slice else _BY_TYPE.get(form.name, 1)
    # A slice may leave out sizes of 1, but never one that is an operand.
    written = declared if is_slice else static
    solved = [size for size, old in zip(dims[0 if inserts else -1], written) if old is None]
    if len(solved) != static.count(None):
        return None
    if (count := len(solved) - solved.count(None)) == 0:
        return KnownSizes({}, {})
    sizes, remaining = KnownSizes(dict(enumerate(solved, first)), {}), iter(solved)
    if form.generic and name in form.attributes:
        sizes.lists[name] = [next(remaining) if size is None else None for size in static]
    if form.generic and is_slice:
        counts = segment_sizes(form, 4 + inserts)
        if counts is None or len(counts) != 4 + inserts:
            return None
        key = "operandSegmentSizes" if "operandSegmentSizes" in form.attributes else "operand_segment_sizes"
        sizes.lists[key] = [*counts[:-2], counts[-2] - count, counts[-1]]
    return sizes
