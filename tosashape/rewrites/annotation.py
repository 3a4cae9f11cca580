"""Writes symbolic shapes and conditions into the IR, as attributes that any tool may discard."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from tosashape.ir.dialect import ANNOTATED_INPUTS, has_place_for_attributes
from tosashape.ir.patch import Patch
from tosashape.rules.op import Dims
from tosashape.solver.result import Result

_SHAPES = "tosashape.shapes"


def rewrite(result: Result, patch: Patch) -> None:
    function = result.function
    patch.set_attribute(function, "tosashape.conditions", list(map(str, result.conditions)))
    patch.set_attribute(function, "tosashape.exact", not result.gaps)
    patch.set_attribute(function, ANNOTATED_INPUTS, _texts(map(result.dims, function.body.arguments)))
    patch.set_attribute(function, "tosashape.results", _texts(map(result.dims, function.results)))
    known: dict[Hashable, tuple[str, ...] | None] = {}
    for op in function.body.walk():
        keys = tuple(map(result.shape_key, op.results))
        if keys not in known or None in keys:  # a value in a region has no key here
            shapes = list(map(result.dims, op.results))
            is_symbolic = any(not isinstance(dim, int) for dims in shapes for dim in dims or ())
            known[keys] = _texts(shapes) if is_symbolic else None
        may_be_stale = op.regions or _SHAPES in op.form.text
        if (known[keys] or may_be_stale) and has_place_for_attributes(op):
            patch.set_attribute(op, _SHAPES, known[keys])


def _texts(shapes: Iterable[Dims | None]) -> tuple[str, ...]:
    return tuple(["*" if dims is None else str(list(dims)) for dims in shapes])
