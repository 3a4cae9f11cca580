"""What matters in text that the reader steps over, such as a foreign region: types, functions and TOSA ops."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from tosashape.ir.formats.text.op_reader import OpReader
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.program import Block, Module, Operation, Span, Value
from tosashape.ir.syntax import BLANK, COMMENT, RESULTS, STRING, SYMBOL, VERBATIM, compiled, unquote
from tosashape.ir.types import UNKNOWN_TYPE

_WITH_REGIONS = ("linalg.", "tensor.pad", "tensor.generate")
# A use that takes a tensor of any shape, and the type that follows it.
_READER = rf'tensor\.(?:extract|dim|rank)(?:"{BLANK}\()?{BLANK}\Z'
_TYPE_AFTER = rf'(?>{BLANK}[^:{{}}"/\s]++)*+{BLANK}:{BLANK}\(?{BLANK}(tensor<[^<>]*+>)'
_LONGEST_READER = 100
_BEFORE_A_FUNCTION = r"\b(?:call|constant|(?:callee|value)\s*+=)\s*+"
# What follows the name tells an op from an attribute of the dialect.
_NAME = rf'"tosa\.[\w.]++"{BLANK}\(|(?<![\w.$@%^#!-])tosa\.[\w.]++{BLANK}[%@({{:\w]'
_OP = rf"(?P<op>(?:{RESULTS}{BLANK})?(?:{_NAME}))|{VERBATIM}|{COMMENT}|%[\w$.-]++"


def is_captured(op: Operation, index: int) -> bool:
    return op.name.startswith(_WITH_REGIONS) and all(slot != index for _, _, slot in op.form.mentions)


def inner_mention(module: Module, op: Operation, index: int) -> Span | None:
    """Where the op's region writes an outer tensor's type. None if its use there needs the old type."""
    text, (start, end) = module.source.text, module.uses(op)[index]
    is_read = compiled(_READER).search(text, max(start - _LONGEST_READER, 0), start)
    return mention.span(1) if is_read and (mention := compiled(_TYPE_AFTER).match(text, end)) else None


def can_retype_operand(module: Module, op: Operation, index: int) -> bool:
    return not is_captured(op, index) or inner_mention(module, op, index) is not None


def references_to_symbols(module: Module, after: str = "") -> Counter[str]:
    """How often each is written. `after` is a pattern for what must stand before it."""
    written = re.findall(rf"{after}{SYMBOL}|{STRING}|{COMMENT}", module.source.text)
    return Counter(unquote(name) for name in written if name)


def typed_out_of_sight(module: Module) -> set[str]:
    """The functions whose type is repeated where we cannot change it: in a `func.constant`, or a call we step over."""
    calls = [op for function in module.functions for op in function.body.walk() if op.name == "func.call"]
    seen = Counter(op.form.attributes.symbol("callee") or "" for op in calls)
    return set(references_to_symbols(module, _BEFORE_A_FUNCTION) - seen)


class _OpenScope(dict[str, Value]):
    """Knows every name, since those around the op were never read."""

    def get(self, name: str, default: object = None) -> Value:
        return self[name] if name in self else Value(name, UNKNOWN_TYPE, Block(0))


def unread_tosa_ops(module: Module, outer: Operation) -> Iterator[Operation]:
    """Those inside this op, at any depth. They tell their spelling, and nothing of their operands' origin."""
    text, position = module.source.text, outer.start
    if outer.regions or text.find("tosa.", position, outer.end) < 0:
        return
    scanner, scratch = Scanner(module.source), Module(module.source)
    scanner.types, scratch.definitions = module.definitions.types, module.definitions
    while found := compiled(_OP).search(text, position, outer.end):
        position = found.end()
        if found["op"]:
            reader, holder = OpReader(scanner, scratch, reuse_forms=False), Block(0)
            reader.scope, scanner.position = _OpenScope(), found.start()
            holder.ops.append(reader.op())
            position = scanner.position
            yield from holder.walk()
