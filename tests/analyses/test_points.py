"""Solution.at, and the rest of what a Solution offers by itself."""

from itertools import product

import numpy as np
import pytest

import tosashape
from support import EXAMPLES, MODELS, needs_shared, one_op, solve


@pytest.fixture(scope="module")
def unet():
    return tosashape.solve(tosashape.load(EXAMPLES / "unet.dynamic.mlir"))


def test_a_point_has_the_shapes_of_solving_again(unet):
    point, again = unet.at(N=2, H=96, W=40), tosashape.solve(unet.model, ["2x3x96x40"])
    assert (point.inputs, point.results, point.conditions, point.exact) == (again.inputs, again.results, [], True)
    assert dict(point.items()) == dict(again.items())
    assert point.results[0].element_type == "f32"
    assert point.apply().text == again.apply().text
    assert repr(point) == repr(again)


def test_shapes_at_a_point_need_no_narrowing(unet, monkeypatch):
    monkeypatch.delattr(type(unet.answer), "narrowed")
    point = unet.at(N=1, H=16, W=8)
    assert (point.results, point["%44"], point.exact) == ([(1, 2, 16, 8)], (1, 8, 4, 8), True)
    assert not unet.accepts(N=1, H=17, W=8)


def test_open_conditions_are_checked():
    solution = solve(one_op("add", ["?xf32", "?xf32"]), ["[a]", "[b]"], assume="a * b <= 12")
    for a, b in product(range(-1, 6), repeat=2):
        valid = min(a, b) >= 1 and (a == b or 1 in (a, b)) and a * b <= 12
        assert solution.accepts(a=a, b=b) == valid
        assert not valid or solution.at(b=b, a=a).results == [(max(a, b),)]


@needs_shared
def test_points_of_a_decoder_agree_with_solving_again():
    solution = tosashape.solve(tosashape.load(MODELS / "executorch/llama32_kv_core.dynamic.mlir"))
    for example in solution.sample(3, seed=0, largest=64):
        assert solution.at(example.symbols).results == tosashape.solve(solution.model, example).results


@pytest.mark.parametrize("values", [{"H": 100}, {"H": 0}, {"H": -8}, {"N": 0}, {"N": -1}])
@pytest.mark.parametrize("rest", [{}, {"N": 1, "H": 8, "W": 8}])
def test_an_invalid_point_is_a_conflict(unet, values, rest):
    assert not unet.accepts(rest | values)
    with pytest.raises(tosashape.ShapeConflict):
        unet.at(rest | values)


def test_a_partial_point_leaves_the_rest_symbolic(unet):
    partly = unet.at(N=1, W="H")
    assert [str(dim) for dim in partly.results[0]] == ["1", "2", "H", "H"]
    assert partly.at(H=24).results == [(1, 2, 24, 24)]
    assert unet.accepts(H=8)
    assert unet.at(dict(zip(unet.inputs[0][2:], (8, 16))), N=1).results == [(1, 2, 8, 16)]


def test_names_that_were_eliminated_still_count(unet):
    square = tosashape.solve(unet.model, ["[b, 3, 16*k + 8, side]"], assume="side == 16*k + 8")
    assert square.at(b=1, side=24).results == square.at(b=1, k=1).results == [(1, 2, 24, 24)]
    assert square.accepts(b=1, k=0, side=8)
    assert not square.accepts(b=1, k=1, side=8)
    assert not square.accepts(b=1, side=16)
    assert unet.at({"arg0_0": 1, "%44[1]": 4}, W=8).inputs == [(1, 3, 8, 8)]


def test_numpy_integers_become_ints(unet):
    (shape,) = unet.at(N=np.int8(100), H=np.int64(2**40), W=np.uint16(8)).results
    assert shape.element_count == 1600 * 2**40
    assert {type(dim) for dim in shape} == {int}


@pytest.mark.parametrize("values", [{"N": True}, {"N": 1.0}, {"N": None}, {"N": 2**63}, {"Q": 1}, {0: 1}, {"": 1}])
def test_a_malformed_point_is_a_usage_error(unet, values):
    with pytest.raises(tosashape.UsageError):
        unet.at({"N": 1, "H": 8, "W": 8} | values)


def test_a_point_of_an_inexact_answer_is_inexact():
    point = solve(one_op("other.thing", ["?xf32"], "4xf32")).at(arg0_0=3)
    assert (point.results, point.exact) == ([(4,)], False)


def test_a_solution_holds_its_values_by_name(unet):
    assert "%44" in unet
    assert "%nothing" not in unet
    assert 0 not in unet
    assert [unet[name] for name in unet] == [unet[value] for value in unet.tensors()]
    with pytest.raises(KeyError, match="by its name"):
        unet[0]


def test_statistics_count_the_work(unet):
    square = tosashape.solve(unet.model, assume="H == W").statistics
    assert (square.symbols, square.symbols_eliminated, square.z3_calls) == (3, 1, 0)
    assert square.constraints > 0
    assert set(square.seconds) == {"propagation", "z3"}
    assert tosashape.solve(unet.model, engine="z3").statistics.z3_calls > 0


def test_a_narrowed_solution_can_be_asked_of_contents_that_no_op_reads():
    text = "func.func @main(%x: tensor<?xf32>, %s: !tosa.shape<2>) { return }"
    narrowed = tosashape.solve(tosashape.parse(text)).at(arg0_0=2)
    assert narrowed.statistics.symbols == 1
    assert narrowed.prove("%s[0] == 1").verdict == "refuted"
