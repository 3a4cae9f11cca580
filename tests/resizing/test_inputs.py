"""Inputs under `--resize`: dims that are open already, and dims that change together."""

import pytest

import tosashape

PAIR = """func.func @main(%a: tensor<1x8xf32>, %b: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %0 = tosa.add %a, %b : (tensor<1x8xf32>, tensor<1x8xf32>) -> tensor<1x8xf32>
  return %0 : tensor<1x8xf32>
}"""


def test_an_open_first_dim_is_not_taken_for_a_batch():
    model = tosashape.parse("""func.func @main(%x: tensor<?x4xf32>) -> tensor<1x4xf32> {
      %0 = tosa.reduce_max %x {axis = 0 : i32} : (tensor<?x4xf32>) -> tensor<1x4xf32>
      return %0 : tensor<1x4xf32>
    }""")
    for rows in 3, "N":
        assert tosashape.solve(model, [(rows, 6)], resize=True).results == [(1, 6)]


def test_an_open_dim_is_never_left_at_a_size_that_nobody_gave():
    model = tosashape.parse("""func.func @main(%x: tensor<?x4xf32>, %y: tensor<1x5xf32>) -> tensor<?x4xf32> {
      %0 = "my.op"(%x, %x) : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
      return %0 : tensor<?x4xf32>
    }""")
    assert tosashape.solve(model, resize=True).inputs == tosashape.solve(model).inputs
    with pytest.raises(tosashape.ShapeConflict, match="not followed through"):
        tosashape.solve(model, "x:Nx4,y:1x6", resize=True)


@pytest.mark.parametrize(
    ("facts", "reason", "nearest"),
    [
        ("a:2x8,b:3x8", "must all have the same one", (2, 8)),
        ("a:1x9,b:1x10", "would be 10, where the rest of the model needs 9", (1, 9)),
    ],
)
def test_inputs_that_change_together_are_suggested_together(facts, reason, nearest):
    with pytest.raises(tosashape.ShapeConflict, match=reason) as raised:
        tosashape.solve(tosashape.parse(PAIR), facts, resize=True)
    assert raised.value.conflicts[0].suggestions[0] == {"arg0": nearest, "arg1": nearest}
    assert " --" not in str(raised.value)


def test_dims_that_were_one_size_do_not_come_to_broadcast():
    first, second = tosashape.solve(tosashape.parse(PAIR), "a:1xS,b:1xT", resize=True).inputs
    assert first == second


def test_a_dim_that_is_tied_to_a_changed_one_follows_it():
    solution = tosashape.solve(tosashape.parse(PAIR), "a:1x9", resize=True)
    assert solution.inputs == [(1, 9), (1, 9)]
    assert [each.text for each in solution.readings if each.kind == "follows"] == [
        "arg1[1] follows, since the graph ties them to one that changes"
    ]
