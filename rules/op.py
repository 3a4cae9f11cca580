"""An op as its rule sees it. The same calls serve numbers and symbols; the solver supplies the abstract ones."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from tosashape.ir.attributes import Attributes, BadAttribute
from tosashape.ir.dialect import OLD_ATTRIBUTES
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.program import Form
from tosashape.ir.symbolic.conditions import Claim, at_most, equal, multiple_of
from tosashape.ir.symbolic.dims import Dim, floordiv
from tosashape.ir.types import DeclaredDims, Type
from tosashape.rules.spec import Spec

Dims: TypeAlias = tuple[Dim, ...]
# The contents of a shape or a small integer tensor. None stands where the program wrote -1, which a reshape or a
# slice computes; a -1 that arithmetic gave is a number like any other.
Entries: TypeAlias = tuple["Dim | None", ...]
_List = TypeVar("_List", bound=Entries)
# A format string and the dims to put into it, which tell a failure in the op's own terms.
Detail: TypeAlias = tuple[str, *tuple[Dim, ...]]


class Known(NamedTuple):
    """A result whose contents are known too, in a flat list."""

    dims: Dims
    entries: Entries | None


# None stands where the declared types are all there is to say.
Outcomes: TypeAlias = list[Dims | Known | None]  # one for each result
Outcome: TypeAlias = Dims | Known | Outcomes | None
UNRANKED = "an operand's rank is unknown"


class Blocked(Exception):
    """The rule needs a rank or a number that is not known yet. `partial` is what it can say of its result."""

    def __init__(self, reason: str, partial: Sequence[Dim | None] | None = None) -> None:
        self.reason, self.partial = reason, partial


class Op(ABC):
    __slots__ = ()

    form: Form
    spec: Spec

    @abstractmethod
    def known_rank(self, index: int) -> int | None:
        """An operand's rank, if anything has shown it."""

    @abstractmethod
    def result_rank(self, index: int = 0) -> int | None:
        """A result's rank, if its type or its users have shown it."""

    @abstractmethod
    def operand(self, index: int, rank: int | None = None) -> Dims:
        """An operand's dims. Given a rank, it must have that one; otherwise the rule waits until it has any."""

    @abstractmethod
    def known_entries(self, index: int) -> Entries | None:
        """An operand's contents, if they have been followed."""

    @abstractmethod
    def operand_entries(self, index: int, count: int | None = None) -> Entries:
        """An operand's contents, with new symbols if only a run can tell them. `count` is how many are expected."""

    @abstractmethod
    def operand_index(self, name: str) -> int | None:
        """Where the operand of this name stands, if the op has it."""

    @abstractmethod
    def require(self, name: str, claim: Claim, detail: Detail | None = None) -> None:
        """State a requirement, under the id that diagnostics show."""

    @abstractmethod
    def unknown(self, reason: str, low: int | None = 0) -> Dim:
        """A new symbol for what only a run can tell. If it stays in the answer, `reason` says why that is inexact."""

    @abstractmethod
    def inexact(self, reason: str) -> None:
        """The op may require more than its rule has stated, so the answer is inexact for this reason."""

    @abstractmethod
    def settle(self, name: str, dims: Sequence[Dim]) -> None:
        """Say what the -1 entries of a shape operand stand for, so that write-back can fill them in."""

    @property
    def attributes(self) -> Attributes:
        return self.form.attributes

    @property
    def operand_count(self) -> int:
        return len(self.form.operand_types)

    def shared_rank(self, indices: Iterable[int], result_offset: int = 0) -> int:
        """The one rank of these operands. The result's is `result_offset` more, so it can show theirs too."""
        for index in indices:
            if (rank := self.known_rank(index)) is not None:
                return rank
        if (rank := self.result_rank()) is None:
            raise Blocked(UNRANKED)
        return rank - result_offset

    def ranked(self, index: int = 0) -> Dims:
        """An operand that has the result's rank, so that either can show it."""
        return self.operand(index, self.result_rank() if self.known_rank(index) is None else None)

    def entries(self, name: str, length: int | None = None) -> Entries:
        """A list by its name in today's dialect, whether the file has it as an attribute or as an operand."""
        if (index := self.operand_index(name)) is None:
            return as_entries(self.values(name, length))
        return self._of_length(name, self.operand_entries(index, length), length)

    def values(self, name: str, length: int | None = None) -> Dims:
        """As `entries`, where -1 is an ordinary number."""
        if self.operand_index(name) is not None:
            return as_values(self.entries(name, length))
        return self._of_length(name, self.listed(OLD_ATTRIBUTES.get(name, name)), length)

    def listed(self, attribute: str) -> Dims:
        """An attribute that is a list of integers."""
        return self.form.attributes.integers(attribute)

    def axis(self, attribute: str = "axis") -> int:
        """An attribute that names an axis, which is yet to be checked."""
        return self.form.attributes.integer(attribute)

    def _of_length(self, name: str, found: _List, length: int | None) -> _List:
        if length is not None and len(found) != length:
            self.require("length", False, (f"'{name}' has {{}} entries, not {{}}", len(found), length))
        return found

    def numbers(self, name: str, length: int | None = None) -> tuple[int, ...]:
        """As `values`, for a list that decides a rank or an order, so that the rule cannot go on with symbols."""
        values = self.values(name, length)
        numbers = tuple([value for value in values if isinstance(value, int)])
        if len(numbers) < len(values):
            raise Blocked(f"'{name}' is not constant")
        return numbers

    def divide(self, name: str, numerator: Dim, denominator: Dim, detail: Detail | None = None) -> Dim:
        """A division that must leave no remainder."""
        self.require(name, multiple_of(numerator, denominator), detail)
        return floordiv(numerator, denominator)

    def require_same(self, name: str, left: Sequence[Dim], right: Sequence[Dim]) -> None:
        """Two shapes of one rank agree."""
        for one, other in zip(left, right):
            self.require(name, equal(one, other))

    def require_range(self, name: str, what: str, dims: Iterable[Dim], low: Dim, high: Dim | None = None) -> None:
        """Each dim lies between the bounds, which are allowed too. A conflict calls it `what`."""
        for dim in dims:
            if (claim := at_most(low, dim)) is not True:
                self.require(name, claim, (f"the {what} {{}} is below {{}}", dim, low))
            if high is not None and (claim := at_most(dim, high)) is not True:
                self.require(name, claim, (f"the {what} {{}} exceeds {{}}", dim, high))

    def limit(self, what: str, dims: Iterable[Dim]) -> None:
        """Hold dims to one of the level's limits, if a level was asked for."""
        if self.spec.level:
            most = getattr(self.spec.level, what)
            for dim in dims:
                detail = f"level {self.spec.level.name} limits a {what.replace('_', ' ')} of {{}} to {{}}", dim, most
                self.require("level", at_most(dim, most), detail)

    def result_length(self) -> int:
        """The length of the one result, which is a shape."""
        match self.form.result_types:
            case [Type("shape", [int(length)])]:
                return length
        raise BadAttribute("expected one result, of type !tosa.shape")

    def expect_results(self, count: int) -> None:
        if len(self.form.result_types) != count:
            raise BadAttribute(f"expected {count} results, found {len(self.form.result_types)}")


def as_entries(values: Iterable[Dim]) -> Entries:
    return tuple([None if value == -1 else value for value in values])


def declared(dims: Iterable[Dim]) -> DeclaredDims:
    """As a type holds them, with a `?` for each that is no number, or too large a one."""
    return tuple([dim if isinstance(dim, int) and dim <= MAX_DIM else None for dim in dims])


def as_values(entries: Iterable[Dim | None]) -> Dims:
    return tuple([-1 if entry is None else entry for entry in entries])
