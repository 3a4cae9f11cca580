"""One run of a rule on one op. `run_rule` does it apart from any solve, on operands of the caller's choosing."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Container, Sequence
from contextlib import suppress
from math import prod
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.limits import MAX_DIM, MAX_RANK, MAX_SHAPE_LENGTH
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import Claim, at_least, equal, multiple_of
from tosashape.ir.symbolic.dims import Dim, Poly, Symbol, limit_numbers, product, symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.rules.op import UNRANKED, Blocked, Detail, Dims, Entries, Known, Op
from tosashape.rules.registry import Rule
from tosashape.rules.spec import Spec


class RuleRun(Op):
    """All of a run but where its operands come from, and where its requirements go."""

    __slots__ = ("form", "operation", "positive", "rule", "settled", "spec")

    def __init__(self, operation: Operation, rule: Rule, spec: Spec, positive: set[Dim]) -> None:
        self.operation = operation
        self.form = operation.form
        self.rule = rule
        self.spec = spec
        self.positive = positive  # dims already required to be at least 1
        self.settled: dict[int, Dims] = {}

    @property
    @abstractmethod
    def symbols(self) -> Container[Symbol]:
        """Those that the rule may use. It is empty in a run on numbers."""

    @abstractmethod
    def _ranked(self, index: int, rank: int | None) -> Dims | None:
        """An operand's dims. One that has none yet gets `rank` new ones, if that is given."""

    @abstractmethod
    def _invented(self, index: int, count: int) -> Entries:
        """New symbols for an operand's contents."""

    def results(self) -> Sequence[Known | None]:
        """None for one of which the rule says nothing."""
        rule, count = self.rule, len(self.operation.operands)
        if count < rule.least_operands or (rule.most_operands is not None and count > rule.most_operands):
            raise BadAttribute(f"expected the operands ({', '.join(rule.operands)}), found {count}")
        outcome = rule.function(self)
        if outcome is None:
            return [None] * len(self.operation.results)
        results = list(map(_as_known, outcome)) if isinstance(outcome, list) else [_as_known(outcome)]
        self.expect_results(len(results))
        return results

    def touch(self, value: Value, dims: Dims) -> None:
        """What TOSA asks of every operand and result."""
        type = value.type
        if type.kind == "tensor" and not self.positive.issuperset(dims):
            for dim in dims:
                if dim not in self.positive and not (isinstance(dim, int) and 1 <= dim <= MAX_DIM):
                    self.require("positive", at_least(dim, 1), (f"a dim of {value.name} is {{}}", dim))
                    self.require("fits", not isinstance(dim, int), ("a dim is {}", dim))
                self.positive.add(dim)
        if "!" in type.element and type.block_size > 1:
            text = f"the last dim of {value.name} is {{}}, and a block holds {type.block_size}"
            detail = (text, dims[-1]) if dims else (f"{value.name} has no axis",)
            self.require("block_scaled", bool(dims) and multiple_of(dims[-1], type.block_size), detail)
        if self.spec.level and type.kind == "shape":
            self.limit("shape_length", dims)
        elif self.spec.level and type.kind == "tensor":
            self.limit("rank", [len(dims)])
            size, most = product(dims) * type.element_bytes, 2**self.spec.level.log2_size - 1
            self.require("level", at_least(most, size), (f"{value.name} takes {{}} bytes, of at most {{}}", size, most))

    def result_rank(self, index: int = 0) -> int | None:
        if index >= len(self.operation.results):
            raise BadAttribute("expected a result")
        return self._rank(self.operation.results[index])

    def _rank(self, value: Value) -> int | None:
        return None if value.type.dims is None else len(value.type.dims)

    def operand(self, index: int, rank: int | None = None) -> Dims:
        dims = self._ranked(index, rank)
        if dims is None:
            raise Blocked(UNRANKED)
        if rank is not None and len(dims) != rank:
            name = self.operation.operands[index].name
            self.require("rank", False, (f"{name} has rank {{}}, not {{}}", len(dims), rank))
        return dims

    def operand_entries(self, index: int, count: int | None = None) -> Entries:
        if (entries := self.known_entries(index)) is not None:
            return entries
        shape = self.operand(index) if count is None else self._ranked(index, None)
        if shape is not None and all(isinstance(dim, int) for dim in shape):
            count = prod(dim for dim in shape if isinstance(dim, int))
        elif count is None:
            raise Blocked("an operand's length is unknown")
        elif shape:
            self.require("length", equal(product(shape), count))
        if count > MAX_SHAPE_LENGTH:
            raise Blocked("an operand is too long to be a shape")
        return self._invented(index, count)

    def operand_index(self, name: str) -> int | None:
        return self.rule.positions(len(self.operation.operands)).get(name)

    def settle(self, name: str, dims: Sequence[Dim]) -> None:
        if (index := self.operand_index(name)) is not None:
            self.settled[index] = tuple(dims)


def limited_rank(rank: int) -> int:
    if rank > MAX_RANK:
        raise BadAttribute(f"a tensor may have at most {MAX_RANK} dims")
    return rank


def _as_known(result: Dims | Known | None) -> Known | None:
    if result is None:
        return None
    if not isinstance(result, Known):
        result = Known(tuple(result), None)
    elif result.entries:
        limit_numbers([entry for entry in result.entries if isinstance(entry, int)])
    limited_rank(len(result.dims))
    return result


class Requirement(NamedTuple):
    name: str  # its id without the op's name, such as "stride"
    claim: Claim  # False, or a condition on numbers alone, only in the last one, which then fails
    detail: Detail | None


class RuleAnswer(NamedTuple):
    results: Sequence[Known | None]  # all None if a requirement fails, since no rule goes on from there
    requirements: list[Requirement]
    settled: dict[int, Dims]  # by operand, what a list that may hold a -1 stands for
    exact: bool  # if not, the rule may have left something out, or used symbols of its own: `#0`, `#1` and so on


def run_rule(
    rule: Rule, op: Operation, spec: Spec, operands: Sequence[Known | None], common: bool = False
) -> RuleAnswer:
    """What the rule makes of these operands, of which None is unranked. Nothing is judged or held to a declared type.

    `common` adds what TOSA asks of every tensor. Raises `Blocked` if the rule needs a rank or a number that it is not
    given, and `BadAttribute` or `TooComplex` as a solve would.
    """
    run = _Alone(op, rule, spec, operands)
    results: Sequence[Known | None] = [None] * len(op.results)
    with suppress(_Broken):
        if common:
            run.touch_all(op.operands, operands)
        results = run.results()
        if common:
            run.touch_all(op.results, results)
    return RuleAnswer(results, run.requirements, run.settled, run.exact)


class _Broken(Exception):
    pass


class _Alone(RuleRun):
    __slots__ = ("exact", "operands", "requirements", "unknowns")

    def __init__(self, operation: Operation, rule: Rule, spec: Spec, operands: Sequence[Known | None]) -> None:
        super().__init__(operation, rule, spec, set())
        self.operands = list(operands)
        self.requirements: list[Requirement] = []
        self.unknowns: list[Dim] = []
        self.exact = True

    @property
    def symbols(self) -> Container[Symbol]:
        given = [dim for each in self.operands if each for dim in each.dims + (each.entries or ())]
        return symbols_in(filter(None, given + self.unknowns))

    def touch_all(self, values: Sequence[Value], shapes: Sequence[Known | None]) -> None:
        for value, shape in zip(values, shapes) if self.form.name.startswith("tosa.") else ():
            if shape:
                self.touch(value, shape.dims)

    def known_rank(self, index: int) -> int | None:
        return len(operand.dims) if (operand := self.operands[index]) else None

    def _ranked(self, index: int, rank: int | None) -> Dims | None:
        if self.operands[index] is None and rank is not None:
            self.operands[index] = Known(tuple([self.unknown("") for _ in range(limited_rank(rank))]), None)
        return operand.dims if (operand := self.operands[index]) else None

    def known_entries(self, index: int) -> Entries | None:
        return operand.entries if (operand := self.operands[index]) else None

    def _invented(self, index: int, count: int) -> Entries:
        return tuple([self.unknown("") for _ in range(count)])

    def require(self, name: str, claim: Claim, detail: Detail | None = None) -> None:
        if claim is True:
            return
        if claim is not False and Poly in map(type, claim.dims):
            self.requirements.append(Requirement(name, claim, detail))
        elif claim is False or not claim.holds(Substitution()):
            self.requirements.append(Requirement(name, claim, detail))
            raise _Broken

    def unknown(self, reason: str, low: int | None = 0) -> Dim:
        self.exact = False
        self.unknowns.append(symbol(f"#{len(self.unknowns)}"))
        return self.unknowns[-1]

    def inexact(self, reason: str) -> None:
        self.exact = False
