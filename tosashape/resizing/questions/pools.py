"""`pool`: windows that tile a map, or one over all of it. `one`: any other map that has shrunk to one cell."""

from __future__ import annotations

from tosashape.idioms.pools import adaptive_cells
from tosashape.ir.constants import is_float
from tosashape.ir.program import Value
from tosashape.ir.symbolic.dims import Dim, floordiv, product
from tosashape.resizing import families
from tosashape.resizing.question import NEEDS_NUMBER, Meaning, Misfit, Option, Site, Sizes, unless
from tosashape.resizing.questions.common import settled
from tosashape.resizing.questions.paddings import Slide
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation
from tosashape.resizing.writer import Unwritable, Writer
from tosashape.rules.op import declared

_MOST_CELLS = 64  # along an axis, where each needs ops of its own


def tiles(slides: list[Slide]) -> bool:
    """Whether a pool's windows cover each element once."""
    is_pool = slides[0].op.name in families.POOLS and not any(each.before or each.after for each in slides)
    return is_pool and all(each.extent in (each.stride, each.size) for each in slides)


def pool_site(reach: Reach, derivation: Derivation, slides: list[Slide], is_cell: bool, is_repeated: bool) -> Site:
    op, axis, (source,), factor = derivation
    slide, count = slides[axis - 1], factor.size

    def cells(sizes: Sizes) -> Meaning:
        n = sizes.of(source)
        if count > 1 and not isinstance(n, int):
            return Meaning(count, "cells", obstacle=NEEDS_NUMBER)
        return Meaning(count, "cells", lambda writer: _write(writer, axis, n, count))

    def equal_cells(sizes: Sizes) -> Meaning:
        if not isinstance(n := sizes.of(source), int) or n % count == 0:
            return cells(sizes)
        if n < count:
            raise Misfit(f"{n} elements give no window for each of {count} cells")
        return Meaning(n // (n // count), "equal", lambda writer: _write_floored(writer, axis, n // count))

    def windows(sizes: Sizes) -> Meaning:
        return _too_small(reach, derivation, sizes) or slide.meaning(sizes)

    if is_cell:
        return settled(derivation, cells)
    kernel = "x".join(str(each.extent) for each in slides)
    grid = "x".join(str((each.size - each.extent) // each.stride + 1) for each in slides)
    # Networks repeat their stages, and two pools to a fixed size would have the same windows only by chance.
    is_stage = op.name.startswith("tosa.max") and (kernel in ("2x2", "1x2", "2x1") or is_repeated) and grid != "1x1"
    # A quantised classifier's head. A larger map would give a vector of another length, in a layout that nothing reads.
    is_head = grid == "1x1" and not is_float(op.results[0].type.element) and _is_flattened(reach, op.results[0])
    by_kernel = Option("kernel", f"windows of {kernel}", windows, unless(not is_head), "stride")
    is_fitted = any(each.links for each in slides) and grid != "1x1"  # to a stride, by its exporter
    odds = unless(not is_stage and not is_fitted)
    options = [
        by_kernel,
        Option("cells:adaptive", f"{grid} cells, as an adaptive pool", cells, odds),
        Option("cells:equal", f"windows of the map's size // {grid}", equal_cells, odds),
    ]
    if grid == "1x1":
        options = [Option("cells", "one cell, as a global pool", cells, odds, "global"), by_kernel]
    text = f"this pool makes {grid} cells with windows of {kernel}, and the file does not say which of the two stays"
    likeness = op.name, kernel, grid, is_fitted
    slide.pool_site = Site("pool", op, slide.sources, text, options, likeness, factor=factor, inner=[slide.site])
    return slide.pool_site


def lowered_site(reach: Reach, derivation: Derivation) -> Site:
    """Of a sum that torch-mlir has made of a pool. Its mean is a matter for `scale`."""
    op, _, (source,), factor = derivation

    def kernel(sizes: Sizes) -> Meaning:
        reason = "torch-mlir has made a mean of this pool, which has lost its stride"
        return _too_small(reach, derivation, sizes) or Meaning(
            sizes.of(source) - source.size + 1, "kernel", obstacle=reason
        )

    options = [
        Option("cells", "one cell, as a global pool", lambda sizes: Meaning(1), reading="global"),
        Option("kernel", "windows of the old map's size, as AvgPool2d(k)", kernel),
    ]
    text = "this sum is a pool over a whole map, and the file does not say whether it grows with the map"
    return Site("pool", op, [source], text, options, "lowered", factor=factor)


def one_site(derivation: Derivation, slide: Slide) -> Site:
    """An exporter leaves out a pool or a mean over one cell, and folds any grid into it."""

    def stays(sizes: Sizes) -> Meaning:
        grown = slide.meaning(sizes)
        reason = "the exporter has left out whatever makes one cell of this map again: export it at a larger size"
        return grown if grown.size == 1 else Meaning(1, "stays", obstacle=reason)

    options = [
        Option("grows", "the map grows, and the ops after it work on each cell", slide.meaning),
        Option("stays", "something made one cell of it, as a global pool does", stays),
    ]
    text = f"this '{derivation.op.name}' gives one cell, so the file does not show what the source does with more"
    return Site("one", derivation.op, slide.sources, text, options, factor=derivation.factor, inner=[slide.site])


def _too_small(reach: Reach, derivation: Derivation, sizes: Sizes) -> Meaning | None:
    """Where the graph would take more cells, it does not show that the source takes a smaller map at all."""
    (source,), factor = derivation[2:]
    if factor.is_cell and reach.may_change(factor) and isinstance(n := sizes.of(source), int) and n < source.size:
        return Meaning(1, "kernel", obstacle="the map would be smaller than the kernel")
    return None


def _is_flattened(reach: Reach, value: Value) -> bool:
    """At once, or after dense layers, which TFLite's converter writes as convolutions."""
    structure, dense = reach.structure, ("tosa.conv2d", "tosa.rescale", "tosa.clamp")
    ends = [op for op in structure.reached(value, dense) if op.name not in dense]
    return all(op.name == "tosa.reshape" and len(structure.axes[op.results[0]]) == 2 for op in ends)


def _write(writer: Writer, axis: int, n: Dim, count: int) -> None:
    writer.edit("kernel", {axis - 1: floordiv(n, count)})
    if count > 1:
        writer.edit("stride", {axis - 1: floordiv(n, count)})
    if not isinstance(n, int):
        writer.at_last(_as_reduction)
    elif n % count:
        writer.at_last(_cell_by_cell)


def _write_floored(writer: Writer, axis: int, kernel: int) -> None:
    for name in "kernel", "stride":
        writer.edit(name, {axis - 1: kernel})
    writer.mark("as-written")


def _as_reduction(writer: Writer) -> None:
    """A kernel is an attribute, so one that only a run can tell becomes a reduction."""
    op, run_time, kernel, dims = writer.op, writer.run_time, writer.edited("kernel"), writer.source_dims
    is_mean, value = op.name.startswith("tosa.avg"), writer.patch.operands(op)[0]
    whole = [axis for axis in (1, 2) if kernel[axis - 1] != 1]
    if any(kernel[axis - 1] != dims[axis] for axis in whole):
        raise Unwritable("a pool that is global along one axis only needs its size as a number")
    if is_mean and not is_float(value.type.element):
        lists = [writer.new.shape(run_time.entries(each)) for each in (kernel, (1, 1), (0, 0, 0, 0))]
        return writer.stand_in("tosa.avg_pool2d_adaptive", [*op.operands, *lists], "a global pool of integers")
    value = run_time.cast(value, "f32") if is_mean else value
    for axis in whole:
        dims[axis] = 1
        value = writer.new.like("tosa.reduce_sum" if is_mean else "tosa.reduce_max", [value], declared(dims), axis=axis)
    if is_mean:
        value = run_time.multiply(value, run_time.inverse(product(kernel), "f32", 4), declared(dims))
    return writer.replace(run_time.cast(value, op.results[0].type.element))


def _cell_by_cell(writer: Writer) -> None:
    """Cells that do not divide the map overlap, and differ in size. One axis is pooled after the other."""
    op, run_time, dims, wanted = writer.op, writer.run_time, writer.source_dims, writer.result_dims
    is_mean, value = op.name.startswith("tosa.avg"), writer.patch.operands(op)[0]
    if is_mean and value.type.element != "f32":
        raise Unwritable(f"cells that do not divide the map would round otherwise in {value.type.element}")
    for axis in (1, 2):
        n, count = dims[axis], wanted[axis]
        if not isinstance(n, int) or not isinstance(count, int) or count > _MOST_CELLS:
            raise Unwritable(
                f"cells that do not divide the map need numbers for its sizes, and can be {_MOST_CELLS} a side"
            )
        cells = []
        for start, size in adaptive_cells(n, count):
            starts, sizes = (
                [at if each == axis else other for each, other in enumerate(rest)]
                for at, rest in ((start, [0] * 4), (size, dims))
            )
            one = declared([*dims[:axis], 1, *dims[axis + 1 :]])
            cell = run_time.slice(value, starts, sizes)
            cell = writer.new.like("tosa.reduce_sum" if is_mean else "tosa.reduce_max", [cell], one, axis=axis)
            cells.append(run_time.multiply(cell, run_time.inverse(size, "f32", 4), one) if is_mean else cell)
        dims[axis] = count
        value = writer.new.like("tosa.concat", cells, declared(dims), axis=axis)
    writer.replace(value)
