"""Finds the TOSA ops in text that the reader steps over, such as the region of an op of another dialect."""

from __future__ import annotations

from collections.abc import Iterator

from tosashape.ir.formats.text.op_reader import OpReader
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.program import Block, Module, Operation, Value
from tosashape.ir.syntax import BLANK, COMMENT, RESULTS, VERBATIM, compiled
from tosashape.ir.types import UNKNOWN_TYPE

# What follows the name tells an op from an attribute of the dialect.
_NAME = rf'"tosa\.[\w.]++"{BLANK}\(|(?<![\w.$@%^#!-])tosa\.[\w.]++{BLANK}[%@({{:\w]'
_OP = rf"(?P<op>(?:{RESULTS}{BLANK})?(?:{_NAME}))|{VERBATIM}|{COMMENT}|%[\w$.-]++"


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
