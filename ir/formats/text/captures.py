"""Where a region that the reader steps over, such as that of `linalg.generic`, writes the type of an outer tensor."""

from __future__ import annotations

from tosashape.ir.program import Module, Operation, Span
from tosashape.ir.syntax import BLANK, compiled

_WITH_REGIONS = ("linalg.", "tensor.pad", "tensor.generate")
# A use that takes a tensor of any shape, and the type that follows it.
_READER = rf'tensor\.(?:extract|dim|rank)(?:"{BLANK}\()?{BLANK}\Z'
_TYPE_AFTER = rf'(?>{BLANK}[^:{{}}"/\s]++)*+{BLANK}:{BLANK}\(?{BLANK}(tensor<[^<>]*+>)'
_LONGEST_READER = 100


def is_captured(op: Operation, index: int) -> bool:
    return op.name.startswith(_WITH_REGIONS) and all(slot != index for _, _, slot in op.form.mentions)


def inner_mention(module: Module, op: Operation, index: int) -> Span | None:
    """None if the region uses the tensor in a way that needs its old type."""
    text, (start, end) = module.source.text, module.uses(op)[index]
    is_read = compiled(_READER).search(text, max(start - _LONGEST_READER, 0), start)
    return mention.span(1) if is_read and (mention := compiled(_TYPE_AFTER).match(text, end)) else None


def can_retype_operand(module: Module, op: Operation, index: int) -> bool:
    return not is_captured(op, index) or inner_mention(module, op, index) is not None
