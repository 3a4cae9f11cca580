"""Changes to some entries of a list of integers or of sizes, which keep the way that the list is spelled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tosashape.ir.formats.text.attribute_edits import value_of
from tosashape.ir.program import Module, Operation, Span
from tosashape.ir.syntax import BLANK, COMMENT, compiled, group_end

_OPENING = rf"(?:array|dense)?{BLANK}[<[]"
_NUMBER = rf"{COMMENT}|(?<!\w)(-?[0-9]\w*+)"
# In custom form these list only the operands. The others have a list in which numbers and operands mix.
_WITHOUT_NUMBERS = ("tensor.empty", "tensor.generate", "tensor.splat", "shapex.make_ranked_shape")


def entry_edits(module: Module, op: Operation, name: str, new: Sequence[int | None]) -> list[tuple[Span, str]] | None:
    """None if the list is not written in the op itself."""
    text, found = module.source.text, value_of(module, op, name)
    if not (opening := found and compiled(_OPENING).match(text, *found[0])):
        return None
    inside = opening.end(), group_end(text, opening.end() - 1) - 1
    spans = [number.span() for number in compiled(_NUMBER).finditer(text, *inside) if number[1]]
    if len(spans) == len(new):
        return [(span, str(entry)) for span, entry in zip(spans, new) if entry is not None]
    return [(inside, str(list(new)))] if opening[0].startswith("dense") and None not in new else None


def can_set_entries(module: Module, op: Operation, name: str, new: Sequence[int | None]) -> bool:
    return entry_edits(module, op, name, new) is not None


def size_edits(
    module: Module, op: Operation, sizes: Mapping[int, int | None], names: Sequence[str], types: Sequence[str]
) -> list[tuple[Span, str]]:
    """Write the size operands that have no number. An edit may cover other operands, and their types."""
    uses = module.uses(op)
    if not op.form.generic and op.form.written_name not in _WITHOUT_NUMBERS:
        return [(uses[index], str(size)) for index, size in sizes.items() if size is not None]
    typed = {slot: (op.end + start, op.end + end) for start, end, slot in op.form.mentions if slot < len(names)}
    listed = sorted(typed or sizes)
    kept = [index for index in listed if sizes.get(index) is None]
    edits = [((uses[listed[0]][0], uses[listed[-1]][1]), ", ".join([names[index] for index in kept]))]
    if typed:
        edits.append(((typed[listed[0]][0], typed[listed[-1]][1]), ", ".join([types[index] for index in kept])))
    return edits
