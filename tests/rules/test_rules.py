"""Each TOSA op has a valid case, and each requirement of every rule has a case that breaks it."""

import fnmatch
import re

import pytest
from op_reference import PAGE, RULES, STRUCTURAL, page
from rule_cases import BY_NAME, IMAGE, SCALED, ZP
from rule_cases_beyond import BROKEN_PROGRAMS

import tosashape
from support import one_op, run_tool, solve, texts, verified
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.registry import COMMON_REQUIREMENTS

DIMS = re.compile(r"^(?:[0-9]+x)*")
BROKEN = [(name, requirement) for name, case in BY_NAME.items() for requirement in case.broken]
# Their results say nothing of an operand's rank, or only from TOSA 1.1 on.
ANY_RANK = {"reshape", "dim", "matmul_t"}


def as_list(results):
    return results if isinstance(results, list) else [results]


def unranked(types):
    return [DIMS.sub("*x", type) if isinstance(type, str) else type for type in as_list(types)]


def dims_of(type):
    return (type,) if isinstance(type, int) else tuple(map(int, DIMS.match(type)[0].split("x")[:-1]))


def broken_ids(text, **options):
    with pytest.raises(tosashape.ShapeConflict) as caught:
        solve(text, **options)
    return {step["rule"] for conflict in caught.value.to_json()["conflicts"] for step in conflict["steps"]}


def test_every_tosa_op_has_a_case():
    assert {f"tosa.{name}" for name in BY_NAME} == {name for name in BUILTIN_RULES if re.match(r"tosa\.\w+$", name)}


def test_every_requirement_has_a_case_that_breaks_it():
    broken = {f"tosa.{name}.{requirement}" for name, requirement in BROKEN}
    broken |= {f"{op}.{requirement}" for op, requirement, _ in BROKEN_PROGRAMS}
    wanted = [(rule.names, requirement) for rule in RULES for requirement in rule.requires]
    wanted += [(names, each) for names, listed in STRUCTURAL.items() for each in listed]
    for names, each in wanted:  # a name may be a pattern, as in arith.*
        assert any(fnmatch.filter(broken, f"{name}.{each}") for name in names), (names, each)
    assert set(COMMON_REQUIREMENTS) <= {requirement for _, requirement, _ in BROKEN_PROGRAMS}


def test_the_reference_page_is_current():
    assert PAGE.read_text() == page(), "run: python tests/helpers/op_reference.py"


@pytest.mark.parametrize("name", BY_NAME)
def test_result_shapes_are_found(name):
    case = BY_NAME[name]
    solution = solve(case.program(name, results=case.results if name == "const" else unranked(case.results)))
    assert [shape.dims for shape in solution.results] == list(map(dims_of, as_list(case.results)))
    assert solution.exact


def test_tosa_opt_verifies_the_valid_cases():
    programs = [case.program(name).replace("@main", f"@{name}") for name, case in BY_NAME.items()]
    assert verified("".join(programs), "tosa-opt").count("func.func") == len(BY_NAME)


def test_tosa_opt_can_refuse_a_case():
    assert run_tool("tosa-opt", BY_NAME["conv2d"].program("conv2d", results="1x5x5x5xf32")).returncode


@pytest.mark.parametrize(
    "name", [name for name, case in BY_NAME.items() if isinstance([*case.operands, 0][0], str) and name not in ANY_RANK]
)
def test_ranks_flow_backwards(name):
    case = BY_NAME[name]
    solution = solve(case.program(name, {0: unranked(case.operands[0])[0]}))
    assert len(solution.inputs[0].dims) == len(dims_of(case.operands[0]))


@pytest.mark.parametrize(("name", "requirement"), BROKEN)
def test_a_broken_requirement_is_named(name, requirement):
    case = BY_NAME[name]
    text = case.program(name, case.broken[requirement], unranked(case.results))
    assert f"{name}.{requirement}" in broken_ids(text)


@pytest.mark.parametrize(("op", "requirement", "text"), BROKEN_PROGRAMS, ids=lambda text: text[:30])
def test_a_broken_program_names_its_requirement(op, requirement, text):
    name = re.sub(r"^(tosa|func)\.(sized_)?|:.*", "", op)
    ids = broken_ids(text, level="8k" if requirement == "level" else None)
    assert any(re.fullmatch(rf"(sized_)?{name}\.{requirement}", each or "") for each in ids), ids


@pytest.mark.parametrize(
    ("name", "operands", "entries"),
    [
        ("add_shape", [[7, -3], [2, 3]], (9, 0)),
        ("sub_shape", [[7, 3], [2, 5]], (5, -2)),
        ("mul_shape", [[7, 3], [2, 3]], (14, 9)),
        ("max_shape", [[7, 1], [2, 3]], (7, 3)),
        ("min_shape", [[7, 1], [2, 3]], (2, 1)),
        ("div_floor_shape", [[7, 6], [2, 3]], (3, 2)),
        ("div_ceil_shape", [[7, 6], [2, 3]], (4, 2)),
        ("mod_shape", [[7, 6], [2, 3]], (1, 0)),
        ("log2_floor_shape", [[7, 8]], (2, 3)),
        ("log2_ceil_shape", [[7, 1]], (3, 0)),
        ("exp2_shape", [[0, 5]], (1, 32)),
        ("concat_shape", [[2], [3]], (2, 3)),
        ("slice_shape", [[2, 3, 4], ("1xi32", 1), ("1xi32", 2)], (3, 4)),
    ],
)
def test_shape_values(name, operands, entries):
    solution = solve(one_op(name, operands, 2))
    assert solution.answer.contents(solution.answer.function.results[0]) == entries


@pytest.mark.parametrize(
    ("name", "within", "past"),
    [
        ("abs", {0: "1x1x1x1x1x1xf32"}, {0: "1x1x1x1x1x1x1xf32"}),
        ("abs", {0: f"{2**29 - 1}xf32"}, {0: f"{2**29}xf32"}),
        ("max_pool2d", {0: "1x8191x6x4xf32", "kernel": [8192, 2]}, {0: "1x8192x6x4xf32", "kernel": [8193, 2]}),
        ("max_pool2d", {0: "1x2x6x4xf32", "stride": [8192, 1]}, {0: "1x2x6x4xf32", "stride": [8193, 1]}),
        ("conv2d", *[{0: "1x9000x6x4xf32", "stride": [1, 1], "dilation": [each, 1]} for each in (2730, 2731)]),
        ("transpose_conv2d", {"out_pad": [8192, 0, 0, 0]}, {"out_pad": [8193, 0, 0, 0]}),
        ("resize", {0: IMAGE, 1: [256, 1, 1, 1]}, {0: IMAGE, 1: [257, 1, 1, 1]}),
        ("rfft2d", {0: "1x8192x2xf32"}, {0: "1x16384x2xf32"}),
        ("exp2_shape", {0: [0, 30]}, {0: [0, 31]}),
    ],
)
def test_level_8k_ends_where_the_specification_says(name, within, past):
    case = BY_NAME[name]
    within, past = (case.program(name, changes, unranked(case.results)) for changes in (within, past))
    assert solve(within, level="8k").exact
    assert solve(past, level="none").exact
    assert f"{name}.level" in broken_ids(past, level="8k")


def test_a_block_scaled_tensor_holds_whole_blocks():
    assert texts(solve(one_op("identity", [f"?{SCALED}"], f"*{SCALED}")).conditions) == ["arg0_0 % 32 == 0"]


def test_matmul_batches_broadcast_only_from_1_1():
    text = one_op("matmul", ["2x3x4xf32", "1x4x5xf32", ZP, ZP])
    assert "matmul.batch" in broken_ids(text, spec="1.0")
    assert solve(text, spec="1.1").results[0].dims == (2, 3, 5)


@pytest.mark.parametrize("name", ["reduce_sum", "reverse"])
def test_rank_0_has_an_axis_only_before_1_0(name):
    text = one_op(name, ["f32"], attributes="axis = 0 : i32")
    assert solve(text, spec="0.80").results[0].dims == ()
    assert f"{name}.axis" in broken_ids(text, spec="1.0")
