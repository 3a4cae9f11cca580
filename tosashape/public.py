"""The names that users import from `tosashape`."""

from tosashape.conflict import ShapeConflict
from tosashape.ir.errors import Error, Location, ReadError, Undecided, UsageError
from tosashape.ir.symbolic.conditions import Condition
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.model import Model, load, parse
from tosashape.rules.op import Op
from tosashape.rules.registry import rule
from tosashape.running import run
from tosashape.shape import Shape, declared_shape
from tosashape.solution import Solution
from tosashape.solving import solve

__all__ = [
    "Condition",
    "Dim",
    "Error",
    "Location",
    "Model",
    "Op",
    "ReadError",
    "Shape",
    "ShapeConflict",
    "Solution",
    "Undecided",
    "UsageError",
    "declared_shape",
    "load",
    "parse",
    "rule",
    "run",
    "solve",
    "symbol",
]
