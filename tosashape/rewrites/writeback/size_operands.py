"""An op such as `tensor.empty` has an operand for each `?` of its type. A size that became known loses its operand."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Operation, Span
from tosashape.ir.types import DeclaredDims
from tosashape.rules.mixed_lists import NUMBER, segment_sizes, static_list

# Where the size operands start, in the ops that have nothing else to tell their sizes by.
_BY_TYPE = {"tensor.empty": 0, "tensor.generate": 0, "tensor.splat": 1, "shapex.make_ranked_shape": 0}
_SEGMENTS = "operandSegmentSizes|operand_segment_sizes"


class Sizes(NamedTuple):
    operands: range
    numbers: dict[int, int]  # by the operand that each replaces
    attribute_edits: list[tuple[Span, str]]


def known_sizes(editor: Editor, op: Operation, dims: Sequence[DeclaredDims | None]) -> Sizes | None:
    """From the solved dims of the operands and results. None if the op cannot be brought into line with them."""
    form, inserts = op.form, op.name == "tensor.insert_slice"
    is_slice = inserts or form.name == "tensor.extract_slice"
    name = "static_sizes" if is_slice or form.written_name == "linalg.init_tensor" else "static_output_shape"
    if (
        not is_slice
        and form.name not in _BY_TYPE
        and (form.name != "tensor.expand_shape" or name not in form.attributes)
    ):
        return Sizes(range(0), {}, [])
    declared = (form.operand_types[0] if inserts else form.result_types[0]).dims or ()
    static = declared if form.name in _BY_TYPE else static_list(form, name)
    first = 1 + inserts + static_list(form, "static_offsets").count(None) if is_slice else _BY_TYPE.get(form.name, 1)
    # A slice may leave out sizes of 1, but never one that is an operand.
    solved = [
        size for size, old in zip(dims[0 if inserts else -1] or (), declared if is_slice else static) if old is None
    ]
    places = [place for place, size in enumerate(static) if size is None]
    if len(solved) != len(places):
        return None
    operands = range(first, first + len(places))
    numbers = {operand: size for operand, size in zip(operands, solved) if size is not None}
    if not numbers or not form.generic or name not in form.attributes:
        return Sizes(operands, numbers, [])
    listed = _attribute(editor, op, name)
    entries = list(NUMBER.finditer(editor.text, *listed)) if listed else []
    if len(entries) != len(static):
        return None
    edits = [(entries[places[operand - first]].span(), str(size)) for operand, size in numbers.items()]
    if is_slice:
        counts, span = segment_sizes(form, 4 + inserts), _attribute(editor, op, _SEGMENTS)
        if counts is None or span is None or len(counts) != 4 + inserts:
            return None
        text = ", ".join(map(str, [*counts[:-2], counts[-2] - len(numbers), counts[-1]]))
        edits.append((span, f"dense<[{text}]>" if editor.text.startswith("dense", span[0]) else f"array<i32: {text}>"))
    return Sizes(operands, numbers, edits)


def _attribute(editor: Editor, op: Operation, name: str) -> Span | None:
    """Where a list is written, unless that is in an alias or among comments."""
    match = re.compile(rf"\b(?:{name})\s*+=\s*+(\w++<[^>/]*+>|\[[^]/]*+\])").search(editor.text, op.start, op.end)
    return match.span(1) if match else None


def write_operands(editor: Editor, op: Operation, names: Sequence[str], types: Sequence[str], sizes: Sizes) -> set[int]:
    """Write the operands' names, without the known sizes. Gives the operands whose types this has written too."""
    form, uses = op.form, editor.module.uses(op)
    names = [str(sizes.numbers.get(index, name)) for index, name in enumerate(names)]
    typed = {slot: (op.end + start, op.end + end) for start, end, slot in form.mentions if slot < len(names)}
    has_list = form.name not in _BY_TYPE or form.written_name == "linalg.init_tensor"
    rewritten: Sequence[int] = ()
    if sizes.numbers and (form.generic or not has_list):
        rewritten = sorted(typed) or sizes.operands
        kept = [index for index in rewritten if index not in sizes.numbers]
        editor.replace((uses[rewritten[0]][0], uses[rewritten[-1]][1]), ", ".join([names[index] for index in kept]))
        if typed:
            span = typed[rewritten[0]][0], typed[rewritten[-1]][1]
            editor.replace(span, ", ".join([types[index] for index in kept]))
    for index, (name, value) in enumerate(zip(names, op.operands)):
        if index not in rewritten and name != value.name:
            editor.set_operand(op, index, name)
    for span, text in sizes.attribute_edits:
        editor.replace(span, text)
    return set(rewritten)
