"""Reads, on demand, the region that an op such as `linalg.generic` runs for each element. It is never written back."""

from __future__ import annotations

from tosashape.ir.errors import ReadError
from tosashape.ir.formats.text.op_reader import OpReader
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.program import Block, Module, Operation
from tosashape.ir.syntax import BLANK, COMMENT, VERBATIM, compiled

_OPENING = rf"(\{{){BLANK}\^|{VERBATIM}|{COMMENT}"
_CHECK = rf'(?<![\w.$@%^#!-])("?(?:tensor\.[a-z]|(?:cf\.|std\.)?assert\b))|{VERBATIM}|{COMMENT}'


def looks_at_sizes(module: Module, op: Operation) -> bool:
    """Whether its region has an assertion, or an op of the tensor dialect."""
    start = module.place(op) + len(op.form.written_name) + 2 * op.form.generic
    return any(found[1] for found in compiled(_CHECK).finditer(module.source.text, start, op.end))


def read_body(module: Module, op: Operation) -> Block | None:
    """None unless it starts with a label, and can be read."""
    openings = (found for found in compiled(_OPENING).finditer(module.source.text, op.start, op.end) if found[1])
    if (opening := next(openings, None)) is None:
        return None
    scanner, scratch = Scanner(module.source), Module(module.source)
    scanner.types, scratch.definitions = module.definitions.types, module.definitions
    reader = OpReader(scanner, scratch, reuse_forms=False)
    reader.scope, scanner.position = {value.name: value for value in op.operands}, opening.start()
    try:
        return reader.region()
    except ReadError:
        return None
