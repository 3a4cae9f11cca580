"""What the compiled build asks of the source, and what must hold in both builds."""

import os
import pickle
import pkgutil
import tomllib
from importlib import import_module

import tosashape
from support import EXAMPLES, ROOT

LISTED = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["tosashape"]["compiled"]
COMPILED = [f"tosashape.{name}" for name in LISTED]


def test_the_tests_run_on_the_build_that_was_asked_for():
    found = [name for name in COMPILED if not import_module(name).__file__.endswith(".py")]
    assert found == (COMPILED if os.environ.get("TOSASHAPE_COMPILE") == "1" else [])


def test_no_compiled_module_uses_cached_property():
    """mypyc makes it a plain property, without a word."""
    assert [name for name in COMPILED if "cached_property" in vars(import_module(name))] == []


def test_only_compiled_classes_inherit_from_compiled_ones():
    """Any other fails as soon as one is made."""
    found = pkgutil.walk_packages(tosashape.__path__, "tosashape.")
    others = [each.name for each in found if each.name not in (*COMPILED, "tosashape.__main__")]
    classes = [item for name in others for item in vars(import_module(name)).values() if isinstance(item, type)]
    own = [each for each in classes if each.__module__ in others]
    assert len(own) > 100
    assert [each for each in own if any(base.__module__ in COMPILED for base in each.__bases__)] == []


def test_a_model_can_be_sent_to_another_process():
    model = tosashape.load(EXAMPLES / "unet.dynamic.mlir")
    copy = pickle.loads(pickle.dumps(model))
    assert copy.text == model.text
    assert tosashape.solve(copy).conditions == tosashape.solve(model).conditions != []
