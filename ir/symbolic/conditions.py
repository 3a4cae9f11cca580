"""Conditions on dims. Five are basic; each of the others says what it means in terms of those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from tosashape.ir.symbolic.dims import Dim, Poly, exp2, format_division, log2_floor, maximum, mod, product

# The constructors below give True where a condition plainly holds, which keeps concrete runs cheap.
Claim: TypeAlias = "Condition | bool"


class Condition:
    """A statement about dims. It prints as a Python expression."""

    __slots__ = ("dims",)

    def __init__(self, *dims: Dim) -> None:
        self.dims = dims

    def _key(self) -> object:
        return self.dims

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Condition) and type(other) is type(self) and other._key() == self._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __bool__(self) -> bool:
        raise TypeError(f"whether '{self}' holds is for the solver to decide: require it or prove it")

    def map(self, change: Callable[[Dim], Dim]) -> Condition:
        """The same statement about changed dims."""
        return type(self)(*map(change, self.dims))

    def meaning(self) -> Condition:
        """This statement in more basic conditions."""
        raise NotImplementedError

    def negated(self) -> Condition:
        return self.meaning().negated()

    def holds(self, value_of: Callable[[Dim], Dim]) -> bool:
        """Whether it is true where `value_of` gives each dim's number."""
        return self.map(value_of).meaning().holds(_same)


def _same(dim: Dim) -> Dim:
    return dim


class Equal(Condition):
    __slots__ = ()

    def negated(self) -> Condition:
        return Unequal(*self.dims)

    def holds(self, value_of: Callable[[Dim], Dim]) -> bool:
        return value_of(self.dims[0]) == value_of(self.dims[1])

    def __repr__(self) -> str:
        return f"{self.dims[0]} == {self.dims[1]}"


class Unequal(Condition):
    __slots__ = ()

    def negated(self) -> Condition:
        return Equal(*self.dims)

    def holds(self, value_of: Callable[[Dim], Dim]) -> bool:
        return not self.negated().holds(value_of)

    def __repr__(self) -> str:
        return f"{self.dims[0]} != {self.dims[1]}"


class AtMost(Condition):
    __slots__ = ()

    def negated(self) -> Condition:
        return AtMost(self.dims[1] + 1, self.dims[0])

    def holds(self, value_of: Callable[[Dim], Dim]) -> bool:
        slack = value_of(self.dims[1]) - value_of(self.dims[0])
        return isinstance(slack, int) and slack >= 0

    def __repr__(self) -> str:
        low, high = self.dims
        return f"{high} >= {low}" if isinstance(low, int) and isinstance(high, Poly) else f"{low} <= {high}"


class Junction(Condition):
    __slots__ = ("_hash", "parts")

    def __init__(self, parts: Iterable[Condition]) -> None:
        self.parts = tuple(parts)
        self.dims = tuple(dict.fromkeys(dim for part in self.parts for dim in part.dims))
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(self.parts)
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.parts,)  # without the hash, which differs between processes

    def _key(self) -> object:
        return self.parts

    def map(self, change: Callable[[Dim], Dim]) -> Condition:
        return type(self)(part.map(change) for part in self.parts)


class AllOf(Junction):
    __slots__ = ()

    def negated(self) -> Condition:
        return AnyOf(part.negated() for part in self.parts)

    def holds(self, value_of: Callable[[Dim], Dim]) -> bool:
        return all(part.holds(value_of) for part in self.parts)

    def __repr__(self) -> str:
        texts = [repr(part) for part in self.parts]
        return " and ".join(f"({text})" if " or " in text else text for text in texts) or "True"


class AnyOf(Junction):
    __slots__ = ()

    def negated(self) -> Condition:
        return AllOf(part.negated() for part in self.parts)

    def holds(self, value_of: Callable[[Dim], Dim]) -> bool:
        return any(part.holds(value_of) for part in self.parts)

    def __repr__(self) -> str:
        return " or ".join(f"({part})" if isinstance(part, AllOf) else repr(part) for part in self.parts) or "False"


class Multiple(Condition):
    """The first dim is a multiple of the second."""

    __slots__ = ()

    def meaning(self) -> Condition:
        return Equal(mod(*self.dims), 0)

    def __repr__(self) -> str:
        dim, divisor = self.dims
        if isinstance(dim, Poly) and isinstance(divisor, int) and divisor > 0:
            return f"{format_division(dim - dim.constant, '%', divisor)} == {-dim.constant % divisor}"
        return f"{format_division(dim, '%', divisor)} == 0"


class OneOf(Condition):
    """The first dim equals one of the others."""

    __slots__ = ()

    def meaning(self) -> Condition:
        return AnyOf(Equal(self.dims[0], option) for option in self.dims[1:])

    def holds(self, value_of: Callable[[Dim], Dim]) -> bool:
        return value_of(self.dims[0]) in map(value_of, self.dims[1:])

    def __repr__(self) -> str:
        return f"{self.dims[0]} in {self.dims[1:]}"


class Broadcastable(Condition):
    """Those of these positive dims that are not 1 are equal."""

    __slots__ = ()

    def meaning(self) -> Condition:
        if len(self.dims) == 2:
            return AnyOf([OneOf(self.dims[0], 1, self.dims[1]), Equal(self.dims[1], 1)])
        largest = maximum(*self.dims)
        return AllOf(OneOf(dim, 1, largest) for dim in self.dims)

    def holds(self, value_of: Callable[[Dim], Dim]) -> bool:
        sizes = set(map(value_of, self.dims)) - {1}
        # Only at a size below 1, which another condition refuses, does the meaning say more.
        return len(sizes) <= 1 and (
            all(isinstance(size, int) and size > 1 for size in sizes) or super().holds(value_of)
        )

    def __repr__(self) -> str:
        if len(self.dims) <= 4:
            return repr(self.meaning())
        # One test for each dim would repeat the maximum, and so grow quadratically. This says the same, because
        # (d - 1)*(largest - 1) is never below (d - 1)**2, and equals it just when d is 1 or the largest.
        excesses = [f"({dim - 1})" for dim in self.dims]
        squares = _sum_text([f"{excess}**2" for excess in excesses])
        return f"({_sum_text(excesses)})*({maximum(*self.dims)} - 1) == {squares}"


def _sum_text(texts: list[str]) -> str:
    """A sum in bracketed runs, since Python's compiler refuses thousands of terms in a row."""
    if len(texts) <= 100:
        return " + ".join(texts)
    return _sum_text([f"({_sum_text(texts[start : start + 100])})" for start in range(0, len(texts), 100)])


class SameProduct(Condition):
    """Two shapes have as many elements. The factors stay apart, so that the solver can cancel them."""

    __slots__ = ("left", "right")

    def __init__(self, left: Iterable[Dim], right: Iterable[Dim]) -> None:
        self.left, self.right = tuple(left), tuple(right)
        self.dims = self.left + self.right

    def _key(self) -> object:
        return self.left, self.right

    def map(self, change: Callable[[Dim], Dim]) -> Condition:
        return SameProduct(map(change, self.left), map(change, self.right))

    def meaning(self) -> Condition:
        return Equal(product(self.left), product(self.right))

    def __repr__(self) -> str:
        return repr(self.meaning())


def as_condition(claim: Claim) -> Condition:
    return claim if isinstance(claim, Condition) else AllOf(()) if claim else AnyOf(())


def equal(left: Dim, right: Dim) -> Claim:
    return left == right or Equal(left, right)


def unequal(left: Dim, right: Dim) -> Claim:
    return (isinstance(left, int) and isinstance(right, int) and left != right) or Unequal(left, right)


def at_most(low: Dim, high: Dim) -> Claim:
    return (isinstance(low, int) and isinstance(high, int) and low <= high) or AtMost(low, high)


def at_least(high: Dim, low: Dim) -> Claim:
    return at_most(low, high)


def between(low: Dim, dim: Dim, high: Dim) -> Claim:
    """Both ends are allowed."""
    return all_of([at_most(low, dim), at_most(dim, high)])


def multiple_of(dim: Dim, divisor: Dim) -> Claim:
    if divisor == 1 or (isinstance(dim, int) and isinstance(divisor, int) and mod(dim, divisor) == 0):
        return True
    return Multiple(dim, divisor)


def one_of(dim: Dim, *options: Dim) -> Claim:
    return dim in options or OneOf(dim, *options)


def broadcastable(dims: Iterable[Dim]) -> Claim:
    distinct = dict.fromkeys(dims)
    distinct.pop(1, None)
    return len(distinct) <= 1 or Broadcastable(*distinct)


def same_product(left: Sequence[Dim], right: Sequence[Dim]) -> Claim:
    if Poly not in map(type, (*left, *right)) and product(left) == product(right):
        return True
    return SameProduct(left, right)


def power_of_two(dim: Dim) -> Claim:
    return equal(dim, exp2(log2_floor(dim)))


def all_of(claims: Iterable[Claim]) -> Claim:
    return _join(AllOf, True, claims)


def any_of(claims: Iterable[Claim]) -> Claim:
    return _join(AnyOf, False, claims)


def _join(kind: type[Junction], neutral: bool, claims: Iterable[Claim]) -> Claim:
    parts: dict[Condition, None] = {}
    for claim in claims:
        if isinstance(claim, Condition):
            parts.update(dict.fromkeys(claim.parts if isinstance(claim, kind) else [claim]))
        elif claim is not neutral:
            return claim
    return kind(parts) if len(parts) > 1 else next(iter(parts), neutral)
