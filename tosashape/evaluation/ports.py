"""What goes into a function and what comes out, in the types that its users think in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from tosashape.evaluation.elements import Array, dtype_of, integer_range, is_floating, quantisation_of
from tosashape.facts import Ports, entry_functions
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.program import Function, Module, Value, producer
from tosashape.ir.types import DeclaredDims, Type
from tosashape.solver.problem import format_shape

_KEEPING_BITS = ("tosa.reshape", "tosa.transpose", "tosa.identity", "tensor.cast", "builtin.unrealized_conversion_cast")
_CHANNELS = {(0, 2, 3, 1): "NCHW, and the model has NHWC", (0, 3, 1, 2): "NHWC, and the model has NCHW"}
_MOST_PERMUTED = 5  # axes


def function_to_run(module: Module, name: str | None) -> Function:
    functions = entry_functions(module, name)
    if len(functions) > 1:
        names = shorten(", ".join(each.name for each in functions), 200)
        raise UsageError(f"a run takes one function: choose among {names} with --function")
    return functions[0]


def port_keys(module: Module, function: Function, kind: str) -> dict[str, int]:
    """What an array may be called, for each "input" or each "result": `in0` or `out0`, or a name that facts take."""
    ports = Ports(module, function, kind)
    named = {key: min(found) for key, found in ports.keys.items() if len(found) == 1}
    named = {key: index for key, index in named.items() if not key.isdigit() or key == ports.names[index]}
    return named | {f"{'in' if kind == 'input' else 'out'}{index}": index for index in range(len(ports.values))}


def port_labels(function: Function, kind: str) -> list[str]:
    """Such as `in0 (image)`."""
    prefix, names = ("in", function.input_names) if kind == "input" else ("out", function.result_names)
    return [f"{prefix}{index}" + (f" ({shorten(name)})" if name else "") for index, name in enumerate(names)]


def result_types(function: Function) -> list[Type]:
    """To compare by. TOSA's integers have no sign, and one that a rescale has made unsigned counts so."""
    types = []
    for value in function.results:
        source = value
        while op := producer(source, *_KEEPING_BITS):
            source = op.operands[0]
        op = producer(source, "tosa.rescale")
        types.append(_unsigned(value.type) if op and op.form.attributes.flag("output_unsigned") else value.type)
    return types


def _unsigned(type: Type) -> Type:
    return type._replace(element=f"u{type.element}") if type.element in ("i8", "i16") else type


def _is_read_as_unsigned(function: Function, value: Value) -> bool:
    moved = {value}
    for op in function.body.walk():
        if op.operands and op.operands[0] in moved:
            if op.form.attributes.flag("input_unsigned"):
                return True
            moved.update(op.results if op.name in _KEEPING_BITS else ())
    return False


def arguments_of(
    module: Module, function: Function, inputs: Sequence[ArrayLike], named: Mapping[str, ArrayLike]
) -> list[Array]:
    """One array for each input, of its element type. Shapes stay as they are given."""
    given, keys = dict(enumerate(inputs)), port_keys(module, function, "input")
    labels = port_labels(function, "input")
    takes = f"@{shorten(function.name)} takes {shorten(', '.join(labels), 300) or 'no inputs'}"
    for key, array in named.items():
        if key not in keys or keys[key] in given:
            fault = "is given twice" if key in keys else "does not exist"
            raise UsageError(f"the input '{shorten(key)}' {fault}: {takes}", module.locate(function))
        given[keys[key]] = array
    if given.keys() != set(range(len(labels))):
        raise UsageError(f"{takes}, but got {len(given)} array{'s' * (len(given) != 1)}", module.locate(function))
    return [_argument(function, index, given[index], label) for index, label in enumerate(labels)]


def _argument(function: Function, index: int, given: ArrayLike, label: str) -> Array:
    value = function.body.arguments[index]
    type, dtype = value.type, dtype_of(value.type.element)
    array = numbers_of(given, type, label)
    if array.dtype == dtype and 8 * dtype.itemsize == type.storage_bits:
        return array
    if is_floating(dtype):
        with np.errstate(over="ignore", invalid="ignore"):
            rounded = array.astype(dtype)
        if (lost := np.isfinite(array) & ~np.isfinite(rounded)).any():
            raise UsageError(f"{label} holds {array[lost][0]}, which is too large for the model's {type.element}")
        return rounded
    if is_floating(array.dtype) and (quantisation := quantisation_of(type, array.ndim)) and np.isfinite(array).all():
        for axis, (size, count) in enumerate(zip(array.shape, quantisation.scale.shape)):
            if count not in (1, size):
                shape = format_shape(array.shape)
                raise UsageError(f"{label} is {shape}, and the model has {count} scales along axis {axis}")
        return quantisation.stored(array, type)
    if _is_read_as_unsigned(function, value) and not (array < 0).any():
        type = _unsigned(type)
    require_whole(array, type, label)
    low, high = integer_range(type)
    for number in (array.min(), array.max()) if array.size else ():
        if not low <= int(number) <= high:
            raise UsageError(f"{label} holds {number}, and the model's {type.element} runs from {low} to {high}")
    return array.astype(dtype_of(type.element)).view(dtype)


def numbers_of(given: ArrayLike, type: Type, label: str) -> Array:
    """`numpy.savez` writes bf16 and fp8 as raw bytes, which are taken for the type's."""
    try:
        array = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"{label} is not an array: {shorten(str(error), 200)}") from None
    dtype = dtype_of(type.element)
    if array.dtype == f"V{dtype.itemsize}" and is_floating(dtype) and dtype.type.__module__ != "numpy":
        return array.view(dtype)
    if array.dtype.kind not in "biu" and not is_floating(array.dtype):
        raise UsageError(f"{label} holds {array.dtype}, and the model has {shorten(type.element)}")
    return array.astype(np.float64) if array.dtype.type is np.longdouble else array


def require_whole(array: Array, type: Type, label: str) -> None:
    """For data that meets integers of no known scale."""
    if is_floating(array.dtype) and (broken := ~np.isfinite(array) | (array != np.floor(array))).any():
        found = f"{label} holds {array.dtype} numbers such as {array[broken][0]:.6g}"
        missing = ": TOSA does not keep its scale and zero point, so save the quantised integers instead"
        advice = missing if type.storage_bits in (8, 16) and not type.element.startswith("!") else ""
        raise UsageError(f"{found}, and the model has {shorten(type.element)}{advice}")


def layout_advice(found: tuple[int, ...], wanted: DeclaredDims) -> str | None:
    """How to bring an array to the wanted dims, if it only has another layout."""

    def fits(shape: Sequence[int]) -> bool:
        return len(shape) == len(wanted) and all(dim in (None, size) for size, dim in zip(shape, wanted))

    if fits(found) or len(found) > _MOST_PERMUTED:
        return None
    shapes = f"the data is {format_shape(found)} and the model has {format_shape(wanted)}"
    if fits((1, *found)):
        return f"{shapes}: add the batch axis, with x[None]"
    orders = [*(_CHANNELS if len(found) == 4 else ()), *permutations(range(len(found)))]
    for order in orders:
        if fits([found[axis] for axis in order]):
            supposed = f"it is {_CHANNELS[order]}" if order in _CHANNELS else "its axes are in another order"
            return f"{shapes}: if {supposed}, save x.transpose{order}"
    return None
