"""Fills in the -1 entries of the attributes that gave a result's shape before TOSA 1.0."""

from __future__ import annotations

import re

from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Form, Operation
from tosashape.ir.syntax import BLANK, COMMENT, STRING, compiled, group_end
from tosashape.solver.result import Result

# The attribute, and the result's axes that it lists.
_LISTS = {
    "tosa.reshape": ("new_shape", slice(None)),
    "tosa.slice": ("size", slice(None)),
    "tosa.sized_transpose_conv2d": ("out_shape", slice(None)),
    "tosa.sized_resize": ("output_size", slice(1, 3)),
}
_NUMBER = rf"{COMMENT}|(?<!\w)(-?[0-9]\w*+)"


def has_open_list(form: Form) -> bool:
    return form.name in _LISTS and "-" in form.text and _LISTS[form.name][0] in form.attributes


def fill_open_list(editor: Editor, op: Operation, answer: Result) -> None:
    """A list behind an alias stays as it is, since other ops may share it."""
    name, axes = _LISTS[op.name]
    sizes = answer.sizes(op.results[0])
    keys = re.compile(rf'(?<![\w.])"?{name}"?{BLANK}={BLANK}(?:array{BLANK})?([<[])|{STRING}|{COMMENT}')
    start = next((key.start(1) for key in keys.finditer(editor.text, op.start, op.end) if key[1]), None)
    if sizes is None or start is None:
        return
    numbers = compiled(_NUMBER).finditer(editor.text, start, group_end(editor.text, start))
    for entry, size in zip([number for number in numbers if number[1]], sizes[axes]):
        if entry[1].startswith("-") and size is not None:
            editor.replace(entry.span(), str(size))
