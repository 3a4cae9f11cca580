"""Gathers that torch-mlir writes for one op. Each file has that op on top, and PyTorch's numbers beside it."""

import subprocess
import sys

import numpy as np
import pytest

import tosashape
from support import ROOT, SHARED, needs_shared

DATA = ROOT / "tests/data/gathers"
CASES = ["batch", "larger", "smaller", "odd"]
ANSWERS = {
    "bilinear_twice": "resize=factor",
    "aligned_to_12x16": "resize=size",
    "bilinear_1_7": "resize=factor",
    "bilinear_from_one": "",
    "bilinear_from_one_alone": "resize=match",
    "bicubic_positions": "",
    "nearest_exact": "resize=factor",
    "reflect_for_window": "",
    "replicate_to_multiple": ["pad.1=multiple:8", "pad.2=fixed"],
    "circular": "pad=fixed",
    "unfold": "",
    "every_third": "split=size",
    "six_evenly": "split=count:even",
    "roll": "slice=length",
}


def load(name):
    return tosashape.load(DATA / f"{name}.mlir")


def data(name, case):
    with np.load(DATA / f"{name}.npz") as arrays:
        return arrays[f"{case}.in0"], arrays[f"{case}.out0"]


def resized(model, shape, choose=""):
    return tosashape.solve(model, [shape], resize=True, choose=choose).apply()


def refusal(model, shape, choose=""):
    with pytest.raises(tosashape.ShapeConflict) as raised:
        resized(model, shape, choose)
    return raised.value


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", ANSWERS)
def test_an_answer_gives_pytorchs_numbers(name, case):
    x, y = data(name, case)
    model = resized(load(name), x.shape, ANSWERS[name] if case != "batch" else "")
    np.testing.assert_allclose(tosashape.parse(model.text).run(x)[0], y, atol=1e-4)


@pytest.mark.parametrize("name", [name for name, answer in ANSWERS.items() if answer])
def test_none_of_those_answers_is_assumed(name):
    assert refusal(load(name), data(name, "larger")[0].shape).questions


@pytest.mark.parametrize("name", ANSWERS)
def test_the_data_alone_finds_the_answer(name):
    x, y = data(name, "odd")
    model = tosashape.solve(load(name), resize=True, check={"in0": x, "out0": y}).apply()
    np.testing.assert_allclose(model.run(x)[0], y, atol=1e-4)


@pytest.mark.parametrize("name", ["bilinear_twice", "bilinear_from_one", "reflect_for_window", "unfold", "every_third"])
def test_one_model_with_symbols_serves_every_size(name):
    shape = "Nx3xHxW" if data(name, "own")[0].ndim == 4 else "NxLx5"
    model = tosashape.parse(resized(load(name), shape, ANSWERS[name]).text)
    for x, y in [data(name, case) for case in ["own", *CASES]]:
        np.testing.assert_allclose(model.run(x)[0], y, atol=1e-4)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_stays_as_it_is_at_its_own_size(name):
    assert resized(load(name), data(name, "own")[0].shape).text == load(name).text


def test_the_question_is_that_of_a_resize_and_stands_at_its_last_op():
    model = load("bilinear_twice")
    (question,) = refusal(model, (1, 3, 10, 14)).questions
    assert (question.kind, [option.name for option in question.options]) == ("resize", ["factor", "size"])
    assert "return" in model.text.splitlines()[question.lines[0]]


def test_a_bilinear_resize_becomes_one_op():
    text = resized(load("bilinear_twice"), (1, 3, 10, 14), "resize=factor").text
    assert (text.count("tosa.resize"), text.count("tosa.gather"), text.count("tosa.floor")) == (1, 0, 0)


def test_another_batch_leaves_the_gathers():
    assert resized(load("bilinear_twice"), (2, 3, 6, 8)).text.count("tosa.gather") == 4


def test_a_mirror_needs_more_elements_than_it_adds():
    assert "too few" in str(refusal(load("reflect_for_window"), (1, 3, 6, 2)))


@pytest.mark.parametrize(("name", "shape"), [("picked", (1, 30, 5)), ("both_ends", (1, 30, 5))])
def test_other_indices_pin(name, shape):
    assert "'tosa.gather' pins" in str(refusal(load(name), shape))


@pytest.mark.parametrize("name", ["bilinear_twice", "bilinear_from_one_alone"])
def test_other_weights_pin_also_where_nothing_ties_the_result_to_the_input(name):
    head, _, tail = load(name).text.rpartition("tosa.add")
    assert "'tosa.gather' pins" in str(refusal(tosashape.parse(f"{head}tosa.maximum{tail}"), (1, 3, 4, 6)))


def test_numpy_loads_only_for_such_gathers():
    script = "import sys, tosashape as t; t.solve(t.load(sys.argv[1]), resize=True); print('numpy' in sys.modules)"
    paths = DATA / "unfold.mlir", ROOT / "tests/data/resize/static_pool.mlir"
    assert [subprocess.check_output([sys.executable, "-c", script, path]).strip() for path in paths] == [
        b"True",
        b"False",
    ]


@needs_shared
def test_a_file_without_its_weights_still_shows_its_resizes():
    model = tosashape.load(SHARED / "models/torch-mlir/segformer.static.mlir")
    assert tosashape.solve(model, [(2, 3, 320, 448)], resize=True).results[0][2:] == (80, 112)


@needs_shared
@pytest.mark.parametrize("case", ["larger", "smaller"])
def test_segformer_needs_no_answer(case):
    with np.load(SHARED / "weighted/torch-mlir/segformer.npz") as arrays:
        x, y = arrays[f"{case}.in0"], arrays[f"{case}.out0"]
    model = resized(tosashape.load(SHARED / "weighted/torch-mlir/segformer.static.mlir"), x.shape)
    np.testing.assert_allclose(model.run(x)[0], y, atol=1e-4 * abs(y).max())
