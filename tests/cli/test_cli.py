"""The command line's contract: exit statuses, streams, and files that are never damaged."""

import io
import json
import os
import re
import subprocess
import sys
import time

import pytest

from support import EXAMPLES, ROOT, cli, one_op
from tosashape.cli import main, progress
from tosashape.cli.commands import COMMANDS

UNET = EXAMPLES / "unet.dynamic.mlir"
FITS, DOES_NOT_FIT = ("-i", "arg0:1x3x96x96"), ("-i", "arg0:1x3x97x96")
needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="/dev/full is absent")


def run(*args, **streams):
    """As `cli`, with streams of the test's own."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-m", "tosashape", *args], cwd=ROOT, text=True, check=False, **streams)


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["show", UNET], 0),
        (["show", EXAMPLES / "tfl_conv.mlir"], 0),
        (["show", UNET, *DOES_NOT_FIT], 1),
        (["show", UNET, "-i", "arg0"], 2),
        (["show", UNET, "-i", ""], 2),
        (["show", UNET, "--no-such-flag"], 2),
        (["show", UNET, "--function", "absent"], 2),
        (["show", "absent.mlir"], 2),
        (["show", EXAMPLES], 2),
        (["show", EXAMPLES / "tfl_rules.py"], 2),
        (["shwo", UNET], 2),
        ([], 2),
    ],
)
def test_exit_statuses(args, status):
    done = cli(*args)
    assert done.returncode == status
    assert ("error: " in done.stderr, bool(done.stdout)) == (bool(status), not status)
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: tosashape {command}" in capsys.readouterr().out


def test_an_undecided_question_exits_3():
    facts = ("-i", "arg0:AxBxC", "--assume", "A**3 + B**3 == C**3", "--budget", "1000")
    done = cli("show", "-", *facts, "--json", stdin=one_op("abs", ["*xf32"]))
    assert (done.returncode, json.loads(done.stdout)["status"]) == (3, "undecided")


def test_a_conflict_is_located_and_also_given_as_json():
    done = cli("show", UNET, *DOES_NOT_FIT, "--json")
    assert re.match(rf"{re.escape(str(UNET))}:\d+:\d+: error: ", done.stderr)
    assert json.loads(done.stdout)["status"] == "conflict"


def test_standard_input_gives_the_same_as_a_file():
    expected = cli("infer", UNET, *FITS).stdout
    assert "tensor<1x2x96x96xf32>" in expected
    assert cli("infer", "-", *FITS, stdin=UNET.read_text()).stdout == expected
    with UNET.open() as file:
        assert run("infer", "-", *FITS, stdin=file).stdout == expected


@pytest.mark.parametrize("command", ["show", "infer", "opt"])
def test_a_closed_pipe_ends_the_run_quietly(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = run(command, UNET, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


@needs_full_device
@pytest.mark.parametrize("args", [["show"], ["infer"], ["infer", "-o", "/dev/full"], ["opt"]])
def test_a_full_disk_is_an_error(args):
    with open("/dev/full", "w") as full:
        done = run(*args, UNET, stdout=full)
    assert done.returncode == 2
    assert done.stderr.endswith("error: No space left on device\n")


@needs_full_device
def test_a_failure_stays_one_when_it_cannot_be_reported():
    with open("/dev/full", "w") as full:
        assert run("show", "absent.mlir", stderr=full).returncode == 2


@pytest.mark.parametrize(("facts", "status"), [(DOES_NOT_FIT, 1), (("-i", "arg9:1"), 2)])
def test_out_is_untouched_on_failure(tmp_path, facts, status):
    (out := tmp_path / "out.mlir").write_text("old")
    assert cli("infer", UNET, *facts, "-o", out).returncode == status
    assert (out.read_text(), os.listdir(tmp_path)) == ("old", ["out.mlir"])


def test_a_write_that_fails_halfway_leaves_the_input_whole(tmp_path):
    resource = pytest.importorskip("resource")
    (model := tmp_path / "model.mlir").write_bytes(UNET.read_bytes())
    args = ("infer", model, *FITS, "-o", model)
    done = cli(
        *args,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, model.read_bytes(), os.listdir(tmp_path)) == (2, UNET.read_bytes(), ["model.mlir"])
    assert cli(*args).returncode == 0
    assert "?" not in model.read_text()


@pytest.mark.parametrize("args", [["show", "--json"], ["infer", *FITS], ["show", *DOES_NOT_FIT]])
def test_the_same_input_gives_the_same_bytes(args):
    runs = [cli(*args, UNET, env={"PYTHONHASHSEED": seed}) for seed in "012"]
    assert len({(done.stdout, done.stderr) for done in runs}) == 1


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_long_run_shows_its_stage_and_clears_the_line_for_the_answer(monkeypatch):
    from tosashape.job import Job

    terminal, run, deadline = Terminal(), Job.run, time.monotonic() + 60

    def slowly(job):
        while "solving" not in terminal.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
        return run(job)

    monkeypatch.setattr(Job, "run", slowly)
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(sys, "stdout", terminal)
    monkeypatch.setattr(sys, "stderr", terminal)
    assert main(["show", str(UNET)]) == 0
    shown, _, answer = terminal.getvalue().rpartition("\r\x1b[K")
    assert re.search(r"tosashape: solving, \d+ s", shown)
    assert answer == cli("show", UNET).stdout
    assert sys.stderr is terminal
