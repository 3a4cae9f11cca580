"""New ops, as text in a file's own syntax."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from tosashape.ir.dialect import Style
from tosashape.ir.types import DYNAMIC, Type, shape_type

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


def _generic(name: str, operands: Sequence[Typed], result: Typed, attributes: str = "") -> str:
    return tosa_op("generic", name, operands, result, {}, f"{{{attributes}}}" if attributes else "")


def tensor_cast(source: Typed, result: Typed, generic: bool) -> str:
    if generic:
        return _generic("tensor.cast", [source], result)
    return f"{result[0]} = tensor.cast {source[0]} : {source[1]} to {result[1]}"


def tensor_dim(source: Typed, axis: str, name: str, generic: bool) -> str:
    if generic:
        return _generic("tensor.dim", [source, (axis, "index")], (name, "index"))
    return f"{name} = tensor.dim {source[0]}, {axis} : {source[1]}"


def index_constant(value: int, name: str, generic: bool) -> str:
    if generic:
        return _generic("arith.constant", [], (name, "index"), f"value = {value} : index")
    return f"{name} = arith.constant {value} : index"


def index_arithmetic(op: str, left: str, right: str, name: str, generic: bool) -> str:
    if generic:
        return _generic(op, [(left, "index"), (right, "index")], (name, "index"))
    return f"{name} = {op} {left}, {right} : index"


def regrouping(
    op: str,
    source: Typed,
    groups: Sequence[Sequence[int]],
    sizes: Sequence[int | str] | None,
    result: Typed,
    generic: bool,
) -> str:
    """A `tensor.collapse_shape` or `tensor.expand_shape`. `sizes` is the `output_shape`: numbers and values' names."""
    listed = str([list(group) for group in groups])
    if not generic:
        clause = "" if sizes is None else f" output_shape [{', '.join(map(str, sizes))}]"
        return f"{result[0]} = {op} {source[0]} {listed}{clause} : {source[1]} into {result[1]}"
    attributes = f"reassociation = {listed}"
    if sizes is not None:
        numbers = [DYNAMIC if isinstance(size, str) else size for size in sizes]
        attributes += ", " + _attribute("static_output_shape", numbers, "generic")
    return _generic(
        op, [source, *[(size, "index") for size in sizes or () if isinstance(size, str)]], result, attributes
    )
