"""Each kind of question: it is asked, and the true answer gives what the source computes at the new size."""

import numpy as np
import pytest
from exporter import CHANNELS, OLD, Exporter, asked, assert_is_source, exported, resize, table
from interpreter import run
from program_writer import Attribute, axis_attribute, plain_attribute, sample, tensor_type

import tosashape

NEW = 20


def rolled(w, x, n, shift):
    return w.joined(w.part(x, n - shift, shift), w.part(x, 0, n - shift))


def resized(w, x, n, after, corners=False):
    scale, offset = ((after - 1, n - 1), 0) if corners else ((2 * after, 2 * n), n - after)
    lists = [w.const_shape(*scale, 1, 1), w.const_shape(offset, 0), w.const_shape(-offset, 0)]
    return w.op("resize", [w.reshape(x, 1, n, 1, CHANNELS), *lists], Attribute("mode", "BILINEAR", ""))


def cut_to_stride(w, x, n, taps, stride, padding):
    """As PyTorch's exporters write a convolution."""
    after = padding - (n + 2 * padding - taps) % stride
    image = w.reshape(x, 1, n, 1, CHANNELS)
    if after < 0:
        image = w.op("slice", [image, w.const_shape(0, 0, 0, 0), w.const_shape(1, n + after, 1, CHANNELS)])
    return w.strided(image, taps, stride, padding, max(after, 0))


def same(w, x, n):
    return w.strided(x, 3, 2, n % 2, 1)


def masked(w, x, n, window):
    distances = np.subtract.outer(range(n), range(n))
    return w.plus(w.matmul(x, w.swapped(x)), [np.where((distances >= 0) & (distances < window), 0, -99)])


def at_position(w, x, position):
    return w.op("add", [x, w.rows(w.constant(sample((1, 30, CHANNELS))), [position])])


def thirds(w, x, n):
    return w.joined(*[w.total(w.part(x, at * -(-n // 3), min(-(-n // 3), n - at * -(-n // 3)))) for at in (2, 0, 1)])


# By its true answers, a source whose output can be dynamic too.
DYNAMIC = {
    "slice=margins": lambda w, x, n: w.part(x, 0, n - 4),
    "slice=length": lambda w, x, n: w.part(x, 0, 8),
    "slice=length:end": lambda w, x, n: w.part(x, n - 9, 7),
    "slice=length:centre": lambda w, x, n: w.part(x, (n - 8) // 2, 8),
    "slice=fraction:down": lambda w, x, n: w.part(x, 0, n // 2),
    "slice=fraction:up": thirds,
    "slice=margins:end": lambda w, x, n: rolled(w, x, n, 3),
    "slice=length:start": lambda w, x, n: rolled(w, x, n, n - 3),
    "slice=margins pad=fixed": lambda w, x, n: w.part(w.joined(w.constant(np.zeros((1, 8, CHANNELS))), x), 0, n),
    "resize=factor": lambda w, x, n: resized(w, x, n, 2 * n),
    "resize=match": lambda w, x, n: w.tile(w.part(x, 0, 1), 1, n, 1),
    "resize=size": lambda w, x, n: w.total(w.tile(w.part(x, 0, 1), 1, OLD, 1)),
    "pool=kernel": lambda w, x, n: w.pool("avg", x, 4),
    "pool=cells": lambda w, x, n: w.pool("max", x, n),
    "pool=cells scale=count": lambda w, x, n: w.times(w.reshape(w.pool("avg", x, n), 1, 1, CHANNELS), n),
    "split=size": lambda w, x, n: w.total(w.reshape(x, n // 4, 4, CHANNELS)),
    "split=count": lambda w, x, n: w.total(w.reshape(x, 4, n // 4, CHANNELS)),
    "scale=fixed": lambda w, x, n: w.times(x, OLD),
    "pad=fixed": lambda w, x, n: w.padded(x, 0, 4),
    "position=length": lambda w, x, n: at_position(w, x, n),
    "position=fixed": lambda w, x, n: at_position(w, x, OLD),
    "mask=causal": lambda w, x, n: masked(w, x, n, n),
    "mask=window:14": lambda w, x, n: masked(w, x, n, 14),
    "one=grows": lambda w, x, n: w.strided(x, OLD, 1, 0, 0),
}
STATIC = {
    "resize=size": lambda w, x, n: resized(w, x, n, 2 * OLD),
    "resize=match": lambda w, x, n: resized(w, w.pool("max", x, 2), n // 2, n),
    "resize=factor": lambda w, x, n: w.resize(w.reshape(x, 1, n, 1, CHANNELS), 2 * n - 1, n - 1, 0),
    "pool=cells": lambda w, x, n: w.reshape(w.pool("max", x, n // 2), 1, -1),
    "pad=multiple:8": lambda w, x, n: w.padded(x, 0, -n % 8),
    "pad=total": lambda w, x, n: w.padded(x, 0, 32 - n),
    "pad=fraction": lambda w, x, n: w.padded(x, n // 2, 0),
}
COUNTS = {
    "the root, on a sum": lambda w, x, n: w.times(w.total(x), n**-0.5),
    "before a sum": lambda w, x, n: w.total(w.times(x, 1 / n)),
    "added to a sum": lambda w, x, n: w.plus(w.total(x), [[[n]]]),
    "on positions": lambda w, x, n: w.op("add", [x, w.times(w.positions(n), 1 / (n - 1))]),
    "an angle": lambda w, x, n: w.op("add", [x, w.times(w.positions(n), 2 * np.pi / n)]),
    "the root": lambda w, x, n: w.times(x, n**-0.5),
    "the logarithm": lambda w, x, n: w.times(x, np.log(n)),
    "itself": lambda w, x, n: w.times(x, n),
    "behind an activation": lambda w, x, n: w.times(w.op("tanh", [w.total(x)]), 1 / n),
    "behind a cumulative sum": lambda w, x, n: w.times(w.part(w.shifted_sums(x, n), n - 1, 1), 1 / n),
    "behind a dense layer": lambda w, x, n: w.times(w.widened(w.total(x)), 1 / n),
    "in linear attention": lambda w, x, n: w.times(w.matmul(x, w.matmul(w.swapped(x), x)), 1 / n),
    "in a Gram matrix": lambda w, x, n: w.matmul(w.swapped(scaled := w.times(x, n**-0.5)), scaled),
}


@pytest.mark.parametrize(
    ("answers", "model", "n"), [*[(*each, 24) for each in DYNAMIC.items()], *[(*each, 18) for each in STATIC.items()]]
)
def test_the_true_answer_to_a_question_gives_the_sources_numbers(answers, model, n):
    assert set(asked(model, n)) == {answer.partition("=")[0] for answer in answers.split()}
    assert_is_source(resize(model, 1, n, CHANNELS, choose=answers.split()), model, n)


@pytest.mark.parametrize("answers", DYNAMIC)
def test_so_it_does_with_a_symbol(answers):
    assert asked(DYNAMIC[answers], "S")
    solution = resize(DYNAMIC[answers], 1, "S", CHANNELS, choose=answers.split())
    for n in 16, 28:
        assert_is_source(solution, DYNAMIC[answers], n)


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize("length", [NEW, "S"])
@pytest.mark.parametrize("old", [OLD, 16])
def test_a_count_is_asked_about_wherever_it_stands(name, length, old):
    (question,) = resize(COUNTS[name], 1, length, CHANNELS, old=old).questions
    matching = []
    for option in question.options:
        text = resize(COUNTS[name], 1, length, CHANNELS, old=old, choose={"scale": option.name}).apply().text
        outputs = [run(each, sample((1, NEW, CHANNELS)))[0] for each in (text, exported(COUNTS[name], NEW))]
        matching += [option.name.partition(":")[0]] * np.allclose(*outputs, 1e-5, 1e-5)
    assert matching == ["count"]


@pytest.mark.parametrize(
    ("padding", "model"),
    [
        ("symmetric", lambda w, x, n: cut_to_stride(w, x, n, 3, 2, 1)),
        ("as-written", lambda w, x, n: w.strided(x, 3, 2, 0, 1 - n % 2)),
        ("same", same),
    ],
)
def test_a_stride_at_another_remainder_needs_the_sources_padding(padding, model):
    assert asked(model, NEW) == {}
    assert padding in asked(model, NEW + 1)["padding"]
    assert_is_source(resize(model, 1, NEW + 1, CHANNELS, choose={"padding": padding}), model, NEW + 1)
    assert_is_source(resize(model, 1, NEW + 1, CHANNELS, padding=padding), model, NEW + 1)


def test_a_question_about_shapes_holds_a_symbol_and_says_how_to_free_it():
    solution = resize(DYNAMIC["slice=margins"], 1, "S", CHANNELS)
    assert solution.inputs == [(1, OLD, CHANNELS)]
    assert ["--choose slice=margins or --choose slice=length" in pin.reason for pin in solution.pins] == [True]


def test_a_question_about_numbers_holds_up_only_the_output():
    solution = resize(COUNTS["itself"], 1, NEW, CHANNELS)
    assert solution.results == [(1, NEW, CHANNELS)]
    with pytest.raises(tosashape.ShapeConflict) as raised:
        solution.apply()
    assert [each.id for each in raised.value.questions] == ["scale.1"]


def test_all_open_questions_come_in_one_run():
    def model(w, x, n):
        return w.op("add", [w.times(w.total(x), 0.3), w.total(w.part(x, 0, 4))])

    assert list(asked(model, NEW)) == ["scale", "slice"]


def test_ops_that_are_alike_share_a_question():
    def model(w, x, n):
        return w.times(w.op("tanh", [w.times(x, n)]), n)

    assert [len(each.lines) for each in resize(model, 1, NEW, CHANNELS).questions] == [2]


def test_an_option_that_does_not_fit_the_graph_is_dropped():
    def model(w, x, n):
        return w.matmul(w.swapped(w.part(x, 0, 8)), w.constant(table(8)))

    assert_is_source(resize(model, 1, NEW, CHANNELS), model, NEW)


def test_options_that_fit_only_together_stay_together():
    def model(w, x, n):
        return w.op("add", [w.reshape(x, 1, n, 1, CHANNELS), resized(w, w.pool("avg", x, n // 4), 4, n)])

    assert set(asked(model, 24)) == {"pool"}
    assert_is_source(resize(model, 1, 24, CHANNELS, choose="pool=cells"), model, 24)


def test_a_fixed_slice_clamps():
    def model(w, x, n):
        return w.part(x, 0, min(n, 8))

    assert "length" in asked(model, 6)["slice"]
    assert_is_source(resize(model, 1, 6, CHANNELS, choose="slice=length"), model, 6)


@pytest.mark.parametrize(
    ("model", "answers", "reason"),
    [
        (DYNAMIC["one=grows"], ["one=stays"], "left out whatever makes one cell"),
        (
            lambda w, x, n: w.attention(w.reshape(w.pool("max", w.in_windows(x, 6), 2), 1, -1, CHANNELS)),
            ["split=size"],
            "left out the split into one window",
        ),
        (
            lambda w, x, n: w.matmul(w.part(w.constant(table(20)), 0, n), w.swapped(x)),
            ["slice=match"],
            "weights are made",
        ),
    ],
)
def test_an_option_that_cannot_be_written_is_not_ruled_out(model, answers, reason):
    assert answers[0].partition("=")[0] in asked(model, 18)
    with pytest.raises(tosashape.ShapeConflict, match=reason):
        resize(model, 1, 18, CHANNELS, choose=answers).apply()


@pytest.mark.parametrize("numbers", [lambda n: np.linspace(-1, 1, n), np.hanning])
def test_a_constant_that_varies_along_the_length_is_asked_about(numbers):
    assert list(asked(lambda w, x, n: w.product(x, w.constant(numbers(n).reshape(1, n, 1))), NEW)) == ["table"]


def test_a_result_with_several_places_for_the_samples():
    def model(w, x, n):
        return w.op("transpose", [x], Attribute("perms", "array<i32: 1, 0, 2>", ""))

    with pytest.raises(tosashape.ShapeConflict) as raised:
        resize(model, 3, OLD, CHANNELS)
    assert [option.name for option in raised.value.questions[0].options] == ["axis:1", "axis:0"]
    inputs = sample((3, OLD, CHANNELS))
    text = resize(model, 3, OLD, CHANNELS, choose="batch=axis:1").apply().text
    np.testing.assert_equal(run(text, inputs)[0], inputs.swapaxes(0, 1))


@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize(("given", "length"), [("factor", lambda n: n * 3 // 2), ("size", lambda n: 2 * OLD)])
def test_interpolation_is_an_answer_too(given, length, corners):
    def model(w, x, n):
        return resized(w, x, n, length(n), corners)

    assert_is_source(resize(model, 1, 18, CHANNELS, interpolation=given), model, 18)


def test_two_factors_that_make_a_square_may_be_a_fixed_size():
    w = Exporter()
    lists = [w.const_shape(3, 1, 2, 1), w.const_shape(0, 0), w.const_shape(2, 1)]
    square = w.op("resize", [w.new_input(sample((1, 4, 6, 1))), *lists], Attribute("mode", "BILINEAR", ""))
    with pytest.raises(tosashape.ShapeConflict) as raised:
        tosashape.solve(tosashape.parse(w.function("@main", w.inputs, w.lines, [square])), ["1x8x6x1"], resize=True)
    assert [option.name for option in raised.value.questions[0].options] == ["factor", "size"]


def quantised(gain, element="i32"):
    """ExecuTorch's sum of integers, times a gain. It is a mean where that is one number."""

    summed = tensor_type([1, 1, CHANNELS], "i32")

    def rescale(w, x, ratio, element="i32"):
        shape, zero = list(w.shape_of(x)), w.constant([0], "i32")
        flags = {"scale32": "true", "per_channel": "false", "input_unsigned": "false", "output_unsigned": "false"}
        operands = [x, w.constant([int(ratio * 2**30)], "i32"), w.constant([30], "i8"), zero, w.constant([0], element)]
        attributes = [*map(plain_attribute, flags, flags.values()), Attribute("rounding_mode", "SINGLE_ROUND", "")]
        return w.op("rescale", operands, *attributes, declared=tensor_type(shape, element))

    def model(w, x, n):
        whole = w.op("cast", [w.times(x, 7)], declared=tensor_type([1, n, CHANNELS], "i32"))
        total = w.op("reduce_sum", [rescale(w, whole, 1)], axis_attribute(1), declared=summed)
        total = rescale(w, total, 1 / n if gain == [2] else 0.5, element)
        scaling = [total, w.constant([[gain or [1]]], "i32"), w.constant([0], "i8")]
        return w.op("mul", scaling, declared=summed) if gain else total

    return model


@pytest.mark.parametrize(("gain", "answer"), [([], None), ([2], "count"), ([1, 2, 3, 4, 5], "fixed")])
def test_a_sum_of_integers_may_be_a_mean_if_anything_scales_it(gain, answer):
    assert asked(quantised(gain), 18) == ({"scale": ["count", "fixed"]} if answer else {})
    text = resize(quantised(gain), 1, 18, CHANNELS, choose={"scale": answer} if answer else {}).apply().text
    inputs = sample((1, 18, CHANNELS))
    np.testing.assert_equal(run(text, inputs), run(exported(quantised(gain), 18), inputs))


def test_a_growing_sum_that_is_narrowed_may_saturate():
    model = quantised([], "i8")
    assert (asked(model, 8), list(asked(model, 18))) == ({}, ["range"])
    assert_is_source(resize(model, 1, 18, CHANNELS, choose="range=keep"), model, 18)


def mean(w, x, n):
    return w.times(w.total(x), 1 / n)


@pytest.mark.parametrize(
    ("kind", "model"),
    [
        ("slice", lambda w, x, n: cut_to_stride(w, x, n, 3, 2, 0)),
        ("pad", lambda w, x, n: w.strided(w.padded(x, 1, 1), 3, 1, 0, 0)),
        ("pool", lambda w, x, n: w.pool("max", x, 2)),
        ("scale", mean),
    ],
)
def test_only_strict_asks_about_a_coincidence(kind, model):
    assert_is_source(resize(model, 1, NEW, CHANNELS), model, NEW)
    assert list(asked(model, NEW, strict=True)) == [kind]


def test_an_answer_can_name_a_coincidence():
    def model(w, x, n):
        return w.strided(w.padded(x, 0, -n % 7), 3, 1, 0, 0)

    assert_is_source(resize(model, 1, 18, CHANNELS, choose="pad=multiple:7"), model, 18)


@pytest.mark.parametrize("count", [5, 8, 10, 25, 64, 100])
def test_one_over_a_round_count_may_be_a_scale(count):
    assert asked(mean, 18, old=count) == {"scale": ["count", "fixed"]}


@pytest.mark.parametrize(("rows", "columns", "is_asked"), [(8, 8, False), (5, 5, False), (10, 10, True)])
def test_fewer_counts_are_round_over_two_axes(rows, columns, is_asked):
    w = Exporter()
    result = w.times(w.total(w.total(w.new_input(sample((1, rows, columns))), 2)), 1 / (rows * columns))
    model = tosashape.parse(w.function("@main", w.inputs, w.lines, [result]))
    assert bool(tosashape.solve(model, [(1, 7, 9)], resize=True).questions) == is_asked
