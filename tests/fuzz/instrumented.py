"""Importing this loads the whole package with coverage hooks. Left alone, most of it would load later, without them."""

import importlib
import pkgutil
import sys
from pathlib import Path

import atheris

TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(TESTS.parent), str(TESTS / "helpers")]

with atheris.instrument_imports(include=["tosashape"]):
    package = importlib.import_module("tosashape")
    for module in pkgutil.walk_packages(package.__path__, "tosashape."):
        if not module.name.startswith(("tosashape.__main__", "tosashape.report")):
            importlib.import_module(module.name)
