"""`tosashape run`."""

import json
import os
import pickle
import select
import subprocess
import sys

import numpy as np
import pytest

from support import EXAMPLES, ROOT, cli, one_op

RESNET = EXAMPLES / "resnet.mlir"
DATA = dict(np.load(EXAMPLES / "resnet.npz"))


def run(folder, *flags, model=RESNET, **arrays):
    np.savez(folder / "data.npz", **arrays)
    return cli("run", model, "data.npz", *flags, cwd=folder)


@pytest.mark.parametrize(
    ("factor", "flags", "status", "verdict"),
    [(1, [], 0, "matches"), (1.02, [], 1, "MISMATCH"), (1.02, ["--tolerance", "3%"], 0, "matches")],
)
def test_the_exit_status_is_the_verdict(tmp_path, factor, flags, status, verdict):
    done = run(tmp_path, *flags, x=DATA["in0"].astype("float64"), Identity=DATA["out0"] * factor)
    assert (done.returncode, done.stderr, done.stdout.split()[-1]) == (status, "", verdict)


def test_long_doubles_are_held_to_the_models_tolerance(tmp_path):
    assert run(tmp_path, in0=DATA["in0"], out0=DATA["out0"].astype(np.longdouble) * 1.02).returncode == 1


def test_a_refused_case_is_a_conflict_and_the_others_still_run(tmp_path):
    cases = {"big.in0": np.ones((1, 96, 96, 3)), "own.in0": DATA["in0"], "own.out0": DATA["out0"]}
    done = run(tmp_path, "-o", "out.npz", **cases)
    assert (done.returncode, list(np.load(tmp_path / "out.npz"))) == (1, ["own.out0"])
    assert "nearest valid inputs: -i arg0:1x64x64x3" in done.stderr
    assert "arg0 is 1x96x96x3 (from the data)" in done.stderr
    assert "the case 'big'" in done.stderr
    assert done.stdout.startswith("own.out0")


def test_one_npy_and_every_tensor(tmp_path):
    np.save(tmp_path / "x.npy", DATA["in0"])
    assert cli("run", RESNET, "x.npy", "--all", "-o", "all.npz", cwd=tmp_path).returncode == 0
    saved = np.load(tmp_path / "all.npz")
    np.testing.assert_allclose(saved["out0"], DATA["out0"], atol=1e-5)
    names = {line.split()[0] for line in RESNET.read_text().splitlines() if " = " in line and "-> tensor" in line}
    assert set(saved) == {name for name in names if name.startswith("%")} | {"%arg0", "out0"}
    assert cli("run", RESNET, "all.npz", "--tolerance", "0", cwd=tmp_path).stdout.endswith("matches\n")


def test_bf16_is_read_as_numpy_saves_it_and_written_as_numpy_reads_it(tmp_path):
    x = np.array([-1.5], pytest.importorskip("ml_dtypes").bfloat16)
    (model := tmp_path / "m.mlir").write_text(one_op("abs", ["1xbf16"], "1xbf16"))
    assert run(tmp_path, "-o", "out.npz", model=model, in0=x, out0=-x).returncode == 0
    assert np.load(tmp_path / "out.npz")["out0"].tolist() == [1.5]


class Planted:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize(
    ("kind", "message"), [("objects", "pickled"), ("pickle", "not a file from numpy"), ("cut", "cannot read the data")]
)
def test_bad_data_is_named_and_never_unpickled(tmp_path, kind, message):
    np.savez(path := tmp_path / "data.npz", in0=np.array([Planted()]))
    if kind != "objects":
        path.write_bytes(pickle.dumps(Planted()) if kind == "pickle" else path.read_bytes()[:100])
    done = cli("run", RESNET, path.name, cwd=tmp_path)
    assert (done.returncode, os.listdir(tmp_path)) == (2, [path.name])
    assert done.stderr.startswith("data.npz: error: ")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "data.npz"], "would replace the data"),
        (["-o", "out.npy"], "saved as an .npz"),
        (["-o", "model.tflite"], "saved as an .npz"),
        (["--all"], "add -o"),
        (["--tolerance", "nan"], "at least 0"),
    ],
)
def test_bad_flags(tmp_path, flags, message):
    done = run(tmp_path, *flags, **DATA)
    assert (done.returncode, list(np.load(tmp_path / "data.npz"))) == (2, ["in0", "out0"])
    assert message in done.stderr


def test_a_long_run_shows_its_progress_on_a_terminal(tmp_path):
    pty = pytest.importorskip("pty")
    (tmp_path / "endless.mlir").write_text("""func.func @main(%p: tensor<i1>) -> tensor<i1> {
      %0 = tosa.while_loop (%q = %p) : (tensor<i1>) -> tensor<i1> {
        tosa.yield %q : tensor<i1>
      } do {
      ^bb0(%q: tensor<i1>):
        %1 = tosa.identity %q : (tensor<i1>) -> tensor<i1>
        tosa.yield %1 : tensor<i1>
      }
      return %0 : tensor<i1>
    }""")
    np.savez(tmp_path / "data.npz", **{"short.in0": False, "long.in0": True})
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "tosashape", "run", "endless.mlir", "data.npz"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    process, shown = subprocess.Popen(command, stdout=terminal, stderr=terminal, cwd=tmp_path, env=environment), b""
    os.close(terminal)
    try:
        while b"running long, op 3 of 5" not in shown and select.select([reader], [], [], 60)[0]:
            shown += os.read(reader, 4096)
    finally:
        process.kill()
        process.wait()
        os.close(reader)
    assert b"running long, op 3 of 5" in shown.partition(b"short.out0")[2]


@pytest.mark.parametrize(("text", "line"), [(None, None), ("func.func @main(", 1)])
def test_json_answers_for_an_unreadable_model(tmp_path, text, line):
    if text:
        (tmp_path / "m.mlir").write_text(text)
    done = cli("show", "m.mlir", "--json", cwd=tmp_path)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["format"], answer["status"]) == (2, 1, "error")
    assert (answer["file"], answer["line"]) == ("m.mlir", line)
    assert answer["reason"] in done.stderr
