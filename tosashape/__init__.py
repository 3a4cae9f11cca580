"""A constraint-based shape solver for TOSA programs."""

import os as _os

# In a checkout, ir/, rules/ and solver/ lie beside this folder, and Python finds it before any installed copy.
if not _os.path.isdir(_os.path.join(__path__[0], "ir")):
    __path__.append(_os.path.dirname(__path__[0]))

from tosashape.conflict import ShapeConflict
from tosashape.ir.conditions import Condition
from tosashape.ir.dims import Dim, symbol
from tosashape.ir.errors import Error, Location, ReadError, Undecided, UsageError
from tosashape.model import Model, load, parse
from tosashape.rules.op import Op
from tosashape.rules.registry import rule
from tosashape.shape import Shape, declared_shape
from tosashape.solution import Solution
from tosashape.solving import solve

__version__ = "0.1.0"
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
    "solve",
    "symbol",
]
