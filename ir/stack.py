"""Room on Python's stack for work that recurses over regions and calls."""

from __future__ import annotations

import sys
from _thread import allocate_lock  # threading's Lock, without the time that it takes to import
from collections.abc import Iterator
from contextlib import contextmanager

_FRAMES_PER_LEVEL = 15
_LOCK = allocate_lock()


@contextmanager
def one_level_deeper() -> Iterator[None]:
    """Raises the recursion limit while one region or call is entered, so the caller's own allowance stays whole."""
    _add_frames(_FRAMES_PER_LEVEL)
    try:
        yield
    finally:
        _add_frames(-_FRAMES_PER_LEVEL)


def _add_frames(count: int) -> None:
    """Threads share the limit, so each takes back just what it added."""
    with _LOCK:
        sys.setrecursionlimit(sys.getrecursionlimit() + count)
