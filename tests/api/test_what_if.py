"""Supposed shapes and contents, the Shape type, and forgetting declared types."""

import re

import pytest

import tosashape
from support import EXAMPLES, MODELS, cli, needs_shared, one_op, solve, texts, verified
from tosashape import ShapeConflict, UsageError, declared_shape

RESHAPE = tosashape.load(EXAMPLES / "runtime_shape.mlir")
OPAQUE = """
func.func @main(%a: tensor<?x4xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %0 = "my.op"(%a) : (tensor<?x4xf32>) -> tensor<*xf32>
  %1 = "my.op"(%a) : (tensor<?x4xf32>) -> tensor<*xf32>
  %2 = tosa.reduce_sum %0 {axis = 0 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  return %1, %2 : tensor<*xf32>, tensor<*xf32>
}"""
PAD = """
func.func @main(%a: tensor<3x4xf32>, %p: tensor<2x2xi32>) -> tensor<?x?xf32> {
  %0 = tosa.identity %p : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = tosa.pad %a, %p : (tensor<3x4xf32>, tensor<2x2xi32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}"""
SLICE = """
func.func @main(%a: tensor<8xf32>, %start: !tosa.shape<1>) -> tensor<?xf32> {
  %size = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %a, %start, %size : (tensor<8xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}"""
BRANCH = """
func.func @main(%a: tensor<?xf32>, %p: tensor<i1>) -> tensor<?xf32> {
  %0 = tosa.cond_if %p : tensor<i1> -> tensor<?xf32> {
    %1 = "my.op"(%a) : (tensor<?xf32>) -> tensor<?xf32>
    %2 = tosa.abs %1 : (tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %2 : tensor<?xf32>
  } else {
    tosa.yield %a : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}"""


def test_a_supposed_shape_reaches_users_and_no_twin_op():
    solution = solve(OPAQUE, shapes={"%0": (5, "2*arg0_0", 7)})
    assert texts(solution.results) == ["unranked", "(1, 2*arg0_0, 7)"]


def test_a_supposed_shape_is_solved_backwards_and_leaves_the_model_alone():
    before = RESHAPE.text
    assert tosashape.solve(RESHAPE, shapes="%0:2x3").inputs[0] == (6,)
    assert RESHAPE.text == before
    assert not tosashape.solve(RESHAPE).inputs[0].is_static


def test_a_shape_may_be_supposed_inside_a_region():
    solution = solve(BRANCH, shapes={"%1": [5]})
    assert solution["%2"] == (5,)
    assert not solution.inputs[0].is_static


@pytest.mark.parametrize("engine", ["propagate", "z3"])
@pytest.mark.parametrize("values", [{"%shape": [2, 3]}, {"arg1": "[2, 3]"}, "%shape:[?, 3]", "shape:(n, n + 1)"])
def test_supposed_contents(values, engine):
    solution = tosashape.solve(RESHAPE, "arg0:6", values=values, engine=engine)
    assert solution.results == [(3, 2)]
    assert solution.exact


@pytest.mark.parametrize("contents", [[[0, 1], [2, 3]], [0, 1, 2, 3], "[[0, 1], [2, 3]]"])
def test_a_tensor_takes_nested_or_flat_contents(contents):
    assert solve(PAD, values={"%p": contents}).results == [(4, 9)]


def test_a_supposed_minus_one_means_what_it_does_in_a_constant():
    program = SLICE.replace("%start, %size :", "%size, %start :")
    assert solve(program, values="%start:[-1]").results == [(6,)]


def test_contents_give_a_dynamic_tensor_its_shape():
    assert solve(one_op("identity", ["*xi32"], "*xi32"), values="arg0:[[1, 2, 3]]").results == [(1, 3)]
    assert solve(one_op("identity", ["*xi32"], "*xi32"), values="arg0:7").results == [()]


@pytest.mark.parametrize(
    "facts",
    [
        {"shapes": "%0:3"},
        {"values": "%size:[3]"},
        {"values": "%start:[7]"},
        {"values": "%start:[1, 2]"},
        {"values": "%start:[1],%start:[2]"},
    ],
)
def test_what_cannot_be_is_a_conflict(facts):
    with pytest.raises(ShapeConflict):
        solve(SLICE, **facts)


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"shapes": "%9:3"}, "no value '%9'"),
        ({"shapes": {0: [3]}}, "such as '%5'"),
        ({"values": "%a:[1]"}, "holds no integers"),
        ({"values": "%p=[1, 2]"}, r"write it as %arg1:\[2, 3\]"),
        ({"values": "%p:0,1,2,3"}, r"write it as %arg1:\[2, 3\]"),
        ({"values": "%p:2x2"}, r"write contents as \[2, 3\]"),
        ({"values": "%p:[[0, 1], [2]]"}, "differ in length"),
        ({"values": "%p:[[0, 1], 2]"}, "differ in length"),
        ({"values": {"%p": [0, 1, 2, 2**31]}}, "does not fit the i32"),
        ({"values": {"%p": [0] * 1025}}, "at most 1024"),
    ],
)
def test_malformed_suppositions(facts, message):
    with pytest.raises(UsageError, match=message):
        solve(PAD, **facts)


@pytest.mark.parametrize("fact", [("--value", "%start:[3]"), ("--assume", "%start[0] == 3")])
def test_write_back_does_not_bake_supposed_contents_in(fact):
    done = cli("infer", "-", *fact, stdin=SLICE)
    assert "tosa.slice %a, %start, %size" in done.stdout
    assert "-> tensor<2xf32>" in done.stdout
    assert "supposed contents" in done.stderr


def test_contents_that_waited_for_a_rank_are_not_supposed():
    text = """func.func @main(%x: tensor<*xf32>, %one: tensor<1xf32>) -> tensor<?xf32> {
      %n = tosa.dim %x {axis = 0 : i32} : (tensor<*xf32>) -> !tosa.shape<1>
      %tiled = tosa.tile %one, %n : (tensor<1xf32>, !tosa.shape<1>) -> tensor<?xf32>
      %r = tosa.abs %x : (tensor<*xf32>) -> tensor<?xf32>
      return %r : tensor<?xf32>
    }"""
    done = cli("infer", "-", "--assume", "%tiled[0] == 3", stdin=text)
    assert (done.stderr, "tosa.dim" in done.stdout, "?" in done.stdout) == ("", False, False)


def test_one_type_answers_for_declared_and_solved_shapes_and_contents():
    model = tosashape.parse(OPAQUE)
    declared = declared_shape(model, "%a")
    assert (declared.has_rank, declared.rank, declared.element_type, declared.is_static) == (True, 2, "f32", False)
    assert [declared.is_static_dim(axis) for axis in (0, 1)] == [False, True]
    assert declared.element_count == 4 * declared[0]
    unranked = declared_shape(model, "%2")
    assert (unranked.has_rank, unranked.rank, unranked.dims, unranked.element_count) == (False, None, None, None)
    with pytest.raises(UsageError, match="rank"):
        unranked.is_static_dim(0)
    size = solve(SLICE).value_as_shape("%size")
    assert (size, size.is_static, size.element_count) == ((2,), True, 2)
    assert type(size) is type(declared) is type(solve(SLICE)["%0"]) is tosashape.Shape


def test_value_as_shape():
    assert tosashape.solve(RESHAPE, results="0:3x2").value_as_shape("%shape") == (2, 3)
    computed = solve(one_op("reshape", ["?xf32", [2, -1]])).value_as_shape("%v1")
    assert (computed[0], computed.is_static_dim(1)) == (2, False)
    assert solve(PAD).value_as_shape("%0").rank == 4
    assert not solve(one_op("identity", ["?xi32"], "?xi32")).value_as_shape("%r0").has_rank
    with pytest.raises(UsageError, match="holds no integers"):
        solve(PAD).value_as_shape("%a")


def repaired(text, **options):
    with pytest.raises(ShapeConflict):
        solve(text, **options)
    new = solve(text, forget=True, **options).apply().text
    verified(new)
    return new


def test_forget_repairs_every_mention_and_the_signature():
    stale = (EXAMPLES / "stale.mlir").read_text()
    assert repaired(stale) == stale.replace("<1x", "<4x")
    assert cli("infer", EXAMPLES / "stale.mlir", "--forget").stdout == stale.replace("<1x", "<4x")


def test_forget_repairs_ranks_in_generic_form():
    good = verified(one_op("add", ["2x3xf32", ("1x3xf32", "1.0")], "2x3xf32"), "mlir-opt-22", "--mlir-print-op-generic")
    assert repaired(good.replace("-> tensor<2x3xf32>", "-> tensor<6xf32>")) == good


def test_forget_repairs_callees_and_regions():
    stale = """
func.func @main(%a: tensor<4xf32>, %p: tensor<i1>) -> tensor<9xf32> {
  %0 = call @f(%a) : (tensor<9xf32>) -> tensor<9xf32>
  %1 = tosa.cond_if %p (%x = %0) : tensor<i1> (tensor<9xf32>) -> tensor<9xf32> {
  ^bb0(%x: tensor<9xf32>):
    tosa.yield %x : tensor<9xf32>
  } else {
  ^bb0(%x: tensor<9xf32>):
    tosa.yield %x : tensor<9xf32>
  }
  %2 = tosa.while_loop (%y = %1) : (tensor<9xf32>) -> tensor<9xf32> {
    tosa.yield %p : tensor<i1>
  } do {
  ^bb0(%y: tensor<9xf32>):
    %3 = tosa.abs %y : (tensor<9xf32>) -> tensor<9xf32>
    tosa.yield %3 : tensor<9xf32>
  }
  return %2 : tensor<9xf32>
}
func.func private @f(%b: tensor<9xf32>) -> tensor<9xf32> {
  %0 = tosa.abs %b : (tensor<9xf32>) -> tensor<9xf32>
  return %0 : tensor<9xf32>
}
func.func @unsolved(%c: tensor<7xf32>) -> tensor<7xf32> {
  %0 = tosa.abs %c : (tensor<7xf32>) -> tensor<7xf32>
  return %0 : tensor<7xf32>
}"""
    assert repaired(stale) == stale.replace("<9x", "<4x")


def test_forget_leaves_a_public_callee_its_types():
    stale = """
func.func @main(%a: tensor<4xf32>) -> tensor<9xf32> {
  %0 = call @f(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.abs %0 : (tensor<4xf32>) -> tensor<9xf32>
  return %1 : tensor<9xf32>
}
func.func @f(%b: tensor<4xf32>) -> tensor<4xf32> {
  return %b : tensor<4xf32>
}"""
    assert repaired(stale) == stale.replace("<9x", "<4x")
    assert repaired(stale.replace("@main", "@first")) == stale.replace("@main", "@first").replace("<9x", "<4x")


def test_forget_keeps_lines_and_the_types_that_carry_meaning():
    text = """func.func @main(%a: tensor<4xf32>) -> tensor<9xf32> {
  %0 = tensor.empty() : tensor<3xf32>
  %1 = tosa.abs %a : (tensor<4xf32>) -> tensor<
    9xf32>
  %2 = tosa.add %0, %1 : (tensor<3xf32>, tensor<9xf32>) -> tensor<9xf32>
  return %2 : tensor<9xf32>
}"""
    with pytest.raises(ShapeConflict) as conflict:
        solve(text, forget=True)
    assert conflict.value.location.line == 5
    assert conflict.value.location.excerpt == text.splitlines()[4].strip()


def test_forget_cannot_keep_the_signature():
    done = cli("infer", EXAMPLES / "stale.mlir", "--forget", "--keep-signature")
    assert (done.returncode, done.stdout) == (2, "")


@needs_shared
@pytest.mark.parametrize("name", ["tflite/resnet50.static.mlir", "executorch/unet.static.mlir"])
def test_forget_recovers_a_real_model(name):
    text = (MODELS / name).read_text()
    stale = re.sub(r"(?m)^(\s+%\w+ = tosa\.(?!const).*-> tensor<)", r"\g<1>7x", text)
    assert stale != text
    assert solve(stale, forget=True).apply(fold=False).text == text


HYBRID = """#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @main(%a: tensor<9x8xf32>, %i: index) -> (tensor<144xf32>, tensor<1x8xf32>, f32, tensor<11x8xf32>) {
  %0 = tosa.abs %a : (tensor<9x8xf32>) -> tensor<9x8xf32>
  %1 = arith.addf %0, %a : tensor<9x8xf32>
  %2 = arith.cmpf olt, %1, %a : tensor<9x8xf32>
  %3 = arith.select %2, %1, %0 : tensor<9x8xi1>, tensor<9x8xf32>
  %4 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%3 : tensor<9x8xf32>) outs(%0 : tensor<9x8xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<9x8xf32>
  %5 = tensor.extract_slice %4[0, 0] [1, 8] [1, 1] : tensor<9x8xf32> to tensor<1x8xf32>
  %6 = tensor.insert_slice %5 into %4[1, 0] [1, 8] [1, 1] : tensor<1x8xf32> into tensor<9x8xf32>
  %7 = tensor.concat dim(0) %6, %a : (tensor<9x8xf32>, tensor<9x8xf32>) -> tensor<18x8xf32>
  %8 = tensor.collapse_shape %7 [[0, 1]] : tensor<18x8xf32> into tensor<144xf32>
  %9 = tensor.extract %8[%i] : tensor<144xf32>
  %p = tensor.pad %1 low[1, 0] high[1, 0] {
  ^bb0(%j: index, %k: index):
    tensor.yield %9 : f32
  } : tensor<9x8xf32> to tensor<11x8xf32>
  return %8, %5, %9, %p : tensor<144xf32>, tensor<1x8xf32>, f32, tensor<11x8xf32>
}
"""


@pytest.mark.parametrize(("rows", "flat", "doubled", "padded"), [(4, 64, 8, 6), ("?", "?", "?", "?")])
def test_forget_repairs_tensor_linalg_and_arith_ops(rows, flat, doubled, padded):
    new = solve(HYBRID.replace("%a: tensor<9x", f"%a: tensor<{rows}x"), forget=True).apply().text
    sizes = {"9": rows, "144": flat, "18": doubled, "11": padded}
    assert new == re.sub(r"<(9|144|18|11)x", lambda old: f"<{sizes[old[1]]}x", HYBRID)
    verified(new)


@pytest.mark.parametrize("name", ["my.op", "custom"])
def test_forget_gives_an_op_without_a_rule_its_operands_new_types(name):
    stale = one_op(name, ["9xf32"], "9xf32", 'operator_name = "x", domain_name = "y", implementation_attrs = ""')
    solution = solve(stale.replace("%v0: tensor<9x", "%v0: tensor<4x"), shapes={"%r0": [4]}, forget=True)
    assert solution.apply().text == stale.replace("<9x", "<4x")
    assert "there is no rule" in str(solution.reasons)


def test_python_cannot_keep_a_forgotten_signature_either():
    with pytest.raises(UsageError, match="only one of them"):
        solve(one_op("abs", ["2xf32"]), forget=True).apply(keep_signature=True)


def test_an_input_may_be_called_as_mlir_prints_it():
    assert solve((EXAMPLES / "runtime_shape.mlir").read_text(), values={"%arg1": [2, 3]}).results == [(3, 2)]


@pytest.mark.parametrize("facts", [{"values": {"%shape": {2, 3}}}, {"inputs": "data:[_]"}, {"inputs": "data:{6}"}])
def test_what_would_be_misread_is_refused(facts):
    with pytest.raises(UsageError, match="write"):
        solve((EXAMPLES / "runtime_shape.mlir").read_text(), **facts)


def test_the_conflicts_of_every_function_are_reported():
    bad = one_op("add", ["2xf32", "3xf32"])
    with pytest.raises(ShapeConflict) as error:
        solve(bad.replace("@main", "@f") + bad.replace("@main", "@g"))
    assert [each.location.line for each in error.value.conflicts] == [2, 6]


def test_a_stale_mean_is_found_behind_an_unranked_sum():
    text = """
func.func @main(%x: tensor<1x8x4xf32>) -> tensor<*xf32> {
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c = "tosa.const"() <{values = dense<0.0625> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
  %a = tosa.abs %x : (tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  %0 = tosa.reduce_sum %a {axis = 1 : i32} : (tensor<1x4x4xf32>) -> tensor<*xf32>
  %1 = tosa.reduce_sum %0 {axis = 2 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  %2 = tosa.mul %1, %c, %s : (tensor<*xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<*xf32>
  return %2 : tensor<*xf32>
}
"""
    with pytest.raises(tosashape.ShapeConflict, match="a mean of 16 elements"):
        tosashape.solve(tosashape.parse(text), forget=True)
