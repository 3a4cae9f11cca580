"""Lowers each `tfl` op whose types now show its sizes, as TFLite's converter does in a static model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import frexp

from tosashape.idioms.sampling_grid import Sampler
from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import Dense
from tosashape.ir.errors import shorten
from tosashape.ir.patch import Attribute, Case, Patch
from tosashape.ir.program import Module, Operation, Value
from tosashape.ir.types import DeclaredDims, Type, scalar_type
from tosashape.readings import Reading
from tosashape.rewrites.building.coverage import covered
from tosashape.rewrites.building.new_ops import NewOps, new_ops
from tosashape.rewrites.building.sites import NotKnown, sites
from tosashape.rules import BUILTIN_RULES, tflite
from tosashape.rules.windows import same_start
from tosashape.solver.problem import Options
from tosashape.solver.result import Result

_LARGEST_F32 = float.fromhex("0x1.fffffep127")
_RANGES = {"RELU": (0, _LARGEST_F32), "RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1)}
_MOST_GROUPS = 4096
_SCALES_LOST = "it is quantised, and the exporter dropped its scales and zero points"


class CannotLower(Exception):
    """No fact about the sizes would change this. Where one would, `NotKnown` is raised."""


def rewrite(result: Result, patch: Patch) -> list[Reading]:
    lowered = []
    with new_ops(patch, result.function, result.options.spec.version) as new:
        for site in sites(result):
            if site.runs and _is_ours(site.op, result.options):
                with suppress(CannotLower, BadAttribute, NotKnown):
                    _lower(new.at(site.op, site.block), site.op)
                    lowered.append(site.op)
    if not lowered:
        return []
    counts = ", ".join(f"{count} {name}" for name, count in Counter(op.name for op in lowered).items())
    return [Reading("lowering", f"lowered {counts} to TOSA", [(patch.module, op) for op in lowered])]


def obstacles(refined: Module, answers: Sequence[Result], fold: bool) -> Iterator[tuple[Operation, str]]:
    """Each `tfl` op that keeps a refined model from being static TOSA whatever the sizes, with the reason."""
    options, solved = answers[0].options, {each.function for each in covered(answers, "called")}
    for old, function in zip(answers[0].module.functions, refined.functions):
        trial = NewOps(Patch(refined), function, options.spec.version)
        for op in function.body.walk():
            if op.name.startswith("tfl.") and options.rule_for(op.form) is None:
                if not all(value.type.is_static for value in op.results if value.type.kind == "tensor"):
                    yield op, "there is no rule for it"
            elif _is_ours(op, options) and old not in solved:
                yield op, "its function was not solved"
            elif _is_ours(op, options) and (reason := _obstacle(trial.at(op), op, fold)):
                yield op, reason


def _obstacle(trial: NewOps, op: Operation, fold: bool) -> str | None:
    try:
        _lower(trial, op)
    except NotKnown:
        return None
    except (CannotLower, BadAttribute) as reason:
        return str(reason)
    return "its region cannot run" if fold else "nothing is lowered under --no-fold, or for supposed contents"


def _is_ours(op: Operation, options: Options) -> bool:
    return op.name in _LOWERINGS and op.name not in options.rules


def _lower(new: NewOps, op: Operation) -> None:
    """It raises before it has changed anything."""
    if op.form.guessed:
        raise CannotLower("it is in a custom form: print the model with --mlir-print-op-generic")
    if new.version == "0.80":
        raise CannotLower("the file is older than TOSA 1.0")
    activation = op.form.attributes.string("fused_activation_function") or "NONE"
    if activation != "NONE" and op.results[0].type.integer_bits:
        raise CannotLower(_SCALES_LOST)
    if activation not in ("NONE", "TANH", *_RANGES):
        raise CannotLower(f"TOSA has no activation {shorten(activation)}")
    value = _LOWERINGS[op.name](_Lowering(new, op))
    if activation == "TANH":
        value = new.op("tosa.tanh", [value], value.type)
    elif activation in _RANGES:
        low, high = (Dense.of(scalar_type("f32"), [bound]) for bound in _RANGES[activation])
        value = new.op("tosa.clamp", [value], value.type, min_val=low, max_val=high)
    # The op itself takes the last step, and so keeps its name and its location.
    last, patch = value.owner, new.patch
    assert isinstance(last, Operation)
    patch.replace(op, last.name, patch.operands(last), patch.rewritten[last].attributes)
    new.released.add(value)


class _Lowering:
    def __init__(self, new: NewOps, op: Operation) -> None:
        self._new, self._op, self._attributes = new, op, op.form.attributes
        self._operands = op.operands
        self._type = op.results[0].type

    def shape(self) -> Value:
        dims = _sizes(self._operands[0].type, slice(None))
        _sizes(self._type, slice(None))  # which raises unless the result's length is known
        if max(dims, default=0) >= 2**31:
            raise CannotLower("a dim does not fit 32 bits")
        self._new.released.update(self._op.results)
        return self._new.constant(Dense.of(self._type, dims))

    def conv_2d(self) -> Value:
        self._require_floats(*self._operands)
        image, weight = self._operands[:2]
        OC, KH, KW, group_IC = _sizes(weight.type, slice(None))
        (IC,) = _sizes(image.type, slice(3, 4))
        if (groups := IC // group_IC) > _MOST_GROUPS:
            raise CannotLower(f"it has more than {_MOST_GROUPS} groups, and each takes a convolution of its own")
        image, window = self._dilated_window(image, (KH, KW))
        bias, parts = self._bias(2, OC), []
        for group in range(groups):
            operands = [self._share(*each, group, groups) for each in ((image, 3), (weight, 0), (bias, 0))]
            parts.append(self._convolution("tosa.conv2d", operands, OC // groups, **window))
        return self._new.op("tosa.concat", parts, self._type, axis=3) if groups > 1 else parts[0]

    def depthwise_conv_2d(self) -> Value:
        self._require_floats(*self._operands)
        image, weight = self._operands[:2]
        _, KH, KW, OC = _sizes(weight.type, slice(None))
        (C,) = _sizes(image.type, slice(3, 4))
        image, window = self._dilated_window(image, (KH, KW))
        operands = [image, self._new.reshape(weight, [KH, KW, C, OC // C]), self._bias(2, OC)]
        return self._convolution("tosa.depthwise_conv2d", operands, OC, **window)

    def transpose_conv(self) -> Value:
        self._require_floats(*self._operands[1:])
        output_shape, weight, image = self._operands[:3]
        OC, KH, KW, _ = _sizes(weight.type, slice(None))
        strides = tflite.strides_of(self._attributes)
        margins = _margins(_sizes(self._type), _sizes(image.type), (KH, KW), strides)
        self._release(output_shape)
        operands, out_pad = [image, weight, self._bias(3, OC)], [-margin for margin in margins]
        return self._convolution("tosa.transpose_conv2d", operands, OC, out_pad=out_pad, stride=strides)

    def pool_2d(self) -> Value:
        element = self._element("f32", "i8", "i16")
        kernel = tflite.filter_of(self._attributes)
        image, pad = self._fitted(self._operands[0], kernel)
        window: dict[str, Attribute] = {"kernel": kernel, "stride": tflite.strides_of(self._attributes), "pad": pad}
        if self._op.name == "tfl.max_pool_2d":
            return self._new.op("tosa.max_pool2d", [image], self._type, **window)
        # TFLite averages the stored integers, whatever their zero point.
        zero, acc_type = self._single(0, element), scalar_type("f32" if element == "f32" else "i32")
        return self._new.op("tosa.avg_pool2d", [image, zero, zero], self._type, **window, acc_type=acc_type)

    def resize(self) -> Value:
        is_nearest = self._op.name == "tfl.resize_nearest_neighbor"
        element = self._element("f32", "i8", *["i16"] * is_nearest)
        sampler = Sampler(is_nearest, *map(self._attributes.flag, ("align_corners", "half_pixel_centers")))
        if sampler.aligns_corners and sampler.has_half_pixels:
            raise CannotLower("it has both align_corners and half_pixel_centers, which TensorFlow refuses")
        image, size = self._operands
        axes = list(zip(_sizes(image.type), _sizes(self._type)))
        y, x = grids = [sampler.grid(*axis) for axis in axes]
        for (old, new), grid in zip(axes, grids):
            if grid.n > 2048 or grid.d >= 16 * grid.n or max(old, new) >= 16384:
                raise CannotLower(f"from {old} to {new} is beyond the sizes and scales that 'tosa.resize' takes")
            if is_nearest and not sampler.picks_alike(old, new):
                raise CannotLower(f"from {old} to {new}, TFLite's rounding picks other elements than 'tosa.resize'")
        self._release(size)
        lists = map(self._new.shape, ([y.n, y.d, x.n, x.d], [y.offset, x.offset], [y.border, x.border]))
        mode = Case("resize_mode", "NEAREST_NEIGHBOR" if is_nearest else "BILINEAR")
        if is_nearest or element == "f32":
            return self._new.op("tosa.resize", [image, *lists], self._type, mode=mode)
        wide = self._new.op("tosa.resize", [image, *lists], self._type._replace(element="i32"), mode=mode)
        return self._narrowed(wide, 1 / (y.n * x.n))

    def _narrowed(self, wide: Value, scale: float) -> Value:
        fraction, exponent = frexp(scale)
        multiplier, shift = self._single(round(fraction * 2**31), "i32"), self._single(31 - exponent, "i8")
        return self._new.op(
            "tosa.rescale",
            [wide, multiplier, shift, self._single(0, "i32"), self._single(0, "i8")],
            self._type,
            scale32=True,
            rounding_mode=Case("rounding_mode", "SINGLE_ROUND"),
            per_channel=False,
            input_unsigned=False,
            output_unsigned=False,
        )

    def _element(self, *allowed: str) -> str:
        for type in (self._operands[0].type, self._type):
            if type.element not in allowed or type.element != self._type.element:
                raise CannotLower(f"that is not done for elements of type {shorten(type.element)}")
        return self._type.element

    def _require_floats(self, *values: Value) -> None:
        for type in [value.type for value in values if value.type.kind == "tensor"] + [self._type]:
            if type.element != "f32":
                other = f"that is not done for elements of type {shorten(type.element)}"
                raise CannotLower(_SCALES_LOST if type.integer_bits else other)

    def _single(self, number: float, element: str) -> Value:
        return self._new.constant(Dense.of(Type("tensor", (1,), element), [number]))

    def _bias(self, index: int, channels: int) -> Value:
        for bias in self._operands[index:]:
            if bias.type.kind == "tensor":
                return bias
            self._release(bias)
        return self._new.constant(Dense.of(Type("tensor", (channels,), "f32"), [0]))

    def _convolution(self, name: str, operands: Sequence[Value], channels: int, **window: Attribute) -> Value:
        zero, dims = self._single(0, "f32"), (*(self._type.dims or ())[:3], channels)
        return self._new.like(name, [*operands, zero, zero], dims, **window, acc_type=scalar_type("f32"))

    def _dilated_window(self, image: Value, kernel: Sequence[int]) -> tuple[Value, dict[str, Attribute]]:
        dilations = tflite.dilations_of(self._attributes)
        image, pad = self._fitted(image, [(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations)])
        return image, {"pad": pad, "stride": tflite.strides_of(self._attributes), "dilation": dilations}

    def _fitted(self, image: Value, extents: Sequence[int]) -> tuple[Value, list[int]]:
        """The image without the rows that no window reads, and its padding."""
        sizes = _sizes(image.type)
        margins = _margins(sizes, _sizes(self._type), extents, tflite.strides_of(self._attributes))
        if min(margins) < 0:
            N, _, _, C = image.type.dims or ()
            kept = [size + min(after, 0) for size, after in zip(sizes, margins[1::2])]
            image = self._slice(image, [0] * 4, (N, *kept, C))
        return image, [max(margin, 0) for margin in margins]

    def _share(self, whole: Value, axis: int, group: int, groups: int) -> Value:
        if groups == 1:
            return whole
        dims = list(whole.type.dims or ())
        dims[axis] = length = (dims[axis] or 0) // groups
        return self._slice(whole, [group * length * (at == axis) for at in range(len(dims))], tuple(dims))

    def _slice(self, source: Value, start: list[int], dims: DeclaredDims) -> Value:
        return self._new.with_lists("tosa.slice", source, dims, start=start, size=[dim or -1 for dim in dims])

    def _release(self, operand: Value) -> None:
        """Let all that computes it go, unless something else uses that. The types now hold what it said."""
        work, released = [operand], self._new.released
        while work:
            value = work.pop()
            op = value.owner
            if value not in released and isinstance(op, Operation) and op.name in _REMOVABLE:
                released.add(value)
                work += op.operands if op.name != "tfl.shape" else ()


def _sizes(type: Type, axes: slice = slice(1, 3)) -> list[int]:
    if type.dims is None or None in type.dims[axes]:
        raise NotKnown
    return [size or 0 for size in type.dims[axes]]


def _margins(sizes: Sequence[int], steps: Sequence[int], extents: Sequence[int], strides: Sequence[int]) -> list[int]:
    """How far the windows reach before and after each axis. Under VALID, that is at most 0."""
    margins = []
    for size, count, extent, stride in zip(sizes, steps, extents, strides):
        total = (count - 1) * stride + extent - size
        margins += [same_start(total), total - same_start(total)]
    return margins


_LOWERINGS: dict[str, Callable[[_Lowering], Value]] = {
    name: lowering
    for rule, lowering in (
        (tflite.shape, _Lowering.shape),
        (tflite.conv_2d, _Lowering.conv_2d),
        (tflite.depthwise_conv_2d, _Lowering.depthwise_conv_2d),
        (tflite.transpose_conv, _Lowering.transpose_conv),
        (tflite.pool_2d, _Lowering.pool_2d),
        (tflite.resize, _Lowering.resize),
    )
    for name in rule.names
}
_REMOVABLE = {*BUILTIN_RULES, "arith.constant", "tfl.shape", "tfl.no_value"}
