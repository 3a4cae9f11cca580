"""Fills in the -1 entries of the attributes that gave a result's shape before TOSA 1.0."""

from __future__ import annotations

from tosashape.ir.patch import Patch
from tosashape.ir.program import Form, Operation

# The attribute, and the result's axes that it lists.
_LISTS = {
    "tosa.reshape": ("new_shape", slice(None)),
    "tosa.slice": ("size", slice(None)),
    "tosa.sized_transpose_conv2d": ("out_shape", slice(None)),
    "tosa.sized_resize": ("output_size", slice(1, 3)),
}


def has_open_list(form: Form) -> bool:
    return form.name in _LISTS and "-" in form.text and _LISTS[form.name][0] in form.attributes


def fill_open_list(patch: Patch, op: Operation) -> None:
    """A list behind an alias stays as it is, since other ops may share it."""
    from tosashape.ir.formats.text.list_edits import can_set_entries  # only old files need it

    name, axes = _LISTS[op.name]
    source, *others = map(patch.type, patch.operands(op))
    sizes = patch.type(op.results[0]).dims or ()
    if op.name != "tosa.reshape":
        # Here a -1 ties the result to the operands, which a number does not, so their types must do it.
        inputs = source.dims if source.dims and all(type.is_static for type in others[:1]) else ()
        sizes = tuple([size if fixed else None for size, fixed in zip(sizes, inputs)])
    entries = op.form.attributes.integers(name)
    filled = [size if entry < 0 else None for entry, size in zip(entries, sizes[axes])]
    if any(filled) and can_set_entries(patch.module, op, name, filled):
        patch.set_entries(op, name, filled)
