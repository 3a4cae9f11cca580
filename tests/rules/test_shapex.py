"""IREE's shape dialect, which no tool of today reads in custom form."""

import pytest

import tosashape
from support import solve, texts, verified

PROGRAM = """
func @main(%x: tensor<?x?xf32>, %s: !shapex.ranked_shape<[?,?]>) -> (!shapex.ranked_shape<[?,4,?], i32>, index) {
  %tied = shapex.tie_shape %x, %s : tensor<?x?xf32>, !shapex.ranked_shape<[?,?]>
  %both = "tosa.concat"(%tied, %tied) {axis = 1 : i64} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %shape = shapex.get_ranked_shape %both : tensor<?x?xf32> -> !shapex.ranked_shape<[?,?]>
  %rows, %columns = shapex.ranked_dims %shape : !shapex.ranked_shape<[?,?]> -> index, index
  %first = shapex.ranked_dim %s[0] : !shapex.ranked_shape<[?,?]> -> index
  %made = shapex.make_ranked_shape %columns, %rows : (index, index) -> !shapex.ranked_shape<[?,4,?], i32>
  return %made, %first : !shapex.ranked_shape<[?,4,?], i32>, index
}
"""
GENERIC = """func.func @main(%x: tensor<?x?xf32>) -> !shapex.ranked_shape<[?,?]> {
  %0 = "shapex.get_ranked_shape"(%x) : (tensor<?x?xf32>) -> !shapex.ranked_shape<[?,?]>
  %1 = "shapex.ranked_dim"(%0) {index = 1 : i64} : (!shapex.ranked_shape<[?,?]>) -> index
  %2:2 = "shapex.ranked_dims"(%0) : (!shapex.ranked_shape<[?,?]>) -> (index, index)
  %3 = "shapex.make_ranked_shape"(%1, %2#0) : (index, index) -> !shapex.ranked_shape<[?,?]>
  "my.use"(%3) : (!shapex.ranked_shape<[?,?]>) -> ()
  return %3 : !shapex.ranked_shape<[?,?]>
}
"""


def identity(type):
    return f"func @main(%s: {type}) -> {type} {{\n  return %s : {type}\n}}\n"


@pytest.mark.parametrize(
    ("written", "printed", "rank"),
    [("[]", "[]", 0), ("[?,4]", "[?,4]", 2), ("[ ?, 4 ],i32", "[?,4], i32", 2), ("[0], index", "[0]", 1)],
)
def test_the_type_parses_and_prints(written, printed, rank):
    model = tosashape.parse(identity(f"!shapex.ranked_shape<{written}>"))
    assert str(model.module.functions[0].input_types[0]) == f"!shapex.ranked_shape<{printed}>"
    assert len(tosashape.solve(model).results[0]) == rank


@pytest.mark.parametrize(
    ("written", "message"), [("[2,-1]", "1:40.*must not be negative"), ("[2,]", "1:40.*must be '?'"), ("2x3", "1:16")]
)
def test_a_bad_type_is_a_located_error(written, message):
    with pytest.raises(tosashape.Error, match=message.replace("?", r"\?")):
        tosashape.parse(identity(f"!shapex.ranked_shape<{written}>"))


def test_shapes_flow_both_ways():
    solution = solve(PROGRAM, "0:RxC")
    assert texts([solution.inputs[1], solution.results[0]]) == ["(R, C)", "(2*C, 4, R)"]
    assert solution.exact
    assert solve(PROGRAM, results="0:6x4x5").inputs == [(5, 3), (5, 3)]
    with pytest.raises(tosashape.ShapeConflict, match=r"shapex\.tie_shape\.same"):
        solve(PROGRAM, "0:2x3,1:2x4")


def test_static_shapes_and_dims_become_constants():
    text = solve(PROGRAM, "0:2x3").apply().text
    assert "?" not in text
    assert "%tied = shapex.tie_shape %x, %s : tensor<2x3xf32>, !shapex.ranked_shape<[2,3]>" in text
    assert "%shape = shapex.const_ranked_shape : !shapex.ranked_shape<[2,6]>" in text
    assert "%rows = arith.constant 2 : index\n  %columns = arith.constant 6 : index\n" in text
    assert "%first = arith.constant 2 : index" in text
    assert "%made = shapex.const_ranked_shape : !shapex.ranked_shape<[6,4,2], i32>" in text
    assert solve(text).apply().text == text


def test_a_partly_known_shape_loses_the_operands_of_its_known_dims():
    text = solve(PROGRAM, "0:?x3").apply().text
    assert "shapex.make_ranked_shape %rows : (index) -> !shapex.ranked_shape<[6,4,?], i32>" in text
    assert "shapex.ranked_dim %s[0] : !shapex.ranked_shape<[?,3]> -> index" in text


@pytest.mark.parametrize("shape", ["2x3", "?x3"])
def test_generic_form_verifies_and_an_unknown_user_keeps_its_type(shape):
    text = solve(GENERIC, f"0:{shape}").apply().text
    assert f"-> !shapex.ranked_shape<[3,{shape[0]}]> {{" in verified(text)
    assert ": (!shapex.ranked_shape<[?,?]>) -> ()" in text
    assert solve(text).apply().text == text


def test_shapes_pass_through_calls():
    text = """
    func private @first(%s: !shapex.ranked_shape<[?,?]>) -> !shapex.ranked_shape<[?]> {
      %d = shapex.ranked_dim %s[0] : !shapex.ranked_shape<[?,?]> -> index
      %r = shapex.make_ranked_shape %d : (index) -> !shapex.ranked_shape<[?]>
      return %r : !shapex.ranked_shape<[?]>
    }
    func @main(%x: tensor<?x?xf32>) -> !shapex.ranked_shape<[?]> {
      %c = constant 0 : index
      %s = shapex.get_ranked_shape %x : tensor<?x?xf32> -> !shapex.ranked_shape<[?,?]>
      %r = call @first(%s) : (!shapex.ranked_shape<[?,?]>) -> !shapex.ranked_shape<[?]>
      return %r : !shapex.ranked_shape<[?]>
    }"""
    assert texts(solve(text, "0:RxC").results) == ["(R,)"]
    refined = solve(text, "0:5x7").apply().text
    assert "?" not in refined
    assert "%d = constant 5 : index" in refined
