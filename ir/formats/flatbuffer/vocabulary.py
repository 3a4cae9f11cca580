"""What the numbers and slots of a .tosa file mean, in MLIR's words. A test holds this to Arm's schema."""

from __future__ import annotations

from tosashape.ir.formats.flatbuffer.tables import Kind, Layout

# An op's code is its place here, and also the code of its attribute table.
OPS = """
    unknown argmax avg_pool2d conv2d conv3d depthwise_conv2d fft2d matmul max_pool2d rfft2d transpose_conv2d clamp erf
    sigmoid tanh add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor intdiv logical_and logical_left_shift
    logical_right_shift logical_or logical_xor maximum minimum mul pow sub table abs bitwise_not ceil clz cos exp floor
    log logical_not negate reciprocal rsqrt sin select equal greater greater_equal reduce_all reduce_any reduce_max
    reduce_min reduce_product reduce_sum concat pad reshape reverse slice tile transpose gather scatter resize cast
    rescale const identity custom cond_if while_loop variable variable_write variable_read const_shape
    matmul_t_block_scaled cast_from_block_scaled cast_to_block_scaled dim concat_shape add_shape sub_shape mul_shape
    slice_shape exp2_shape log2_ceil_shape log2_floor_shape max_shape min_shape mod_shape div_ceil_shape
    div_floor_shape assert_equal_shape conv2d_block_scaled max_pool2d_adaptive avg_pool2d_adaptive
    reshape_block_scaled row_gather_block_scaled row_gather matmul_t argmin
""".split()  # noqa: SIM905 - a list would take a hundred lines

ELEMENTS = """
    none i1 i4 i8 i16 i32 i48 f32 f16 bf16 index f8E4M3FN f8E5M2 f6E2M3FN f6E3M2FN f4E2M1FN f8E8M0FNU i64 !tosa.mxint8
""".split()  # noqa: SIM905

# Each enum's cases by their codes, and how MLIR writes one.
ENUMS = {
    "acc_type": ("{}", dict(enumerate(ELEMENTS))),
    "nan_mode": ("#tosa.nan_mode<{}>", {1: "PROPAGATE", 2: "IGNORE"}),
    "mode": ("#tosa.resize_mode<{}>", {1: "NEAREST", 2: "BILINEAR"}),
    "rounding_mode": ("#tosa.rounding_mode<{}>", {1: "SINGLE_ROUND", 2: "INEXACT_ROUND", 3: "DOUBLE_ROUND"}),
    "block_size": ("#tosa.block_size<{}>", {1: "BLOCK_SIZE_1", 32: "BLOCK_SIZE_32"}),
}
REGIONS = {"cond_if": ("then_graph", "else_graph"), "while_loop": ("cond_graph", "body_graph")}


def _fields(kind: Kind, names: str) -> Layout:
    return dict.fromkeys(names.split(), kind)


_ATTRIBUTE_KINDS = (
    _fields("int", "axis")
    | _fields("uint", " ".join(ENUMS))
    | _fields("ints", "kernel stride pad dilation out_pad perms")
    | _fields("bool", "local_bound inverse round scale32 per_channel input_unsigned output_unsigned allow_broadcast")
    | _fields("string", "operator_name domain_name then_graph else_graph cond_graph body_graph")
    | _fields("bytes", "min_val max_val implementation_attrs")
)
_ATTRIBUTE_NAMES = {
    "concat dim reverse reduce_all reduce_any reduce_product reduce_sum": "axis",
    "argmax argmin reduce_max reduce_min": "axis nan_mode",
    "maximum minimum max_pool2d_adaptive": "nan_mode",
    "conv2d conv3d depthwise_conv2d": "pad stride dilation local_bound acc_type",
    "transpose_conv2d": "out_pad stride local_bound acc_type",
    "avg_pool2d": "kernel stride pad acc_type",
    "avg_pool2d_adaptive": "acc_type",
    "max_pool2d": "kernel stride pad nan_mode",
    "fft2d": "inverse local_bound",
    "rfft2d": "local_bound",
    "clamp": "min_val max_val nan_mode",
    "arithmetic_right_shift": "round",
    "transpose": "perms",
    "resize": "mode",
    "cast": "input_unsigned",
    "rescale": "scale32 rounding_mode per_channel input_unsigned output_unsigned",
    "custom": "operator_name domain_name implementation_attrs",
    "assert_equal_shape": "allow_broadcast",
    " ".join(op for op in OPS if op.endswith("_block_scaled")): "block_size",
    **{op: " ".join(names) for op, names in REGIONS.items()},
}
ATTRIBUTES: dict[str, Layout] = {
    op: {name: _ATTRIBUTE_KINDS[name] for name in names.split()}
    for ops, names in _ATTRIBUTE_NAMES.items()
    for op in ops.split()
}

VERSION = _fields("int", "major minor patch") | _fields("bool", "draft")
TENSOR: Layout = {
    "name": "string",
    "shape": "ints",
    "type": "uint",
    "data": "bytes",
    "variable": "bool",
    "is_unranked": "bool",
    "variable_name": "string",
    "offset": "file_offset",
    "size": "ulong",
    "scale_type": "uint",
    "scale_data": "bytes",
    "block_shape": "uint",
    "scale_offset": "file_offset",
    "scale_size": "ulong",
}
SHAPE: Layout = {"name": "string", "rank": "uint", "data": "bytes"}
OPERATOR: Layout = {
    "op": "uint",
    "attribute_type": "byte",
    "attribute": "table",
    "inputs": "strings",
    "outputs": "strings",
    "location": {"text": "bytes"},
}
BLOCK: Layout = {
    "name": "string",
    "operators": [OPERATOR],
    "tensors": [TENSOR],
    "inputs": "strings",
    "outputs": "strings",
    "shapes": [SHAPE],
}
REGION: Layout = {"name": "string", "blocks": [BLOCK]}
GRAPH: Layout = {"version": VERSION, "regions": [REGION], "software_version": "table", "compatibility": "table"}


def op_name(code: int) -> str:
    return OPS[code] if code < len(OPS) else f"operator_{code}"


def element_name(code: int) -> str:
    return ELEMENTS[code] if code < len(ELEMENTS) else f"!tosa.type_{code}"
