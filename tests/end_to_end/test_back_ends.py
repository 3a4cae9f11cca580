"""A stock export goes to another size and to a back end in one command, and gives the framework's numbers there."""

import re
import subprocess

import numpy as np
import pytest
from arm_tools import evaluated

from support import ROOT, cli, tool

DATA = ROOT / "tests" / "data" / "deployment"
RESIZE = "infer", DATA / "mobilenet_int8.static.mlir", "--resize", "-i", "x:1x96x128x3"
CASE = np.load(DATA / "mobilenet_int8.larger.npz")


@pytest.fixture(scope="module")
def flatbuffer(tmp_path_factory):
    tool("tosa-translate")
    path = tmp_path_factory.mktemp("resized") / "model.tosa"
    done = cli(*RESIZE, "-o", path)
    assert done.returncode == 0, done.stderr
    return path


def test_vela_puts_every_operator_on_the_npu(flatbuffer):
    done = subprocess.run([tool("vela"), flatbuffer], cwd=flatbuffer.parent, capture_output=True, text=True, check=True)
    counts = dict(re.findall(r"(\w+) operators = ([0-9]+)", done.stdout))
    assert int(counts["CPU"]) == 0 < int(counts["NPU"])


def test_the_reference_model_gives_tflites_numbers(flatbuffer):
    np.testing.assert_array_equal(evaluated(flatbuffer, {"x": CASE["in0"]})[0], CASE["out0"])


def test_iree_runs_the_generic_form(tmp_path):
    compiler, runner = tool("iree-compile"), tool("iree-run-module")
    assert cli(*RESIZE, "--generic", "-o", tmp_path / "model.mlir").returncode == 0
    np.save(tmp_path / "in.npy", CASE["in0"])
    target = "--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=vmvx"
    subprocess.run([compiler, *target, "model.mlir", "-o", "model.vmfb"], cwd=tmp_path, check=True)
    flags = "--device=local-sync --module=model.vmfb --function=main --input=@in.npy --output=@out.npy"
    subprocess.run([runner, *flags.split()], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), CASE["out0"])
