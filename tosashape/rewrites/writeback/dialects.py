"""Refines the ops outside TOSA whose validity depends on which of their dims are dynamic.

An op takes all its solved types or none. One that takes none stays as it is, behind casts.
"""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.constants import Dense
from tosashape.ir.formats.text.list_edits import can_set_entries
from tosashape.ir.formats.text.unread import can_retype_operand
from tosashape.ir.program import Operation, Value
from tosashape.ir.types import DeclaredDims, Type
from tosashape.rewrites.writeback.casts import Casts, refined
from tosashape.rewrites.writeback.grounding import Grounding
from tosashape.rewrites.writeback.size_operands import KnownSizes, known_sizes
from tosashape.rules import BUILTIN_RULES, fallback_rule
from tosashape.rules.mixed_lists import reassociation
from tosashape.solver.result import Result

_ONE_SHAPE = ("arith.", "math.", "quant.", "tensor.bitcast", "shapex.tie_shape", "shapex.get_ranked_shape")


class OtherDialects:
    def __init__(self, casts: Casts, answer: Result, fold: bool) -> None:
        self._casts, self._patch, self._fold = casts, casts.patch, fold
        self._grounding = Grounding(answer, casts.patch)

    def refine(self, op: Operation, view: Result) -> bool:
        """Give the op its solved types, if it is sure to stay valid and to require what it did."""
        dims = _solved_dims(op, view)
        if dims is None or not _verifies(op, dims) or (sizes := known_sizes(op, dims)) is None:
            return False
        types = [refined(value.type, shape) for value, shape in zip(op.operands + op.results, dims)]
        operands, results = types[: len(op.operands)], types[len(op.operands) :]
        if op.name == "builtin.unrealized_conversion_cast":
            # There is no other cast for a ranked shape, so this one may be shielding an op.
            results = [old.type if new.kind == "ranked_shape" else new for old, new in zip(op.results, results)]
        if not self._can_write(op, operands, sizes):
            return False
        self._casts.write(op, operands, results)
        if self._fold and op.name.startswith("shapex.") and self._fold_shapex(op, dims[0]):
            return True
        if sizes.numbers:
            self._patch.fix_sizes(op, sizes.numbers)
        for name, entries in sizes.lists.items():
            self._patch.set_entries(op, name, entries)
        return True

    def _can_write(self, op: Operation, operands: Sequence[Type], sizes: KnownSizes) -> bool:
        module = self._patch.module
        folded = [op.operands[index] for index, number in sizes.numbers.items() if number is not None]
        changed = [index for index, value in enumerate(op.operands) if value.type != operands[index]]
        return (
            all(self._grounding.holds(self._casts.source(value)) for value in folded)
            and all(can_set_entries(module, op, name, entries) for name, entries in sizes.lists.items())
            and all(can_retype_operand(module, op, index) for index in changed)
        )

    def _fold_shapex(self, op: Operation, held: DeclaredDims) -> bool:
        """A static shape and a known dim become constants. `held` are the first operand's dims."""
        patch = self._patch
        if op.name in ("shapex.make_ranked_shape", "shapex.get_ranked_shape") and patch.type(op.results[0]).is_static:
            patch.replace(op, "shapex.const_ranked_shape", [])
            return True
        if op.name not in ("shapex.ranked_dim", "shapex.ranked_dims"):
            return False
        first = op.form.attributes.integer("index") if op.name == "shapex.ranked_dim" else 0
        constants = list(filter(None, map(_scalar, op.results, held[first:])))
        if not constants or len(constants) < len(op.results):
            return False
        if len(constants) == 1:
            patch.replace(op, "arith.constant", [], {"value": constants[0]})
            return True
        for value, constant in zip(op.results, constants):
            new = patch.insert(op, "arith.constant", [], value.type, {"value": constant}, hint=value.name[1:])
            patch.replace_uses(value, new)
        patch.remove(op)
        return True


def _scalar(value: Value, number: int | None) -> Dense | None:
    bits = value.type.integer_bits or 0
    fits = number is not None and bits in (8, 16, 32, 64) and number.bit_length() < bits
    return Dense.of(value.type, [number or 0]) if fits else None


def _solved_dims(op: Operation, view: Result) -> list[DeclaredDims] | None:
    """Of the operands and then the results, if our own rule has run on an op whose grammar we know."""
    form, values = op.form, op.operands + op.results
    if not any(value.type.refinable for value in values) or form.guessed or view.is_waiting(op):
        return None
    if view.options.rule_for(form) is not (BUILTIN_RULES.get(form.name) or fallback_rule(form)):
        return None
    # The verifiers of different releases disagree about empty tensors.
    dims = [shape for shape in map(view.sizes, values) if shape is not None and 0 not in shape]
    return dims if len(dims) == len(values) else None


def _verifies(op: Operation, dims: Sequence[DeclaredDims]) -> bool:
    """Whether the solved dims meet what the op's verifier asks beyond what its rule does."""
    form, values = op.form, op.operands + op.results
    if form.name.startswith(_ONE_SHAPE):
        shapes = {shape for shape, value in zip(dims, values) if value.type.kind != "scalar"}
        return len(shapes) == 1 and all(value.type.kind != "other" for value in values)
    if form.name in ("tensor.collapse_shape", "tensor.expand_shape"):
        many, few = (dims[0], dims[-1]) if form.name == "tensor.collapse_shape" else (dims[-1], dims[0])
        return all((None in many[group]) == (size is None) for group, size in zip(reassociation(form), few))
    if form.name.startswith("linalg.") or form.outs:
        from tosashape.rules.indexing_maps import indexing_maps
        from tosashape.rules.linalg import destinations

        return indexing_maps(form, destinations(form)) is not None
    return True
