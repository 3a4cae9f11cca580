"""`tosashape opt`, against the lit tests that were written for `mlir-opt`."""

import io
import re
import shlex
from types import SimpleNamespace
from unittest import mock

import pytest

from support import EXAMPLES, SHARED, needs_shared, one_op, run_tool, verified
from tosashape.cli import main

ABS = one_op("abs", ["?x4xf32"], "?x?xf32")
OVERRIDE = "--tosa-experimental-input-shape=args=arg0:2x4"
UPSTREAM = SHARED / "upstream" / "llvm"


def cli(*args, stdin=""):
    """As support's, but in this process, which is many times quicker."""
    streams = {name: io.TextIOWrapper(io.BytesIO(), write_through=True) for name in ("stdout", "stderr")}
    with mock.patch.multiple("sys", stdin=io.TextIOWrapper(io.BytesIO(stdin.encode())), **streams):
        try:
            status = main(list(map(str, args)))
        except SystemExit as refusal:
            status = refusal.code
    return SimpleNamespace(
        returncode=status, **{name: each.buffer.getvalue().decode() for name, each in streams.items()}
    )


def opt(text, *flags):
    done = cli("opt", *flags, stdin=text)
    assert done.returncode == 0, done.stderr
    return done.stdout


def signature(text):
    return re.search(r"@main(.*) \{", verified(text))[1]


def test_the_override_alone_infers_nothing():
    assert opt(ABS, OVERRIDE) == ABS.replace("?x4", "2x4")


def test_the_override_shields_ops_that_need_the_old_type():
    text = """func.func @main(%a: tensor<?x4xf32>, %p: tensor<i1>) -> tensor<?x4xf32> {
  %0 = arith.addf %a, %a : tensor<?x4xf32>
  %1 = tosa.while_loop (%x = %a) : (tensor<?x4xf32>) -> tensor<?x4xf32> {
    %2 = tosa.abs %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
    tosa.yield %p : tensor<i1>
  } do {
  ^bb0(%x: tensor<?x4xf32>):
    tosa.yield %x : tensor<?x4xf32>
  }
  return %a : tensor<?x4xf32>
}"""
    for form in (text, verified(text, "mlir-opt-22", "--mlir-print-op-generic")):
        assert signature(opt(form, OVERRIDE)) == "(%arg0: tensor<2x4xf32>, %arg1: tensor<i1>) -> tensor<2x4xf32>"


def test_inference_prints_what_upstream_prints():
    text = ABS + ABS.replace("@main", "private @other")
    assert verified(opt(text, "-tosa-infer-shapes", "-")) == verified(text, "mlir-opt-22", "--tosa-infer-shapes")


@pytest.mark.parametrize(
    "flags",
    [
        [OVERRIDE, "--tosa-infer-shapes=convert-function-boundaries"],
        [OVERRIDE[1:], "-tosa-infer-shapes=convert-function-boundaries=true fold-shape-expressions=false"],
        [
            "--pass-pipeline",
            "builtin.module(func.func(tosa-experimental-input-shape{args=arg0:2x4},"
            " tosa-infer-shapes{convert-function-boundaries}))",
        ],
    ],
)
def test_converting_boundaries(flags):
    assert opt(ABS, *flags) == ABS.replace("?x4", "2x4").replace("?x?", "2x4")


def test_passes_run_in_order_and_arguments_are_never_refined():
    assert "2x4xf32>) -> (tensor<?x4xf32>)" in opt(ABS, "--tosa-infer-shapes", OVERRIDE)
    backwards = one_op("abs", ["?xf32"], "3xf32")
    assert opt(backwards, "--tosa-infer-shapes=convert-function-boundaries") == backwards


def test_a_called_function_keeps_its_signature():
    text = ABS.replace("@main", "private @f") + (
        "func.func @main(%a: tensor<?x4xf32>) -> tensor<?x?xf32> {\n"
        "  %0 = call @f(%a) : (tensor<?x4xf32>) -> tensor<?x?xf32>\n  return %0 : tensor<?x?xf32>\n}\n"
    )
    converted = verified(opt(text, "--tosa-infer-shapes=convert-function-boundaries"))
    assert "@f(%arg0: tensor<?x4xf32>) -> tensor<?x?xf32>" in converted
    assert "@f is called" in cli("opt", OVERRIDE, stdin=text).stderr


def test_nothing_is_folded_by_default():
    text = one_op("reshape", ["6xf32", [2, -1]], "?x?xf32")
    assert "[2, -1]" in opt(text, "--tosa-infer-shapes")
    assert "[2, 3]" in opt(text, "--tosa-infer-shapes=fold-shape-expressions")


def test_make_broadcastable_refines_nothing():
    text = verified(opt(one_op("add", ["2x3xf32", "3xf32"], "?x?xf32"), "--tosa-make-broadcastable"))
    assert ": (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<?x?xf32>" in text


def test_a_stale_type_is_kept_with_a_warning():
    text = one_op("tile", ["2xf32", [3]], "5xf32")
    done = cli("opt", "--tosa-infer-shapes", stdin=text)
    assert (done.returncode, done.stdout) == (0, text)
    assert "<stdin>:3:9: warning:" in done.stderr


def test_a_size_that_does_not_fit_fails_and_leaves_out_alone(tmp_path):
    (out := tmp_path / "out.mlir").write_text("old")
    override = "--tosa-experimental-input-shape=args=arg0:1x3x97x96"
    done = cli("opt", EXAMPLES / "unet.dynamic.mlir", override, "--tosa-infer-shapes", "-o", out)
    assert (done.returncode, out.read_text()) == (1, "old")
    assert "-i arg0:1x3x96x96" in done.stderr


def test_comments_go_and_strings_stay(tmp_path):
    text = one_op("my.op", [], "2xf32", 'path = "a//b"')
    opt("// CHECK: nothing\n" + text.replace("{\n", "{ // CHECK-NOT: x\n"), "-o", tmp_path / "out.mlir")
    assert (tmp_path / "out.mlir").read_text() == text.replace("{\n", "{ \n")


def test_parts_fail_alone_and_keep_their_line_numbers():
    done = cli("opt", "-split-input-file", OVERRIDE, stdin="// -----\n".join([ABS, ABS.replace("x4", "x5"), ABS]))
    assert done.returncode == 1
    assert done.stderr.startswith("<stdin>:6:1: error: arg0 has incompatible shape with requested input shape (2, 4)")
    assert [part.count("func.func") for part in done.stdout.split("// -----\n")] == [1, 0, 1]


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("// expected-error@+1 {{has incompatible shape}}\n", "", 0),
        ("// expected-error @below {{(2, 4)}}\n", "", 0),
        ("// expected-error-re@below {{shape ({{[0-9, ]+}}), got}}\n", "", 0),
        ("", "// expected-error@-4 {{arg0}}\n", 0),
        ("", "// expected-error@above {{arg0}}\n", 1),
        ("// expected-error@+1 {{other words}}\n", "", 1),
        ("// expected-warning@+1 {{arg0}}\n", "", 1),
        ("// expected-error@below {{arg0}}\n// expected-note@below {{arg0}}\n", "", 1),
        ("", "", 1),
    ],
)
def test_verify_diagnostics(before, after, status):
    done = cli("opt", "--verify-diagnostics", OVERRIDE, stdin=before + ABS.replace("x4", "x5") + after)
    assert (done.returncode, bool(done.stderr)) == (status, bool(status))


@pytest.mark.parametrize(
    ("expected", "status"), [("add.broadcast", 0), ("2 and 3 [add.broadcast]", 0), ("equal or 1", 0), ("add.rank", 1)]
)
def test_a_comment_may_expect_a_requirement_s_id(expected, status):
    text = one_op("add", ["2x4xf32", "3x4xf32"]).replace("  %r0 =", f"// expected-error@+1 {{{{{expected}}}}}\n%r0 =")
    done = cli("opt", "--tosa-infer-shapes", "--verify-diagnostics", stdin=text)
    assert (done.returncode, bool(done.stderr)) == (status, bool(status))


@pytest.mark.parametrize(
    "flag",
    [
        "--canonicalize",
        "--tosa-infer-shapes=fold",
        "--tosa-infer-shapes=fold-shape-expressions=perhaps",
        "--pass-pipeline=builtin.module(cse)",
        "--tosa-experimental-input-shape=arg0:2x4",
        "--tosa-experimental-input-shape=args=0:2x4",
        "--tosa-experimental-input-shape=args=arg0:?x4",
        "--tosa-experimental-input-shape=args=arg0:0x4",
    ],
)
def test_what_we_cannot_do_is_refused(flag):
    done = cli("opt", flag, stdin=ABS)
    assert (done.returncode, done.stdout) == (2, "")


def run_lit(name, index, tmp_path, edit=lambda text: text):
    """One RUN line, with our output printed by the real tool for FileCheck."""
    text = (UPSTREAM / name).read_text()
    ours, checker = (shlex.split(side)[1:] for side in re.findall(r"// RUN: (.*)", text)[index].split("|"))
    output = opt("", *[str(UPSTREAM / name) if word == "%s" else word for word in ours])
    (checks := tmp_path / "checks").write_text(edit(text))
    printed = verified(output, "mlir-opt-22", "--split-input-file")
    return run_tool("FileCheck-22", printed, *[str(checks) if word == "%s" else word for word in checker])


@needs_shared
def test_upstream_s_input_shape_file(tmp_path):
    done = run_lit("tosa-input-shape.mlir", 0, tmp_path)
    assert done.returncode == 0, done.stderr


def unhoisted(text):
    """The one check that wants a constant outside the region that uses it, moved to where the constant stays."""
    lines = text.split("\n")
    hoisted = lines.pop(next(at for at, line in enumerate(lines) if "[[CONST_SHAPE:" in line))
    lines.insert(next(at for at, line in enumerate(lines) if "[[CONST_SHAPE]]" in line), hoisted)
    return "\n".join(lines)


@needs_shared
@pytest.mark.parametrize("index", [0, 1])
def test_upstream_s_folding_file(index, tmp_path):
    done = run_lit("tosa-infer-shapes-fold-shape-expressions.mlir", index, tmp_path, unhoisted)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ["--tosa-experimental-input-shape=args={arg0:2x4}", "--mlir-disable-threading", "-verify-each=0"],
        ["-p", "builtin.module(func.func(tosa-experimental-input-shape{args={arg0:2x4}}))"],
        [OVERRIDE, "--allow-unregistered-dialect=true", "--verify-diagnostics=only-expected"],
    ],
)
def test_other_spellings_of_mlir_opt_s_flags(flags):
    assert opt(ABS, *flags) == opt(ABS, OVERRIDE)


def test_a_marker_may_have_blanks_after_it():
    assert opt(f"{ABS}// ----- \n{ABS}", "--split-input-file").count("@main") == 2


def test_ranks_may_differ_where_a_later_pass_equalises_them():
    out = opt(one_op("add", ["2x4xf32", "4xf32"]), "--tosa-infer-shapes", "--tosa-make-broadcastable")
    assert "(tensor<2x4xf32>, tensor<1x4xf32>) -> tensor<2x4xf32>" in verified(out)


def test_bytecode_is_written_only_on_request(tmp_path):
    expected = verified(ABS)
    opt(ABS, "--emit-bytecode", "-o", path := tmp_path / "model")
    assert path.read_bytes().startswith(b"ML\xefR")
    assert verified(opt("", path)) == expected


@pytest.mark.parametrize(
    "options",
    [
        "args=arg0:2 args=arg1:3",
        "args=arg0:2, arg1:3",
        "args={arg0:2 , arg1:3}",
        'args="arg0:2, arg1:3"',
        "args=arg0:2, args=arg1:3",
    ],
)
def test_ways_to_list_the_overrides(options):
    text = "func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) { return }"
    assert "%a: tensor<2xf32>, %b: tensor<3xf32>" in opt(text, f"--tosa-experimental-input-shape={options}")


def test_slashes_in_a_dialects_attribute_are_no_comment():
    text = "func.func @main() attributes {a = #my.link<http://x.y>} { return }\n"
    assert opt(text.replace("\n", "// gone\n")) == text


def test_text_is_not_written_under_a_flatbuffers_suffix(tmp_path):
    done = cli("opt", "-o", path := tmp_path / "out.TOSA", stdin=ABS)
    assert (done.returncode, "use tosashape infer" in done.stderr, path.exists()) == (2, True, False)
