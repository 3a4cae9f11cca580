"""What differs between versions and levels of the specification."""

from __future__ import annotations

from typing import Literal, NamedTuple

from tosashape.ir.eras import Version

# The modes that floor at some ops only. "equal" is `--floor-division`, and under "marked" each op names its own.
Padding = Literal["symmetric", "same", "ceil", "as-written", "equal", "marked"]


class Level(NamedTuple):
    name: str
    rank: int
    kernel: int
    stride: int
    scale: int
    log2_size: int
    nesting: int
    tensor_list: int
    shape_length: int


class Spec(NamedTuple):
    version: Version
    exact_division: bool  # a strided op may leave no remainder
    equal_ranks: bool  # the operands of an elementwise op have one rank
    matmul_broadcasts: bool
    level: Level | None = None
    padding: Padding | None = None  # the ops that are marked with it may leave a remainder


SPECS: dict[str, Spec] = {
    "0.80": Spec("0.80", exact_division=False, equal_ranks=False, matmul_broadcasts=False),
    "1.0": Spec("1.0", exact_division=True, equal_ranks=True, matmul_broadcasts=False),
    "1.1": Spec("1.1", exact_division=True, equal_ranks=True, matmul_broadcasts=True),
}

LEVELS = {
    "8k": Level("8K", 6, 8192, 8192, 256, 31, 6, 64, 16),
    "none": Level("none", 32, 2**31 - 1, 2**31 - 1, 2048, 63, 256, 256, 64),
}
