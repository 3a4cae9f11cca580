"""What each op computes: one module for each family of ops."""

from tosashape.evaluation.kernels import (  # noqa: F401 - each registers its kernels
    arith,
    casts,
    convolutions,
    elementwise,
    indexing,
    layout,
    matrices,
    pools,
    reductions,
    resize,
    scaling,
    shape_values,
    tensor,
)
