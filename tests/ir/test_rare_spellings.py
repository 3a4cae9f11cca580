"""What mlir-opt reads but never prints: aliases in odd places, and attributes that are given twice or left over."""

import pytest
from spellings import answer, fault, reading, rewritten

import tosashape
from support import one_op, solve, texts, verified
from tosashape.ir.source import Source

X, Y = "tensor<4x6xf32>", "tensor<?x?xf32>"


def program(aliases, *lines):
    body = "".join(f"  {line}\n" for line in lines)
    return f"{aliases}\nfunc.func @main(%x: {X}) -> {Y} {{\n{body}  return %r : {Y}\n}}\n"


def summed(attributes):
    return f"%r = tosa.reduce_sum %x {{{attributes}}} : ({X}) -> {Y}"


def reshaped(values, type="!tosa.shape<2>"):
    return (
        f"%s = tosa.const_shape {{values = {values}}} : () -> {type}",
        f"%r = tosa.reshape %x, %s : ({X}, !tosa.shape<2>) -> {Y}",
    )


SIGNATURE = f"!f = ({X}) // a comment\n -> {Y}"
MAPS = "[affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]"
CASES = {
    "constant type": (fault("reads_constant_type_alias"), (12, 2)),
    "function type": (fault("reads_function_type_alias"), (4, 1)),
    "integer type": (fault("reads_integer_type_alias"), (4, 1)),
    "slashes": (fault("reads_slashes_in_an_attribute"), (4, 1)),
    "property": (fault("property_beats_dictionary"), (4, 1)),
    "out_shape": (fault("leftover_out_shape"), (1, 8, 8, 3)),
    "slashes first": (program("", summed("a = #my.a<b<http://x>, //>, b = !my.t<//>, axis = 1 : i32")), (4, 1)),
    "slashes in an alias": (program("#a = #my.a<x://y> !t = !my.t<x://y>", summed("axis = 1 : i32")), (4, 1)),
    "odd aliases": (
        program("#a = - 1 : i32 #b = @a::@b #c = (i32) -> i32 #d = distinct[0]<1>", summed("axis = 1 : i32")),
        (4, 1),
    ),
    "alias in an alias": (program("!i = i32 #one = 0x1 : !i", summed("axis = #one")), (4, 1)),
    "element type": (program("!i = index", *reshaped("dense<[- 1, 2]> : tensor<2x!i>")), (12, 2)),
    "shape type": (program("", *reshaped("dense<[3, 8]> : tensor<2xindex>", "!tosa<shape<0x2>>")), (3, 8)),
    "array type": (program("!i = i32", f"%r = tosa.transpose %x {{perms = array<!i: 1, 0>}} : ({X}) -> {Y}"), (6, 4)),
    "properties": (program("#p = {axis = 1 : i32}", f'%r = "tosa.reduce_sum"(%x) <#p> : ({X}) -> {Y}'), (4, 1)),
    "shared signature": (program(SIGNATURE, "%q = tosa.abs %x : !f", "%r = tosa.abs %x : !f"), (4, 6)),
    "concat": (program(SIGNATURE, "%r = tensor.concat dim(0) %x : !f"), (4, 6)),
    "call": (
        program(f"{SIGNATURE} #g = @g", "%r = func.call #g(%x) : !f")
        + program("", summed("axis = 0 : i32")).replace("@main", "private @g"),
        (1, 6),
    ),
    "generic function": (
        f'{SIGNATURE} !r = ({Y}) -> () "func.func"() <{{function_type = !f, sym_name = "main"}}> ({{\n^bb0(%x: {X}):\n'
        f'{summed("axis = 0 : i32")}\n"func.return"(%r) : !r\n}}) : () -> ()',
        (1, 6),
    ),
    "constant": (
        program("#c = 3 : index", "%c = arith.constant #c", f"%r = tensor.empty(%c, %c) : {Y}"),
        (3, 3),
    ),
    "dictionary in a custom form": (
        program("", "%c = arith.constant {value = 2 : index} 1 : index", f"%r = tensor.empty(%c, %c) : {Y}"),
        (2, 2),
    ),
    "hex": (
        program(
            "",
            "%n = arith.constant 2 : index",
            f"%r = tensor.extract_slice %x[0x1, 0] [%n, %n] [0x1, 1] : {X} to {Y}",
        ),
        (2, 2),
    ),
    "trait": (
        program(
            f'#trait = {{indexing_maps = {MAPS}, iterator_types = ["parallel", "parallel"]}}',
            f"%o = tosa.transpose %x {{perms = array<i32: 1, 0>}} : ({X}) -> {Y}",
            f"%r = linalg.generic #trait ins(%x : {X}) outs(%o : {Y}) {{",
            f"^bb0(%a: f32, %b: f32): linalg.yield %a : f32 }} -> {Y}",
        ),
        (6, 4),
    ),
    "maps": (
        program(
            "#maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>,"
            "affine_map<(i, j, k) -> (i, j)>]",
            "%n = arith.constant 6 : index",
            f"%o = tensor.empty(%n, %n) : {Y}",
            f"%r = linalg.matmul indexing_maps = #maps ins(%x, %x : {X}, {X}) outs(%o : {Y}) -> {Y}",
        ),
        (6, 6),
    ),
    "variable": (
        program(f"!t = {X} tosa.variable @v = dense<1.0> : !t", f"%r = tosa.variable_read @v : {Y}"),
        (4, 6),
    ),
    "a result without a name": (program("", f"tosa.abs %x : ({X}) -> {Y}", summed("axis = 1 : i32")), (4, 1)),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_as_mlir_opt_reads_it(name):
    text, result = CASES[name]
    solution = solve(text)
    assert (solution.results, solution.exact) == ([result], True)
    assert answer(verified(text)) == answer(text)
    assert reading(Source(text, "f"), reuse_forms=True) == reading(Source(text, "f"), reuse_forms=False)
    written = rewritten(text)
    assert tosashape.parse(verified(written)).module.functions[0].result_types[0].dims == result


def test_hex_in_an_affine_map():
    assert solve(fault("reads_hex_in_affine_map"), "arg0:6").results == [(13,)]


def test_two_spellings_of_one_type():
    one, other = "tensor<?x!quant.uniform<i8:f32, 0.1>>", "tensor<?x!quant.uniform<i8:f32, 1.0e-1>>"
    text = f"""!e = f32
    func.func @main(%x: {one}, %m: memref<2x!e>) -> ({other}, memref<2xf32>) {{
      return %x, %m : {other}, memref<2xf32>
    }}"""
    assert "?" not in verified(rewritten(text, "arg0:3"))


def test_aliases_of_function_types_cannot_blow_the_text_up():
    lines = [f'"my.op"() : !f // {index}' for index in range(2000)]
    with pytest.raises(tosashape.ReadError, match="at most 100 times as long"):
        tosashape.parse(program(f"!f = ({' ' * 100_000}) -> ()", *lines))


@pytest.mark.parametrize(
    ("op", "operands", "own", "leftover"),
    [
        ("resize", ["1x4x4x1xf32", [2, 1, 2, 1], [0, 0], [0, 0]], 'mode = "BILINEAR"', "output_size = [5, 5]"),
        ("resize", ["1x4x4x1xf32"], "scale = [2, 1, 2, 1], offset = [0, 0], border = [0, 0]", "output_size = [5, 5]"),
        ("reshape", ["4xf32", [2, 2]], "a", "new_shape = array<i64: 4, 1>"),
        ("slice", ["4xf32", [0], [2]], "a", "start = array<i64: 1>, size = array<i64: 3>"),
        ("clamp", ["4xf32"], "min_val = 0.0 : f32, max_val = 1.0 : f32", "max_fp = 1.0 : f32"),
        ("abs", ["4xf32"], "a", "axis = 1 : i64"),
        ("const", [], "a_long_name_that_comes_before_all, values = dense<1> : tensor<2xi8>", "value = 3"),
        (
            "transpose_conv2d",
            ["1x4x4x2xf32", "3x2x2x2xf32", "3xf32"],
            "out_pad = array<i64: 0, 0, 0, 0>, out_shape = array<i64: -1, -1, -1, -1>, stride = array<i64: 2, 2>",
            "dilation = [2, 2]",
        ),
    ],
)
def test_an_attribute_of_an_older_era_changes_nothing(op, operands, own, leftover):
    clean, cluttered = (one_op(op, operands, attributes=text) for text in (own, f"{own}, {leftover}"))
    assert answer(cluttered) == answer(clean)
    assert texts(solve(rewritten(cluttered)).results) == texts(solve(clean).results)


def test_a_list_beside_a_pools_clauses_is_no_sign_of_an_older_era():
    text = """func.func @main(%x: tensor<1x?x4x1xf32>) -> tensor<1x?x4x1xf32> {
  %0 = tosa.max_pool2d %x kernel([2, 1]) stride([2, 1]) pad([0, 0, 0, 0]) {my.tags = ["a"]}
    : (tensor<1x?x4x1xf32>) -> tensor<1x?x4x1xf32>
  return %0 : tensor<1x?x4x1xf32>
}"""
    verified(text, "tosa-opt")
    assert texts(solve(text).conditions) == ["arg0_1 % 2 == 0"]
