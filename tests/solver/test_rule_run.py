"""A rule run apart from any solve."""

import pytest

import tosashape
from support import one_op, texts
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.op import Blocked, Known
from tosashape.rules.spec import SPECS
from tosashape.solver.rule_run import run_rule

H, W = tosashape.symbol("H"), tosashape.symbol("W")
POOL = "kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>"


def run(text, *operands, **options):
    op = tosashape.parse(text).module.functions[0].body.ops[-2]
    known = [each if each is None or isinstance(each, Known) else Known(each, None) for each in operands]
    return run_rule(BUILTIN_RULES[op.name], op, SPECS["1.0"], known, **options)


def test_declared_types_are_ignored_and_nothing_is_judged():
    answer = run(one_op("max_pool2d", ["1x9x9x3xf32"], "1x4x4x3xf32", POOL), (2, H, 21, 5))
    assert answer.results == [Known((2, (H - 1) // 2, 10, 5), None)]
    assert ([each.name for each in answer.requirements], answer.exact) == (["window", "stride"], True)


def test_a_requirement_that_fails_on_numbers_ends_the_run():
    answer = run(one_op("max_pool2d", ["1x9x9x3xf32"], "1x4x4x3xf32", POOL), (1, 8, 9, 3))
    assert (answer.results, answer.requirements[-1].name) == ([None], "stride")


def test_entries_are_the_caller_s_and_a_minus_one_is_settled():
    answer = run(one_op("reshape", ["6x4xf32", [24]], "24xf32"), (H, W), Known((2,), (None, W)))
    assert (answer.results[0].dims, answer.settled) == ((H, W), {1: (H, W)})


def test_what_tosa_asks_of_every_tensor_is_optional():
    text = one_op("abs", ["4xf32"], "4xf32")
    assert run(text, (H,)).requirements == []
    assert texts(each.claim for each in run(text, (H,), common=True).requirements) == ["H >= 1"]


def test_what_is_not_given_blocks_the_rule_or_makes_it_inexact():
    with pytest.raises(Blocked):
        run(one_op("abs", ["*xf32"]), None)
    assert not run(one_op("reshape", ["6x4xf32", [24]], "24xf32"), (H, W), (1,)).exact
