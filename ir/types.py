"""MLIR types, as far as shapes go."""

from __future__ import annotations

from typing import Literal, NamedTuple

from tosashape.ir.syntax import compiled

DeclaredDims = tuple[int | None, ...]

_INTEGER = r"index|[su]?i([0-9]{1,8})"
_WIDTH = r"\b(?:[su]?i|u|[bt]?f)([0-9]{1,8})"
_BLOCK_SCALED = r"!tosa\.block_scaled<\s*BLOCK_SHAPE_([0-9]{1,8})"
DYNAMIC = -(2**63)  # how MLIR writes a `?` in a list of numbers


class Type(NamedTuple):
    """A type. `!tosa.shape<N>` counts as a list of N indices, and a scalar as rank 0."""

    kind: Literal["tensor", "shape", "ranked_shape", "scalar", "other"]
    dims: DeclaredDims | None  # None for a `?` dim, and in place of them all for an unknown rank
    element: str  # for a kind without a shape, the whole type
    encoding: str = ""  # with its leading comma

    def __str__(self) -> str:
        if self.kind == "tensor":
            dims = "*x" if self.dims is None else ("%sx" * len(self.dims) % self.dims).replace("None", "?")
            return f"tensor<{dims}{self.element}{self.encoding}>"
        if self.kind == "ranked_shape":
            dims = ",".join(["?" if dim is None else str(dim) for dim in self.dims or ()])
            return f"!shapex.ranked_shape<[{dims}]{'' if self.element == 'index' else ', ' + self.element}>"
        return f"!tosa.shape<{self.dims[0]}>" if self.kind == "shape" and self.dims else self.element

    def with_dims(self, dims: DeclaredDims | None) -> Type:
        return Type(self.kind, dims, self.element, self.encoding)

    def implies(self, other: Type) -> bool:
        """Whether whatever has these dims has the other type's too."""
        if self.dims is None or other.dims is None:
            return other.dims is None
        return len(self.dims) == len(other.dims) and all(b in (None, a) for a, b in zip(self.dims, other.dims))

    def is_compatible(self, other: Type) -> bool:
        """Whether one value can have the dims of both."""
        if self.dims is None or other.dims is None:
            return True
        pairs = zip(self.dims, other.dims)
        return len(self.dims) == len(other.dims) and all(a == b or a is None or b is None for a, b in pairs)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The dims of a static type. A `?` counts as 0."""
        return tuple([size or 0 for size in self.dims or ()])

    @property
    def refinable(self) -> bool:
        """Whether write-back may change its dims."""
        return self.kind in ("tensor", "ranked_shape")

    @property
    def is_static(self) -> bool:
        return self.dims is not None and None not in self.dims

    @property
    def integer_bits(self) -> int | None:
        """The width of the element type, if it is an integer."""
        match = "i" in self.element and compiled(_INTEGER).fullmatch(self.element)
        return int(match[1] or 64) if match else None

    @property
    def storage_bits(self) -> int:
        """What one element takes. For a quantised or block-scaled type, that of its storage."""
        widths = compiled(_WIDTH).findall(self.element.partition(":")[0] if "quant" in self.element else self.element)
        return int(widths[-1]) if widths else 64 if self.element == "index" else 8

    @property
    def element_bytes(self) -> int:
        return -(-self.storage_bits // 8)

    @property
    def block_size(self) -> int:
        """How many elements along the last axis share a scale: 1 unless the element type is block-scaled."""
        match = self.element.startswith("!") and compiled(_BLOCK_SCALED).match(self.element)
        return int(match[1]) if match else 1


def shape_type(length: int) -> Type:
    return Type("shape", (length,), "index")


def scalar_type(name: str) -> Type:
    return Type("scalar", (), name)


UNKNOWN_TYPE = Type("other", None, "none")  # of a value whose type no grammar that we know has stated
