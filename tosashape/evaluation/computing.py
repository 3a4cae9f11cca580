"""One op, from arrays to arrays. Its shape rule judges the operands and gives the results' shapes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from inspect import signature

import numpy as np

from tosashape.evaluation import kernels  # noqa: F401 - its modules fill KERNELS
from tosashape.evaluation.constants import constant_array
from tosashape.evaluation.elements import Array, CannotCompute, dtype_of, widened
from tosashape.evaluation.memory import require_room
from tosashape.evaluation.step import KERNELS, Kernel, Step
from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import CONSTANT_OPS
from tosashape.ir.eras import is_before_1_0
from tosashape.ir.errors import shorten
from tosashape.ir.limits import MAX_FOLLOWED
from tosashape.ir.program import Module, Operation
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.rules.op import Blocked, Known, as_entries, as_values
from tosashape.solver.problem import Options
from tosashape.solver.rule_run import run_rule


def compute(module: Module, op: Operation, operands: Sequence[Array], options: Options) -> list[Array]:
    """The results of an op without regions. The operands may have other sizes than their types declare.

    A result may be a read-only view of an operand. Raises `CannotCompute`, with the op's place.
    """
    try:
        if op.name in CONSTANT_OPS:
            return [constant_array(module, op.results[0])]
        kernel = _kernel(module, op)
        step = _step(module, op, operands, options)
        with np.errstate(all="ignore"):
            outcome = kernel(step, *map(widened, operands))
            arrays = outcome if isinstance(outcome, list) else [outcome]
            return [np.asarray(array, dtype_of(value.type.element)) for array, value in zip(arrays, op.results)]
    except MemoryError:
        raise failure(module, op, "there is not enough memory") from None
    except CannotCompute as error:
        raise error if error.location else failure(module, op, error.message) from None
    except Blocked as blocked:
        raise failure(module, op, blocked.reason) from None
    except BadAttribute as fault:
        raise failure(
            module, op, "its form is from before TOSA 1.0" if is_before_1_0(op.form) else str(fault)
        ) from None
    except (TypeError, ValueError, IndexError) as error:  # rules judge shapes, and leave element types to us
        elements = shorten(", ".join(value.type.element for value in op.operands), 100)
        raise failure(module, op, f"it is not defined for these operands, of {elements}") from error


def failure(module: Module, op: Operation, reason: str) -> CannotCompute:
    message = f"cannot compute this '{shorten(op.form.written_name)}': {module.source.shown(reason)}"
    return CannotCompute(message, module.locate(op))


def require_kernel(module: Module, op: Operation) -> None:
    if op.name not in KERNELS:
        is_custom = op.name == "tosa.custom"
        raise failure(
            module, op, "the file does not say what it does" if is_custom else "tosashape does not run this op"
        )


def _kernel(module: Module, op: Operation) -> Kernel:
    require_kernel(module, op)
    if not _takes(KERNELS[op.name], len(op.operands)):
        raise BadAttribute(f"it does not take {len(op.operands)} operands")
    return KERNELS[op.name]


@cache
def _takes(kernel: Kernel, count: int) -> bool:
    try:
        signature(kernel).bind(*range(1 + count))
    except TypeError:
        return False
    return True


def _step(module: Module, op: Operation, operands: Sequence[Array], options: Options) -> Step:
    rule = options.rule_for(op.form)
    assert rule is not None
    answer = run_rule(rule, op, options.spec, [_known(op, *each) for each in enumerate(operands)], common=True)
    for name, claim, detail in answer.requirements:
        if isinstance(claim, bool) or not symbols_in(claim.dims):
            numbers = f" ({detail[0].format(*detail[1:])})" if detail else ""
            raise CannotCompute(rule.describe(name) + numbers)
    if not op.results:
        return Step(module, op, operands, (), None)
    known = answer.results[0]
    shape = known and _numbers(known.dims)
    if known is None or shape is None:
        raise CannotCompute("its operands do not determine its result's shape")
    require_room(op.results[0].type, shape)
    return Step(module, op, operands, shape, None if known.entries is None else _numbers(as_values(known.entries)))


def _known(op: Operation, index: int, array: Array) -> Known:
    """A rule reads the contents of shapes, of scalars, and of the small tensors that follow an op's data."""
    is_read = op.operands[index].type.kind != "tensor" or (index > 0 and array.size <= MAX_FOLLOWED)
    if is_read and array.dtype.kind in "biu":
        return Known(array.shape, as_entries(map(int, array.ravel().tolist())))
    return Known(array.shape, None)


def _numbers(dims: Sequence[object]) -> tuple[int, ...] | None:
    numbers = tuple([dim for dim in dims if isinstance(dim, int)])
    return numbers if len(numbers) == len(dims) else None
