"""The package as it is installed, and what a plain run loads."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from support import EXAMPLES, ROOT

LINKS = ("ir", "rules", "solver")
FOLDERS = {"tosashape": "tosashape", "ir": "tosashape/ir", "rules": "tosashape/rules", "solver": "tosashape/solver"}


def test_the_wheel_holds_every_source_file_and_runs_outside_the_checkout(tmp_path):
    pytest.importorskip("setuptools", minversion="70.1")
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", *LINKS))
    expected = {
        f"{place}/{path.relative_to(source / folder).as_posix()}"
        for folder, place in FOLDERS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, capture_output=True, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "dist-info" not in name} == expected
        wheel.extractall(installed)
    assert "tosashape/py.typed" in expected
    command = [sys.executable, "-m", "tosashape", "show", EXAMPLES / "unet.dynamic.mlir"]
    assert "H % 8 == 0" in subprocess.run(command, cwd=installed, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("words", [["show"], ["infer", "-i", "x:1x3x8x8"]])
def test_plain_runs_load_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", "-m", "tosashape", *words, EXAMPLES / "unet.dynamic.mlir"]
    log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "tosashape.solver.walk" in loaded
    assert not loaded & {"z3", "networkx", "jinja2", "flatbuffers", "numpy", "dataclasses"}
