"""A line on the terminal that says what a long run is doing."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

DELAY, _INTERVAL = 2.0, 0.5  # seconds
_ERASE = "\r\x1b[K"
_stage = "working"
_is_paused = False


def begin(stage: str) -> None:
    """Say what the command does from now on."""
    global _stage
    _stage = stage


@contextmanager
def pause() -> Iterator[None]:
    """For one part of an answer, after which the work goes on, and so does the line on a terminal that shows both."""
    global _is_paused
    _is_paused = True
    try:
        yield
    finally:
        _is_paused = False


class _Watched:
    """A stream that announces each use."""

    def __init__(self, stream: TextIO, announce: Callable[[], None]) -> None:
        self._stream, self._announce = stream, announce

    def __getattr__(self, name: str) -> object:
        self._announce()
        return getattr(self._stream, name)


class Progress:
    """Gives way to each diagnostic, and ends when the answer begins, since a pager may then have the terminal."""

    def __init__(self) -> None:
        self._streams = sys.stdout, sys.stderr
        self._started = self._last_output = time.monotonic()
        self._lock, self._done = threading.Lock(), threading.Event()
        self._shown = False

    def __enter__(self) -> None:
        sys.stdout, sys.stderr = _Watched(sys.stdout, self._give_way), _Watched(sys.stderr, self._erase)
        threading.Thread(target=self._watch, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self._end()
        sys.stdout, sys.stderr = self._streams

    def _watch(self) -> None:
        while not self._done.wait(_INTERVAL):
            with self._lock:
                if time.monotonic() - self._last_output >= DELAY and not self._done.is_set():
                    self._draw(f"tosashape: {_stage}, {time.monotonic() - self._started:.0f} s")

    def _draw(self, text: str) -> None:
        self._shown = bool(text)
        with suppress(OSError):  # the terminal may have gone, and the work can go on without it
            print(_ERASE + text, end="", file=self._streams[1], flush=True)

    def _erase(self) -> None:
        with self._lock:
            self._last_output = time.monotonic()
            if self._shown:
                self._draw("")

    def _give_way(self) -> None:
        if _is_paused and self._streams[0].isatty():
            self._erase()
        else:
            self._end()

    def _end(self) -> None:
        self._done.set()
        self._erase()
