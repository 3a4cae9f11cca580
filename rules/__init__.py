"""The constraint vocabulary, and one module of shape rules for each family of ops."""

from tosashape.rules import (
    block_scaled,
    elementwise,
    indexing,
    layout,
    matrices,
    reductions,
    shape_values,
    tensor,
    windows,
)
from tosashape.rules.registry import by_name, rules_in

BUILTIN_RULES = by_name(
    rules_in(block_scaled, elementwise, indexing, layout, matrices, reductions, shape_values, tensor, windows)
)
