"""Ops that write into their `outs`. Where we know their indexing maps, those tie all the operands together."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.program import Form
from tosashape.ir.symbolic.conditions import any_of, at_least, at_most, equal
from tosashape.ir.symbolic.dims import Atom, Dim, Floor, Symbol, atom_of
from tosashape.ir.symbolic.substitution import Substitution, atoms_in, symbols_in
from tosashape.ir.types import UNKNOWN_TYPE, Type
from tosashape.rules.indexing_maps import indexing_maps
from tosashape.rules.mixed_lists import segment_sizes
from tosashape.rules.op import Blocked, Op, Outcomes
from tosashape.rules.registry import rule


def destinations(form: Form) -> range:
    """The `outs` among the operands. The `ins` precede them."""
    if not form.generic:
        return form.outs
    if sizes := segment_sizes(form, 2):
        return range(sizes[0], sizes[0] + sizes[1])
    written = sum(slot < len(form.operand_types) for _, _, slot in form.mentions)
    return range(max(written - len(form.result_types), 0), written)


@rule(
    "linalg.*",
    requires={
        "loop": "the dims that one loop runs over must be equal",
        "bounds": "each index that the loops reach must lie inside its operand",
    },
    retypes=False,
)
def structured(op: Op) -> Outcomes:
    form, outs = op.form, destinations(op.form)
    written = [index for index in outs if form.operand_types[index].kind == "tensor"]
    destination_types = [form.operand_types[index] for index in written]
    if not written or len(written) != len(form.result_types) or any(map(_differ, destination_types, form.result_types)):
        raise Blocked(f"there is no rule for '{form.written_name}'")
    if maps := indexing_maps(form, outs):
        shapes = {index: op.operand(index, rank=len(results)) for index, results in enumerate(maps)}
        _run_loops(op, [pair for index, results in enumerate(maps) for pair in zip(results, shapes[index])])
    elif any(type.kind != "scalar" for type in form.operand_types[: outs.start]):
        op.inexact(f"what '{form.written_name}' requires of its inputs is unknown")
    return [op.operand(index, op.result_rank(result)) for result, index in enumerate(written)]


def _differ(destination: Type, result: Type) -> bool:
    return result is not UNKNOWN_TYPE and (result.kind, result.element) != ("tensor", destination.element)


def _run_loops(op: Op, accesses: Sequence[tuple[Dim, Dim]]) -> None:
    """Each access is an index, in terms of the loops, and the size of the dim that it goes into."""
    lengths: dict[Atom, Dim] = {}
    for index, size in accesses:
        if isinstance(loop := atom_of(index), Symbol):
            length = lengths.setdefault(loop, size)
            op.require("loop", equal(size, length), ("one loop runs over dims of {} and {}", length, size))
    others = [(index, size) for index, size in accesses if not isinstance(atom_of(index), Symbol)]
    if not others or 0 in lengths.values():
        return
    if any(loop not in lengths for loop in symbols_in([index for index, _ in others])):
        op.inexact("no operand tells the length of one of the loops")
        return
    never_runs = [equal(length, 0) for length in lengths.values() if not isinstance(length, int)]
    for index, size in others:
        first, last = _extremes(op, index, lengths)
        op.require("bounds", any_of([at_least(first, 0), *never_runs]), ("the loops reach index {}", first))
        detail = "the loops reach index {} in a dim of {}", last, size
        op.require("bounds", any_of([at_most(last + 1, size), *never_runs]), detail)


def _extremes(op: Op, index: Dim, lengths: dict[Atom, Dim]) -> tuple[Dim, Dim]:
    """The index at two corners of the loops. Unless it wraps round, those are its least and its greatest."""
    if isinstance(index, int):
        return index, index
    falling = {monomial[0] for monomial, coefficient in index.terms if coefficient < 0}
    if any(isinstance(atom, Floor) for atom in atoms_in([index])) and not _rises(index):
        op.inexact("an index that wraps round was checked only at the ends of its loops")
    least = Substitution({loop: length - 1 if loop in falling else 0 for loop, length in lengths.items()})
    greatest = Substitution({loop: 0 if loop in falling else length - 1 for loop, length in lengths.items()})
    return least(index), greatest(index)


def _rises(index: Dim) -> bool:
    parts = [index, *[atom.args[0] for atom in atoms_in([index]) if atom.args]]
    return all(coefficient > 0 for part in parts if not isinstance(part, int) for _, coefficient in part.terms)
