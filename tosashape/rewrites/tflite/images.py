"""Resizes of an image, whose scale depends on the size."""

from __future__ import annotations

from math import frexp

from tosashape.idioms.sampling_grid import Sampler
from tosashape.ir.patch import Case
from tosashape.ir.program import Value
from tosashape.rewrites.tflite.lowering import CannotLower, Lowering, height_and_width


def resize(at: Lowering) -> Value:
    is_nearest = at.op.name == "tfl.resize_nearest_neighbor"
    element = at.element("f32", "i8", *["i16"] * is_nearest)
    sampler = Sampler(is_nearest, *map(at.attributes.flag, ("align_corners", "half_pixel_centers")))
    if sampler.aligns_corners and sampler.has_half_pixels:
        raise CannotLower("it has both align_corners and half_pixel_centers, which TensorFlow refuses")
    image, size = at.operands
    axes = list(zip(height_and_width(image.type), height_and_width(at.type)))
    y, x = grids = [sampler.grid(*axis) for axis in axes]
    for (old, new), grid in zip(axes, grids):
        if grid.n > 2048 or grid.d >= 16 * grid.n or max(old, new) >= 16384:
            raise CannotLower(f"from {old} to {new} is beyond the sizes and scales that 'tosa.resize' takes")
        if is_nearest and not sampler.picks_alike(old, new):
            raise CannotLower(f"from {old} to {new}, TFLite's rounding picks other elements than 'tosa.resize'")
    at.release(size)
    lists = map(at.new.shape, ([y.n, y.d, x.n, x.d], [y.offset, x.offset], [y.border, x.border]))
    mode = Case("resize_mode", "NEAREST_NEIGHBOR" if is_nearest else "BILINEAR")
    if is_nearest or element == "f32":
        return at.new.op("tosa.resize", [image, *lists], at.type, mode=mode)
    wide = at.new.op("tosa.resize", [image, *lists], at.type._replace(element="i32"), mode=mode)
    return _narrowed(at, wide, 1 / (y.n * x.n))


def _narrowed(at: Lowering, wide: Value, scale: float) -> Value:
    fraction, exponent = frexp(scale)
    multiplier, shift = at.single(round(fraction * 2**31), "i32"), at.single(31 - exponent, "i8")
    return at.new.op(
        "tosa.rescale",
        [wide, multiplier, shift, at.single(0, "i32"), at.single(0, "i8")],
        at.type,
        scale32=True,
        rounding_mode=Case("rounding_mode", "SINGLE_ROUND"),
        per_channel=False,
        input_unsigned=False,
        output_unsigned=False,
    )
