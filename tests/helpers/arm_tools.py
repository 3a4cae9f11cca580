"""A .tosa file as Arm's own tools see it and run it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import tool


def schema():
    """It lies beside the real tosa-opt. In another environment, PATH leads only to a launcher for that."""
    folder = Path(tool("tosa-opt")).resolve().parent
    places = [folder / "tosa.fbs", *folder.parent.glob("lib/python*/*-packages/tosa_tools/bin/tosa.fbs")]
    return next(filter(Path.is_file, places), None) or pytest.skip("tosa.fbs is absent")


def as_json(path):
    command = [tool("flatc"), "--json", "--strict-json", "--raw-binary", "-o", path.parent, schema(), "--", path]
    subprocess.run(command, check=True)
    return json.loads(path.with_suffix(".json").read_text())


def main_block(graph):
    return graph["regions"][0]["blocks"][0]


def evaluated(path, inputs):
    """The reference model's outputs."""
    outputs = main_block(as_json(path))["outputs"]
    for index, array in enumerate(inputs.values()):
        np.save(path.parent / f"in{index}.npy", array)
    job = {"tosa_file": path.name, "ifm_name": list(inputs), "ifm_file": [f"in{at}.npy" for at in range(len(inputs))]}
    job |= {"ofm_name": outputs, "ofm_file": [f"out{at}.npy" for at in range(len(outputs))]}
    (path.parent / "desc.json").write_text(json.dumps(job))
    done = subprocess.run([tool("tosa_reference_model"), "--test_desc", path.parent / "desc.json"], capture_output=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return [np.load(path.parent / name) for name in job["ofm_file"]]
