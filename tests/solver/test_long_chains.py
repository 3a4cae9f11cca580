"""Past the sizes at which the solver bounds its effort, answers stay right, and say what they leave out."""

import pytest
from chains import TYPE, append, call, calls, in_a_row, maybe, repeatedly
from networks import many_inputs

import tosashape
from support import solve, texts, verified

CUT_OFF = "too many conditions bear on the regions"


def reasons(solution):
    return " ".join(note.message for note in solution.reasons)


def test_a_short_chain_of_branches_is_searched_whole():
    solution = solve("".join(in_a_row(maybe(append), 20)), ["4x3"], results={0: [84, 3]})
    assert [solution[f"%v{count}"] for count in (1, 10)] == [(8, 3), (44, 3)]
    assert CUT_OFF not in reasons(solution)


def test_a_long_chain_of_branches_keeps_every_condition_without_z3():
    solution = solve("".join(in_a_row(maybe(append), 200)), ["4x3"])
    assert CUT_OFF in reasons(solution)
    assert solution.statistics.z3_calls == 0
    conditions = texts(solution.conditions)

    def accepts(step):
        sizes = {f"vv{count}_0": 4 + step * count for count in range(1, 201)}
        return all(eval(each, sizes) for each in conditions)

    assert (len(conditions), [step for step in range(9) if accepts(step)]) == (200, [0, 4])
    verified(solution.apply().text, "mlir-opt-22")


def test_a_question_about_a_region_knows_all_that_holds_outside_it():
    solution = solve("".join(in_a_row(maybe(append), 80)), ["4x3"])
    assert CUT_OFF in reasons(solution)
    assert solution.prove("%v3_out[0] <= 16")
    assert solution.prove("%v3_out[0] <= 15").counterexample.symbols == {"%v3_out[0]": 16}


def test_a_region_among_many_speaks_of_the_inputs_not_of_their_quotients():
    def transpose_and_append(result, operand):
        return f"""%{result}_t = tosa.transpose %{operand} {{perms = array<i32: 1, 0>}} : ({TYPE}) -> {TYPE}
            {append(result, operand)}"""

    solution = solve("".join(in_a_row(maybe(transpose_and_append), 80)), ["HxW"], assume="W % 4 == 1")
    assert str(solution["%v70_out_t"]) == "(W, vv69_0)"


def test_nested_regions_among_many_narrow_a_dim_to_a_residue():
    def halve(result, operand):
        return f"""%{result}_s = tosa.const_shape {{values = dense<[-1, 2]> : tensor<2xindex>}} : () -> !tosa.shape<2>
            %{result} = tosa.reshape %{operand}, %{result}_s : ({TYPE}, !tosa.shape<2>) -> {TYPE}\n"""

    def step(result, operand):
        return (maybe(maybe(halve)) if result == "v1" else maybe(append))(result, operand)

    solution = solve("".join(in_a_row(step, 80)), ["Hx3"])
    assert str(solution["%v1_out_out"]) == "(3*H // 2, 2)"


def test_loops_in_a_row_need_no_search_of_their_own():
    solution = solve("".join(in_a_row(repeatedly(append), 200)), ["4xW"])
    assert (texts(solution.results), solution.conditions) == (["(vv200_0, W)"], [])
    assert CUT_OFF not in reasons(solution)


@pytest.mark.parametrize("count", [99, 100, 101, 400])
def test_a_chain_of_calls_is_followed_to_any_depth(count):
    text = "".join(calls(count))
    solution = solve(text, ["NxM"])
    assert (texts(solution.results), solution.exact) == (["(2*N, M)"], True)
    written = solve(text, ["?x3"], results={0: [8, 3]}).apply().text
    assert "?" not in written
    verified(written, "mlir-opt-22")
    with pytest.raises(tosashape.ShapeConflict):
        solve(text, ["4x3"], results={0: [9, 3]})


def test_a_long_circle_of_calls_ends_and_says_so():
    text = "".join(calls(300)).replace(append("v1", "v0"), call("f1")("v1", "v0"))
    assert "@f1 calls itself" in reasons(solve(text, ["4x3"]))


def test_inputs_added_and_concatenated_in_turn_stay_exact_without_z3():
    solution = solve("".join(many_inputs(200, "concat", "add")))
    assert (solution.exact, len(solution.conditions), solution.statistics.z3_calls) == (True, 101, 0)


def test_what_both_branches_require_needs_no_search_in_either():
    def add(name, at):
        return f"{{\n%{name} = tosa.add %v{at}, %a{at} : ({TYPE}, {TYPE}) -> {TYPE}\ntosa.yield %{name} : {TYPE}\n}}"

    inputs = "".join(f", %a{at}: {TYPE}" for at in range(100))
    body = "".join(
        f'%v{at + 1} = "tosa.cond_if"(%p) ({add("t", at)}, {add("e", at)}) : (tensor<i1>) -> {TYPE}\n'
        for at in range(100)
    )
    text = f"func.func @main(%v0: {TYPE}, %p: tensor<i1>{inputs}) -> {TYPE} {{\n{body}return %v100 : {TYPE}\n}}"
    assert solve(text).exact


@pytest.mark.parametrize("in_a_region", [False, True])
def test_choices_that_rest_on_each_other_end_in_symbols(in_a_region):
    steps = "".join(
        f"""%n{at} = tensor.dim %v{at}, %zero : {TYPE}
        %k{at} = arith.constant {2 * at + 2} : index
        %short{at} = arith.cmpi slt, %n{at}, %k{at} : index
        %v{at + 1} = scf.if %short{at} -> ({TYPE}) {{
          {append("longer", f"v{at}")}scf.yield %longer : {TYPE}
        }} else {{ scf.yield %v{at} : {TYPE} }}
        """
        for at in range(12)
    )
    if in_a_region:
        body = f"%r = scf.if %p -> ({TYPE}) {{\n{steps}scf.yield %v12 : {TYPE}\n}} else {{ scf.yield %v0 : {TYPE} }}"
    else:
        body = f"{steps}%r = tosa.abs %v12 : ({TYPE}) -> {TYPE}"
    start = f"func.func @main(%v0: {TYPE}, %p: i1) -> {TYPE} {{\n%zero = arith.constant 0 : index\n"
    solution = solve(f"{start}{body}\nreturn %r : {TYPE}\n}}", "0:Nx3")
    assert "the branch that runs decides" in reasons(solution)
    assert len(str(solution)) < 20_000
    assert solution.at(N=3)["%v12"] == (24, 3)
