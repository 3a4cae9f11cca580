"""Makes each strided op divide exactly, by taking away the end of its input that no window reads."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from tosashape.ir.errors import shorten
from tosashape.ir.formats.text import printing
from tosashape.ir.formats.text.attribute_edits import set_integers
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import at_least
from tosashape.ir.symbolic.dims import Dim, ceildiv, maximum, minimum, mod
from tosashape.rewrites.building import Builder, Tensor, typed, with_sizes
from tosashape.rewrites.draft import Shapes, is_constant
from tosashape.rewrites.missing import MissingFacts
from tosashape.rules import BUILTIN_RULES, windows
from tosashape.rules.op import Dims

# Which operand is the weight, and which of its axes are the kernel. The operands before it hold the image.
_KERNELS = {
    "tosa.conv2d": (1, slice(1, 3)),
    "tosa.conv3d": (1, slice(1, 4)),
    "tosa.depthwise_conv2d": (1, slice(0, 2)),
    "tosa.conv2d_block_scaled": (2, slice(1, 3)),
}
_STRIDED = {*_KERNELS, *windows.max_pool2d.names, *windows.avg_pool2d.names, "tosa.resize"}


def remove_remainders(editor: Editor, shapes: Shapes) -> None:
    builder = Builder(editor, shapes)
    if builder.era.version == "0.80":
        return  # where division floors
    released: list[Value] = []
    for block in builder.blocks():
        for op, following in pairwise(block.ops):
            if op.name in _STRIDED and all(shapes.dims(value) is not None for value in op.operands + op.results):
                repair = _Repair(builder, op, released)
                repair.resize() if op.name == "tosa.resize" else repair.window(following)
    uses = Counter(value for op in shapes.function.body.walk() for value in op.operands)
    for value, count in Counter(released).items():
        if count == uses[value] and isinstance(value.owner, Operation):
            editor.remove(value.owner)


class _Repair:
    def __init__(self, builder: Builder, op: Operation, released: list[Value]) -> None:
        self.builder = builder
        self.released = released  # a constant for each use of it that went
        self.shapes = builder.shapes
        self.op = op
        self.positions = BUILTIN_RULES[op.name].positions(len(op.operands))
        self.sizes = self._dims(0)[1:-1]

    def _dims(self, index: int) -> Dims:
        return self.shapes.dims(self.op.operands[index]) or ()

    def _parameter(self, name: str) -> Dims:
        if name not in self.positions:
            return self.op.form.attributes.integers(name)
        entries = self.shapes.contents(self.op.operands[self.positions[name]])
        if entries is None:
            raise self._failure(f"its '{name}' is not known")
        return entries

    def _failure(self, reason: str) -> MissingFacts:
        gaps = self.shapes.answer.gaps
        notes = [f"{self.shapes.answer.module.locate(gap.site)}: note: {gap.reason}" for gap in gaps[:1]]
        notes += ["note: give the sizes with --input or --set, or fix their remainders, as in --assume 'H % 32 == 0'"]
        location = self.shapes.locate(self.op.results[0])
        return MissingFacts(f"this '{self.op.name}' cannot be made to divide exactly: {reason}", location, notes)

    def _number(self, dim: Dim, what: str) -> int:
        number = self.shapes.number(dim)
        if number is None:
            raise self._failure(f"{what}, {shorten(str(self.shapes.public(dim)), 200)}, is not one number")
        return number

    def window(self, following: Operation) -> None:
        """Trailing padding goes first. An average leaves padding out of its count, so no value changes."""
        pad, strides = self._parameter("pad"), self._parameter("stride")
        trims, cuts, surplus = [], [], []
        for size, extent, before, after, stride in zip(self.sizes, self._extents(), pad[::2], pad[1::2], strides):
            remainder = self._number(mod(size + before + after - extent, stride), "its remainder")
            trim = remainder and self._number(minimum(after, remainder), "the padding to trim")
            # Where the windows may all lie in the leading padding, no row could be kept: compute one more instead.
            keeps_a_row = trim == remainder or self.shapes.always(at_least(size, remainder - trim + 1))
            trims += [0, trim if keeps_a_row else remainder - self._number(stride, "its stride")]
            cuts.append(remainder - trim if keeps_a_row else 0)
            surplus.append(int(not keeps_a_row))
        self._reduce("pad", trims)
        self._cut_input(cuts)
        self._cut_result(surplus, following)

    def _extents(self) -> Sequence[Dim]:
        if self.op.name not in _KERNELS:
            return self._parameter("kernel")
        weight, axes = _KERNELS[self.op.name]
        return [(size - 1) * gap + 1 for size, gap in zip(self._dims(weight)[axes], self._parameter("dilation"))]

    def resize(self) -> None:
        """The border only says where sampling stops. Below its limit of -16*n, unread rows go in its place."""
        scale, offsets, borders = map(self._parameter, ("scale", "offset", "border"))
        trims, cuts = [], []
        for size, n, d, offset, border in zip(self.sizes, scale[::2], scale[1::2], offsets, borders):
            remainder = self._number(mod((size - 1) * n - offset + border, d), "its remainder")
            cut = remainder and self._number(maximum(0, ceildiv(remainder - border, n) - 16), "the rows to cut")
            trims.append(self._number(remainder - cut * n, "the border to trim"))
            cuts.append(cut)
        self._reduce("border", trims)
        self._cut_input(cuts)

    def _reduce(self, name: str, amounts: list[int]) -> None:
        if not any(amounts):
            return
        builder, op = self.builder, self.op
        numbers = [entry - amount for entry, amount in zip(self._parameter(name), amounts) if isinstance(entry, int)]
        if name not in self.positions:
            set_integers(builder.editor, op, name, numbers)
        else:
            old = op.operands[self.positions[name]]
            new = builder.shape(op, numbers) if is_constant(old) else builder.less(op, typed(old), amounts)
            builder.set_operand(op, self.positions[name], new)
            self.released += [old] * is_constant(old)

    def _cut_input(self, cuts: list[int]) -> None:
        for index in range(_KERNELS.get(self.op.name, [1])[0] if any(cuts) else 0):
            source, kept = typed(self.op.operands[index]), _shifted(self._dims(index), [-cut for cut in cuts])
            operands = self._slice_operands(self.op, source, kept, cuts)
            sliced = self.builder.tosa(self.op, "slice", operands, with_sizes(source[1], kept))
            self.shapes.added[sliced[0]] = kept
            self.builder.set_operand(self.op, index, sliced)

    def _cut_result(self, cuts: list[int], following: Operation) -> None:
        if not any(cuts):
            return
        op, editor, (result,) = self.op, self.builder.editor, self.op.results
        kept = self.shapes.dims(result) or ()
        name = editor.new_name("grown")
        self.shapes.added[name] = grown = _shifted(kept, cuts)
        source = name, with_sizes(result.type, grown)
        editor.replace((op.start, op.start + len(result.name)), name)
        editor.set_type(op, len(op.operands), source[1])
        operands = self._slice_operands(following, source, kept, cuts)
        editor.insert_before(following, printing.tosa_op(editor.style, "tosa.slice", operands, typed(result), {}))

    def _slice_operands(self, before: Operation, source: Tensor, kept: Dims, cuts: list[int]) -> list[Tensor]:
        builder, cuts = self.builder, [0, *cuts, 0]
        # TOSA 1.0 has no `tosa.dim`, so there a size of -1 stands for a whole dim wherever that is enough.
        is_1_0 = "1.0" in (builder.era.version, self.shapes.answer.options.spec.version)
        computed = not is_1_0 or any(cut and not isinstance(dim, int) for dim, cut in zip(kept, cuts))
        sizes: list[int | Tensor] = []
        for axis, (dim, cut) in enumerate(zip(kept, cuts)):
            if isinstance(dim, int):
                sizes.append(dim)
            else:
                sizes.append(builder.less(before, builder.dim(before, source, axis), [cut]) if computed else -1)
        return [source, builder.shape(before, [0] * len(kept)), builder.shape(before, sizes)]


def _shifted(image: Dims, amounts: Sequence[int]) -> Dims:
    return tuple([dim + amount for dim, amount in zip(image, [0, *amounts, 0])])
