"""Times whole processes and calls. The things compared take turns, so that a busy machine slows them alike."""

from __future__ import annotations

import gc
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from tosashape.solver import walk

TOSASHAPE = str(Path(sys.executable).with_name("tosashape"))
IS_COMPILED = not walk.__file__.endswith(".py")  # of the build that is installed
MLIR_OPT = "mlir-opt-22"
Command = Sequence[object]

# A child starts with its parent's peak memory, so a small process of its own starts each command.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024, os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    memory: float  # at its peak, in bytes


def _run(command: Command, status: int) -> Cost:
    words = list(map(str, command))
    launched = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *words], capture_output=True, check=True)
    seconds, memory, actual = launched.stdout.split()
    if int(actual) != status:
        raise SystemExit(f"exit status {int(actual)}, not {status}: {' '.join(words)}")
    return Cost(float(seconds), float(memory))


def processes(*commands: Command, rounds: int = 7, status: int = 0) -> list[Cost]:
    """The median cost of each, after one round to warm up."""
    runs = [[_run(command, status) for command in commands] for _ in range(rounds + 1)][1:]
    return [Cost(*map(median, zip(*costs))) for costs in zip(*runs)]


def calls(*functions: Callable[[], object], rounds: int = 5) -> list[float]:
    """The median seconds of each, after one round to warm up."""

    def once(function: Callable[[], object]) -> float:
        gc.collect()
        start = perf_counter()
        function()
        return perf_counter() - start

    runs = [[once(function) for function in functions] for _ in range(rounds + 1)][1:]
    return [median(times) for times in zip(*runs)]


def without_collector(function: Callable[[], object]) -> Callable[[], object]:
    """As the command line runs. A small input ends before Python's first full collection, which would skew a ratio."""

    def paused() -> object:
        gc.disable()
        try:
            return function()
        finally:
            gc.enable()

    return paused


def allocated(function: Callable[[], object]) -> float:
    """The most bytes that a call holds at once."""
    gc.collect()
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
