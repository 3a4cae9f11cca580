"""Types, constants and errors, as the reader meets them."""

import re
import struct

import pytest
from spellings import answer, rewritten, sample

import tosashape
from support import solve, texts, verified


def test_aliases_encodings_and_quantised_types_are_read_and_written():
    solution = solve(sample("llvm22"), "pixels:2x6x8x4,arg1:3x4,arg2:1x8x8,arg3:5x3")
    assert list(map(tuple, solution.results)) == [(6, 16), (6, 8), (1, 8, 5), (5, 9)]
    written = verified(solution.apply().text)
    assert 'tensor<6x8x!quant.uniform<i8:f32, 5.000000e-01:-3>>, tensor<1x8x5xf32>, tensor<5x9xf32, "tag">' in written


def test_clauses_and_block_scaled_types_are_read_and_written():
    written = verified(rewritten(sample("llvm24"), "arg0:2x6x8x64"), "tosa-opt")
    assert "tensor<12x4x3x64x!tosa.block_scaled<" in written
    assert "?" not in written


def padded_by(literal, element="i32", resources="", rank=1):
    """LLVM 19's pad, whose amounts are an ordinary constant."""
    amounts, data = f"tensor<{rank}x2x{element}>", f"tensor<{'10x' * rank}f32>"
    text = f"""func.func @main(%x: {data}) -> tensor<*xf32> {{
      %p = "tosa.const"() <{{value = {literal} : {amounts}}}> : () -> {amounts}
      %r = tosa.pad %x, %p : ({data}, {amounts}) -> tensor<*xf32>
      return %r : tensor<*xf32>
    }}"""
    return solve(text + (f"\n{{-# dialect_resources: {{ builtin: {{ {resources} }} }} #-}}" if resources else ""))


@pytest.mark.parametrize(
    ("literal", "element", "resources", "size"),
    [
        ("dense<[[1, 2]]>", "i32", "", 13),
        ("dense<[[0x10, 2]]>", "i32", "", 28),
        ("dense<3>", "i32", "", 16),
        ('dense<"0x0100000002010000">', "i32", "", 269),
        ('dense<"0x0400000000000000">', "i64", "", 18),
        ("dense_resource<p>", "i32", 'other: "0x040000000900000009000000", p: "0x040000000100000002000000"', 13),
        ('dense_resource<"p 1">', "i64", '"p 1": "0x0800000001000000000000000300000000000000"', 14),
    ],
)
def test_each_spelling_of_a_constant_is_followed(literal, element, resources, size):
    solution = padded_by(literal, element, resources)
    assert solution.exact
    assert tuple(solution.results[0]) == (size,)


@pytest.mark.parametrize("resource", [False, True])
def test_a_constant_long_enough_to_stay_in_the_file_is_followed(resource):
    data = struct.pack("<24q", *range(24)).hex()
    literal, resources = ("dense_resource<p>", f'p: "0x08000000{data}"') if resource else (f'dense<"0x{data}">', "")
    solution = padded_by(literal, "i64", resources, rank=12)
    assert data not in solution.model.source.text
    assert tuple(solution.results[0]) == tuple(11 + 4 * axis for axis in range(12))


@pytest.mark.parametrize(
    ("literal", "resources"),
    [
        ("dense_resource<__elided__>", ""),
        ("dense_resource<p>", 'p: "0x0400000001000000"'),
        ("dense_resource<p>", 'p: "0x04000000010000000200000G"'),
        ('opaque<"elided_large_const", "0xDEADBEEF">', ""),
    ],
)
def test_a_constant_that_cannot_be_read_is_never_guessed(literal, resources):
    solution = padded_by(literal, resources=resources)
    assert not solution.exact
    assert not isinstance(solution.results[0][0], int)


def test_a_negative_number_in_hex():
    with pytest.raises(tosashape.ShapeConflict, match=r"pad\.amount"):
        padded_by('dense<"0xFEFFFFFF00000000">')


@pytest.mark.parametrize(
    "spelling",
    ["BLOCK_SIZE_32", '"BLOCK_SIZE_32"', "#tosa.block_size<BLOCK_SIZE_32>", "#tosa.block_size<BLOCK_SIZE_32> : i32"],
)
def test_each_spelling_of_an_enum(spelling):
    module = tosashape.parse("").module
    assert module.attributes_of(f"{{a = {{size = B}}, size = {spelling}, z}}").word("size") == "BLOCK_SIZE_32"


def test_a_name_in_a_nested_dictionary_or_a_string_is_not_the_ops_own():
    text = """func.func @main(%x: tensor<2x3xf32>) -> tensor<*xf32> {
      %r = tosa.reduce_sum %x {a = {axis = 0}, "axis" = 1 : i32, b = ", axis = 0}"} : (tensor<2x3xf32>) -> tensor<*xf32>
      return %r : tensor<*xf32>
    }"""
    assert tuple(solve(text).results[0]) == (2, 1)


T = "tensor<2xf32>"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"%0 = tosa.abs ¦%y : ({T}) -> {T}", "'%y' is not defined"),
        (f"¦%x = tosa.abs %x : ({T}) -> {T}", "'%x' is defined twice"),
        (f"%0 = tosa.abs %x : (¦tensor<2xi8>) -> {T}", "'%x' is a tensor<2xf32>, but is used as tensor<2xi8>"),
        (f"%0 = tosa.abs %x : (¦{T}, {T}) -> {T}", "has 1 operands, but 2 operand types"),
        (f"¦%0:2 = tosa.abs %x : ({T}) -> {T}", "names 2 results, but has 1 result types"),
        (f"¦%0:0 = tosa.abs %x : ({T}) -> ()", "at least one result"),
        (f"%0 = tosa.abs %x ¦junk : ({T}) -> {T}", "expected an attribute, or ':'"),
        (f"%0 = tosa.abs %x : ({T}) ¦{T}", "expected '->'"),
        (f"%0 = tosa.abs %x : ({T}) -> ¦tensor<-1xf32>", "expected a type such as"),
        (f"%0 = tosa.abs %x : ({T}) -> ¦tensor<2x3>", "expected a type such as"),
        (f"%0 = tosa.abs %x : ({T}) -> ¦!nothing", "the type alias '!nothing' is not defined"),
        (f"%0 = tosa.abs %x : ({T}) -> ¦tensor<2x!nothing>", "the type alias '!nothing' is not defined"),
        (f"%0 = tosa.abs %x {{a = [1¦}} : ({T}) -> {T}", "expected ']', found '}'"),
        (f'%0 = tosa.abs %x {{a = ¦"b}} : ({T}) -> {T}', "this string is not closed"),
        (f"%0 = ¦abs %x : ({T}) -> {T}", "expected an op"),
        (f'%0 = tosa.abs %x {{a = "0x{"0" * 999}", b = "é"}} : ({T}) -> ¦?', "expected a type"),
        (f"%0 = ¦tosa.reduce_sum %x : ({T}) -> {T}", "the attribute 'axis' is missing"),
        (f"%0 = ¦tosa.reduce_sum %x {{axis = 1.5}} : ({T}) -> {T}", "'axis' must be an integer, not '1.5'"),
        (f"%0 = ¦tosa.add %x : ({T}) -> {T}", "expected the operands"),
        (f"%0 = tosa.cond_if %x -> ({T}) {{ tosa.yield ¦%arg1 : {T} }}", "--mlir-print-op-generic"),
    ],
)
def test_an_error_points_at_its_cause(line, message):
    text = f"\ufefffunc.func @main(%x: {T}) {{\r\n\t{line.replace('¦', '')}\r\n  return\r\n}}"
    with pytest.raises(tosashape.ReadError, match=re.escape(message)) as caught:
        tosashape.solve(tosashape.parse(text, "net.mlir"))
    location = caught.value.location
    assert str(location) == f"net.mlir:2:{line.index('¦') + 2}"
    assert location.excerpt[location.caret] == line[line.index("¦") + 1]


def test_a_file_that_is_cut_short_gives_a_located_error():
    text = sample("llvm22")
    for end in range(text.index("module") + 1, text.rindex("}\n{-#"), 7):
        with pytest.raises(tosashape.ReadError) as caught:
            tosashape.parse(text[:end])
        assert caught.value.location.line <= text.count("\n", 0, end) + 1


def test_blocks_after_the_first_are_stepped_over():
    text = f"""func.func @main(%x: {T}) -> {T} {{
      cf.br ^next(%x : {T})
    ^next(%y: {T}): // a }} in a comment
      return %y : {T}
    }}"""
    assert not answer(text)[0][2]
    assert rewritten(text) == text


def test_input_names_come_from_either_attribute():
    text = f"""func.func @main(%a: {T} {{tosa.tensor_name = "caf\\C3\\A9"}}, %b: {T})
      attributes {{tf.entry_function = {{inputs = "x,y"}}}} {{ return }}"""
    assert texts(solve(text).input_names) == ["café", "y"]


def test_a_broken_dictionary_is_a_located_error_whoever_reads_it_first():
    text = """func.func @main(%a: tensor<4x6xf32>) -> tensor<?x?xf32> {
      %r = "tosa.reduce_sum"(%a) <{axis = 1 : i32}> {axis x<= 0 : i64} : (tensor<4x6xf32>) -> tensor<?x?xf32>
      return %r : tensor<?x?xf32>
    }"""
    with pytest.raises(tosashape.ReadError, match="expected '>'") as caught:
        tosashape.solve(tosashape.parse(text))
    assert caught.value.location.line == 2
