"""Plots of the experiments."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from experiments import KINDS, LARGEST
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from tables import Row

_COLOURS = {"number": "#1f6fb2", "expression": "#8ec1e8", "unknown": "#dcdcdc"}


def _bars(labels: Sequence[str], series: dict[str, Sequence[float]], title: str, path: Path) -> None:
    figure = Figure(figsize=(7.5, 1.2 + 0.3 * len(labels)), layout="constrained")
    axes, starts = figure.subplots(), [0.0] * len(labels)
    for name, shares in series.items():
        bars = axes.barh(labels, shares, left=starts, label=name, color=_COLOURS.get(name, _COLOURS["number"]))
        texts = [f"{share:.0%}" if share > 0.04 else "" for share in shares]
        axes.bar_label(bars, texts, label_type="center", color="black" if name in KINDS[1:] else "white", fontsize=9)
        starts = [start + share for start, share in zip(starts, shares)]
    axes.set(xlim=(0, 1), ylim=(len(labels) - 0.5, -0.5), title=title)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    if len(series) > 1:
        figure.legend(loc="outside lower center", ncols=len(series), frameon=False)
    figure.savefig(path, dpi=110)


def shares(rows: Sequence[Row], by: str, path: Path) -> None:
    labels = [f"{row['facts']}: {row[by]}" for row in rows]
    _bars(labels, {kind: [row[kind] for row in rows] for kind in KINDS}, "What becomes of the ? dims", path)


def dynamism(rows: Sequence[Row], path: Path) -> None:
    title = f"Sizes up to {LARGEST:,} that the narrowest dim takes"
    _bars([row["model"] for row in rows], {"share": [row["least share"] for row in rows]}, title, path)
