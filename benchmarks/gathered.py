"""`--resize` through torch-mlir's gathers, beside a plain `infer` of the same file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from measure import TOSASHAPE, processes
from targets import Ratio

_EXPORT = Path(__file__).parents[1] / "tests/data/gathers/bilinear_twice.mlir"
_SMALL, _LARGE = "tensor<1x3x6x8xf32>", "tensor<1x3x12x16xf32>"
_SMALL_NHWC, _LARGE_NHWC = "tensor<1x6x8x3xf32>", "tensor<1x12x16x3xf32>"
_STAGES = 500


def _stages(count: int) -> Iterator[str]:
    """Each doubles the map, and pools it back. As in an export, equal indices are computed once."""
    *lines, last = [line for line in _EXPORT.read_text().splitlines() if re.match(r"\s+(%|return)", line)]
    yield f"func.func @main(%x0: {_SMALL}) -> {_SMALL} {{\n"
    body, own = [], {"%arg0", "%a", "%b"}
    for line in lines:
        if own.isdisjoint(names := re.findall(r"%\w+", line)):
            yield line + "\n"
        else:
            own.add(names[0])
            body.append(line)
    renamed = re.compile(rf"%({'|'.join(name[1:] for name in own)})\b")
    for at in range(count):
        text = "\n".join(body) + (
            f"\n%a = tosa.transpose {last.split()[1]} {{perms = array<i32: 0, 2, 3, 1>}} "
            f": ({_LARGE}) -> {_LARGE_NHWC}\n"
            "%b = tosa.max_pool2d %a {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, "
            f"stride = array<i64: 2, 2>}} : ({_LARGE_NHWC}) -> {_SMALL_NHWC}\n"
        )
        yield renamed.sub(rf"%s{at}_\1", text).replace(f"%s{at}_arg0", f"%x{at}")
        yield f"%x{at + 1} = tosa.transpose %s{at}_b {{perms = array<i32: 0, 3, 1, 2>}} : ({_SMALL_NHWC}) -> {_SMALL}\n"
    yield f"return %x{count} : {_SMALL}\n}}\n"


def gathered(scratch: Path, models: Path | None) -> Iterator[Ratio]:
    model, half = scratch / "gathers.mlir", scratch / "half.mlir"
    model.write_text("".join(_stages(2 * _STAGES)))
    half.write_text("".join(_stages(_STAGES)))
    infer = [TOSASHAPE, "infer", "-o", scratch / "out.mlir"]
    resize = [*infer, "--resize", "-i", "arg0:1x3x20x28", "--choose", "resize=factor"]
    plain, ours, halved = (cost.seconds * 1e3 for cost in processes([*infer, model], [*resize, model], [*resize, half]))
    yield Ratio(f"infer --resize, {2 * _STAGES} bilinear resizes as gathers", "ms", ours, plain, 3)
    yield Ratio("the same, beside half as many", "ms", ours, halved, 2.2)
    for path in models.glob("torch-mlir/segformer.static.mlir") if models else ():
        costs = processes([*infer, path], [*infer, path, "--resize", "-i", "arg0:2x3x640x640"])
        yield Ratio(
            "infer --resize, SegFormer from torch-mlir", "ms", costs[1].seconds * 1e3, costs[0].seconds * 1e3, 3
        )
