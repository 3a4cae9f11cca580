"""Every other feature, through the command line and through Python, on a small and on a large input."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import networks
from measure import TOSASHAPE, calls, processes
from networks import SIZE, write
from tables import Row

import tosashape
from tosashape import Model, solve

VALID, INVALID = f"1x{SIZE}x{SIZE}x3", "1x224x224x3"


def _conflict(model: Model) -> None:
    with contextlib.suppress(tosashape.ShapeConflict):
        solve(model, [INVALID])


# The command's words, the same work in Python from a loaded model, and the exit status.
Feature = tuple[list[str], Callable[[Model], object], int]
_FEATURES: dict[str, Feature] = {
    "show": (["show"], lambda model: str(solve(model)), 0),
    "infer": (["infer"], lambda model: solve(model).apply(), 0),
    "conflict": (["show", "-i", f"0:{INVALID}"], _conflict, 1),
    "why": (["why", "%v99[1]", "-i", f"0:{VALID}"], lambda model: solve(model, [VALID]).why("%v99[1]"), 0),
    "prove": (["prove", "H * W % 2 == 1"], lambda model: solve(model).prove("H * W % 2 == 1"), 0),
    "bounds --level 8k": (
        ["bounds", "H", "--level", "8k", "--assume", "H == W"],
        lambda model: solve(model, level="8k", assume="H == W").bounds("H"),
        0,
    ),
    "sample -n 100": (["sample", "-n", "100", "--seed", "1"], lambda model: solve(model).sample(100, seed=1), 0),
    "export": (["export", "--smtlib"], lambda model: solve(model).to_smtlib(), 0),
    "export --guard c": (["export", "--guard", "c"], lambda model: solve(model).to_guard("c"), 0),
    "cost": (["cost"], lambda model: str(solve(model).cost), 0),
    "report": (["report", "-o", "/dev/null"], lambda model: solve(model).report(), 0),
    "--engine z3": (["show", "--engine", "z3"], lambda model: str(solve(model, engine="z3")), 0),
    "--forget": (["infer", "--forget"], lambda model: solve(model, forget=True).apply(), 0),
    "--annotate": (["infer", "--annotate"], lambda model: solve(model).apply(annotate=True), 0),
    "--floor-division": (
        ["infer", "-i", f"0:{INVALID}", "--floor-division"],
        lambda model: solve(model, [INVALID], floor_division=True).apply(),
        0,
    ),
    "--padding symmetric": (
        ["infer", "-i", f"0:{INVALID}", "--padding", "symmetric"],
        lambda model: solve(model, [INVALID], padding="symmetric").apply(),
        0,
    ),
    "--to": (["infer", "--to", "%v99"], lambda model: model.cut("%v99"), 0),
    "--from": (["infer", "--from", "%v5"], lambda model: model.cut(from_="%v5"), 0),
    "--generic": (["infer", "--generic"], lambda model: solve(model).apply(generic=True), 0),
    "--static --spec 1.0": (
        ["infer", "-i", f"0:{VALID}", "--static", "--spec", "1.0"],
        lambda model: solve(model, [VALID], spec="1.0").apply(static=True, stamp=True),
        0,
    ),
}
_INFER = _FEATURES["infer"]
_ON_REAL_MODELS: dict[str, tuple[Feature, str, str]] = {
    "--reassociate": (
        (["infer", "--reassociate"], lambda model: solve(model).apply(reassociate=True), 0),
        "tflite/transformer.static.mlir",
        "torch-mlir/llama_deep.static.mlir",
    ),
    "--equalize-ranks": (
        (["infer", "--equalize-ranks"], lambda model: solve(model, equalize_ranks=True).apply(), 0),
        "tflite/transformer.static.mlir",
        "torch-mlir/llama_deep.static.mlir",
    ),
    "--resize": (
        (["infer", "--resize", "-i", "0:3x?x?x?"], lambda model: solve(model, "0:3x?x?x?", resize=True).apply(), 0),
        "tflite/espcn.static.mlir",
        "torch-mlir/segformer.static.mlir",
    ),
    "other dialects": (_INFER, "torch-mlir/espcn.dynamic.mlir", "torch-mlir/segformer.dynbatch.mlir"),
    "flatbuffers": (_INFER, "executorch/espcn.dynamic.tosa", "executorch/mobilenet_v2_anyhw.dynamic.tosa"),
}


def _row(name: str, feature: Feature, paths: list[Path]) -> Row:
    (command, *flags), work, status = feature
    row: Row = {"feature": name}
    for size, path in zip(("small", "large"), paths):
        model = tosashape.load(path)
        row[f"{size}: ops"] = sum(1 for function in model.module.functions for _ in function.body.walk())
        row[f"{size}: command, ms"] = (
            processes([TOSASHAPE, command, path, *flags], rounds=3, status=status)[0].seconds * 1e3
        )
        row[f"{size}: Python, ms"] = calls(lambda model=model: work(model), rounds=3)[0] * 1e3
    return row


def features(scratch: Path, models: Path | None) -> Iterator[Row]:
    sizes = (250, 7000)
    paths = [write(scratch / f"{ops}.mlir", networks.residual_network(networks.of_ops(ops))) for ops in sizes]
    for name, feature in _FEATURES.items():
        yield _row(name, feature, paths)
    paths = [write(scratch / f"{ops}.mlir", networks.loops_and_calls(ops // 4)) for ops in sizes]
    yield _row("loops and calls", _INFER, paths)
    for name, (feature, *files) in _ON_REAL_MODELS.items():
        if models and all((models / file).exists() for file in files):
            yield _row(name, feature, [models / file for file in files])
