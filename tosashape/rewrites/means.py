"""Gives each mean that TFLite's converter broke its true 1/count: as a constant, or else counted at run time."""

from __future__ import annotations

from math import inf, prod

from tosashape.analyses.warnings import dynamic_sums
from tosashape.idioms.means import Scaling, scalings
from tosashape.ir.constants import Dense
from tosashape.ir.patch import Case, Patch
from tosashape.ir.program import Module, Operation, Value
from tosashape.ir.types import DYNAMIC
from tosashape.readings import Reading
from tosashape.rewrites.building.missing import MissingFacts
from tosashape.rewrites.building.new_ops import NewOps, new_ops
from tosashape.rewrites.building.run_time import RunTime
from tosashape.rewrites.building.sites import OpSite, sites
from tosashape.solver.result import Result


def rewrite(result: Result, patch: Patch) -> list[Reading]:
    module = patch.module
    broken = {each.op: each for each in scalings(module, result.function, dynamic_sums(module)) if each.is_broken}
    repaired: dict[tuple[Operation, str], list[Operation]] = {}
    with new_ops(patch, result.function, result.options.spec.version) as new:
        for site in sites(result):
            if mean := broken.get(site.op):
                way = _repair(new.at(site.op, site.block), site, mean)
                repaired.setdefault((mean.constant, way), []).append(mean.op)
    return [
        Reading("mean", _text(len(means), way), [(module, constant)]) for (constant, way), means in repaired.items()
    ]


def _text(count: int, way: str) -> str:
    means = "1 mean" if count == 1 else f"{count} means"
    return f"repaired {means} over a dynamic axis: 1/count is now {way}, in place of the exporter's constant"


def _repair(new: NewOps, site: OpSite, mean: Scaling) -> str:
    """Says how."""
    sums = _own_sums(new.patch.module, site, mean)
    factor = mean.op.operands[mean.position]
    new.released.add(factor)
    lengths = [_solved_length(site, each) for each in sums]
    if None in lengths:
        inverse = _counted_inverse(new, mean, sums, factor.type.element)
        new.set_operand(mean.position, inverse)
        return "computed at run time"
    type = factor.type if factor.type.is_static else mean.constant.results[0].type._replace(element=factor.type.element)
    new.set_constant(mean.position, Dense.of(type, [1 / prod(filter(None, lengths))]))
    return "its true value"


def _own_sums(module: Module, site: OpSite, mean: Scaling) -> list[Operation]:
    """A plain sum may come right before the mean's own. The broken constant mostly tells where these begin."""
    if mean.op.name == "tosa.rescale":
        raise _refusal(module, mean, "the exporter wrote a multiplier of 0, which has lost the quantisation's scales")
    runs = [mean.sums[:count] for count in range(1, len(mean.sums) + 1) if mean.total in mean.sums[:count]]
    if mean.number == inf:
        runs = [run for run in runs if len(run) > 1] or runs
    if not (site.view.options.forgotten or site.view.options.spec.padding):  # both may have opened the exporter's dims
        runs = [run for run in runs if _as_converted(run) == mean.number] or runs
    if not runs or any(_solved_length(site, each) != 1 for each in runs[-1][len(runs[0]) :]):
        raise _refusal(module, mean, "the file does not show which of the sums before it belong to it")
    return runs[0]


def _as_converted(sums: list[Operation]) -> float:
    """The converter's 1/count for these sums, of which one is over a dynamic axis."""
    lengths = [_along(each, each.operands[0].type.dims) or DYNAMIC for each in sums]
    return 1 / DYNAMIC if prod(lengths) % 2**64 else inf


def _solved_length(site: OpSite, total: Operation) -> int | None:
    summed = total.operands[0]
    return _along(total, site.view.sizes(summed) or summed.type.dims)


def _along(total: Operation, dims: tuple[int | None, ...] | None) -> int | None:
    return dict(enumerate(dims or ())).get(total.form.attributes.integer("axis"))


def _counted_inverse(new: NewOps, mean: Scaling, sums: list[Operation], element: str) -> Value:
    """TOSA 1.0 cannot read a dim, so ones in the data's place take the same way as the data. A NaN spoils both."""
    run_time = RunTime(new, {})
    wide = "f64" if element == "f64" else "f32"
    count = run_time.cast(sums[-1].operands[0], wide)
    if (dims := new.patch.type(count).dims) is None:
        raise _refusal(new.patch.module, mean, "it sums a tensor whose type has no rank")
    nan_mode = {} if new.version == "0.80" else {"nan_mode": Case("nan_mode", "PROPAGATE")}
    for name in ("tosa.maximum", "tosa.minimum"):
        count = new.like(name, [count, run_time.scalar(1, wide, len(dims))], dims, **nan_mode)
    for op in reversed(mean.path[: mean.path.index(sums[-1]) + 1]):
        if op.name != "tosa.cast":
            count = _copy(new, op, count)
    return run_time.cast(new.op("tosa.reciprocal", [count], count.type), element)


def _copy(new: NewOps, op: Operation, source: Value) -> Value:
    """A sum or a move, of another tensor."""
    own = op.form.attributes
    lists = {name: own.integers(name) for name in ("perms", "new_shape") if name in own}
    axis = {"axis": own.integer("axis")} if op.name == "tosa.reduce_sum" else {}
    type = source.type.with_dims(op.results[0].type.dims)
    return new.op(op.name, [source, *op.operands[1:]], type, **lists, **axis)


def _refusal(module: Module, mean: Scaling, reason: str) -> MissingFacts:
    message = f"this mean over a dynamic axis is wrong at every size, and cannot be repaired: {reason}"
    return MissingFacts(message, module.locate(mean.op), ["note: export the model at a fixed size, and use --resize"])
