"""Ops that tosa-converter-for-tflite leaves at any size, judged by what LiteRT computed."""

import re

import numpy as np
import pytest
from interpreter import run

from support import ROOT, VALIDATE_1_0, solve, texts, verified
from tosashape.rewrites.building.missing import MissingFacts
from tosashape.vocabulary import rule

DATA = ROOT / "tests" / "data" / "tflite" / "litert"
with np.load(DATA / "outputs.npz") as stored:
    ARRAYS = dict(stored)
CASES = sorted({key.rpartition(".")[0] for key in ARRAYS})
VALIDATE_8K = [flag.replace("level=none", "level=8k") for flag in VALIDATE_1_0]
STATE = r"dense<[0-9.e+]+> : tensor<1x4xf32>"


def source(name):
    return (DATA / f"{name.partition('.')[0]}.mlir").read_text()


def opened(case):
    """With a `?` for each dim of the input that its rule lets pass through."""
    if case.startswith("sparse"):
        return re.sub(r"dense<\[1, ", "dense<[-1, ", re.sub("tensor<1x(?=[0-9])(?!1xf32)", "tensor<?x", source(case)))
    return re.sub(r"tensor<(1x5|5x1|1x[0-9]{1,2}x[0-9]{1,2})x(?=[0-9]xf32)", _opened_dims, source(case))


def _opened_dims(match):
    return "tensor<" + "?x" * (match[1].count("x") + 1)


def facts(case):
    return f"arg0:{case.partition('.')[2]}"


def assert_right(text, case):
    (found,) = run(text, ARRAYS[f"{case}.in"])
    np.testing.assert_allclose(found, ARRAYS[f"{case}.out"], atol=2e-5, strict=True)


def reason_of(text, *args):
    with pytest.raises(MissingFacts, match="cannot be lowered") as caught:
        solve(text, *args).apply(static=True)
    assert caught.value.location.line
    return str(caught.value)


@pytest.mark.parametrize("case", CASES)
def test_a_model_becomes_tosa_with_literts_numbers(case):
    assert solve(source(case)).exact or case.startswith("keras")  # tfl.slice has no rule
    is_own_size = f"%arg0: tensor<{case.partition('.')[2]}x" in source(case)
    text = solve(source(case) if is_own_size else opened(case), facts(case)).apply(static=True).text
    assert not re.search('"tfl|custom', text)
    # The converter's own loops use values from outside, which validation refuses.
    verified(text, "mlir-opt-22", *VALIDATE_8K * ("while_loop" not in text))
    assert_right(text, case)
    assert solve(text).apply().text == text


@pytest.mark.parametrize(
    ("name", "inputs", "result"),
    [
        ("lstm_everything", "NxTx3", "(N, T, 2)"),
        ("lstm_time_major", "TxNx3", "(T, N, 4)"),
        ("mediapipe_same", "NxHxWx3", "(N, 2*H, 3*W, 2)"),
        ("mediapipe_valid", "NxHxWx3", "(N, 2*H + 1, 3*W, 2)"),
    ],
)
def test_symbols_pass_through(name, inputs, result):
    solution = solve(opened(name), f"arg0:{inputs}")
    assert (texts(solution.results), solution.conditions, solution.exact) == ([result], [], True)


@pytest.mark.parametrize(
    ("case", "inputs"),
    [("lstm_everything.3x7x3", "?x7x3"), ("lstm_time_major.7x3x3", "7x?x3"), ("mediapipe_odd.3x5x7x3", "?x?x?x3")],
)
def test_dims_that_the_lowering_does_not_need_may_stay_open(case, inputs):
    text = solve(opened(case), f"arg0:{inputs}").apply().text
    assert not re.search('"tfl|custom', verified(text))
    assert_right(text, case)


def test_an_lstm_waits_for_its_length_and_then_says_that_it_forgets():
    assert not solve(opened("lstm_stacked"), "arg0:1x?x3").apply().changes
    assert "starts afresh" in texts(solve(source("lstm_stacked")).apply().changes)[1]


def test_an_int8_lstm_stays_with_states_for_the_new_batch():
    text = re.sub("dense<[^>]*>", "dense<1>", opened("lstm_stacked")).replace("xf32", "xi8")
    solution = solve(text, "arg0:3x9x3")
    assert (solution.exact, texts(solution.results)) == (True, ["(3, 9, 4)"])
    assert verified(solution.apply().text).count("tensor<3x4xi8>, tensor<3x4xi8>, none") == 2
    assert "it is quantised" in reason_of(text, "arg0:3x9x3")


def with_states_as_inputs(text, type):
    names = re.findall(rf'(%[0-9]+) = "tosa.const".*{STATE}', text)
    text = re.sub(f".*{STATE}.*\n", "", text).replace("tensor<1x4xf32>", type)
    text = re.sub(r"attributes \{tf.entry_function.*\}\}", "", text)
    return text.replace(") -> ", "".join(f", {name}: {type}" for name in names) + ") -> ", 1)


def test_states_that_are_inputs_are_tied_to_the_batch_and_used():
    text, case = with_states_as_inputs(opened("lstm_diagonal"), "tensor<?x4xf32>"), "lstm_diagonal.3x7x3"
    assert texts(solve(text, "arg0:Nx7x3").inputs) == ["(N, 7, 3)", "(N, 4)", "(N, 4)"]
    lowered = solve(text, facts(case)).apply(static=True).text
    given, wanted, zeros = ARRAYS[f"{case}.in"], ARRAYS[f"{case}.out"], np.zeros((3, 4), "f4")
    np.testing.assert_allclose(run(lowered, given, zeros, zeros)[0], wanted, atol=2e-5)
    for states in (zeros + 1, zeros), (zeros, zeros + 1):
        assert not np.allclose(run(lowered, given, *states)[0], wanted, atol=1e-2)


def test_a_users_rule_for_mediapipes_op_wins_and_its_op_stays():
    own = rule("tosa.custom:Convolution2DTransposeBias")(lambda op: (1, 9, 9, 2))
    text = solve(opened("mediapipe_same"), "arg0:1x4x6x3", rules=own).apply(static=True).text
    assert re.search("tosa.custom .* -> tensor<1x9x9x2xf32>", text)


@pytest.mark.parametrize(
    "change",
    [("dense<1> : tensor<i32>", "dense<2> : tensor<i32>"), ("dense<0> : tensor<3xi32>", "dense<1> : tensor<3xi32>")],
)
def test_slices_that_do_not_store_one_row_stay(change):
    assert "'tfl.slice' cannot be lowered" in reason_of(source("keras_loops").replace(*change))


@pytest.mark.parametrize("case", ["lstm_stacked.1x5x3", "mediapipe_same.1x4x6x3", "sparse_rows.1x8"])
def test_forgotten_types_do_not_stop_a_lowering(case):
    assert_right(lowered := solve(source(case), facts(case), forget=True).apply(static=True).text, case)
    assert not re.search('"tfl|custom', lowered)


@pytest.mark.parametrize("case", ["lstm_stacked.1x5x3", "mediapipe_same.1x4x6x3", "sparse_blocks.1x8"])
def test_a_static_model_takes_another_batch(case):
    given, wanted = (ARRAYS[f"{case}.{side}"] for side in ("in", "out"))
    batch = np.concatenate([-given, given, 2 * given])
    text = solve(source(case), [batch.shape], resize=True).apply(static=True).text
    np.testing.assert_allclose(run(text, batch)[0][1:2], wanted, atol=2e-5)


LSTM, ROWS, BLOCKS = source("lstm_stacked"), source("sparse_rows"), source("sparse_blocks")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LSTM.replace("tensor<1x5x", "tensor<1x1x"), "the state that TFLite keeps between calls"),
        (LSTM.replace("tensor<1x5x", "tensor<1x4097x"), "more than 4096 steps"),
        (LSTM.replace('"TANH"', '"NONE"'), "without an activation"),
        (LSTM.replace('"TANH"', '"SIGN_BIT"'), "no activation SIGN_BIT"),
        (LSTM.replace("cell_clip = ", "cell_clip = -"), "'cell_clip' must be"),
        (re.sub("dense<[^>]*>", "dense<1>", LSTM).replace("<4x3xf32>", "<4x3xi8>"), "it is quantised"),
        (with_states_as_inputs(source("lstm_diagonal"), "tensor<2x4xf32>"), "for another batch"),
        (source("mediapipe_valid").replace(r"\03", r"\04"), "kernel is smaller than its stride"),
        (ROWS.replace("order = [0, 1]", "order = [0, 0]"), "must name each axis once"),
        (ROWS.replace("SPARSE_CSR", "OTHER"), "must describe each axis"),
        (ROWS.replace("dense_size = 24", "dense_size = 23"), "is 23, for an axis of 24"),
        (ROWS.replace("segments = [0, ", "segments = ["), "has 24 entries, not 25"),
        (ROWS.replace("segments = [0, 2, 5", "segments = [0, 5, 2"), "must rise"),
        (ROWS.replace("indices = [1, ", "indices = ["), "must end at"),
        (ROWS.replace("indices = [1, ", "indices = [8, "), "outside an axis of 8"),
        (ROWS.replace("indices = [1, ", "indices = [4, "), "repeated"),
        (re.sub(r"data = dense<[^>]*>", "data = dense_resource<__elided__>", ROWS), "does not hold the 44 entries"),
        (BLOCKS.replace("dense_size = 4", "dense_size = 5"), "blocks must divide"),
        (re.sub(r"\b24\b|(?<=[<x])24", str(2**40), ROWS), "from 1 to 268435456 elements"),
    ],
    ids=range(19),
)
def test_static_says_why_not(text, words):
    assert words in reason_of(text)
    assert not solve(text).apply().changes or "quantised" in words
