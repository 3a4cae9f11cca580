"""The arrays of values that do not depend on a function's inputs, computed when they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence

import numpy as np

from tosashape.evaluation.elements import Array, CannotCompute, dtype_of
from tosashape.evaluation.machine import Arrays, Machine
from tosashape.ir.program import Operation, Value
from tosashape.ir.variables import declarations
from tosashape.rules.op import as_values
from tosashape.solver.result import Result

_READING_ONLY_SHAPES = ("tosa.dim", "tensor.dim", "tensor.rank", "tfl.shape")


class Folder:
    """For one solved function. A size that the solver found to be a number counts as a constant."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._machine = Machine(result.module, result.options)
        self._arrays: Arrays = {}
        self._known: dict[Value, bool] = {}
        self._has_variables = bool(declarations(result.module))

    def is_known(self, value: Value) -> bool:
        """Whether it follows from constants and fixed sizes alone. Nothing is decoded or computed to tell."""
        for each in _operands_first(value, self._known, self._needs):
            owner = each.owner
            is_pure = isinstance(owner, Operation) and not self._may_use_variables(owner)
            self._known[each] = is_pure and all(map(self._known.__getitem__, self._needs(each)))
        return self._known[value]

    def array(self, value: Value) -> Array:
        """Read-only, and remembered. Raises `CannotCompute` unless it `is_known` and all its ops can be computed."""
        module = self._result.module
        if not self.is_known(value):
            raise CannotCompute(module.source.shown(f"{value.name} depends on the inputs"), module.locate(value))
        for each in _operands_first(value, self._arrays, self._needs):
            op = each.owner
            assert isinstance(op, Operation)
            sizes = self._sizes(each)
            arrays = [sizes] if sizes is not None else self._machine.execute(self._result.function, op, self._arrays)
            self._arrays.update(zip(op.results, [np.broadcast_to(array, array.shape) for array in arrays]))
        return self._arrays[value]

    def _may_use_variables(self, op: Operation) -> bool:
        ops = [op, *[inner for region in op.regions for inner in region.walk()]]
        return self._has_variables and any(each.name.startswith(("tosa.variable", "func.call")) for each in ops)

    def _needs(self, value: Value) -> Sequence[Value]:
        return value.owner.inputs() if isinstance(value.owner, Operation) and self._sizes(value) is None else ()

    def _sizes(self, value: Value) -> Array | None:
        """What an op reads off its operand's shape, if that is numbers."""
        if not isinstance(value.owner, Operation) or value.owner.name not in _READING_ONLY_SHAPES:
            return None
        entries = self._result.owner(value).contents(value)
        if entries is None or not all(isinstance(entry, int) for entry in entries):
            return None
        return np.array(as_values(entries), dtype_of(value.type.element)).reshape(() if value.type.dims == () else -1)


def _operands_first(value: Value, done: Container[Value], needs: Callable[[Value], Sequence[Value]]) -> Iterator[Value]:
    """The value and all that it needs, without recursion. The caller makes each one `done` before it takes the next."""
    stack = [value]
    while stack:
        if stack[-1] in done:
            stack.pop()
        elif waiting := [each for each in needs(stack[-1]) if each not in done]:
            stack += waiting
        else:
            yield stack.pop()
