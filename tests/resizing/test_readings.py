"""What `--resize` follows by itself, or after the one answer that the file needs, and what pins a dim."""

import numpy as np
import pytest
from exporter import CHANNELS, OLD, Exporter, asked, assert_is_source, exported, resize, table
from interpreter import run
from program_writer import Attribute, axis_attribute, sample, tensor_type

import tosashape
from support import EXAMPLES, verified

FOLLOWED = {
    "reshape": lambda w, x, n: w.total(w.reshape(x, n // 2, 2, CHANNELS)),
    "tile": lambda w, x, n: w.op(
        "concat", [x, w.op("tile", [w.part(x, 0, 1), w.const_shape(1, n, 1)])], axis_attribute(2)
    ),
    "whole": lambda w, x, n: w.op("slice", [x, w.const_shape(0, 0, 1), w.const_shape(1, n, 2)]),
    "crop": lambda w, x, n: w.part(x, 1, n - 3),
    "end": lambda w, x, n: w.op("sub", [w.part(x, n - 1, 1), w.part(x, 0, 1)]),
    "uniform": lambda w, x, n: w.plus(x, np.tile(table(1), (1, n, 1))),
    "range": lambda w, x, n: w.op("add", [x, w.positions(n)]),
    "triangle": lambda w, x, n: w.plus(w.matmul(x, w.swapped(x)), np.triu(np.full((1, n, n), -99), 1)),
    "mean": lambda w, x, n: w.times(w.total(w.total(x, 2)), 1 / (n * CHANNELS)),
    "variance": lambda w, x, n: w.times(w.total(x), 1 / (n - 1)),
    "sum": lambda w, x, n: w.total(x),
    "global": lambda w, x, n: w.reshape(w.op("add", [w.pool("avg", x, n), w.pool("max", x, n)]), 1, CHANNELS),
    "upsampling": lambda w, x, n: w.resize(w.reshape(x, 1, n, 1, CHANNELS), 2, 1, 1),
    "stride": lambda w, x, n: w.pool("max", x, 2),
    "gather": lambda w, x, n: w.rows(x, range(n)),
    "cumulative": lambda w, x, n: w.shifted_sums(x, n),
    "pad": lambda w, x, n: w.padded(x, 0, 3),
    "table": lambda w, x, n: w.plus(x, table(n)),
}
# Other ways to write what those readings cover.
VARIANTS = {
    "a crop of over a third": lambda w, x, n: w.part(x, 2, n - 5),
    "every second row": lambda w, x, n: w.rows(x, range(1, n, 2)),
    "a reflected pad": lambda w, x, n: w.joined(w.part(x, 2, 1), w.part(x, 1, 1), x, w.part(x, n - 2, 1)),
    "a circular pad": lambda w, x, n: w.joined(w.part(x, n - 2, 2), x, w.part(x, 0, 2)),
    "repeats in both orders": lambda w, x, n: w.op(
        "add", [w.tile(x, 1, 2, 1), w.reshape(w.tile(x, 1, 1, 2), 1, 2 * n, CHANNELS)]
    ),
    "a cumulative sum by a kernel of ones": lambda w, x, n: w.sums_by_ones(x, n),
    "a cumulative sum of ones": lambda w, x, n: w.op("add", [x, w.shifted_sums(w.constant(np.ones((1, n, 5))), n)]),
    "a mask of ones at each position": lambda w, x, n: w.product(x, w.rows(w.constant(np.ones((1, n, 1))), range(n))),
    "the end of a table": lambda w, x, n: w.op("add", [x, w.part(w.constant(sample((1, 30, CHANNELS))), 30 - n, n)]),
    "a gain on attention": lambda w, x, n: w.times(w.attention(x), 0.3),
    "a mean of attention to fewer rows": lambda w, x, n: w.times(w.total(w.attention(x, w.part(x, 1, n - 3))), 1 / n),
    "a shift to the left": lambda w, x, n: w.part(w.padded(x, 0, 2), 2, n),
    "a mean over as many channels": lambda w, x, n: w.times(
        w.total(w.total(w.reshape(w.widened(x), n, 3, 4), 2)), 1 / OLD
    ),
    "a shift that crops first": lambda w, x, n: w.padded(w.part(x, 1, n - 1), 0, 1),
    "a tile as wide as the weights": lambda w, x, n: w.matmul(w.tile(w.column(x), 1, 1, OLD), w.constant(table(OLD))),
    "as many channels, sliced": lambda w, x, n: w.op(
        "slice",
        [w.op("concat", [w.widened(x), x], axis_attribute(2)), w.const_shape(0, 0, 1), w.const_shape(1, n, OLD)],
    ),
    "a usual slope": lambda w, x, n: w.times(w.part(x, 1, n - 2), 0.1),
    "a mean of the largest sum": lambda w, x, n: w.times(w.column(w.total(x)), 1 / n),
    "a sum of means of as many": lambda w, x, n: w.total(w.times(w.total(w.widened(x), 2), 1 / OLD)),
    "slopes, of which one is 1/length": lambda w, x, n: w.op(
        "add", [x, w.op("mul", [w.positions(n), w.constant([[1 / np.arange(9, 14)]]), w.constant([0], "i8")])]
    ),
}
# All the others get no question.
ANSWERS = {
    "reshape": {"split": "size", "batch": "axis:0"},
    "crop": {"slice": "margins"},
    "triangle": {"mask": "causal"},
    "global": {"pool": "cells"},
    "upsampling": {"resize": "factor"},
    "pad": {"pad": "fixed"},
    "table": {"table": "cut"},
    "a crop of over a third": {"slice": "margins"},
    "every second row": {"split": "size"},
    "a reflected pad": {"pad": "fixed"},
    "a circular pad": {"pad": "fixed"},
    "a mean of attention to fewer rows": {"slice": "margins"},
    "a usual slope": {"slice": "margins", "scale": "fixed"},
    "a mean of the largest sum": {"scale": "count"},
}
PINNED = {
    "weights are made": lambda w, x, n: w.matmul(w.swapped(x), w.constant(table(n, 3))),
    "indices were computed": lambda w, x, n: w.rows(x, [at * at % n for at in range(n)]),
    "how a reshape divides": lambda w, x, n: w.reshape(x, 10, n // 2),
    "may have been made for that size": lambda w, x, n: w.positions(n),
}


@pytest.mark.parametrize("kind", FOLLOWED)
@pytest.mark.parametrize("is_dynamic", [False, True])
def test_a_reading_gives_the_model_that_the_source_would(kind, is_dynamic):
    for n in [8] if kind == "table" else [8, 18]:
        shape = ("N", "S") if is_dynamic else (2, n)
        solution = resize(FOLLOWED[kind], *shape, CHANNELS, choose=ANSWERS.get(kind, {}))
        reading = "interpolation" if kind == "upsampling" else kind
        assert (reading in [each.kind for each in solution.readings], solution.pins) == (True, [])
        assert_is_source(solution, FOLLOWED[kind], n, batch=2)


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize("length", [18, "S"])
def test_so_does_a_variant_of_one(name, length):
    assert_is_source(resize(VARIANTS[name], 1, length, CHANNELS, choose=ANSWERS.get(name, {})), VARIANTS[name], 18)


@pytest.mark.parametrize("name", ANSWERS)
def test_none_of_those_answers_is_assumed(name):
    for kind in ANSWERS[name].keys() - {"batch"}:
        others = {each: answer for each, answer in ANSWERS[name].items() if each != kind}
        assert kind in asked((FOLLOWED | VARIANTS)[name], 18, choose=others)


@pytest.mark.parametrize(
    ("kind", "model", "choose"),
    [
        ("stride", lambda w, x, n: w.pool("avg", x, 4), "pool=kernel"),
        ("pad", lambda w, x, n: w.in_windows(w.padded(x, 0, -n % 8), 8), ["pad=fixed", "split=size"]),
    ],
)
def test_a_stride_or_a_window_keeps_the_old_remainder(kind, model, choose):
    solution = resize(model, 1, 28, CHANNELS, choose=choose)
    assert kind in [each.kind for each in solution.readings]
    assert_is_source(solution, model, 28)
    with pytest.raises(tosashape.ShapeConflict):
        resize(model, 1, 27, CHANNELS, choose=choose)


def test_another_scale_behind_a_dense_layer_stays():
    def model(w, x, n):
        return w.times(w.widened(w.total(x)), 0.3)

    assert_is_source(resize(model, 1, 18, CHANNELS), model, 18)


def test_integers_are_spread_from_one_pixel_with_their_scale():
    def model(w, x, n):
        image = w.op("cast", [w.reshape(w.times(x, 7), 1, n, 1, CHANNELS)], declared=tensor_type([1, n, 1, 5], "i8"))
        lists = [w.const_shape(4 * OLD, 2, 1, 1), w.const_shape(0, 0), w.const_shape(2 * n - 2, 0)]
        pixel = w.op("reduce_max", [image], axis_attribute(1), declared=tensor_type([1, 1, 1, CHANNELS], "i8"))
        wide = tensor_type([1, n, 1, CHANNELS], "i32")
        spread = w.op("resize", [pixel, *lists], Attribute("mode", "BILINEAR", ""), declared=wide)
        return w.op("add", [spread, w.op("cast", [image], declared=wide)], declared=wide)

    verified(text := resize(model, 1, 18, CHANNELS).apply().text)
    inputs = sample((1, 18, CHANNELS))
    np.testing.assert_equal(run(text, inputs), run(exported(model, 18), inputs))


def counted_rows(w, x, n):
    """As RoBERTa finds its positions."""
    counts = w.op("slice", [w.shifted_sums(w.op("sigmoid", [x]), n), w.const_shape(0, 0, 0), w.const_shape(1, n, 1)])
    indices = w.op("cast", [w.reshape(counts, 1, n)], declared=tensor_type([1, n], "i32"))
    return w.op("gather", [w.constant(table(17)), indices])


def test_a_slice_does_not_round_down_a_dim_that_is_split_later():
    def model(w, x, n):
        return w.reshape(FOLLOWED["whole"](w, x, n), 1, n // 2, 2, -1)

    solution = resize(model, 1, "S", CHANNELS, choose="split=size")
    assert list(map(str, solution.conditions)) == ["S % 2 == 0"]


def test_a_count_in_the_shape_of_its_sum_follows_both_dims():
    def export(batch, n):
        w = Exporter()
        total = w.total(w.new_input(sample((batch, n, CHANNELS))))
        mean = w.op("mul", [total, w.constant(np.full((batch, 1, CHANNELS), 1 / n)), w.constant([0], "i8")])
        return w.function("@main", w.inputs, w.lines, [mean])

    text = tosashape.solve(tosashape.parse(export(2, OLD)), [(3, "S", CHANNELS)], resize=True).apply().text
    inputs = sample((3, 7, CHANNELS))
    np.testing.assert_allclose(run(text, inputs)[0], inputs.mean(1, keepdims=True), 1e-5, 1e-5)


def test_a_huge_mask_is_refused():
    with pytest.raises(tosashape.ShapeConflict, match="can be at most"):
        resize(FOLLOWED["triangle"], 1, 10**9, CHANNELS, choose="mask=causal")


@pytest.mark.parametrize("reason", PINNED)
def test_what_the_file_does_not_determine_is_refused(reason):
    with pytest.raises(tosashape.ShapeConflict, match=reason) as raised:
        resize(PINNED[reason], 1, 2 * OLD, CHANNELS)
    assert raised.value.conflicts[0].suggestions == [{"arg0": (1, OLD, CHANNELS)}]
    assert "--forget" not in str(raised.value)
    solution = resize(PINNED[reason], 1, "S", CHANNELS)
    assert solution.inputs == [(1, OLD, CHANNELS)]
    assert any(reason in pin.reason for pin in solution.pins)


@pytest.mark.parametrize(
    ("model", "longest"),
    [
        (FOLLOWED["table"], OLD),
        (lambda w, x, n: w.op("add", [x, w.rows(w.constant(table(15)), range(n))]), 15),
        (counted_rows, 15),
    ],
)
def test_a_table_bounds_the_length(model, longest):
    assert resize(model, 1, "S", CHANNELS, choose="table=cut").bounds("S").greatest.value == longest
    with pytest.raises(tosashape.ShapeConflict) as raised:
        resize(model, 1, longest + 1, CHANNELS, choose="table=cut")
    assert raised.value.conflicts[0].suggestions == [{"arg0": (1, longest, CHANNELS)}]


def test_a_class_token_that_is_dropped_again_gives_the_map_back():
    def export(height, width):
        w = Exporter()
        tokens = w.reshape(w.new_input(sample((1, height, width, CHANNELS))), 1, height * width, CHANNELS)
        tokens = w.part(w.op("concat", [w.constant(table(1)), tokens], axis_attribute(1)), 1, height * width)
        return w.function("@main", w.inputs, w.lines, [w.reshape(tokens, 1, height, width, CHANNELS)])

    solution = tosashape.solve(tosashape.parse(export(4, 4)), [(1, 2, 6, CHANNELS)], resize=True)
    assert solution.apply().text.count("1x2x6x5") == export(2, 6).count("1x2x6x5")


def test_a_plain_network_changes_in_its_constants_and_types_only():
    model = tosashape.load(EXAMPLES / "resnet.mlir")
    resized = tosashape.solve(model, "arg0:4x96x128x3", resize=True).apply()
    before, after = ([op.name for op in each.module.functions[0].body.ops] for each in (model, resized))
    assert before == after


def test_a_pin_behind_a_crop_reaches_the_input():
    def model(w, x, n):
        return PINNED["weights are made"](w, w.part(x, 1, n - 1), n - 1)

    assert resize(model, 1, "S", CHANNELS, choose="slice=margins").inputs == [(1, OLD, CHANNELS)]


def test_a_refusal_lists_every_op_that_pins():
    def model(w, x, n):
        return w.joined(w.total(PINNED["indices were computed"](w, x, n)), w.total(w.rows(x, [7, 1, 4])))

    with pytest.raises(tosashape.ShapeConflict) as raised:
        resize(model, 1, 20, CHANNELS)
    assert [step.op for step in raised.value.conflicts[0].steps] == ["tosa.gather", "tosa.gather"]


def test_edges_that_pad_to_a_multiple_are_written_only_where_they_are_as_wide():
    def model(w, x, n):
        return w.joined(x, *[w.part(x, n - 1, 1)] * (-n % 8))

    assert "pad" in asked(model, 18)
    assert_is_source(resize(model, 1, 28, CHANNELS, choose="pad=multiple:8"), model, 28)
    with pytest.raises(tosashape.ShapeConflict, match="needs other ops"):
        resize(model, 1, 18, CHANNELS, choose="pad=multiple:8").apply()
