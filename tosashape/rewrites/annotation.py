"""Writes symbolic shapes and conditions into the IR, as attributes that any tool may discard."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property

from tosashape.ir.dialect import ANNOTATED_INPUTS, has_place_for_attributes
from tosashape.ir.patch import Patch
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Atom, Dim, Symbol, symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.rules.op import Dims
from tosashape.solver.result import Result

_SHAPES = "tosashape.shapes"


def rewrite(result: Result, patch: Patch) -> None:
    function, names = result.function, _Names(result)
    patch.set_attribute(function, "tosashape.conditions", [str(names.condition(each)) for each in result.conditions])
    patch.set_attribute(function, "tosashape.exact", not result.gaps)
    patch.set_attribute(function, ANNOTATED_INPUTS, names.shapes(map(result.dims, function.body.arguments)))
    patch.set_attribute(function, "tosashape.results", names.shapes(map(result.dims, function.results)))
    known: dict[Hashable, tuple[str, ...] | None] = {}
    for op in function.body.walk():
        keys = tuple(map(result.shape_key, op.results))
        if keys not in known or None in keys:  # a value in a region has no key here
            shapes = list(map(result.dims, op.results))
            is_symbolic = any(not isinstance(dim, int) for dims in shapes for dim in dims or ())
            known[keys] = names.shapes(shapes) if is_symbolic else None
        may_be_stale = op.regions or _SHAPES in op.form.text
        if (known[keys] or may_be_stale) and has_place_for_attributes(op):
            patch.set_attribute(op, _SHAPES, known[keys])


class _Names:
    """An unknown is numbered anew each time that its op is walked. Here it is numbered by where it first appears."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._new: dict[Atom, Dim] = {}
        self._taken: Counter[str] = Counter()

    def _renaming(self, dims: Iterable[Dim]) -> Substitution | None:
        """None if these dims keep their names."""
        symbols = symbols_in(dims)
        for each in symbols:
            if each not in self._new:
                self._new[each] = self._name(each) if self._result.gap_of(each) else each.dim
        changed = Substitution({each: self._new[each] for each in symbols if self._new[each] is not each.dim})
        return changed or None

    def _name(self, unknown: Symbol) -> Dim:
        stem = self._result.stem_of(unknown)
        self._taken[stem] += 1
        name = symbol(stem if self._taken[stem] == 1 else f"{stem}_{self._taken[stem]}")
        return self._name(unknown) if name in self._input_symbols and name is not unknown.dim else name

    @cached_property
    def _input_symbols(self) -> set[Dim]:
        shapes = map(self._result.dims, self._result.function.body.arguments)
        return {each.dim for each in symbols_in([dim for dims in shapes for dim in dims or ()])}

    def condition(self, condition: Condition) -> Condition:
        return condition.map(renaming) if (renaming := self._renaming(condition.dims)) else condition

    def shapes(self, shapes: Iterable[Dims | None]) -> tuple[str, ...]:
        return tuple(["*" if dims is None else str(self._renamed(dims)) for dims in shapes])

    def _renamed(self, dims: Dims) -> list[Dim]:
        return list(map(renaming, dims) if (renaming := self._renaming(dims)) else dims)
