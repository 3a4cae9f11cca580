"""Reports, as a browser shows them."""

import html
import json
import os
import re
import subprocess

import pytest

import tosashape
from support import EXAMPLES, MODELS, cli, needs_shared, one_op, solve, tool

pytest.importorskip("jinja2")
pytest.importorskip("pygraphviz")

UNET = EXAMPLES / "unet.dynamic.mlir"
MARKUP = "<img src=x onerror=document.title=1></script></svg>{{7*7}}"
QUIET = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const rows = () => all(".rows tbody tr").filter(row => row.offsetHeight).map(row => row.cells[1].textContent.trim());
const names = selector => all(`${selector} .name`).map(each => each.textContent);
const overflows = box => {
  const [rect, op, name, shape] = ["rect", ".op", ".name", ".shape"].map(each => box.querySelector(each).getBBox());
  return op.x + op.width > name.x || shape.x + shape.width > rect.width;
};
const seen = {text: document.body.innerText, title: document.title, images: all("img").length, rows: rows()};
Object.assign(seen, {boxes: names(".box"), path: names(".box.path"), broken: names(".box.broken")});
seen.overflowing = all(".box").filter(overflows).length;
all(".box").at(-1).dispatchEvent(new Event("click", {bubbles: true}));
seen.chosen = all("tr.chosen").filter(row => row.offsetHeight).map(row => row.cells[1].textContent.trim());
Object.assign(all("input")[0], {value: SEARCH}).dispatchEvent(new Event("input"));
seen.found = rows();
document.body.textContent = JSON.stringify(seen);
</script>"""


def browse(folder, page, search=""):
    """What a visitor sees, then after a click on the last box, then after a search."""
    (path := folder / "page.html").write_text(page + PROBE.replace("SEARCH", json.dumps(search)), encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    flags = [*QUIET.split(), *as_root, f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
    done = subprocess.run([tool("chromium"), *flags, path.as_uri()], capture_output=True, check=True, timeout=120)
    return json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout.decode(), re.DOTALL)[1]))


def conflict_of(model, *facts):
    with pytest.raises(tosashape.ShapeConflict) as caught:
        tosashape.solve(model, *facts)
    return caught.value


def test_a_solution_with_markup_for_names(tmp_path):
    model = tosashape.parse(UNET.read_text().replace('"x"', f'"{MARKUP}"'), "<img src=x>.mlir")
    solution = tosashape.solve(model)
    seen = browse(tmp_path, solution.report(), search="POOL 16)")
    for text in ("Solved exactly", "H % 8 == 0", "8, 16, 24", "(N, 2, H, W)", MARKUP):
        assert text in seen["text"]
    assert (seen["title"], seen["images"], seen["overflowing"]) == ("<img src=x>.mlir: exact", 0, 0)
    assert sorted(seen["rows"]) == sorted(solution)
    assert seen["chosen"] == seen["boxes"][-1:] == [solution.answer.function.results[0].name]
    pools = [value.name for value in solution.tensors() if "pool" in getattr(value.owner, "name", "")]
    assert seen["found"] == pools[1:2]


def test_a_conflict_shows_its_story_and_its_path(tmp_path):
    error = conflict_of(tosashape.load(UNET), ["1x3x100x96"])
    (conflict,) = error.conflicts
    seen = browse(tmp_path, error.report())
    for text in ("1 conflict", "(1, 25, 24, 32)", *conflict.advice, *[step.text for step in conflict.steps]):
        assert text in seen["text"]
    assert seen["broken"] == [conflict.steps[-1].site.results[0].name]
    assert "%arg0" in seen["path"]


@needs_shared
def test_a_large_model_shows_a_slice_and_finds_any_value(tmp_path):
    solution = tosashape.solve(tosashape.load(MODELS / "torch-mlir/llama_deep.static.mlir"))
    last = list(solution)[-1]
    seen = browse(tmp_path, solution.report(), search=last)
    assert 20 < len(seen["boxes"]) <= 120
    assert last not in seen["rows"]
    assert seen["found"] == [last]


def test_the_page_refers_to_nothing_outside_and_repeats(tmp_path):
    done = cli("report", UNET, "-o", tmp_path / "report.html")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page == tosashape.solve(tosashape.load(UNET)).report()
    assert not re.search(r"src=|href=|@import|url\((?!#)|//[a-z]", page)


def test_the_command_writes_a_conflict_and_reports_it(tmp_path):
    done = cli("report", UNET, "-i", "arg0:1x3x96", "-o", tmp_path / "report.html")
    assert done.returncode == 1
    assert "1 conflict" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("func.func @main() {\n  return\n}\n", "Solved exactly"),
        (one_op("other.thing", ["*xf32"]), "there is no rule for &#39;other.thing&#39;"),
        (one_op("abs", ["2xf32"]).replace("main", "f") + one_op("abs", ["3xf32"]).replace("main", "g"), "@g"),
    ],
)
def test_odd_programs(text, expected):
    assert expected in solve(text).report()


def test_notebooks_get_a_fragment_in_which_names_stay_text():
    model = tosashape.parse(UNET.read_text().replace('"x"', f'"{MARKUP}"'))
    solved, broken = tosashape.solve(model)._repr_html_(), conflict_of(model, ["1x3x100x96"])._repr_html_()
    assert "H % 8 == 0" in solved
    assert "&lt;img" in solved
    assert "max_pool2d" in broken
    assert not re.search("<(img|script|html)", solved + broken)


def test_the_cost_and_its_plot():
    page = tosashape.solve(tosashape.load(UNET)).report()
    assert "8968*H*N*W" in page
    assert "at N=1, H=64, W=64. The peak is 524288 (512.0 KiB), at %72 = concat (line 75)" in page
    assert re.findall(r'<rect class="peak".*<title>(%\d+)', page) == ["%72"]


def test_a_cost_that_nothing_meets():
    with pytest.raises(tosashape.ShapeConflict) as caught:
        tosashape.solve(tosashape.load(UNET), assume="peak_bytes < 100")
    assert "peak_bytes is at least 8192" in caught.value.report()
