"""The z3 command answers an exported script as we do."""

import re

import pytest
from rule_cases import BY_NAME
from rule_cases_beyond import BROKEN_PROGRAMS

import tosashape
from support import EXAMPLES, MODELS, ROOT, cli, needs_shared, one_op, run_tool, solve

UNET = EXAMPLES / "unet.dynamic.mlir"


def z3_says(script):
    done = run_tool("z3", script, "-in", "-T:60")
    assert done.returncode == 0, done.stdout
    return done.stdout


def assert_agrees(model, *facts, **options):
    try:
        answer, expected = tosashape.solve(model, *facts, **options), "sat"
    except tosashape.ShapeConflict as conflict:
        answer, expected = conflict, "unsat"
    said = z3_says(answer.to_smtlib())
    assert said.split()[0] == expected
    return said


@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "data" / "cases").glob("*.mlir")), ids=lambda path: path.stem)
def test_cases(path):
    assert_agrees(tosashape.load(path))


@needs_shared
@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("tflite/resnet50.dynamic", "arg0:1x224x224x3"),
        ("tflite/resnet50.dynamic", "arg0:1x225x225x3"),
        ("torch-mlir/espcn.dynamic", ""),
        ("executorch/llama32_kv_core.dynamic", ""),
        ("executorch/llama32_kv_core.dynamic", "arg0:1x5x8,arg3:2x6x72"),
    ],
)
def test_real_models(name, inputs):
    assert_agrees(tosashape.load(MODELS / f"{name}.mlir"), inputs)


@pytest.mark.parametrize("shape", ["1x3x96x96", "1x4x96x96", "1x3x96", "0x3x8x8", "[n, 3, 8*k + 1, n]"])
def test_given_shapes(shape):
    assert_agrees(tosashape.load(UNET), [shape])


def test_the_core_names_the_fact_and_the_line():
    said = assert_agrees(tosashape.load(UNET), ["1x3x96x100"])
    named, lines = re.findall(r"\|(\w+)\.\w+ line ([0-9]+)", said), UNET.read_text().splitlines()
    assert "--input" in said
    assert named
    assert all(f"tosa.{op} " in lines[int(line) - 1] for op, line in named)


@pytest.mark.parametrize("claim", ["(= (* 2 |%44[1]|) H)", "(>= W 8)", "(= H W)"])
def test_further_assertions_can_name_symbols_and_dims(claim):
    script = tosashape.solve(tosashape.load(UNET)).to_smtlib().partition("(check-sat)")[0]
    assert z3_says(f"{script}(assert (not {claim}))(check-sat)") == ("sat\n" if claim == "(= H W)" else "unsat\n")


def test_names_stay_names():
    text = one_op("abs", ["?x?x?x?xf32"]).replace("\n  return", " // |\\ (assert false)\n  return")
    model = tosashape.parse(text, "a|b\n(assert false).mlir")
    assert assert_agrees(model, ["[div, let, t0, größe]"], assume="div > let > t0 // 2").startswith("sat")


BAD_INDICES = [BY_NAME[name].program(name, BY_NAME[name].broken["axis"]) for name in ("concat", "dim")]
BAD_INDICES += [text for _, requirement, text in BROKEN_PROGRAMS if requirement in ("axis", "index", "shift")]


@pytest.mark.parametrize("text", BAD_INDICES, ids=range(len(BAD_INDICES)))
def test_no_rule_goes_on_from_an_index_out_of_range(text):
    assert assert_agrees(tosashape.parse(text)).startswith("unsat")


def test_an_inexact_script_says_so():
    assert "; Inexact: there is no rule for 'other.thing'" in solve(one_op("other.thing", ["?xf32"])).to_smtlib()


def test_the_command_writes_a_conflict_and_reports_it(tmp_path):
    done = cli("export", UNET, "--smtlib", "--set", "H=100", "-o", tmp_path / "out.smt2")
    assert done.returncode == 1
    assert "error" in done.stderr
    assert z3_says((tmp_path / "out.smt2").read_text()).startswith("unsat")


@pytest.mark.parametrize("command", ["export", "report"])
def test_the_model_is_never_the_output(tmp_path, command):
    (model := tmp_path / "model.mlir").write_bytes(UNET.read_bytes())
    assert cli(command, model, "-o", model).returncode == 2
    assert model.read_bytes() == UNET.read_bytes()
