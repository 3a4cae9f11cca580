"""Runs a function: its ops in order, with branches, loops, calls and variables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from tosashape.evaluation.computing import compute, failure, require_kernel
from tosashape.evaluation.constants import initial_array
from tosashape.evaluation.elements import Array, CannotCompute, as_unsigned
from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import CONSTANT_OPS
from tosashape.ir.dialect import WITH_REGIONS
from tosashape.ir.errors import shorten
from tosashape.ir.program import Block, Function, Module, Operation, Value
from tosashape.ir.variables import declarations, variable_name
from tosashape.solver.problem import Options, format_shape

Arrays: TypeAlias = dict[Value, Array]
Watcher: TypeAlias = Callable[[Operation, Sequence[Array]], None]  # is told of each op that has run, and its results
_OUR_OWN = (*WITH_REGIONS, "func.call", "tosa.variable_read", "tosa.variable_write")  # which have no kernel


class Machine:
    """One run. A constant is decoded when it is first used, and every array is let go after its last use."""

    def __init__(self, module: Module, options: Options, watch: Watcher | None = None) -> None:
        self._module, self._options, self._watch = module, options, watch
        self._variables: dict[str, Array] = {}
        self._plans: dict[Block, list[tuple[Operation, list[Value]]]] = {}

    def call(self, function: Function, arguments: Sequence[Array]) -> list[Array]:
        if function.body.terminator is None:
            raise CannotCompute(
                "only a function of one block, which ends in a return, can be run", self._module.locate(function)
            )
        return self._enter(function, function.body, arguments, {})

    def execute(self, function: Function, op: Operation, arrays: Arrays) -> list[Array]:
        """The op's results. `arrays` holds what it and its regions use, but for constants."""
        operands = [self._array(value, arrays) for value in op.operands]
        try:
            results = self._results(function, op, operands, arrays)
        except BadAttribute as error:
            raise failure(self._module, op, str(error)) from None
        except CannotCompute as error:
            raise error if error.location else failure(self._module, op, error.message) from error.__cause__
        for value, array in zip(op.results, results):
            if value.type.dims != array.shape and not value.type.is_compatible(value.type.with_dims(array.shape)):
                raise failure(self._module, op, f"it gives {format_shape(array.shape)}, which is no {value.type}")
        return results

    def _array(self, value: Value, arrays: Arrays) -> Array:
        if value not in arrays:
            assert isinstance(value.owner, Operation)
            (arrays[value],) = compute(self._module, value.owner, (), self._options)
            if self._watch:
                self._watch(value.owner, [arrays[value]])
        return arrays[value]

    def _enter(self, function: Function, block: Block, arguments: Sequence[Array], arrays: Arrays) -> list[Array]:
        arrays.update(zip(block.arguments, arguments))
        for op, finished in self._plan(block):
            arrays.update(zip(op.results, self.execute(function, op, arrays)))
            if self._watch:
                self._watch(op, [arrays[value] for value in op.results])
            for value in finished:
                arrays.pop(value, None)
        return [self._array(value, arrays) for value in block.yielded]

    def _plan(self, block: Block) -> list[tuple[Operation, list[Value]]]:
        """Each op to run, with the block's own values that nothing after it needs."""
        if block not in self._plans:
            unseen = {*block.arguments, *[value for op in block.ops for value in op.results]} - set(block.yielded)
            plan = []
            for op in reversed(block.ops[:-1] if block.terminator else block.ops):
                if op.name not in (*CONSTANT_OPS, "tosa.variable"):
                    plan.append((op, [value for value in op.inputs() + op.results if value in unseen]))
                    unseen.difference_update(plan[-1][1])
            self._plans[block] = plan[::-1]
            # Before any work is done, and with the op itself in place of a `tfl.no_value` that it takes.
            for op, _ in sorted(self._plans[block], key=lambda planned: not planned[0].operands):
                if op.name not in _OUR_OWN:
                    require_kernel(self._module, op)
        return self._plans[block]

    def _results(self, function: Function, op: Operation, operands: list[Array], arrays: Arrays) -> list[Array]:
        def enter(region: int, arguments: Sequence[Array]) -> list[Array]:
            return self._enter(function, op.regions[region], arguments, arrays)

        match op.name:
            case "tosa.cond_if" | "scf.if":
                return enter(0 if _is_true(operands[0]) else 1, operands[1:])
            case "tosa.while_loop":
                while _is_true(enter(0, operands)[0]):
                    operands = enter(1, operands)
                return operands
            case "scf.while":
                while _is_true((passed := enter(0, operands))[0]):
                    operands = enter(1, passed[1:])
                return passed[1:]
            case "scf.for":
                carried = operands[3:]
                for counter in _counted(op, operands[:3]):
                    carried = enter(0, [np.array(counter).astype(operands[0].dtype), *carried])
                return carried
            case "func.call":
                return self._call_from(function, op, operands)
            case "tosa.variable_write":
                self._variables[variable_name(op.form)] = operands[0]
                return []
            case "tosa.variable_read":
                return [self._variable(variable_name(op.form), op.results[0])]
        return compute(self._module, op, operands, self._options)

    def _call_from(self, caller: Function, op: Operation, operands: list[Array]) -> list[Array]:
        callee = self._module.callee(caller, op)
        if callee is None or not callee.has_body:
            raise CannotCompute("the file does not hold the body of the function")
        try:
            return self.call(callee, operands)
        except RecursionError:
            raise CannotCompute("its calls nest too deeply") from None

    def _variable(self, name: str, read: Value) -> Array:
        if name not in self._variables:
            declared = declarations(self._module).get(name)
            initial = declared and initial_array(self._module, declared[0], read)
            if initial is None:
                raise CannotCompute(f"the variable '{shorten(name)}' has no initial value, and was not written")
            self._variables[name] = initial
        return self._variables[name]


def _is_true(condition: Array) -> bool:
    if condition.size != 1:
        raise CannotCompute(f"a condition must have one element, not {condition.size}")
    return bool(condition.item())


def _counted(op: Operation, bounds: Sequence[Array]) -> range:
    start, stop, step = map(int, map(as_unsigned, bounds) if op.form.attributes.flag("unsignedCmp") else bounds)
    if step < 1:
        raise CannotCompute(f"its step is {step}, and must be at least 1")
    return range(start, stop, step)
