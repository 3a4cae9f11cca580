"""Programs in which each step depends on all those before it, so that careless work on them is quadratic."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from networks import many_inputs

TYPE = "tensor<?x?xf32>"
_SIGNATURE = f"(%v0: {TYPE}, %p: tensor<i1>) -> {TYPE}"
# The ops that make `%{result}` of `%{operand}`. They may use `%v0` and `%p`.
Step = Callable[[str, str], str]


def append(result: str, operand: str) -> str:
    return f"%{result} = tosa.concat %{operand}, %v0 {{axis = 0 : i32}} : ({TYPE}, {TYPE}) -> {TYPE}\n"


def call(callee: str) -> Step:
    return lambda result, operand: f"%{result} = func.call @{callee}(%{operand}, %p) : ({TYPE}, tensor<i1>) -> {TYPE}\n"


def _region(name: str, step: Step) -> str:
    return f"{{\n^bb0(%{name}_in: {TYPE}):\n{step(f'{name}_out', f'{name}_in')}tosa.yield %{name}_out : {TYPE}\n}}"


def maybe(step: Step) -> Step:
    return lambda result, operand: (
        f"%{result} = tosa.cond_if %p (%{result}_in = %{operand}) : tensor<i1> ({TYPE}) -> {TYPE} "
        f"{_region(result, step)} else {{\n^bb0(%{result}_in: {TYPE}):\ntosa.yield %{result}_in : {TYPE}\n}}\n"
    )


def repeatedly(step: Step) -> Step:
    return lambda result, operand: (
        f"%{result} = tosa.while_loop (%{result}_in = %{operand}) : ({TYPE}) -> {TYPE} "
        f"{{\ntosa.yield %p : tensor<i1>\n}} do {_region(result, step)}\n"
    )


def in_a_row(step: Step, count: int, name: str = "@main") -> Iterator[str]:
    yield f"func.func {name}{_SIGNATURE} {{\n"
    for index in range(count):
        yield step(f"v{index + 1}", f"v{index}")
    yield f"return %v{count} : {TYPE}\n}}\n"


def calls(count: int) -> Iterator[str]:
    """Each function calls the next, and the last one appends."""
    yield from in_a_row(call("f1"), 1)
    for index in range(1, count + 1):
        yield from in_a_row(call(f"f{index + 1}") if index < count else append, 1, f"private @f{index}")


def calls_in_loops(count: int) -> Iterator[str]:
    yield from in_a_row(repeatedly(call("step")), count)
    yield from in_a_row(append, 1, "private @step")


# How to make each, the smaller of the two sizes that are compared, and the facts.
FAMILIES: dict[str, tuple[Callable[[int], Iterator[str]], int, list[str]]] = {
    "branches that may append": (lambda count: in_a_row(maybe(append), count), 300, ["-i", "arg0:4x3"]),
    "growing loops": (lambda count: in_a_row(repeatedly(append), count), 300, []),
    "calls in a chain": (calls, 300, ["-i", "arg0:4x?"]),
    "inputs, added and concatenated in turn": (lambda count: many_inputs(count, "concat", "add"), 100, []),
    "loops in branches": (lambda count: in_a_row(maybe(repeatedly(append)), count), 300, []),
    "calls in loops": (calls_in_loops, 300, []),
}
