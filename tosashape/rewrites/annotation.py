"""Writes symbolic shapes and conditions into the IR, as attributes that any tool may discard."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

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
    if_symbolic = cache(_if_symbolic)
    for op in function.body.walk():
        shapes = if_symbolic(*map(result.dims, op.results))
        may_be_stale = op.regions or _SHAPES in op.form.text
        if (shapes or may_be_stale) and has_place_for_attributes(op):
            patch.set_attribute(op, _SHAPES, shapes)


def _if_symbolic(*shapes: Dims | None) -> tuple[str, ...] | None:
    return _texts(shapes) if any(not isinstance(dim, int) for dims in shapes for dim in dims or ()) else None


def _texts(shapes: Iterable[Dims | None]) -> tuple[str, ...]:
    return tuple(["*" if dims is None else str(list(dims)) for dims in shapes])
