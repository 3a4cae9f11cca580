"""Shapes and contents as users write them. What could be read in two ways is refused, with the right spelling."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Iterator
from typing import SupportsIndex, TypeAlias

from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.limits import MAX_DIM, MAX_RANK, MAX_SHAPE_LENGTH
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.ir.types import Type

DimLike: TypeAlias = "SupportsIndex | Poly | str | None"
ShapeLike: TypeAlias = "str | Iterable[DimLike]"
ContentsLike: TypeAlias = "DimLike | Iterable[ContentsLike]"

_SPELLING = "write a shape as 1x224x224x3, ?xHxWx3 or [batch, 3, 32*k, W]"
_CONTENTS = "write contents as [2, 3], [[0, 1], [1, 0]] or 5"
_ELEMENT_TYPE = r"(?:^|[xX\u00d7])\s*+([su]?i(?:1|4|8|16|32|48|64)|b?f(?:16|32|64|[468]E\w++)|index)$"
_RESERVED = ("min", "max", "log2_floor", "log2_ceil")
_NO_LISTS = (bytes, set, frozenset, dict)  # they iterate, but not over dims in order
_ANY_TENSOR = Type("tensor", None, "f32")


def _item_end(text: str, start: int, stops: str = ",") -> int:
    """The next of `stops` after which no bracket is open, or the end."""
    depth = 0
    for match in re.compile(r"[][(){}<>,]").finditer(text, start):
        depth += (match[0] in "([{<") - (match[0] in ")]}>")
        if match[0] in stops and depth == 0:
            return match.start()
    return len(text)


def _split_list(text: str) -> Iterator[str]:
    start = 0
    while start <= len(text):
        end = _item_end(text, start)
        yield text[start:end].strip()
        start = end + 1


def split_facts(text: str, names: Iterable[str], example: str) -> Iterator[tuple[str, str]]:
    """`arg0:5x10,arg8:3x9` as keys and what follows each. A key that is one of `names` may hold colons and commas."""
    odd = sorted({name for name in names if ":" in name or "," in name}, key=len, reverse=True)
    keys = re.compile(rf"\s*+({'|'.join([*map(re.escape, odd), '[^:,]++'])})\s*+:")
    start = 0
    while start <= len(text):
        key = keys.match(text, start)
        if key is None:
            raise UsageError(f"cannot read '{shorten(text)}': write it as {example}")
        end = _item_end(text, key.end())
        yield key[1] if key[1] in odd else key[1].strip(), text[key.end() : end].strip()
        start = end + 1


def split_settings(text: str) -> dict[str, str]:
    """`N=2,H=224` as names and values."""
    values: dict[str, str] = {}
    for item in _split_list(text):
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals and value) or "=" in value:
            raise UsageError(f"cannot read --set '{shorten(item)}': write it as N=2, or as N=2,H=224")
        if values.setdefault(name, value) != value:
            raise UsageError(f"--set gives '{shorten(name)}' two values")
    return values


def _bracketed(text: str) -> list[str] | None:
    """The items of a list, or None for other text."""
    if text[:1] + text[-1:] not in ("[]", "()") or _item_end(text, 0, ")]") < len(text) - 1:
        return None
    inside = text[1:-1].strip()
    return list(_split_list(inside.removesuffix(","))) if inside else []


def _without_element_type(text: str, type: Type) -> str:
    """The dims in `tensor<1x3xf32>` or `1x3xf32`. A fact cannot change the element type, so it must be the value's."""
    if wrapped := re.fullmatch(r"tensor\s*+<(.*)>", text, re.DOTALL):
        text = wrapped[1].strip()
    dims = text.removesuffix(type.encoding).removesuffix(type.element).rstrip()
    if dims != text and dims[-1:] in ("x", "X", "\u00d7", ""):
        return dims[:-1] if dims else "[]"
    if other := re.search(_ELEMENT_TYPE, text):
        raise UsageError(f"the element type is {shorten(type.element)}, not {shorten(other[1])}; {_SPELLING}")
    return text


def _split_shape(text: str, type: Type) -> list[str]:
    if text[:1] + text[-1:] in ("{}", "<>"):
        raise UsageError(f"cannot read '{shorten(text)}': {_SPELLING}")
    if all(map(str.isdigit, parts := text.split("x"))):
        return parts  # the usual case need not compile the patterns below
    listed = _bracketed(text)
    if listed is not None and not (
        len(listed) == 1 and re.fullmatch(r"[0-9?]++(?: ?[xX] ?[0-9?A-Za-z]++)+", listed[0])
    ):
        return listed
    dims = _without_element_type(listed[0] if listed else text, type)
    if dims == "[]":
        return []
    # Beside a small x, a capital one separates only numbers, since a name may hold it.
    small = "x" in dims or "\u00d7" in dims
    parts = [part.strip() for part in re.split("x|\u00d7|(?<=[0-9?])X(?=[0-9?])" if small else "X", dims)]
    if not all(parts):
        raise UsageError(f"a dim is missing in '{shorten(text)}': {_SPELLING} (a name with an x needs the brackets)")
    # 1*3*224 may be meant as three dims, and max_len as one. Only the declared rank can vouch for such a reading.
    if type.dims is None or len(type.dims) != len(parts):
        if len(parts) == 1 and not re.fullmatch(r"-?[\w?]+", dims):
            raise UsageError(f"cannot read '{shorten(text)}': {_SPELLING}")
        names = [part.isidentifier() for part in parts]
        if any(
            names[at] and (len(parts[at]) > 1 or (names[at + 1] and len(parts[at + 1]) > 1))
            for at in range(len(parts) - 1)
        ):
            raise UsageError(f"'{shorten(text)}' would be [{shorten(', '.join(parts))}]: {_SPELLING}")
    return parts


def read_dim(item: DimLike) -> Dim | None:
    if item is None or isinstance(item, Poly):
        return item
    if isinstance(item, str):
        if (text := item.strip()) in ("?", "None"):
            return None
        if text.isascii() and text.isdigit() and len(text) < 19:
            return int(text)
        from tosashape.ir.symbolic.expressions import parse_dim  # plain numbers need not load Python's parser

        dim = parse_dim(text)
    elif isinstance(item, bool) or not isinstance(item, SupportsIndex) or getattr(item, "ndim", 0) != 0:
        raise UsageError(f"a dim is an integer, a name, an expression or None, not {shorten(repr(item))}")
    else:
        dim = operator.index(item)
    if isinstance(dim, int) and not -MAX_DIM - 1 <= dim <= MAX_DIM:
        raise UsageError("a number must fit a signed 64-bit integer")
    return dim


def _read_dims(items: Iterable[DimLike], spelling: str) -> tuple[Dim | None, ...]:
    try:
        dims = tuple(map(read_dim, items))
    except UsageError as error:
        raise type(error)(f"{error.message}; {spelling}") from None
    for each in symbols_in(dim for dim in dims if dim is not None):
        if each.name == "_":
            raise UsageError("write ? to leave a dim alone: as a name, _ would make each dim that has it the same")
        if each.name in _RESERVED or not each.name.isidentifier():
            raise UsageError(f"'{shorten(each.name)}' cannot name a dim; use --assume to relate dims to each other")
    return dims


def read_shape(shape: ShapeLike, type: Type = _ANY_TENSOR) -> tuple[Dim | None, ...]:
    """A shape for a value of this declared type. None leaves a dim alone."""
    if not isinstance(shape, Iterable) or isinstance(shape, _NO_LISTS):
        raise UsageError(f"a shape is a sequence of dims, not {shorten(repr(shape))}")
    items = _split_shape(shape.strip(), type) if isinstance(shape, str) else list(shape)
    if len(items) > MAX_RANK:
        raise UsageError(f"a shape may have at most {MAX_RANK} dims")
    dims = _read_dims(items, _SPELLING)
    for dim in dims:
        if isinstance(dim, int) and dim < 0:
            raise UsageError(f"{dim} is no size: write ? to leave a dim alone")
    return dims


def _rows(item: ContentsLike) -> list[ContentsLike] | None:
    if isinstance(item, str):
        listed = _bracketed(item.strip())
        return None if listed is None else list(listed)
    is_list = isinstance(item, Iterable) and not isinstance(item, _NO_LISTS) and getattr(item, "ndim", 1) != 0
    return list(item) if is_list else None  # type: ignore[arg-type]


def read_contents(contents: ContentsLike) -> tuple[tuple[int, ...], tuple[Dim | None, ...]]:
    """The shape that nested lists have, and their entries in a flat list. None leaves an entry alone."""
    shape: list[int] = []
    level = [contents]
    while (nested := [_rows(item) for item in level]).count(None) < len(level):
        shape.append(len(nested[0] or ()))
        if any(rows is None or len(rows) != shape[-1] for rows in nested):
            raise UsageError(f"the lists in {shorten(str(contents))} differ in length; {_CONTENTS}")
        level = [item for rows in nested for item in rows or ()]
        if len(level) > MAX_SHAPE_LENGTH or len(shape) > MAX_RANK:
            raise UsageError(f"contents may have at most {MAX_SHAPE_LENGTH} entries, in at most {MAX_RANK} dims")
    return tuple(shape), _read_dims(level, _CONTENTS)  # type: ignore[arg-type]
