"""All that a shape rule is written with. Ours use the same, but for the step that lets NumPy's integers in."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from tosashape.ir.symbolic import conditions, dims
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules import common
from tosashape.rules.op import Blocked, Dims, Known, Op
from tosashape.rules.registry import rule

__all__ = [
    "Blocked",
    "Dim",
    "Dims",
    "Known",
    "Op",
    "all_of",
    "any_of",
    "at_least",
    "at_most",
    "between",
    "broadcast_shapes",
    "broadcastable",
    "ceildiv",
    "equal",
    "maximum",
    "minimum",
    "multiple_of",
    "one_of",
    "product",
    "rule",
    "same_product",
    "unequal",
]

_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


def _plain(item: Any) -> Any:
    """NumPy's scalars as Python's, and its arrays as tuples, at any depth."""
    if hasattr(item, "tolist") and not getattr(item, "ndim", 0):
        return item.tolist()
    is_list = hasattr(item, "tolist") or isinstance(item, tuple | list | Iterator)
    return tuple(map(_plain, item)) if is_list else item


def taking_numpy(function: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
    """The algebra takes whatever is no `int` for an expression."""

    @wraps(function)
    def converting(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Returned:
        return function(*map(_plain, arguments), **{name: _plain(item) for name, item in named.items()})

    return converting


all_of = taking_numpy(conditions.all_of)
any_of = taking_numpy(conditions.any_of)
at_least = taking_numpy(conditions.at_least)
at_most = taking_numpy(conditions.at_most)
between = taking_numpy(conditions.between)
broadcastable = taking_numpy(conditions.broadcastable)
equal = taking_numpy(conditions.equal)
multiple_of = taking_numpy(conditions.multiple_of)
one_of = taking_numpy(conditions.one_of)
same_product = taking_numpy(conditions.same_product)
unequal = taking_numpy(conditions.unequal)
ceildiv = taking_numpy(dims.ceildiv)
maximum = taking_numpy(dims.maximum)
minimum = taking_numpy(dims.minimum)
product = taking_numpy(dims.product)
broadcast_shapes = taking_numpy(common.broadcast_shapes)
