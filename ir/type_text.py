"""Parses the text of one type."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from tosashape.ir.errors import shorten
from tosashape.ir.limits import MAX_DIM, MAX_RANK, MAX_SHAPE_LENGTH
from tosashape.ir.syntax import INTEGER, BadSyntax, compiled, group_end, parse_integer
from tosashape.ir.types import DeclaredDims, Type, scalar_type, shape_type

TYPE_NAME = r"!?[A-Za-z_][\w$.]*+"
_TENSOR = r"(?s)tensor\s*+<\s*+(\*\s*+x\s*+|(?>(?:[0-9]++|\?)\s*+x\s*+)*+)([!A-Za-z_].*)>"
_SHAPE = rf"!tosa(?:\.|(<)\s*+)shape\s*+<\s*+({INTEGER})\s*+>(?(1)\s*+>)"
_RANKED_SHAPE = r"!shapex\.ranked_shape<\s*+\[([^]]*+)\]\s*+(?:,\s*+(index|[su]?i[0-9]{1,8})\s*+)?>"
_SCALAR = r"index|[su]?i[0-9]++|(?:b|t)?f[0-9]\w*+"
BUILTIN_TYPE = rf"!|(?:tensor|memref|vector|complex|tuple|none|{_SCALAR})(?![\w.])"


def parse_type(text: str, aliases: Mapping[str, Type]) -> Type:
    if text in aliases:
        return aliases[text]
    if text.startswith("tensor"):
        return _tensor(text, aliases)
    if text.startswith(("!tosa.shape", "!tosa<shape")):
        match = compiled(_SHAPE).fullmatch(text)
        if match is None or not 0 <= parse_integer(match[2]) <= MAX_SHAPE_LENGTH:
            raise BadSyntax(0, f"expected !tosa.shape<N>, with N at most {MAX_SHAPE_LENGTH}")
        return shape_type(parse_integer(match[2]))
    if text.startswith("!shapex.ranked_shape"):
        return _ranked_shape(text)
    if _is_alias(text):
        raise BadSyntax(0, f"the type alias '{shorten(text)}' is not defined")
    if not compiled(BUILTIN_TYPE).match(text):
        raise BadSyntax(0, f"expected a type, found '{shorten(text)}'")
    return scalar_type(text) if compiled(_SCALAR).fullmatch(text) else Type("other", (), text)


def _is_alias(text: str) -> bool:
    return text.startswith("!") and "." not in text and "<" not in text


def _tensor(text: str, aliases: Mapping[str, Type]) -> Type:
    match = compiled(_TENSOR).fullmatch(text)
    name = match and compiled(TYPE_NAME).match(match[2])
    if not match or not name or not compiled(BUILTIN_TYPE).match(name[0]):
        raise BadSyntax(0, f"expected a type such as tensor<1x?x3xf32>, found '{shorten(text)}'")
    start = match.start(2)
    cut = start + name.end()
    cut = group_end(text, cut) if text[cut] == "<" else cut
    element, encoding = text[start:cut], text[cut:-1].strip()
    if encoding and not encoding.startswith(","):
        raise BadSyntax(0, f"unexpected '{shorten(encoding)}' after the element type")
    if _is_alias(element):
        element = str(parse_type(element, aliases))
    if element.startswith("tensor"):
        raise BadSyntax(0, "a tensor cannot hold tensors")
    if match[1].startswith("*"):
        return Type("tensor", None, element, encoding)
    sizes = "".join(match[1].split())
    if sizes.count("x") > MAX_RANK:
        raise BadSyntax(0, f"a tensor may have at most {MAX_RANK} dims")
    if not all(map(_is_dim, sizes.split("x")[:-1])):
        raise BadSyntax(0, "a dim must fit a signed 64-bit integer")
    return Type("tensor", parse_dims(sizes), element, encoding)


def _is_dim(text: str) -> bool:
    return text == "?" or (text.isascii() and text.isdigit() and len(text) < 20 and int(text) <= MAX_DIM)


@lru_cache(4096)  # quicker than `int`
def _parse_dim(size: str) -> int | None:
    return None if size == "?" else int(size)


def parse_dims(sizes: str) -> DeclaredDims:
    """Of `1x?x3x`."""
    return tuple(map(_parse_dim, sizes.split("x")[:-1]))


def _ranked_shape(text: str) -> Type:
    """The type of IREE's shape dialect, `!shapex.ranked_shape<[?,4], i32>`."""
    match = compiled(_RANKED_SHAPE).fullmatch(text)
    if match is None:
        raise BadSyntax(0, f"expected a type such as !shapex.ranked_shape<[?,4]>, found '{shorten(text)}'")
    items = match[1].split(",") if match[1].strip() else []
    if len(items) > MAX_RANK:
        raise BadSyntax(0, f"a shape may have at most {MAX_RANK} dims")
    offset = match.start(1)
    for item in items:
        if not _is_dim(dim := item.strip()):
            problem = "must not be negative" if dim.startswith("-") else "must be '?' or fit a signed 64-bit integer"
            raise BadSyntax(offset + item.index(dim), f"a dim {problem}, found '{shorten(dim)}'")
        offset += len(item) + 1
    return Type("ranked_shape", parse_dims("".join([f"{item.strip()}x" for item in items])), match[2] or "index")
