"""A .tflite file as a model. Where a script stands in for the converter, the tests need nothing installed."""

import os
import subprocess

import pytest

import tosashape
from support import SHARED, cli, needs_shared, one_op, tool

CONVERTER = "tosa-converter-for-tflite"
PUBLISHED = sorted((SHARED / "upstream" / "published").glob("*.tflite"))
HEAD = b"\x1c\0\0\0TFL3\x14\0 \0"
TEXT = one_op("abs", ["?xf32"], "?xf32")


def put_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def real_converter(monkeypatch):
    put_on_path(monkeypatch, os.path.dirname(tool(CONVERTER)))


@pytest.fixture
def model(tmp_path, monkeypatch):
    if os.name != "posix":
        pytest.skip("the converter's stand-in is a shell script")
    (script := tmp_path / CONVERTER).write_text(f"#!/bin/sh\nfor last; do :; done\ncat >\"$last\" <<'END'\n{TEXT}END\n")
    script.chmod(0o755)
    put_on_path(monkeypatch, tmp_path)
    (path := tmp_path / "m.tflite").write_bytes(HEAD)
    return path


def test_it_is_written_as_mlir_text(model):
    expected = TEXT.replace("?", "3")
    assert cli("infer", model, "-i", "arg0:3").stdout == expected
    assert cli("infer", "-", "-i", "arg0:3", stdin=HEAD).stdout.decode() == expected
    for name in ("out.mlir", "out"):
        assert cli("infer", model, "-i", "arg0:3", "-o", model.with_name(name)).returncode == 0
        assert model.with_name(name).read_text() == expected


def test_a_place_is_told_by_its_op(model):
    done = cli("show", model, "-i", "arg0:3", "--result", "0:4")
    assert (done.returncode, done.stderr.startswith(f"{model}: %r0 = tosa.abs: error:")) == (1, True)


def test_a_conflict_names_the_layer(model):
    script = model.with_name(CONVERTER)
    script.write_text(script.read_text().replace("\n  return", ' loc("net/abs")\n  return'))
    assert "(in net/abs)" in cli("show", model, "-i", "arg0:3", "--result", "0:4").stderr


def test_tosa_gets_no_tflite_name_and_replaces_no_tflite_model(model):
    (disguised := model.with_name("m.bin")).write_bytes(HEAD)
    (link := model.with_name("link.mlir")).symlink_to(model)
    for given, out in ((model, model), (model, model.with_name("new.tflite")), (disguised, disguised), (model, link)):
        done = cli("infer", given, "-o", out)
        assert (done.returncode, done.stderr.startswith(f"{out}: error:")) == (2, True)
    assert model.read_bytes() == disguised.read_bytes() == HEAD
    assert not model.with_name("new.tflite").exists()


def test_a_missing_converter_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("tosashape.ir.formats.tools.find_spec", lambda name: None)
    with pytest.raises(tosashape.ReadError, match=rf'pip install {CONVERTER}.*pip install "\.\[tflite\]"'):
        tosashape.parse(HEAD)


def test_a_damaged_file_gets_the_converters_complaint(real_converter):
    with pytest.raises(tosashape.ReadError, match=f"{CONVERTER} says 'couldn't parse flatbuffer'"):
        tosashape.parse(HEAD)


@needs_shared
@pytest.mark.parametrize("path", PUBLISHED, ids=lambda path: path.stem)
def test_a_published_model_gives_the_answer_of_the_converters_text(path, real_converter):
    text = subprocess.run([tool(CONVERTER), "--text", path], capture_output=True, check=True).stdout
    ours, theirs = tosashape.solve(tosashape.load(path)), tosashape.solve(tosashape.parse(text))
    assert (str(ours.inputs), str(ours.results), ours.exact) == (str(theirs.inputs), str(theirs.results), theirs.exact)


@needs_shared
@pytest.mark.parametrize(("suffix", "needed"), [(".tosa", "tosa-translate"), (".mlirbc", "mlir-opt-22")])
def test_it_becomes_the_binary_formats(suffix, needed, real_converter, tmp_path):
    tool(needed)
    path, out = SHARED / "upstream" / "published" / "kws_int8.tflite", tmp_path / f"out{suffix}"
    assert cli("infer", path, "-i", "input_1:3x49x10x1", "-o", out).returncode == 0
    assert (tosashape.load(out).suffix, tosashape.solve(tosashape.load(out)).results) == (suffix, [(3, 12)])
