"""Loops. Each carried dim that one round changes becomes a new symbol, until a round changes no other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.conditions import one_of
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.symbolic.substitution import Flattening, symbols_in
from tosashape.solver.control_flow import regions
from tosashape.solver.control_flow.regions import CONDITIONAL, Region, reason
from tosashape.solver.facts import UNKNOWN_RANK
from tosashape.solver.scope import Changing, State
from tosashape.solver.walk import Walker

ROUNDS = "the number of rounds that this loop makes decides a shape"


def while_loop(walker: Walker, op: Operation) -> None:
    if len(op.results) != len(op.operands):
        raise BadAttribute("a loop has one result for each operand")
    regions.check_regions(walker, op, op.operands, [1, len(op.operands)])
    before, after = op.regions
    for value, operand, result in zip(after.ops[-1].operands, op.operands, op.results):
        # LLVM 22 holds what the body yields to the operand. Before it, a loop might end at any type of its result.
        if not value.type.is_compatible(result.type):
            regions.check_passed(walker, op, [value], [operand])

    def leave_test(inner: Walker, yielded: Sequence[Value]) -> None:
        regions.require_one_element(inner, op, yielded[0])

    walk_test = partial(Region, walker, op, before, "test", leave=leave_test)
    walk_body = partial(Region, walker, op, after, "body", leave=partial(_leave_body, after.arguments, op.results))
    with changes_of(walker, op) as changing:
        test = walk_test(_carried(walker, op.operands, op.operands, set()))
        test.runs_for_sure(op.operands)
        body = fixed_point(walker, op.operands, after.arguments or op.operands, changing, walk_body)
        if body.arguments != test.arguments:
            test = walk_test(body.arguments)
    _give_results(walker, op, op.operands, changing, body)
    regions.finish(walker, op, [test, body])


def _leave_body(arguments: Sequence[Value], results: Sequence[Value], inner: Walker, yielded: Sequence[Value]) -> None:
    """What a round yields goes to the next round or to the results, so only what both types say binds it."""
    for value, argument, result in zip(yielded, arguments, results):
        one, other = argument.type.dims, result.type.dims
        if one is not None and other is not None and len(one) == len(other):
            common = tuple([size if size == same else None for size, same in zip(one, other)])
            inner.hold_to(value, argument.type.with_dims(common), argument)


@contextmanager
def changes_of(walker: Walker, op: Operation) -> Iterator[Changing]:
    """An inner loop starts from what it changed in the outer one's last round, or nesting would cost exponentially."""
    outermost = not walker.shared.changing
    try:
        yield walker.shared.changing.setdefault(op, set())
    finally:
        if outermost:
            walker.shared.changing.clear()


def fixed_point(
    walker: Walker,
    initial: Sequence[Value],
    arguments: Sequence[Value],
    changing: Changing,
    walk_round: Callable[[Sequence[State | None]], Region],
    why: str = ROUNDS,
) -> Region:
    while True:
        carried = _carried(walker, initial, arguments, changing, why)
        body, known = walk_round(carried), len(changing)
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
    walker: Walker, initial: Sequence[Value], receivers: Sequence[Value], changing: Changing, why: str = ROUNDS
) -> list[State | None]:
    states: list[State | None] = []
    for index, (dims, value) in enumerate(zip(map(walker.dims, initial), receivers)):
        if dims is None or (index, None) in changing:
            states.append(None)
        else:
            widened = [
                walker.unknown_dim(value, at, why) if (index, at) in changing else d for at, d in enumerate(dims)
            ]
            states.append(walker.shared.interned[tuple(widened), None])
    return states


def _give_results(walker: Walker, op: Operation, initial: Sequence[Value], changing: Changing, body: Region) -> None:
    if changing or (body.can_run and body.walker.needs):
        walker.inexact(op, ROUNDS if changing else CONDITIONAL)
    for index, state in enumerate(_carried(walker, initial, op.results, changing)):
        if state is None:
            walker.inexact(op, UNKNOWN_RANK)
            continue
        walker.give(op.results[index], state.dims, reason(op, "carried"))
        # A dim that every round sets to the same thing ends as that, or as it entered.
        yielded = body.dims(index) if body.can_run else None
        for dim, before, after in zip(state.dims, walker.dims(initial[index]) or (), yielded or ()):
            if dim != before and _is_fixed_by_inputs(walker, after):
                walker.state(one_of(dim, before, Flattening()(after)), reason(op, "carried"))


def _is_fixed_by_inputs(walker: Walker, dim: Dim) -> bool:
    return not any(walker.store.symbols[symbol].gap for symbol in symbols_in([dim]))
