"""Builds and reads shape constants, and checks that a number fits the type that it is to be written in."""

from __future__ import annotations

import operator
from typing import SupportsIndex, get_args

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import shape_constant
from tosashape.ir.dialect import values_attribute
from tosashape.ir.eras import Style
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.formats.text.op_printer import OpPrinter
from tosashape.ir.program import VALUE_NAME, Operation
from tosashape.ir.types import scalar_type
from tosashape.model import parse
from tosashape.shape_syntax import ShapeLike, read_dim, read_shape


def fits_integer(value: SupportsIndex, type: str, *, unsigned: bool = False) -> bool:
    """Whether `i8`, `si16`, `ui32`, `index` or the like holds the value. `iN` is signed, unless `unsigned`."""
    bits, number = scalar_type(type).integer_bits, operator.index(value)
    if not bits:
        raise UsageError(f"'{shorten(type)}' is not an integer type, such as i32, ui8 or index")
    if type.startswith("u") or (unsigned and not type.startswith("s")):
        return number >= 0 and number.bit_length() <= bits
    return max(number, ~number).bit_length() < bits


def const_shape(dims: ShapeLike, name: str = "%shape", style: Style = "generic") -> str:
    """The text of a `tosa.const_shape`. A dim that is no number, such as None, `?` or a symbol, is written as -1."""
    if style not in get_args(Style):
        raise UsageError(f"the style is one of {', '.join(get_args(Style))}, not '{shorten(str(style))}'")
    if not VALUE_NAME.fullmatch(name):
        raise UsageError(f"'{shorten(name)}' is not a value's name, such as %shape")
    entries = read_shape(dims) if isinstance(dims, str) else map(read_dim, dims)
    numbers = [entry if isinstance(entry, int) else -1 for entry in entries]
    if not all(fits_integer(number, "index") for number in numbers):
        raise UsageError("the entries of a shape must fit in 64 bits")
    values = shape_constant(tuple(numbers))
    printer = OpPrinter(parse("").module)
    return f"{name} = {printer.op('tosa.const_shape', [], [values.type], {'values': values}, style)}"


def read_const_shape(op: Operation | str) -> tuple[int | None, ...]:
    """The entries of a `tosa.const_shape`, given as an op of a model or as text. -1 is read as None."""
    ops = parse(op).module.ops if isinstance(op, str) else [op]
    if [each.name for each in ops] != ["tosa.const_shape"]:
        raise UsageError(f"expected one tosa.const_shape, found '{shorten(str(op))}'")
    attributes = ops[0].form.attributes
    name = values_attribute(ops[0].form)
    try:
        entries = attributes.elements(name, attributes.element_count(name), bits=64)
    except BadAttribute as error:
        raise UsageError(f"'tosa.const_shape': {error}") from None
    if entries is None:
        raise UsageError(f"'tosa.const_shape': '{name}' must be a dense list of integers")
    return tuple([None if entry == -1 else entry for entry in entries])
