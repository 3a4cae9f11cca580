"""Refines the ops outside TOSA whose validity depends on which of their dims are dynamic.

An op takes all its solved types or none. One that takes none stays as it is, behind casts.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from tosashape.ir.program import Operation, Span, Value
from tosashape.ir.syntax import BLANK
from tosashape.ir.types import DeclaredDims
from tosashape.rewrites.writeback.size_operands import Sizes, known_sizes, write_operands
from tosashape.rules import BUILTIN_RULES, fallback_rule
from tosashape.rules.indexing_maps import indexing_maps
from tosashape.rules.linalg import destinations
from tosashape.rules.mixed_lists import reassociation

if TYPE_CHECKING:
    from tosashape.rewrites.writeback.retyping import Retyping

_OLD_CONSTANTS = ("constant", "std.constant")
_ONE_SHAPE = ("arith.", "math.", "tensor.bitcast", "shapex.tie_shape", "shapex.get_ranked_shape")
# A use inside a region that takes a tensor of any shape, and the type that follows it.
_READER = re.compile(rf'tensor\.(?:extract|dim|rank)(?:"{BLANK}\()?{BLANK}\Z')
_TYPE_AFTER = re.compile(rf'(?>{BLANK}[^:{{}}"/\s]++)*+{BLANK}:{BLANK}\(?{BLANK}(tensor<[^<>]*+>)')


class _Update(NamedTuple):
    types: list[str]  # of the operands, then of the results
    sizes: Sizes
    inner_mentions: list[tuple[Span, int]]  # where a region writes the type of a captured operand


def update(retyping: Retyping, op: Operation) -> bool:
    """Give the op its solved types, if it is sure to stay valid."""
    plan = _plan(retyping, op)
    if plan is None:
        return False
    count, editor = len(op.operands), retyping.editor
    retyping.types.update(zip(op.results, plan.types[count:]))
    if retyping.drop_casts and op.name.startswith("shapex.") and _fold_shapex(retyping, op):
        return True
    names = [retyping.name_as(value, type, op) for value, type in zip(op.operands, plan.types)]
    written = write_operands(editor, op, names, plan.types, plan.sizes)
    mentions = [((op.end + start, op.end + end), slot) for start, end, slot in op.form.mentions if slot not in written]
    old = op.form.operand_types + op.form.result_types
    for span, slot in mentions + plan.inner_mentions:
        if plan.types[slot] != str(old[slot]):
            editor.replace(span, plan.types[slot])
    return True


def _plan(retyping: Retyping, op: Operation) -> _Update | None:
    form, values, answer = op.form, op.operands + op.results, retyping.answer
    if not any(value.type.refinable for value in values) or form.guessed or answer.is_waiting(op):
        return None
    rule = answer.options.rule_for(form)
    if rule is None or rule is not (BUILTIN_RULES.get(form.name) or fallback_rule(form)):
        return None
    dims = list(map(answer.sizes, values))
    # The verifiers of different releases disagree about empty tensors.
    if any(shape is None or 0 in shape for shape in dims) or not _verifies(op, dims):
        return None
    types = list(map(retyping.solved, values))
    if form.name == "builtin.unrealized_conversion_cast":
        # There is no other cast for a ranked shape, so this one may be shielding an op.
        for slot, value in enumerate(op.results, len(op.operands)):
            types[slot] = str(value.type) if value.type.kind == "ranked_shape" else types[slot]
    sizes, inner = known_sizes(retyping.editor, op, dims), _inner_mentions(retyping, op, types)
    return None if sizes is None or inner is None else _Update(types, sizes, inner)


def _verifies(op: Operation, dims: list[DeclaredDims | None]) -> bool:
    """Whether the solved dims meet what the op's verifier asks beyond what its rule does."""
    form, values = op.form, op.operands + op.results
    if form.name.startswith(_ONE_SHAPE):
        shapes = {shape for shape, value in zip(dims, values) if value.type.kind != "scalar"}
        return len(shapes) == 1 and all(value.type.kind != "other" for value in values)
    if form.name in ("tensor.collapse_shape", "tensor.expand_shape"):
        many, few = (dims[0], dims[-1]) if form.name == "tensor.collapse_shape" else (dims[-1], dims[0])
        assert many is not None and few is not None
        return all((None in many[group]) == (size is None) for group, size in zip(reassociation(form), few))
    if form.name.startswith("linalg.") or form.outs:
        return indexing_maps(form, destinations(form)) is not None
    return True


def _inner_mentions(retyping: Retyping, op: Operation, types: list[str]) -> list[tuple[Span, int]] | None:
    """None if a region uses an outer tensor in a way that needs its old type."""
    form, text = op.form, retyping.editor.text
    has_region = form.name.startswith("linalg.") or form.name in ("tensor.pad", "tensor.generate")
    mentioned = {slot for _, _, slot in form.mentions}
    found = []
    for slot, value in enumerate(op.operands) if has_region else ():
        if slot not in mentioned and types[slot] != str(value.type):
            start, end = retyping.editor.module.uses(op)[slot]
            mention = _TYPE_AFTER.match(text, end)
            if not mention or not _READER.search(text, max(start - 100, 0), start):
                return None
            found.append((mention.span(1), slot))
    return found


def _fold_shapex(retyping: Retyping, op: Operation) -> bool:
    """A static shape and a known dim become constants."""
    if op.name in ("shapex.get_ranked_shape", "shapex.make_ranked_shape"):
        name, type = op.results[0].name, retyping.types[op.results[0]]
        generic = f'{name} = "shapex.const_ranked_shape"() : () -> {type}'
        texts = [
            None if "?" in type else generic if op.form.generic else f"{name} = shapex.const_ranked_shape : {type}"
        ]
    elif op.name in ("shapex.ranked_dim", "shapex.ranked_dims"):
        texts = [_constant(retyping, op, value) for value in op.results]
    else:
        return False
    constants = [text for text in texts if text]
    if not texts or len(constants) < len(texts):
        return False
    retyping.editor.replace_op(op, constants[0])
    for text in constants[1:]:
        retyping.editor.insert_after(op, text)
    return True


def _constant(retyping: Retyping, op: Operation, value: Value) -> str | None:
    number = (retyping.answer.contents(value) or [None])[0]
    if not isinstance(number, int) or "#" in value.name or number.bit_length() >= (value.type.integer_bits or 0):
        return None
    attribute, module = f"{number} : {value.type}", retyping.editor.module
    # Constants moved to arith while the shape dialect was alive.
    old = next((form.written_name for form in module.forms if form.name == "arith.constant"), "") in _OLD_CONSTANTS
    if op.form.generic:
        return f'{value.name} = "{"std" if old else "arith"}.constant"() {{value = {attribute}}} : () -> {value.type}'
    return f"{value.name} = {'constant' if old else 'arith.constant'} {attribute}"
