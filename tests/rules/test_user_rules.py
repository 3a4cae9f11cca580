"""Rules that users write."""

import numpy
import pytest

import tosashape
from support import EXAMPLES, bind, cli, evaluate, one_op, solve, texts, verified
from tosashape import ShapeConflict, UsageError, vocabulary
from tosashape.vocabulary import Known, multiple_of, rule

PROGRAM = one_op("my.halve", ["?x4xf32"], "?x?xf32")
TFL_RULES = EXAMPLES / "tfl_rules.py"


def custom(name):
    attributes = f'operator_name = "{name}", domain_name = "me", implementation_attrs = ""'
    return one_op("custom", ["?x4xf32"], "?x?xf32", attributes)


@rule("my.halve", "tosa.custom:halve", operands="input", requires={"even": "the rows must come in pairs"})
def halve(op):
    rows, columns = op.operand(0, rank=2)
    op.require("even", multiple_of(rows, 2))
    return rows // 2, 2 * columns


@pytest.mark.parametrize("engine", ["propagate", "z3"])
@pytest.mark.parametrize("program", [PROGRAM, custom("halve")])
def test_a_rule_works_forwards_and_backwards(program, engine):
    assert solve(program, results="0:3x?", rules=[halve], engine=engine).inputs == [(6, 4)]
    solution = solve(program, "arg0:Nx4", rules=halve)
    may_be_empty = ["N >= 0"] if program is PROGRAM else []
    assert (texts(solution.results), texts(solution.conditions)) == (["(N // 2, 8)"], [*may_be_empty, "N % 2 == 0"])
    assert solution.exact


def test_a_conflict_speaks_in_the_rule_s_words():
    with pytest.raises(ShapeConflict, match=r"(?s)come in pairs.*my\.halve\.even"):
        solve(PROGRAM, "arg0:3x4", rules=halve)


def test_a_rule_reaches_no_other_solve_or_operator():
    model = tosashape.parse(PROGRAM)
    assert [tosashape.solve(model, rules=rules).exact for rules in ([], [halve], [])] == [False, True, False]
    assert not solve(custom("other"), rules=halve).exact


def test_a_rule_may_replace_ours_for_one_solve():
    program = one_op("abs", ["3xf32"])
    assert solve(program, rules=rule("tosa.abs")(lambda op: (7,))).results == [(7,)]
    assert solve(program).results == [(3,)]


@pytest.mark.parametrize(
    ("program", "each", "retyped"),
    [
        (PROGRAM, halve, False),
        (PROGRAM, rule("my.halve", retypes=True)(halve.function), True),
        (custom("halve"), halve, True),
        (custom("halve"), rule("tosa.custom:halve", retypes=False)(halve.function), False),
    ],
)
def test_another_dialect_s_op_keeps_its_types_unless_the_rule_says_otherwise(program, each, retyped):
    text = verified(solve(program, "arg0:6x4", rules=each).apply().text)
    assert "@main(%arg0: tensor<6x4xf32>) -> tensor<3x8xf32>" in text
    assert (": (tensor<6x4xf32>) -> tensor<3x8xf32>" in text) == retyped
    assert (": (tensor<?x4xf32>) -> tensor<?x?xf32>" in text) != retyped


@pytest.mark.parametrize("outcome", [(2, 3), [2, 3], [(2, 3)], (numpy.int64(2), 3), Known((2, 3), None)])
def test_ways_to_return_a_shape(outcome):
    assert solve(PROGRAM, rules=rule("my.halve")(lambda op: outcome)).results == [(2, 3)]


@pytest.mark.parametrize("shape", ["Nx4", "6x4", "3x4"])
@pytest.mark.parametrize(
    "function",
    [
        lambda op, rows, n: op.divide("even", rows, n[0], ("{} rows, in runs of {}", rows, n[0])),
        lambda op, rows, n: op.divide("even", numerator=n[2], denominator=rows),
        lambda op, rows, n: op.require_range("size", "size", [rows, n[1]], n[1], n[2]),
        lambda op, rows, n: op.require_range("size", "size", n, 1, rows),
        lambda op, rows, n: op.require("size", n[0] == 2),
        lambda op, rows, n: op.require("size", vocabulary.equal(n[1], rows), ("{} is not {}", n[1], rows)),
        lambda op, rows, n: op.require("size", vocabulary.all_of(each > 1 for each in n)),
        lambda op, rows, n: vocabulary.ceildiv(rows, n[0]),
        lambda op, rows, n: vocabulary.maximum(rows, *n),
        lambda op, rows, n: vocabulary.broadcast_shapes(op, "size", [(rows,), n[1:2]])[0],
    ],
)
def test_numpy_s_integers_work_as_python_s(function, shape):
    def outcome(numbers):
        each = rule("my.halve")(lambda op: (function(op, op.operand(0)[0], numbers) or 1, 1))
        try:
            return str(solve(PROGRAM, [shape], rules=each))
        except ShapeConflict as conflict:
            return str(conflict)

    assert outcome(numpy.array([2, 6, 12])) == outcome((2, 6, 12))


def test_open_dims_of_twin_ops_are_not_taken_to_be_equal():
    line = '"my.op"(%a) : (tensor<2xf32>) -> tensor<?xf32>'
    program = f"func.func @main(%a: tensor<2xf32>) {{\n  %0 = {line}\n  %1 = {line}\n  return\n}}"
    solution = solve(program, rules=rule("my.op")(lambda op: (None,)))
    assert solution["%0"] != solution["%1"]
    assert not solution.exact


def test_comparing_symbols_as_python_does_is_pointed_out():
    with pytest.raises(ShapeConflict, match=r"must use equal\(a, b\)"):
        solve(PROGRAM, rules=rule("my.halve")(lambda op: op.require("rows", op.operand(0)[0] == 2)))


def test_a_negative_dim_is_a_conflict():
    with pytest.raises(ShapeConflict, match="negative"):
        solve(PROGRAM, "arg0:3x4", rules=rule("my.halve")(lambda op: (op.operand(0)[0] - 5, 1)))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda op: 1 // 0, "raised ZeroDivisionError"),
        (lambda op: op.operand(3), "raised IndexError"),
        (lambda op: op.operand(0)[0] > 1, "compare dims with at_most"),
        (lambda op: exit(0), "raised SystemExit"),
        (lambda: None, "raised TypeError"),
        (lambda op: 4, "returned 4, where a tuple"),
        (lambda op: "2x3", "returned '2x3'"),
        (lambda op: (1,) * 65, "at most 64 dims"),
        (lambda op: (2.0, 3), "gave 2.0 as a dim"),
        (lambda op: ("N", 3), "gave 'N' as a dim"),
        (lambda op: (tosashape.symbol("Z"), 3), "made up the symbol 'Z'"),
        (lambda op: [(1, 2), (3, 4)], "one for each result"),
        (lambda op: op.require("even", op.operand(0)[0] % 2), "write op.require"),
        (lambda op: op.require("even", True, ("{} and {}", 1)), "raised IndexError"),
    ],
)
def test_a_faulty_rule_is_located_in_the_model_and_in_its_own_file(function, message):
    with pytest.raises(UsageError, match=message) as fault:
        solve(PROGRAM, rules=rule("my.halve")(function))
    assert fault.value.location.line == 2
    assert f"{__file__}:{function.__code__.co_firstlineno}:" in fault.value.message


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([halve.function], "under @rule"),
        ([halve, rule("my.halve")(halve.function)], "two rules for 'my.halve'"),
        ([rule("tosa.custom")(halve.function)], "tosa.custom:NAME"),
        ([numpy], "no function under @rule"),
    ],
)
def test_what_is_no_set_of_rules_is_refused(rules, message):
    with pytest.raises(UsageError, match=message):
        solve(PROGRAM, rules=rules)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "rules.py: error: No such file"),
        ("x = 1\n", "rules.py: error: there is no function under @rule"),
        ("\ndef (", "rules.py:2:5: error: cannot load these rules"),
        ("\nimport absent_module", "rules.py:2:1: error: cannot load these rules: ModuleNotFoundError"),
        ("from tosashape.vocabulary import rule\n@rule\ndef f(op): pass", "takes the names of its ops"),
    ],
)
def test_a_faulty_file_of_rules(tmp_path, source, message):
    if source:
        (tmp_path / "rules.py").write_text(source)
    done = cli("show", "-", "--rules", tmp_path / "rules.py", stdin=PROGRAM)
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("mode", "least"), [("REFLECT", 3), ("SYMMETRIC", 2)])
def test_the_example_makes_its_model_exact(mode, least):
    text = (EXAMPLES / "tfl_mirror_pad.mlir").read_text().replace("REFLECT", mode)
    assert not solve(text).exact
    solution = solve(text, rules=TFL_RULES)
    assert solution.exact
    assert bind(solution, [(1, least - 1, 9, 3)]) is None
    assert evaluate(solution.results[0][1], **bind(solution, [(1, least, 9, 3)])) == least + 2
    assert "?" not in verified(solution.at(N=1, H=8, W=8).apply(static=True).text)


@pytest.mark.parametrize("outcome", [(2**70,), Known((2,), (1, 2, 3))])
def test_a_result_that_no_tensor_can_have_is_refused(outcome):
    with pytest.raises(UsageError, match=r"the rule for 'my\.op'.* gave"):
        solve(one_op("my.op", ["2xi32"], "?xi32"), rules=rule("my.op")(lambda op: outcome))
