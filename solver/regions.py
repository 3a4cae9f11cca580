"""Branches and loops. What a region requires holds only when it runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.conditions import Claim, Condition, Equal, all_of, any_of, equal, one_of
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.symbolic.substitution import Flattening, symbols_in
from tosashape.rules.op import Dims
from tosashape.solver.facts import UNKNOWN_RANK, Contradiction, Fact, Gap
from tosashape.solver.levels import require_level
from tosashape.solver.propagation.guarded import GuardedStore, assuming
from tosashape.solver.propagation.store import Store
from tosashape.solver.scope import Reason, State

if TYPE_CHECKING:
    from tosashape.solver.walk import Walker

REQUIREMENTS = {
    "condition": "a condition must have one element",
    "branch": "one of the branches must be able to run, and the results are those of the branch that does",
    "carried": "a value enters a region, and leaves it, at a shape that the receiving type allows",
}
_ROUNDS = "the number of rounds that this loop makes decides a shape"
_CONDITIONAL = "what this region requires holds only when it runs, which the data decides"


def _reason(op: Operation, name: str) -> Reason:
    return Reason("requirement", op, f"{op.name.removeprefix('tosa.')}.{name}", REQUIREMENTS[name])


def _captured(block: Block) -> list[Value]:
    """The values from outside that a region uses."""
    ops = list(block.walk())
    owners = {block, *ops, *[region for op in ops for region in op.regions]}
    return list(dict.fromkeys(value for op in ops for value in op.operands if value.owner not in owners))


class Region:
    """One walk over a region, from the states of its arguments."""

    def __init__(self, outer: Walker, op: Operation, block: Block, arguments: Sequence[State | None]) -> None:
        self.op = op
        self.block = block
        self.arguments = arguments
        self.outer = outer
        self.walker = walker = outer.nested(outer.function, GuardedStore(outer.store))
        self.failure: Fact | None = None
        self.captured = _captured(block)
        walker.states.update((value, outer.states[value]) for value in self.captured if value in outer.states)
        walker.invented = outer.invented
        known = [*walker.states.values(), *filter(None, arguments)]
        walker.positive = outer.positive.intersection([dim for state in known for dim in state.dims])
        try:
            for value, state in zip(block.arguments, arguments):
                if state and not block.argument_spans:
                    # Its type is the operand's, which says nothing of later rounds of a loop.
                    walker.set(value, state.dims, state.entries)
                elif state:
                    walker.give(value, state.dims, _reason(op, "carried"), state.entries)
                elif block.argument_spans:
                    walker.hold_to(value, value.type, value)
            walker.walk(block.ops)
            for suppose in walker.shared.supposed.get(block, ()):
                suppose(walker)
            self._leave()
        except Contradiction as contradiction:
            self.failure = contradiction.fact

    @property
    def yielded(self) -> tuple[Value, ...]:
        return self.block.ops[-1].operands

    def _leave(self) -> None:
        op, walker = self.op, self.walker
        if op.name == "tosa.while_loop" and self.block is op.regions[0]:
            _require_one_element(walker, op, self.yielded[0])
        elif op.name == "tosa.while_loop":
            # What a round yields goes to the next round or to the results, so only what both types say binds it.
            for value, argument, result in zip(self.yielded, self.block.arguments, op.results):
                one, other = argument.type.dims, result.type.dims
                if one is not None and other is not None and len(one) == len(other):
                    common = tuple([size if size == same else None for size, same in zip(one, other)])
                    walker.hold_to(value, argument.type.with_dims(common), argument)
        else:
            for value, result in zip(self.yielded, op.results):
                walker.hold_to(value, result.type, result)
                if value not in walker.states and (state := self.outer.states.get(result)):
                    walker.give(value, [None] * len(state.dims), _reason(op, "carried"))
        walker.resume()

    @cached_property
    def needs(self) -> dict[Condition, Fact]:
        """What it requires that is not known outside it."""
        return {each: fact for each, fact in self.walker.store.open.items() if not self.outer.store.implies(each)}

    @cached_property
    def inside(self) -> Store:
        return assuming(self.outer.store, self.needs) if self.needs else self.outer.store

    @property
    def can_run(self) -> bool:
        if self.failure is None:
            try:
                _ = self.inside
            except Contradiction as contradiction:
                self.failure = contradiction.fact
        return self.failure is None

    def dims(self, index: int) -> Dims | None:
        state = self.walker.states.get(self.yielded[index])
        return state.dims if state else None

    def makes_equal(self, own: Dim, other: Dim) -> bool:
        """A broadcast in `other` is no more than a maximum here, since it was not required here."""
        return own == other or self.inside.resolve(own) == self.inside.resolve(Flattening()(other))

    def gives_the_results(self) -> None:
        """Where a branch runs, what becomes known of the op's results holds for the values that it yields."""
        reason = _reason(self.op, "branch")
        for index, result in enumerate(self.op.results if self.can_run else ()):
            own, state = self.dims(index), self.outer.states.get(result)
            if own is not None and state:
                claims = [len(own) == len(state.dims), *map(equal, state.dims, own)]
                facts = [reason.fact(claim, None) for claim in claims if claim is not True]
                self.needs.update((fact.condition, fact) for fact in facts if fact.condition not in self.needs)

    def runs_for_sure(self) -> None:
        """Make its requirements those of the code around it."""
        if self.failure:
            raise Contradiction(self.failure)
        inputs = zip(reversed(self.op.operands), reversed(self.block.arguments))
        for value, inner in [*inputs, *zip(self.captured, self.captured)]:
            if value not in self.outer.states and (state := self.walker.states.get(inner)):
                self.outer.give(value, state.dims, _reason(self.op, "carried"))
                self.outer.blocked[self.op] = UNKNOWN_RANK  # so that its regions are walked again, with this rank
                self.outer.ready.append(self.op)
        for condition, fact in self.needs.items():
            self.outer.store.add(condition, fact)


def _require_one_element(walker: Walker, op: Operation, value: Value) -> None:
    for dim in state.dims if (state := walker.states.get(value)) else ():
        walker.state(equal(dim, 1), _reason(op, "condition"), (f"a dim of {value.name} is {{}}", dim))


def _check_structure(op: Operation, inputs: Sequence[Value], yields: Sequence[int]) -> None:
    if len(op.regions) != len(yields):
        raise BadAttribute(f"expected {len(yields)} regions, found {len(op.regions)}")
    for block, count in zip(op.regions, yields):
        if block.terminator is None or len(block.terminator.operands) != count:
            raise BadAttribute(f"each region must end with a tosa.yield, here of {count} values")
        if block.arguments and len(block.arguments) != len(inputs):
            raise BadAttribute(f"a region has {len(block.arguments)} arguments, for {len(inputs)} inputs")


def cond_if(walker: Walker, op: Operation) -> None:
    if not op.operands:
        raise BadAttribute("the condition is missing")
    condition, *inputs = op.operands
    _check_structure(op, inputs, [len(op.results)] * 2)
    require_level(walker, op)
    _require_one_element(walker, op, condition)
    branches = [Region(walker, op, block, [walker.states.get(value) for value in inputs]) for block in op.regions]
    walker.adopt(op, branches)
    state = walker.states.get(condition)
    truth = state.entries[0] if state and state.entries else None
    possible = [branches[truth == 0]] if isinstance(truth, int) else branches
    match [branch for branch in possible if branch.can_run] or possible[:1]:
        case [only]:
            only.runs_for_sure()
            for result, value in zip(op.results, only.yielded):
                if state := only.walker.states.get(value):
                    walker.give(result, state.dims, _reason(op, "branch"), state.entries)
        case [first, second]:
            _join(walker, op, first, second)
    for branch in branches:
        branch.gives_the_results()
    walker.await_ranks(op, [*inputs, *branches[0].captured, *branches[1].captured, *op.results])


def _join(walker: Walker, op: Operation, first: Region, second: Region) -> None:
    outcomes: list[list[Claim]] = [list(first.needs), list(second.needs)]
    if first.needs.keys() != second.needs.keys():
        walker.gaps.append(Gap(op, _CONDITIONAL))
    for index, result in enumerate(op.results):
        one, other = first.dims(index), second.dims(index)
        if one is None or other is None or len(one) != len(other):
            walker.gaps.append(Gap(op, UNKNOWN_RANK))
            continue
        dims: list[Dim] = []
        for axis, (a, b) in enumerate(zip(one, other)):
            if first.makes_equal(a, b) or second.makes_equal(b, a):
                dims.append(a if a == b else Flattening()(b if first.makes_equal(a, b) else a))
            else:
                dims.append(walker.unknown_dim(result, axis, "the branch that runs decides this dim"))
                outcomes[0].append(Equal(dims[-1], a))
                outcomes[1].append(Equal(dims[-1], b))
        states = [branch.walker.states[branch.yielded[index]] for branch in (first, second)]
        walker.give(result, dims, _reason(op, "branch"), states[0].entries if states[0] is states[1] else None)
    walker.state(any_of(map(all_of, outcomes)), _reason(op, "branch"))


def while_loop(walker: Walker, op: Operation) -> None:
    if len(op.results) != len(op.operands):
        raise BadAttribute("a loop has one result for each operand")
    _check_structure(op, op.operands, [1, len(op.operands)])
    require_level(walker, op)
    # An inner loop starts from what it changed in the last round of the outer one, or nesting would cost exponentially.
    outermost = not walker.shared.changing
    changing = walker.shared.changing.setdefault(op, set())
    try:
        test = Region(walker, op, op.regions[0], _carried(walker, op.operands, _shapes(walker, op.operands), set()))
        test.runs_for_sure()
        entering = _shapes(walker, op.operands)
        body = _fixed_point(walker, op, entering, changing)
        if body.arguments != test.arguments:
            test = Region(walker, op, op.regions[0], body.arguments)
    finally:
        if outermost:
            walker.shared.changing.clear()
    walker.adopt(op, [test, body])
    if changing or (body.can_run and body.needs):
        walker.gaps.append(Gap(op, _ROUNDS if changing else _CONDITIONAL))
    carried = _carried(walker, op.results, entering, changing)
    for index, (result, state) in enumerate(zip(op.results, carried)):
        if state:
            walker.give(result, state.dims, _reason(op, "carried"))
            _relate(walker, op, state.dims, entering[index] or (), body, index)
        else:
            walker.gaps.append(Gap(op, UNKNOWN_RANK))
    walker.await_ranks(op, [*op.operands, *test.captured, *body.captured, *op.results])


def _shapes(walker: Walker, values: Sequence[Value]) -> list[Dims | None]:
    return [state.dims if (state := walker.states.get(value)) else None for value in values]


_Changing = set[tuple[int, int | None]]  # a carried value and an axis, or None for its rank


def _fixed_point(walker: Walker, op: Operation, entering: Sequence[Dims | None], changing: _Changing) -> Region:
    """Each dim that one round changes becomes a new symbol, until a round changes no other."""
    while True:
        carried = _carried(walker, op.regions[1].arguments or op.operands, entering, changing)
        body = Region(walker, op, op.regions[1], carried)
        known = len(changing)
        for index, state in enumerate(carried if body.can_run else ()):
            after = body.dims(index)
            if state and (after is None or len(after) != len(state.dims)):
                changing.add((index, None))
            elif state and after:
                pairs = enumerate(zip(after, state.dims))
                changing.update((index, axis) for axis, pair in pairs if not body.makes_equal(*pair))
        if len(changing) == known:
            return body


def _carried(
    walker: Walker, values: Sequence[Value], entering: Sequence[Dims | None], changing: _Changing
) -> list[State | None]:
    states: list[State | None] = []
    for index, (value, dims) in enumerate(zip(values, entering)):
        if dims is None or (index, None) in changing:
            states.append(None)
        else:
            widened = [
                walker.unknown_dim(value, at, _ROUNDS) if (index, at) in changing else d for at, d in enumerate(dims)
            ]
            states.append(walker.interned[tuple(widened), None])
    return states


def _relate(walker: Walker, op: Operation, result: Dims, entering: Dims, body: Region, index: int) -> None:
    """A dim that every round sets to the same thing ends as that, or as it entered."""
    for dim, before, after in zip(result, entering, (body.dims(index) or ()) if body.can_run else ()):
        if dim != before and not any(walker.store.symbols[symbol].gap for symbol in symbols_in([after])):
            walker.state(one_of(dim, before, Flattening()(after)), _reason(op, "carried"))
