"""The maps that a linalg op's name implies, against those that MLIR writes out when it generalises the op."""

import pytest

from support import solve, texts, verified

# Each op with the ranks of its operands. 0 stands for a scalar, and - for a tensor of rank 0.
OPS = """
dot:11- matvec:211 vecmat:121 matmul:222 quantized_matmul:22002 batch_matvec:322 batch_vecmat:232 batch_matmul:333
batch_reduce_matmul:332 quantized_batch_matmul:33003 mmt4d:444 copy:22 add:333 exp:11 fill:02
conv_1d:111 conv_3d:333 conv_1d_nwc_wcf:333 conv_1d_ncw_fcw:333 conv_2d_nhwc_hwcf:444 conv_2d_nhwc_fhwc_q:44004
conv_2d_ngchw_fgchw:555 conv_2d_ngchw_gfchw:555 conv_2d_nhwgc_gfhwc:555 conv_3d_ndhwc_dhwcf:555 conv_3d_ncdhw_fcdhw:555
depthwise_conv_1d_ncw_cw:323 depthwise_conv_2d_nchw_chw:434 depthwise_conv_2d_nhwc_hwcm:445
depthwise_conv_3d_ndhwc_dhwcm:556 pooling_nwc_sum:313 pooling_nchw_max:424 pooling_nhwc_min_unsigned:424
pooling_ndhwc_max:535
"""
OPS_OF_LLVM_19 = (
    "matmul_transpose_a:222 matmul_transpose_b:222 batch_matmul_transpose_a:333 batch_matmul_transpose_b:333"
)
STEPS = [("strides", 2), ("dilations", 5)]


def function(op):
    name, ranks = op.split(":")
    types = ["i32" if rank == "0" else f"tensor<{'?x' * int(rank.replace('-', '0'))}i32>" for rank in ranks]
    types = [type.replace("i32", "f32") for type in types] if name == "exp" else types
    names = [f"%a{index}" for index in range(len(types))]
    axes = sum(letter in "dhw" for part in name.split("_") if part[0] == "n" for letter in part)
    steps = [f"{key} = dense<{list(range(first, first + axes))}> : tensor<{axes}xi64>" for key, first in STEPS if axes]
    return f"""func.func @{name}({", ".join(map(": ".join, zip(names, types)))}) -> {types[-1]} {{
      %r = linalg.{name} {{{", ".join(steps)}}} ins({", ".join(names[:-1])} : {", ".join(types[:-1])})
        outs({names[-1]} : {types[-1]}) -> {types[-1]}
      return %r : {types[-1]}
    }}"""


def answers(text):
    solutions = solve(text).functions
    assert all(each.exact for each in solutions)
    return {each.name: (texts(each.inputs), sorted(texts(each.conditions))) for each in solutions}


@pytest.mark.parametrize(("ops", "tool"), [(OPS, "mlir-opt-22"), (OPS_OF_LLVM_19, "mlir-opt-19")], ids=["22", "19"])
def test_named_ops_agree_with_their_generic_equivalents(ops, tool):
    named = "\n".join(map(function, ops.split()))
    generalised = verified(named, tool, "--linalg-generalize-named-ops")
    assert generalised.count("linalg.generic") == len(ops.split())
    assert answers(named) == answers(generalised)
