"""Reads the type of IREE's shape dialect, `!shapex.ranked_shape<[?,4], i32>`."""

from __future__ import annotations

import re

from tosashape.ir.errors import shorten
from tosashape.ir.limits import MAX_DIM, MAX_RANK
from tosashape.ir.source import Source
from tosashape.ir.types import Type

_RANKED_SHAPE = re.compile(r"!shapex\.ranked_shape<\s*+\[([^]]*+)\]\s*+(?:,\s*+(index|[su]?i[0-9]{1,8})\s*+)?>")
_DIM = re.compile(r"\?|[0-9]{1,19}")


def parse_ranked_shape(source: Source, text: str, start: int) -> Type:
    match = _RANKED_SHAPE.fullmatch(text)
    if match is None:
        raise source.error(start, f"expected a type such as !shapex.ranked_shape<[?,4]>, found '{shorten(text)}'")
    items = match[1].split(",") if match[1].strip() else []
    if len(items) > MAX_RANK:
        raise source.error(start, f"a shape may have at most {MAX_RANK} dims")
    dims: list[int | None] = []
    offset = start + match.start(1)
    for item in items:
        dim = item.strip()
        if not _DIM.fullmatch(dim) or (dim != "?" and int(dim) > MAX_DIM):
            problem = "must not be negative" if dim.startswith("-") else "must be '?' or fit a signed 64-bit integer"
            raise source.error(offset + item.index(dim), f"a dim {problem}, found '{shorten(dim)}'")
        dims.append(None if dim == "?" else int(dim))
        offset += len(item) + 1
    return Type("ranked_shape", tuple(dims), match[2] or "index")
