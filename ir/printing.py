"""New ops, as text in a file's own syntax."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from tosashape.ir.eras import Style
from tosashape.ir.types import Type, shape_type

# An integer is an i32, a sequence a list of i64, and text stands as it is.
AttributeValue = int | Sequence[int] | str
Typed = tuple[str, "Type | str"]  # a value's name and type


def _attribute(name: str, value: AttributeValue, style: Style) -> str:
    if isinstance(value, str):
        text = value
    elif isinstance(value, int):
        text = str(value) if style == "clauses" else f"{value} : i32"
    else:
        entries = ", ".join(map(str, value))
        text = f"[{entries}]" if style == "clauses" else f"array<i64: {entries}>" if entries else "array<i64>"
    return f"{name}({text})" if style == "clauses" else f"{name} = {text}"


def tosa_op(
    style: Style,
    name: str,
    operands: Sequence[Typed],
    result: Typed,
    attributes: Mapping[str, AttributeValue],
    kept: str = "",
) -> str:
    """`attributes` are in the order of the op's clauses. `kept` is the attribute text of an op being replaced."""
    names = ", ".join(name for name, _ in operands)
    texts = [_attribute(key, value, style) for key, value in attributes.items()]
    kept = kept.strip(" ")
    if style == "clauses":
        middle = " ".join([*texts, kept]).strip(" ")
    elif kept and texts:
        middle = re.sub(
            r"\{(\s*\})?", lambda brace: "{" + ", ".join(texts) + ("}" if brace[1] else ", "), kept, count=1
        )
    else:
        middle = "{" + ", ".join(texts) + "}" if texts else kept
    head = f'"{name}"({names})' if style == "generic" else f"{name} {names}".rstrip()
    types = ", ".join(str(type) for _, type in operands)
    return f"{result[0]} = {head}{' ' if middle else ''}{middle} : ({types}) -> {result[1]}"


def dense(values: Sequence[int]) -> str:
    entries = f"[{', '.join(map(str, values))}]" if len(set(values)) > 1 else "".join(map(str, values[:1]))
    return f"dense<{entries}>"


def const_shape(style: Style, name: str, values: Sequence[int], attribute: str = "values") -> str:
    text = f"{dense(values)} : tensor<{len(values)}xindex>"
    return tosa_op(style, "tosa.const_shape", [], (name, shape_type(len(values))), {attribute: text})


def tensor_cast(source: Typed, result: Typed, generic: bool) -> str:
    if generic:
        return f'{result[0]} = "tensor.cast"({source[0]}) : ({source[1]}) -> {result[1]}'
    return f"{result[0]} = tensor.cast {source[0]} : {source[1]} to {result[1]}"
