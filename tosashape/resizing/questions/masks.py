"""`mask`: a constant that only compares two positions. A sliding window that is longer than the export looks causal."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tosashape.ir.constants import Dense
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing.constants import new_dims
from tosashape.resizing.grids import Grid
from tosashape.resizing.question import Meaning, Odds, Option, Site, Sizes
from tosashape.resizing.writer import MOST_WRITTEN, Unwritable, Writer
from tosashape.rules.op import declared

_MOST_TRIED = 4096  # windows
_MOST_LISTED = 2


def mask_site(op: Operation, index: int, grid: Grid) -> Site | None:
    varying = grid.varying()
    if len(varying) != 2 or varying[0] is not varying[1] or not (three := grid.triangle()):
        return None
    leaf, has_window = varying[0], three[1] in (three[0], three[2])

    def meaning(window: int | None) -> Callable[[Sizes], Meaning]:
        def at(sizes: Sizes) -> Meaning:
            n = sizes.of(leaf)
            limit = None if window and isinstance(n, int) and n <= window else window
            return Meaning(detail=limit, write=lambda writer: _write(writer, index, grid, three, limit))

        return at

    def by_name(name: str) -> Option | None:
        family, _, number = name.partition(":")
        if family != "window" or not has_window or not number.isdecimal() or not leaf.size <= int(number) < 2**31:
            return None
        text = f"each position sees itself and the {int(number) - 1} before it; any number from {leaf.size} may follow"
        return Option(name, text, meaning(int(number)), Odds.SPARE)

    def names_at(sizes: Sizes) -> dict[str, Odds]:
        """Round numbers first. The last one that matters is listed too, since shorter data cannot rule it out."""
        stop = n if isinstance(n := sizes.of(leaf), int) else 4 * leaf.size
        windows = sorted(
            range(leaf.size, min(stop, leaf.size + _MOST_TRIED)), key=lambda each: (each.bit_count(), each)
        )
        listed = {*windows[:_MOST_LISTED], stop - 1} if windows else ()
        return {f"window:{each}": Odds.USUAL if each in listed else Odds.SPARE for each in (*windows, *listed)}

    options = [Option("causal", "each position sees all those before it", meaning(None), reading="triangle")]
    text = f"this mask is causal over {leaf.size} positions, and the file does not say how far it reaches over {{new}}"
    return Site(
        "mask",
        op,
        [leaf],
        text,
        options,
        (op.operands[index], leaf.size),
        operand=index,
        by_name=by_name,
        names_at=names_at,
    )


def _write(writer: Writer, index: int, grid: Grid, three: Sequence[Dense], window: int | None) -> None:
    dims = new_dims(writer, grid)
    if max(dim if isinstance(dim, int) else 0 for dim in dims) > MOST_WRITTEN:
        raise Unwritable(f"{writer.op.operands[index].name} is a mask, whose side can be at most {MOST_WRITTEN}")
    writer.give_by_leaves(index, _triangle(writer, three, dims, window), dims)


def _triangle(writer: Writer, three: Sequence[Dense], dims: list[Dim], window: int | None) -> Value:
    """`three` are the entries below, on and above the diagonal."""
    run_time, new = writer.run_time, writer.new
    places = [place for place, dim in enumerate(dims) if dim != 1] or [0, 0]

    def counted(axis: int, start: int = 0) -> Value:
        shape = [dim if place == places[axis] else 1 for place, dim in enumerate(dims)]
        return run_time.reshape(run_time.range(dims[places[axis]], start), shape)

    seen, on, unseen = three if three[1] != three[2] else three[::-1]
    query, key = (0, 1) if three[1] != three[2] else (1, 0)
    type = seen.type.with_dims(declared(dims))
    truths = type._replace(element="i1")
    is_seen = new.op("tosa.greater_equal" if on == seen else "tosa.greater", [counted(query), counted(key)], truths)
    if window:
        is_near = new.op("tosa.greater", [counted(key, window), counted(query)], truths)
        is_seen = new.op("tosa.logical_and", [is_seen, is_near], truths)
    if type.element == "i1":  # no profile has a select of booleans alone
        return is_seen if seen.first() else new.op("tosa.logical_not", [is_seen], truths)
    rest = new.constant(unseen)
    if on != seen:
        rest = new.op(
            "tosa.select", [new.op("tosa.equal", [counted(0), counted(1)], truths), new.constant(on), rest], type
        )
    return new.op("tosa.select", [is_seen, new.constant(seen), rest], type)
