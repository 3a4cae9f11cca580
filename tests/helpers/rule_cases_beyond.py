"""Programs that break the requirements of other dialects, of older TOSA, of control flow and of any op."""

from rule_cases import IMAGE, SCALED

from support import one_op

HEAD = """func.func @main(%a: tensor<4xf32>, %b: tensor<3xf32>, %p: tensor<i1>,
    %u: tensor<*xf32>, %x: f32, %s: !shapex.ranked_shape<[3]>) {
  %zero = arith.constant 0 : index
  %five = arith.constant 5 : index
"""
FOUR, THREE, ANY = "tensor<4xf32>", "tensor<3xf32>", "tensor<?xf32>"
FILTER = [IMAGE, "2x3x4x4xf32", "2xf32"]


def program(op, requirement, body, others=""):
    return op, requirement, f"{others}\n{HEAD}  {body}\n  return\n}}\n"


def single(op, requirement, *args, **options):
    return op, requirement, one_op(op.replace("sized_", ""), *args, **options)


def old_filter(requirement, operands=FILTER, shape="-1, -1, -1, -1", stride="1, 1", dilation="1, 1"):
    attributes = f"dilation = [{dilation}], out_pad = [0, 0], out_shape = [{shape}], stride = [{stride}]"
    return single("tosa.sized_transpose_conv2d", requirement, operands, attributes=attributes)


def old_resize(requirement, stride="1, 1", offset="0, 0", shift=0):
    floats = "stride_fp = [0.0 : f32, 0.0 : f32], offset_fp = [0.0 : f32, 0.0 : f32]"
    attributes = f"output_size = [-1, -1], stride = [{stride}], offset = [{offset}], shift = {shift} : i32, {floats}"
    return single("tosa.sized_resize", requirement, [IMAGE], attributes=attributes)


def generic(requirement, index):
    maps = f'indexing_maps = [affine_map<(i) -> ({index})>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]'
    region = "{\n^bb0(%in: f32, %out: f32):\nlinalg.yield %in : f32\n}"
    text = f"%r = linalg.generic {{{maps}}} ins(%a : {FOUR}) outs(%b : {THREE}) {region} -> {THREE}"
    return program("linalg.generic", requirement, text)


# Each of these gives 4 or 3 elements, where more are needed.
LOOP = f"""%r = "tosa.while_loop"(%a) ({{
  ^bb0(%c: {ANY}):
    tosa.yield %p : tensor<i1>
  }}, {{
  ^bb0(%c: {ANY}):
    tosa.yield %b : {THREE}
  }}) : ({FOUR}) -> tensor<5xf32>"""
BRANCHES = f"""%r = "tosa.cond_if"(%p) ({{
    tosa.yield %a : {FOUR}
  }}, {{
    tosa.yield %b : {THREE}
  }}) : (tensor<i1>) -> {ANY}
  %e = tensor.extract %r[%five] : {ANY}"""
VARIABLE = f"tosa.variable @v : {THREE}"
CALLEE = f"func.func private @f(%y: {THREE}, %z: {FOUR}) {{\n  return\n}}"


def tflite(name, requirement, operands=FILTER, padding="VALID", stride=1, dilation=1, kernel=2):
    numbers = {"stride_h": stride, "stride_w": 1, "dilation_h_factor": dilation, "dilation_w_factor": 1}
    numbers |= {"filter_height": kernel, "filter_width": 2}
    attributes = ", ".join(f"{key} = {value} : i32" for key, value in numbers.items())
    return single(f"tfl.{name}", requirement, operands, attributes=f'{attributes}, padding = "{padding}"')


def tflite_window(name, operands, **others):
    changes = {"padding": {"padding": "FULL"}, "step": {"stride": 0}, **others}
    return [tflite(name, requirement, operands, **change) for requirement, change in changes.items()]


def mediapipe(requirement, operands):
    options = r"\01\00\00\00" * 3
    attributes = f'operator_name = "Convolution2DTransposeBias", implementation_attrs = "{options}"'
    return "tosa.custom:Convolution2DTransposeBias", requirement, one_op("custom", operands, attributes=attributes)


def lstm(requirement, place, type):
    """Of 3 features and 2 cells, with one operand of another type."""
    types = ["1x5x3xf32", *["2x3xf32"] * 4, *["2x2xf32"] * 4, *["none"] * 3, *["2xf32"] * 4, "none", "none"]
    types += ["1x2xf32", "1x2xf32", *["none"] * 4]
    types[place] = type
    op, _, text = single("tfl.unidirectional_sequence_lstm", requirement, types)
    return op, requirement, text.replace("tensor<none>", "none")


DEPTHWISE = [IMAGE, "1x3x3x8xf32", "8xf32"]
TRANSPOSED = [("4xi32", [1, 10, 9, 2]), "2x3x4x4xf32", IMAGE, "2xf32"]
DILATIONS = {"dilation": {"dilation": 0}, "window": {"dilation": 9}}

BROKEN_PROGRAMS = [
    *tflite_window("conv_2d", FILTER, **DILATIONS),
    tflite("conv_2d", "kernel", [IMAGE, "2x0x4x4xf32", "2xf32"]),
    tflite("conv_2d", "groups", [IMAGE, "2x3x4x3xf32", "2xf32"]),
    tflite("conv_2d", "bias", [*FILTER[:2], "3xf32"]),
    *tflite_window("depthwise_conv_2d", DEPTHWISE, **DILATIONS),
    tflite("depthwise_conv_2d", "kernel", [IMAGE, "1x0x3x8xf32", "8xf32"]),
    tflite("depthwise_conv_2d", "filter", [IMAGE, "1x3x3x6xf32", "6xf32"]),
    tflite("depthwise_conv_2d", "bias", [*DEPTHWISE[:2], "3xf32"]),
    *tflite_window("max_pool_2d", [IMAGE], kernel={"kernel": 0}, window={"kernel": 9}),
    *tflite_window("transpose_conv", TRANSPOSED, inverse={"stride": 2}),
    tflite("transpose_conv", "kernel", [TRANSPOSED[0], "2x0x4x4xf32", IMAGE]),
    tflite("transpose_conv", "window", [TRANSPOSED[0], "2x11x4x4xf32", IMAGE]),
    tflite("transpose_conv", "bias", [*TRANSPOSED[:3], "3xf32"]),
    mediapipe("channels", [IMAGE, "2x3x4x5xf32", "2xf32"]),
    mediapipe("bias", [*FILTER[:2], "3xf32"]),
    lstm("parts", 1, "none"),
    lstm("parts", 11, "2xf32"),
    lstm("parts", 17, "2xf32"),
    lstm("weights", 0, "1x5x4xf32"),
    lstm("weights", 6, "3xf32"),
    lstm("weights", 16, "3x2xf32"),
    lstm("state", 19, "1x3xf32"),
    lstm("state", 18, "?x4xf32"),
    single("tosa.add", "rank", ["2x3xf32", "3xf32"]),
    single("tosa.tile", "length", ["2x3xf32", [1]]),
    single("tosa.abs", "positive", ["0xf32"]),
    single("tosa.tile", "fits", [f"{2**62}xf32", [4]]),
    single("tosa.identity", "block_scaled", [f"48{SCALED}"], f"*{SCALED}"),
    single("tosa.concat", "level", ["1xf32"] * 65, attributes="axis = 0 : i32"),
    program("tensor.empty", "size", f"%n = arith.subi %zero, %five : index\n%r = tensor.empty(%n) : {ANY}"),
    program(
        "tosa.reduce_sum",
        "result",
        "%r = tosa.reduce_sum %u {axis = 0 : i32} : (tensor<*xf32>) -> tensor<*xf32>\n"
        f"%v = tensor.cast %r : tensor<*xf32> to {THREE}",
    ),
    single("tosa.fully_connected", "channels", ["5x3xf32", "7x4xf32", "7xf32"]),
    single("tosa.fully_connected", "bias", ["5x3xf32", "7x3xf32", "6xf32"]),
    old_filter("channels", [IMAGE, "2x3x4x5xf32", "2xf32"]),
    old_filter("bias", [IMAGE, "2x3x4x4xf32", "3xf32"]),
    old_filter("dilation", dilation="0, 1"),
    old_filter("step", stride="0, 1"),
    old_filter("out_shape", shape="1, 9, 9, 3"),
    old_resize("step", stride="0, 0"),
    old_resize("window", offset="9, 0"),
    old_resize("shift", shift=1000),
    single("arith.addf", "same", ["4xf32", "3xf32"]),
    *[single(f"arith.{name}", "same", ["4xi32", "3xi32"], "*xi32") for name in ("addi", "andi", "shli")],
    single("arith.cmpi", "same", ["4xi32", "3xi32"], "*xi1", "predicate = 0 : i64"),
    single("arith.select", "same", ["4xi1", "4xf32", "3xf32"]),
    program(
        "arith.select",
        "either",
        '%c = "my.test"() : () -> i1\n%one = arith.constant 1 : index\n'
        f"%yes = tensor.empty(%five) : {ANY}\n%no = tensor.empty(%one) : {ANY}\n"
        f"%r = arith.select %c, %yes, %no : {ANY}\n"
        f"%fixed = tensor.cast %r : {ANY} to {THREE}",
    ),
    program("arith.divsi", "divisor", "%r = arith.divsi %five, %zero : index"),
    program("cf.assert", "holds", '%c = arith.cmpi eq, %five, %zero : index\ncf.assert %c, ""'),
    program("tensor.dim", "axis", f"%r = tensor.dim %a, %five : {FOUR}"),
    program("tensor.extract", "index", f"%r = tensor.extract %a[%five] : {FOUR}"),
    program("tensor.insert", "index", f"%r = tensor.insert %x into %a[%five] : {FOUR}"),
    single("tensor.reshape", "count", ["4xf32", ("1xi32", 3)], "?xf32"),
    program("tensor.collapse_shape", "group", f"%r = tensor.collapse_shape %a [] : {FOUR} into tensor<f32>"),
    program(
        "tensor.expand_shape", "group", f"%r = tensor.expand_shape %a [[0]] output_shape [%five] : {FOUR} into {ANY}"
    ),
    single("tensor.concat", "axis", ["4xf32", "3xf32"], attributes="dim = 1 : i64"),
    single("tensor.concat", "same", ["4x2xf32", "3x2xf32"], attributes="dim = 1 : i64"),
    program("tensor.extract_slice", "bounds", f"%r = tensor.extract_slice %a[2] [3] [1] : {FOUR} to {THREE}"),
    program("tensor.insert_slice", "bounds", f"%r = tensor.insert_slice %b into %a[2] [3] [1] : {THREE} into {FOUR}"),
    program("tensor.insert_slice", "source", f"%r = tensor.insert_slice %b into %a[0] [2] [1] : {THREE} into {FOUR}"),
    program("quant.qcast", "scales", f"%r = quant.qcast %a : {FOUR} to tensor<?x!quant.uniform<i8:f32:0, {{1., 2.}}>>"),
    generic("loop", "i"),
    generic("bounds", "i + 2"),
    program("shapex.tie_shape", "same", f"%r = shapex.tie_shape %a, %s : {FOUR}, !shapex.ranked_shape<[3]>"),
    program("shapex.ranked_dim", "index", "%r = shapex.ranked_dim %s[1] : !shapex.ranked_shape<[3]> -> index"),
    program(
        "tosa.cond_if",
        "condition",
        '%c = "tosa.const"() <{values = dense<true> : tensor<2xi1>}> : () -> tensor<2xi1>\n'
        '"tosa.cond_if"(%c) ({\ntosa.yield\n}, {\ntosa.yield\n}) : (tensor<2xi1>) -> ()',
    ),
    program("tosa.cond_if", "branch", BRANCHES),
    program("tosa.while_loop", "carried", LOOP),
    program("tosa.variable_write", "shape", f"tosa.variable_write @v, %a : {FOUR}", VARIABLE),
    program("func.call", "signature", "call @f(%u, %u) : (tensor<*xf32>, tensor<*xf32>) -> ()", CALLEE),
]
