"""scf's branch and loops. Where the sizes decide what runs, the answer must be that of running the program."""

import itertools
import re

import numpy as np
import pytest
from interpreter import Interpreter, Refused

import tosashape
from support import bind, evaluate, one_op, solve, verified

V = "tensor<?xf32>"
LOWERING = "--pass-pipeline=builtin.module(func.func(tosa-to-linalg))"


def program(body):
    return f"""func.func @main(%x: {V}, %y: {V}) -> {V} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = tosa.abs %x : ({V}) -> {V}
  %b = tosa.abs %y : ({V}) -> {V}
  %n = tensor.dim %a, %c0 : {V}
  %m = tensor.dim %b, %c0 : {V}
  {body}
  return %r : {V}
}}"""


def added(one, other):
    return f"tosa.add {one}, {other} : ({V}, {V}) -> {V}"


def joined(one, other):
    return f"tosa.concat {one}, {other} {{axis = 0 : i32}} : ({V}, {V}) -> {V}"


def branch(then, otherwise):
    return f"""%small = arith.cmpi slt, %n, %c3 : index
  %r = scf.if %small -> ({V}) {{
    %p = {then}
    scf.yield %p : {V}
  }} else {{
    %q = {otherwise}
    scf.yield %q : {V}
  }}"""


def counted(bounds, round_, check=""):
    return f"""%r = scf.for %i = {bounds} iter_args(%t = %a) -> ({V}) {{
    {check}
    %u = {round_}
    scf.yield %u : {V}
  }}"""


def checked(predicate):
    return f'%ok = arith.cmpi {predicate}, %i, %m : index\ncf.assert %ok, ""'


def until(limit):
    return f"""%r = scf.while (%t = %a) : ({V}) -> {V} {{
    %size = tensor.dim %t, %c0 : {V}
    %more = arith.cmpi slt, %size, {limit} : index
    scf.condition(%more) %t : {V}
  }} do {{
  ^bb0(%s: {V}):
    %u = {joined("%s", "%a")}
    scf.yield %u : {V}
  }}"""


SAME = added("%t", "%t")
# With whether the answer is exact, which it is not where a tensor inside a loop grows.
DECIDED = {
    "one branch requires": (branch(added("%a", "%b"), added("%a", "%a")), True),
    "the branches differ": (branch(joined("%a", "%b"), added("%b", "%b")), True),
    "a loop that may not be entered": (counted("%c2 to %n step %c1", SAME, f"%w = {added('%a', '%b')}"), True),
    "a counter below a size": (counted("%c1 to %n step %c2", SAME, checked("slt")), True),
    "a counter that must miss a size": (counted("%c0 to %c3 step %c1", SAME, checked("ne")), True),
    "growth": (counted("%c1 to %m step %c2", joined("%t", "%b")), False),
    "doubling": (counted("%c0 to %c3 step %c1", joined("%t", "%t")), False),
    "a dim that is set": (counted("%c2 to %m step %c1", joined("%b", "%b")), False),
    "growth up to a size": (until("%m"), False),
}


@pytest.mark.parametrize("name", DECIDED)
def test_the_answer_is_that_of_a_run(name):
    body, exact = DECIDED[name]
    solution, interpreter = solve(program(body)), Interpreter(program(body))
    assert solution.exact == exact
    for sizes in itertools.product(range(1, 8), repeat=2):
        try:
            (expected,) = interpreter.run(*map(np.ones, sizes))[0].shape
        except Refused:
            expected = None
        symbols = bind(solution, [(size,) for size in sizes])
        assert (symbols and evaluate(solution.results[0][0], **symbols)) == expected, sizes


@pytest.mark.parametrize("name", DECIDED)
@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
def test_what_is_written_verifies_and_has_a_static_result(name, flags):
    text = verified(program(DECIDED[name][0]), "mlir-opt-22", *flags)
    written = verified(solve(text, "arg0:4,arg1:4").apply().text)
    assert re.search(r"@main\(.*\) -> tensor<\d+xf32>", written)


def test_a_requirement_that_is_checked_only_in_some_rounds_says_so():
    solution = solve(program(counted("%c0 to %n step %c1", SAME, checked("ne"))))
    assert ["every round" in str(each) for each in solution.reasons] == [True]


def test_a_late_round_is_a_conflict():
    with pytest.raises(tosashape.ShapeConflict, match="assert"):
        solve(program(counted("%c0 to %n step %c1", SAME, checked("slt"))), "arg0:1000,arg1:999")


def test_an_unsigned_loop_takes_a_negative_bound_for_a_large_one():
    body = "%end = arith.constant -1 : index\n" + counted("%c0 to %end step %c1", SAME, f"%w = {added('%a', '%b')}")
    assert solve(program(body), "arg0:2,arg1:3").exact
    with pytest.raises(tosashape.ShapeConflict):
        solve(program(body.replace("scf.for", "scf.for unsigned")), "arg0:2,arg1:3")


@pytest.mark.parametrize(
    ("type", "lower", "upper", "step", "negative"),
    [
        ("i8", 100, 200, 50, 1),
        ("i8", 130, 250, 10, 12),
        ("i8", 10, 120, 10, 0),
        ("i8", 0, 250, 125, 0),
        ("i16", 32000, 33000, 100, 2),
        ("index", 2**63 - 2, -(2**63) + 3, 1, 3),
        ("i64", -5, -1, 1, 4),
    ],
)
def test_the_counter_of_an_unsigned_loop_wraps_in_its_body(type, lower, upper, step, negative):
    """The program counts the rounds in which the counter is negative."""
    constants = {"lower": lower, "upper": upper, "step": step, "zero": 0}
    body = "".join(f"%{name} = arith.constant {number} : {type}\n" for name, number in constants.items())
    body += f"""%count = scf.for unsigned %i = %lower to %upper step %step iter_args(%t = %c0) -> index : {type} {{
      %is_negative = arith.cmpi slt, %i, %zero : {type}
      %more = arith.select %is_negative, %c1, %c0 : index
      %sum = arith.addi %t, %more : index
      scf.yield %sum : index
    }}
    %r = tensor.empty(%count) : {V}"""
    assert solve(program(body)).results == [(negative,)]


def test_a_lowered_add_broadcasts_as_the_add_does():
    lowered = verified(one_op("add", ["?x?xf32", "?x?xf32"], "?x?xf32"), "mlir-opt-22", LOWERING)
    solution = solve(lowered, "arg0:Ax4,arg1:Bx4")
    assert solution.exact and not solution.warnings
    for a, b in itertools.product(range(1, 5), repeat=2):
        assert solution.accepts(A=a, B=b) == (a == b or 1 in (a, b))
    assert str(solution.results[0]) == "(max(A, B), 4)"
    assert "-> tensor<3x4xf32>" in verified(solve(lowered, "arg0:3x4,arg1:1x4").apply().text)
    with pytest.raises(tosashape.ShapeConflict):
        solve(lowered, "arg0:3x4,arg1:5x4")


def test_stale_types_are_forgotten_together():
    stale = program(counted("%c0 to %c3 step %c1", SAME)).replace(V, "tensor<2xf32>")
    stale = stale.replace(": tensor<2xf32>, %y", f": {V}, %y").replace("%x : (tensor<2xf32>)", f"%x : ({V})")
    assert "tensor<5xf32>) {" in verified(solve(stale, "arg0:5", forget=True).apply().text)


def test_an_input_that_a_branch_yields_does_not_keep_the_stale_type_of_its_result():
    stale = program(branch(joined("%a", "%a"), added("%a", "%a"))).replace("yield %q", "yield %x")
    written = solve(stale.replace(V, "tensor<2xf32>"), forget=True).apply().text
    assert "-> tensor<4xf32> {" in verified(written)


@pytest.mark.parametrize(
    "body",
    [
        f'%r = "scf.for"(%c0, %c1) ({{\nscf.yield %a : {V}\n}}) : (index, index) -> {V}',
        f"%p = arith.constant true\n%r = scf.if %p -> ({V}) {{\nscf.yield %a : {V}\n}}",
        f"%r = scf.while (%t = %a) : ({V}) -> {V} {{\n}} do {{\n}}",
        f"%r = scf.for %i = %c0 to %c1 step %c1 -> ({V}) {{\n}}",
    ],
)
def test_a_malformed_op_is_a_located_error(body):
    with pytest.raises(tosashape.ReadError) as error:
        solve(program(body))
    assert error.value.location.line >= 10


@pytest.mark.parametrize(("rank", "exact"), [(2, True), (3, False)])
def test_only_a_few_dims_of_a_result_get_a_formula(rank, exact):
    kind = f"tensor<{'?x' * rank}f32>"
    solution = solve(f"""func.func @main(%x: {kind}, %y: {kind}) -> {kind} {{
      %c1 = arith.constant 1 : index
      %n = tensor.dim %x, %c1 : {kind}
      %p = arith.cmpi sgt, %n, %c1 : index
      %r = scf.if %p -> {kind} {{ scf.yield %x : {kind} }} else {{ scf.yield %y : {kind} }}
      return %r : {kind}
    }}""")
    assert solution.exact == exact
    assert solution.at({f"arg{at}_{axis}": 2 + at for at in (0, 1) for axis in range(rank)}).results == [(2,) * rank]


def test_a_rank_that_the_body_requires_does_not_bind_the_last_round():
    text = """func.func @main(%x: tensor<2x3xf32>, %n: index) -> tensor<*xf32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %any = tensor.cast %x : tensor<2x3xf32> to tensor<*xf32>
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%v = %any) -> (tensor<*xf32>) {
        %t = tosa.transpose %v {perms = array<i32: 1, 0>} : (tensor<*xf32>) -> tensor<*xf32>
        %s = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
        %flat = tosa.reshape %t, %s : (tensor<*xf32>, !tosa.shape<1>) -> tensor<*xf32>
        scf.yield %flat : tensor<*xf32>
      }
      return %r : tensor<*xf32>
    }"""
    written = Interpreter(solve(text).apply().text)
    assert [written.trace(np.zeros((2, 3), "f4"), np.array(n))[0][0].shape for n in (0, 1)] == [(2, 3), (6,)]
