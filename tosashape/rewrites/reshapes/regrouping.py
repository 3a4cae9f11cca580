"""Decides which reshapes can become collapses and expansions, or can go, with no requirement lost.

In a full answer each requirement looks as if it had always held. So that answer only suggests groups of axes. They are
checked on the dims that flow forward from the types, which owe nothing to a requirement or to the user's facts.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.conditions import equal
from tosashape.ir.symbolic.dims import Dim, minimum, product
from tosashape.rewrites.reshapes.groups import Groups, find_groups
from tosashape.rules.mixed_lists import reassociation
from tosashape.rules.op import Dims, Entries, declared
from tosashape.solver.problem import Stage
from tosashape.solver.result import Result

RESHAPES = ("tosa.reshape", "tensor.collapse_shape", "tensor.expand_shape")
_LONGEST_CHAIN = 8  # of the values that a reshape is compared with
_ALWAYS_DEFINED = ("tosa.dim", *[f"tosa.{name}_shape" for name in ("concat", "add", "sub", "mul", "max", "min")])
_DIVISIONS = ("tosa.div_floor_shape", "tosa.div_ceil_shape", "tosa.mod_shape")

Holder = tuple[Value, int]  # a tensor and one of its axes


class Regrouping(NamedTuple):
    """How to make a reshape's result from `source`."""

    source: Value
    before: Dims
    after: Dims
    groups: Groups | None  # None where the shapes are the same
    holders: dict[int, Holder]  # where an expansion reads the sizes that no division gives


class _Reshape(NamedTuple):
    after: Dims
    inferred: int | None  # the axis of a -1 that is no number
    keeps_count: bool  # whatever the sizes are


def planners(result: Result, has_output_shape: bool) -> Iterator[Planner]:
    """One for each block that can run, outer ones first. Each has made its plans."""
    body = result.function.body
    if not any(op.form.name in RESHAPES for op in body.walk()):
        return iter([])
    forward = result
    if result.givens or result.statistics.symbols:  # otherwise every size is a number that the types fix
        options = result.options._replace(stage=Stage.FORWARD, engine="propagate")
        forward = Result.of(result.problem._replace(givens=[], options=options))
    return Planner(body, result, forward, has_output_shape, ChainMap()).run()


class Planner:
    def __init__(
        self, block: Block, solved: Result, forward: Result, has_output_shape: bool, holders: ChainMap[Dim, Holder]
    ) -> None:
        self.block, self.solved = block, solved
        self.plans: dict[Operation, Regrouping] = {}
        self.dispensable: set[Value] = set()  # their ops require nothing, and may go once they are unused
        self._forward, self._has_output_shape, self._holders = forward, has_output_shape, holders
        self._chains: dict[Value, list[Value]] = {}  # the values that differ from it only in shape, earliest first
        # Deep models repeat themselves.
        self._dims: dict[Hashable, Dims | None] = {None: None}
        self._reshapes: dict[Hashable, _Reshape | None] = {}
        self._held: set[Hashable] = set()
        self._groups: dict[Hashable, Groups | None] = {}

    def run(self) -> Iterator[Planner]:
        inner: list[Planner] = []
        self._hold(self.block.arguments)
        for op in self.block.ops:
            for region in op.regions:
                if (solved := self.solved.region(region)) and (forward := self._forward.region(region)):
                    inner += Planner(region, solved, forward, self._has_output_shape, self._holders.new_child()).run()
            name = op.form.name
            if name in RESHAPES:
                self._plan(op)
            elif name.endswith(("_shape", ".dim")) and name.startswith("tosa.") and self._requires_nothing(op):
                self.dispensable.update(op.results)
            self._hold(op.results)
        return iter([self, *inner])

    def _hold(self, values: Iterable[Value]) -> None:
        for value in values:
            if value.type.kind == "tensor" and (key := self._forward.shape_key(value)) not in self._held:
                self._held.add(key)
                for axis, dim in enumerate(self._dims_of(value) or ()):
                    self._holders.setdefault(dim, (value, axis))

    def _dims_of(self, value: Value) -> Dims | None:
        if (key := self._forward.shape_key(value)) not in self._dims:
            self._dims[key] = self._forward.simplified_dims(value)
        return self._dims[key]

    def _requires_nothing(self, op: Operation) -> bool:
        """Whether an op of shape arithmetic is valid whatever the sizes are."""
        if op.name in _ALWAYS_DEFINED:
            return not self._forward.is_waiting(op)
        if not (op.operands and op.results):
            return op.name == "tosa.const_shape"
        first, *others = [self._forward.contents(value) or (None,) for value in op.operands]
        if not all(map(_are_numbers, others)):
            return False
        if op.name in _DIVISIONS:
            return all(entry is not None and self._forward.simplify(minimum(entry, 0)) == 0 for entry in first)
        return op.name == "tosa.slice_shape" or _are_numbers(first)

    def _plan(self, op: Operation) -> None:
        key = op.form, *map(self._forward.shape_key, op.operands + op.results)
        if key not in self._reshapes:
            self._reshapes[key] = self._read(op)
        if (reshape := self._reshapes[key]) is None:
            return
        operand, result = op.operands[0], op.results[0]
        earlier = self._chains.get(operand, [])
        sources = [*earlier, operand] if op.name == "tosa.reshape" else earlier
        plans = (self._regrouped(source, result, reshape) for source in sources)
        plan = self._undoing(earlier, reshape) or next(filter(None, plans), None)
        if plan:
            self.plans[op] = plan
        # Each size must be positive, too. The count shows that of one, if tensors have the others.
        doubtful = [dim for dim in reshape.after if not isinstance(dim, int) and dim not in self._holders]
        if reshape.keeps_count and (plan or len(doubtful) <= 1 or op.name == "tensor.collapse_shape"):
            self.dispensable.add(result)
            self._chains[result] = earlier[:1] + [*earlier, operand][bool(earlier) :][-_LONGEST_CHAIN:]

    def _read(self, op: Operation) -> _Reshape | None:
        """None if it must stay as it is."""
        operand, result = op.operands[0], op.results[0]
        before, after = self._dims_of(operand), self._dims_of(result)
        if before is None or after is None or operand.type.with_dims(None) != result.type.with_dims(None):
            return None
        if result.type.encoding and not self._has_output_shape:
            return None  # those releases' collapses and expansions drop an encoding
        if op.name != "tosa.reshape":
            low, high = sorted((before, after), key=len)
            holds = [product(high[group]) for group in reassociation(op.form)] == list(low)
            return _Reshape(after, None, True) if holds and product(low) == product(high) else None
        # In a list that is an attribute, only the -1 can give a symbol.
        asked: Entries | None = declared(after)
        if len(op.operands) > 1:
            asked = self._forward.contents(op.operands[1])
        if asked is None or any(entry not in (None, dim) for entry, dim in zip(asked, after)):
            return None  # its declared type requires a size
        open_axes = [axis for axis, entry in enumerate(asked) if entry is None and not isinstance(after[axis], int)]
        return _Reshape(after, min(open_axes, default=None), product(before) == product(after))

    def _undoing(self, earlier: list[Value], reshape: _Reshape) -> Regrouping | None:
        source = next((value for value in earlier if self._dims_of(value) == reshape.after), None)
        return Regrouping(source, reshape.after, reshape.after, None, {}) if source else None

    def _regrouped(self, source: Value, result: Value, reshape: _Reshape) -> Regrouping | None:
        before, after = self._dims_of(source) or (), reshape.after
        key = before, reshape, self.solved.shape_key(source), self.solved.shape_key(result)
        if key not in self._groups:
            groups = self._suggested_groups(source, result)
            self._groups[key] = groups if groups is not None and _are_faithful(groups, before, reshape) else None
        groups = self._groups[key]
        if groups is None:
            return None
        # Division gives one `?` of each group. The others must be read from tensors that are at hand.
        holders: dict[int, Holder] = {}
        for group in groups if len(after) > len(before) else ():
            dynamic = [axis for axis in group if not isinstance(after[axis], int)]
            if len(dynamic) > 1:
                held = {axis: self._holders[after[axis]] for axis in dynamic if after[axis] in self._holders}
                if len(held) < len(dynamic) - 1 or not self._has_output_shape:
                    return None
                holders |= held
        return Regrouping(source, before, after, groups, holders)

    def _suggested_groups(self, source: Value, result: Value) -> Groups | None:
        solved = self.solved
        before, after = solved.simplified_dims(source), solved.simplified_dims(result)
        if before is None or after is None:
            return None
        return find_groups(before, after, lambda left, right: solved.always(equal(left, right)))


def _are_faithful(groups: Groups, before: Dims, reshape: _Reshape) -> bool:
    """Whether each group's product is its dim, whatever the sizes are.

    One may instead split a dim into numbers and the -1. The expansion then requires the multiple that the reshape did.
    """
    low, high = sorted((before, reshape.after), key=len)
    for dim, group in zip(low, groups):
        divides = low is before and [axis for axis in group if not isinstance(high[axis], int)] == [reshape.inferred]
        if not divides and product([high[axis] for axis in group]) != dim:
            return False
    return len(low) > 0 or all(dim == 1 for dim in high)


def _are_numbers(entries: Iterable[Dim | None]) -> bool:
    return all(isinstance(entry, int) for entry in entries)
