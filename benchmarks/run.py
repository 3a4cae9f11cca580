"""Measures the installed tosashape beside its peers, and runs the experiments on dynamic shapes."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import experiments
import plots
import targets
from features import features
from gathered import gathered
from resized_tables import resized_tables
from running import running
from stacks import reaching, resizing_in_depth
from tables import table

_POOLED = {"precision": (experiments.precision, "tool"), "ablation": (experiments.ablation, "stage")}
_GROUPS = targets.GROUPS | {
    group.__name__: group for group in (resizing_in_depth, gathered, resized_tables, reaching, running)
}
PARTS = [*_GROUPS, "features", *_POOLED, "dynamism"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--models", type=Path, help="a folder of real models; without it, only synthetic ones are used")
    parser.add_argument("--out", type=Path, default=Path("benchmark-results"), help="where the CSV files and plots go")
    args = parser.parse_args()
    out, models = args.out, args.models
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        groups = [group for name, group in _GROUPS.items() if name in args.only]
        table(out / "targets.csv", (ratio.row() for group in groups for ratio in group(Path(folder), models)))
        if "features" in args.only:
            table(out / "features.csv", features(Path(folder), models))
    for name, (experiment, by) in _POOLED.items():
        if models and name in args.only and (rows := table(out / f"{name}.csv", experiment(models))):
            plots.shares(table(out / f"{name}-pooled.csv", experiments.pooled(rows, by)), by, out / f"{name}.png")
    if models and "dynamism" in args.only and (rows := table(out / "dynamism.csv", experiments.dynamism(models))):
        plots.dynamism(rows, out / "dynamism.png")


if __name__ == "__main__":
    main()
