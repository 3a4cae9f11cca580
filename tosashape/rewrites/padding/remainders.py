"""Makes each strided op that was solved with a remainder divide exactly, by writing the padding for its size."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from tosashape.idioms.windows import Axis, Window, may_leave_remainder, shortened
from tosashape.ir.errors import shorten
from tosashape.ir.patch import Patch
from tosashape.ir.program import Block, Operation, Value, producer
from tosashape.ir.symbolic.conditions import at_least
from tosashape.ir.symbolic.dims import ceildiv, maximum, minimum, mod
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.rewrites.building.missing import MissingFacts
from tosashape.rewrites.building.new_ops import ListEntry, NewOps, new_ops
from tosashape.rewrites.building.sites import NotKnown, OpSite, sites
from tosashape.rules import operand_index, windows
from tosashape.rules.op import Dims, declared
from tosashape.solver.result import Result


def rewrite(result: Result, patch: Patch) -> None:
    spec = result.options.spec
    if spec.padding:
        _refuse_dead_regions(result)
    with new_ops(patch, result.function, spec.version) as ops:
        for site in sites(result, may_leave_remainder):
            if windows.MARK in site.op.form.attributes:
                patch.set_attribute(site.op, windows.MARK, None)
            if windows.mode_at(spec, site.op.form.attributes) and ops.version != "0.80":
                try:
                    _Repair(site, ops.at(site.op, site.block)).run()
                except NotKnown as reason:
                    if site.runs and spec.padding == "equal" and _follows_control_flow(site):
                        place = f"{result.module.locate(site.op)}: this '{site.op.name}'"
                        warnings.warn(f"{place} stays exact, since only a run can tell its remainder", stacklevel=1)
                    elif site.runs:
                        raise _failure(site, str(reason)) from None


def _follows_control_flow(site: OpSite) -> bool:
    """Whether a loop or a branch decides its input's height or width, so that no one padding serves every run."""
    dims = site.view.simplified_dims(site.op.operands[0]) or ()
    gaps = filter(None, map(site.view.gap_of, symbols_in(dims[1:-1])))
    owners = [gap.site.owner if isinstance(gap.site, Value) else gap.site for gap in gaps]
    return any(isinstance(each, Block) or (isinstance(each, Operation) and each.regions) for each in owners)


def _refuse_dead_regions(result: Result) -> None:
    """An op that the mode does not fit is a conflict, except in a region, which is then merely taken not to run."""
    for gap in result.dead_regions:
        if gap.broken.endswith(".stride"):
            note = "note: that op does not fit this mode of padding; --padding as-written takes it as it stands"
            raise MissingFacts(result.module.source.shown(gap.reason), result.module.locate(gap.site), [note])


def _failure(site: OpSite, reason: str) -> MissingFacts:
    module = site.view.module
    notes = [f"{module.locate(gap.site)}: note: {gap.reason}" for gap in site.view.gaps[:1]]
    notes += ["note: give the sizes with --input or --set, or fix their remainders, as in --assume 'H % 32 == 0'"]
    message = f"this '{site.op.name}' cannot be made to divide exactly: {shorten(module.source.shown(reason), 250)}"
    return MissingFacts(message, module.locate(site.op), notes)


class _Repair:
    def __init__(self, site: OpSite, ops: NewOps) -> None:
        self.site, self.op, self.ops = site, site.op, ops
        self.spec = site.view.options.spec

    def run(self) -> None:
        if self.op.name == "tosa.resize":
            self._resize()
        else:
            self._window(Window(self.site))

    def _window(self, window: Window) -> None:
        """Trailing padding goes first. An average leaves padding out of its count, so no value changes."""
        number = self.site.number
        trims, cuts, surplus = [], [], []
        for written in window.axes:
            axis = self._as_in_source(written)
            remainder = number(axis.remainder, "its remainder")
            trim = remainder and number(minimum(axis.after, remainder), "the padding to trim")
            # Where the windows may all lie in the leading padding, no row could be kept: compute one more instead.
            keeps_a_row = trim == remainder or self.site.view.always(at_least(axis.size, remainder - trim + 1))
            trim = trim if keeps_a_row else remainder - number(axis.stride, "its stride")
            trims += [number(written.before - axis.before), number(written.after - axis.after) + trim]
            cuts.append(remainder - trim if keeps_a_row else 0)
            surplus.append(int(not keeps_a_row))
        self._reduce("pad", trims)
        if any(cuts) and not (window.image_count == 1 and self._cut_pad(window, cuts)):
            self._cut_inputs(window.image_count, cuts)
        if any(surplus):
            self._cut_result(surplus)

    def _as_in_source(self, axis: Axis) -> Axis:
        """SAME leaves a remainder only where the stride is longer than the window."""
        mode = windows.mode_at(self.spec, self.op.form.attributes)
        axis = axis.in_source(mode)
        if mode != "same" or axis.stride == 1:
            return axis
        total = self.site.number(axis.needed, "its padding")
        before = windows.same_start(total)
        return axis._replace(before=before, after=max(total - before, 0))

    def _resize(self) -> None:
        """The border only says where sampling stops. Below its limit of -16*n, unread rows go in its place."""
        site, number = self.site, self.site.number
        scale, offsets, borders = map(site.parameter, ("scale", "offset", "border"))
        sizes = site.dims(self.op.operands[0])[1:-1]
        trims, cuts = [], []
        for size, n, d, offset, border in zip(sizes, scale[::2], scale[1::2], offsets, borders):
            remainder = number(mod(windows.resize_span(size, n, offset, border), d), "its remainder")
            cut = remainder and number(maximum(0, ceildiv(remainder - border, n) - 16), "the rows to cut")
            trims.append(number(remainder - cut * n, "the border to trim"))
            cuts.append(cut)
        self._reduce("border", trims)
        if any(cuts):
            self._cut_inputs(1, cuts)

    def _reduce(self, name: str, amounts: list[int]) -> None:
        if not any(amounts):
            return
        index = operand_index(self.op, name)
        entries = [entry - amount for entry, amount in zip(self.site.parameter(name), amounts)]
        if index is None or producer(self.op.operands[index], "tosa.const_shape"):
            self.ops.set_list(name, list(map(self.site.number, entries)))
        else:
            self.ops.set_operand(index, self._less(self.op.operands[index], amounts))

    def _less(self, shape: Value, amounts: Sequence[int]) -> Value:
        return self.ops.op("tosa.sub_shape", [shape, self.ops.shape(amounts)], shape.type)

    def _cut_pad(self, window: Window, cuts: list[int]) -> bool:
        """As exporters do, take the rows from a `tosa.pad` before the op, if it has them all."""
        try:
            links = window.links_to_pad(cuts)
        except NotKnown:
            return False
        if links:
            pad = links[-1]
            cut = pad.ending_with({axis: pad.ends(axis)[1] - rows for axis, rows in enumerate(cuts)})
            self.ops.set_operand(0, window.relink(self.ops, [*links[:-1], cut]))
        return bool(links)

    def _cut_inputs(self, count: int, cuts: list[int]) -> None:
        for index, source in enumerate(self.ops.patch.operands(self.op)[:count]):
            dims = self.site.dims(self.op.operands[index])
            if self.ops.patch.type(source).dims != declared(dims):
                # A slice would cut any larger size to the number that the op requires. The cast refuses it.
                source = self.ops.like("tensor.cast", [source], declared(dims))
            self.ops.set_operand(index, self._slice(source, shortened(dims, dict(enumerate(cuts, 1))), cuts))

    def _cut_result(self, cuts: list[int]) -> None:
        (result,), block = self.op.results, self.site.block
        kept, patch = self.site.dims(result), self.ops.patch
        type, whole = patch.type(result), shortened(kept, {axis: -cut for axis, cut in enumerate(cuts, 1)})
        patch.retype(result, type.with_dims(declared(whole)))
        self.ops.at(block.ops[block.ops.index(self.op) + 1], block)
        patch.replace_uses(result, sliced := self._slice(result, kept, cuts))
        patch.retype(sliced, type)

    def _slice(self, source: Value, kept: Dims, cuts: list[int]) -> Value:
        ops, cuts = self.ops, [0, *cuts, 0]
        # TOSA 1.0 has no `tosa.dim`, so there a size of -1 stands for a whole dim wherever that is enough.
        is_1_0 = "1.0" in (ops.version, self.spec.version)
        computed = not is_1_0 or any(cut and not isinstance(dim, int) for dim, cut in zip(kept, cuts))
        sizes: list[ListEntry] = []
        for axis, (dim, cut) in enumerate(zip(kept, cuts)):
            if isinstance(dim, int) or not computed:
                sizes.append(dim if isinstance(dim, int) else -1)
            else:
                sizes.append(self._less(ops.dim(source, axis), [cut]) if cut else ops.dim(source, axis))
        return ops.with_lists("tosa.slice", source, declared(kept), start=[0] * len(kept), size=sizes)
