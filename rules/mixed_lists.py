"""The lists of sizes, offsets and groups that ops outside TOSA hold partly as numbers and partly as operands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.program import Form
from tosashape.ir.symbolic.conditions import at_least
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.types import DYNAMIC, DeclaredDims
from tosashape.rules.op import Dims, Op, as_values

# Before LLVM 16 these marked an operand with -1.
_ONCE_MINUS_ONE = ("static_sizes", "static_low", "static_high")
NUMBER = re.compile(r"(?<![\w-])-?(?:0x[0-9A-Fa-f]++|[0-9]++)")


def static_list(form: Form, name: str, length: int | None = None) -> DeclaredDims:
    """None stands for the next operand."""
    # `integers` checks the list, but reads the mark as -1, which is a stride or a padding here.
    numbers, written = form.attributes.integers(name), NUMBER.findall(form.attributes[name])
    length = len(numbers) if length is None else length
    if not len(numbers) == len(written) == length:
        raise BadAttribute(f"'{name}' must have {length} entries")
    old = form.generic and name in _ONCE_MINUS_ONE and _segments_name(form) == "operand_segment_sizes"
    marks = (str(DYNAMIC), "-1") if old else (str(DYNAMIC),)
    return tuple([None if text in marks else number for number, text in zip(numbers, written)])


def _segments_name(form: Form) -> str | None:
    return next((name for name in ("operandSegmentSizes", "operand_segment_sizes") if name in form.attributes), None)


def segment_sizes(form: Form, least: int) -> tuple[int, ...] | None:
    """How many operands each of an op's `least` or more groups has, if its generic form tells."""
    if (name := _segments_name(form)) is None:
        return None
    sizes = form.attributes.elements(name, least, bits=32) or form.attributes.integers(name)
    if len(sizes) < least or min(sizes) < 0 or sum(sizes) > len(form.operand_types):
        raise BadAttribute(f"'{name}' does not match the operands")
    return sizes


def declared_dims(op: Op) -> DeclaredDims:
    """Those of a result whose type is part of what the op means."""
    op.expect_results(1)
    type = op.form.result_types[0]
    if type.dims is None or not type.refinable:
        raise BadAttribute("the result must have a rank")
    return type.dims


def _check_scalar(op: Op, index: int) -> None:
    if index >= op.operand_count or op.form.operand_types[index].kind != "scalar":
        raise BadAttribute(f"expected an integer as operand {index}")


def scalar(op: Op, index: int) -> Dim:
    _check_scalar(op, index)
    return as_values(op.operand_entries(index))[0]


def known_scalar(op: Op, index: int) -> Dim | None:
    _check_scalar(op, index)
    entries = op.known_entries(index)
    return as_values(entries)[0] if entries else None


def filled(op: Op, static: DeclaredDims, operands: Iterator[int]) -> Dims:
    """The list, with the next of `operands` in each of its gaps."""
    return tuple([scalar(op, next(operands)) if number is None else number for number in static])


def as_sizes(op: Op, sizes: Iterable[Dim]) -> Dims:
    sizes = tuple(sizes)
    for size in sizes:
        op.require("size", at_least(size, 0), ("a size is {}", size))
    return sizes


def reassociation(form: Form) -> list[slice]:
    """Each group of axes of the higher rank."""
    groups: list[slice] = []
    for item in form.attributes.items("reassociation"):
        axes, start = NUMBER.findall(item), groups[-1].stop if groups else 0
        if not axes or axes != [str(axis) for axis in range(start, start + len(axes))]:
            raise BadAttribute("the groups must list the axes in order, from 0")
        groups.append(slice(start, start + len(axes)))
    return groups
