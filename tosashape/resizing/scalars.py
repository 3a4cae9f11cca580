"""Small constants, and whether one may have been computed from a size."""

from __future__ import annotations

from collections.abc import Iterable
from math import isclose, pi, prod, tau

from tosashape.ir.constants import is_float, read_constant
from tosashape.ir.program import Module, Operation, Value

_MOST_ENTRIES = 8
_MOST_SCALES = 3  # one for each axis of a volume. More floats than that are a table, as ALiBi's slopes are
_MOST_FOLLOWED = 8  # ops between a constant and its user


def numbers_behind(module: Module, value: Value, depth: int = _MOST_FOLLOWED) -> set[float]:
    """The entries of the small or uniform constants that a value is computed from."""
    op = value.owner
    if not isinstance(op, Operation) or value.type.kind != "tensor":
        return set()
    if op.operands:
        return set().union(*[numbers_behind(module, each, depth - 1) for each in op.operands[:2] if depth])
    contents = read_constant(module, value)
    if contents and contents.is_splat:
        return {contents.first()}
    if contents is None or prod(contents.sizes) > _MOST_ENTRIES:
        return set()
    numbers = set(contents.numbers())
    return set() if is_float(contents.type.element) and len(numbers) > _MOST_SCALES else numbers


def is_near(number: float, other: float, element: str = "f32") -> bool:
    """As near as rounding to the type leaves them. An f64 may have been rounded to f32 on its way."""
    return isclose(number, other, rel_tol={"f16": 2**-10, "bf16": 2**-7}.get(element, 2**-21))


def may_come_from(number: float, lengths: Iterable[float], element: str = "f32") -> bool:
    """Whether it is one of the numbers that models compute from a length. 0 and 1 are too common to tell."""
    if abs(number) in (0, 1):
        return False
    near = [each for n in lengths for each in (n - 1, n, n + 1, n / 2, (n - 1) / 2, n / pi, n / tau) if each]
    return any(is_near(abs(number), each, element) or is_near(abs(number), 1 / each, element) for each in near)
