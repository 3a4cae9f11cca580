"""Which contents are the same in every run of the output, whatever facts were given.

The solver also calls an entry constant if some op requires that, or if the user assumes it. Writing such an entry as a
number would take the requirement away. A grounded entry comes from constants and from dims that the output's types fix.
"""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.limits import MAX_SHAPE_LENGTH
from tosashape.ir.patch import Patch
from tosashape.ir.program import Operation, Value
from tosashape.rules.shape_values import arithmetic, division, exp2_shape, logarithm
from tosashape.solver.result import Result

Flags = tuple[bool, ...]  # one for each entry of a shape; for any other value, one for all
# Of their first operand these read the shape, not the contents.
_READERS = ("tosa.dim", "tensor.dim", "tensor.rank", "shapex.ranked_dim", "shapex.ranked_dims")
_LONGEST_SIZE = 4  # ops in a row that compute it
_ENTRYWISE = {name for rule in (arithmetic, division, logarithm, exp2_shape) for name in rule.names}


class Grounding:
    """Ask about a value only once the ops that it comes from have their new types."""

    def __init__(self, answer: Result, patch: Patch) -> None:
        self._answer, self._patch = answer, patch
        self._flags: dict[Value, Flags] = {}

    def holds(self, value: Value) -> bool:
        return all(self.entries(value))

    def entries(self, value: Value) -> Flags:
        known, stack = self._flags, [value]  # a chain may be longer than Python's stack
        while value not in known:
            last = stack[-1]
            if waiting := [each for each in self._inputs(last) if each not in known]:
                stack += waiting
            elif stack.pop() not in known:
                known[last] = self._of(last)
        return known[value]

    def _computer(self, value: Value) -> Operation | None:
        """An op without a rule, such as a call or a loop, may give anything."""
        op = value.owner
        return op if isinstance(op, Operation) and self._answer.options.rule_for(op.form) else None

    def _inputs(self, value: Value) -> Sequence[Value]:
        op = self._computer(value)
        return () if op is None else self._patch.operands(op)[1 if op.name in _READERS else 0 :]

    def _of(self, value: Value) -> Flags:
        op, flags = self._computer(value), [self._flags[each] for each in self._inputs(value)]
        declared = value.type.dims[0] if value.type.kind == "shape" and value.type.dims else None
        length = min(declared or 1, MAX_SHAPE_LENGTH)
        if op is None:
            return (False,) * length
        is_whole = all(map(all, flags))
        if op.name in _READERS and op not in self._patch.rewritten:
            return (is_whole and self._reads_a_number(op, value),)
        if is_whole or value.type.kind != "shape":
            return (is_whole,) * length
        if op.name == "tosa.min_shape" and length == 1:
            return (self._is_below(*op.operands) or self._is_below(*reversed(op.operands)),)
        if op.name == "tosa.concat_shape":
            return sum(flags, ())
        if op.name == "tosa.slice_shape" and all(flags[1] + flags[2]) and (start := self._number(op.operands[1])) >= 0:
            return flags[0][start : start + length] or (False,)
        return tuple(map(all, zip(*flags))) if op.name in _ENTRYWISE else (False,) * length

    def _is_below(self, number: Value, size: Value) -> bool:
        """Exporters clamp the start of a slice to the input's size, as `min(0, size)`."""
        return self.holds(number) and 0 <= self._number(number) <= 1 and self._is_positive(size, _LONGEST_SIZE)

    def _is_positive(self, value: Value, depth: int) -> bool:
        if self.holds(value):
            return self._number(value) > 0
        op = self._computer(value)
        if op and depth and op.name in ("tosa.add_shape", "tosa.mul_shape", "tosa.div_ceil_shape"):
            return all(self._is_positive(each, depth - 1) for each in op.operands)
        return op is not None and op.name == "tosa.dim"

    def _number(self, value: Value) -> int:
        """Of an index; -1 if it is unknown."""
        entries = self._answer.owner(value).contents(value)
        return entries[0] if entries and isinstance(entries[0], int) else -1

    def _reads_a_number(self, op: Operation, result: Value) -> bool:
        dims = self._patch.type(self._patch.operands(op)[0]).dims
        if dims is None or op.name == "tensor.rank":
            return dims is not None
        if op.name == "tensor.dim":
            axis = self._number(op.operands[1])
        elif op.name == "shapex.ranked_dims":
            axis = op.results.index(result)
        else:
            axis = op.form.attributes.integer("axis" if op.name == "tosa.dim" else "index")
        return 0 <= axis < len(dims) and dims[axis] is not None
