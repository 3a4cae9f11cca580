"""Sources that differ from a plainer one only in what a single guard of the questions or the search tells apart."""

from itertools import pairwise

import pytest
from exporter import CHANNELS, OLD, Exporter, asked, assert_is_source, resize
from program_writer import list_attribute, plain_attribute, sample

import tosashape


def parts(w, x, *ends):
    return w.joined(*[w.total(w.part(x, start, stop - start)) for start, stop in pairwise(ends)])


def whole_pool(w, x):
    return w.pool("avg", x, w.shape_of(x)[1])


def spread(w, x, n):
    """torch-mlir takes a transposed convolution's padding off with a slice."""
    zero, lists = w.constant([0.0]), [list_attribute("out_pad", [0] * 4), list_attribute("stride", [2, 1])]
    operands = [w.reshape(x, 1, n, 1, CHANNELS), w.constant(sample((CHANNELS, 4, 1, CHANNELS))), zero, zero, zero]
    wide = w.op("transpose_conv2d", operands, *lists, plain_attribute("acc_type", "f32"))
    return w.part(w.reshape(wide, 1, -1, CHANNELS), 1, 2 * n)


def in_cells(w, x, n):
    """Three, which overlap where they do not divide the length."""
    if n % 3 == 0:
        return w.reshape(w.pool("max", x, n // 3), 1, 3, CHANNELS)
    cells = [(at * n // 3, -(-(at + 1) * n // 3)) for at in range(3)]
    return w.joined(*[w.reshape(w.pool("max", w.part(x, a, b - a), b - a), 1, 1, CHANNELS) for a, b in cells])


def weighted_sum(w, x, n):
    powers = w.op("exp", [w.times(x, 0.01)])
    weights = w.product(powers, w.op("reciprocal", [w.total(powers)]))
    return w.times(w.total(w.product(weights, x)), 0.3)


def flat(w, layer):
    """A layer along the tokens of a 4x6 map, resized to 4x8."""
    tokens = w.reshape(w.new_input(sample((1, 4, 6, CHANNELS))), 1, 24, CHANNELS)
    result = layer(tokens)
    model = tosashape.parse(w.function("@main", w.inputs, w.lines, [result]))
    return lambda choose: tosashape.solve(model, [(1, 4, 8, CHANNELS)], resize=True, choose=choose)


@pytest.mark.parametrize(
    ("model", "n", "answers"),
    [
        (lambda w, x, n: w.part(x, max(n - 8, 0), min(n, 8)), 6, "slice=length"),
        (lambda w, x, n: parts(w, x, 0, 4, 8, n), 10, "slice=length"),
        (lambda w, x, n: parts(w, x, 0, 4, 8, n), 20, "slice=margins"),
        (lambda w, x, n: w.joined(w.part(x, n - n // 6, n // 6), w.part(x, 0, n - n // 6)), 19, "slice=fraction:up"),
        (lambda w, x, n: w.joined(x, w.part(x, 0, n - 2)), 20, "slice=margins"),
        (lambda w, x, n: w.part(w.padded(x, n // 2, 0), 0, n), 20, "pad=fraction slice=match"),
        (lambda w, x, n: whole_pool(w, w.part(x, 0, n - 1)), 20, "slice=margins pool=cells"),
        (lambda w, x, n: whole_pool(w, w.part(x, 0, 10)), 20, "slice=length pool=cells"),
        (lambda w, x, n: whole_pool(w, w.padded(x, 0, -n % 8)), 18, "pad=multiple:8 pool=cells"),
        (lambda w, x, n: w.padded(w.part(x, 0, n // 4), 0, OLD - n // 4), 20, "slice=fraction pad=total"),
        (in_cells, 20, "pool=cells:adaptive"),
        (lambda w, x, n: w.total(w.reshape(x, -1, n // 4, CHANNELS)), 6, "split=count"),
        (lambda w, x, n: w.times(w.reshape(w.pool("max", x, 2), 1, -1, CHANNELS), 1 / (n // 2)), 20, "scale=count"),
    ],
)
def test_it_is_asked_about_and_the_answer_gives_the_sources_numbers(model, n, answers):
    assert answers.partition("=")[0] in asked(model, n)
    assert_is_source(resize(model, 1, n, CHANNELS, choose=answers.split()), model, n)


@pytest.mark.parametrize("model", [spread, weighted_sum, lambda w, x, n: w.part(x, 1, 1)])
def test_an_idiom_gets_no_question(model):
    assert_is_source(resize(model, 1, 20, CHANNELS), model, 20)


@pytest.mark.parametrize(
    ("model", "n", "answers", "reason"),
    [
        (lambda w, x, n: parts(w, x, 0, 4, 8, 12), 16, "slice=length", "another number of parts"),
        (lambda w, x, n: w.joined(*[w.part(x, at, 1) for at in range(7, -1, -1)]), 20, "", "one by one"),
        (
            lambda w, x, n: w.pool("max", w.part(x, 0, n - 2), 5),
            20,
            "slice=margins:kept pool=kernel padding=symmetric",
            "does not fit this 'tosa.max_pool2d'",
        ),
    ],
)
def test_what_cannot_be_written_is_refused_with_its_reason(model, n, answers, reason):
    with pytest.raises(tosashape.ShapeConflict, match=reason):
        resize(model, 1, n, CHANNELS, choose=answers.split())


def test_a_step_along_merged_dims_may_be_a_row():
    solve = flat(w := Exporter(), lambda tokens: w.part(tokens, 6, 18))
    with pytest.raises(tosashape.ShapeConflict, match="several dims were merged"):
        solve("slice=margins")


def test_roundings_that_agree_at_round_sizes_differ_under_a_symbol():
    options = asked(lambda w, x, n: w.part(x, 0, n // 2), "S", choose="slice=fraction")
    assert options == {"slice": ["fraction:down", "fraction:up"]}


def test_so_do_multiples():
    assert {"fixed", "multiple:8"} <= set(asked(lambda w, x, n: w.padded(x, 0, 4), "S")["pad"])


def test_a_pool_may_round_up():
    """With windows of 3, that gives another model than SAME does."""
    assert "ceil" in asked(lambda w, x, n: w.pool("avg", x, 3), 13, choose="pool=kernel")["padding"]


def test_a_maximum_over_a_whole_map_of_two_may_be_global():
    w = Exporter()
    lists = [list_attribute(*each) for each in (("kernel", [2, 2]), ("stride", [2, 2]), ("pad", [0] * 4))]
    pooled = w.op("max_pool2d", [w.new_input(sample((1, 2, 2, CHANNELS)))], *lists)
    with pytest.raises(tosashape.ShapeConflict, match="pool=cells"):
        tosashape.solve(tosashape.parse(w.function("@main", w.inputs, w.lines, [pooled])), ["1x4x4x5"], resize=True)


def test_a_length_may_be_folded_into_a_square():
    assert "square" in asked(lambda w, x, n: w.total(w.reshape(x, 4, 4, CHANNELS)), 64, old=16)["split"]


def test_the_shape_of_a_result_rules_options_out():
    def model(w, x, n):
        return w.part(x, 0, n - 4)

    assert_is_source(resize(model, 1, 20, CHANNELS, results=[(1, 16, CHANNELS)]), model, 20)


def test_an_option_is_dropped_only_if_it_never_differs_from_another():
    """The slice meets its old size, unless the pool rounds up."""

    def model(w, x, n):
        return w.part(w.reshape(w.pool("max", x, 2), 1, -1, CHANNELS), 0, 4)

    assert set(asked(model, 13)) == {"padding", "slice"}


def test_a_window_that_leaves_nothing_does_not_fit():
    with pytest.raises(tosashape.ShapeConflict, match="nothing would be left"):
        resize(lambda w, x, n: w.strided(x, 5, 1, 0, 0), 1, 4, CHANNELS)


def test_pieces_that_add_up_as_before_may_still_lie_otherwise():
    w = Exporter()
    joined = w.joined(*[w.new_input(sample((1, n, CHANNELS))) for n in (4, 8)])
    result = w.plus(joined, sample((1, OLD, CHANNELS)))
    model = tosashape.parse(w.function("@main", w.inputs, w.lines, [result]))
    assert [each.kind for each in tosashape.solve(model, ["1x8x5", "1x4x5"], resize=True).questions] == ["table"]


def test_a_map_that_keeps_its_size_does_not_rule_out_one_that_follows():
    def model(w, x, n):
        pooled = w.reshape(w.resize(w.pool("max", x, 4), 2, 1, 1), 1, -1, CHANNELS)
        return w.op("add", [w.part(x, n // 4, n // 2), pooled])

    assert_is_source(
        resize(model, 1, 24, CHANNELS, old=8, results=[(1, OLD, CHANNELS)], choose="slice=fraction"), model, 24
    )


def test_a_slice_as_long_as_one_piece_may_be_a_memory_of_fixed_length():
    def model(w, x, n):
        return w.part(w.joined(w.times(x, 0.3), x), n, n)

    assert asked(model, 18) == {"slice": ["match", "length"]}
    assert_is_source(resize(model, 1, 18, CHANNELS, choose="slice=match"), model, 18)
