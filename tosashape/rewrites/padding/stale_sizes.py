"""Sizes that an exporter has simplified under the remainders that it assumed.

Told that H is a multiple of 32, ExecuTorch writes `H // 32` for the height after five strides, which at other
remainders is `ceil(H / 32)`. Every shape may still be valid then, while a mean divides by the wrong count.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from contextlib import suppress

from tosashape.idioms.means import origin, passed
from tosashape.idioms.pools import is_whole
from tosashape.idioms.windows import Window
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import equal, multiple_of
from tosashape.ir.symbolic.dims import product
from tosashape.rewrites.building.new_ops import NewOps
from tosashape.rewrites.building.sites import NotKnown, OpSite, Users
from tosashape.rules.windows import POOLS

_SUM = ("tosa.reduce_sum",)
_TO_A_FACTOR = (*_SUM, "tosa.reshape", "tosa.reciprocal", "tosa.cast")


class StaleSizes:
    """`remain` says that an op uses one whose meaning the file does not tell. The ops in `undone` do not count."""

    def __init__(self, sites: Sequence[OpSite], users: Users, undone: Container[Operation]) -> None:
        self._users = users
        self._stale: set[Value] = set()
        self._meanings: dict[Operation, tuple[Value, list[int]]] = {}  # the tensor and the axes that were meant
        self.remain = False
        for site in sites:
            op, is_user = site.op, any(map(self.holds, site.op.operands))
            if op.results and op.results[0].type.kind == "shape" and not op.regions:
                self._stale.update(op.results if is_user or _is_exact_division(site) else ())
            elif is_user and op not in undone:
                self.remain |= not self._is_understood(site)

    def holds(self, value: Value) -> bool:
        return value in self._stale

    def _is_understood(self, site: OpSite) -> bool:
        op = site.op
        with suppress(NotKnown):
            if op.name == "tosa.reshape":  # without a -1, the count of elements finds a stale size
                return -1 not in site.contents(op.operands[1])
            if op.name in POOLS and all(map(is_whole, Window(site).axes)):
                self._meanings[op] = op.operands[0], [1, 2]
                return not any(site.parameter("pad"))
            if op.name == "tosa.tile" and (summed := self._summed(site)):
                self._meanings[op] = summed
                return True
        return False

    def _summed(self, tile: OpSite) -> tuple[Value, list[int]] | None:
        """A mean counts its elements by summing a tile of ones, and multiplies its sum by the reciprocal."""
        factor = tile.op.results[0]
        while len(users := self._users.get(factor, ())) == 1 and users[0].name in _TO_A_FACTOR:
            factor = users[0].results[0]
        if len(users) != 1 or users[0].name != "tosa.mul" or product(tile.dims(factor)) != 1:
            return None
        total = users[0].operands[users[0].operands[0] is factor]
        value, axes = origin(total, _SUM), [op.form.attributes.integer("axis") for op in passed(total, _SUM)]
        sizes, counted = [tile.dims(value)[axis] for axis in axes], tile.contents(tile.op.operands[1])
        is_count = len(sizes) == len(counted) and tile.view.always(equal(product(sizes), product(counted)))
        return (value, sorted(axes)) if is_count and value.owner.start < tile.op.start else None

    def refresh(self, site: OpSite, ops: NewOps) -> None:
        """Let the op read its sizes from the tensor that they stood for."""
        if site.op not in self._meanings:
            return
        source, axes = self._meanings[site.op]
        for value in filter(self.holds, site.op.operands):
            ops.release(value)
        sizes = [ops.dim(source, axis) for axis in axes]
        if site.op.name == "tosa.tile":
            ops.set_list("multiples", sizes)
        else:
            for name, entries in ("kernel", sizes), ("stride", [1, 1]), ("pad", [0] * 4):
                ops.set_list(name, entries)


def _is_exact_division(site: OpSite) -> bool:
    if site.op.name != "tosa.div_floor_shape":
        return False
    with suppress(NotKnown):
        pairs = zip(*map(site.contents, site.op.operands))
        return any(
            site.view.number(size) is None and by != 1 and site.view.always(multiple_of(size, by)) for size, by in pairs
        )
    return False
