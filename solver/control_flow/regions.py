"""One walk over a region, of whatever op. What it requires holds only when it runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.conditions import Claim, any_of, as_condition, equal
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.ir.symbolic.substitution import Flattening, Substitution
from tosashape.rules.op import Dims
from tosashape.solver.control_flow.static_faults import refuse_static_faults
from tosashape.solver.facts import Contradiction, Fact
from tosashape.solver.propagation.guarded import GuardedStore, assuming
from tosashape.solver.propagation.store import Store
from tosashape.solver.scope import Reason, State, requirement
from tosashape.solver.walk import Walker

REQUIREMENTS = {
    "condition": "a condition must have one element",
    "branch": "one of the branches must be able to run, and the results are those of the branch that does",
    "carried": "a value enters a region, and leaves it, at a shape that the receiving type allows",
}
# Of the dims of one result that are products by a choice. Multiplied out in a reshape, more would stall the search.
MOST_FORMULAS = 2
CONDITIONAL = "what this region requires holds only when it runs, which the data decides"


def reason(op: Operation, name: str) -> Reason:
    return requirement(op, name, REQUIREMENTS[name])


def as_detail(text: str) -> str:
    """A detail is a format string."""
    return text.replace("{", "{{").replace("}", "}}")


def decided(store: Store, claim: Claim) -> Claim:
    """True or False if the store plainly knows which."""
    if isinstance(claim, bool):
        return claim
    claim = claim.map(store.resolve)
    if Poly not in map(type, claim.dims):
        return claim.holds(Substitution())
    return store.implies(claim) or (not store.implies(claim.negated()) and claim)


def require_where(walker: Walker, runs: Claim, fact: Fact, change: Substitution | None = None) -> None:
    """A region's requirement binds the code around it in the runs that get there. `change` applies to its dims."""
    if change is not None:
        fact = fact.map(lambda dim: change(walker.store.resolve(dim)))
    condition = fact.condition
    claim = any_of([as_condition(runs).negated(), condition.map(Flattening())]) if runs is not True else condition
    walker.restate(claim, fact)


class Region:
    """It starts from the states of its arguments. `leave` states what the op asks of the values that it yields."""

    def __init__(
        self,
        outer: Walker,
        op: Operation,
        block: Block,
        role: str,
        arguments: Sequence[State | None],
        leave: Callable[[Walker, Sequence[Value]], None],
    ) -> None:
        self.outer, self.op, self.block, self.arguments = outer, op, block, arguments
        self.yielded = block.yielded
        self._inside = outer.store
        store = GuardedStore(outer.store)
        self.walker = walker = outer.regions[block] = outer.nested(op, outer.function, store)
        walker.role, walker.captured, walker.invented = role, block.captured(), outer.invented
        try:
            self._enter()
            walker.walk(block.ops)
            for suppose in walker.shared.supposed.get(block, ()):
                suppose(walker)
            leave(walker, self.yielded)
            walker.resume()
            if walker.may_revisit and store.open:
                store.learn()
                walker.revisit()
            walker.needs = {each: fact for each, fact in store.open.items() if not outer.store.implies(each)}
            if walker.needs:
                self._inside = assuming(outer.store, walker.needs, walker.symbolic_dims())
        except Contradiction as contradiction:
            walker.failure = contradiction.fact
        self.can_run = walker.failure is None

    def _enter(self) -> None:
        outer, walker, block = self.outer, self.walker, self.block
        walker.states.update((value, outer.states[value]) for value in walker.captured if value in outer.states)
        known = [*walker.states.values(), *filter(None, self.arguments)]
        walker.positive = outer.positive.intersection([dim for state in known for dim in state.dims])
        for value, state in zip(block.arguments, self.arguments):
            if state and not block.argument_spans:
                # Its type is the operand's, which says nothing of later rounds of a loop.
                walker.set(value, state.dims, state.entries)
            elif state:
                walker.give(value, state.dims, reason(self.op, "carried"), state.entries)
            elif block.argument_spans:
                walker.hold_to(value, value.type, value)

    def dims(self, index: int) -> Dims | None:
        return self.walker.dims(self.yielded[index])

    def makes_equal(self, own: Dim, other: Dim) -> bool:
        """A broadcast in `other` is no more than a maximum here, since it was not required here."""
        return own == other or self._inside.resolve(own) == self._inside.resolve(Flattening()(other))

    def runs_for_sure(self, inputs: Sequence[Value]) -> None:
        """Make its requirements those of the code around it. `inputs` are what its arguments stand for."""
        outer, inner = self.outer, self.walker
        if inner.failure:
            raise Contradiction(inner.failure)
        for value, seen_as in [*zip(inputs, self.block.arguments), *zip(inner.captured, inner.captured)]:
            if value not in outer.states and (dims := inner.dims(seen_as)) is not None:
                outer.await_ranks(self.op, [value])  # so that its regions are walked again, with this rank
                outer.give(value, dims, reason(self.op, "carried"))
        for condition, fact in inner.needs.items():
            outer.add(condition, fact)


def common_dim(first: Region, one: Dim, second: Region, other: Dim) -> Dim | None:
    """What is `one` where the first branch runs and `other` where the second does, if either is."""
    if one == other:
        return one
    if first.makes_equal(one, other):
        return Flattening()(other)
    return Flattening()(one) if second.makes_equal(other, one) else None


def finish(walker: Walker, op: Operation, regions: Sequence[Region]) -> None:
    for region in regions:
        if not region.can_run:
            refuse_static_faults(walker, op, region.block)
    walker.inherit(op, [region.walker for region in regions if region.can_run])
    captured = [value for region in regions for value in region.walker.captured]
    walker.await_ranks(op, [*op.operands, *captured, *op.results])


def require_one_element(walker: Walker, op: Operation, value: Value) -> None:
    for dim in walker.dims(value) or ():
        walker.state(equal(dim, 1), reason(op, "condition"), (f"a dim of {value.name} is {{}}", dim))


def check_regions(walker: Walker, op: Operation, inputs: Sequence[Value], yields: Sequence[int]) -> None:
    """What makes the op valid, whether or not a region ever runs."""
    if len(op.regions) != len(yields):
        raise BadAttribute(f"expected {len(yields)} regions, found {len(op.regions)}")
    for block, count in zip(op.regions, yields):
        if block.terminator is None or len(block.terminator.operands) != count:
            raise BadAttribute(f"each region must end with a tosa.yield, here of {count} values")
        if block.arguments and len(block.arguments) != len(inputs):
            raise BadAttribute(f"a region has {len(block.arguments)} arguments, for {len(inputs)} inputs")
        check_passed(walker, op, inputs, block.arguments)


def check_passed(walker: Walker, op: Operation, values: Sequence[Value], receivers: Sequence[Value]) -> None:
    for value, receiver in zip(values, receivers):
        if not value.type.is_compatible(receiver.type):
            text = f"{value.name}, a {value.type}, goes to {receiver.name}, a {receiver.type}"
            walker.state(False, reason(op, "carried"), (as_detail(text),))
