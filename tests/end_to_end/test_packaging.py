"""The package as it is installed, and what a plain run loads."""

import os
import shutil
import subprocess
import sys

import networkx as nx
import pytest

from support import EXAMPLES, ROOT

LINKS = ("ir", "rules", "solver")
FOLDERS = {"tosashape": "tosashape", "ir": "tosashape/ir", "rules": "tosashape/rules", "solver": "tosashape/solver"}


def checkout(folder, links):
    """Without `links`, each is a file that holds its target, as git leaves it on Windows."""
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", *LINKS))
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, folder)
    for name in LINKS:
        link = folder / "tosashape" / name
        if links:
            link.symlink_to(f"../{name}")
        else:
            link.write_text(f"../{name}")
    return folder


def built(kind, source, target):
    """What the build backend makes of the source, unpacked."""
    pytest.importorskip("setuptools", minversion="70.1")
    code = f"import sys, setuptools.build_meta as backend; backend.build_{kind}(sys.argv[1])"
    plain = os.environ | {"TOSASHAPE_COMPILE": ""}
    subprocess.run([sys.executable, "-c", code, target], cwd=source, env=plain, capture_output=True, check=True)
    (archive,) = target.iterdir()
    shutil.unpack_archive(archive, target, "gztar" if kind == "sdist" else "zip")
    archive.unlink()
    return target


def runs(installed):
    """With nothing installed but this, and from outside the checkout."""
    code = "import site; site.addsitedir('.'); from tosashape.cli import run; run()"
    command = [sys.executable, "-S", "-c", code, "show", EXAMPLES / "unet.dynamic.mlir"]
    return "H % 8 == 0" in subprocess.run(command, cwd=installed, capture_output=True, text=True, check=True).stdout


def files_in(folder):
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return {path.as_posix() for path in paths if path.parts[0] not in LINKS and "__pycache__" not in path.parts}


@pytest.mark.parametrize(("links", "through_sdist"), [(True, False), (False, False), (True, True), (False, True)])
def test_the_wheel_holds_every_source_file_and_runs(tmp_path, links, through_sdist):
    source = checkout(tmp_path / "source", links)
    expected = {f"{place}/{name}" for folder, place in FOLDERS.items() for name in files_in(source / folder)}
    if through_sdist:
        (source,) = built("sdist", source, tmp_path / "sdist").iterdir()
    installed = built("wheel", source, tmp_path / "wheel")
    assert {name for name in files_in(installed) if "dist-info" not in name} == expected
    assert "tosashape/py.typed" in expected
    assert runs(installed)


@pytest.mark.parametrize("links", [True, False])
def test_an_editable_install_runs(tmp_path, links):
    assert runs(built("editable", checkout(tmp_path / "source", links), tmp_path / "wheel"))


@pytest.mark.parametrize("words", [["show"], ["infer", "-i", "x:1x3x8x8"]])
def test_plain_runs_load_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", "-m", "tosashape", *words, EXAMPLES / "unet.dynamic.mlir"]
    log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "tosashape.solver.walk" in loaded
    assert not loaded & {"z3", "networkx", "jinja2", "flatbuffers", "numpy", "dataclasses"}


def test_no_files_import_each_other():
    imports = pytest.importorskip("grimp").build_graph("tosashape", cache_dir=None)
    graph = nx.DiGraph({module: imports.find_modules_directly_imported_by(module) for module in imports.modules})
    assert len(graph) > 100
    graph.remove_edge("tosashape.model", "tosashape.evaluation.running")  # `Model.run` solves, which takes a Model
    graph.remove_edge("tosashape.model", "tosashape.cutting.cut")  # and so does `Model.cut`
    assert [files for files in nx.strongly_connected_components(graph) if len(files) > 1] == []


def test_the_package_loads_its_names_on_first_use():
    code = (
        "import sys, tosashape.cli; assert 'tosashape.solver' not in sys.modules; "
        "assert 'solve' in dir(tosashape) and not hasattr(tosashape, 'absent'); "
        "from tosashape import *; assert solve is tosashape.solve"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
