"""Only TOSA's ops refuse an empty tensor. Where a patch takes away the last that did, a `tosa.identity` stands in."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.patch import Patch
from tosashape.ir.program import Block, Value
from tosashape.rewrites.reshapes.regrouping import RESHAPES

_MAY_GO = ("tosa.reshape", "tosa.dim")


def refuse_empty_again(patch: Patch, body: Block) -> None:
    origins: dict[Value, Value] = {}  # a chain of reshapes and casts is empty if its start is

    def origin(value: Value) -> Value:
        return origins.get(value, value)

    def visit(block: Block, outer: Sequence[set[Value]]) -> None:
        filled, unchecked = set[Value](), []
        for op in block.ops:
            if op.name in (*RESHAPES, "tensor.cast"):
                origins.update(zip(op.results, map(origin, op.operands)))
            has_gone = op in patch.removed or op in patch.rewritten
            refuses = op.name.startswith("tosa.") and not has_gone
            filled.update(origin(value) for value in op.operands + op.results if refuses or value.type.is_static)
            if has_gone and op.name in _MAY_GO:
                unchecked.append((op, origin(op.operands[0])))
        for op, source in unchecked:
            if not any(source in each for each in (filled, *outer)):
                filled.add(source)
                patch.insert(op, "tosa.identity", [source], source.type, hint="not_empty")
        for region in [region for op in block.ops for region in op.regions]:
            visit(region, [filled, *outer])

    forms = [form for form in patch.module.forms if form.name in _MAY_GO]
    if not all(type.is_static for form in forms for type in form.operand_types[:1]):
        visit(body, [])
