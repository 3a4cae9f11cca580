"""TOSA's ops, grouped by how they treat their operands' axes."""

from __future__ import annotations

from tosashape.rules import elementwise, matrices, reductions, windows

# How many operands broadcast together. Any others are parameters, such as a shift or a zero point.
ELEMENTWISE = {
    **dict.fromkeys([*elementwise.unary.names, "tosa.identity", "tosa.negate", "tosa.table", "tosa.rescale"], 1),
    "tensor.cast": 1,
    **dict.fromkeys(elementwise.binary.names + elementwise.mul.names, 2),
    "tosa.select": 3,
}
REDUCTIONS = reductions.reduce.names + reductions.arg_extreme.names
CONVOLUTIONS = ("tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d", "tosa.transpose_conv2d")
POOLS = windows.POOLS
PADDED = (*CONVOLUTIONS[:-1], *POOLS)  # the windows that have a `pad`
WINDOWS = (*CONVOLUTIONS, *POOLS, "tosa.resize")
MATMULS = matrices.matmul.names + matrices.matmul_t.names
