"""A table that the user has saved with `numpy.save`."""

from __future__ import annotations

from collections.abc import Sequence
from os.path import expanduser
from tokenize import TokenError

import numpy as np

from tosashape.evaluation.constants import dense_of
from tosashape.evaluation.elements import Array, dtype_of, integer_range, is_floating
from tosashape.ir.constants import Dense
from tosashape.ir.errors import Location, ReadError, shorten
from tosashape.ir.types import Type
from tosashape.resizing.question import Misfit
from tosashape.solver.problem import format_shape


def load_table(path: str) -> Array:
    """It is mapped, so a header cannot claim more than the file holds, and objects are never unpickled."""
    try:
        return np.asarray(np.lib.format.open_memmap(expanduser(path), "r"))  # type: ignore[no-untyped-call]
    except OSError as error:
        raise ReadError(f"cannot read the table: {error.strerror}", Location(path)) from None
    except (ValueError, EOFError, OverflowError, TokenError) as error:
        reason = f"a table is one array of numbers, as numpy.save writes it ({shorten(str(error), 120)})"
        raise ReadError(f"cannot read the table: {reason}", Location(path)) from None


def as_constant(array: Array, path: str, type: Type, sizes: Sequence[int]) -> Dense:
    """Axes of 1 may be left out or added. Raises `Misfit` for another shape, or entries that the type cannot hold."""
    if [size for size in array.shape if size != 1] != [size for size in sizes if size != 1]:
        shape = format_shape(array.shape) if array.ndim else "one number"
        raise Misfit(f"its table has to be {format_shape(sizes)}, and {path} holds {shape}")
    dtype = dtype_of(type.element)
    if is_floating(dtype):
        with np.errstate(over="ignore"):
            fits = array.dtype.kind == "f" and not (np.isinf(array.astype(dtype)) & np.isfinite(array)).any()
        wanted = "floats within its range"
    else:
        low, high = (0, 1) if dtype.kind == "b" else integer_range(type)
        fits = array.dtype.kind in "biu" and low <= int(array.min()) and int(array.max()) <= high
        wanted = f"the stored integers, from {low} to {high}"
    if not fits:
        fault = f"its table is of {shorten(type.element)}, which the {array.dtype.name} in {path} does not fit"
        raise Misfit(f"{fault}: save {wanted}")
    return dense_of(array.reshape(sizes), type)
