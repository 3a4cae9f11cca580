"""The commands under `--resize`, and what they say of it where it was not given."""

import json
import re

import pytest
from exporter import CHANNELS, OLD, exported

import tosashape
from support import EXAMPLES, ROOT, cli

CASES = ROOT / "tests/data/resize"
HOLDING = {
    "3x12x5": lambda w, x, n: w.op("slice", [x, w.const_shape(0, 0, 1), w.const_shape(1, n, 2)]),
    "1x19x5": lambda w, x, n: w.part(x, 1, n - 3),
    "1x21x5": lambda w, x, n: w.times(w.total(w.total(x, 2)), 1 / (n * CHANNELS)),
    "1x24x5": lambda w, x, n: w.reshape(w.op("add", [w.pool("avg", x, n), w.pool("max", x, n)]), 1, CHANNELS),
    "1x20x5": lambda w, x, n: w.total(w.reshape(x, n // 2, 2, CHANNELS)),
}


def test_the_command_line_gives_readings_and_pins_by_the_files_own_lines():
    (function,) = json.loads(cli("show", EXAMPLES / "resnet.mlir", "--resize", "--json").stdout)["functions"]
    lines = (EXAMPLES / "resnet.mlir").read_text().splitlines()
    (mean,) = [each["lines"] for each in function["readings"] if each["kind"] == "mean"]
    assert ["tosa.mul" in lines[line - 1] for line in mean] == [True]
    assert [(pin["op"], pin["dims"]) for pin in function["pins"]] == [("tosa.conv2d", [{"input": 0, "axis": 3}])]


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        (["bounds", "H", "--assume", "H <= 100"], "96"),
        (["sample", "-n", "1"], "1x16x16x3"),
        (["why", "%69[1]"], "16"),
        (["prove", "%69[1] == H // 16"], "proved"),
        (["report"], "H % 16 == 0"),
        (["infer"], "tensor<1x64x64x3xf32>"),
    ],
)
def test_every_command_works_under_it(words, answer):
    done = cli(words[0], EXAMPLES / "resnet.mlir", "--resize", *words[1:])
    assert (done.returncode, answer in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize(
    ("name", "shape", "result"),
    [("batch_baked_into_reshape", "8x18x4x4", (8, 3, 6, 4, 4)), ("static_pool", "1x12x12x4", (1, 6, 6, 4))],
)
def test_a_clash_names_the_flag_that_resolves_it(name, shape, result):
    model = tosashape.load(CASES / f"{name}.mlir")
    with pytest.raises(tosashape.ShapeConflict, match="fit with --resize"):
        tosashape.solve(model, [shape])
    assert tosashape.solve(model, [shape], resize=True).results == [result]


def test_the_flag_is_not_named_where_it_would_fail():
    with pytest.raises(tosashape.ShapeConflict) as raised:
        tosashape.solve(tosashape.load(EXAMPLES / "lenet.mlir"), ["1x128x128x3"])
    assert "--resize" not in str(raised.value)


def test_a_height_that_leaks_into_the_batch():
    model = tosashape.load(CASES / "pixel_shuffle_baked.mlir")
    assert ["leak into the batch" in each.message for each in tosashape.solve(model, ["1x12x8x4"]).warnings] == [True]
    assert tosashape.solve(model, ["1x6x8x4"]).warnings == []
    assert tosashape.solve(model, ["1x12x8x4"], resize=True).results == [(1, 24, 16, 1)]
    with pytest.raises(tosashape.ShapeConflict) as raised:
        tosashape.solve(model, ["1x11x8x4"])
    assert raised.value.conflicts[0].suggestions[0] == {"arg0": (1, 6, 8, 4)}


@pytest.mark.parametrize("size", HOLDING)
def test_forgetting_types_is_no_way_to_another_size(size):
    edited = exported(HOLDING[size], OLD).replace("1x12x5", size, 1)
    with pytest.raises(tosashape.ShapeConflict, match="with --resize"):
        tosashape.solve(tosashape.parse(edited), forget=True)


def test_forgetting_types_still_repairs_what_holds_no_size():
    edited = exported(lambda w, x, n: w.total(x), OLD).replace("1x12x5", "3x20x5", 1)
    assert tosashape.solve(tosashape.parse(edited), forget=True).results == [(3, 1, 5)]


def test_interpolation_without_resize_is_refused():
    with pytest.raises(tosashape.UsageError, match="give --resize too"):
        tosashape.solve(tosashape.load(EXAMPLES / "resnet.mlir"), interpolation="size")


def test_a_missing_attribute_that_only_resizing_reads_is_a_located_error():
    text = (ROOT / "tests/data/deployment/mobilenet_int8.static.mlir").read_text()
    with pytest.raises(tosashape.ReadError, match=r":\d+:\d+: error: 'tosa.rescale': .*'rounding_mode' is missing"):
        tosashape.solve(tosashape.parse(re.sub(r", rounding_mode = \w+", "", text)), resize=True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--choose", "slice=length"], "an answer needs a size"),
        (["--interpolation", "size"], "an answer needs a size"),
        (["--check", ""], "the name after --check is empty"),
    ],
)
def test_resizing_without_a_size_names_what_is_missing(flags, message):
    done = cli("infer", EXAMPLES / "first_rows.mlir", "--resize", *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
