"""All that a shape rule is written with. Ours use the same."""

from tosashape.ir.symbolic.conditions import (
    all_of,
    any_of,
    at_least,
    at_most,
    between,
    broadcastable,
    equal,
    multiple_of,
    one_of,
    same_product,
    unequal,
)
from tosashape.ir.symbolic.dims import Dim, ceildiv, maximum, minimum, product
from tosashape.rules.common import broadcast_shapes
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
