"""One run of a rule on one op."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.limits import MAX_DIM, MAX_RANK, MAX_SHAPE_LENGTH
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import Claim, at_least, equal, multiple_of
from tosashape.ir.symbolic.dims import Dim, limit_numbers, product
from tosashape.rules.op import Blocked, Detail, Dims, Entries, Known, Op
from tosashape.rules.registry import Rule
from tosashape.solver.facts import Gap
from tosashape.solver.problem import inner_name
from tosashape.solver.scope import Reason

if TYPE_CHECKING:
    from tosashape.solver.walk import Walker


def _check_rank(rank: int) -> None:
    if rank > MAX_RANK:
        raise BadAttribute(f"a tensor may have at most {MAX_RANK} dims")


class Application(Op):
    __slots__ = ("form", "op", "repeatable", "rule", "settled", "spec", "walker")

    def __init__(self, walker: Walker, op: Operation, rule: Rule) -> None:
        self.walker = walker
        self.op = op
        self.rule = rule
        self.form = op.form
        self.spec = walker.options.spec
        self.repeatable = True  # whether another op of this form, on the same states, would get the same outcome
        self.settled: dict[int, Dims] = {}

    def run(self) -> None:
        rule, op = self.rule, self.op
        count = len(op.operands)
        if count < rule.least_operands or (rule.most_operands is not None and count > rule.most_operands):
            raise BadAttribute(f"expected the operands ({', '.join(rule.operands)}), found {count}")
        self._touch(op.operands)
        outcome = rule.function(self)
        if outcome is not None and not isinstance(outcome, list):
            outcome = [outcome]
        if outcome is not None:
            self.expect_results(len(outcome))
        for index, value in enumerate(op.results):
            result = outcome[index] if outcome else None
            if result is None:
                self.repeatable &= value.type.is_static
                self.walker.hold_to(value, value.type, value, "the op's rule does not say what it is")
            else:
                dims, entries = result if isinstance(result, Known) else (result, None)
                if entries:
                    limit_numbers([entry for entry in entries if isinstance(entry, int)])
                _check_rank(len(dims))
                self.walker.give(value, tuple(dims), self.reason("result"), entries)
                # While this op waited for a rank, its users may have made symbols for the contents.
                for symbol, entry in zip(self.walker.invented.get(value, ()), entries) if entries else ():
                    self.require("result", entry is None or equal(symbol, entry))
        self._touch(op.results)

    def reason(self, name: str) -> Reason:
        return Reason("requirement", self.op, f"{self.op.name.removeprefix('tosa.')}.{name}", self.rule.describe(name))

    def _touch(self, values: Sequence[Value]) -> None:
        """What TOSA asks of every tensor."""
        checked, states, level = self.walker.positive, self.walker.states, self.spec.level
        for value in values if self.form.name.startswith("tosa.") else ():
            if state := states.get(value):
                if not checked.issuperset(state.dims) and value.type.kind == "tensor":
                    self._require_sizes(value, state.dims)
                if "!" in value.type.element and (block := value.type.block_size) > 1:
                    self.require("block_scaled", bool(state.dims) and multiple_of(state.dims[-1], block))
                if level:
                    self._within_level(value, state.dims)

    def _require_sizes(self, value: Value, dims: Dims) -> None:
        checked = self.walker.positive
        for dim in dims:
            if dim not in checked and not (isinstance(dim, int) and 1 <= dim <= MAX_DIM):
                self.require("positive", at_least(dim, 1), (f"a dim of {value.name} is {{}}", dim))
                self.require("fits", not isinstance(dim, int), ("a dim is {}", dim))
            checked.add(dim)

    def _within_level(self, value: Value, dims: Dims) -> None:
        assert self.spec.level
        if value.type.kind == "shape":
            self.limit("shape_length", dims)
        elif value.type.kind == "tensor":
            self.limit("rank", [len(dims)])
            size, most = product(dims) * value.type.element_bytes, 2**self.spec.level.log2_size - 1
            self.require("level", at_least(most, size), (f"{value.name} takes {{}} bytes, of at most {{}}", size, most))

    def _rank(self, value: Value) -> int | None:
        state = self.walker.states.get(value)
        dims = state.dims if state else value.type.dims
        return None if dims is None else len(dims)

    def known_rank(self, index: int) -> int | None:
        return self._rank(self.op.operands[index])

    def result_rank(self, index: int = 0) -> int | None:
        if index >= len(self.op.results):
            raise BadAttribute("expected a result")
        return self._rank(self.op.results[index])

    def operand(self, index: int, rank: int | None = None) -> Dims:
        value = self.op.operands[index]
        state = self.walker.states.get(value)
        if state is None:
            if rank is None:
                raise Blocked("an operand's rank is unknown")
            _check_rank(rank)
            state = self.walker.give(value, [None] * rank, self.reason("rank"))
            self._touch([value])
        if rank is not None and len(state.dims) != rank:
            self.require("rank", False, (f"{value.name} has rank {{}}, not {{}}", len(state.dims), rank))
        return state.numbers or tuple(map(self.walker.store.resolve, state.dims))

    def known_entries(self, index: int) -> Entries | None:
        state = self.walker.states.get(self.op.operands[index])
        if state is None or state.entries is None:
            return None
        return tuple([None if entry is None else self.walker.store.resolve(entry) for entry in state.entries])

    def operand_entries(self, index: int, count: int | None = None) -> Entries:
        if (entries := self.known_entries(index)) is not None:
            return entries
        self.repeatable = False
        value, invented = self.op.operands[index], self.walker.invented
        if value not in invented:
            shape = self.operand(index) if count is None or self.known_rank(index) is not None else ()
            if all(isinstance(dim, int) for dim in shape) and (shape or self.known_rank(index) == 0):
                count = prod(dim for dim in shape if isinstance(dim, int))
            elif count is None:
                raise Blocked("an operand's length is unknown")
            elif shape:
                self.require("length", equal(product(shape), count))
            if count > MAX_SHAPE_LENGTH:
                raise Blocked("an operand is too long to be a shape")
            gap = Gap(value, f"the contents of {value.name} are known only at run time")
            invented[value] = tuple(
                [self.walker.unknown(inner_name(value, at) + "v", gap, None) for at in range(count)]
            )
        return tuple(map(self.walker.store.resolve, invented[value]))

    def operand_index(self, name: str) -> int | None:
        return self.rule.positions(len(self.op.operands)).get(name)

    def require(self, name: str, claim: Claim, detail: Detail | None = None) -> None:
        if claim is not True:
            self.walker.state(claim, self.reason(name), detail)

    def unknown(self, reason: str, low: int | None = 0) -> Dim:
        self.repeatable = False
        name = inner_name(self.op.results[0], 0) + "u" if self.op.results else "u"
        return self.walker.unknown(name, Gap(self.op, reason), low)

    def inexact(self, reason: str) -> None:
        self.repeatable = False
        self.walker.gaps.append(Gap(self.op, reason))

    def settle(self, name: str, dims: Sequence[Dim]) -> None:
        if (index := self.operand_index(name)) is not None:
            self.settled[index] = tuple(dims)
