"""The readings and the pins that resizing gathers as it goes."""

from __future__ import annotations

from typing import NamedTuple

from tosashape.ir.program import Operation, Value
from tosashape.readings import InputAxis

READINGS = {
    "batch": "each sample is run as the model ran its one",
    "samples": "a result's first dim is not 1, so the samples follow each other along it",
    "reshape": "a reshape's sizes follow the dims that they were made of; where it splits one, the outer part changes",
    "tile": "a tile repeats as often as its users need",
    "whole": "a slice that took a whole dim still does",
    "crop": "a crop keeps its margins",
    "end": "a slice of the first or the last elements stays at that end",
    "uniform": "a constant that is the same all along a dim takes any length",
    "range": "a constant that counts along a dim goes on counting",
    "triangle": "a mask that only compares two positions goes on doing so",
    "table": "a table along a sequence is cut, and never grown",
    "gather": "a gather at counted positions goes on reading those",
    "mean": "a sum that is scaled by 1/count is a mean",
    "variance": "a sum that is scaled by 1/(count - 1) is a variance",
    "sum": "a sum that nothing scales stays a sum",
    "cumulative": "a cumulative sum reaches back to the start at any length",
    "global": "a pool over a whole map is global",
    "upsampling": "a resize by a whole factor keeps that factor",
    "interpolation": "a resize keeps its factor or its size, as --interpolation says",
    "pad": "more padding at the end stays as it is, even if it was to fill a dim up to a multiple",
    "stride": "a strided op keeps its padding at the old remainder",
}


class Obstacle(NamedTuple):
    """A pin, while its module is at hand."""

    site: Operation | Value
    reason: str
    axes: frozenset[InputAxis]


class Ledger:
    def __init__(self) -> None:
        self.readings: dict[str, dict[Operation, None]] = {kind: {} for kind in READINGS}
        self.pins: list[Obstacle] = []

    def read(self, kind: str, op: Operation) -> None:
        self.readings[kind][op] = None
