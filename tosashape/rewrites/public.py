"""What `tosashape.rewrites` offers to users.

Each function here makes its one change and leaves the model's types alone. `Solution.apply` refines them too.
"""

from __future__ import annotations

from tosashape.model import Model
from tosashape.rewrites.building.missing import MissingFacts
from tosashape.rewrites.building.shape_constants import const_shape, fits_integer, read_const_shape
from tosashape.rewrites.reshapes.groups import (
    check_reassociation,
    compose_reassociations,
    first_bad_group,
    from_affine_maps,
    reassociation,
    to_affine_maps,
)
from tosashape.rewrites.static import MissingFact, facts_missing_from
from tosashape.rewrites.table import apply_alone
from tosashape.rewrites.versions import ops_outside, stamped
from tosashape.solution import Solution

__all__ = [
    "MissingFact",
    "MissingFacts",
    "annotate",
    "check_reassociation",
    "compose_reassociations",
    "const_shape",
    "divide_exactly",
    "equalize_ranks",
    "first_bad_group",
    "fits_integer",
    "from_affine_maps",
    "missing_facts",
    "ops_outside",
    "read_const_shape",
    "reassociate",
    "reassociation",
    "stamp",
    "to_affine_maps",
]


def equalize_ranks(solution: Solution) -> Model:
    """Reshape each lower-rank operand of a broadcasting op with leading 1s. Solve with `equalize_ranks=True` first."""
    return apply_alone("ranks", solution.model, solution.answers)


def divide_exactly(solution: Solution) -> Model:
    """Take away each strided op's remainder, changing no value. Solve with `padding` first.

    Raises `MissingFacts` where a remainder depends on a symbol.
    """
    return apply_alone("padding.remainders", solution.model, solution.answers)


def reassociate(solution: Solution) -> Model:
    """Write reshapes as collapses and expansions, merge chains of them, and remove those that undo each other."""
    return apply_alone("reshapes.reassociating", solution.model, solution.answers)


def annotate(solution: Solution) -> Model:
    """Write symbolic shapes and conditions as `tosashape.*` attributes, in place of any from an earlier run."""
    return apply_alone("annotation", solution.model, solution.answers)


def stamp(solution: Solution) -> Model:
    """Mark the model with the version of TOSA that it was solved for. One from before 1.0 gets no mark."""
    return stamped(solution.model, solution.answer.options.spec)


def missing_facts(solution: Solution) -> list[MissingFact]:
    """The fewest facts that would make every shape static."""
    return [fact for answer in solution.answers for fact in facts_missing_from(answer)]
