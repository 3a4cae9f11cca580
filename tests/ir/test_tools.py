"""Outside programs that fail, hang or write something else than they were given. Shell scripts stand in for them."""

import os
import select

import pytest

import tosashape
from support import cli, one_op, tool
from tosashape.ir import limits

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the programs are shell scripts")
TEXT = one_op("add", ["3xf32", ("1xf32", 1.5)], "3xf32")
either_tool = pytest.mark.parametrize(("flag", "suffix"), [("--mlir-opt", ".mlirbc"), ("--tosa-translate", ".tosa")])


@pytest.fixture
def script(tmp_path):
    def write(body, interpreter="/bin/sh"):
        (path := tmp_path / "stand-in").write_text(f"#!{interpreter}\n{body}\n")
        path.chmod(0o755)
        return str(path)

    return write


@pytest.fixture
def complaint(tmp_path):
    def convert(flag, program, suffix, model="-"):
        (out := tmp_path / f"out{suffix}").write_text("old")
        done = cli("infer", model, flag, program, "-o", out, stdin=TEXT)
        assert (done.returncode, out.read_text()) == (2, "old")
        return done.stderr

    return convert


@either_tool
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("exit 0", "wrote nothing"),
        ("exit 3", "ended with status 3 and said nothing"),
        ("kill -9 $$", "was killed by signal 9"),
        ("exit 247", "was killed by signal 9"),
        ('for last; do :; done; echo junk; case "$last" in /*) echo junk >"$last"; esac', "wrote a file that cannot"),
    ],
)
def test_a_failure_is_named_with_its_cause(flag, suffix, body, cause, script, complaint):
    said = complaint(flag, script(body), suffix)
    assert f"stand-in {cause}" in said
    assert "install" not in said


@either_tool
def test_a_program_that_cannot_start_is_named(flag, suffix, script, complaint):
    program = script("", interpreter="/no/such/python")
    assert f"({program}) cannot start: the interpreter that it names is missing" in complaint(flag, program, suffix)


@either_tool
@pytest.mark.parametrize(
    ("edit", "difference"),
    [
        ("s/<3x/<4x/g", "input 0 was tensor<3xf32>, and is tensor<4xf32>"),
        ("s/f32/f16/g", "input 0 was tensor<3xf32>, and is tensor<3xf16>"),
        ("s/<1x/<3x/g", "it has 0 constants of type tensor<1xf32> in place of 1"),
    ],
)
def test_a_changed_model_replaces_nothing(flag, suffix, edit, difference, script, complaint):
    real = tool("mlir-opt-22" if suffix == ".mlirbc" else "tosa-translate")
    program = script(f'case "$1" in --mlir-print*) exec {real} "$@"; esac; sed "{edit}" | {real} "$@"')
    assert f"changed the model: {difference}" in complaint(flag, program, suffix)


def test_text_from_a_flatbuffer_is_held_to_it(script, complaint, tmp_path):
    real = tool("tosa-translate")
    tosashape.parse(TEXT).save(model := tmp_path / "m.tosa")
    program = script(f'{real} "$@"; for last; do :; done; sed -i.old "s/<3x/<4x/g" "$last"')
    assert "changed the model: input 0" in complaint("--tosa-translate", program, ".mlir", model)


def test_a_program_that_hangs_is_stopped_with_what_it_started(script, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TOOL_SECONDS", 1)
    os.mkfifo(fifo := tmp_path / "held")
    with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as held:
        program = script(f"sleep 60 >{fifo} & wait")
        (path := tmp_path / "m.mlirbc").write_bytes(b"ML\xefR" + bytes(60_000))
        with pytest.raises(tosashape.ReadError, match="stand-in did not end within 2 s"):
            tosashape.load(path, mlir_opt=program)
        assert select.select([held], [], [], 30)[0] and held.read() == b""  # its last writer has gone
