"""Conflicts: the story, the blame and the way out."""

import json
import os
import pickle
import pty
import shlex
import subprocess
import sys

import pytest

import tosashape
from support import EXAMPLES, MODELS, ROOT, cli, needs_shared, one_op, solve

UNET = EXAMPLES / "unet.dynamic.mlir"
IMAGE = "tensor<1x?x?x4xf32>"


def pool(result, operand, size, loc=""):
    window = f"kernel = array<i64: {size}, {size}>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: {size}, {size}>"
    return f"{result} = tosa.max_pool2d {operand} {{{window}}} : ({IMAGE}) -> {IMAGE} {loc}"


def function(arguments, *lines, name="main", result=None):
    """Line 1 is the signature."""
    returned = f"return {result[0]} : {result[1]}" if result else "return"
    return "\n".join(
        [f"func.func @{name}({arguments}){f' -> {result[1]}' if result else ''} {{", *lines, returned, "}\n"]
    )


def error_of(model, *args, **options):
    with pytest.raises(tosashape.ShapeConflict) as raised:
        tosashape.solve(tosashape.parse(model) if isinstance(model, str) else tosashape.load(model), *args, **options)
    return raised.value


def conflict_of(model, *args, **options):
    (conflict,) = error_of(model, *args, **options).conflicts
    return conflict


def lines_of(conflict):
    return [step.location.line for step in conflict.steps]


@needs_shared
def test_resnet50_at_224_names_the_convolution():
    conflict = conflict_of(MODELS / "tflite/resnet50.dynamic.mlir", "arg0:1x224x224x3")
    assert conflict.message == "input height 224 does not fit this 'tosa.conv2d'"
    assert (conflict.location.line, conflict.blame) == (118, "override")
    assert [step.rule for step in conflict.steps] == ["--input", "conv2d.stride"]
    assert "224 + 3 + 3 padding - 7 kernel = 223" in conflict.steps[-1].text
    assert conflict.accepted == ["H % 32 == 1", "W % 32 == 1"]
    assert conflict.suggestions == [{"arg0": (1, 225, 225, 3)}, {"arg0": (1, 193, 193, 3)}]
    assert "--padding symmetric" in conflict.advice[-1]


def test_unet_at_100_names_the_third_pool():
    conflict = conflict_of(UNET, "arg0:1x3x100x100")
    assert (conflict.location.line, conflict.steps[-1].op) == (57, "tosa.max_pool2d_adaptive")
    assert {47, 52} < set(lines_of(conflict))
    assert conflict.suggestions == [{"arg0": (1, 3, 96, 96)}, {"arg0": (1, 3, 104, 104)}]
    assert "--padding" not in str(conflict)  # the skip connection would fail instead


@needs_shared
def test_a_binary_file_names_operators_and_tensors():
    conflict = conflict_of(MODELS / "executorch/unet.dynamic.tosa", "x:1x3x100x100")
    assert set(lines_of(conflict)) == {None}
    assert "MAX_POOL2D_ADAPTIVE 'tosa_max_pool2d_adaptive_default_2': error: input height 100" in str(conflict)
    assert not any("%" in step.text for step in conflict.steps)
    assert conflict.suggestions[0] == {"arg0": (1, 3, 96, 96)}


def test_only_the_dim_at_fault_changes():
    conflict = conflict_of(ROOT / "tests/data/cases/pool_remainder.mlir", "arg0:1x60x59x5")
    assert conflict.suggestions == [{"arg0": (1, 60, 58, 5)}, {"arg0": (1, 60, 60, 5)}]


@pytest.mark.parametrize(
    ("facts", "sizes"),
    [
        ({"inputs": "arg0:1x3x97x103"}, [(96, 104), (96, 96), (104, 104)]),
        ({"inputs": "arg0:1x3x3x8"}, [(8, 8)]),
        ({"inputs": "arg0:?x3x100x96"}, [(96, 96), (104, 96)]),
        ({"inputs": "arg0:1x4x96x96"}, [(96, 96)]),
        ({"inputs": "arg0:3x96x96"}, [(96, 96)]),
        ({"inputs": "arg0:1x3x96x104", "assume": "H == W"}, [(96, 96), (104, 104)]),
        ({"inputs": "arg0:1x3x100x100", "assume": "H > 100"}, [(104, 96), (104, 104)]),
        ({"results": "0:1x2x100x96"}, [(96, 96), (104, 96)]),
        ({"set": {"H": 102, "W": 16}}, [(104, 16), (96, 16)]),
        ({"shapes": "%49:1x25x24x16"}, [(96, 96), (104, 96)]),
        ({"inputs": "arg0:1x3x100x96", "engine": "z3"}, [(96, 96), (104, 96)]),
    ],
    ids=str,
)
def test_any_kind_of_fact_is_blamed_and_moved(facts, sizes):
    conflict = error_of(UNET, **facts).conflicts[0]
    assert conflict.blame == "override"
    assert any(step.rule and step.rule.startswith("--") for step in conflict.steps)
    assert conflict.suggestions == [{"arg0": (1, 3, *size)} for size in sizes]


def test_the_flags_can_be_pasted():
    error = error_of(UNET, "arg0:?x3x100x?", set={"W": 20})
    (advice,) = [text for text in error.conflicts[0].advice if text.startswith("nearest")]
    flags = shlex.split(advice.partition(": ")[2].split(", or ")[0])
    assert flags == ["-i", "arg0:?x3x96x?", "--set", "W=16"]
    assert cli("show", UNET, *flags).returncode == 0


def test_an_invalid_point_is_explained():
    with pytest.raises(tosashape.ShapeConflict) as raised:
        tosashape.solve(tosashape.load(UNET)).at(N=1, H=100, W=96)
    assert raised.value.conflicts[0].suggestions[0] == {"arg0": (1, 3, 96, 96)}


@pytest.mark.parametrize("wrong", [1, 3])
@pytest.mark.parametrize("count", [8, 20])
def test_the_fewest_inputs_change(count, wrong):
    types = "(tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>"
    lines = [f"%a{at}s = tosa.add %a{at}, %a{at - 1}{'s' * (at > 1)} : {types}" for at in range(1, count)]
    text = function(", ".join(f"%a{at}: tensor<?xf32>" for at in range(count)), *lines)
    error = error_of(text, [[10]] * (count - wrong) + [[12]] * wrong)
    assert error.conflicts[0].suggestions[0] == {f"arg{at}": (10,) for at in range(count)}


def test_a_cause_3000_ops_away_takes_few_steps():
    lines = [f"%{at + 1} = tosa.abs %{at} : ({IMAGE}) -> {IMAGE}" for at in range(3000)]
    conflict = conflict_of(function(f"%0: {IMAGE}", *lines, pool("%end", "%3000", 2)), [[1, 7, 8, 4]])
    assert lines_of(conflict) == [1, 3001, 3002]
    assert conflict.steps[1].text == "3000 ops carry 7 along, to dim 1 of %3000"
    assert len(conflict.steps[1].ops) == len(conflict.steps[1].values) == 3000


def test_a_long_computation_keeps_to_8_steps():
    lines = [pool(f"%{at + 1}", f"%{at}", 2) for at in range(20)]
    conflict = conflict_of(function(f"%0: {IMAGE}", *lines), [[1, 2**19, 2**20, 4]])
    assert lines_of(conflict) == [1, 15, 16, 17, 18, 19, 20, 21]
    assert conflict.steps[1].text == "after 14 ops, dim 1 of %14 is 32"
    assert sum(len(step.ops) for step in conflict.steps) == 20


def test_a_stale_type_is_named_with_the_type_that_would_fit():
    text = function(
        "%a: tensor<?x3x5xf32>",
        "%0 = tosa.abs %a : (tensor<?x3x5xf32>) -> tensor<?x4x6xf32>",
        "%1 = tosa.exp %0 : (tensor<?x4x6xf32>) -> tensor<?x3x5xf32>",
    )
    conflict = conflict_of(text, [[2, 3, 5]])
    assert (conflict.blame, conflict.location.line, conflict.suggestions) == ("annotation", 2, [])
    assert conflict.advice[0] == "%0 would fit as tensor<?x3x5xf32>"


def test_a_changed_signature_is_one_cause():
    conflict = conflict_of(EXAMPLES / "stale.mlir")
    assert conflict.message.startswith("%arg0 is used as tensor<1x8xf32>, but")
    assert "--forget" in conflict.advice[-1]


def test_a_type_is_blamed_where_a_later_op_fails():
    text = function(f"%a: {IMAGE}", f"%0 = tosa.abs %a : ({IMAGE}) -> tensor<1x7x?x4xf32>", pool("%1", "%a", 2))
    conflict = conflict_of(text)
    assert (conflict.blame, conflict.location.line, conflict.steps[-1].rule) == ("annotation", 2, "max_pool2d.stride")
    assert conflict.advice[0] == "%0 would fit as tensor<1x?x?x4xf32>"


def test_a_program_that_no_input_fits():
    padded = pool("%1", "%a", 2).replace("0, 0, 0, 0", "1, 0, 0, 0")
    conflict = conflict_of(function(f"%a: {IMAGE}", pool("%0", "%a", 2), padded), [[1, 8, 8, 4]])
    assert (conflict.blame, conflict.accepted, conflict.suggestions) == ("program", None, [])
    assert [step.rule for step in conflict.steps[-2:]] == ["max_pool2d.stride"] * 2
    assert lines_of(conflict)[-2:] == [2, 3]


def test_independent_conflicts_come_in_one_run():
    text = function(
        "%a: tensor<?x3xf32>, %b: tensor<3xf32>, %c: tensor<?x4xf32>, %d: tensor<?x?xf32>",
        "%0 = tosa.abs %a : (tensor<?x3xf32>) -> tensor<?x4xf32>",
        "%1 = tosa.add %0, %a : (tensor<?x4xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>",
        "%2 = tosa.add %a, %b : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>",
        "%3 = tosa.abs %c : (tensor<?x4xf32>) -> tensor<?x4x1xf32>",
        "%4 = tosa.transpose %c {perms = array<i32: 0, 0>} : (tensor<?x4xf32>) -> tensor<?x?xf32>",
        "%5 = tosa.reduce_sum %c {axis = 7 : i32} : (tensor<?x4xf32>) -> tensor<?x?xf32>",
        "%6 = tosa.add %c, %d : (tensor<?x4xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>",
        result=("%c", "tensor<?x4xf32>"),
    ).replace("-> tensor<?x4xf32> {", "-> tensor<?x5xf32> {")
    conflicts = error_of(text, {"arg3": (1, 3)}).conflicts
    assert [(each.location.line, each.blame) for each in conflicts] == [
        (2, "annotation"),
        (4, "program"),
        (5, "annotation"),
        (6, "program"),
        (7, "program"),
        (1, "annotation"),
        (8, "override"),
    ]
    assert conflicts[2].advice == ["%3 would fit as tensor<?x4xf32>"]


def test_two_wrong_inputs_share_their_way_out():
    text = function(f"%a: {IMAGE}, %b: {IMAGE}", pool("%0", "%a", 2), pool("%1", "%0", 2), pool("%2", "%b", 3))
    first, second = error_of(text, [[1, 7, 7, 4], [1, 7, 6, 4]]).conflicts
    assert (first.location.line, second.location.line) == (2, 4)
    assert first.suggestions == second.suggestions
    assert first.suggestions[0] == {"arg0": (1, 8, 8, 4), "arg1": (1, 6, 6, 4)}


def test_a_constant_that_many_ops_share_is_one_cause():
    shape = "%s = tosa.const_shape {values = dense<[5]> : tensor<1xindex>} : () -> !tosa.shape<1>"
    lines = [f"%{at} = tosa.reshape %a, %s : (tensor<2x2xf32>, !tosa.shape<1>) -> tensor<?xf32>" for at in range(30)]
    conflict = conflict_of(function("%a: tensor<2x2xf32>", shape, *lines))
    assert lines_of(conflict) == [1, 2, 3]
    assert conflict.message.endswith("2 x 2 is 4 and 5 is 5")


def test_the_search_has_an_end():
    lines = [f"%{at} = tosa.abs %a : (tensor<1xf32>) -> tensor<{at + 2}xf32>" for at in range(50)]
    conflicts = error_of(function("%a: tensor<1xf32>", *lines)).conflicts
    assert len(conflicts) == 20
    assert "stopped" in conflicts[-1].advice[-1]


@pytest.mark.parametrize(
    ("text", "options", "advice"),
    [
        (one_op("add", ["2x3xf32", "3xf32"]), {"spec": "1.0"}, "--equalize-ranks"),
        (one_op("matmul", ["1x2x3xf32", "5x3x4xf32", "1xf32", "1xf32"]), {"spec": "1.0"}, "--spec 1.1"),
        (one_op("abs", ["65536x65536xf32"]), {"level": "8k"}, "without --level"),
    ],
    ids=["ranks", "spec", "level"],
)
def test_an_option_that_would_help_is_named(text, options, advice):
    assert any(advice in note for note in conflict_of(text, **options).advice)


def test_an_option_that_would_not_help_is_not():
    assert "--equalize-ranks" not in str(conflict_of(one_op("add", ["2x3xf32", "4xf32"]), spec="1.0"))


DOWN = function(f"%x: {IMAGE}", pool("%0", "%x", 2, "loc(#pool)"), name="down", result=("%0", IMAGE))
LOCATIONS = '#file = loc("net.py":3:1)\n#pool = loc(fused[#file, "encoder/pool"(#file), #pool])\n'


def test_the_story_goes_through_calls():
    calls = [f"%{at + 1} = call @down(%{at}) : ({IMAGE}) -> {IMAGE}" for at in range(2)]
    conflict = conflict_of(DOWN + function(f"%0: {IMAGE}", *calls) + LOCATIONS, [[1, 6, 8, 4]])
    assert [line for line in lines_of(conflict) if line != 6] == [5, 2, 7, 2]
    assert (conflict.blame, conflict.steps[-1].layer) == ("override", "encoder/pool")
    assert conflict.suggestions == [{"arg0": (1, 4, 8, 4)}, {"arg0": (1, 8, 8, 4)}]


def test_a_conflict_where_neither_branch_can_run():
    text = function(
        f"%a: {IMAGE}, %p: tensor<i1>",
        f"%0 = tosa.cond_if %p : tensor<i1> -> {IMAGE} {{",
        pool("%1", "%a", 2),
        f"tosa.yield %1 : {IMAGE} }} else {{",
        pool("%2", "%a", 3),
        f"tosa.yield %2 : {IMAGE} }}",
    )
    conflict = conflict_of(text, [[1, 7, 6, 4]])
    assert (conflict.blame, lines_of(conflict)) == ("override", [1, 3])
    assert conflict.advice[0].startswith("the other branch cannot run either")
    assert conflict.suggestions[0]["arg0"] == (1, 6, 6, 4)


def test_a_rule_that_needs_numbers_is_explained_too():
    @tosashape.rule("my.op", operands="input")
    def small(op):
        (size,) = op.operand(0, rank=1)
        op.require("small", int(size) < 5)
        return (size,)

    conflict = conflict_of(one_op("my.op", ["?xf32"]), [[7]], rules=[small])
    assert (conflict.blame, [step.rule for step in conflict.steps][::2]) == ("override", ["--input", "my.op.small"])


def test_a_line_of_weights_is_cut():
    weights = f'"tosa.const"() <{{values = dense<"0x{"00" * 4_000_000}"> : tensor<1000x1000xf32>}}>'
    text = function(
        "%a: tensor<1x7xf32>",
        f"%w = {weights} : () -> tensor<1000x1000xf32>",
        "%0 = tosa.add %a, %w : (tensor<1x7xf32>, tensor<1000x1000xf32>) -> tensor<?x?xf32>",
    )
    error = error_of(text)
    assert 2 in lines_of(error.conflicts[0])
    assert len(str(error)) < 2000


def test_json_and_diagnostics():
    done = cli("show", UNET, "-i", "arg0:1x3x100x100", "--json")
    (conflict,) = json.loads(done.stdout)["conflicts"]
    assert (done.returncode, conflict["blame"]) == (1, "override")
    assert conflict["suggestions"][0] == {"arg0": [1, 3, 96, 96]}
    last = conflict["steps"][-1]
    assert (last["line"], last["column"], last["rule"]) == (57, 11, "max_pool2d_adaptive.stride")
    assert done.stderr.startswith(f"{UNET}:57:11: error: {conflict['message']}\n")
    assert f"{UNET}:57:11: note: {last['text']} [{last['rule']}]\n" in done.stderr
    assert "\033" not in done.stderr


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal(no_color):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "tosashape", "show", UNET, "-i", "arg0:1x4x8x8"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(command, stderr=theirs, env=environment, check=False)
    text = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert "error" in text
    assert [mark in text for mark in ("\033[1;31merror", "\033[1;36mnote", "\033[1;32m^")] == [not no_color] * 3


def test_a_run_without_a_conflict_loads_no_tracking():
    done = cli("infer", UNET, "-i", "arg0:1x3x96x96", env={"PYTHONVERBOSE": "1"})
    loaded = {line.split("'")[1] for line in done.stderr.splitlines() if line.startswith("import 'tosashape.")}
    assert "tosashape.solver.walk" in loaded
    assert not [name for name in loaded if name.startswith("tosashape.solver.explanation")]


def mean(size="?", factor="dense<0.25> : tensor<1x1xf32>", summed="tensor<1x?xf32>"):
    type = factor.partition(" : ")[2]
    return function(
        f"%a: tensor<1x{size}xf32>",
        f'%k = "tosa.const"() <{{values = {factor}}}> : () -> {type}',
        f"%0 = tosa.abs %a : (tensor<1x{size}xf32>) -> {summed}",
        f"%1 = tosa.reduce_sum %0 {{axis = 1 : i32}} : ({summed}) -> tensor<1x1xf32>",
        f"%2 = tosa.mul %k, %1 : ({type}, tensor<1x1xf32>) -> tensor<?x?xf32>",
    )


@pytest.mark.parametrize("inputs", [(), [[1, 9]]], ids=str)
def test_a_baked_mean_is_warned_of(inputs):
    (warning,) = solve(mean(), inputs).warnings
    assert warning.location.line == 2
    assert "line 4" in warning.message and "line 5" in warning.message


@pytest.mark.parametrize("inputs", [(), [[1, 4]]], ids=str)
def test_a_mean_over_a_fixed_axis_is_right(inputs):
    assert solve(mean("4"), inputs).warnings == []


def test_weights_are_no_mean():
    assert solve(mean(factor="dense<[[1.0, 2.0]]> : tensor<1x2xf32>")).warnings == []


@needs_shared
def test_warnings_on_real_exports():
    done = cli("show", MODELS / "tflite/resnet50.dynamic.mlir", "-i", "arg0:1x225x225x3")
    assert done.returncode == 0
    assert done.stderr.count("warning:") == 1 and "resnet50.dynamic.mlir:7:10: warning:" in done.stderr
    for name in ("tflite/resnet50.dynbatch.mlir", "executorch/resnet18.dynamic.mlir"):  # this one counts at run time
        assert tosashape.solve(tosashape.load(MODELS / name)).warnings == []


def test_a_declared_input_that_a_stride_cannot_take_is_blamed():
    text = function("%a: tensor<1x7x8x4xf32>", pool("%0", "%a", 2).replace(f"({IMAGE})", "(tensor<1x7x8x4xf32>)"))
    conflict = conflict_of(text)
    assert conflict.blame == "annotation"
    assert conflict.advice[0] == "%a would fit as tensor<1x6x8x4xf32> or tensor<1x8x8x4xf32>"
    assert (
        conflict_of(text.replace(f"-> {IMAGE}", "-> tensor<1x3x4x4xf32>")).advice[0].endswith("as tensor<1x6x8x4xf32>")
    )


def test_inputs_that_disagree_are_the_program_s_fault():
    types = "tensor<?x3xf32>", "tensor<?x4xf32>"
    add = f"%0 = tosa.add %a, %b : ({', '.join(types)}) -> tensor<?x?xf32>"
    conflict = conflict_of(function("%a: {}, %b: {}".format(*types), add))
    assert conflict.blame == "program"
    assert conflict.advice[-1] in ("%a would fit as tensor<?x4xf32>", "%b would fit as tensor<?x3xf32>")


def test_the_type_that_would_fit_has_the_sizes_that_static_inputs_give():
    concat = "%0 = tosa.concat %a, %a {axis = 0 : i32} : (tensor<4xf32>, tensor<4xf32>) -> tensor<9xf32>"
    assert conflict_of(function("%a: tensor<4xf32>", concat)).advice[0] == "%0 would fit as tensor<8xf32>"


def test_an_assumption_is_told_in_numbers_and_has_a_way_out():
    conflict = conflict_of(UNET, assume="H == W == 100")
    assert conflict.message.startswith("--assume 'H == W == 100' does not fit")
    assert "25 + 0 + 0 padding" in conflict.steps[-1].text
    assert conflict.advice[-1].endswith("-i arg0:1x3x96x96, or -i arg0:1x3x104x104")


def test_a_conflict_can_go_to_another_process():
    error = error_of(UNET, "arg0:1x3x100x100")
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.to_json()) == (type(error), str(error), error.to_json())
    with pytest.raises(tosashape.UsageError, match="without its model"):
        copy.to_smtlib()


def test_a_layer_is_named_through_numbered_aliases():
    locations = '#loc1 = loc("net.py":3:1)\n#loc2 = loc("stem"(#loc1))\n#loc3 = loc(callsite(#loc2 at #loc1))\n'
    text = function(f"%x: {IMAGE}", pool("%0", "%x", 2, "loc(#loc3)")) + locations
    assert conflict_of(text, [[1, 7, 8, 4]]).steps[-1].layer == "stem"


def test_each_function_has_its_own_conflict():
    text = "".join(function(f"%a: {IMAGE}", pool("%0", "%a", size), name=f"by{size}") for size in (2, 3))
    with pytest.raises(tosashape.ShapeConflict) as raised:
        solve(text).at(H=7, W=6)
    assert [conflict.function for conflict in raised.value.conflicts] == ["by2", "by3"]
    assert "--set H=9 --set W=6 --function by3" in str(raised.value)


def test_an_input_type_that_breaks_many_ops_is_one_cause():
    static = "tensor<1x7x6x4xf32>"
    pools = [pool(f"%{size}", "%a", size).replace(f"({IMAGE})", f"({static})") for size in (2, 3)]
    assert conflict_of(function(f"%a: {static}", *pools)).advice[0].startswith("%a would fit as tensor<1x6x6x4xf32>")


def test_two_flags_for_one_input_give_a_hint_with_one():
    done = cli("show", UNET, "-i", "x:1x3x8x8", "-i", "arg0:1x3x16x16")
    assert done.stderr.endswith("nearest valid inputs: -i arg0:1x3x8x8, or -i arg0:1x3x16x16\n")


def test_a_result_that_another_block_returns_can_conflict():
    with pytest.raises(tosashape.ShapeConflict, match="result0 is"):
        solve((ROOT / "tests/data/cases/blocks.mlir").read_text(), results="0:?x5")
