"""`tosashape run` beside Arm's reference model, as whole processes on one thread."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

import classifiers
import numpy as np
from measure import TOSASHAPE, processes
from targets import Ratio

import tosashape

_ONE_THREAD = ["env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"]
_PEAKS = 5  # times `peak_bytes` that memory may reach, beyond twice the weights and a run of almost nothing
_NETWORKS = {
    "f32 ResNet-50": (classifiers.resnet50, 1 / 8),
    "int8 MobileNetV2": (classifiers.mobilenet_v2, 1),
}
_TINY = """func.func @main(%x: tensor<1x1x1xf32>) -> tensor<1x1x1xf32> {
  %y = "tosa.abs"(%x) : (tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  return %y : tensor<1x1x1xf32>
}"""


def _reference_model() -> Path | None:
    """The binary itself, since the console script adds Python's start to its time."""
    package = importlib.util.find_spec("tosa_tools")
    folders = package.submodule_search_locations if package else None
    return Path(folders[0], "bin", "tosa_reference_model") if folders else None


def running(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    """Each of our runs also compares its output with the reference model's, and a mismatch ends the benchmark."""
    if (reference := _reference_model()) is None:
        print("running: skipped, since tosa-tools is not installed", file=sys.stderr)
        return
    text, binary, image, data = (scratch / name for name in ("net.mlir", "net.tosa", "image.npy", "data.npz"))
    ours = [*_ONE_THREAD, TOSASHAPE, "run"]
    text.write_text(_TINY)
    tosashape.load(text).save(binary)
    np.save(image, np.ones((1, 1, 1)))
    idle = processes([*ours, binary, image], [*ours, text, image], rounds=1)
    for name, (network, target) in _NETWORKS.items():
        text.write_text(network())
        tosashape.load(text).save(binary)
        solution = tosashape.solve(tosashape.load(binary))
        function, is_float = solution.answer.function, name.startswith("f32")
        pixels = np.random.default_rng(0).integers(-128, 128, solution.inputs[0].dims, np.int8)
        np.save(image, pixels / np.float32(64) if is_float else pixels)
        theirs = [*_ONE_THREAD, reference, "--tosa_file", binary, "--output_dir", scratch, "--ofm_file", "scores.npy"]
        theirs += ["--ifm_name", function.input_names[0], "--ifm_file", image, "--ofm_name", function.result_names[0]]
        processes(theirs, rounds=0)
        np.savez(data, in0=np.load(image), out0=np.load(scratch / "scores.npy"))
        exactly = [] if is_float else ["--tolerance", "0"]
        *costs, beside = processes([*ours, binary, data, *exactly], [*ours, text, data, *exactly], theirs, rounds=3)
        budget = 2 * solution.cost.weight_bytes + _PEAKS * solution.cost.peak_bytes
        for path, cost, least in zip((binary, text), costs, idle):
            work = f"run, {name} as {path.suffix}"
            yield Ratio(work, "ms", cost.seconds * 1e3, beside.seconds * 1e3, target)
            yield Ratio(f"{work}: added memory", "MB", (cost.memory - least.memory) / 1e6, budget / 1e6, 1)
