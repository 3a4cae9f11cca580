"""Sums of integers, whose multiplier holds a mean's count (`scale`) or was fitted to the old sum (`range`)."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import frexp, prod

from tosashape.idioms.means import SUMS, Scaling, behind, origin, scalar
from tosashape.ir.constants import Dense, read_constant
from tosashape.ir.dialect import MOVES
from tosashape.ir.program import Module, Operation
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.resizing import families
from tosashape.resizing.factors import Axes
from tosashape.resizing.question import Meaning, Option, Site, Sizes
from tosashape.resizing.questions.counts import is_weighted
from tosashape.resizing.reach import Reach
from tosashape.resizing.writer import Unwritable, Writer

_SHIFTS = range(2, 63)


def sites(reach: Reach, op: Operation, scaling: Scaling | None) -> Iterator[Site]:
    """TFLite widens what it averages by a rescale of exactly 1, and what it sums by a larger one.

    ExecuTorch, which alone rounds once, widens both by 1, and makes a mean by a multiplication further on.
    """
    structure = reach.structure
    if matmul := behind(op.operands[0], *families.MATMULS):
        if (
            matmul not in structure.opaque
            and reach.may_change(structure.along(matmul))
            and not is_weighted(structure, matmul)
        ):
            yield _range(op, (structure.along(matmul),))
        return
    sums = [each for each in scaling.path if each.name == "tosa.reduce_sum"] if scaling else []
    over = tuple([structure.along(each) for each in sums if each not in structure.opaque])
    if not any(map(reach.may_change, over)):
        return
    widening = behind(origin(sums[-1].results[0], SUMS), "tosa.rescale")
    first = _ratio(reach.module, widening) if widening else None
    is_executorch = structure.word(op, "rounding_mode") == "SINGLE_ROUND"
    old = prod(axis.size for axis in over)

    def mean(sizes: Sizes) -> Meaning:
        new = product(map(sizes.of, over))

        def write(writer: Writer) -> None:
            if not isinstance(new, int):
                return _to_old_count(writer, old, new)
            return scale_by(writer, Fraction(old, new)) if is_executorch else _as_tflite(writer, old, new)

        return Meaning() if new == old else Meaning(detail=new, write=write)

    options = [Option("count", f"a mean, over the {old} that follows {reach.named(over)}", mean, reading="mean")]
    if first == 1 and not is_executorch:
        yield Site("", op, over, "", options, "mean")
    elif first is not None and (first > 1 or (first == 1 and not _is_scaled_later(reach, op))):
        yield _range(op, over)
    else:
        options.append(Option("fixed", "a sum with a fixed scale, which may saturate", lambda sizes: Meaning()))
        text = f"this rescales a sum of {old} integers, and quantising has lost whether that makes a mean"
        yield Site("scale", op, over, text, options, "rescale")


def _range(op: Operation, over: Axes) -> Site:
    old = prod(axis.size for axis in over)

    def calibrated(sizes: Sizes) -> Meaning:
        new = product(map(sizes.of, over))
        if (isinstance(new, int) and new <= old) or (op.results[0].type.storage_bits or 32) >= 32:
            return Meaning()
        return Meaning(detail="anew", obstacle="a new range needs calibration: quantise the model at that size")

    options = [
        Option("keep", "the old range, although the sum may saturate", lambda sizes: Meaning(), reading="sum"),
        Option("anew", "a range that is calibrated for the new size", calibrated),
    ]
    return Site(
        "range", op, over, f"this narrows a sum to a range that was calibrated for {old} terms, not {{new}}", options
    )


def _ratio(module: Module, rescale: Operation) -> float | None:
    multiplier, shift = (scalar(module, value) for value in rescale.operands[1:3])
    return None if multiplier is None or shift is None else float(multiplier / 2**shift)


def _is_scaled_later(reach: Reach, rescale: Operation) -> bool:
    later = reach.structure.reached(rescale.results[0], ("tosa.rescale", *MOVES))
    return any(op.name == "tosa.mul" and not reach.structure.dependent.issuperset(op.operands[:2]) for op in later)


def scale_by(writer: Writer, ratio: Fraction) -> None:
    """Change the rescale that is visited, keeping as many bits as its multipliers can hold."""
    multipliers, shifts = (read_constant(writer.patch.module, value) for value in writer.op.operands[1:3])
    if multipliers is None or shifts is None:
        raise Unwritable("the file does not hold its multiplier")
    bits = (multipliers.type.integer_bits or 32) - 1
    parts = [
        frexp(multiplier * ratio / 2 ** int(shift))
        for multiplier, shift in zip(multipliers.numbers(), shifts.numbers())
    ]
    _set(
        writer,
        [min(round(fraction * 2**bits), 2**bits - 1) for fraction, _ in parts],
        [bits - exponent for _, exponent in parts],
    )


def _set(writer: Writer, multipliers: list[int], shifts: list[int]) -> None:
    if not all(shift in _SHIFTS for shift in shifts):
        raise Unwritable("the new size does not fit its multiplier")
    for index, numbers in enumerate((multipliers, shifts), 1):
        writer.give(index, Dense.of(writer.op.operands[index].type, numbers))


def _as_tflite(writer: Writer, old: int, count: int) -> None:
    """The converter shifts the two scales' multiplier left by the count's whole logarithm, and divides by the count.

    Double rounding depends on the shift, so the same scale in other numbers would give other results.
    """
    multiplier, shift = (int(scalar(writer.patch.module, value) or 0) for value in writer.op.operands[1:3])
    old_shift, new_shift = (min(each.bit_length() - 1, 32) for each in (old, count))
    scales = (multiplier * old + old // 2) >> old_shift  # the division has lost its last bit at most
    if not 2**30 <= scales <= 2**31 or shift >= _SHIFTS[-1]:
        return scale_by(writer, Fraction(old, count))
    scales = 2**30 if multiplier == (2**30 << old_shift) // old else min(scales, 2**31 - 1)
    new_shift = min(new_shift, _SHIFTS[-1] - (shift - old_shift))
    return _set(writer, [(scales << new_shift) // count], [shift - old_shift + new_shift])


def _to_old_count(writer: Writer, old: int, new: Dim) -> None:
    """A multiplier must be constant, so the sum is scaled by old/new first, in two parts that fit 32 bits."""
    run_time, ops, total = writer.run_time, writer.new, writer.patch.operands(writer.op)[0]
    dims = writer.patch.type(total).dims or ()
    before, after = (run_time.count(count, len(dims)) for count in (old, new))
    whole = ops.like("tosa.intdiv", [total, after], dims)
    rest = ops.like("tosa.sub", [total, run_time.multiply(whole, after, dims)], dims)
    rest = ops.like("tosa.intdiv", [run_time.multiply(rest, before, dims), after], dims)
    ops.set_operand(0, ops.like("tosa.add", [run_time.multiply(whole, before, dims), rest], dims))
