"""The speed targets, each as a ratio to a peer or to ourselves, measured in the same run."""

from __future__ import annotations

import logging
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import chains
import networks
from measure import IS_COMPILED, MLIR_OPT, TOSASHAPE, Cost, allocated, calls, processes, without_collector
from networks import SIZE, Layer, write

import tosashape

OVERRIDE = ("-i", f"arg0:1x{SIZE}x{SIZE}x3")


class Ratio(NamedTuple):
    work: str
    unit: str
    ours: float
    beside: float
    target: float  # the most that ours / beside should be

    def row(self) -> dict[str, object]:
        ratio = self.ours / self.beside
        figures = {"ours": self.ours, "beside": self.beside, "ratio": ratio, "target": self.target}
        return {"work": self.work, "unit": self.unit, **figures, "met": "yes" if ratio <= self.target else "no"}


def _time(work: str, ours: Cost, beside: Cost, target: float) -> Ratio:
    return Ratio(work, "ms", ours.seconds * 1e3, beside.seconds * 1e3, target)


def _memory(work: str, ours: Cost, beside: Cost, target: float) -> Ratio:
    return Ratio(f"{work}: memory", "MB", ours.memory / 1e6, beside.memory / 1e6, target)


def _slowest(ratios: list[Ratio]) -> list[Ratio]:
    slowest = sorted(ratios, key=lambda each: -each.ours / each.beside)[:3]
    return [each._replace(work=f"{each.work} (among the 3 slowest)") for each in slowest]


def _infer(model: Path, scratch: Path) -> list[object]:
    return [TOSASHAPE, "infer", model, *OVERRIDE, "-o", scratch / "ours.mlir"]


def _beside_upstream(layers: list[Layer], weights: networks.Weights, scratch: Path, rounds: int) -> list[Cost]:
    dynamic = write(scratch / "dynamic.mlir", networks.residual_network(layers, weights=weights))
    sized = write(scratch / "sized.mlir", networks.residual_network(layers, static_input=True, weights=weights))
    upstream = [MLIR_OPT, "--tosa-infer-shapes", sized, "-o", scratch / "theirs.mlir"]
    return processes(_infer(dynamic, scratch), upstream, rounds=rounds)


def weights(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    for kind in ("inline", "resource"):
        ours, theirs = _beside_upstream(networks.of_megabytes(200), kind, scratch, rounds=5)
        yield _time(f"infer, 200 MB of {kind} weights", ours, theirs, 0.5)
        yield _memory(f"infer, 200 MB of {kind} weights", ours, theirs, 0.5)
    huge = write(scratch / "dynamic.mlir", networks.residual_network(networks.of_megabytes(2000), weights="resource"))
    yield _memory("infer, 2 GB of weights beside 200 MB", *processes(_infer(huge, scratch), rounds=1), ours, 1.2)


def resizing(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    sized = write(scratch / "sized.mlir", networks.residual_network(networks.of_megabytes(200), True, "inline"))
    ours = [TOSASHAPE, "infer", sized, "--resize", "-i", "arg0:4x161x193x3", "-o", scratch / "ours.mlir"]
    theirs = [MLIR_OPT, "--tosa-infer-shapes", sized, "-o", scratch / "theirs.mlir"]
    yield _time("infer --resize, 200 MB of weights", *processes(ours, theirs, rounds=5), 0.5)
    ratios = []
    for path in sorted(models.rglob("*.static.*")) if models else ():
        model = tosashape.load(path)
        inputs = tosashape.solve(model).inputs
        batch = max(shape[0] for shape in inputs)
        facts = ",".join(f"arg{at}:{[3, *shape[1:]]}" for at, shape in enumerate(inputs) if shape[0] == batch)
        with suppress(tosashape.ShapeConflict):
            tosashape.solve(model, facts, resize=True)
            plain = [TOSASHAPE, "infer", path, "-o", scratch / f"ours{path.suffix}"]
            work = f"infer --resize to batch 3 beside infer, {path.parent.name}/{path.name}"
            ratios.append(_time(work, *processes([*plain, "--resize", "-i", facts], plain, rounds=3), 3))
    yield from _slowest(ratios)


def bytecode(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    for kind in ("inline", "resource"):
        dynamic, sized = scratch / "dynamic.mlirbc", scratch / "sized.mlirbc"
        for path in (dynamic, sized):
            text = networks.residual_network(networks.of_megabytes(600), static_input=path == sized, weights=kind)
            subprocess.run([MLIR_OPT, write(scratch / "text.mlir", text), "--emit-bytecode", "-o", path], check=True)
        ours = [TOSASHAPE, "infer", dynamic, *OVERRIDE, "-o", scratch / "ours.mlirbc"]
        theirs = [MLIR_OPT, "--tosa-infer-shapes", sized, "--emit-bytecode", "-o", scratch / "theirs.mlirbc"]
        costs = processes(ours, theirs, rounds=5)
        yield _time(f"infer, 300 MB of bytecode, {kind} weights", *costs, 2)
        yield _memory(f"infer, 300 MB of bytecode, {kind} weights", *costs, 1)


def _graph(work: str, ops: int, distinct: bool, weights: networks.Weights, scratch: Path, target: float) -> Ratio:
    layers = networks.of_ops(ops, distinct, weights)
    return _time(work, *_beside_upstream(layers, weights, scratch, 3 if ops > 7000 else 11), target)


def graphs(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    for ops, target in ((200, 2), (1000, 2), (7000, 1.5), (100_000, 1)):
        yield _graph(f"infer, {ops:,} ops", ops, False, "none", scratch, target)
    for what, weights in (("layers", "none"), ("layers and constants", "numbers")):
        for ops, compiled_target in ((200, 2), (1000, 2), (7000, 1.2), (100_000, 1)):
            work = f"infer, {ops:,} ops, all {what} different" + (", compiled" if IS_COMPILED else "")
            yield _graph(work, ops, True, weights, scratch, compiled_target if IS_COMPILED else 2)
    real = {"tflite/resnet50.dynbatch": 2, "torch-mlir/mobilenet_v2.dynbatch": 2, "torch-mlir/llama_deep.static": 1.5}
    for name, target in real.items():
        if models and (path := models / f"{name}.mlir").exists():
            facts = ["--set", "N=1"] if "dynbatch" in name else []
            ours = [TOSASHAPE, "infer", path, *facts, "-o", scratch / "ours.mlir"]
            theirs = [MLIR_OPT, "--tosa-infer-shapes", path, "-o", scratch / "theirs.mlir"]
            yield _time(f"infer, {name}", *processes(ours, theirs, rounds=11), target)


def _onnx_solver(layers: list[Layer], runs: int) -> Callable[[], object]:
    import onnx_ir
    from onnx import TensorProto, helper
    from onnx_shape_inference import infer_symbolic_shapes

    logging.disable(logging.WARNING)
    nodes, channels = [], {-1: 3}
    inputs = [helper.make_tensor_value_info("v-1", TensorProto.FLOAT, ["N", 3, "H", "W"])]
    for index, layer in enumerate(layers):
        names, channels[index] = [f"v{each}" for each in layer.inputs], layer.channels
        window = {"pads": [1] * 4, "strides": [layer.stride] * 2} if layer.kind == "conv" else {}
        if window:
            names.append(f"w{index}")
            shape = [layer.channels, channels[layer.inputs[0]], 3, 3]
            inputs.append(helper.make_tensor_value_info(names[-1], TensorProto.FLOAT, shape))
        nodes.append(helper.make_node(layer.kind.title(), names, [f"v{index}"], **window))
    output = helper.make_tensor_value_info(f"v{len(layers) - 1}", TensorProto.FLOAT, None)
    proto = helper.make_model(helper.make_graph(nodes, "residual", inputs, [output]))
    copies = [onnx_ir.from_proto(proto) for _ in range(runs)]  # it writes into the model, so each run needs a new one

    def solve() -> None:
        assert infer_symbolic_shapes(copies.pop()).graph.outputs[0].shape[1] == layers[-1].channels

    return solve


def answer(model: tosashape.Model) -> object:
    solution = tosashape.solve(model)
    return [str(each) for each in (*solution.results, *solution.conditions)]


def symbolic(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    for distinct in (False, True):
        layers = networks.residual_layers(5000, distinct)
        model = tosashape.parse("".join(networks.residual_network(layers)))
        ours, theirs = calls(partial(answer, model), _onnx_solver(layers, runs=4), rounds=3)
        work = "symbolic solve, 5,000 nodes" + (", all layers different" if distinct else "")
        yield Ratio(f"{work}, beside onnx-shape-inference", "ms", ours * 1e3, theirs * 1e3, 1 / 40)


def new_sizes(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    layers = networks.of_ops(250)
    solution = tosashape.solve(tosashape.parse("".join(networks.residual_network(layers))))
    sized = write(scratch / "sized.mlir", networks.residual_network(layers, static_input=True))
    sizes = range(33, 32033, 32)
    (ours,) = calls(lambda: [solution.at(N=1, H=size, W=size).results for size in sizes])
    (theirs,) = processes([MLIR_OPT, "--tosa-infer-shapes", sized])
    yield Ratio("solution.at and its results", "ms", ours / len(sizes) * 1e3, theirs.seconds * 1e3, 1 / 1000)


def real_models(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    if models and (yardstick := models / "tflite/resnet50.static.mlir").exists():
        paths = sorted(path for path in models.rglob("*") if path.suffix in (".mlir", ".tosa", ".mlirbc"))
        costs = {path: processes([TOSASHAPE, "show", path], [MLIR_OPT, yardstick], rounds=3) for path in paths}
        yield from _slowest([_time(f"show, {path.relative_to(models)}", *costs[path], 8) for path in paths])


def cost(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    ratios = []
    for path in sorted(models.glob("*/*")) if models else ():
        commands = [TOSASHAPE, "cost", path], [TOSASHAPE, "show", path]
        imports = [[sys.executable, "-c", text] for text in ("import networkx", "pass")]
        ours, shown, imported, started = processes(*commands, *imports, rounds=3)
        beside = shown._replace(seconds=shown.seconds + imported.seconds - started.seconds)
        work = f"cost beside show and networkx's import, {path.parent.name}/{path.name}"
        ratios.append(_time(work, ours, beside, 2))
    yield from _slowest(ratios)
    networks_by_size = [tosashape.parse("".join(networks.residual_network(networks.of_ops(n)))) for n in (20_000, 2000)]
    runs = [without_collector(lambda model=model: tosashape.solve(model).cost) for model in networks_by_size]
    yield Ratio("cost, 20,000 beside 2,000 ops", "ms", *[seconds * 1e3 for seconds in calls(*runs)], 12)


def scaling(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    families: list[tuple[str, int, Callable[[int], Iterator[str]]]] = [
        ("ops, deep", 10_000, lambda ops: networks.residual_network(networks.of_ops(ops))),
        ("ops, wide", 10_000, networks.wide_network),
        ("inputs, added", 100, lambda count: networks.many_inputs(count, "add")),
        ("inputs, concatenated", 100, lambda count: networks.many_inputs(count, "concat")),
    ]
    for name, count, make in families:
        texts = ["".join(make(size)) for size in (10 * count, count)]
        runs = [lambda text=text: answer(tosashape.parse(text)) for text in texts]
        work = f"{10 * count:,} beside {count:,} {name}"
        large, small, collected = [each * 1e3 for each in calls(*map(without_collector, runs), runs[0], rounds=9)]
        yield Ratio(work, "ms", large, small, 12)
        yield Ratio(f"{10 * count:,} {name}, with the cycle collector beside without", "ms", collected, large, 3)
        yield Ratio(f"{work}: memory", "MB", *[allocated(run) / 1e6 for run in runs], 12)


def long_chains(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    for name, (make, count, facts) in chains.FAMILIES.items():
        paths = [write(scratch / f"{size}.mlir", make(size)) for size in (10 * count, count)]
        for command in ("show", "infer"):
            costs = processes(*[[TOSASHAPE, command, path, *facts] for path in paths], rounds=3)
            work = f"{command}, {10 * count:,} beside {count:,} {name}"
            yield _time(work, *costs, 12)
            yield _memory(work, *costs, 12)


def hard_arithmetic(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    plain = write(scratch / "plain.mlir", networks.residual_network(networks.of_ops(90)))
    for path in sorted(Path(__file__).with_name("hard").glob("*.mlir")):
        costs = processes([TOSASHAPE, "show", path, "--spec", "1.1"], [TOSASHAPE, "show", plain])
        yield _time(f"show, hard/{path.name} beside a plain show", *costs, 10)


_PEERS = (weights, bytecode, resizing, graphs, symbolic, new_sizes, real_models)
GROUPS = {group.__name__: group for group in (*_PEERS, cost, scaling, long_chains, hard_arithmetic)}
