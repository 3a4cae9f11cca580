"""Whether a window's padding is what a mode would have written, and where the exporter cut it."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.idioms.pools import is_whole
from tosashape.idioms.windows import Link, Window, margins_of
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Value, producer
from tosashape.rewrites.building.sites import NotKnown, OpSite
from tosashape.rules import windows
from tosashape.rules.spec import Padding

Ends = tuple[int, int]  # what is added before and after an axis


class Misfit(Exception):
    """The mode would not have written this padding."""


def cut_links(window: Window, mode: Padding) -> list[Link] | None:
    """The links that may hold the window's cut. None if no mode has a say in its padding. Raises `Misfit`."""
    try:
        # The padding of the other axes is the same at every size.
        strided = [at for at, axis in enumerate(window.axes) if window.site.number(axis.stride) > 1]
        links = _links(window, strided, mode)
        if links and not all(link.can_be_made_anew for link in links):
            raise Misfit
        if not strided or (not links and _may_be_global(window)):
            return None
        if links is None or not all(_fits(window, at, links, mode) for at in strided):
            raise Misfit
    except NotKnown:  # padding that is computed at run time follows the size by itself
        return None
    return links


def _links(window: Window, strided: list[int], mode: Padding) -> list[Link] | None:
    """None if a cut may lie where it cannot be told apart or undone. No cut lies behind trailing padding."""
    open_axes = [at for at in strided if window.site.number(window.axes[at].after) == 0]
    found: list[Link] = []
    value = window.op.operands[0]
    for link in window.links() if open_axes else ():
        value = link.op.operands[0]
        if link.op.name == "tosa.slice" and any(link.ends(at)[0] for at in open_axes):
            if any(link.ends(at)[1] for at in open_axes):
                return None  # a crop of the model's own, which may have been merged with a cut
            break
        if link.op.name == "tosa.pad" and mode == "same":
            if any(_may_cut_as_same(window, at) and any(link.ends(at)) for at in open_axes):
                return None
            break
        found.append(link._replace(axes={at: link.axes[at] for at in open_axes if at in link.axes}))
        open_axes = [at for at in open_axes if link.ends(at)[1] <= 0]
        if not open_axes:
            break
    else:
        if open_axes and _hides_cut(window.site, value):
            return None
    while found and not any(map(any, map(found[-1].ends, strided))):
        found.pop()
    return None if window.image_count > 1 and found else found


def _fits(window: Window, at: int, links: list[Link], mode: Padding) -> bool:
    number, axis = window.site.number, window.axes[at]
    ends = [(number(axis.before), number(axis.after)), *[link.ends(at) for link in links if at in link.axes]]
    remainder = window.site.view.number(axis.remainder) or 0  # where it is no number, exact division would make it 0
    return would_write(mode, ends, number(axis.extent), number(axis.stride), remainder)


def would_write(mode: Padding, ends: Sequence[Ends], extent: int, stride: int, remainder: int = 0) -> bool:
    """Whether an exporter would make these of the mode: the window's own padding, and the margins of its links."""
    cuts = [before - after for before, after in ends]
    if mode == "same":
        return _is_same(ends, extent, stride, remainder)
    if mode == "ceil":
        before, after = map(sum, zip(*ends))
        return 0 <= min(before + stride, extent) - 1 - after < stride
    if mode == "symmetric" and remainder == 0:
        return min(cuts) >= 0 and sum(cuts) < stride
    return mode == "as-written" or not any(cuts)


def is_own(before: int, after: int, extent: int, stride: int) -> bool:
    """Padding that is smaller than the window is that window's own. More is there for a reason of its own."""
    return max(before, after) < extent and (before + after < extent or 0 <= before - after < stride)


def own_links(window: Window, at: int) -> list[Link]:
    """Along one axis of a static window: a cut of rows that it would not read, and then a pad that is its own."""
    _, extent, stride, before, after = map(window.site.number, window.axes[at])
    found: list[Link] = []
    for link in window.links():
        first, last = link.ends(at)
        if link.op.name == "tosa.pad" and (first or last):
            return [*found, link] if is_own(before + first, max(after + last, 0), extent, stride) else found
        if first or (last and (after > 0 or -after - last >= stride)):
            break
        if last:
            found.append(link)
            after += last
    return found


def _is_same(ends: Sequence[Ends], extent: int, stride: int, remainder: int) -> bool:
    """SAME pads by up to a stride less than the extent. Where that is below 0, the rows are cut or left over."""
    total = sum(map(sum, ends))
    if total > 0 and remainder:
        return False
    total -= remainder
    return extent - stride <= total < extent and sum(before for before, _ in ends) == windows.same_start(total)


def _may_be_global(window: Window) -> bool:
    """A pool over its whole input may be meant to grow with it, unless its exporter did not know that size."""
    declared = window.op.operands[0].type.dims or ()
    is_static = bool(declared) and None not in declared[1:-1]
    is_sized = is_static or not all(isinstance(axis.extent, int) for axis in window.axes)
    covers_all = all(map(is_whole, window.axes))
    return window.op.name in windows.POOLS and covers_all and (is_sized or window.site.view.options.forgotten)


def _may_cut_as_same(window: Window, at: int) -> bool:
    return window.site.number(window.axes[at].extent) < window.site.number(window.axes[at].stride)


def _hides_cut(site: OpSite, value: Value) -> bool:
    """Whether an end was taken off further back, as before the reshape that makes a 1-D convolution 2-D."""
    while op := producer(value, *MOVES, "tosa.rescale"):
        value = op.operands[0]
    margins = margins_of(site, op) if (op := producer(value, "tosa.slice", "tosa.pad")) else ()
    return any(after < max(before, 0) for before, after in zip(margins[::2], margins[1::2]))
