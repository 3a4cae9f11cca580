"""`--static`, `--spec` and `--annotate`; and every rewrite over the real exports."""

import os

import pytest

import tosashape
from support import EXAMPLES, MANIFEST, MODELS, cli, needs_shared, one_op, run_tool, solve, texts, toolchain, verified
from tosashape import rewrites

UNET = EXAMPLES / "unet.dynamic.mlir"
VALIDATE = "--tosa-validate=strict-op-spec-alignment"


def missing(text, *args, **options):
    return [fact.name for fact in rewrites.missing_facts(solve(text, *args, **options))]


def test_static_names_what_is_missing_and_its_example_works(tmp_path):
    (out := tmp_path / "out.mlir").write_text("before")
    done = cli("infer", UNET, "--static", "--set", "N=1", "-o", out)
    assert (done.returncode, out.read_text()) == (1, "before")
    assert "2 facts are missing: H, W" in done.stderr
    assert cli("infer", UNET, "--static", "--set", "N=1", *done.stderr.split()[-2:], "-o", out).returncode == 0
    assert "?" not in out.read_text()


def test_a_fact_that_follows_from_the_others_is_not_asked_for():
    text = one_op("abs", ["?x?xf32"])
    assert missing(text, "arg0:AxB", assume="A*B == 12") == ["A"]
    assert missing(text, "arg0:AxB", assume="A <= B") == ["A", "B"]
    assert missing(text, "arg0:[A, 2*A + 1]") == ["A"]
    assert missing(one_op("abs", ["*xf32"])) == ["the rank of arg0"]
    assert missing(text, "arg0:2x3") == []


def test_static_says_what_no_input_can_fix():
    with pytest.raises(rewrites.MissingFacts, match=r"dim 0 of %r0: there is no rule for 'my\.op'"):
        solve(one_op("my.op", ["2xf32"], "?xf32")).apply(static=True)
    with pytest.raises(rewrites.MissingFacts, match=r"%v0 would keep the type tensor<\?xf32>"):
        solve(one_op("abs", ["?xf32"]), "arg0:2").apply(static=True, keep_signature=True)
    region = '"my.op"() ({ %x = "my.inner"() : () -> tensor<?xf32> }) : () -> ()'
    assert solve(ABS.replace("return", "// tensor<?xf32>\nreturn")).apply(static=True)
    with pytest.raises(rewrites.MissingFacts, match=r"begins tensor<\?"):
        solve(ABS.replace("return", f"{region}\nreturn")).apply(static=True)


def test_spec_1_0_stamps_what_tosa_opt_validates():
    done = cli("infer", UNET, "-i", "arg0:1x3x16x16", "--spec", "1.0")
    assert (done.returncode, done.stderr) == (0, "")
    assert 'tosa.fbs_version = "1.0.0"' in done.stdout
    assert solve(done.stdout).spec == "1.0"
    assert cli("infer", "-", "--spec", "1.0", stdin=done.stdout).stdout == done.stdout
    verified(done.stdout, "tosa-opt", VALIDATE)
    unfolded = cli("infer", UNET, "-i", "arg0:1x3x16x16", "--spec", "1.0", "--no-fold")
    assert "warning: TOSA 1.0 has no 'tosa.max_pool2d_adaptive'" in unfolded.stderr
    assert run_tool("tosa-opt", unfolded.stdout, VALIDATE).returncode == 1


ABS = one_op("abs", ["2xf32"], "2xf32")
KEPT = 'level = "8k", profiles = [pro_fp], extensions = [fft'
TARGET = f'#tosa.target_env<specification_version = "1.1.draft", {KEPT}, shape]>'


@pytest.mark.parametrize(
    "text",
    [
        ABS,
        f"{ABS}#a = 1\n{ABS.replace('main', 'other')}",
        f"module @m {{\n{ABS}}}",
        f'"builtin.module"() ({{\n{ABS}}}) : () -> ()',
        f"#target = {TARGET}\nmodule attributes {{tosa.target_env = #target}} {{\n{ABS}}}",
    ],
)
def test_any_module_can_be_stamped(text):
    stamped = rewrites.stamp(solve(text, spec="1.0")).text
    assert solve(stamped).spec == "1.0"
    for verifier in "mlir-opt-22", "tosa-opt":
        printed = verified(stamped, verifier, VALIDATE)
        assert 'specification_version = "1.0"' in printed
        assert (f"{KEPT}]" in printed) == (TARGET in text)


def test_ops_that_1_0_lacks_are_listed_and_an_old_file_gets_no_stamp():
    assert rewrites.ops_outside(tosashape.parse(ABS)) == []
    ((location, reason),) = rewrites.ops_outside(tosashape.parse(one_op("tensor.cast", ["2xf32"])))
    assert (location.line, reason) == (2, "TOSA 1.0 has no 'tensor.cast'")
    old = one_op("reshape", ["2xf32"], "1x2xf32", "new_shape = array<i64: 1, 2>")
    done = cli("infer", "-", "--spec", "1.0", stdin=old)
    assert done.stdout == old
    assert "as it was before TOSA 1.0" in done.stderr


ANNOTATED = """func.func @main(%p: tensor<i1>, %x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = tosa.abs %x {note = "a, b}"} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = tosa.cond_if %p : tensor<i1> -> tensor<?x4xf32> {
    %2 = arith.negf %0 : tensor<?x4xf32>
    tosa.yield %2 : tensor<?x4xf32>
  } else {
    tosa.yield %0 : tensor<?x4xf32>
  }
  %3 = tosa.while_loop (%i = %1) : (tensor<?x4xf32>) -> tensor<?x4xf32> {
    tosa.yield %p : tensor<i1>
  } do {
  ^bb0(%i: tensor<?x4xf32>):
    tosa.yield %i : tensor<?x4xf32>
  }
  return %3 : tensor<?x4xf32>
}
"""


@pytest.mark.parametrize("generic", [False, True])
def test_annotations_verify_and_are_replaced_by_a_second_run(generic):
    text = verified(ANNOTATED, "mlir-opt-22", "--mlir-print-op-generic") if generic else ANNOTATED
    once = solve(text, "arg1:Nx4", assume="N % 2 == 0").apply(annotate=True).text
    assert solve(once, "arg1:Nx4", assume="N % 2 == 0").apply(annotate=True).text == once
    printed = verified(once)
    assert printed.count('tosashape.shapes = ["[N, 4]"]') == 4
    assert 'tosashape.conditions = ["N % 2 == 0"]' in printed
    assert 'note = "a, b}"' in printed
    static = verified(solve(once, "arg1:2x4").apply(annotate=True).text)
    assert "tosashape.shapes" not in static
    assert 'tosashape.inputs = ["[]", "[2, 4]"]' in static


REWRITES = {
    "ranks": ({"equalize_ranks": True}, {"equalize_ranks": True}),
    "reassociate": ({}, {"reassociate": True}),
    "annotate": ({}, {"annotate": True}),
    "stamp": ({"spec": "1.0"}, {"stamp": True}),
}
SAMPLE = ("executorch/bert_core.dynamic", "tflite/espcn.dynbatch", "torch-mlir/bert_core.dynseq")
FILES = [entry["file"] for entry in MANIFEST if entry["file"].endswith(".mlir")]


@needs_shared
@pytest.mark.parametrize("rewrite", REWRITES)
@pytest.mark.parametrize("file", [f for f in FILES if os.environ.get("TOSASHAPE_ALL_MODELS") or f.startswith(SAMPLE)])
def test_a_rewritten_export_verifies_and_keeps_its_shapes(file, rewrite):
    solving, writing = REWRITES[rewrite]
    solution = tosashape.solve(tosashape.load(MODELS / file), **solving)
    text = solution.apply(**writing).text
    again = solve(text)
    assert texts(again.inputs + again.results) == texts(solution.inputs + solution.results)
    verified(text, toolchain({"file": file}))


def test_the_missing_facts_are_the_fewest():
    # A and B together are enough, and neither can be left out; but C alone fixes both.
    tied = " or ".join(
        f"(A == {a} and B == {b} and C == {c})" for a, b, c in [(1, 1, 5), (1, 2, 2), (2, 1, 9), (2, 2, 4)]
    )
    assert missing(one_op("abs", ["?x?x?xf32"]), "arg0:AxBxC", assume=tied) == ["C"]
