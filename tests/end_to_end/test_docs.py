"""The examples in the README and in docs/ run as they are written."""

import doctest
import os
import re
import shutil
import subprocess
import sys

import pytest

from support import EXAMPLES, ROOT, tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with("pycon")
def test_python_examples(page):
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test).failed == 0


@pages_with("console")
def test_command_examples(page):
    shell = shutil.which("bash") or pytest.skip("bash is absent")
    if "tosa_reference_model" in "".join(blocks(page, "console")):
        tool("tosa_reference_model")
    prelude = f'tosashape() {{ "{sys.executable}" -m tosashape "$@"; }}; exec 2>&1; '
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PATH": path}
    for block in blocks(page, "console"):
        for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            done = subprocess.run([shell, "-c", prelude + command], capture_output=True, text=True, env=environment)
            assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), (
                f"$ {command}\n{done.stdout[:3000]}"
            )


@pytest.mark.parametrize("page", sorted((ROOT / "docs" / "exporters").glob("*.md")), ids=lambda page: page.name)
def test_an_exporters_page_is_well_formed(page):
    """Running it takes the exporter."""
    compile("".join(blocks(page, "python")), page.name, "exec")
    shell = shutil.which("bash") or pytest.skip("bash is absent")
    subprocess.run([shell, "-n"], input="".join(blocks(page, "sh")), text=True, check=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
