"""`batch`: where the samples lie. Running a model on each sample needs no guess, but for that."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from tosashape.ir.symbolic.dims import Dim
from tosashape.readings import InputAxis
from tosashape.resizing.question import Meaning, Misfit, Odds, Option, Site, Sizes, unless
from tosashape.solver.problem import format_shape
from tosashape.solver.result import Result

LENGTH = "length"  # the answer under which an input's 1 is no batch
Wanted = Sequence["Dim | None"]  # a result's shape, as far as the user or the data gives it


def with_samples(dims: Sequence[Dim], axis: int, size: Dim) -> list[Dim]:
    """On a first dim that is not 1, the samples follow each other."""
    return [dim * size if at == axis else dim for at, dim in enumerate(dims)] or [size]


def fits(dims: Wanted, wanted: Wanted) -> bool:
    pairs = [pair for pair in zip(dims, wanted) if all(isinstance(dim, int) for dim in pair)]
    return len(dims) == len(wanted) and all(dim == size for dim, size in pairs)


def places_for_samples(own: Result, position: int, batch: Mapping[InputAxis, Dim]) -> dict[int, Odds]:
    """A first dim of 1 is the batch, unless an input shows that the source has its batch elsewhere."""
    dims, arguments = own.dims(own.function.results[position]) or (), own.function.body.arguments
    if states := [axis for index, axis in batch if axis and own.dims(arguments[index]) == dims]:
        return {states[0]: Odds.USUAL}  # an input that is handed back
    ones = [axis for axis, dim in enumerate(dims) if dim == 1]
    is_first = ones[:1] == [0] and not any(axis for _, axis in batch)
    return {axis: unless(not is_first or axis == 0) for axis in [*ones, 0]}


def result_site(own: Result, position: int, axes: Mapping[int, Odds], size: Dim, wanted: Wanted | None) -> Site:
    returned, dims = own.function.body.ops[-1], own.dims(own.function.results[position]) or ()

    def option(axis: int) -> Option:
        def meaning(sizes: Sizes) -> Meaning:
            ones = [1 if dim == 1 else None for dim in dims]
            shape = [size if at == axis and dim == 1 else dim for at, dim in enumerate(ones)]
            if wanted and dims and not fits(shape, wanted):
                raise Misfit(f"result {position} cannot have the shape that is wanted")
            return Meaning(axis)

        if dims[axis : axis + 1] == (1,):
            return Option(f"axis:{axis}", f"the samples lie along dim {axis}", meaning, axes[axis])
        return Option(
            "axis:0",
            "a result's first dim is not 1, so the samples follow each other along it",
            meaning,
            reading="samples",
        )

    text = f"result {position} is {format_shape(dims)} for one sample, and the file does not say where others lie"
    return Site("batch", returned, (), text, list(map(option, axes)), (dims, *axes.items(), wanted and tuple(wanted)))


def doubtful_ones(own: Result, ones: Collection[InputAxis]) -> list[InputAxis]:
    """A 1 behind an input's first 1 is more often a length than a batch, unless another input has a batch too."""
    arguments = own.function.body.arguments
    late = [(index, axis) for index, axis in ones if 1 in (own.sizes(arguments[index]) or ())[:axis]]
    first = {index for index, axis in ones if (index, axis) not in late}
    return [(index, axis) for index, axis in late if not first or index in first]


def input_site(own: Result, ones: Sequence[InputAxis]) -> Site:
    (index, axis), ops = ones[0], own.function.body.ops
    user = next((op for op in ops if own.function.body.arguments[index] in op.inputs()), ops[-1])
    caveat = "and a mask, a sum or a pool that did nothing to one element is not in the file"
    options = [
        Option(LENGTH, f"a length: the ops work along it, {caveat}", lambda sizes: Meaning(detail=LENGTH)),
        Option(f"axis:{axis}", "a batch: each sample is run on its own", lambda sizes: Meaning()),
    ]
    return Site("batch", user, (), f"arg{index}[{axis}] is 1, and the file does not say whether it is a batch", options)
