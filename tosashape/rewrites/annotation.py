"""Writes symbolic shapes and conditions into the IR, as attributes that any tool may discard."""

from __future__ import annotations

from collections.abc import Iterable

from tosashape.ir.attribute_edits import dictionary_of, update_dictionary
from tosashape.ir.editor import Editor
from tosashape.ir.program import Value
from tosashape.ir.syntax import quote
from tosashape.rewrites.draft import Shapes

_PREFIX = "tosashape."


def _is_ours(key: str) -> bool:
    return key.startswith(_PREFIX)


def _strings(items: Iterable[object]) -> str:
    return f"[{', '.join(quote(str(item)) for item in items)}]"


def write_annotations(editor: Editor, shapes: Shapes) -> None:
    """A callee gets none, since its symbols differ from call to call."""
    if not shapes.is_entry:
        return

    def listed(values: Iterable[Value]) -> str:
        each = map(shapes.dims, values)
        return _strings("*" if dims is None else list(map(shapes.public, dims)) for dims in each)

    function, analysis = shapes.function, shapes.analysis
    summary = {
        f"{_PREFIX}conditions": _strings(analysis.conditions),
        f"{_PREFIX}exact": str(not analysis.gaps).lower(),
        f"{_PREFIX}inputs": listed(function.body.arguments),
        f"{_PREFIX}results": listed(function.results),
    }
    update_dictionary(editor, function.attributes_span, "" if function.generic else "attributes ", summary)
    for op in (op for block in shapes.blocks() for op in block.ops):
        symbolic = any(not isinstance(dim, int) for value in op.results for dim in shapes.dims(value) or ())
        if (symbolic or op.regions or _PREFIX in op.form.text) and (place := dictionary_of(editor, op)):
            update_dictionary(editor, *place, {f"{_PREFIX}shapes": listed(op.results)} if symbolic else {}, _is_ours)
