"""`--strict`, with every command that solves."""

import json

import pytest

from support import EXAMPLES
from tosashape.cli import main

UNET, INEXACT = (str(EXAMPLES / name) for name in ("unet.dynamic.mlir", "runtime_shape.mlir"))
ASKING = [["show"], ["cost"], ["why", "arg0_0"], ["prove", "1 == 1"], ["bounds", "1"], ["sample"]]
DEAD_BRANCH = """func.func @main(%x: tensor<?xf32>, %y: tensor<2xf32>, %c: tensor<i1>) -> tensor<2xf32> {
  %0 = "tosa.cond_if"(%c) ({
    %1 = tosa.add %x, %y : (tensor<?xf32>, tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %1 : tensor<2xf32>
  }, {
    tosa.yield %y : tensor<2xf32>
  }) : (tensor<i1>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}"""


@pytest.fixture(params=["inexact", "warning"])
def doubtful(request, tmp_path):
    (path := tmp_path / "model.mlir").write_text(DEAD_BRANCH)
    return [INEXACT] if request.param == "inexact" else [str(path), "-i", "arg0:3"]


def test_a_warning_is_also_given_as_json(capsys, tmp_path):
    (path := tmp_path / "model.mlir").write_text(DEAD_BRANCH)
    assert main(["show", str(path), "-i", "arg0:3", "--json"]) == 0
    (warning,) = json.loads(capsys.readouterr().out)["functions"][0]["warnings"]
    assert (warning["line"], warning["column"]) == (2, 8) and "cannot run" in warning["text"]


@pytest.mark.parametrize("words", ASKING, ids=lambda words: words[0])
def test_an_answer_is_printed_and_then_fails(capsys, doubtful, words):
    command, *rest = words
    assert main([command, UNET, *rest, "--strict"]) == 0
    capsys.readouterr()
    assert main([command, *doubtful, *rest, "--json"]) == 0
    lenient = json.loads(capsys.readouterr().out)
    assert main([command, *doubtful, *rest, "--json", "--strict"]) == 1
    out, err = capsys.readouterr()
    assert json.loads(out) == lenient and "[--strict]" in err


@pytest.mark.parametrize("command", ["infer", "export", "report"])
def test_nothing_is_written(tmp_path, doubtful, command):
    for package in ("pygraphviz", "jinja2") if command == "report" else ():
        pytest.importorskip(package)
    (out := tmp_path / "out.txt").write_text("old")
    assert main([command, *doubtful, "-o", str(out), "--strict"]) == 1
    assert out.read_text() == "old"
    assert main([command, UNET, "-o", str(out), "--strict"]) == 0
    assert out.read_text() != "old"


def test_a_warning_about_the_output_counts(capsys):
    assert main(["infer", UNET, "--value", "%42:[2, 2]", "--strict"]) == 1
    assert not capsys.readouterr().out
