"""Turns the facts that users type or pass into the solver's terms. A malformed one is always an error."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import SupportsIndex, TypeAlias

from tosashape.ir.conditions import Condition, Equal
from tosashape.ir.dims import Dim, Poly, symbol, symbols_in
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.limits import MAX_DIM, MAX_RANK
from tosashape.ir.program import Function, Module, Value
from tosashape.solver.state import GivenCondition, GivenShape

DimLike: TypeAlias = "SupportsIndex | Poly | str | None"
ShapeLike: TypeAlias = "str | Iterable[DimLike]"
Key: TypeAlias = "str | int"
# By name or position; as a list, one shape for each in order; or as text, the way the command line takes it.
ShapeFacts: TypeAlias = (
    "Mapping[str, ShapeLike] | Mapping[int, ShapeLike] | Mapping[Key, ShapeLike] | Sequence[ShapeLike | None] | str"
)

_SPELLING = "write a shape as 1x224x224x3, ?xHxWx3 or [batch, 3, 32*k, W]"
_ELEMENT_TYPE = re.compile(r"[su]?i[0-9]+|b?f[0-9]+(?:E[0-9]\w*)?|index")
_RESERVED = ("min", "max", "log2_floor", "log2_ceil")


def _split_list(text: str) -> list[str]:
    """At the commas outside brackets."""
    parts, depth, start = [], 0, 0
    for match in re.finditer(r"[][()<>,]", text):
        depth += (match[0] in "([<") - (match[0] in ")]>")
        if match[0] == "," and depth == 0:
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]


def split_shape_facts(text: str) -> list[tuple[str, str]]:
    """`arg0:5x10,arg8:3x9` as keys and shapes. A name may itself hold colons, as TensorFlow's do."""
    facts = [part.rpartition(":") for part in _split_list(text)]
    if not all(key.strip() for key, _, _ in facts):
        raise UsageError(f"cannot read '{shorten(text)}': write it as arg0:1x224x224x3 or arg0:[1, 224, 224, 3]")
    return [(key.strip(), shape.strip()) for key, _, shape in facts]


def _split_shape(text: str) -> list[str]:
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "()"):
        inside = text[1:-1].strip()
        parts = _split_list(inside.removesuffix(",")) if inside else []
        return _split_shape(inside) if re.fullmatch(r"[0-9?]+(?:x[\w?]+)+", inside) else parts
    is_type = text.startswith("tensor<") and text.endswith(">")
    # A capital X separates dims only beside a number or a ?, since a name may hold one.
    parts = re.split(r"x|\u00d7|(?<=[0-9?])X|X(?=[0-9?])", text[7:-1] if is_type else text)
    if is_type or (len(parts) > 1 and _ELEMENT_TYPE.fullmatch(parts[-1].strip())):
        parts.pop()
    return parts


def read_dim(item: DimLike) -> Dim | None:
    if item is None or isinstance(item, Poly):
        return item
    if isinstance(item, str):
        if (text := item.strip()) in ("?", "None"):
            return None
        if text.isascii() and text.isdigit() and len(text) < 20:
            return int(text)
        from tosashape.ir.expressions import parse_dim  # plain numbers need not load Python's parser

        return parse_dim(text)
    if isinstance(item, bool) or not isinstance(item, SupportsIndex):
        raise UsageError(f"a dim is an integer, a name, an expression or None, not {shorten(repr(item))}")
    return operator.index(item)


def read_shape(shape: ShapeLike) -> tuple[Dim | None, ...]:
    if not isinstance(shape, Iterable):
        raise UsageError(f"a shape is a sequence of dims, not {shorten(repr(shape))}")
    items = _split_shape(shape) if isinstance(shape, str) else list(shape)
    if len(items) > MAX_RANK:
        raise UsageError(f"a shape may have at most {MAX_RANK} dims")
    if any(isinstance(item, str) and not item.strip() for item in items):
        raise UsageError(
            f"a dim is missing in '{shorten(str(shape))}': {_SPELLING} (a name with an x needs the brackets)"
        )
    try:
        dims = tuple(map(read_dim, items))
    except UsageError as error:
        raise type(error)(f"{error.message}; {_SPELLING}") from None
    for dim in dims:
        if isinstance(dim, int) and not 0 <= dim <= MAX_DIM:
            hint = "write ? to leave a dim alone" if dim < 0 else "it must fit a signed 64-bit integer"
            raise UsageError(f"{shorten(str(dim))} is no size: {hint}")
    for each in symbols_in(dim for dim in dims if dim is not None):
        if each.name in _RESERVED or not each.name.isidentifier():
            raise UsageError(f"'{shorten(each.name)}' cannot name a dim; use --assume to relate dims to each other")
    return dims


def format_shape(dims: Sequence[Dim | None]) -> str:
    """As `--input` takes it."""
    texts = ["?" if dim is None else str(dim) for dim in dims]
    plain = texts and all(re.fullmatch(r"[0-9]+|\?|[A-WYZa-wyz]+", text) for text in texts)
    return "x".join(texts) if plain else f"[{', '.join(texts)}]"


def _keyed(facts: ShapeFacts) -> list[tuple[Key, ShapeLike]]:
    if isinstance(facts, str):
        return list(split_shape_facts(facts)) if facts else []
    if isinstance(facts, Mapping):
        return list(facts.items())
    return [(index, shape) for index, shape in enumerate(facts) if shape is not None]


class GivenReader:
    def __init__(self, module: Module, function: Function) -> None:
        self.module = module
        self.function = function

    def inputs(self, facts: ShapeFacts) -> list[GivenShape]:
        return self._shapes(facts, "input", "arg", self.function.body.arguments, self.function.input_names)

    def results(self, facts: ShapeFacts) -> list[GivenShape]:
        return self._shapes(facts, "result", "result", self.function.results, self.function.result_names)

    def _shapes(
        self, facts: ShapeFacts, kind: str, prefix: str, values: Sequence[Value], names: Sequence[str | None]
    ) -> list[GivenShape]:
        positions = {value.name[1:]: index for index, value in enumerate(values) if not value.name[1:].isdigit()}
        positions |= {key: index for index in range(len(values)) for key in (str(index), f"{prefix}{index}")}
        positions |= {value.name: index for index, value in enumerate(values)}
        # Exporters' names may be anything, so a position means itself even if some other input is called that.
        positions = {name: index for index, name in enumerate(names[: len(values)]) if name} | positions
        found = []
        for key, shape in _keyed(facts):
            index = positions.get(str(key))
            if index is None:
                raise self._no_such(str(key), kind, prefix, names[: len(values)])
            if values[index].type.kind != "tensor":
                message = f"{prefix}{index} is not a tensor, but {shorten(str(values[index].type))}"
                raise UsageError(message, self.module.locate(values[index]))
            dims = read_shape(shape)
            text = f"{prefix}{index} is {shorten(format_shape(dims), 200)}"
            found.append(GivenShape(values[index], dims, f"--{kind}", text))
        return found

    def _no_such(self, key: str, kind: str, prefix: str, names: Sequence[str | None]) -> UsageError:
        listed = ", ".join(f"{prefix}{index}" + (f" ({name})" if name else "") for index, name in enumerate(names))
        message = (
            f"there is no {kind} '{shorten(key)}': @{shorten(self.function.name)} has {shorten(listed, 300) or 'none'}"
        )
        return UsageError(message, self.module.locate(self.function))


def read_condition(condition: str | Condition) -> Condition:
    if isinstance(condition, Condition):
        return condition
    if not isinstance(condition, str):
        raise UsageError(f"write a condition as text, such as 'H == W', not {shorten(repr(condition))}")
    from tosashape.ir.expressions import parse_condition

    return parse_condition(condition)


def assumptions(conditions: str | Condition | Iterable[str | Condition]) -> list[GivenCondition]:
    listed = conditions if isinstance(conditions, Iterable) and not isinstance(conditions, str) else [conditions]
    return [GivenCondition(read_condition(each), "--assume", shorten(str(each), 200)) for each in listed]


def settings(values: Iterable[tuple[str, DimLike]], flag: str = "--set") -> list[GivenCondition]:
    found = []
    for name, value in values:
        if (dim := read_dim(value)) is None:
            raise UsageError(f"'{shorten(name)}' needs a value, as in {shorten(name)}=2")
        found.append(GivenCondition(Equal(symbol(name), dim), flag, shorten(f"{name} is {dim}", 200)))
    return found
