"""Restores the source framework's padding, which an exporter has fitted to the sizes that it saw.

Each op whose padding is what the mode would have written gets a mark, at which the rules pad its end as the mode
does, and floor. A cut that lies before the op is undone. The restored model computes the same wherever the file was
valid. `remainders` writes the exact padding again, and takes the marks away.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from tosashape.ir.errors import Undecided
from tosashape.ir.patch import Patch
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.model import Model
from tosashape.rewrites.coverage import covered
from tosashape.rewrites.new_ops import new_ops
from tosashape.rewrites.stale_sizes import StaleSizes
from tosashape.rewrites.strided import (
    POOLS,
    STRIDED,
    Axis,
    Link,
    NotKnown,
    Site,
    Users,
    Window,
    margins_of,
    producer,
    sites,
    users_in,
)
from tosashape.rules import windows
from tosashape.rules.spec import Padding
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Options, Problem
from tosashape.solver.result import Result

_KEEP_ELEMENTS = ("tosa.reshape", "tosa.transpose", "tosa.cast", "tosa.rescale", "tosa.identity", "tensor.cast")


class Restored(NamedTuple):
    model: Model
    fits: bool  # no op's padding speaks against the mode


def restore_padding(model: Model, entries: Sequence[Function], options: Options) -> Restored:
    """For the mode `options.spec.padding`, in these functions and all that they call."""
    mode = options.spec.padding
    solved = [result for entry in entries if mode and (result := _as_exported(model.module, entry, options))]
    if not (mode and solved):
        return Restored(model, False)
    restorers = [_Restorer(result, mode) for result in covered(solved, "called")]
    patch = Patch(model.module)
    is_pinned = any(each.stale.remain for each in restorers)
    for each in restorers:
        each.pin(patch) if is_pinned else each.restore(patch)
    return Restored(model.patched(patch, keep_places=True), all(each.fits for each in restorers))


def _as_exported(module: Module, function: Function, options: Options) -> Result | None:
    """Without facts. Exact division tells the remainders of a dynamic file; a static one may have some left."""
    for is_exact in True, False:
        spec = options.spec._replace(exact_division=is_exact, padding=None, level=None)
        with suppress(Contradiction, Undecided):
            return Result.of(Problem(module, function, [], options._replace(spec=spec, engine="propagate")))
    return None


class _Reading(NamedTuple):
    """A window, with the links that may hold its cut."""

    window: Window
    links: list[Link]


class _Restorer:
    def __init__(self, result: Result, mode: Padding) -> None:
        self.result, self.mode = result, mode
        self.users: Users = users_in(result.function)
        self.sites = [site for site in sites(result) if site.runs]
        self.fits = True
        self.readings = {site.op: found for site in self.sites if (found := self._fitting(site))}
        self.stale = StaleSizes(self.sites, self.users, self._cuts())

    def _cuts(self) -> set[Operation]:
        """The links to undo. One that feeds anything but windows that fit is the model's own, and no cut."""
        while True:
            undone = self._used_only_by_windows()
            cuts = {op: {link.op for link in each.links if link != link.uncut()} for op, each in self.readings.items()}
            misfits = [op for op in cuts if not cuts[op] <= undone]
            if not misfits:
                return set().union(*cuts.values())
            self.fits = False
            for op in misfits:
                del self.readings[op]

    def _used_only_by_windows(self) -> set[Operation]:
        """The links of which that holds. The size of a slice that goes may be computed from one."""
        links = {link.op for each in self.readings.values() for link in each.links}
        found, dropped = set(self.readings), set[Operation]()
        for op in [site.op for site in reversed(self.sites) if len(site.op.results) == 1]:
            users = set(self.users.get(op.results[0], ())) - dropped
            if op in links and users <= found:
                found.add(op)
            if (op in found and op.name == "tosa.slice") or (op.results[0].type.kind == "shape" and not users):
                dropped.add(op)
        return found

    def _fitting(self, site: Site) -> _Reading | None:
        """An op whose padding is computed at run time follows the size by itself, and so is left as it is."""
        if site.op.name not in STRIDED or site.op.name == "tosa.resize":
            return None
        window = Window(site)
        try:
            # The padding of the other axes is the same at every size.
            strided = [at for at, axis in enumerate(window.axes) if site.number(axis.stride) > 1]
            links = self._links(window, strided)
            if not strided or (not links and _may_be_global(window)):
                return None
            fits = links is not None and all(self._fits(site, window.axes[at], at, links) for at in strided)
        except NotKnown:
            return None
        self.fits &= fits
        return _Reading(window, links or []) if fits else None

    def _links(self, window: Window, strided: list[int]) -> list[Link] | None:
        """None if a cut may lie where it cannot be told apart or undone. None lies behind trailing padding."""
        open_axes = [at for at in strided if window.site.number(window.axes[at].after) == 0]
        found: list[Link] = []
        value = window.op.operands[0]
        for link in window.links() if open_axes else ():
            value = link.op.operands[0]
            if link.op.name == "tosa.slice" and not any(link.ends(at)[1] for at in open_axes):
                break
            if link.op.name == "tosa.slice" and any(link.ending_with(dict.fromkeys(open_axes, 0)).margins):
                return None  # a crop of the model's own, which may have been merged with a cut
            if link.op.name == "tosa.pad" and self.mode == "same":
                if any(_may_cut_as_same(window, at) and any(link.ends(at)) for at in open_axes):
                    return None
                break
            found.append(link._replace(axes={at: link.axes[at] for at in open_axes}))
            open_axes = [at for at in open_axes if link.ends(at)[1] <= 0]
            if not open_axes:
                break
        else:
            if open_axes and _hides_cut(window.site, value):
                return None
        while found and found[-1].op.name == "tosa.transpose":
            found.pop()
        return None if window.image_count > 1 and found else found

    def _fits(self, site: Site, axis: Axis, at: int, links: list[Link]) -> bool:
        ends = [(site.number(axis.before), site.number(axis.after))]
        ends += [link.ends(at) for link in links if at in link.axes]
        cuts = [before - after for before, after in ends]
        stride = site.number(axis.stride)
        # Where that is no number, exact division would make it 0.
        remainder = site.view.number(axis.remainder) or 0
        if self.mode == "same":
            extent, total = site.number(axis.extent), sum(map(sum, ends))
            total -= remainder if total <= 0 else 0
            divides = remainder == 0 or total < 0
            return divides and extent - stride <= total < extent and ends[0][0] == windows.same_start(total)
        if self.mode == "symmetric" and remainder == 0:
            return min(cuts) >= 0 and sum(cuts) < stride
        return not any(cuts)

    def restore(self, patch: Patch) -> None:
        with new_ops(patch, self.result.function) as ops:
            for site in self.sites:
                self.stale.refresh(site, ops.at(site.op, site.block))
                if reading := self.readings.get(site.op):
                    uncut = [link.uncut() for link in reading.links]
                    if uncut != reading.links:
                        ops.set_operand(0, reading.window.relink(ops, self.users, uncut))
                if reading or (self.mode == "equal" and site.op.name == "tosa.resize"):
                    patch.set_attribute(site.op, windows.MARK, self.mode)

    def pin(self, patch: Patch) -> None:
        for op in self.readings:
            patch.set_attribute(op, windows.MARK, windows.PINNED)


def _may_be_global(window: Window) -> bool:
    """A pool over its whole input may be meant to grow with it, unless its exporter did not know that size."""
    declared = window.op.operands[0].type.dims or ()
    is_static = bool(declared) and None not in declared[1:-1]
    is_sized = is_static or not all(isinstance(axis.extent, int) for axis in window.axes)
    is_whole = all(axis.extent == axis.size and axis.before == 0 for axis in window.axes)
    return window.op.name in POOLS and is_whole and (is_sized or window.site.view.options.forgotten)


def _may_cut_as_same(window: Window, at: int) -> bool:
    return window.site.number(window.axes[at].extent) < window.site.number(window.axes[at].stride)


def _hides_cut(site: Site, value: Value) -> bool:
    """Whether an end was taken off further back, as before the reshape that makes a 1-D convolution 2-D."""
    while op := producer(value, *_KEEP_ELEMENTS):
        value = op.operands[0]
    margins = margins_of(site, op) if (op := producer(value, "tosa.slice", "tosa.pad")) else ()
    return any(after < max(before, 0) for before, after in zip(margins[::2], margins[1::2]))
