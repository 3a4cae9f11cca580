"""A file is written whole or not at all."""

import os
import signal
import subprocess
import sys

import pytest

import tosashape
from support import EXAMPLES, ROOT, cli
from tosashape.ir.formats.output import write_whole

resource = pytest.importorskip("resource")
ORIGINAL = (EXAMPLES / "unet.dynamic.mlir").read_bytes()
FACT = "--result", "0:1x2x96x128"


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.mlir"
    path.write_bytes(ORIGINAL)
    return path


def test_the_output_may_be_the_input(model):
    expected = cli("infer", model, *FACT).stdout
    assert cli("infer", model, *FACT, "-o", model).returncode == 0
    assert model.read_text() == expected
    assert os.listdir(model.parent) == [model.name]


def test_a_disk_that_fills_up_leaves_the_old_file(model):
    done = cli(
        "infer", model, *FACT, "-o", model, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
    )
    assert done.returncode == 2
    assert str(model) in done.stderr
    assert "Traceback" not in done.stderr
    assert model.read_bytes() == ORIGINAL
    assert os.listdir(model.parent) == [model.name]


def test_a_kill_during_the_write_leaves_the_old_file(model):
    script = """if True:
        import os, signal, sys
        from tosashape.ir.formats.output import write_whole
        def chunks():
            yield bytes(100_000)
            os.kill(os.getpid(), signal.SIGKILL)
        write_whole(sys.argv[1], chunks())"""
    assert subprocess.run([sys.executable, "-c", script, model], cwd=ROOT, check=False).returncode == -signal.SIGKILL
    assert model.read_bytes() == ORIGINAL


def test_ctrl_c_leaves_nothing_behind(model):
    def chunks():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_whole(model, chunks())
    assert model.read_bytes() == ORIGINAL
    assert os.listdir(model.parent) == [model.name]


def test_a_read_only_file_is_not_replaced(model, monkeypatch):
    model.chmod(0o444)
    if os.geteuid() == 0:  # who may write anything
        monkeypatch.setattr(os, "access", lambda path, _: bool(os.stat(path).st_mode & 0o200))
    with pytest.raises(PermissionError):
        write_whole(model, [b"new"])
    assert model.read_bytes() == ORIGINAL


def test_links_and_permissions_stay(model):
    model.chmod(0o640)
    link = model.with_name("link.mlir")
    link.symlink_to(model)
    write_whole(link, [b"new"])
    assert link.is_symlink()
    assert (model.read_bytes(), model.stat().st_mode & 0o777) == (b"new", 0o640)


def test_only_the_input_waits_for_the_disk(model, monkeypatch):
    old_at_sync = []
    monkeypatch.setattr(os, "fsync", lambda _: old_at_sync.append(model.read_bytes()))
    write_whole(model.with_name("other.mlir"), [b"new"], origin=str(model))
    write_whole(model, [b"new"], origin=str(model))
    assert old_at_sync == [ORIGINAL]


def test_standard_output_by_its_path_keeps_what_it_holds(tmp_path):
    log = tmp_path / "log"
    log.write_text("before, ")
    with log.open("ab") as file:
        write_whole(f"/dev/fd/{file.fileno()}", [b"after"])
    assert log.read_text() == "before, after"


def test_a_missing_folder_does_not_become_a_file(tmp_path):
    with pytest.raises(OSError, match="folder/"):
        write_whole(f"{tmp_path}/folder/", [b"text"])
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("command", ["report", "export"])
def test_an_answer_never_replaces_the_model_on_standard_input(model, command):
    before = model.read_bytes()
    with model.open() as stdin:
        words = [sys.executable, "-m", "tosashape", command, "-", "-o", model]
        done = subprocess.run(words, stdin=stdin, cwd=ROOT, capture_output=True, check=False)
    assert (done.returncode, model.read_bytes()) == (2, before)


def test_no_output_replaces_the_job_or_the_rules(model, tmp_path):
    (job := tmp_path / "job.json").write_text(f'{{"tosa_file": "{model.name}"}}')
    (rules := tmp_path / "rules.py").write_text((EXAMPLES / "tfl_rules.py").read_text())
    for words in (["report", job, "-o", job], ["infer", model, "--rules", rules, "-o", rules]):
        before = words[-1].read_text()
        assert "would replace" in cli(*words).stderr
        assert words[-1].read_text() == before


@pytest.mark.parametrize("command", ["report", "export"])
@pytest.mark.parametrize("name", ["other.tflite", "other.mlir", "other.TOSA", "table.npy"])
def test_an_answer_never_replaces_a_file_of_another_format(model, tmp_path, command, name):
    (other := tmp_path / name).write_bytes(b"precious")
    done = cli(command, model, "-o", other)
    assert (done.returncode, other.read_bytes()) == (2, b"precious")
    assert f"cannot be written as {other.suffix.lower()}" in done.stderr


def test_nor_does_a_report_from_python(model, tmp_path):
    pytest.importorskip("jinja2")
    pytest.importorskip("pygraphviz")
    with pytest.raises(tosashape.UsageError, match=r"cannot be written as \.tflite"):
        tosashape.solve(tosashape.load(model)).report(tmp_path / "other.tflite")
    assert os.listdir(tmp_path) == [model.name]
