"""Arm's test generator and reference model as judges. In full: `python tests/helpers/reference_model.py [FOLDER]`.

A valid graph has its inner and result shapes erased. We must find them again, and the reference model must run the
file that we write. A graph that is invalid for a reason of shape must be a conflict.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import tosashape
from support import tool
from tosashape.ir.formats.flatbuffer.contents import Graph
from tosashape.ir.formats.flatbuffer.heads import new_head
from tosashape.ir.formats.flatbuffer.tables import Edit
from tosashape.ir.formats.flatbuffer.vocabulary import GRAPH, op_name

SMALL = "--extension all --tensor-dim-range 1,8"
VALID = f"{SMALL} --test-type positive --maximum-tests 2 --no-special-tests"
INVALID = f"{SMALL} --test-type negative --target-dtype fp32 int32 int8 bool shape"
WINDOWS = "--test-type negative --tosa-version 1.0.0 --target-dtype fp32 --tensor-dim-range 1,8"
# The generator's arguments, by batch. With its defaults it makes nothing for the ops of the later valid batches.
BATCHES = {
    "valid": VALID,
    "valid_filters": f"{VALID} --filter ^(depthwise|transpose)_conv2d$ --conv-kernel 3,3",
    "valid_matrices": "--extension all --no-special-tests --maximum-tests 2 --filter ^matmul_t_block_scaled$",
    "valid_fft": "--extension all --no-special-tests --filter ^r?fft2d$ --target-shape 2,32,16 1,8,128 4,256,1",
    "valid_blocks": "--extension all --test-type positive --no-special-tests --maximum-tests 2 --conv-kernel 1,1 "
    "--filter ^conv2d_block_scaled$ --target-shape 1,3,4,32",
    **{
        f"invalid_{op}": f"{INVALID} --filter ^{op}$"
        for op in """add mul select abs reshape slice pad tile transpose reverse concat matmul max_pool2d avg_pool2d
            resize gather scatter argmax reduce_sum fft2d rfft2d cond_if while_loop table dim add_shape slice_shape
            concat_shape assert_equal_shape row_gather matmul_t""".split()  # noqa: SIM905
    },
    **{
        f"invalid_{op}": f"{WINDOWS} --filter ^{op}$ --conv-kernel {'2,1,1' if op == 'conv3d' else '3,3'}"
        for op in ("conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d")
    },
}
MOST_ALIKE = 12  # invalid graphs for one op and one reason; the generator makes hundreds of some
NOT_OF_SHAPE = re.compile(
    r"Type|ZeroPoint|Wrong(Input|Output)List|NotMatchingBool|MaxSmallerMin|Round|Unsigned|NoInputList"
)
# As in LLVM, branches may differ in shape, and a branch or a loop's body that cannot run is only a warning.
LEGAL_HERE = re.compile(r"CondIf\w+(Then|Else)GraphMismatch|InputListBodyGraph\w+Mismatch")
BY_DESIGN = "accepted by design"


def generate(folder, arguments, seed=1):
    """The graphs' folders. The generator gives up on some ops part of the way; what it made until then counts."""
    if not folder.exists():
        command = [tool("tosa_verif_build_tests"), "-o", folder, "--seed", str(seed), *arguments.split()]
        subprocess.run(command, capture_output=True, check=False)
    return sorted(path.parent for path in folder.glob("*/*/desc.json"))


def run_model(graph, file):
    """The reference model's exit status for `file`, on the inputs of a generated graph."""
    command = [tool("tosa_reference_model"), "--test_desc", graph / "desc.json", "--tosa_file", file]
    return subprocess.run([*command, "--output_tensors=0"], capture_output=True, check=False).returncode


def erased(data):
    """Unranked everywhere, but for the graph's inputs and constants."""
    graph = Graph(data)

    def erase(block):
        constants = [each["outputs"] for each in block["operators"] if op_name(each["op"]) == "const"]
        kept = {name for names in constants for name in names} | set(block["inputs"] if block is graph.main else ())
        blank = {"shape": (), "is_unranked": True}
        return Edit(
            block, {"tensors": [Edit(each, {} if each["name"] in kept else blank) for each in block["tensors"]]}
        )

    regions = [Edit(region, {"blocks": list(map(erase, region["blocks"]))}) for region in graph.root["regions"]]
    return new_head(data, Edit(graph.root, {"regions": regions}), GRAPH, b"TOSA") + data


def tensor_shapes(data):
    return {
        (block["name"], each["name"]): None if each["is_unranked"] else each["shape"]
        for region in Graph(data).root["regions"]
        for block in region["blocks"]
        for each in block["tensors"]
    }


def judge_valid(graph):
    """What is wrong, if anything."""
    data = (graph / "test.tosa").read_bytes()
    try:
        tosashape.solve(tosashape.parse(data))
        written = b"".join(tosashape.solve(tosashape.parse(erased(data))).apply().chunks())
    except tosashape.Error as error:
        return f"refused: {error.message}"
    if tensor_shapes(written) != tensor_shapes(data):
        return "other shapes"
    (graph / "ours.tosa").write_bytes(written)
    status = run_model(graph, "ours.tosa")
    # Some generated inputs fail a REQUIRE, whatever the shapes.
    return "" if status == 0 or status == run_model(graph, "test.tosa") == 1 else "the model does not run our file"


def reason_of(graph):
    return graph.name.partition("_ERRORIF_")[2].partition("_")[0]


def judge_invalid(graph):
    try:
        tosashape.solve(tosashape.load(graph / "test.tosa"), level="8k")  # as the model does
    except tosashape.ShapeConflict:
        return ""
    except tosashape.Error as error:
        return f"refused: {error.message}"
    if LEGAL_HERE.fullmatch(reason_of(graph)):
        return BY_DESIGN
    return "accepted" if run_model(graph, "test.tosa") else "accepted, as by the model"


def verdicts(graphs):
    """For each graph that is ours to judge: its kind, and what is wrong."""
    seen = Counter()
    for graph in graphs:
        if not json.loads((graph / "desc.json").read_text())["expected_failure"]:
            yield graph, "valid", judge_valid(graph)
        elif not NOT_OF_SHAPE.search(reason_of(graph)):
            seen[key := (graph.parent.name, reason_of(graph))] += 1
            if seen[key] <= MOST_ALIKE:
                yield graph, "invalid", judge_invalid(graph)


class Faults:
    """Counts the graphs that fail alike. A key ends with the fault."""

    def __init__(self):
        self._graphs = defaultdict(list)

    def add(self, graph, *key):
        self._graphs[key].append(graph)

    def report(self, excused):
        """Prints an example of each kind. Gives the number of faults, and of those that are `excused`."""
        for key, graphs in self._graphs.items():
            print(len(graphs), *key, f"(such as {graphs[0].name})")
        faults = [key[-1] for key, graphs in self._graphs.items() for _ in graphs]
        return len(faults), faults.count(excused)


def main(folder, batches):
    counts, faults = Counter(), Faults()
    for batch in batches:
        for graph, kind, fault in verdicts(generate(folder / batch, BATCHES[batch])):
            counts[kind] += 1
            if fault:
                faults.add(graph, kind, graph.parent.name, reason_of(graph), re.sub("[0-9]+", "N", fault))
        print(f"after {batch}: {counts['valid']} valid, {counts['invalid']} invalid", flush=True)
    total, intended = faults.report(BY_DESIGN)
    print(f"{total} disagreements, {intended} of them by design")
    return total > intended


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch), sys.argv[2:] or BATCHES))
