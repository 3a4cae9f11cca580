"""Where the text names a function, also in attributes and in the ops that the reader steps over."""

from __future__ import annotations

import re
from collections import Counter

from tosashape.ir.program import Module
from tosashape.ir.syntax import COMMENT, STRING, SYMBOL, unquote

_BEFORE_A_FUNCTION = r"\b(?:call|constant|(?:callee|value)\s*+=)\s*+"


def references_to_symbols(module: Module, after: str = "") -> Counter[str]:
    """How often each is written. `after` is a pattern for what must stand before it."""
    written = re.findall(rf"{after}{SYMBOL}|{STRING}|{COMMENT}", module.source.text)
    return Counter(unquote(name) for name in written if name)


def typed_out_of_sight(module: Module) -> set[str]:
    """The functions whose type is repeated where we cannot change it: in a `func.constant`, or a call we step over."""
    calls = [op for function in module.functions for op in function.body.walk() if op.name == "func.call"]
    seen = Counter(op.form.attributes.symbol("callee") or "" for op in calls)
    return set(references_to_symbols(module, _BEFORE_A_FUNCTION) - seen)
