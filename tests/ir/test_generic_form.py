"""`--generic`. LLVM's own tools say what each custom form means."""

import re

import pytest
from rule_cases import BY_NAME
from spellings import sample

import tosashape
from support import MANIFEST, MODELS, cli, needs_shared, one_op, run_tool, toolchain, verified
from tosashape.ir.formats.text.generic_form import generic_form

CUSTOM_OP = re.compile(r"(?m)(?:= |^ *)tosa\.")
MARKER = "// -----\n"
OPTIONS = {
    "argmax": {"nan_mode": "#tosa.nan_mode<IGNORE>"},
    "maximum": {"nan_mode": "#tosa.nan_mode<IGNORE>", "my.note": '"kept"'},
    "conv2d": {"local_bound": "true", "my.note": [1]},
    "cast": {"input_unsigned": "false"},
}


def generic(text):
    """With no refinement. A second run must change nothing."""
    once = tosashape.Model(generic_form(tosashape.parse(text).module))
    assert generic_form(once.module).text == once.source.text
    assert not CUSTOM_OP.search(once.text)
    return once.text


def meaning(text, tool, *flags):
    return verified(text, tool, "--mlir-print-op-generic", *flags)


def printed_ops(tool):
    """Each op that the tool has, in its custom form."""
    programs = [case.program(name, OPTIONS.get(name)) for name, case in BY_NAME.items()]
    programs.append(one_op("custom", ["2xf32"], "2xf32", 'operator_name="a", domain_name="b", implementation_attrs=""'))
    parts = run_tool(tool, MARKER.join(programs), "--split-input-file").stdout.split(MARKER)
    return [part for part in parts if part.strip()]


@pytest.mark.parametrize(("tool", "least"), [("mlir-opt-22", 80), ("tosa-opt", len(BY_NAME) + 1)])
def test_each_op_means_what_its_custom_form_did(tool, least):
    parts = printed_ops(tool)
    assert len(parts) >= least
    ours, theirs = MARKER.join(map(generic, parts)), MARKER.join(parts)
    assert meaning(ours, tool, "--split-input-file") == meaning(theirs, tool, "--split-input-file")


def test_each_release_reads_the_others_ops():
    parts = printed_ops("mlir-opt-22")
    in_24 = verified(MARKER.join(map(generic, parts)), "tosa-opt", "--split-input-file").split(MARKER)
    back = verified(MARKER.join(map(generic, in_24)), "mlir-opt-22", "--split-input-file")
    assert back == MARKER.join(parts)


@pytest.mark.parametrize("tool", ["mlir-opt-22", "tosa-opt"])
def test_control_flow_and_variables_keep_their_meaning_comments_and_locations(tool):
    ours = generic(text := sample("regions"))
    assert meaning(ours, tool) == meaning(text, tool)
    for kept in (r"// \w+", r'loc\("\w+"\)', r"%[\w#]+"):
        assert set(re.findall(kept, ours)) == set(re.findall(kept, text))


@pytest.mark.parametrize(
    ("era", "tool"), [("llvm19", "mlir-opt-19"), ("llvm22", "mlir-opt-22"), ("llvm24", "tosa-opt")]
)
def test_an_era_keeps_its_meaning(era, tool):
    assert meaning(generic(sample(era)), tool) == meaning(sample(era), tool)


def test_only_the_op_changes():
    def program(op):
        line = f'%y = {op} : (tensor<2xf32>) -> tensor<1xf32> loc("y")'
        return f"func.func @f(%x: tensor<2xf32>) {{\r\n  {line}\r\n return }}"

    before = "tosa.reduce_max %x axis(0) // why\r\n nan_mode<IGNORE> {my.note}"
    after = '"tosa.reduce_max"(%x) {axis = 0 : i32, // why\r\n nan_mode = #tosa.nan_mode<IGNORE>, my.note}'
    assert generic(program(before)) == program(after)


@pytest.mark.parametrize("tool", ["mlir-opt-22", "tosa-opt"])
def test_llvm_21s_strings_and_variables_become_todays(tool):
    text = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      tosa.variable @a = dense<1.0> : tensor<2xf32>
      "tosa.variable"() <{name = "b", type = f32, var_shape = dense<2> : tensor<1xindex>}> : () -> ()
      %0 = tosa.variable_read @b : tensor<2xf32>
      %1 = tosa.maximum %x, %0 {nan_mode = "IGNORE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      %2 = "tosa.minimum"(%1, %0) <{nan_mode = "IGNORE"}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      return %2 : tensor<2xf32>
    }"""
    printed = meaning(generic(text), tool)
    assert printed.count("#tosa.nan_mode<IGNORE>") == 2
    assert re.findall(r'sym_name = "(\w+)"', printed) == ["a", "b", "main"]


@pytest.mark.parametrize("tools", [("mlir-opt-22", "tosa-opt"), ("tosa-opt", "mlir-opt-22")])
def test_booleans_in_hex_cross_between_releases(tools):
    mask = str([at % 3 == 0 for at in range(203)]).lower()
    text = one_op("logical_not", [("203xi1", mask)], "203xi1")
    assert '"0x' in (printed := verified(text, tools[0]))
    assert verified(generic(printed), tools[1]) == verified(text, tools[1])


def test_ops_inside_another_dialects_region_are_found():
    text = """func.func @main(%x: tensor<2xf32>, %p: i1) -> tensor<1xf32> {
      %r = scf.execute_region -> tensor<1xf32> {
        %0 = tosa.reduce_max %x {axis = 0 : i32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<1xf32>
        %1 = arith.addf %0, %0 {tosa.note = "tosa.abs %x", tosa.flag} : tensor<1xf32> // tosa.abs %x
        scf.yield %1 : tensor<1xf32>
      }
      return %r : tensor<1xf32>
    }"""
    changed = [new for old, new in zip(text.split("\n"), generic(text).split("\n"), strict=True) if new != old]
    assert len(changed) == 1
    assert meaning(generic(text), "mlir-opt-22") == meaning(text, "mlir-opt-22")


def test_the_command_needs_no_tool_and_warns_of_an_old_era(tmp_path):
    done = cli("infer", "-", "--generic", stdin=sample("llvm22"), env={"PATH": str(tmp_path)})
    assert done.stdout == tosashape.solve(tosashape.parse(sample("llvm22"))).apply(generic=True).text
    assert not CUSTOM_OP.search(done.stdout)
    assert "before TOSA 1.0" in cli("infer", "-", "--generic", stdin=sample("llvm19")).stderr


def test_tosa_opt_reads_a_cast_that_comes_first():
    text = verified(one_op("abs", ["?xf32"], "?xf32"))
    solution = tosashape.solve(tosashape.parse(text), "arg0:3")
    assert "tensor.cast" in verified(generic(solution.apply(keep_signature=True, generic=True).text), "tosa-opt")


@needs_shared
@pytest.mark.parametrize(
    "entry", [each for each in MANIFEST if each["file"].endswith(".mlir")], ids=lambda e: e["file"]
)
def test_a_real_model_keeps_its_meaning(entry):
    text = (MODELS / entry["file"]).read_text()
    assert meaning(generic(text), toolchain(entry)) == meaning(text, toolchain(entry))
