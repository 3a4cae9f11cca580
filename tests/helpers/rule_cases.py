"""For each TOSA rule, a valid op and one change that breaks each of its requirements."""

from typing import NamedTuple

from support import one_op


class Case(NamedTuple):
    """Operands and results are as `one_op` takes them."""

    names: str
    operands: list
    results: object
    attributes: dict
    broken: dict  # for each requirement, the operands (by index) and the attributes (by name) to change

    def program(self, name, changes=None, results=None, **options):
        changes = changes or {}
        operands = [changes.get(index, operand) for index, operand in enumerate(self.operands)]
        attributes = self.attributes | {key: value for key, value in changes.items() if isinstance(key, str)}
        text = ", ".join(f"{key} = {_attribute(key, value)}" for key, value in attributes.items())
        return one_op(name, operands, self.results if results is None else results, text, **options)


def _attribute(key, value):
    if isinstance(value, list):
        return f"array<{'i32' if key == 'perms' else 'i64'}: {', '.join(map(str, value))}>"
    return f"{value} : i32" if isinstance(value, int) else value


def block(size):
    return {"block_size": f"#tosa.block_size<BLOCK_SIZE_{size}>"}


def i32(value):
    return "1xi32", value


ZP, ZP2 = ("1xf32", 0.0), ("2xf32", 0.0)
DATA, SCALE = "xf8E4M3FN", "xf8E8M0FNU"
SCALED = "x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f8E4M3FN>"
ACC = {"acc_type": "f32"}
CONV = {"pad": [1, 0, 0, 1], "stride": [2, 1], "dilation": [1, 2]} | ACC
POOL = {"kernel": [3, 2], "stride": [2, 1], "pad": [1, 0, 0, 1]}
AXIS = {"axis": {"axis": 2}}


def window(axes=2):
    """For an input of 8 along the first axis, a kernel of 3, one of padding and a stride of 2."""
    ones, zeros = [1] * (axes - 1), [0] * (2 * axes - 1)
    return {"step": {"stride": [0, *ones]}, "pad": {"pad": [-1, *zeros]}, "stride": {"stride": [4, *ones]}}


def convolution(axes=2):
    ones = [1] * (axes - 1)
    dilations = {"dilation": {"dilation": [0, *ones]}, "window": {"dilation": [9, *ones]}}
    return window(axes) | dilations | {"bias": {2: "7xf32"}, "single": {3: ZP2}}


def pool(first=None):
    """With `first`, the kernel, the stride and the padding are operands from there on."""
    broken = window() | {"window": {"kernel": [11, 2]}, "kernel": {"kernel": [0, 2]}, "overhang": {"pad": [3, 0, 0, 0]}}
    if first is None:
        return broken
    places = {"kernel": first, "stride": first + 1, "pad": first + 2}
    return {name: {places[key]: value for key, value in changes.items()} for name, changes in broken.items()}


def broadcasting(names, element, result=None, attributes=None):
    operands = [f"2x1x{element}", f"1x3x{element}"]
    return Case(names, operands, f"2x3x{result or element}", attributes or {}, {"broadcast": {1: f"3x3x{element}"}})


IMAGE, ROWS, INDICES = "1x8x6x4xf32", "2x5x3xf32", "2x4xi32"
BY_BLOCK = {"block_size": block(1)}
# fmt: off
CASES = [
    Case("abs ceil cos exp floor log reciprocal rsqrt sin erf sigmoid tanh identity", ["2x3xf32"], "2x3xf32", {}, {}),
    Case("bitwise_not clz", ["2x3xi32"], "2x3xi32", {}, {}),
    Case("logical_not", ["2x3xi1"], "2x3xi1", {}, {}),
    Case("cast", ["2x3xf32"], "2x3xi32", {}, {}),
    Case("clamp", ["2x3xf32"], "2x3xf32", {"min_val": "0.0 : f32", "max_val": "6.0 : f32"}, {}),
    Case("negate", ["2x3xf32", ZP, ZP], "2x3xf32", {}, {"single": {2: ZP2}}),
    Case("reverse", ["2x3xf32"], "2x3xf32", {"axis": 1}, AXIS),
    Case("table", ["2x3xi8", "256xi8"], "2x3xi8", {}, {"table": {1: "513xi8"}}),
    Case("rescale", ["2x3xi8", "3xi32", "3xi8", ("1xi8", 0), ("1xi8", 0)], "2x3xi8",
         {"scale32": "true", "rounding_mode": "#tosa.rounding_mode<SINGLE_ROUND>", "per_channel": "true",
          "input_unsigned": "false", "output_unsigned": "false"},
         {"channels": {"per_channel": "false"}, "single": {4: ("2xi8", 0)}}),
    Case("apply_scale", ["2x3xi32", "2x3xi32", "2x3xi8"], "2x3xi32",
         {"rounding_mode": "#tosa.rounding_mode<SINGLE_ROUND>"}, {"same": {2: "1x3xi8"}}),
    broadcasting("add sub pow maximum minimum", "f32"),
    broadcasting("intdiv bitwise_and bitwise_or bitwise_xor logical_left_shift logical_right_shift", "i32"),
    broadcasting("arithmetic_right_shift", "i32", attributes={"round": "false"}),
    broadcasting("logical_and logical_or logical_xor", "i1"),
    broadcasting("equal greater greater_equal", "f32", "i1"),
    Case("mul", ["2x1xf32", "1x3xf32", ("1xi8", 0)], "2x3xf32", {},
         {"broadcast": {1: "3x3xf32"}, "single": {2: ("2xi8", 0)}}),
    Case("select", ["2x1xi1", "1x3xf32", "1x1xf32"], "2x3xf32", {}, {"broadcast": {2: "1x2xf32"}}),
    Case("reduce_max reduce_min reduce_product reduce_sum", ["2x3xf32"], "2x1xf32", {"axis": 1}, AXIS),
    Case("reduce_all reduce_any", ["2x3xi1"], "1x3xi1", {"axis": 0}, AXIS),
    Case("argmax argmin", ["2x3xf32"], "3xi32", {"axis": 0}, AXIS),

    Case("conv2d", [IMAGE, "5x3x2x4xf32", "5xf32", ZP, ZP], "1x4x5x5xf32", CONV,
         convolution() | {"channels": {1: "5x3x2x3xf32"}}),
    Case("conv3d", ["1x8x6x3x4xf32", "5x3x2x1x4xf32", "1xf32", ZP, ZP], "1x4x5x3x5xf32",
         {"pad": [1, 0, 0, 0, 0, 0], "stride": [2, 1, 1], "dilation": [1, 1, 1]} | ACC,
         convolution(3) | {"channels": {1: "5x3x2x1x3xf32"}}),
    Case("depthwise_conv2d", [IMAGE, "3x2x4x2xf32", "8xf32", ZP, ZP], "1x4x5x8xf32", CONV,
         convolution() | {"channels": {1: "3x2x8x1xf32"}}),
    Case("conv2d_block_scaled",
         [f"1x8x6x64{DATA}", f"1x8x6x2{SCALE}", f"5x3x2x64{DATA}", f"5x3x2x2{SCALE}", "5xf32", [1, 0, 0, 1], [2, 1],
          [1, 2]], "1x4x5x5xf32", block(32),
         BY_BLOCK | {"step": {6: [0, 1]}, "pad": {5: [-1, 0, 0, 0]}, "stride": {6: [4, 1]}, "dilation": {7: [0, 1]},
                     "window": {7: [9, 1]}, "bias": {4: "7xf32"}, "channels": {2: f"5x3x2x32{DATA}"},
                     "scale": {3: f"5x3x2x1{SCALE}"}, "blocks": {0: f"1x8x6x65{DATA}", 2: f"5x3x2x65{DATA}"}}),
    Case("transpose_conv2d", [IMAGE, "5x3x2x4xf32", "5xf32", ZP, ZP], "1x16x8x5xf32",
         {"out_pad": [-1, 0, 0, 1], "stride": [2, 1]} | ACC,
         {"step": {"stride": [1, 0]}, "channels": {1: "5x3x2x3xf32"}, "bias": {2: "4xf32"}, "single": {4: ZP2},
          "out_pad": {"out_pad": [0, 0, -2, 0]}}),
    Case("max_pool2d", [IMAGE], "1x4x6x4xf32", POOL, pool()),
    Case("avg_pool2d", [IMAGE, ZP, ZP], "1x4x6x4xf32", POOL | ACC, pool() | {"single": {1: ZP2}}),
    Case("max_pool2d_adaptive", [IMAGE, *POOL.values()], "1x4x6x4xf32", {}, pool(1)),
    Case("avg_pool2d_adaptive", [IMAGE, ZP, ZP, *POOL.values()], "1x4x6x4xf32", ACC, pool(3) | {"single": {1: ZP2}}),
    Case("resize", [IMAGE, [4, 2, 1, 1], [-1, 0], [1, 0]], "1x16x6x4xf32", {"mode": "#tosa.resize_mode<BILINEAR>"},
         {"scale": {1: [4, 64, 1, 1]}, "offset": {2: [-5, 0]}, "border": {3: [4, 0]}, "window": {3: [-40, 0]},
          "stride": {2: [0, 0]}, "size": {0: "1x8192x6x4xf32"}}),

    Case("matmul", ["2x3x4xf32", "2x4x5xf32", ZP, ZP], "2x3x5xf32", {},
         {"inner": {1: "2x5x5xf32"}, "batch": {1: "3x4x5xf32"}, "single": {2: ZP2}}),
    Case("matmul_t", ["2x3x4xf32", "1x5x4xf32", ZP, ZP], "2x3x5xf32", {},
         {"inner": {1: "2x4x5xf32"}, "batch": {1: "3x5x4xf32"}, "single": {3: ZP2}}),
    Case("matmul_t_block_scaled", [f"2x3x64{DATA}", f"2x3x2{SCALE}", f"1x5x64{DATA}", f"1x5x2{SCALE}"], "2x3x5xf32",
         block(32), BY_BLOCK | {"inner": {2: f"1x5x32{DATA}"}, "batch": {2: f"3x5x64{DATA}"},
                                "scale": {1: f"2x3x1{SCALE}"}, "blocks": {0: f"2x3x65{DATA}", 2: f"1x5x65{DATA}"}}),
    Case("fft2d", ["2x4x8xf32"] * 2, ["2x4x8xf32"] * 2, {"inverse": "false"},
         {"power_of_two": {0: "2x6x8xf32"}, "same": {1: "1x4x8xf32"}}),
    Case("rfft2d", ["2x4x8xf32"], ["2x4x5xf32"] * 2, {}, {"power_of_two": {0: "2x4x6xf32"}}),

    Case("reshape", ["2x6xf32", [3, -1]], "3x4xf32", {}, {"count": {1: [5, -1]}, "inferred": {1: [-1, -1]}}),
    Case("concat", ["2x3xf32", "2x4xf32"], "2x7xf32", {"axis": 1}, AXIS | {"same": {1: "1x4xf32"}}),
    Case("pad", ["2x3xf32", [300, 2, 0, 1], ZP], "304x4xf32", {}, {"amount": {1: [0, 0, -2, 0]}, "single": {2: ZP2}}),
    Case("slice", ["4x6xf32", [1, 2], [2, -1]], "2x4xf32", {},
         {"start": {1: [-1, 0]}, "bounds": {2: [4, 1]}, "blocks": {0: f"4x64{SCALED}"}}),
    Case("tile", ["2x3xf32", [3, 1]], "6x3xf32", {}, {"multiple": {1: [0, 1]}}),
    Case("transpose", ["2x3x32xf32"], "32x2x3xf32", {"perms": [2, 0, 1]},
         {"perms": {"perms": [0, 0, 1]}, "blocks": {0: f"2x3x32{SCALED}"}}),

    Case("gather", [ROWS, INDICES], "2x4x3xf32", {}, {"batch": {1: "1x4xi32"}}),
    Case("row_gather", [ROWS, INDICES, i32(2)], "2x8x3xf32", {}, {"batch": {1: "1x4xi32"}, "row_count": {2: i32(6)}}),
    Case("scatter", [ROWS, INDICES, "2x4x3xf32"], ROWS, {},
         {"batch": {1: "1x4xi32"}, "input": {2: "2x4x1xf32"}, "rows": {0: "2x3x3xf32"}}),

    Case("cast_to_block_scaled", ["2x64xf32"], [f"2x64{DATA}", f"2x2{SCALE}"], block(32),
         BY_BLOCK | {"blocks": {0: "2x48xf32"}}),
    Case("cast_from_block_scaled", [f"2x64{DATA}", f"2x2{SCALE}"], "2x64xf32", block(32),
         BY_BLOCK | {"blocks": {0: f"2x48{DATA}"}, "scale": {1: f"2x1{SCALE}"}}),
    Case("reshape_block_scaled", [f"2x64{DATA}", f"2x2{SCALE}", [4, 32]], [f"4x32{DATA}", f"4x1{SCALE}"], block(32),
         BY_BLOCK | {"blocks": {2: [8, 16]}, "scale": {1: f"4x1{SCALE}"}, "count": {2: [3, 32]},
                     "inferred": {2: [-1, -1]}}),
    Case("row_gather_block_scaled", [f"2x5x32{DATA}", f"2x5x1{SCALE}", INDICES, i32(2)],
         [f"2x8x32{DATA}", f"2x8x1{SCALE}"], block(32),
         BY_BLOCK | {"blocks": {0: f"2x5x33{DATA}"}, "scale": {1: f"2x4x1{SCALE}"}, "batch": {2: "1x4xi32"},
                     "row_count": {3: i32(0)}}),

    Case("const", [], "2x3xf32", {"values": "dense<1.0> : tensor<2x3xf32>"}, {}),
    Case("const_shape", [], 2, {"values": "dense<[4, 5]> : tensor<2xindex>"}, {}),
    Case("dim", ["2x3xf32"], 1, {"axis": 1}, AXIS),
    Case("concat_shape", [[2], [3, 4]], 3, {}, {"empty": {0: []}}),
    Case("slice_shape", [[2, 3, 4], i32(1), i32(2)], 2, {}, {"bounds": {1: i32(2)}}),
    Case("add_shape sub_shape mul_shape max_shape min_shape", [[7, 3], [2, 3]], 2, {}, {}),
    Case("div_floor_shape div_ceil_shape mod_shape", [[7, 3], [2, 3]], 2, {},
         {"dividend": {0: [-7, 3]}, "divisor": {1: [2, 0]}}),
    Case("log2_floor_shape log2_ceil_shape", [[7, 1]], 2, {}, {"argument": {0: [7, 0]}}),
    Case("exp2_shape", [[0, 5]], 2, {}, {"exponent": {0: [0, 63]}}),
    Case("assert_equal_shape", [[2, 1], [2, 3]], [], {"allow_broadcast": "true"},
         {"equal": {"allow_broadcast": "false"}}),
]
# fmt: on
BY_NAME = {name: case for case in CASES for name in case.names.split()}
