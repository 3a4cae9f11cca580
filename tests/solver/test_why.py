"""Why a dim is what it is."""

import json

import pytest

import tosashape
from support import EXAMPLES, cli, one_op, solve

UNET = EXAMPLES / "unet.dynamic.mlir"


def unet(*args, **facts):
    return tosashape.solve(tosashape.load(UNET), *args, **facts)


def lines_of(why):
    return [step.location.line for step in why.steps]


def test_a_dim_that_an_input_fixes():
    why = unet("arg0:1x3x96x64").why("%54[2]")
    assert (why.fixed, why.dim, why.examples) == (True, 8, [])
    assert why.steps[0].rule == "--input"
    assert [step.text[-12:] for step in why.steps if "//" in step.text] == [
        "64 // 2 = 32",
        "32 // 2 = 16",
        " 16 // 2 = 8",
    ]


def test_a_dim_that_a_weight_fixes():
    why = unet().why("%54[-1]")
    assert (why.dim, lines_of(why)[0], lines_of(why)[-1]) == (32, 13, 57)


def test_a_dim_that_is_fixed_from_behind():
    why = unet(results="0:?x2x96x?", assume="W >= 16").why("H")
    assert (why.dim, [step.rule for step in why.steps if step.rule]) == (96, ["--result"])


def test_a_dim_that_a_requirement_fixes():
    why = solve(one_op("matmul", ["1x2x?xf32", "1x5x4xf32", "1xf32", "1xf32"])).why("arg0[2]")
    assert (why.dim, [step.rule for step in why.steps if step.rule]) == (5, ["declared", "matmul.inner"])


def test_a_dim_that_only_several_facts_together_fix():
    why = unet(assume=["H > 90", "H < 100", "W < 50"]).why("H")
    assert why.dim == 96
    assert sorted(step.text for step in why.steps if step.rule == "--assume") == [
        "H < 100 (from --assume)",
        "H > 90 (from --assume)",
    ]
    assert "max_pool2d_adaptive.stride" in [step.rule for step in why.steps]


def test_a_free_dim_has_two_inputs_that_tell_it_apart():
    why = unet().why("%54[1]")
    assert (why.fixed, str(why.dim), why.inputs, why.unknowns) == (False, "H // 8", ["arg0[2]"], [])
    assert (
        [unet(example.inputs)["%54"][1] for example in why.examples] == [each.size for each in why.examples] == [1, 2]
    )


def test_a_dim_that_only_a_run_can_tell():
    why = solve(one_op("other.op", ["2xf32"], "?xf32")).why("%r0[0]")
    assert (why.fixed, why.inputs) == (False, [])
    assert "no rule" in why.unknowns[0]


@pytest.mark.parametrize("name", ["%54", "%54[9]", "%nothing[0]", "Q", "", "arg7[0]", "H + 1"])
def test_a_bad_name_is_a_usage_error(name):
    with pytest.raises(tosashape.UsageError):
        unet().why(name)


def test_the_command():
    done = cli("why", UNET, "%49[1]", "--set", "H=96", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["dim"], answer["fixed"], answer["steps"][0]["rule"]) == (0, 24, True, "--set")
