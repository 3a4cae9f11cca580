"""An op in a custom form whose grammar is unknown keeps its text, and tells nothing of its results' types."""

import json

import pytest
from spellings import fault, reading, rewritten

import tosashape
from support import cli, solve, texts, verified
from tosashape.ir.source import Source
from tosashape.vocabulary import rule


@pytest.mark.parametrize("name", ["foreign_op_keeps_its_text", "foreign_op_gives_a_scalar"])
def test_the_last_type_is_not_taken_for_the_result(name):
    assert rewritten(fault(name)) == fault(name)


def test_a_scalar_from_an_unknown_op_reaches_tosa():
    assert solve(fault("foreign_op_gives_a_scalar")).results == [(4,)]


def test_the_type_of_a_loop_counter_stays():
    written = rewritten(fault("loop_counter_type_is_last"), "arg0:3x4")
    assert "-> (tensor<3x4xf32>) : i32 {" in written
    assert "tensor<3x4xf32>" in verified(written)


@pytest.mark.parametrize(
    "body",
    [
        "%t = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>",
        "%b = bufferization.alloc_tensor() copy(%x) : tensor<?xf32>\n %t = tosa.abs %b : (!t) -> !t",
        # The type of %b is stated only after ops have used it, in a region and outside one.
        "%b = bufferization.alloc_tensor() copy(%x) : !t\n %c = bufferization.alloc_tensor() copy(%b) : !t\n"
        "%d = scf.execute_region -> !t {\n scf.yield %b : !t\n }\n %t = tosa.add %b, %x : (!t, !t) -> !t",
        "%s = shape.shape_of %x : !t -> tensor<1xindex>\n %n = shape.rank %s : tensor<1xindex> -> index\n"
        "%t = tensor.empty(%n) : !t",
        "%f = func.constant @other : (!t, memref<?xf32>) -> !t\n"
        "%t = func.call_indirect %f(%x, %m) : (!t, memref<?xf32>) -> !t",
        "%c = arith.constant 0 : index\n %v = vector.transfer_read %x[%c], %z : !t, vector<4xf32>\n"
        "%t = vector.transfer_write %v, %x[%c] : vector<4xf32>, !t",
    ],
)
def test_what_is_written_verifies_and_keeps_the_types_of_unknown_ops(body):
    text = f"""!t = tensor<?xf32>
    func.func private @other(!t, memref<?xf32>) -> !t
    func.func @main(%x: !t, %m: memref<?xf32>) -> !t {{
      %z = arith.constant 0.0 : f32
      {body}
      %r = tosa.abs %t : (!t) -> !t
      return %r : !t
    }}"""
    verified(text)
    source = Source(text, "f")
    assert reading(source, reuse_forms=True) == reading(source, reuse_forms=False)
    assert not [form.name for form in tosashape.parse(text).module.forms if form.guessed and form.mentions]
    written = rewritten(text, "arg0:5")
    verified(written)
    assert rewritten(written) == written


def test_a_result_that_nothing_types_has_no_shape():
    text = """func.func @main(%x: tensor<4xf32>) {
      %v = flow.tensor.load %x : tensor<4xf32>
      my.print %v : f32
      return
    }"""
    (function,) = json.loads(cli("show", "-", "--json", stdin=text).stdout)["functions"]
    assert [value["name"] for value in function["values"]] == ["%x"]
    assert rewritten(text) == text


@pytest.mark.parametrize("retypes", [None, True])
def test_a_rule_applies_to_a_custom_form_whose_types_stay(retypes):
    text = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %0 = my.double %x : tensor<?xf32> -> tensor<?xf32>
      %1 = my.double %0 : tensor<?xf32> -> tensor<?xf32>
      return %1 : tensor<?xf32>
    }"""
    double = rule("my.double", retypes=retypes)(lambda op: (2 * op.operand(0, rank=1)[0],))
    assert texts(solve(text, "arg0:N", rules=double).results) == ["(4*N,)"]
    written = rewritten(text, "arg0:3", rules=double)
    assert written.count(" : tensor<?xf32> -> tensor<?xf32>") == 2
    assert "tensor.cast %x : tensor<3xf32> to tensor<?xf32>" in written
    assert "tensor.cast %1 : tensor<?xf32> to tensor<12xf32>" in written


def test_a_result_has_the_shape_of_its_outs_though_another_is_unused():
    text = """func.func @main(%x: tensor<?xf32>, %i: tensor<?xi32>) -> tensor<?xi32> {
      %0:2 = my.sort outs(%x, %i : tensor<?xf32>, tensor<?xi32>) -> tensor<?xf32>, tensor<?xi32>
      return %0#1 : tensor<?xi32>
    }"""
    assert solve(text, "arg1:7").results == [(7,)]


@pytest.mark.parametrize(
    ("lines", "exact"),
    [
        ("%t = my.clock : i64\n my.print %t : i64", True),
        ('%c = arith.constant 7 : index\n "my.print"(%c) : (index) -> ()', True),
        ("%c = arith.constant 0 : index\n %n = tensor.dim %x, %c : tensor<2xf32>\n my.check %n : index", False),
        ('%n = "my.count"() : () -> index\n %e = tensor.empty(%n) : tensor<?xf32>', False),
        ("%t = my.load : tensor<?xf32>", False),
        ("my.print %x : tensor<2xf32>", False),
    ],
)
def test_only_an_op_that_touches_a_tensor_or_a_size_makes_the_answer_inexact(lines, exact):
    assert solve(f"func.func @main(%x: tensor<2xf32>) {{\n {lines}\n return\n}}").exact == exact


FUNCTIONS = """util.func private @tied(%a: tensor<?xf32>) -> %a {
  util.return %a : tensor<?xf32>
}
util.func private @twice(%a: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.concat %a, %a {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  util.return %0 : tensor<?xf32>
}
ml_program.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = util.call @twice(%x) : (tensor<?xf32>) -> tensor<?xf32>
  %1 = util.call @tied(%x) : (tensor<?xf32>) -> %x
  ml_program.return %0 : tensor<?xf32>
}"""


def test_functions_of_other_dialects_are_followed_unless_a_result_is_tied():
    solution = solve(FUNCTIONS, "arg0:3")
    assert solution.results == [(6,)]
    assert ["util.call" in str(each) for each in solution.reasons] == [True]
    assert "1.0" in str(solution)
    written = solution.apply().text
    assert "@twice(%a: tensor<3xf32>) -> tensor<6xf32>" in written
    assert "@tied(%a: tensor<?xf32>) -> %a" in written
