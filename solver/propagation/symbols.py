"""The symbols of one solve: their names, origins, and which to eliminate first."""

from __future__ import annotations

import re
from enum import IntEnum
from math import inf
from typing import NamedTuple

from tosashape.ir.program import Function
from tosashape.ir.symbolic.dims import Symbol
from tosashape.solver.facts import Gap
from tosashape.solver.problem import input_name

_IMAGE_OP = re.compile(r"conv_?2d|pool|resize")


class Tier(IntEnum):
    """An equation eliminates a symbol of the lowest tier, so that the answer speaks of the inputs."""

    INNER = 0
    INPUT = 1
    NAMED = 2


class SymbolInfo(NamedTuple):
    tier: Tier
    serial: int
    low: float
    gap: Gap | None = None  # for an inner symbol: why the inputs do not fix it
    root: Symbol | None = None  # for the k of H = 32*k + 1: H
    stem: str = ""  # its name, less what tells it from an earlier symbol's


class Symbols(dict[Symbol, SymbolInfo]):
    """A copy also knows the symbols that its original makes later, once it is asked for them."""

    def __init__(self, original: Symbols | None = None, on_demand: bool = False) -> None:
        super().__init__(() if on_demand else original or ())
        self._original = original
        self.on_demand = on_demand
        self._count: int = 0 if original is None else original._count

    def __missing__(self, symbol: Symbol) -> SymbolInfo:
        if self._original is None:
            raise KeyError(symbol)
        return self.setdefault(symbol, self._original[symbol])

    def new(self, name: str, tier: Tier, low: float, gap: Gap | None = None, root: Symbol | None = None) -> Symbol:
        symbol = Symbol.named(name)
        while self.has(symbol):
            symbol = Symbol.named(f"{symbol.name}_{self._count}")
        self[symbol] = SymbolInfo(tier, self._count, low, gap, root, name)
        self._count += 1
        return symbol

    def has(self, symbol: Symbol) -> bool:
        return symbol in self or (self.on_demand and self._original is not None and self._original.has(symbol))

    def quotient_of(self, symbol: Symbol) -> Symbol:
        info = self[symbol]
        root = info.root or symbol
        return self.new(f"{root.name}_k", info.tier, -inf, info.gap, root)

    def seniority(self, symbol: Symbol) -> tuple[int, bool, int]:
        """Sorts the symbol to keep first."""
        info = self[symbol]
        return -info.tier, info.root is not None, self[info.root or symbol].serial


def image_names(function: Function) -> dict[str, str]:
    """N, H and W for a model whose one dynamic input is plainly an image, by the name that each replaces.

    Only the file decides, so a dim keeps its name whatever facts are given.
    """
    dynamic = [(index, type.dims) for index, type in enumerate(function.input_types) if not type.is_static]
    match dynamic:
        case [(index, [_, None, None, int()])]:
            letters = "NHWC"
        case [(index, [_, int(), None, None])]:
            letters = "NCHW"
        case [(index, [None, int(), int(), int()])]:
            letters = "N"
        case [(index, [_, _, _, _])]:
            letters = _annotated_layout(function, index)
        case _:
            return {}
    # A convolution's weight has four dims too.
    value = function.body.arguments[index]
    first_use = next((op for op in function.body.ops if value in op.operands), None)
    if first_use and "conv" in first_use.name and first_use.operands[0] is not value:
        return {}
    if not any(map(_IMAGE_OP.search, {op.form.name for op in function.body.walk()})):
        return {}
    return {input_name(index, axis): letter for axis, letter in enumerate(letters) if letter != "C"}


def _annotated_layout(function: Function, index: int) -> str:
    """Once its height or its width is a number, an image is known only by the names that `--annotate` wrote."""
    shapes = function.annotated_inputs.split('"')[1::2]
    names = shapes[index].strip("[]").split(", ") if index < len(shapes) else []
    fitting = [layout for layout in ("NHWC", "NCHW") if {("H", "H"), ("W", "W")} & set(zip(names, layout))]
    return fitting[0] if fitting else ""
