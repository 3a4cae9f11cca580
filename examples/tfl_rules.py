"""A shape rule for TensorFlow Lite's convolution, which a conversion to TOSA can leave behind.

tosashape show examples/tfl_conv.mlir --rules examples/tfl_rules.py
"""

from tosashape.vocabulary import Dims, Op, at_least, ceildiv, equal, multiple_of, rule

REQUIREMENTS = {
    "padding": "the padding must be SAME or VALID",
    "step": "strides and dilations must be at least 1",
    "channels": "the input's channels must be a whole number of groups of the filter's",
    "groups": "each group must have the same number of output channels",
    "bias": "the bias must have one entry for each output channel",
    "window": "without padding, the kernel must fit inside the input",
}


@rule("tfl.conv_2d", operands="input filter bias", requires=REQUIREMENTS, retypes=True)
def conv_2d(op: Op) -> Dims:
    N, IH, IW, IC = op.operand(0, rank=4)
    OC, KH, KW, group_channels = op.operand(1, rank=4)
    op.require("channels", multiple_of(IC, group_channels), ("it has {}, and the filter {}", IC, group_channels))
    op.require("groups", multiple_of(OC, IC // group_channels))
    if op.form.operand_types[2].kind == "tensor":  # an absent bias has the type none
        op.require("bias", equal(op.operand(2, rank=1)[0], OC))
    padding = op.attributes.word("padding")
    op.require("padding", padding in ("SAME", "VALID"))
    sizes = []
    for axis, size, kernel in (("h", IH, KH), ("w", IW, KW)):
        stride, dilation = op.attributes.integer(f"stride_{axis}"), op.attributes.integer(f"dilation_{axis}_factor")
        op.require("step", min(stride, dilation) >= 1)
        positions = size if padding == "SAME" else size - (kernel - 1) * dilation
        op.require("window", at_least(positions, 1))
        sizes.append(ceildiv(positions, stride))
    return N, *sizes, OC
