"""Restores the source framework's padding, which an exporter has fitted to the sizes that it saw.

Each op whose padding is what the mode would have written gets a mark, at which the rules pad its end as the mode
does, and floor. A cut that lies before the op is undone. The restored model computes the same wherever the file was
valid. `remainders` writes the exact padding again, and takes the marks away.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from tosashape.analyses.warnings import has_broken_means
from tosashape.idioms.cuts import Misfit, cut_links
from tosashape.idioms.windows import Axis, Link, Window, may_leave_remainder
from tosashape.ir.attributes import BadAttribute
from tosashape.ir.dialect import WITH_REGIONS, has_tflite_ops
from tosashape.ir.errors import Undecided, UsageError
from tosashape.ir.patch import Patch
from tosashape.ir.program import Form, Function, Module, Operation
from tosashape.model import Model
from tosashape.readings import Reading
from tosashape.rewrites.building.coverage import covered
from tosashape.rewrites.building.new_ops import new_ops
from tosashape.rewrites.building.sites import NotKnown, OpSite, Users, sites, users_in
from tosashape.rewrites.padding.stale_sizes import StaleSizes
from tosashape.rules import windows
from tosashape.rules.spec import Padding, Spec
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Options, Problem
from tosashape.solver.result import Result


class Export:
    """A model, solved without facts and without a mode. Exact division tells the remainders of a dynamic file."""

    def __init__(self, model: Model, entries: Sequence[Function], options: Options, at_hand: Iterable[Result] = ()):
        self._model, self._spec = model, options.spec
        known = {result.function: result for result in at_hand}
        problems = [Problem(model.module, entry, [], options) for entry in entries]
        found = [known.get(each.function) or _solved(each, True) or _solved(each, False) for each in problems]
        solved = [result for result in found if result]
        self._functions = list(map(_Function, covered(solved, "called"))) if solved else []

    @property
    def has_fixed_padding(self) -> bool:
        return any(each.with_fixed_padding for each in self._functions)

    def restored(self, mode: Padding) -> tuple[Model, Spec]:
        """The model with the source framework's padding, and the rules to solve it by."""
        return self._restored([_Restorer(each, mode) for each in self._functions], mode, needs_marks=mode != "equal")

    def trial(self, mode: Padding) -> tuple[Model, Spec] | None:
        """The same, for its shapes alone. None if some op's padding speaks against the mode."""
        restorers = [_Restorer(each, mode) for each in self._functions]
        fits = restorers and all(each.fits for each in restorers)
        return self._restored(restorers, mode, needs_marks=False) if fits else None

    def _restored(self, restorers: Sequence[_Restorer], mode: Padding, needs_marks: bool) -> tuple[Model, Spec]:
        """Marks cost a second reading of the model, which is spared where the rules can floor at every op."""
        module = self._model.module
        patch, mark = Patch(module), str(mode)
        if not all(each.undo(patch) for each in restorers):
            patch, mark = Patch(module), windows.PINNED
        # Only with marks can an op be left exact, as one may have to be in or after a loop or a branch.
        elif not (patch or needs_marks or module.forms_by_name.keys() & WITH_REGIONS) and _is_everywhere(
            restorers, module
        ):
            changes_an_end = any(each.changes_an_end for each in restorers)
            return self._model, self._spec._replace(exact_division=False, padding=mode if changes_an_end else None)
        for op in [op for each in restorers for op in each.links]:
            patch.set_attribute(op, windows.MARK, mark)
        return self._model.patched(patch, keep_places=True), self._spec._replace(padding=mode)


def _solved(problem: Problem, is_exact: bool) -> Result | None:
    spec = problem.options.spec._replace(exact_division=is_exact, padding=None, level=None)
    with suppress(Contradiction, Undecided):
        return Result.of(problem._replace(options=problem.options._replace(spec=spec, engine="propagate")))
    return None


def _is_everywhere(restorers: Sequence[_Restorer], module: Module) -> bool:
    is_covered = len(restorers) == sum(function.has_body for function in module.functions)
    return is_covered and all(len(each.links) == len(each.function.strided) for each in restorers)


class _Function:
    """What the modes share."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self._floored = _solved(result.problem, False) if result.dead_regions else None
        self.strided = self._sites(may_leave_remainder)

    @cached_property
    def sites(self) -> list[OpSite]:
        return [site for site in self._sites(bool) if site.runs]

    @cached_property
    def with_fixed_padding(self) -> set[Operation]:
        """Windows that cannot be SAME, since TFLite's converter leaves that as a `tfl` op if it depends on a `?`."""
        module = self.result.module
        if self.result.options.forgotten or not (has_tflite_ops(module) or has_broken_means(module)):
            return set()
        return {site.op for site in self.strided if site.op.name != "tosa.resize" and _strides_over_open_dim(site)}

    @cached_property
    def users(self) -> Users:
        return users_in(self.result.function)

    def _sites(self, wanted: Callable[[Form], object]) -> list[OpSite]:
        """A region that exact division rules out may run once its ops floor."""
        exact = list(sites(self.result, wanted))
        floored = sites(self._floored, wanted) if self._floored else exact
        return [site if site.runs else twin for site, twin in zip(exact, floored)]


def _strides_over_open_dim(site: OpSite) -> bool:
    """A window of one element is padded alike in every mode."""
    with suppress(NotKnown):
        axes = zip(Window(site).axes, (site.op.operands[0].type.dims or ())[1:])
        return any(size is None and axis.stride != 1 and axis.extent != 1 for axis, size in axes)
    return False


class _Restorer:
    def __init__(self, function: _Function, mode: Padding) -> None:
        self.function = function
        self.fits = True  # no op's padding speaks against the mode
        self.changes_an_end = False
        self.links: dict[Operation, list[Link]] = {}  # of each op that fits
        for site in function.strided:
            if site.runs and site.op.name != "tosa.resize":
                self._add(Window(site), mode)
            elif site.runs and mode == "equal":
                self.links[site.op] = []
        self._cuts = self._exporters_cuts()

    def _add(self, window: Window, mode: Padding) -> None:
        try:
            if mode == "same" and window.op in self.function.with_fixed_padding:
                raise Misfit
            if (links := cut_links(window, mode)) is not None:
                self.links[window.op] = links
                self.changes_an_end |= any(axis != axis.in_source(mode) for axis in window.axes)
        except Misfit:
            self.fits = False

    def _exporters_cuts(self) -> set[Operation]:
        """The links to undo. One that feeds anything but windows that fit is the model's own, and no cut."""
        while True:
            cuts = {op: {link.op for link in links if link != link.uncut()} for op, links in self.links.items()}
            undone = self._used_only_by_windows() if any(cuts.values()) else set()
            misfits = [op for op in cuts if not cuts[op] <= undone]
            if not misfits:
                return set().union(*cuts.values())
            self.fits = False
            for op in misfits:
                del self.links[op]

    def _used_only_by_windows(self) -> set[Operation]:
        """The links of which that holds. The size of a slice that goes may be computed from one."""
        links = {link.op for each in self.links.values() for link in each}
        found, dropped = {op for op in self.links if op.name != "tosa.resize"}, set[Operation]()
        for op in [site.op for site in reversed(self.function.sites) if len(site.op.results) == 1]:
            users = set(self.function.users.get(op.results[0], ())) - dropped
            if op in links and users <= found:
                found.add(op)
            if (op in found and op.name == "tosa.slice") or (op.results[0].type.kind == "shape" and not users):
                dropped.add(op)
        return found

    def undo(self, patch: Patch) -> bool:
        """Undo the cuts, and refresh the sizes that went stale with them. False if one of those cannot be."""
        function = self.function
        if not self._cuts and "tosa.div_floor_shape" not in patch.module.forms_by_name:
            return True
        stale = StaleSizes(function.sites, function.users, self._cuts)
        with new_ops(patch, function.result.function) as ops:
            for site in function.sites:
                stale.refresh(site, ops.at(site.op, site.block))
                links = self.links.get(site.op, [])
                if (uncut := [link.uncut() for link in links]) != links:
                    ops.set_operand(0, Window(site).relink(ops, uncut))
        return not stale.remain


def doubtful_readings(answers: Sequence[Result]) -> list[Reading]:
    """A Keras model often mixes SAME with VALID, and its file need not tell them apart."""
    spec, module = answers[0].options.spec, answers[0].module
    doubtful = [
        (module, site.op)
        for result in covered(answers, "called")
        for site in sites(result, may_leave_remainder)
        if site.runs and windows.mode_at(spec, site.op.form.attributes) and _is_otherwise_if_valid(Window(site))
    ]
    text = "a strided op that fits VALID or ZeroPadding too is SAME, which pads it otherwise at this size"
    return [Reading("same", text, doubtful)] if doubtful else []


def _is_otherwise_if_valid(window: Window) -> bool:
    def differs(axis: Axis) -> bool:
        total = window.site.view.number(axis.in_source("same").needed)
        if total is None:
            return axis.extent != 1
        return windows.same_start(total) != axis.before or total > 2 * windows.same_start(total)

    with suppress(NotKnown):
        return all(axis.before == axis.after for axis in window.axes) and any(map(differs, window.axes))
    return False


def refuse_other_padding(module: Module, mode: Padding) -> None:
    """For a file from before TOSA 1.0, whose ops floor by themselves, with the padding as it stands."""
    for op in [op for function in module.functions for op in function.body.walk()]:
        if op.name != "tosa.resize" and may_leave_remainder(op.form):
            try:
                pad = op.form.attributes.integers("pad")
            except BadAttribute:
                return  # the solve says what is wrong, and where
            if mode == "same" or pad[::2] != pad[1::2]:
                message = f"--padding {mode} cannot pad this '{op.name}' anew: the file is from before TOSA 1.0"
                raise UsageError(message, module.locate(op))
