"""A dynamic model at one size, which resizing then takes for the size that it was exported at."""

from __future__ import annotations

from contextlib import suppress

from tosashape.ir.dialect import has_tflite_ops
from tosashape.ir.errors import Undecided
from tosashape.ir.symbolic.conditions import AtMost, Condition, Equal
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.model import Model
from tosashape.resizing.request import Sizes
from tosashape.rewrites.table import as_if_static
from tosashape.solver.facts import Contradiction
from tosashape.solver.leaks import leaks
from tosashape.solver.problem import GivenCondition, Problem, input_name
from tosashape.solver.result import Result

_ROOMY = 257  # so that few dims computed from it are 1, or equal to a channel count by chance
_ROOMY_BATCH = 7


def at_one_size(model: Model, own: Result, wanted: Sizes | None) -> tuple[Model, Result, Sizes | None]:
    """Also gives its answer, and the sizes wanted of it. Where only a batch of 1 changes, it stays as it is."""
    arguments, dynamic = own.function.body.arguments, own
    for condition in [each for leak in leaks(own) for each in leak.traced]:
        own = _narrowed(own, condition)
    dims = {(at, axis): dim for at, value in enumerate(arguments) for axis, dim in enumerate(own.dims(value) or ())}
    static = {place: dim for place, dim in dims.items() if isinstance(dim, int)}
    changing = [place for place, size in static.items() if wanted is None or wanted.get(place, size) != size]
    # An open dim is never a batch of 1, whatever size it is to have: samples might meet in it.
    batches = [place for place in changing if static[place] == 1]
    is_batching = wanted is not None and changing == batches
    if is_batching and not (changing and has_tflite_ops(own.module)):
        return model, dynamic, wanted
    names: dict[Dim, Dim] = {}
    for place, dim in dims.items():
        if place not in static:
            name = symbol(input_name(*place))
            size = None if wanted is None else wanted.setdefault(place, names.setdefault(dim, name))
            own = _narrowed(own, Equal(name, size)) if isinstance(size, int) else own
            own = _narrowed(own, AtMost(_ROOMY_BATCH if place[1] == 0 else _ROOMY, name))
            own = _narrowed(own, Equal(name, own.example(own.meanings([name])(name))))
    # A `tfl` op says what it does at every size. Lowered at a size of our choosing, that would have to be guessed.
    chosen = [(at, axis) for (at, axis), dim in dims.items() if axis and not isinstance(dim, int)]
    are_wanted = all((own.sizes(arguments[at]) or ())[axis] == (wanted or {}).get((at, axis)) for at, axis in chosen)
    if not are_wanted and has_tflite_ops(own.module) and (wanted is None or is_batching):
        return model, dynamic, wanted or {}
    model, changes = as_if_static(model, own, lower=are_wanted)
    model = model.replaced(early_changes=changes)
    function = model.module.functions[own.module.functions.index(own.function)]
    return model, Result.of(Problem(model.module, function, [], own.options)), wanted


def _narrowed(result: Result, condition: Condition) -> Result:
    """If it can be."""
    with suppress(Contradiction, Undecided):
        return result.narrowed([GivenCondition(condition, "--assume", str(condition))])
    return result
