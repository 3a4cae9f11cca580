"""The branch and the loops of the scf dialect. Their conditions and counters often follow from the sizes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.passages import passages
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.conditions import AllOf, AtMost, Claim, Condition, as_condition
from tosashape.ir.symbolic.dims import Atom, Dim, Poly, Symbol, atom_of
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.rules.integers import as_signed, is_true, unsigned
from tosashape.rules.op import as_entries, as_values
from tosashape.solver.control_flow import branches, loops, regions
from tosashape.solver.control_flow.regions import CONDITIONAL, Region, reason
from tosashape.solver.control_flow.rounds import Rounds
from tosashape.solver.facts import UNKNOWN_RANK, Contradiction, Gap
from tosashape.solver.problem import inner_name
from tosashape.solver.scope import Changing, Scope, State
from tosashape.solver.walk import Walker

_VARIES = "this differs from round to round of its loop"
_SOME_ROUNDS = "what this loop requires could not be checked for every round"
_States = Sequence[State | None]


def if_(walker: Walker, op: Operation) -> None:
    _check(walker, op, 1, [(0, len(op.results))] * 2)
    branches.branch(walker, op, (), _scalar(walker, op.operands[0]))


def for_(walker: Walker, op: Operation) -> None:
    _check(walker, op, 3 + len(op.results), [(1 + len(op.results), len(op.results))])
    (block,), (lower, upper, step) = op.regions, [_scalar(walker, value) for value in op.operands[:3]]
    loop = _Loop(walker, op, op.operands[3:], block.arguments[1:])
    bits = block.arguments[0].type.integer_bits or 64
    # The counter of an unsigned loop may pass the signed range, in which its body holds integers.
    wraps = "unsignedCmp" in op.form.attributes and not all(
        each is not None and regions.decided(walker.store, AtMost(0, each)) is True for each in (lower, upper)
    )
    if wraps:
        lower, upper, step = [None if each is None else unsigned(each, bits) for each in (lower, upper, step)]
    counter = loop.variable(block.arguments[0], lower, lower if isinstance(lower, int) else None)
    counted = walker.shared.interned[(), (as_signed(counter.dim, bits) if wraps else counter.dim,)]
    body = loop.run(lambda carried: _region(walker, op, block, "body", [counted, *carried]))
    if step is not None:
        loop.after[counter] = counter.dim + step
    loop.end(None if upper is None else AtMost(counter.dim + 1, upper), None, body, loop.carried)


def while_(walker: Walker, op: Operation) -> None:
    _check(walker, op, len(op.operands), [(len(op.operands), 1 + len(op.results)), (len(op.results), len(op.operands))])
    (before, after), tests = op.regions, []
    loop = _Loop(walker, op, op.operands, before.arguments)

    def walk_round(carried: _States) -> Region:
        tests.append(test := _region(walker, op, before, "test", carried))
        if test.walker.failure:
            raise Contradiction(test.walker.failure)  # it is sure to run
        return _region(walker, op, after, "body", list(map(test.walker.states.get, test.yielded[1:])))

    body = loop.run(walk_round)
    truth = _scalar(tests[-1].walker, before.yielded[0])
    loop.end(None if truth is None else as_condition(is_true(truth)), tests[-1], body, body.arguments)


def _check(walker: Walker, op: Operation, operands: int, blocks: Sequence[tuple[int, int]]) -> None:
    """Each block has a number of arguments, and a number of values that it passes on."""
    if (len(op.operands), len(op.regions)) != (operands, len(blocks)):
        raise BadAttribute(f"expected {operands} operands and {len(blocks)} regions")
    for block, (arguments, yielded) in zip(op.regions, blocks):
        if (len(block.arguments), len(block.yielded)) != (arguments, yielded):
            raise BadAttribute(f"expected a region that takes {arguments} values and passes on {yielded}")
    for passage in passages(op):
        for value in passage.given:
            regions.check_passed(walker, op, [value] * len(passage.receivers), passage.receivers)


def _scalar(scope: Scope, value: Value) -> Dim | None:
    """The one entry of an integer, or of a tensor that has just one."""
    entries = scope.contents(value) or ()
    return scope.store.resolve(as_values(entries)[0]) if len(entries) == 1 else None


def _is_product(dim: Dim | None) -> bool:
    return isinstance(dim, Poly) and any(len(monomial) > 1 for monomial, _ in dim.terms)


def _region(walker: Walker, op: Operation, block: Block, role: str, arguments: _States) -> Region:
    return Region(walker, op, block, role, arguments, partial(_leave, op, block))


def _leave(op: Operation, block: Block, inner: Walker, yielded: Sequence[Value]) -> None:
    for passage in passages(op):
        for user, index in passage.uses:
            if user is block.terminator:
                inner.hold_to(yielded[index], passage.receivers[0].type, passage.receivers[0])


class _Loop:
    """`initial` are the values that enter as the `arguments`. Each dim or integer that may change is a variable."""

    def __init__(self, walker: Walker, op: Operation, initial: Sequence[Value], arguments: Sequence[Value]) -> None:
        self.walker, self.op, self.initial, self.arguments = walker, op, initial, arguments
        self.start: dict[Atom, Dim] = {}
        self.after: dict[Atom, Dim] = {}
        self.carried: _States = []  # in any round
        self.changing: Changing = set()
        self._integers = {
            index: self.variable(arguments[index], first)
            for index, value in enumerate(initial)
            if (first := _scalar(walker, value)) is not None
        }

    def variable(self, value: Value, first: Dim | None, low: int | None = None) -> Symbol:
        variable = atom_of(self.walker.unknown(inner_name(value, 0) + "v", Gap(value, _VARIES), low))
        assert isinstance(variable, Symbol)
        if first is not None:
            self.start[variable] = first
        return variable

    def run(self, walk_round: Callable[[_States], Region]) -> Region:
        """Gives the walk of the body that stands for every round."""
        walker = self.walker

        def with_integers(carried: _States) -> Region:
            self.carried = states = list(carried)
            for index, variable in self._integers.items():
                if state := states[index]:
                    states[index] = walker.shared.interned[state.dims, (variable.dim,)]
            return walk_round(states)

        with loops.changes_of(walker, self.op) as self.changing:
            body = loops.fixed_point(walker, self.initial, self.arguments, self.changing, with_integers, _VARIES)
        for index, axis in self.changing:
            if axis is not None and (state := self.carried[index]) and (changed := atom_of(state.dims[axis])):
                self.start[changed] = walker.states[self.initial[index]].dims[axis]
                if body.can_run and (yielded := body.dims(index)):
                    self.after[changed] = yielded[axis]
        for index, variable in self._integers.items() if body.can_run else ():
            if (entry := _scalar(body.walker, body.yielded[index])) is not None:
                self.after[variable] = entry
        return body

    def end(self, goes_on: Condition | None, test: Region | None, body: Region, results: _States) -> None:
        """State what the rounds require and give. `results` are in terms of the variables."""
        walker, op = self.walker, self.op
        rounds = Rounds(walker.store, self._outside(), self.start, self.after, goes_on)
        if test:
            self._require(test, rounds, True, after_last=True)
        if rounds.enters is not None:
            body.walker.is_decided = True
            self._require(body, rounds, rounds.enters, after_last=False)
        elif body.can_run and body.walker.needs:
            walker.inexact(op, CONDITIONAL)
        for result, state in zip(op.results, results):
            self._give(result, state, rounds)
        regions.finish(walker, op, [test, body] if test else [body])

    def _outside(self) -> set[Symbol]:
        walker, values = self.walker, self.op.inputs()
        numbers = [(walker.dims(value) or ()) + as_values(walker.contents(value) or ()) for value in values]
        return set(symbols_in(walker.store.resolve(dim) for dims in numbers for dim in dims))

    def _require(self, region: Region, rounds: Rounds, runs: Claim, after_last: bool) -> None:
        if runs is False:
            return
        if failure := region.walker.failure:
            regions.require_where(self.walker, runs, failure._replace(condition=as_condition(False)), rounds.first)
            return
        for need, fact in region.walker.needs.items():
            for part in need.parts if isinstance(need, AllOf) else [need]:
                checks, are_all = rounds.checks(part, after_last)
                for round in checks:
                    regions.require_where(self.walker, runs, fact._replace(condition=part), round)
                if not are_all:
                    self.walker.inexact(self.op, _SOME_ROUNDS)

    def _give(self, result: Value, state: State | None, rounds: Rounds) -> None:
        if state is None:
            self.walker.inexact(self.op, UNKNOWN_RANK)
            return
        dims = list(map(rounds.final, state.dims))
        products = [axis for axis, dim in enumerate(dims) if dim is not state.dims[axis] and _is_product(dim)]
        if len(products) > regions.MOST_FORMULAS:
            dims = [None if axis in products else dim for axis, dim in enumerate(dims)]
        if None in dims:
            self.walker.inexact(self.op, loops.ROUNDS)
        entries = [entry for entry in map(rounds.final, as_values(state.entries or ())) if entry is not None]
        is_followed = state.entries is not None and len(entries) == len(state.entries)
        known = as_entries(entries) if is_followed else None
        self.walker.give(result, dims, reason(self.op, "carried"), known, why=loops.ROUNDS)
