"""Rank equalisation: the lower-rank operands of a broadcasting op are reshaped with leading 1s."""

from __future__ import annotations

from tosashape.ir.patch import Patch
from tosashape.ir.program import Value
from tosashape.ir.types import DeclaredDims
from tosashape.rewrites.building.new_ops import NewOps, new_ops
from tosashape.rewrites.building.sites import OpSite, sites
from tosashape.rewrites.building.tensor_ops import cast, expansion, size_of
from tosashape.rewrites.writeback.casts import loosened
from tosashape.rules.elementwise import binary, mul, select
from tosashape.solver.result import Result

# How many of the op's operands broadcast. The shift of a `mul` does not.
_BROADCASTING = dict.fromkeys(binary.names + mul.names, 2) | dict.fromkeys(select.names, 3)


def rewrite(result: Result, patch: Patch) -> None:
    with new_ops(patch, result.function, result.options.spec.version) as new:
        for site in sites(result, lambda form: form.name in _BROADCASTING):
            _equalize(new.at(site.op, site.block), site)


def _equalize(new: NewOps, site: OpSite) -> None:
    op = site.op
    operands = op.operands[: _BROADCASTING[op.name]]
    shapes = [_sizes(site, value) for value in operands + op.results]
    rank = max([len(sizes or ()) for sizes in shapes])
    for index, (value, sizes) in enumerate(zip(operands, shapes)):
        seen = value
        if sizes is not None and len(sizes) < rank:
            seen = _with_leading_ones(new, value, sizes, rank - len(sizes))
        if None in shapes[:-1]:
            # The verifier leaves an unranked operand out, and then holds the others' 1s against the result.
            seen = cast(new, seen, loosened(seen.type, op.results[0].type))
        if seen is not value:
            new.set_operand(index, seen)


def _sizes(site: OpSite, value: Value) -> DeclaredDims | None:
    solved = site.view.sizes(value) if site.runs else None
    return value.type.dims if solved is None else solved


def _with_leading_ones(new: NewOps, source: Value, sizes: DeclaredDims, count: int) -> Value:
    if source.type.dims is None or source.type.dims.count(None) > 1:
        # A reshape checks only the count. Without the cast it would take a 3x2 where 2x3 was solved.
        source = cast(new, source, source.type.with_dims(sizes))
    dims = (1,) * count + sizes
    if dims.count(None) <= 1:
        return new.reshape(source, [-1 if size is None else size for size in dims])
    axes = list(enumerate(dims, -count))
    if new.version != "0.80":
        return new.reshape(source, [new.dim(source, axis) if size is None else size for axis, size in axes])
    # Before 1.0 a reshape takes one -1 at most, and there is no `tosa.dim`.
    groups = [list(range(count + 1)), *[[axis] for axis in range(count + 1, len(dims))]]
    output_shape = None
    if new.has_output_shape:
        output_shape = [size_of(new, source, axis) if size is None else size for axis, size in axes]
    operands, attributes = expansion(source, groups, output_shape)
    return new.like("tensor.expand_shape", operands, dims, **attributes)
