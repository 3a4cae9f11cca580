"""The outputs of a model that is solved, and needs no repair."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosashape.evaluation.elements import Array, CannotCompute
from tosashape.evaluation.machine import Machine, Watcher
from tosashape.evaluation.memory import require_room_to_run
from tosashape.solution import Solution


def outputs_of(
    solution: Solution, arguments: Sequence[Array], watch: Watcher | None = None, keeps_all: bool = False
) -> list[Array]:
    """Arrays of the caller's own. `keeps_all` says that the watcher holds on to what it sees, which takes memory."""
    answer = solution.answer
    require_room_to_run(solution, keeps_all)
    results = Machine(answer.module, answer.options, watch).call(answer.function, arguments)
    try:
        return [np.array(array, order="C") for array in results]
    except MemoryError:
        raise CannotCompute(
            "there is not enough memory for its results", answer.module.locate(answer.function)
        ) from None
