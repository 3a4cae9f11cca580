"""Fuzzes reading, solving, writing back, resizing and cost. Each must give an answer or a short, located error.

    pip install atheris
    python tests/fuzz/fuzz_reader.py CORPUS_FOLDER -max_total_time=1200

The folder is seeded with the project's own small programs. Further arguments go to libFuzzer.
"""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

import atheris
from instrumented import TESTS
from spellings import reading

import tosashape

BUDGET = 20_000
LONGEST_ERROR = 1000
LONGEST_CONFLICT = 50_000  # up to 20 of them, each with its notes
FUNCTION_TYPE_ALIAS = re.compile(rb"![^=]+=(\s|//.*)*\(")  # the reader writes these out


@contextmanager
def only_clear_errors():
    try:
        yield
    except tosashape.Error as error:
        assert len(str(error)) < (LONGEST_CONFLICT if isinstance(error, tosashape.ShapeConflict) else LONGEST_ERROR)
        assert error.location or not isinstance(error, tosashape.ReadError)


def write_back(solution):
    written = b"".join(solution.apply().chunks())
    try:
        tosashape.parse(written)
    except tosashape.Error as error:
        raise AssertionError("the output cannot be read") from error


def check(data):
    with only_clear_errors():
        model = tosashape.parse(data)
        assert b"".join(model.chunks()) == data or FUNCTION_TYPE_ALIAS.search(data)
        assert reading(model.source, reuse_forms=True) == reading(model.source, reuse_forms=False)
        solution = tosashape.solve(model, budget=BUDGET)
        with only_clear_errors():
            write_back(solution)
        with only_clear_errors():
            str(solution.cost)
        if solution.inputs and solution.inputs[0].is_static and (sizes := list(solution.inputs[0])):
            sizes[len(data) % len(sizes)] *= 2
            write_back(tosashape.solve(model, {0: sizes}, resize=True, budget=BUDGET))


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in TESTS.rglob("*.mlir"):
        (corpus / seed.name).write_bytes(seed.read_bytes())
    words = Path(__file__).with_name("mlir.dict")
    atheris.Setup([sys.argv[0], "-max_len=4096", "-timeout=20", f"-dict={words}", *sys.argv[1:]], check)
    atheris.Fuzz()
