"""Refuses what would not fit in this machine's memory."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cache
from math import prod
from pathlib import Path

from tosashape.evaluation.elements import CannotCompute
from tosashape.ir.errors import Location
from tosashape.ir.types import Type
from tosashape.solution import Solution

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_WORKING_COPIES = 3  # of `peak_bytes`, which counts neither an op's temporaries nor the int32 before a rescale


@cache
def memory_bytes() -> int:
    """The machine's, or its container's. Where the system does not tell, as on Windows, an allocation fails instead."""
    limits = [sys.maxsize]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def require_room(type: Type, shape: tuple[int, ...]) -> None:
    """For one result, whose size may show only during the run."""
    if (size := prod(shape) * type.element_bytes) > memory_bytes():
        raise _too_large("its result takes", size, None)


def require_room_to_run(solution: Solution, keeps_all: bool) -> None:
    answer, module = solution.answer, solution.answer.module
    sizes = {
        value: prod(size or 1 for size in answer.sizes(value) or ()) * value.type.element_bytes
        for value in answer.function.body.values()
    }
    # Few models come near the limit, and `cost` takes longer to import than many take to run.
    if _WORKING_COPIES * sum(sizes.values()) <= memory_bytes():
        return
    cost = solution.cost
    weights, peak = (figure if isinstance(figure, int) else 0 for figure in (cost.weight_bytes, cost.peak_bytes))
    kept = sum(sizes.values()) if keeps_all else 0
    results = sum(sizes.get(value, 0) for value in answer.function.results)  # which the caller gets copies of
    if (needed := weights + kept + results + _WORKING_COPIES * peak) > memory_bytes():
        place = cost.peaks[0].location if cost.peaks else module.locate(answer.function)
        raise _too_large(f"with a peak_bytes of {peak} here, this run would take about", needed, place)


def _too_large(what: str, size: int, place: Location | None) -> CannotCompute:
    message = f"{what} {size / 2**30:.1f} GiB, and this machine has {memory_bytes() / 2**30:.1f} GiB of memory"
    return CannotCompute(message, place)
