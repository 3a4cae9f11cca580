"""MLIR bytecode, and files of kinds that we do not read."""

import gzip
import os
import shutil
import subprocess

import pytest

import tosashape
from support import MODELS, cli, needs_shared, one_op, tool

TEXT = one_op("add", ["?x3xf32", "2x?xf32"], "?x?xf32").replace(">)\n  return", '>) loc("layer/add")\n  return')


def bytecode(name, text, path, *flags):
    subprocess.run([tool(name), "--emit-bytecode", "-o", path, *flags], input=text.encode(), check=True)
    return path


def printed(name, path):
    return subprocess.run(
        [tool(name), path, "--mlir-print-debuginfo"], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("name", ["mlir-opt-19", "mlir-opt-22", "tosa-opt"])
def test_the_output_opens_in_the_tool_that_wrote_the_input(name, tmp_path):
    path = bytecode(name, TEXT, tmp_path / "m.mlirbc")
    search = os.pathsep.join([os.environ["PATH"], os.path.dirname(tool(name))])
    assert cli("infer", path, "-o", path, env={"PATH": search}).returncode == 0
    assert path.read_bytes().startswith(b"ML\xefR")
    assert "-> tensor<2x3xf32>" in (text := printed(name, path))
    assert 'loc("layer/add")' in text


@pytest.mark.parametrize("version", [0, 1, 5, 6])
def test_the_output_has_the_inputs_bytecode_version(version, tmp_path):
    path = bytecode("mlir-opt-22", TEXT, tmp_path / "m.mlirbc", f"--emit-bytecode-version={version}")
    assert cli("infer", path, "-o", out := tmp_path / "out.mlirbc").returncode == 0
    assert out.read_bytes()[:5] == path.read_bytes()[:5]
    assert "-> tensor<2x3xf32>" in printed("mlir-opt-22", out)


def test_a_numbered_tool_is_found_with_the_suffix_that_windows_gives_it(tmp_path, monkeypatch):
    (program := tmp_path / "mlir-opt-22.exe").symlink_to(tool("mlir-opt-22"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(shutil, "which", lambda name: str(program) if f"{name}.exe" == program.name else None)
    tosashape.parse(TEXT).save(tmp_path / "m.mlirbc")
    assert (tmp_path / "m.mlirbc").read_bytes().startswith(b"ML\xefR")


def test_the_suffix_chooses_between_text_and_bytecode(tmp_path):
    tool("mlir-opt-22")
    tosashape.solve(tosashape.parse(TEXT)).apply().save(tmp_path / "m.mlirbc")
    tosashape.load(tmp_path / "m.mlirbc").save(tmp_path / "m.mlir")
    assert (tmp_path / "m.mlirbc").read_bytes().startswith(b"ML\xefR")
    assert "-> tensor<2x3xf32>" in (tmp_path / "m.mlir").read_text()


def test_bytecode_that_does_not_verify_is_diagnosed(tmp_path):
    flags = "--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false"
    path = bytecode("mlir-opt-22", one_op("add", ["3xf32", "2xf32"]), tmp_path / "m.mlirbc", *flags)
    done = cli("show", path)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{path}: %0 = tosa.add: error:")


def test_a_tool_that_is_missing_or_cannot_open_the_file(tmp_path):
    path = bytecode("tosa-opt", TEXT, tmp_path / "m.mlirbc")
    for done, message in (
        (cli("show", path, env={"PATH": str(tmp_path)}), "pip install tosa-tools"),
        (cli("show", path, "--mlir-opt", tool("mlir-opt-22")), "mlir-opt-22 says"),
        (cli("show", path, "--mlir-opt", tmp_path / "absent"), "there is no program"),
    ):
        assert done.returncode == 2
        assert message in done.stderr
    assert tosashape.solve(tosashape.load(path, mlir_opt=tool("tosa-opt"))).exact
    with pytest.raises(tosashape.ReadError, match="cannot open this MLIR bytecode"):
        tosashape.parse(path.read_bytes()[:40])


@needs_shared
def test_the_converters_bytecode_gives_its_text_twins_answer():
    tool("mlir-opt-22")
    ours, twin = (tosashape.load(MODELS / "tflite" / f"espcn.dynbatch.{suffix}") for suffix in ("mlirbc", "mlir"))
    assert repr(tosashape.solve(ours)) == repr(tosashape.solve(twin))


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"\x1c\0\0\0TFL3\x14\0 \0", "TensorFlow Lite"),
        (b"\x08\x08\x12\x07pytorch\x1a\x052.1.0:", "ONNX"),
        (TEXT.encode("utf-16"), "UTF-16"),
        (TEXT.encode("utf-16-be"), "UTF-16"),
        (gzip.compress(TEXT.encode(), mtime=0), "gzip"),
        (b"PK\x03\x04\0\0", "zip archive"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\x89HDF\r\n\x1a\n\0\0", "some other binary file"),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_another_kind_of_file_is_told_what_we_read(data, kind):
    with pytest.raises(tosashape.ReadError, match=f"{kind}.*tosashape reads MLIR text"):
        tosashape.parse(data)
