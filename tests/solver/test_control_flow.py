"""Branches, loops, variables and calls."""

import pytest

import tosashape
from support import ROOT, one_op, run_tool, solve, texts, verified

V = "tensor<?xf32>"


def written(text, *args, tool="mlir-opt-22", **options):
    """What infer writes, after checking that it verifies and that a second run changes nothing."""
    for flags in ({"keep_signature": True}, {"fold": False}, {}):
        result = solve(text, *args, **options).apply(**flags).text
        verified(result, tool)
        assert solve(result, *args, **options).apply(**flags).text == result
    assert solve(result).apply().text == result
    return result


def generic(text):
    return verified(text, "mlir-opt-22", "--mlir-print-op-generic")


def branches(then, otherwise, result=V):
    """Each branch makes %r of %x."""
    return f"""func.func @main(%p: tensor<i1>, %a: {V}) -> {result} {{
  %0 = tosa.cond_if %p (%x = %a) : tensor<i1> ({V}) -> {result} {{
  ^bb0(%x: {V}):
    {then}
    tosa.yield %r : {V}
  }} else {{
  ^bb0(%x: {V}):
    {otherwise}
    tosa.yield %r : {V}
  }}
  return %0 : {result}
}}
"""


SAME = f"%r = tosa.abs %x : ({V}) -> {V}"
DOUBLE = f"%r = tosa.concat %x, %x {{axis = 0 : i32}} : ({V}, {V}) -> {V}"


def reshape_to(size):
    return f"""%s = tosa.const_shape {{values = dense<{size}> : tensor<1xindex>}} : () -> !tosa.shape<1>
    %r = tosa.reshape %x, %s : ({V}, !tosa.shape<1>) -> {V}"""


both_forms = pytest.mark.parametrize("form", [str, generic], ids=["custom", "generic"])


@both_forms
def test_branches_that_agree_give_their_shape(form):
    text = form(branches(SAME, SAME))
    solution = solve(text, {1: "N"})
    assert (texts(solution.results), solution.exact) == (["(N,)"], True)
    assert "?" not in written(text, {1: [4]})


def test_branches_that_differ_give_one_of_the_two():
    solution = solve(branches(SAME, DOUBLE), {1: [4]})
    (size,) = solution.results[0]
    accepted = [n for n in range(1, 20) if all(eval(str(each), {str(size): n}) for each in solution.conditions)]
    assert (accepted, solution.exact) == ([4, 8], False)
    assert f"-> {V} {{" in written(branches(SAME, DOUBLE), {1: [4]})


def test_what_one_branch_requires_stays_inside_it():
    solution = solve(branches(reshape_to(6), SAME), {1: "N"})
    assert texts(solution.inputs[1:] + solution.results) == ["(N,)", "(N,)"]
    assert (solution["%r@5"], str(solution["%r@9"])) == ((6,), "(N,)")
    assert solution.conditions == []
    assert written(branches(reshape_to(6), SAME)).startswith(f"func.func @main(%p: tensor<i1>, %a: {V}) -> {V}")


def test_a_name_that_both_branches_define_needs_its_line():
    with pytest.raises(tosashape.UsageError, match="%r@4, %r@8"):
        solve(branches(SAME, SAME))["%r"]


def test_what_both_branches_require_holds_outside():
    assert solve(branches(reshape_to(6), reshape_to(6))).inputs[1] == (6,)


@both_forms
def test_a_branch_that_cannot_run_is_a_warning_and_keeps_its_types(form):
    text = form(branches(reshape_to(6), DOUBLE))
    solution = solve(text, {1: [4]})
    assert solution.results == [(8,)]
    assert ["then branch" in gap.reason and "reshape.count" in gap.reason for gap in solution.answer.dead_regions] == [
        True
    ]
    assert f": ({V}, !tosa.shape<1>) -> {V}" in written(text, {1: [4]})


def test_a_result_can_rule_a_branch_out():
    solution = solve(branches(reshape_to(6), DOUBLE), results={0: [10]})
    assert (solution.inputs[1], len(solution.answer.dead_regions)) == ((5,), 1)


def test_it_is_a_conflict_if_neither_branch_can_run():
    with pytest.raises(tosashape.ShapeConflict):
        solve(branches(reshape_to(6), reshape_to(7)), {1: [4]})
    with pytest.raises(tosashape.ShapeConflict):
        solve(branches(reshape_to(6), reshape_to(7)), {1: "N"}, assume="N > 7")


@pytest.mark.parametrize(
    ("then", "otherwise", "facts", "words"),
    [
        (SAME, DOUBLE, {"inputs": {1: "N"}, "assume": "N > 9", "results": {0: [5]}}, "where one branch gives"),
        (reshape_to(6), reshape_to(7), {"inputs": {1: "N"}, "assume": "%0[0] > 9"}, "in the else branch, "),
    ],
)
def test_a_conflict_of_branches_is_told_in_words(then, otherwise, facts, words):
    with pytest.raises(tosashape.ShapeConflict, match=words):
        solve(branches(then, otherwise), **facts)


def test_a_constant_condition_makes_its_branch_sure():
    constant = '%p = "tosa.const"() <{values = dense<true> : tensor<i1>}> : () -> tensor<i1>\n  %0 ='
    text = branches(reshape_to(6), DOUBLE).replace("%p: tensor<i1>, ", "").replace("%0 =", constant)
    assert solve(text).inputs == solve(text).results == [(6,)]
    written(text)


def test_a_condition_has_one_element():
    assert solve(branches(SAME, SAME).replace("tensor<i1>", "tensor<?x?xi1>")).inputs[0] == (1, 1)


M = "tensor<?x?xf32>"


def loop(body, test=""):
    return f"""func.func @main(%p: tensor<i1>, %a: {M}) -> {M} {{
  %0 = tosa.while_loop (%x = %a) : ({M}) -> {M} {{
    {test}
    tosa.yield %p : tensor<i1>
  }} do {{
  ^bb0(%x: {M}):
    {body}
    tosa.yield %r : {M}
  }}
  return %0 : {M}
}}
"""


GROW = f"%r = tosa.concat %x, %a {{axis = 0 : i32}} : ({M}, {M}) -> {M}"
FIVE_WIDE = f"""%c = "tosa.const"() <{{values = dense<0.0> : tensor<1x5xf32>}}> : () -> tensor<1x5xf32>
    %w = tosa.concat %x, %c {{axis = 0 : i32}} : ({M}, tensor<1x5xf32>) -> {M}
    %r = tosa.abs %x : ({M}) -> {M}"""


@both_forms
def test_a_loop_that_grows_one_dim_leaves_the_others_exact(form):
    solution = solve(form(loop(GROW)), {1: [2, "C"]})
    assert not isinstance(solution.results[0][0], int)
    assert (str(solution.results[0][1]), solution.exact) == ("C", False)
    assert "-> tensor<?x3xf32>" in written(form(loop(GROW)), {1: [2, 3]})


def test_a_change_takes_several_rounds_to_reach_every_dim():
    swap = f"%t = tosa.transpose %x {{perms = array<i32: 1, 0>}} : ({M}) -> {M}\n"
    grow = f"%r = tosa.concat %t, %t {{axis = 0 : i32}} : ({M}, {M}) -> {M}"
    assert not any(isinstance(dim, int) for dim in solve(loop(swap + grow), {1: [3, 3]}).results[0])


def test_a_loop_s_test_is_sure_to_run_and_its_body_is_not():
    assert solve(loop(FIVE_WIDE, test=FIVE_WIDE)).inputs[1][1] == 5
    assert str(solve(loop(FIVE_WIDE), {1: "NxC"}).inputs[1]) == "(N, C)"
    assert "body" in solve(loop(FIVE_WIDE), {1: [2, 3]}).answer.dead_regions[0].reason
    written(loop(FIVE_WIDE), {1: [2, 3]})


def test_nested_loops_are_walked_a_polynomial_number_of_times():
    body = f"%r30 = tosa.concat %x30, %x30 {{axis = 0 : i32}} : ({M}, {M}) -> {M}"
    for depth in range(29, -1, -1):
        body = f"""%r{depth} = tosa.while_loop (%x{depth + 1} = %x{depth}) : ({M}) -> {M}
            {{ tosa.yield %p : tensor<i1> }} do {{ ^bb0(%x{depth + 1}: {M}): {body}
            tosa.yield %r{depth + 1} : {M} }}"""
    text = f"func.func @main(%p: tensor<i1>, %x0: {M}) -> {M} {{ {body}\n return %r0 : {M} }}"
    assert solve(text, {1: [2, 3]}).results[0][1] == 3


VARIABLE = f"""module {{
  tosa.variable @v = dense<0.0> : tensor<2x3xf32>
  func.func @main(%a: {M}) -> {M} {{
    tosa.variable_write @v, %a : {M}
    %0 = tosa.variable_read @v : {M}
    return %0 : {M}
  }}
}}
"""


@both_forms
def test_reads_and_writes_have_the_variable_s_shape(form):
    solution = solve(form(VARIABLE))
    assert (solution.inputs, solution.results, solution.exact) == ([(2, 3)], [(2, 3)], True)
    assert "?" not in written(form(VARIABLE))
    with pytest.raises(tosashape.ShapeConflict):
        solve(form(VARIABLE), ["2x4"])


def test_variables_in_llvm_24_and_19():
    assert "?" not in written(verified(generic(VARIABLE), "tosa-opt"), tool="tosa-opt")
    old = VARIABLE.replace("variable_", "variable.")
    assert solve(old).results == solve(verified(old, "mlir-opt-19", "--mlir-print-op-generic")).results == [(2, 3)]


CALLS = f"""func.func private @twice(%x: {M}) -> {M} {{
  %r = tosa.concat %x, %x {{axis = 0 : i32}} : ({M}, {M}) -> {M}
  return %r : {M}
}}
func.func @main(%a: {M}, %b: {M}) -> ({M}, {M}) {{
  %0 = call @twice(%a) : ({M}) -> {M}
  %1 = func.call @twice(%b) : ({M}) -> {M}
  return %0, %1 : {M}, {M}
}}
"""


@both_forms
def test_each_call_site_is_solved_on_its_own_both_ways(form):
    solution = solve(form(CALLS), {0: "3x4"}, results={1: "10x7"})
    assert (solution.inputs, solution.results, solution.exact) == ([(3, 4), (5, 7)], [(6, 4), (10, 7)], True)
    written(form(CALLS), ["3x4", "5x7"])


def test_a_private_callee_takes_what_its_sites_agree_on():
    result = written(CALLS, ["3x4", "5x4"])
    assert "@twice(%x: tensor<?x4xf32>) -> tensor<?x4xf32>" in result
    assert "-> (tensor<6x4xf32>, tensor<10x4xf32>)" in result
    same = written(CALLS, ["3x4", "3x4"])
    assert "?" not in same and "cast" not in same


def test_a_callee_that_others_can_call_keeps_its_types():
    assert f"@twice(%x: {M}) -> {M}" in written(CALLS.replace("private ", ""), ["3x4", "3x4"])
    other = f"func.func @other(%a: {M}) {{\n  %0 = call @twice(%a) : ({M}) -> {M}\n  return\n}}\n"
    assert f"@twice(%x: {M}) -> {M}" in written(CALLS + other, ["3x4", "3x4"])


def test_callers_of_a_function_that_was_solved_alone_get_casts():
    result = solve(CALLS, ["3x4"], function="twice").apply().text
    verified(result)
    assert "@twice(%x: tensor<3x4xf32>) -> tensor<6x4xf32>" in result


def test_constants_and_ranks_flow_through_calls():
    text = """func.func private @to(%x: tensor<*xf32>, %s: !tosa.shape<2>) -> tensor<*xf32> {
      %r = tosa.reshape %x, %s : (tensor<*xf32>, !tosa.shape<2>) -> tensor<*xf32>
      return %r : tensor<*xf32>
    }
    func.func @main(%a: tensor<12xf32>) -> tensor<*xf32> {
      %s = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
      %0 = call @to(%a, %s) : (tensor<12xf32>, !tosa.shape<2>) -> tensor<*xf32>
      return %0 : tensor<*xf32>
    }"""
    assert solve(text).results == [(3, 4)]


def test_recursion_ends_and_says_so():
    text = CALLS.replace("  return %r :", f"  %q = call @twice(%r) : ({M}) -> {M}\n  return %q :")
    solution = solve(text, ["3x4", "3x4"])
    assert not any(isinstance(dim, int) for shape in solution.results for dim in shape)
    assert solution.results[0] != solution.results[1]
    assert "calls itself" in solution.reasons[0].message
    written(text, ["3x4", "3x4"])


def tower(depth, leaf):
    """Each function calls the one below it twice, so the leaf runs 2**depth times."""
    functions = [f"func.func private @f0(%x: {V}) -> {V} {{\n{leaf}\nreturn %r : {V}\n}}"]
    for level in range(1, depth + 1):
        head = "@main" if level == depth else f"private @f{level}"
        calls = f"%0 = call @f{level - 1}(%x) : ({V}) -> {V}\n%1 = call @f{level - 1}(%0) : ({V}) -> {V}"
        functions.append(f"func.func {head}(%x: {V}) -> {V} {{\n{calls}\nreturn %1 : {V}\n}}")
    return "\n".join(functions)


def test_deep_calls_do_not_cost_exponentially():
    one_more = f"""%c = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
    %r = tosa.concat %x, %c {{axis = 0 : i32}} : ({V}, tensor<1xf32>) -> {V}"""
    solution = solve(tower(40, one_more), ["N"])
    assert (texts(solution.results), solution.exact) == ([f"(N + {2**40},)"], True)
    assert solve(tower(40, one_more), results=[[2**40 + 5]]).inputs == [(5,)]
    written(tower(40, one_more), [[3]])
    with pytest.raises(tosashape.ShapeConflict):
        solve(tower(40, reshape_to(6)), [[3]])


def test_unknowns_in_deep_calls_stay_apart():
    solution = solve(tower(40, f'%r = "other.op"(%x) : ({V}) -> {V}'), [[3]])
    assert solution["%0"] != solution["%1"]
    assert not solution.exact


def replacing_loop():
    return f"""func.func @main(%p: tensor<i1>, %a: {V}, %b: {V}) -> {V} {{
  %0 = tosa.while_loop (%x = %a) : ({V}) -> {V} {{
    tosa.yield %p : tensor<i1>
  }} do {{
  ^bb0(%x: {V}):
    tosa.yield %b : {V}
  }}
  return %0 : {V}
}}
"""


@both_forms
def test_a_loop_may_yield_another_size_than_it_was_given(form):
    assert "-> tensor<?xf32>" in written(form(replacing_loop()), {1: [2], 2: [3]})


@both_forms
def test_a_loop_may_have_to_end_at_another_size_than_it_was_given(form):
    assert "-> tensor<3xf32>" in written(form(replacing_loop()), {1: [2], 2: [3]}, results=[[3]])


def test_a_branch_that_cannot_give_the_result_keeps_its_types():
    assert DOUBLE in written(branches(SAME, DOUBLE), {1: [4]}, results=[[4]])


def test_a_level_limits_nesting():
    def nested(depth):
        inner = nested(depth - 1) if depth > 1 else ""
        return f"tosa.cond_if %t : tensor<i1> {{\n{inner}tosa.yield\n}} else {{\ntosa.yield\n}}\n"

    head = 'func.func @main() {\n%t = "tosa.const"() {values = dense<true> : tensor<i1>} : () -> tensor<i1>\n'
    assert solve(head + nested(6) + "return\n}", level="8k").exact
    with pytest.raises(tosashape.ShapeConflict, match="nesting of 7"):
        solve(head + nested(7) + "return\n}", level="8k")


@pytest.mark.parametrize(
    "use",
    [
        f"%f = constant @main : ({V}) -> {V}\n%0 = call_indirect %f(%a) : ({V}) -> {V}",
        f"%0 = scf.execute_region -> {V} {{\n%1 = func.call @main(%a) : ({V}) -> {V}\nscf.yield %1 : {V}\n}}",
    ],
)
def test_a_function_whose_type_is_repeated_out_of_sight_keeps_it(use):
    text = f"""func.func @main(%x: {V}) -> {V} {{\n{SAME}\nreturn %r : {V}\n}}
func.func @other(%a: {V}) -> {V} {{\n{use}\nreturn %0 : {V}\n}}"""
    assert "(tensor<3xf32>) -> tensor<3xf32>" in written(text, [[3]])


def test_a_rank_that_a_loops_test_needs_holds_outside_it():
    needs_rank = f"%s = tosa.add %u, %a : (tensor<*xf32>, {V}) -> {V}\ntosa.yield %p"
    text = replacing_loop().replace("%b: ", "%u: tensor<*xf32>, %b: ").replace("tosa.yield %p", needs_rank)
    assert solve(text).inputs[2].rank == 1


def test_a_function_of_several_blocks_has_its_declared_results():
    text = "func.func @main(%a: tensor<?x2xf32>) -> tensor<?x2xf32> {\ncf.br ^b\n^b:\nreturn %a : tensor<?x2xf32>\n}"
    solution = solve(text, [[3, 2]])
    assert (solution.results[0][1], solution.exact) == (2, False)
    written(text, [[3, 2]])


def test_what_a_call_in_a_branch_needs_is_not_claimed_outside_it():
    text = f"""func.func private @f(%x: {V}) -> {V} {{\n{reshape_to(6)}\nreturn %r : {V}\n}}
{branches(f"%r = func.call @f(%a) : ({V}) -> {V}", SAME)}"""
    assert texts(solve(written(text), {1: "N"}).inputs) == ["()", "(N,)"]


def test_the_last_round_need_not_yield_what_the_body_takes():
    text = replacing_loop().replace(f"^bb0(%x: {V})", "^bb0(%x: tensor<2xf32>)")
    assert solve(text, {1: [2], 2: [3]}, results=[[3]]).results == [(3,)]


def test_what_both_branches_require_is_exact():
    solution = solve(branches(reshape_to(6), reshape_to(6)))
    assert (solution.inputs[1], solution.exact) == ((6,), True)


def test_a_rank_that_one_branch_needs_does_not_hold_outside_it():
    text = branches(f"%r = tosa.add %u, %x : (tensor<*xf32>, {V}) -> {V}", SAME)
    assert solve(text.replace("%a: ", "%u: tensor<*xf32>, %a: ")).inputs[1].rank is None


def test_a_level_limits_the_lists_of_a_custom_op():
    assert solve(one_op("custom", ["1xf32"] * 64, "1xf32"), level="8k").results == [(1,)]
    with pytest.raises(tosashape.ShapeConflict, match="level"):
        solve(one_op("custom", ["1xf32"] * 65, "1xf32"), level="8k")


def fault(name):
    return (ROOT / "tests" / "data" / "faults" / f"{name}.mlir").read_text()


def failed_rules(text, **options):
    with pytest.raises(tosashape.ShapeConflict) as raised:
        solve(text, **options)
    return [conflict.steps[-1].rule for conflict in raised.value.conflicts]


def test_a_level_limits_variables_even_unused_ones():
    text = fault("level_limits_variables")
    assert solve(text).exact
    assert set(failed_rules(text, level="8k")) == {"variable.level", "variable_read.level", "variable_write.level"}
    unused = text[: text.index("func.func")] + "func.func @main() { return } }"
    assert failed_rules(unused, level="8k") == failed_rules(generic(unused), level="8k") == ["variable.level"] * 2


@pytest.mark.parametrize("type", ["1x1x1x1x1x1x2xf32", "65536x65536xf32"])
def test_a_level_limits_the_tensors_of_branches_loops_and_custom_ops(type):
    branch = branches("", "").replace("%r", "%x")
    for name, text in {
        "cond_if": branch,
        "while_loop": replacing_loop(),
        "custom": one_op("custom", ["?xf32"]),
    }.items():
        text = text.replace("?xf32", type)
        solve(text)
        assert failed_rules(text, level="8k") == [f"{name}.level"]


@pytest.mark.parametrize(
    "text",
    [
        fault("loop_body_wrong_rank"),
        fault("loop_body_wrong_rank").replace("<f32>", "<5xf32>"),
        replacing_loop().replace(f"%b: {V}", f"%b: {M}").replace(f"%b : {V}", f"%b : {M}"),
        branches("", "").replace("%r", "%a").replace(f"%x: {V}", f"%x: {M}", 1),
        branches("", "").replace("%a: ", f"%b: {M}, %a: ").replace(f"%r : {V}", f"%b : {M}", 1).replace("%r", "%x"),
    ],
    ids=["body's rank", "body's size", "body's yield", "branch's argument", "branch's yield"],
)
def test_a_region_that_cannot_take_what_it_is_passed_is_a_conflict_as_in_llvm(text):
    assert failed_rules(text)[0].endswith(".carried")
    assert "require same shapes" in run_tool("mlir-opt-22", text).stderr


def test_a_loop_may_end_at_another_static_size_as_before_llvm_22():
    text = replacing_loop().replace(f"%a: {V}, %b: {V}", "%a: tensor<2xf32>, %b: tensor<3xf32>")
    text = text.replace(f": ({V})", ": (tensor<2xf32>)").replace(f"%b : {V}", "%b : tensor<3xf32>")
    assert solve(text, results=[[3]]).results == [(3,)]


def test_one_branch_requires_something_and_the_other_makes_an_unknown():
    assert not solve(branches(reshape_to(6), f'%r = "other.op"(%x) : ({V}) -> {V}')).exact
