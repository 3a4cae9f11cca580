"""All that code outside the solver may use of its explanations."""

from tosashape.solver.explanation.causes import find_conflicts
from tosashape.solver.explanation.layers import LayerNames
from tosashape.solver.explanation.records import Conflict, InputShapes, Step, input_flag
from tosashape.solver.explanation.why import Why, why
from tosashape.solver.transcript import Transcript

__all__ = ["Conflict", "InputShapes", "LayerNames", "Step", "Transcript", "Why", "find_conflicts", "input_flag", "why"]
