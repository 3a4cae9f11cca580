"""Small cases of what the solver concludes, how it words that, and what it needs in order to."""

import pytest

import tosashape
from support import MODELS, needs_shared, one_op, solve, texts
from tosashape.solver.problem import Stage
from tosashape.solver.result import Result

IDENTITY = one_op("identity", ["?x?x?xf32"])
ABC = [["a", "b", "c"]]


@pytest.mark.parametrize(
    ("facts", "shape", "conditions"),
    [
        (["12 % a == 0"], "(a, b, c)", ["12 % a == 0"]),
        (["a % 3 != 1", "b % 5 <= 2", "c % 7 > 3"], "(a, b, c)", ["a % 3 != 1", "b % 5 <= 2", "c % 7 >= 4"]),
        (["12 % a == 2"], "(a, b, c)", ["12 % a == 2"]),
        (["a*b % 2 == 0", "(a*b // 2) % 3 == 1", "(a*b // 6) % 2 == 0"], "(a, b, c)", ["a*b % 12 == 2"]),
        (["(a // 2) % 2 == 0", "(a // 4) % 2 == 0"], "(a, b, c)", ["(a // 2) % 4 == 0"]),
        (["a + 1 <= a*b"], "(a, b, c)", ["b >= 2"]),
        (["a % 2 == 0", "b % 2 == 0", "5*a <= 5*b + 13"], "(a, b, c)", ["a % 2 == 0", "b % 2 == 0", "a <= b + 2"]),
        (["c in (1, a)", "b in (1, 4)", "a >= 3"], "(a, b, c)", ["a >= 3", "b in (1, 4)", "c in (1, a)"]),
        (["a >= 2", "b % (a - 1) == 0"], "(a, b, c)", ["a >= 2", "b % (a - 1) == 0"]),
        (["a >= 7", "b >= 7", "a*b == 49*(a // 7)*(b // 7)"], "(a, b, c)", ["a % 7 == 0", "b % 7 == 0"]),
        (["a*a == 49", "b*b == c*c"], "(7, b, b)", []),
        (["a + b in (1, 4)", "c == a + b"], "(a, 4 - a, 4)", ["a <= 3"]),
    ],
    ids=str,
)
def test_conclusions(facts, shape, conditions):
    for order in (facts, facts[::-1]):
        solution = solve(IDENTITY, ABC, assume=order)
        assert (texts(solution.results), texts(solution.conditions)) == ([shape], conditions)


def test_a_maximum_that_is_always_one_member_keeps_the_condition_that_makes_it_so():
    solution = solve(one_op("add", ["?xf32", "?xf32"]), [["a"], ["b"]], assume="b*b <= a*a")
    assert (texts(solution.results), texts(solution.conditions)) == (["(a,)"], ["b in (1, a)"])


def test_a_name_inside_an_expression_says_that_it_is_positive():
    assert texts(solve(IDENTITY, [["3*k + 1", "32*j", 1]], assume="k != 0").conditions) == ["k >= 1"]


def test_contents_that_waited_for_a_rank_are_tied_to_their_users():
    solution = solve("""func.func @main(%a: tensor<*xf32>, %b: tensor<1x1xf32>) -> tensor<?x?xf32> {
      %width = tosa.dim %a {axis = 1 : i32} : (tensor<*xf32>) -> !tosa.shape<1>
      %flat = tosa.reshape %a, %width : (tensor<*xf32>, !tosa.shape<1>) -> tensor<*xf32>
      %sum = tosa.add %a, %b : (tensor<*xf32>, tensor<1x1xf32>) -> tensor<?x?xf32>
      return %sum : tensor<?x?xf32>
    }""")
    assert texts(solution.inputs) == ["(1, arg0_1)", "(1, 1)"]


@needs_shared
@pytest.mark.parametrize(
    "name", ["executorch/bert_core", "executorch/llama_kv_core", "executorch/unet", "tflite/resnet50"]
)
def test_the_engines_agree_on_real_models(name):
    model = tosashape.load(MODELS / f"{name}.dynamic.mlir")
    default, plain = tosashape.solve(model), tosashape.solve(model, engine="z3")
    assert plain.exact
    for value in default.tensors():
        assert [dim for dim in default[value] if isinstance(dim, int)] == [
            dim for dim in plain[value] if isinstance(dim, int)
        ]
    assert default.inputs == plain.inputs


POOL = "kernel = array<i64: 1, 1>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>"
CONVOLUTION = "dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, acc_type = f32"


@pytest.mark.parametrize(
    "text",
    [
        one_op("add", ["?x?x768xf32", "1x1x?xf32"]),
        one_op("add", ["?x?x?x?xf32", "1x12x128x128xf32"]),
        one_op("select", ["?x1x?x?xi1", "?x12x?x?xf32", "?x?x?x?xf32"]),
        one_op("conv2d", ["?x?x?x3xf32", "?x3x3x3xf32", "?xf32", "1xf32", "1xf32"], attributes=CONVOLUTION),
        one_op("resize", ["?x?x?x3xf32", [2, 3, 2, 3], [0, 0], [0, 0]], attributes='mode = "BILINEAR"'),
    ],
    ids=["bias", "constant", "mask", "convolution", "resize"],
)
def test_common_conditions_need_no_z3(text):
    solution = solve(text)
    assert solution.conditions
    assert solution.statistics.z3_calls == 0


@pytest.mark.parametrize(
    ("stage", "shape", "conditions"),
    [
        (Stage.FORWARD, "(N, H, W, 1)", ["N**2 == 4", "H % 2 == 1", "W % 2 == 1", "(H + 1) // 2 == 3"]),
        (Stage.BACKWARD, "(N, H, W, 1)", ["H >= 5", "H <= 6", "N**2 == 4", "H % 2 == 1", "W % 2 == 1"]),
        (Stage.RESIDUES, "(N, 5, W, 1)", ["N**2 == 4", "W % 2 == 1"]),
        (Stage.Z3, "(2, 5, W, 1)", ["W % 2 == 1"]),
    ],
)
def test_each_stage_adds_precision(stage, shape, conditions):
    full = solve(one_op("max_pool2d", ["?x?x?x1xf32"], "?x3x?x1xf32", POOL), assume="N*N == 4")
    whole = full.answer
    part = Result.of(whole.problem._replace(options=whole.options._replace(stage=stage)))
    solution = tosashape.Solution(full.model, [part])
    assert (texts(solution.inputs), set(texts(solution.conditions))) == ([shape], set(conditions))


@pytest.mark.parametrize(("op", "attributes", "conditions"), [("add", "", 2), ("concat", "{axis = 0 : i32}", 0)])
def test_a_chain_over_many_inputs_has_one_condition_for_each_axis_at_most(op, attributes, conditions):
    count, type = 150, "tensor<?x?xf32>"
    lines = [f"func.func @main({', '.join(f'%v0_{at}: {type}' for at in range(count))}) -> {type} {{"]
    for at in range(1, count):
        lines.append(f"%v{at}_0 = tosa.{op} %v{at - 1}_0, %v0_{at} {attributes} : ({type}, {type}) -> {type}")
    text = "\n".join([*lines, f"return %v{count - 1}_0 : {type}", "}"])
    assert solve(text, results="0:500x5").statistics.z3_calls == 0
    solution = solve(text)
    assert len(solution.conditions) == conditions
    assert str(solution.results[0][0]).count("arg") == count
    assert solution.statistics.z3_calls == 0
