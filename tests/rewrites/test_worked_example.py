"""The rewrite that docs/development/design.md adds, taken from that page and applied to every format."""

import re
import subprocess
import sys

import numpy as np
import pytest
from interpreter import run
from interpreter_ops import OPS, tile

import tosashape
from support import ROOT, tool, verified
from tosashape import rewrites
from tosashape.rewrites import table

TYPE = "tensor<2x3xf32>"
VALUES = f"dense<1.5> : {TYPE}"
ERAS = {
    "mlir-opt-14": ("func", f'"tosa.const"() {{value = {VALUES}}}', '"tosa.add"(%x, %c)'),
    "mlir-opt-19": ("func.func", f'"tosa.const"() <{{value = {VALUES}}}>', "tosa.add %x, %c"),
    "mlir-opt-22": ("func.func", f'"tosa.const"() <{{values = {VALUES}}}>', "tosa.add %x, %c"),
    "tosa-opt": ("func.func", f"tosa.const values({VALUES})", "tosa.add %x, %c"),
}
X = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture(autouse=True)
def with_the_rewrite(tmp_path, monkeypatch):
    module, row = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/development/design.md").read_text(), re.M | re.S)
    (tmp_path / "splats.py").write_text(module)
    monkeypatch.setattr(rewrites, "__path__", [*rewrites.__path__, str(tmp_path)])
    monkeypatch.setattr(table, "BEFORE_FOLDING", (*table.BEFORE_FOLDING, eval(row, vars(table))))
    yield
    if sys.modules.pop("tosashape.rewrites.splats", None):  # a skipped test has not imported it
        del rewrites.splats


def program(era):
    func, constant, add = ERAS[era]
    lines = [f"%c = {constant} : () -> {TYPE}", f"%y = {add} : ({TYPE}, {TYPE}) -> {TYPE}", f"return %y : {TYPE}"]
    return f"{func} @main(%x: {TYPE}) -> {TYPE} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def check(printed):
    """What a real tool made of the output."""
    assert "-> tensor<1x1xf32>" in printed
    assert "tosa.tile" in printed
    np.testing.assert_array_equal(run(printed, X)[0], X + 1.5)


@pytest.mark.parametrize("era", ERAS)
def test_on_text(era, monkeypatch):
    if era in ("mlir-opt-14", "mlir-opt-19"):  # the interpreter knows today's form
        monkeypatch.setitem(OPS, "tosa.tile", lambda op, x: tile(op, x, np.array(op.integers("multiples"))))
    written = tosashape.solve(tosashape.parse(program(era))).apply().text
    check(verified(written, era).replace("  func @", "  func.func @"))


def test_on_a_flatbuffer(tmp_path):
    translate, path = tool("tosa-translate"), tmp_path / "model.tosa"
    text = f"module {{\n{program('tosa-opt')}}}"
    subprocess.run([translate, "--serialize", "-o", path], input=text, text=True, capture_output=True, check=True)
    tosashape.solve(tosashape.load(path)).apply().save(path)
    check(subprocess.run([translate, "--deserialize", path], capture_output=True, text=True, check=True).stdout)
