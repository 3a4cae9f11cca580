"""A shape rule for TensorFlow Lite's mirror_pad, which has no built-in one.

tosashape show examples/tfl_mirror_pad.mlir --rules examples/tfl_rules.py
"""

from tosashape.vocabulary import Dims, Op, rule


@rule(
    "tfl.mirror_pad",
    operands="input pad",
    requires={"amount": "padding must not be negative, nor exceed what there is to mirror"},
    retypes=True,
)
def mirror_pad(op: Op) -> Dims:
    shape = op.operand(0)
    pad = op.values("pad", 2 * len(shape))
    skips_edge = "REFLECT" in op.attributes["mode"]  # SYMMETRIC mirrors the edge too
    sizes = []
    for size, before, after in zip(shape, pad[::2], pad[1::2]):
        op.require_range("amount", "padding", (before, after), 0, size - 1 if skips_edge else size)
        sizes.append(before + size + after)
    return tuple(sizes)
