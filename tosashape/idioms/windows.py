"""A strided op's window, with the pads and slices that feed it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tosashape.ir.constants import Dense
from tosashape.ir.program import Form, Operation, Value, producer
from tosashape.ir.symbolic.dims import Dim, mod
from tosashape.ir.types import DeclaredDims
from tosashape.rewrites.building.new_ops import NewOps
from tosashape.rewrites.building.sites import NotKnown, OpSite
from tosashape.rules import windows
from tosashape.rules.op import Dims
from tosashape.rules.spec import Padding

# Which operand is the weight, and which of its axes are the kernel. The operands before it hold the image.
_KERNELS = {
    "tosa.conv2d": (1, slice(1, 3)),
    "tosa.conv3d": (1, slice(1, 4)),
    "tosa.depthwise_conv2d": (1, slice(0, 2)),
    "tosa.conv2d_block_scaled": (2, slice(1, 3)),
}
STRIDED = {*_KERNELS, *windows.POOLS, "tosa.resize"}
_LINKS = {"tosa.transpose": 1, "tosa.pad": 3, "tosa.slice": 3}  # with their counts of operands from TOSA 1.0
_PASSED = {"tosa.reshape": 2, "tosa.cast": 1, "tosa.rescale": 5}  # these may lie between, but are not made anew


def may_leave_remainder(form: Form) -> bool:
    """Most windows move by 1, and say so in an attribute."""
    if form.name not in STRIDED:
        return False
    return "stride" not in form.attributes or any(stride != 1 for stride in form.attributes.integers("stride"))


def shortened(dims: Dims, rows: Mapping[int, Dim]) -> Dims:
    """`rows` has what comes off each axis."""
    return tuple([dim - rows.get(axis, 0) for axis, dim in enumerate(dims)])


class Axis(NamedTuple):
    size: Dim
    extent: Dim
    stride: Dim
    before: Dim
    after: Dim

    @property
    def remainder(self) -> Dim:
        return mod(windows.span_of(self.size, self.extent, self.before, self.after), self.stride)

    @property
    def needed(self) -> Dim:
        """The padding of both ends that its windows reach. Below 0, it is rows that none of them reads."""
        return self.before + self.after - self.remainder

    def in_source(self, mode: Padding | None) -> Axis:
        return self._replace(after=windows.source_end(mode, self.extent, self.stride, self.before, self.after))


class Link(NamedTuple):
    """A pad, a slice, or an op that only changes the layout or the type, on the way to a window."""

    op: Operation
    axes: Mapping[int, int]  # where the window's axes lie in its result
    margins: tuple[int, ...]  # what it adds before and after each axis of its result; a slice adds less than 0

    def ends(self, axis: int) -> tuple[int, int]:
        """Its margins along one of the window's axes."""
        at = self.axes.get(axis)
        return (0, 0) if at is None or not self.margins else (self.margins[2 * at], self.margins[2 * at + 1])

    @property
    def can_be_made_anew(self) -> bool:
        """A slice then goes, so it must take nothing but a cut."""
        return self.op.name in _LINKS and (self.op.name != "tosa.slice" or not any(self.uncut().margins))

    def ending_with(self, afters: Mapping[int, int]) -> Link:
        margins = list(self.margins)
        for axis, after in afters.items():
            if margins and axis in self.axes:
                margins[2 * self.axes[axis] + 1] = after
        return self._replace(margins=tuple(margins))

    def uncut(self) -> Link:
        return self.ending_with({axis: self.ends(axis)[0] for axis in self.axes})


class Window:
    """A convolution or a pool."""

    def __init__(self, site: OpSite) -> None:
        self.site, self.op = site, site.op
        self.image_count = _KERNELS[self.op.name][0] if self.op.name in _KERNELS else 1

    @cached_property
    def axes(self) -> list[Axis]:
        site, pad = self.site, self.site.parameter("pad")
        sizes = site.dims(self.op.operands[0])[1:-1]
        return list(map(Axis, sizes, self._extents(), site.parameter("stride"), pad[::2], pad[1::2]))

    def _extents(self) -> Dims:
        if self.op.name in windows.POOLS:
            return self.site.parameter("kernel")
        weight, axes = _KERNELS[self.op.name]
        return windows.extents_of(self.site.dims(self.op.operands[weight])[axes], self.site.parameter("dilation"))

    def links(self) -> Iterator[Link]:
        """From the window towards the inputs, for as long as there are any."""
        value, axes = self.op.operands[0], {at: at + 1 for at in range(len(self.axes))}
        while (op := producer(value, *_LINKS, *_PASSED)) and len(op.operands) == (_LINKS | _PASSED)[op.name]:
            sources = self._sources(op)
            if sources is None:
                return
            yield Link(op, axes, margins_of(self.site, op) if op.name in _LINKS else ())
            value = op.operands[0]
            axes = {at: sources[axis] for at, axis in axes.items() if axis in sources} if sources else axes

    def _sources(self, op: Operation) -> dict[int, int] | None:
        """Where the result's axes lie in the operand, if any moves. A reshape may only add and drop 1s."""
        if op.name != "tosa.reshape":
            return dict(enumerate(op.form.attributes.integers("perms"))) if op.name == "tosa.transpose" else {}
        with suppress(NotKnown):
            shapes = map(self.site.dims, (op.results[0], op.operands[0]))
            new, old = ({axis: dim for axis, dim in enumerate(dims) if dim != 1} for dims in shapes)
            return dict(zip(new, old)) if new and list(new.values()) == list(old.values()) else None
        return None

    def links_to_pad(self, rows: Sequence[Dim]) -> list[Link]:
        """Through transposes, up to a `tosa.pad` that ends each axis with at least these rows. Empty without one."""
        found = []
        for link in self.links():
            found.append(link)
            if link.op.name != "tosa.transpose":
                has_rows = all(isinstance(count, int) and count <= link.ends(at)[1] for at, count in enumerate(rows))
                return found if has_rows and link.op.name == "tosa.pad" else []
        return []

    def relink(self, ops: NewOps, links: Sequence[Link]) -> Value:
        """Give these links their new margins, and return what they then feed the window. Slices go.

        A link that also feeds something else is copied.
        """
        patch = ops.patch
        shared = [at for at, link in enumerate(links) if len(ops.users[link.op.results[0]]) > 1]
        value = patch.operands(links[-1].op)[0]
        for at, (op, _, margins) in reversed(list(enumerate(links))):
            ops.release(op.results[0])
            if op.name == "tosa.slice":
                continue
            perms = op.form.attributes.integers("perms") if op.name == "tosa.transpose" else None
            dims = _linked_dims(patch.type(value).dims, perms, margins)
            if shared and at >= shared[0]:
                if perms:
                    value = ops.like(op.name, [value], dims, perms=perms)
                else:
                    value = ops.like(op.name, [value, ops.shape(margins), op.operands[2]], dims)
                continue
            patch.set_operand(op, 0, value)
            patch.retype(value := op.results[0], value.type.with_dims(dims))
            if not perms and margins != margins_of(self.site, op):
                _set_margins(ops, op, margins)
        return value


def margins_of(site: OpSite, op: Operation) -> tuple[int, ...]:
    if op.name == "tosa.pad":
        return tuple(map(site.number, site.contents(op.operands[1])))
    if op.name == "tosa.transpose":
        return (0, 0) * len(op.form.attributes.integers("perms"))
    axes = zip(site.dims(op.operands[0]), site.contents(op.operands[1]), site.dims(op.results[0]))
    return tuple([site.number(end) for whole, start, kept in axes for end in (-start, start + kept - whole)])


def _linked_dims(dims: DeclaredDims | None, perms: Sequence[int] | None, margins: Sequence[int]) -> DeclaredDims:
    dims = dims or (None,) * (len(margins) // 2)
    if perms:
        return tuple([dims[axis] for axis in perms])
    return tuple([size and size + before + after for size, before, after in zip(dims, margins[::2], margins[1::2])])


def _set_margins(ops: NewOps, pad: Operation, margins: Sequence[int]) -> None:
    """The pad lies behind the op that is visited, so it cannot share the constants that `ops` has made since."""
    old = pad.operands[1]
    contents = Dense.of(old.type, margins)
    if len(ops.users[old]) == 1 and producer(old, "tosa.const_shape"):
        ops.patch.set_constant(old, contents)
    else:
        ops.patch.set_operand(pad, 1, ops.patch.insert(pad, "tosa.const_shape", [], old.type, {"values": contents}))
