"""`--check` and `--choose`, on small programs and on the exports that have a twin."""

import json
from collections import Counter

import numpy as np
import pytest
from exporter import CHANNELS, OLD, exported, resize
from interpreter import run
from program_writer import sample

import tosashape
from support import EXAMPLES, ROOT, SHARED, cli, needs_shared
from tosashape.resizing import checking

ROWS = EXAMPLES / "first_rows.mlir"
TWINS = SHARED / "twins"
ENTRIES = json.loads((TWINS / "manifest.json").read_text()) if TWINS.is_dir() else []


def rows(length, source, prefix=""):
    x = sample((1, length, 7))
    return {f"{prefix}in0": x, f"{prefix}out0": source(x)}


def checked(data, inputs=(), path=ROWS, **options):
    return tosashape.solve(tosashape.load(path), inputs, resize=True, check=data, **options)


@pytest.mark.parametrize(
    "source", [lambda x: x[:, :16], lambda x: x[:, :-4], lambda x: x[:, : x.shape[1] * 4 // 5], lambda x: x[:, -20:-4]]
)
def test_the_data_gives_the_size_and_the_answer(source):
    data = rows(40, source)
    np.testing.assert_equal(run(checked(data).apply().text, data["in0"])[0], data["out0"])


def test_it_answers_for_another_size_too():
    assert checked(rows(40, lambda x: x[:, :-4]), "x:2x100x7").results == [(2, 96, 7)]
    assert checked(rows(40, lambda x: x[:, :-4]), "x:1xSx7").results[0][1] == tosashape.symbol("S") - 4


def test_what_it_cannot_tell_apart_stays_a_question():
    with pytest.raises(tosashape.ShapeConflict) as raised:
        checked(rows(20, lambda x: x[:, :16]), "x:1x40x7")
    assert [option.name for option in raised.value.questions[0].options] == ["margins", "length"]


def test_short_data_does_not_rule_out_a_longer_window():
    path = ROOT / "tests/data/resize/sliding_window.tosa"
    x = sample((1, 20, 6))
    (y,) = tosashape.solve(tosashape.load(path), [x.shape], resize=True, choose="mask=causal").apply().run(x)
    (question,) = checked({"in0": x, "out0": y}, "arg0:1x30x6", path).questions
    names = [option.name for option in question.options]
    assert ("causal" in names, "window:29" in names, "window:16" in names) == (True, True, False)


def test_every_case_must_match():
    data = rows(40, lambda x: x[:, :16], "a.") | rows(30, lambda x: x[:, :-4], "b.")
    with pytest.raises(tosashape.UsageError, match=r"several sizes.*arg0:1x40x7 \(a\), arg0:1x30x7 \(b\)"):
        checked(data)
    with pytest.raises(tosashape.ShapeConflict):
        checked(data, "x:1x40x7")


def test_a_mismatch_names_the_closest_and_writes_nothing(tmp_path):
    np.savez(tmp_path / "d.npz", **rows(40, lambda x: x[:, :16] * 1.02))
    done = cli("infer", ROWS, "--resize", "--check", tmp_path / "d.npz", "-o", tmp_path / "o.mlir")
    assert (done.returncode, (tmp_path / "o.mlir").exists()) == (1, False)
    assert "the closest --choose slice.1=length: largest error" in done.stderr
    assert checked(tmp_path / "d.npz", tolerance=0.05).results == [(1, 16, 7)]


def test_shapes_rule_options_out_before_anything_runs():
    stages = []
    checked(rows(40, lambda x: x[:, :-4]), progress=stages.append)
    assert stages == ["checking run 1 of at most 500"]


def test_the_search_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(checking, "MOST_RUNS", 3)
    path = ROOT / "tests/data/resize/sliding_window.tosa"
    with pytest.raises(tosashape.ShapeConflict, match=r"(?s)3 were run.*stops at 3 runs"):
        checked(path.with_suffix(".npz"), path=path)


def test_the_data_is_never_written_over(tmp_path):
    np.savez(data := tmp_path / "d.npz", **rows(40, lambda x: x[:, :16]))
    before = data.read_bytes()
    assert (cli("infer", ROWS, "--resize", "--check", data, "-o", data).returncode, data.read_bytes()) == (2, before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"choose": "slices=length"}, "'slices' is no question"),
        ({"choose": "slice"}, "the options of slice are"),
        ({"choose": "slice.2=length"}, "has no question 'slice.2'"),
        ({"choose": "slice.1=length:far"}, "has no option 'length:far'"),
        ({"choose": ["slice=length", "slice=margins"]}, "two answers"),
        ({"check": {"in0": np.zeros((1, 40, 7))}}, "needs the source model's outputs"),
        ({"tolerance": 0.1}, "is for --check"),
    ],
)
def test_a_bad_answer_says_what_is_wrong(options, message):
    with pytest.raises(tosashape.UsageError, match=message):
        tosashape.solve(tosashape.load(ROWS), "x:1x40x7", resize=True, **options)


def outcome(entry, case, is_checked):
    stored = np.load(TWINS / f"{entry['name']}.npz")
    data = {key: stored[key] for key in sorted(stored) if key.startswith(f"{case}.")}
    inputs, wanted = ([array for key, array in data.items() if kind in key] for kind in (".in", ".out"))
    options = {"check": data} if is_checked else {"inputs": entry["cases"][case]["inputs"]}
    try:
        model = tosashape.solve(tosashape.load(TWINS / f"{entry['name']}.static.mlir"), resize=True, **options).apply()
    except tosashape.ShapeConflict as conflict:
        return "asked" if conflict.questions else "refused"
    pairs = list(zip(run(model.text, *inputs), wanted))
    is_right = pairs and all(a.shape == b.shape and np.abs(a - b).max() <= 2e-4 * np.abs(b).max() for a, b in pairs)
    return "right" if is_right else "wrong"


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["name"])
def test_a_twin_is_never_wrong_and_a_plain_block_is_left_in_peace(entry):
    found = {case: outcome(entry, case, is_checked=False) for case in entry["cases"]}
    assert entry["dropped_op"] or "wrong" not in found.values()
    assert not entry["plain"] or found["larger"] == found["smaller"] == "right"


@needs_shared
def test_the_data_alone_takes_nine_in_ten_twins_to_a_larger_size():
    found = {entry["name"]: outcome(entry, "larger", is_checked=True) for entry in ENTRIES}
    assert {found[entry["name"]] for entry in ENTRIES if entry["dropped_op"]} == {"refused"}
    counts = Counter(found.values())
    assert not counts["wrong"]
    assert counts["right"] >= 0.9 * len(ENTRIES), {name: each for name, each in found.items() if each != "right"}


def test_ops_that_look_alike_can_have_answers_of_their_own():
    text = ROWS.read_text().replace("-> tensor<1x16x7xf32> {", "-> (tensor<1x16x7xf32>, tensor<1x16x7xf32>) {")
    line = next(each for each in text.splitlines() if "tosa.slice" in each)
    text = text.replace("  return %0 : ", f"{line.replace('%0', '%1')}\n  return %0, %1 : tensor<1x16x7xf32>, ")
    model, x = tosashape.parse(text), sample((1, 40, 7))
    with pytest.raises(tosashape.ShapeConflict, match=r"2 ops alike; slice.1.2 would"):
        tosashape.solve(model, [x.shape], resize=True)
    answered = tosashape.solve(model, [x.shape], resize=True, choose=["slice.1=length", "slice.1.2=margins"])
    found = tosashape.solve(model, "x:1x50x7", resize=True, check={"in0": x, "out0": x[:, :16], "out1": x[:, :-4]})
    assert (answered.results, found.results) == ([(1, 16, 7), (1, 36, 7)], [(1, 16, 7), (1, 46, 7)])


def data_of(source, length):
    x = sample((1, length, CHANNELS))
    return {"in0": x, "out0": run(exported(source, length), x)[0]}


def options_left(source, length, **options):
    with pytest.raises(tosashape.ShapeConflict) as raised:
        resize(source, 1, length, CHANNELS, **options).apply()
    assert "the data does not tell these apart" in str(raised.value)
    return [option.name for option in raised.value.questions[0].options]


def test_a_total_that_is_passed_is_not_ruled_out():
    def padded(w, x, n):
        return w.padded(x, 0, OLD + 4 - n)

    assert "total" in options_left(padded, 40, check=data_of(padded, 9))


def test_even_cells_do_not_show_how_uneven_ones_are_made():
    def pooled(w, x, n):
        return w.reshape(w.pool("max", w.part(x, 0, n - n % 3) if n % 3 else x, n // 3), 1, 3, CHANNELS)

    assert options_left(pooled, 20, check=data_of(pooled, 18)) == ["cells:adaptive", "cells:equal"]
    data = data_of(pooled, 20)
    written = resize(pooled, 1, 20, CHANNELS, check=data).apply().text
    np.testing.assert_equal(run(written, data["in0"])[0], data["out0"])


def test_zeros_settle_nothing():
    data = {"in0": np.zeros((1, 40, 7), "f4"), "out0": np.zeros((1, 16, 7), "f4")}
    assert checked(data).results == [(1, 16, 7)]
    ramp = tosashape.load(EXAMPLES / "ramp.mlir")
    x = np.zeros((1, 9), "f4")
    with pytest.raises(tosashape.ShapeConflict, match="does not tell these apart"):
        tosashape.solve(ramp, resize=True, check={"in0": x, "out0": x}).apply()


def test_data_in_another_layout_is_named():
    with pytest.raises(tosashape.ShapeConflict, match="outputs shaped 1x7x36"):
        checked(rows(40, lambda x: x[:, :-4].swapaxes(1, 2)))
    with pytest.raises(tosashape.ShapeConflict, match=r"in0 is 1x3x96x128.*transpose it"):
        checked({"in0": sample((1, 3, 96, 128)), "out0": sample((1, 10))}, path=EXAMPLES / "resnet.mlir")


def test_a_number_that_does_not_fit_the_file_is_refused():
    with pytest.raises(tosashape.UsageError, match="no option 'multiple:7'"):
        resize(lambda w, x, n: w.padded(x, 0, -n % 8), 1, 20, CHANNELS, choose="pad=multiple:7")
