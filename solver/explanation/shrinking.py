"""Shrinks a set that cannot hold until dropping any one member lets the rest hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

Item = TypeVar("Item")


def shrunk(items: list[Item], can_hold: Callable[[list[Item]], bool]) -> list[Item]:
    """Junker's QuickXplain, which prefers early items and asks about k*log(n) questions for k of n."""

    def needed(kept: list[Item], candidates: list[Item], grew: bool) -> list[Item]:
        if grew and not can_hold(kept):
            return []
        if len(candidates) <= 1:
            return candidates
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_late = needed(kept + early, late, True)
        return needed(kept + from_late, early, bool(from_late)) + from_late

    return needed([], items, False)
