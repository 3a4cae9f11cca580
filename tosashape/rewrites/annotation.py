"""Writes symbolic shapes and conditions into the IR, as attributes that any tool may discard."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tosashape.ir.formats.text.attribute_edits import dictionary_of, update_dictionary
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Operation
from tosashape.ir.syntax import quote
from tosashape.rewrites.draft import Shapes
from tosashape.rules.op import Dims

_PREFIX = "tosashape."


def _is_ours(key: str) -> bool:
    return key.startswith(_PREFIX)


def _strings(items: Iterable[object]) -> str:
    return f"[{', '.join(quote(str(item)) for item in items)}]"


def _listed(shapes: Shapes, listed: Iterable[Dims | None]) -> str:
    return _strings("*" if dims is None else list(map(shapes.public, dims)) for dims in listed)


def write_annotations(editor: Editor, shapes: Shapes) -> None:
    """A callee gets none, since its symbols differ from call to call."""
    if not shapes.is_entry:
        return
    function, answer = shapes.function, shapes.answer
    summary = {
        f"{_PREFIX}conditions": _strings(answer.conditions),
        f"{_PREFIX}exact": str(not answer.gaps).lower(),
        f"{_PREFIX}inputs": _listed(shapes, map(shapes.dims, function.body.arguments)),
        f"{_PREFIX}results": _listed(shapes, map(shapes.dims, function.results)),
    }
    update_dictionary(editor, function.attributes_span, "" if function.generic else "attributes ", summary)
    for block in shapes.blocks():
        # Ops that share a form end alike, so one's edits, counted back from its end, serve for the rest.
        known: dict[tuple[object, ...], list[tuple[int, int, str]]] = {}
        for op in block.ops:
            results = tuple(map(shapes.dims, op.results))
            if (edits := known.get((op.form, results))) is None:
                count = len(editor.edits)
                _annotate(editor, shapes, op, results)
                known[op.form, results] = [(a - op.end, b - op.end, text) for a, b, text in editor.edits[count:]]
            for start, end, text in edits or ():
                editor.replace((op.end + start, op.end + end), text)


def _annotate(editor: Editor, shapes: Shapes, op: Operation, results: Sequence[Dims | None]) -> None:
    symbolic = any(not isinstance(dim, int) for dims in results for dim in dims or ())
    if (symbolic or op.regions or _PREFIX in op.form.text) and (place := dictionary_of(editor, op)):
        new = {f"{_PREFIX}shapes": _listed(shapes, results)} if symbolic else {}
        update_dictionary(editor, *place, new, _is_ours)
