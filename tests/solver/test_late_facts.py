"""A fact counts as much after a loop, a branch or a call as before it, so a second infer changes nothing."""

import pytest

import tosashape
from support import ROOT, solve, verified

M, SQUARE = "tensor<?x?xf32>", "tensor<3x3xf32>"


def transposed(result, value):
    return f"{result} = tosa.transpose {value} {{perms = array<i32: 1, 0>}} : ({M}) -> {M}"


def loop(result, value):
    return f"""{result} = tosa.while_loop (%a = {value}) : ({M}) -> {M} {{
      tosa.yield %c : tensor<i1>
    }} do {{
    ^bb0(%b: {M}):
      {transposed("%t", "%b")}
      tosa.yield %t : {M}
    }}"""


def branches(then, yielded="%r"):
    return f"""%0 = tosa.cond_if %c : tensor<i1> -> {M} {{
      {then}
      tosa.yield {yielded} : {M}
    }} else {{
      tosa.yield %x : {M}
    }}"""


def program(*lines):
    body = "\n".join(lines)
    callee = f"""func.func private @f(%y: {M}, %c: tensor<i1>) -> {M} {{\n{loop("%r", "%y")}\nreturn %r : {M}\n}}\n"""
    main = f"func.func @main(%x: {M}, %c: tensor<i1>) -> {M} {{\n{body}\nreturn %0 : {M}\n}}\n"
    return callee * ("@f" in body) + main


def settled(solution):
    """The solution, after checking that solving what it writes finds nothing new."""
    text = solution.apply().text
    verified(text)
    assert solve(text).apply().text == text
    return solution


CALL = f"func.call @f(%x, %c) : ({M}, tensor<i1>) -> {M}"
LATE = f"%late = tosa.abs %x : ({M}) -> {SQUARE}"
each_construct = pytest.mark.parametrize(
    "construct",
    [
        loop("%0", "%x"),
        branches(transposed("%r", "%x")),
        f"%0 = {CALL}",
        branches(loop("%r", "%x")),
        branches(f"%r = {CALL}"),
    ],
    ids=["loop", "branch", "call", "loop in a branch", "call in a branch"],
)


def test_a_fact_after_a_loop():
    solution = settled(solve((ROOT / "tests/data/faults/fact_after_a_loop.mlir").read_text()))
    assert solution.exact
    assert {solution[name] for name in ("%0", "%a", "%b", "%t")} == {(3, 3)}


@each_construct
@pytest.mark.parametrize(
    ("line", "facts"),
    [
        (LATE, {}),
        ("", {"assume": ["%x[0] == 3", "%x[1] == 3"]}),
        ("", {"assume": ["arg0_0 * arg0_0 + arg0_1 * arg0_1 == 18"]}),
    ],
    ids=["by an op", "by an assumption", "by Z3"],
)
def test_a_size_that_is_learned_late(construct, line, facts):
    solution = settled(solve(program(construct, line), **facts))
    assert (solution.results, solution.exact) == ([(3, 3)], True)


@each_construct
def test_a_size_that_is_given_after_the_solve(construct):
    solution = settled(solve(program(construct), ["HxW"]).at(H=3, W=3))
    assert (solution.results, solution.exact) == ([(3, 3)], True)


@each_construct
def test_an_equality_that_is_learned_late(construct):
    solution = solve(program(construct), assume="%x[0] == %x[1]")
    assert (solution.results, solution.exact) == (solution.inputs[:1], True)


def test_a_fact_after_a_loop_in_the_same_branch_stays_in_the_branch():
    solution = settled(solve(program(branches(loop("%r", "%x") + "\n" + LATE))))
    assert solution["%r"] == (3, 3)
    assert not any(isinstance(dim, int) for dim in (*solution.inputs[0], *solution.results[0]))


def test_a_late_fact_can_bring_a_conflict_to_light():
    with pytest.raises(tosashape.ShapeConflict):
        solve(program(loop("%0", "%x"), LATE), results=["3x4"])
