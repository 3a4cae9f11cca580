"""An op whose static types contradict each other makes its file invalid, even in a region that never runs."""

from __future__ import annotations

from tosashape.ir.program import Block, Operation
from tosashape.solver.propagation.guarded import GuardedStore
from tosashape.solver.walk import Walker

_VERIFIED = ("tosa.", "tensor.", "linalg.")


def refuse_static_faults(walker: Walker, op: Operation, block: Block) -> None:
    """Raises `Contradiction`. Each op of the region is judged by itself, as a verifier does it."""
    for each in block.walk():
        if each.name.startswith(_VERIFIED) and _is_static(each) and walker.options.rule_for(each.form):
            alone = walker.nested(op, walker.function, GuardedStore(walker.store))
            for value in each.operands:
                if isinstance(value.owner, Operation) and value.owner.name == "tosa.const_shape":
                    alone.walk([value.owner])
                else:
                    alone.hold_to(value, value.type, value)
            alone.walk([each])


def _is_static(op: Operation) -> bool:
    """Verifiers let an op read from an empty tensor, which a branch may well keep it from doing."""
    types = op.form.operand_types + op.form.result_types
    has_tensor = any(type.kind == "tensor" for type in op.form.result_types)
    return has_tensor and all(type.is_static and 0 not in (type.dims or ()) for type in types)
