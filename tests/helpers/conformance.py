"""Arm's generator, reference model and verifier as judges of `run`.

In full: `python tests/helpers/conformance.py [FOLDER [BATCH...]]`. Integers must equal the reference model's, and
floats must pass the verifier against its results in float64.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np
from reference_model import Faults, generate

import tosashape
from support import tool

VALID = "--tosa-version 1.0.0 --extension all --test-type positive --maximum-tests 2"
# The generator's arguments, by batch. Its special tests bring NaNs, infinities, subnormals and whole ranges.
BATCHES = {
    "small": f"{VALID} --tensor-dim-range 1,8",
    "fft": f"{VALID} --filter ^r?fft2d$ --target-shape 2,32,16 1,8,128 4,256,1 1,64,64",
    # It tests a sum of floats only where there are a thousand of them.
    "sums": f"{VALID} --filter ^(matmul|reduce_sum)$ --target-shape 4,32,40 2,70,33",
    "windows": f"{VALID} --filter ^(avg_pool2d|(depthwise_|transpose_)?conv2d)$ --target-shape 1,17,15,16 "
    "--conv-kernel 3,3 --max-conv-dilation 1 --max-conv-stride 2 --max-pooling-kernel 2 --max-pooling-stride 2",
}
UNDEFINED = "the reference model gives no result"


def graphs_of(folder, arguments):
    """The generator also makes graphs of TOSA 1.1's draft. Of those, the block-scaled ones are not run."""
    return [graph for graph in generate(folder, arguments) if not re.search("block_scaled|_bs32", graph.name)]


def reference(graph, *flags):
    command = [tool("tosa_reference_model"), "--test_desc", graph / "desc.json", *flags]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def save(path, array):
    """As Arm's tools tell the two fp8 types apart."""
    np.save(path, array.view("u1") if array.dtype.name == "float8_e5m2" else array)


def load(path, type):
    return np.load(path).view("V1") if type.element == "f8E5M2" else np.load(path)


def judge(graph):
    """What is wrong, if anything."""
    test = json.loads((graph / "desc.json").read_text())
    model = tosashape.load(graph / "test.tosa")
    function = model.module.functions[0]
    types = dict(zip(function.input_names, function.input_types))
    is_float = any("FP" in each or "BF" in each for each in test["test_details"]["output_types"])
    if not reference(graph, *["--precise_mode=1"] * is_float):
        return UNDEFINED
    try:
        inputs = {name: load(graph / file, types[name]) for name, file in zip(test["ifm_name"], test["ifm_file"])}
        outputs = dict(zip(function.result_names, model.run(**inputs)))
    except tosashape.Error as error:
        return f"refused: {error.message}"
    for name, file in zip(test["ofm_name"], test["ofm_file"]):
        if not is_float:
            if not np.array_equal(outputs[name], np.load(graph / file)):
                return "other integers"
            continue
        save(graph / "ours.npy", outputs[name])
        command = [tool("tosa_verify"), "--test_desc", graph / "desc.json", "--ofm_name", name]
        command += ["--imp_result_file", graph / "ours.npy", "--ref_result_file", graph / file]
        command += ["--bnd_result_file", graph / f"bounds_{file}"] * test["test_requirements"]["bounds_file_required"]
        if status := subprocess.run(command, capture_output=True, check=False).returncode:
            return "not compliant" if status == 2 else "the verifier fails"
    return ""


def main(folder, batches):
    judged, faults = Counter(), Faults()
    for batch in batches:
        for graph in graphs_of(folder / batch, BATCHES[batch]):
            op = re.sub(r"_[0-9x]+$", "", graph.parent.name)
            judged[op] += 1
            if fault := judge(graph):
                faults.add(graph, op, re.sub(r"(?<![a-zA-Z0-9])-?[0-9]+", "N", fault))
        print(f"after {batch}: {judged.total()} graphs of {len(judged)} kinds", flush=True)
    total, undefined = faults.report(UNDEFINED)
    print(f"{total - undefined} disagreements; {undefined} graphs have no defined result")
    return total > undefined


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch), sys.argv[2:] or BATCHES))
